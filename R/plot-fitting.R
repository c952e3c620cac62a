# Text around a panel that fits the room that it finds when drawn: it shrinks, then wraps, thins or
# is cut. ggplot2 lays a plot out as a table of grobs, and that is where this is arranged, so it
# holds under any theme, facets or patchwork.

least_points <- 5 # The smallest text that journals take.
axis_share <- 0.3 # Of a plot's side, the most that names or a legend may take.

#' @method ggplot_build loadstone_plot
#' @rawNamespace S3method(ggplot2::ggplot_build, loadstone_plot)
ggplot_build.loadstone_plot <- function(plot, ...) {
  by_facets <- attr(plot$data, "by_facets")
  facets <- do.call(c, lapply(plot$facet$params[c("facets", "rows", "cols")], as.list))
  facets <- unlist(lapply(facets, all.vars))
  if (!is.null(by_facets)) plot$data <- by_facets(facets)
  if (nlevels(plot$data[["panel"]]) > 1 && !"panel" %in% facets) {
    fail(
      "argument", "These facets would lay the plot's own panels over each other.",
      i = "Keep `panel` among them, as in `facet_grid(label ~ panel, scales = \"free\")`."
    )
  }
  # Names that were slanted along the bottom would stay so up the side.
  if (inherits(plot$coordinates, "CoordFlip")) {
    plot <- plot + ggplot2::guides(x = ggplot2::guide_axis(), y = ggplot2::guide_axis())
  }
  built <- NextMethod()
  class(built) <- c("loadstone_built", class(built))
  built
}

#' @method ggplot_gtable loadstone_built
#' @rawNamespace S3method(ggplot2::ggplot_gtable, loadstone_built)
ggplot_gtable.loadstone_built <- function(data) {
  class(data) <- class(data)[-1]
  theme <- ggplot2::theme_get() + data$plot$theme
  if (identical(theme$legend.key.size, own_key_size()) && theme$text$size > 11) {
    data$plot$theme <- theme <- theme + scaled_keys(theme, theme$text$size / 11)
  }
  table <- ggplot2::ggplot_gtable(data)
  room <- room_in_mm()
  squeeze <- legend_squeeze(table, room)
  if (squeeze < 1) {
    data$plot$theme <- theme + smaller_legend(theme, squeeze)
    table <- ggplot2::ggplot_gtable(data)
  }
  cells <- function(pattern) grep(pattern, table$layout$name)
  for (i in cells("^(xlab|ylab|title|subtitle|caption|strip)")) {
    table$grobs[[i]] <- boxed_text(table$grobs[[i]], table$layout$name[i])
  }
  for (i in cells("^panel")) {
    table$grobs[[i]] <- with_each(table$grobs[[i]], "loadstone_text", in_theme_font, theme$text)
  }
  for (side in c("l", "r", "t", "b")) table <- fitted_axes(table, side, room)
  table
}

room_in_mm <- function() in_mm(grid::unit(1, "npc"), grid::unit(1, "npc"))

in_mm <- function(width, height) {
  c(grid::convertWidth(width, "mm", TRUE), grid::convertHeight(height, "mm", TRUE))
}

# The grob, with `change` applied to each part of this class.
with_each <- function(grob, class, change, ...) {
  if (inherits(grob, class)) {
    return(change(grob, ...))
  }
  field <- if (inherits(grob, "gtable")) "grobs" else "children"
  for (i in seq_along(grob[[field]])) {
    grob[[field]][[i]] <- with_each(grob[[field]][[i]], class, change, ...)
  }
  grob
}

# Our sizes are those that go with ggplot2's default of 11 points.
in_theme_font <- function(grob, font) {
  grob$data$size <- grob$data$size * font$size / 11
  grob$data$family <- rep(font$family, nrow(grob$data))
  grob
}

