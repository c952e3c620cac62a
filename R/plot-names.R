# Names and notes on a plot. Their size is known only when they are drawn, so that is when they are
# placed.

#' Names that keep clear of each other, of their points and of their arrows
#' @param data Data frame with columns `x` and `y`.
#' @param label String: the column of names.
#' @param arrow Logical vector: whether each point is the tip of an arrow from the origin.
#' @param ... Vectors `colour` and `fontface`, and `fill`, which is `NA` for text with no ground.
#' @param size Numeric vector: of the text, in millimetres.
#' @param width Whole number: the most characters of a name.
#' @noRd
name_layer <- function(data, label, arrow = FALSE, ..., size = 3, width = 28) {
  data$text <- short_names(data[[label]], width)
  data$x_tail <- data$x * !arrow
  data$y_tail <- data$y * !arrow
  mapping <- ggplot2::aes(
    .data$x, .data$y,
    label = .data$text, xend = .data$x_tail, yend = .data$y_tail
  )
  backed_text(mapping, data, size = size, ..., inherit.aes = FALSE)
}

# Text with `xend` and `yend` is moved to where there is room; other text stays where it is put.
# The geom keeps the class of plain text, which is what plotly and other converters know.
backed_text <- function(mapping, data, ..., inherit.aes = TRUE) {
  geom <- ggplot2::ggproto(
    NULL, ggplot2::GeomText,
    optional_aes = c("xend", "yend", "fill"),
    draw_panel = function(data, panel_params, coord, na.rm = FALSE) {
      grid::gTree(data = coord$transform(data, panel_params), cl = "loadstone_text")
    }
  )
  ggplot2::layer(
    geom, "identity", data, mapping, "identity", list(...),
    inherit.aes = inherit.aes, show.legend = FALSE
  )
}

#' @method makeContent loadstone_text
#' @rawNamespace S3method(grid::makeContent, loadstone_text)
makeContent.loadstone_text <- function(x) {
  movable <- !is.null(x$data$xend)
  data <- if (movable) within_panel(x$data) else x$data
  if (nrow(data) == 0) {
    return(x)
  }
  whole <- grid::unit(1, "npc")
  panel <- c(grid::convertWidth(whole, "mm", TRUE), grid::convertHeight(whole, "mm", TRUE))
  on_panel <- function(x, y) cbind(x * panel[1], y * panel[2])
  point <- on_panel(data$x, data$y)
  breaks <- nchar(gsub("[^\n]", "", data$label, useBytes = TRUE))
  half <- cbind(text_widths(data) + 0.6, data$size * (1.1 + 1.1 * breaks)) / 2
  leaders <- NULL
  if (!movable) {
    middle <- point + half * (1 - 2 * cbind(data$hjust, data$vjust))
  } else {
    places <- cpp_place_labels(
      cbind(point, on_panel(data$xend, data$yend), half), panel[1], panel[2]
    )
    middle <- places[, 1:2, drop = FALSE]
    leaders <- leading_lines(point, places[, 3:4, drop = FALSE], data$colour)
  }
  ground <- grid::rectGrob(
    middle[, 1], middle[, 2], 2 * half[, 1], 2 * half[, 2],
    default.units = "mm", gp = grid::gpar(col = NA, fill = data$fill %||% ink$ground)
  )
  text <- grid::textGrob(
    data$label, middle[, 1], middle[, 2],
    default.units = "mm", gp = text_style(data)
  )
  grid::setChildren(x, grid::gList(leaders, ground, text))
}

# After a zoom, a point outside the panel loses its name, and an arrow is named where it leaves.
within_panel <- function(data) {
  inside <- function(x, y) pmax(abs(x - 0.5), abs(y - 0.5)) <= 0.5
  data <- data[which(inside(data$x, data$y) | inside(data$xend, data$yend)), ]
  share <- function(tip, tail) {
    ifelse(abs(tip - 0.5) > 0.5, (pmin(pmax(tip, 0), 1) - tail) / (tip - tail), 1)
  }
  cut <- pmin(share(data$x, data$xend), share(data$y, data$yend))
  short <- which(cut < 1)
  data$x[short] <- (data$xend + cut * (data$x - data$xend))[short]
  data$y[short] <- (data$yend + cut * (data$y - data$yend))[short]
  data
}

text_style <- function(data) {
  grid::gpar(
    col = data$colour, fontsize = data$size * ggplot2::.pt, fontface = data$fontface,
    fontfamily = data$family, lineheight = 0.9
  )
}

# Strings are measured in the viewport's font, so one is pushed for each style.
text_widths <- function(data) {
  widths <- numeric(nrow(data))
  for (rows in split(seq_len(nrow(data)), paste(data$size, data$fontface, data$family))) {
    grid::pushViewport(grid::viewport(gp = text_style(data[rows[1], ])), recording = FALSE)
    widths[rows] <- grid::convertWidth(grid::stringWidth(data$label[rows]), "mm", TRUE)
    grid::popViewport(recording = FALSE)
  }
  widths
}

leading_lines <- function(from, to, colours) {
  far <- rowSums((to - from)^2) > 1.8^2
  if (any(far)) {
    grid::segmentsGrob(
      from[far, 1], from[far, 2], to[far, 1], to[far, 2],
      default.units = "mm", gp = grid::gpar(col = colours[far], alpha = 0.55, lwd = 0.7)
    )
  }
}
