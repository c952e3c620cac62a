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

# Numbers in the cells of a table. They shrink to fit, and go if they can't be read.
cell_text <- function(mapping, dark, size = 3) {
  backed_text(
    mapping, NULL,
    colour = ifelse(dark %in% TRUE, "white", ink$text), size = size, fill = NA, width = 1,
    height = 1
  )
}

# Text with `xend` and `yend` is moved to where there is room. Other text stays where it is put, and
# keeps within any `width` and `height`. Of two that overlap, the later goes.
# The geom keeps the class of plain text, which is what plotly and other converters know.
backed_text <- function(mapping, data, ..., inherit.aes = TRUE) {
  # A setting for each row must follow its row into any facet, and pass no scale.
  settings <- list(...)
  by_row <- if (!is.null(data)) settings[lengths(settings) > 1]
  if (length(by_row) > 0) {
    data$.position <- seq_len(nrow(data))
    mapping <- ggplot2::aes(!!!mapping, position_in_data = .data$.position)
  }
  geom <- ggplot2::ggproto(
    NULL, ggplot2::GeomText,
    optional_aes = c("xend", "yend", "fill", "width", "height", "position_in_data"),
    draw_panel = function(data, panel_params, coord, na.rm = FALSE) {
      data[names(by_row)] <- lapply(by_row, `[`, data$position_in_data)
      if (!is.null(data$width)) {
        data[c("xmin", "xmax")] <- list(data$x - data$width / 2, data$x + data$width / 2)
        data[c("ymin", "ymax")] <- list(data$y - data$height / 2, data$y + data$height / 2)
      }
      grid::gTree(data = coord$transform(data, panel_params), cl = "loadstone_text")
    }
  )
  ggplot2::layer(
    geom, "identity", data, mapping, "identity", settings[setdiff(names(settings), names(by_row))],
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
  panel <- room_in_mm()
  data$wide <- text_widths(data) + 0.6
  data$high <- 1.1 * data$size * line_counts(data$label)
  data <- if (movable) uncrowded(data, panel) else within_cells(data, panel)
  if (nrow(data) == 0) {
    return(x)
  }
  on_panel <- function(x, y) cbind(x * panel[1], y * panel[2])
  point <- on_panel(data$x, data$y)
  half <- cbind(data$wide, data$high) / 2
  places <- if (movable) {
    cpp_place_labels(cbind(point, on_panel(data$xend, data$yend), half), panel[1], panel[2])
  } else {
    cbind(point + half * (1 - 2 * cbind(data$hjust, data$vjust)), point)
  }
  shown <- if (isTRUE(all(is.finite(data$height %||% NA)))) TRUE else clear_of_earlier(places, half)
  data <- data[shown, ]
  boxes <- cbind(places, point, 2 * half)[shown, , drop = FALSE]
  ground <- grid::rectGrob(
    boxes[, 1], boxes[, 2], boxes[, 7], boxes[, 8],
    default.units = "mm", gp = grid::gpar(col = NA, fill = data$fill %||% ink$ground)
  )
  text <- grid::textGrob(
    data$label, boxes[, 1], boxes[, 2],
    default.units = "mm", rot = data$angle, gp = text_style(data)
  )
  leaders <- leading_lines(boxes[, 5:6, drop = FALSE], boxes[, 3:4, drop = FALSE], data$colour)
  grid::setChildren(x, grid::gList(leaders, ground, text))
}

shrunk <- function(data, scale) {
  scale <- pmin(pmax(scale, points_to_mm(least_points) / data$size), 1)
  data[c("size", "wide", "high")] <- data[c("size", "wide", "high")] * scale
  data
}

# Names that cover more of a panel than this can't be traced to their points.
crowded_share <- 0.16

uncrowded <- function(data, panel) {
  cover <- function() cumsum(data$wide * data$high) / prod(panel)
  data <- shrunk(data, min(sqrt(crowded_share / max(cover())), 0.5 * panel[1] / data$wide))
  data[cover() <= 1.5 * crowded_share, ]
}

within_cells <- function(data, panel) {
  data <- data[nzchar(data$label), ]
  if (is.null(data$xmin)) {
    return(shrunk(data, min(panel[1] / data$wide)))
  }
  fit <- function() {
    across <- panel[1] * pmin(abs(data$xmax - data$xmin), 1) / data$wide
    pmin(across, panel[2] * abs(data$ymax - data$ymin) / (0.8 * data$high))
  }
  data <- shrunk(data, ave(fit(), data$width, FUN = min))
  data[rep_len(!all(is.finite(data$height)) || all(fit() > 0.95), nrow(data)), ]
}

clear_of_earlier <- function(middle, half) {
  meet <- function(j) {
    abs(outer(middle[, j], middle[, j], "-")) < 0.98 * outer(half[, j], half[, j], "+")
  }
  overlaps <- meet(1) & meet(2)
  shown <- logical(nrow(half))
  for (i in seq_along(shown)) shown[i] <- !any(overlaps[shown, i])
  shown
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

text_widths <- function(data) {
  widths <- numeric(nrow(data))
  for (rows in split(seq_len(nrow(data)), paste(data$size, data$fontface, data$family))) {
    widths[rows] <- string_widths(data$label[rows], text_style(data[rows[1], ]))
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
