# The look that all plots share. Colours are those of Okabe and Ito, four more for large legends,
# and viridis.

ink <- list(
  main = "#0072B2", accent = "#D55E00", muted = "#9A9A9A", guide = "#666666", text = "#222222",
  category = "#7A1F5C", ground = "#FFFFFFB8"
)
group_colours <- c(
  "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#C9BD1F",
  "#882255", "#332288", "#88DDCC", "#777733"
)
group_shapes <- c(16, 17, 15, 18, 3, 4, 8, 1, 2, 0, 5, 6)

plot_theme <- function(...) {
  ggplot2::theme_minimal(base_size = 11) + ggplot2::theme(
    panel.grid.minor = ggplot2::element_blank(),
    panel.grid.major = ggplot2::element_line(colour = "#ECECEC"),
    plot.background = ggplot2::element_rect(fill = "white", colour = NA),
    plot.caption = ggplot2::element_text(colour = ink$guide, hjust = 0),
    plot.caption.position = "plot", strip.text = ggplot2::element_text(size = 10)
  ) + ggplot2::theme(...)
}

blank <- function() ggplot2::element_blank()

slanted <- function(size = 9, angle = 45) {
  ggplot2::element_text(angle = angle, hjust = 1, vjust = if (angle == 90) 0.5 else 1, size = size)
}

caption <- function(...) {
  text <- paste(c(...), collapse = " ")
  if (nzchar(text)) paste(strwrap(text, 95), collapse = "\n")
}

palette_for <- function(count) {
  if (count <= length(group_colours)) {
    return(group_colours[seq_len(count)])
  }
  rep_len(group_colours[-7], count)
}

diverging_fill <- function(title, limit = 1) {
  ggplot2::scale_fill_gradient2(
    title,
    low = "#B35806", mid = "#FAFAFA", high = "#2166AC", limits = c(-limit, limit),
    na.value = "grey85"
  )
}

# For bars that are filled by whether they are negative.
sign_fill <- function() {
  ggplot2::scale_fill_manual(values = c("FALSE" = "#5B9BD0", "TRUE" = "#E0934A"))
}

origin_lines <- function() {
  list(
    ggplot2::geom_hline(yintercept = 0, colour = "#C8C8C8", linewidth = 0.3),
    ggplot2::geom_vline(xintercept = 0, colour = "#C8C8C8", linewidth = 0.3)
  )
}

# Long names keep both ends, where they usually differ.
short_names <- function(names, width = 28) {
  names <- enc2utf8(as.character(names))
  names[!validUTF8(names)] <- iconv(names[!validUTF8(names)], "UTF-8", "UTF-8", sub = "byte")
  size <- nchar(names)
  long <- which(size > width)
  if (length(long) == 0) {
    return(names)
  }
  start <- substr(names[long], 1, width - 12)
  names[long] <- paste0(start, "...", substring(names[long], size[long] - 8))
  names
}

# A factor whose first level is drawn at the top of a vertical axis.
top_down <- function(names) factor(names, rev(unique(names)))

# Text that fits `count` rows of a plot of ordinary height.
axis_text_size <- function(count) max(min(9, 330 / count), 3.5)

# The positions of the `top` strongest variables, and a caption if some are left out.
strongest <- function(strength, top, which = "strongest", noun = "variables") {
  top <- check_count(top, "top")
  shown <- sort(utils::head(order(-strength, na.last = NA), top))
  note <- if (length(strength) > top) {
    all <- paste(format(length(strength), big.mark = ","), noun)
    paste("The", top, which, "of", all, "are shown.")
  }
  list(shown = shown, note = note)
}

whole_breaks <- function(positions) if (length(positions) <= 20) positions else pretty(positions)

first_of <- function(shown, count, noun = "component") {
  if (length(shown) < count) {
    paste0("The first ", length(shown), " of ", count_of(count, noun), " are shown.")
  }
}
