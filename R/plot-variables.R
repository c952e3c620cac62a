#' Correlation circle
#'
#' Each arrow ends at a variable's correlations with the two axes, for unscaled fits too. An arrow
#' that reaches the circle is fully explained by them. The darker it is, the more the variable
#' contributes to the variance that the two axes hold.
#'
#' An FAMD's categories are triangles, at their indicators' correlations. An MCA or CA gets the map
#' of its categories in place of the circle.
#'
#' @inheritParams mv_plot_scores
#' @param axes Two numbers or names of axes.
#' @param top Whole number: the most variables to draw, and the most categories.
#' @param squared Flag: whether to draw each variable at its squared correlations, or a categorical
#'   one at its squared correlation ratios.
#' @return A ggplot whose data has the columns `variable`, `x`, `y` and `contribution`.
#' @family plots
#' @examples
#' mv_plot_variables(mv_pca(mtcars, scale. = TRUE))
#' @export
mv_plot_variables <- function(fit, axes = 1:2, top = 25, ..., squared = FALSE) {
  check_no_dots(...)
  all_axes <- fit_axes(fit)
  pair <- check_axes(axes, all_axes, 2)
  if (check_flag(squared, "squared")) {
    return(relationship_square(all_axes, pair, top))
  }
  numbers <- seq_len(all_axes$numbers %||% nrow(all_axes$arrows))
  if (length(numbers) == 0) {
    return(category_map(fit, all_axes, pair, top))
  }
  levels <- if (!is.null(all_axes$categories)) {
    category_data(all_axes, all_axes$correlations[-numbers, , drop = FALSE], pair, top)
  }
  squares <- all_axes$arrows[, pair, drop = FALSE]^2
  weight <- all_axes$share[pair] / pmax(colSums(squares, na.rm = TRUE), 1e-300)
  contribution <- 100 * drop(squares %*% weight) / sum(all_axes$share[pair])
  data <- arrow_data(all_axes$correlations, pair, rownames(all_axes$correlations))
  data$contribution <- unname(contribution)
  data <- data[numbers, ]
  chosen <- strongest(data$x^2 + data$y^2, top, "best explained")
  data <- data[chosen$shown, ]
  extra <- fit$supplementary$variables
  if (!is.null(extra)) extra <- arrow_data(extra, pair, rownames(extra))
  room <- 1.05 + min(max(nchar(short_names(c(data$variable, extra$variable)))) / 40, 0.45)
  tones <- rep(c(ink$text, ink$accent, ink$category), c(nrow(data), NROW(extra), NROW(levels$data)))
  named <- rbind(data[c("variable", "x", "y")], extra, levels$data[c("variable", "x", "y")])
  angle <- seq(0, 2 * pi, length.out = 181)
  ggplot2::ggplot(data, ggplot2::aes(.data$x, .data$y, colour = .data$contribution)) +
    origin_lines() +
    ggplot2::annotate("path", cos(angle), sin(angle), colour = ink$muted) +
    arrow_layer(data) +
    (if (!is.null(extra)) {
      arrow_layer(extra, colour = ink$accent, linetype = 2, inherit.aes = FALSE)
    }) +
    name_layer(named, "variable", tones != ink$category, colour = tones) +
    category_marks(levels$data) +
    ggplot2::scale_colour_viridis_c(
      "Contribution (%)", begin = 0.8, end = 0, limits = c(0, NA), n.breaks = 4,
      labels = axis_numbers
    ) +
    ggplot2::coord_equal(xlim = c(-room, room), ylim = c(-1.1, 1.1)) +
    ggplot2::labs(x = all_axes$titles[pair[1]], y = all_axes$titles[pair[2]], caption = caption(
      if (NROW(levels$data) > 0) "Triangles are categories.", levels$note,
      chosen$note, if (!is.null(extra)) "Dashed arrows are supplementary.",
      if (isTRUE(all_axes$oblique)) "The factors are correlated, so arrows can pass the circle."
    )) +
    key_below()
}

arrow_data <- function(coordinates, pair, variables) {
  data.frame(
    variable = variables, x = unname(coordinates[, pair[1]]), y = unname(coordinates[, pair[2]])
  )
}

arrow_layer <- function(data, ...) {
  head <- grid::arrow(length = grid::unit(5, "pt"), type = "closed", angle = 22)
  ggplot2::geom_segment(
    ggplot2::aes(0, 0, xend = .data$x, yend = .data$y), data,
    arrow = head, linewidth = 0.5, ...
  )
}