legend_squeeze <- function(table, room) {
  squeeze <- 1
  for (box in table$grobs[startsWith(table$layout$name, "guide-box")]) {
    if (!inherits(box, "gtable")) next
    size <- in_mm(sum(box$widths), sum(box$heights))
    across <- size[1] > 3 * size[2]
    squeeze <- min(squeeze, room * if (across) 0.8 / size else c(axis_share, 0.85) / size)
  }
  squeeze
}

smaller_legend <- function(theme, squeeze) {
  text <- function(name) {
    size <- ggplot2::calc_element(name, theme)$size
    if (is.null(size)) blank() else ggplot2::element_text(size = max(squeeze * size, least_points))
  }
  scaled_keys(theme, max(squeeze, 0.5)) +
    ggplot2::theme(legend.text = text("legend.text"), legend.title = text("legend.title"))
}

scaled_keys <- function(theme, scale) {
  names <- c("legend.key.size", "legend.key.width", "legend.key.height")
  sizes <- Filter(grid::is.unit, lapply(setNames(nm = names), function(name) theme[[name]]))
  do.call(ggplot2::theme, lapply(sizes, `*`, scale))
}

# Widths of strings in a style, in millimetres.
string_widths <- function(labels, style) {
  grid::pushViewport(grid::viewport(gp = style), recording = FALSE)
  on.exit(grid::popViewport(recording = FALSE))
  grid::convertWidth(grid::stringWidth(labels), "mm", TRUE)
}

line_counts <- function(labels) nchar(gsub("[^\n]", "", labels, useBytes = TRUE)) + 1

points_to_mm <- function(size) size * 25.4 / 72

is_wording <- function(grob) {
  is.character(grob$label) && length(grob$label) > 0 && !anyNA(grob$label)
}

cut_to_width <- function(labels, widths, room) {
  short_names(labels, ifelse(widths > room, pmax(floor(nchar(labels) * room / widths), 6), Inf))
}

boxed_text <- function(grob, name) {
  if (inherits(grob, "zeroGrob")) {
    return(grob)
  }
  # An axis title may reach a little past its panel. The breaks in a caption only reserve its room.
  grid::gTree(
    inner = grob, overhang = if (grepl("lab", name)) 2 else -1, reflow = name == "caption",
    cl = "loadstone_box"
  )
}

#' @method makeContent loadstone_box
#' @rawNamespace S3method(grid::makeContent, loadstone_box)
makeContent.loadstone_box <- function(x) {
  room <- room_in_mm() + x$overhang
  fit <- function(text) {
    if (!is_wording(text) || length(text$label) > 1) {
      return(text)
    }
    fitted_title(text, room[1 + (text$rot %% 180 != 0)], x$reflow)
  }
  grid::setChildren(x, grid::gList(with_each(x$inner, "text", fit)))
}

# The largest size at which the words fit a box of this width, and a little over their own height.
fitted_title <- function(text, width, reflow) {
  full <- text$gp$fontsize
  height <- full * (line_counts(text$label) + 0.35)
  whole <- string_widths(text$label, text$gp)
  if (whole <= width && !reflow) {
    return(text)
  }
  words <- strsplit(text$label, "[ \n]")[[1]]
  widths <- string_widths(c(" ", words), text$gp)
  for (size in unique(pmax(full * 0.94^(0:20), min(least_points, full)))) {
    # Devices round sizes, so widths are not quite in proportion to them.
    room <- 0.92 * width * full / size
    lines <- wrapped_lines(widths[-1] + widths[1], room + widths[1])
    if (max(lines) * size <= height && max(widths) <= room) break
  }
  lines <- pmin(lines, max(height %/% size, 1))
  text$gp$fontsize <- size
  lines <- vapply(split(words, lines), paste, "", collapse = " ")
  text$label <- paste(cut_to_width(lines, string_widths(lines, text$gp), width), collapse = "\n")
  text
}

