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

# What every plot ends with: our look, unless the user has set a theme, and then these changes.
plot_theme <- function(...) {
  own <- identical(ggplot2::theme_get(), ggplot2::theme_grey())
  look <- if (own) {
    ggplot2::theme_minimal() + ggplot2::theme(
      panel.grid.minor = blank(), panel.grid.major = ggplot2::element_line(colour = "#ECECEC"),
      plot.background = ggplot2::element_rect(fill = "white", colour = NA),
      plot.caption = ggplot2::element_text(colour = ink$guide, hjust = 0),
      plot.caption.position = "plot", strip.text = relative_text(0.9),
      legend.title = relative_text(0.85), legend.key.size = own_key_size(),
      legend.margin = ggplot2::margin(), legend.box.spacing = grid::unit(7, "pt")
    )
  }
  structure(list(look, ggplot2::theme(...)), class = "loadstone_look")
}

#' @method ggplot_add loadstone_look
#' @rawNamespace S3method(ggplot2::ggplot_add, loadstone_look)
ggplot_add.loadstone_look <- function(object, plot, ...) {
  plot <- plot + unclass(object)
  class(plot) <- union("loadstone_plot", class(plot))
  plot
}

own_key_size <- function() grid::unit(13, "pt")

relative_text <- function(size, ...) ggplot2::element_text(size = ggplot2::rel(size), ...)

blank <- function() ggplot2::element_blank()

# For `count` names along the bottom.
slanted <- function(count) ggplot2::guide_axis(angle = if (count > 15) 90 else 45)

caption <- function(...) {
  text <- paste(c(...), collapse = " ")
  if (nzchar(text)) paste(strwrap(text, 76), collapse = "\n")
}

palette_for <- function(count) {
  if (count <= length(group_colours)) {
    return(group_colours[seq_len(count)])
  }
  rep_len(group_colours[-7], count)
}

ordered_palette <- function(count) {
  grDevices::hcl.colors(count + 1, "viridis")[rev(seq_len(count))]
}

diverging_fill <- function(title, limit = 1) {
  ggplot2::scale_fill_gradient2(
    title,
    low = "#B35806", mid = "#FAFAFA", high = "#2166AC", limits = c(-limit, limit),
    na.value = "grey85"
  )
}

# As plot_theme(), with a thin colour bar under a plot that needs all its width.
key_below <- function(...) {
  plot_theme(
    legend.position = "bottom", legend.justification = 0.9, legend.key.height = grid::unit(6, "pt"),
    legend.key.width = grid::unit(17, "pt"), legend.title = ggplot2::element_text(vjust = 1), ...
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
  width <- rep_len(width, length(names))[long]
  end <- pmin(width %/% 3, 9)
  start <- substr(names[long], 1, width - end - 3)
  names[long] <- paste0(start, "...", substring(names[long], size[long] - end + 1))
  names
}

# A factor whose first level is drawn at the top of a vertical axis.
top_down <- function(names) factor(names, rev(unique(names)))

# Many names will have to shrink, so less room is set aside for them.
many_names <- function(count) relative_text(max(min(1, 40 / count), 0.6))

# The positions of the `top` strongest variables, and a caption if some are left out.
strongest <- function(strength, top, which = "strongest", noun = "variables") {
  top <- check_count(top, "top")
  shown <- sort(utils::head(order(-strength, na.last = NA), top))
  note <- if (length(strength) > top) {
    all <- paste(whole_number(length(strength)), noun)
    paste("The", top, which, "of", all, "are shown.")
  }
  list(shown = shown, note = note)
}

axis_numbers <- function(x) plain_number(x, 6)

whole_breaks <- function(positions) if (length(positions) <= 20) positions else pretty(positions)

first_of <- function(shown, count, noun = "component") {
  if (length(shown) < count) {
    paste0("The first ", length(shown), " of ", count_of(count, noun), " are shown.")
  }
}