# The line of each word.
wrapped_lines <- function(widths, room) {
  ends <- Reduce(
    function(end, width) if (end + width > room) width else end + width, widths, accumulate = TRUE
  )
  cumsum(ends == widths)
}

fitted_axes <- function(table, side, room) {
  cells <- grep(paste0("^axis-", side), table$layout$name)
  cells <- cells[!vapply(table$grobs[cells], inherits, NA, "zeroGrob")]
  across <- side %in% c("t", "b")
  field <- if (across) "heights" else "widths"
  tracks <- unique(table$layout[[if (across) "t" else "l"]][cells])
  depth <- max(axis_share * room[1 + across] / length(tracks), 12)
  for (i in tracks) {
    size <- table[[field]][i]
    if (in_mm(size, size)[1 + across] > depth + 2) table[[field]][i] <- grid::unit(depth + 2, "mm")
  }
  wrap <- function(text) {
    grid::gTree(
      text = text, across = across, depth = depth, name = text$name, cl = "loadstone_ticks"
    )
  }
  for (i in cells) table$grobs[[i]] <- with_each(table$grobs[[i]], "text", wrap)
  table
}

#' @method makeContent loadstone_ticks
#' @rawNamespace S3method(grid::makeContent, loadstone_ticks)
makeContent.loadstone_ticks <- function(x) {
  grid::setChildren(x, grid::gList(
    if (is_wording(x$text)) fitted_ticks(x$text, x$across, x$depth) else x$text
  ))
}

fitted_ticks <- function(text, across, depth) {
  along <- if (across) "x" else "y"
  at <- (if (across) grid::convertX else grid::convertY)(text[[along]], "mm", TRUE)
  if (length(at) != length(text$label)) {
    return(text)
  }
  in_order <- order(at)
  full <- text$gp$fontsize
  widths <- string_widths(text$label, text$gp)
  # How far the text is turned out of the axis: 0 along it, and 1 at a right angle.
  turned <- abs(if (across) sinpi(text$rot / 180) else cospi(text$rot / 180))
  extents <- if (turned < 0.1) {
    widths + points_to_mm(full) / 2
  } else {
    points_to_mm(full) * line_counts(text$label) / turned
  }
  zero <- c(grep("^0[.,]?0*$", text$label[in_order]), 1)[1]
  every <- function(step) in_order[(seq_along(at) - zero) %% step == 0]
  # The share of their size at which those labels fit.
  fit <- function(step) {
    shown <- every(step)
    min(2 * diff(at[shown]) / (extents[shown[-1]] + extents[shown[-length(shown)]]), 1)
  }
  # Numbers can be told from their neighbours, so they thin out before they shrink much.
  numbers <- !any(grepl("[^-0-9., e+%]", text$label))
  least <- min(max(least_points / full, 0.85 * numbers), 1)
  step <- Position(function(step) fit(step) >= least, seq_along(at))
  if (step > 1 && any(line_counts(text$label) > 1)) {
    text$label <- sub("\n.*", "", text$label)
    return(fitted_ticks(text, across, depth))
  }
  scale <- max(min(fit(step), depth / (max(widths) * turned)), least)
  shown <- every(step)
  if (turned < 0.1 && numbers) {
    side <- room_in_mm()[2 - across]
    shown <- shown[abs(at[shown] - side / 2) + scale * widths[shown] / 2 < side / 2 + 2]
  }
  text$gp$fontsize <- full * scale
  if (!numbers) text$label <- cut_to_width(text$label, widths * scale * turned, depth + 1)
  chosen_labels(text, shown)
}

chosen_labels <- function(text, shown) {
  if (length(shown) == 0) {
    return(grid::nullGrob())
  }
  count <- length(text$label)
  for (field in c("label", "x", "y", "hjust", "vjust")) {
    if (length(text[[field]]) == count) text[[field]] <- text[[field]][shown]
  }
  if (length(text$gp$col) == count) text$gp$col <- text$gp$col[shown]
  text
}
