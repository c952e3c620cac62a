#' Outlier map
#'
#' Draws [mv_outliers()]. For a fit or a wide table that is the score distance against the
#' orthogonal distance, with their cut-offs. For other data it is each row's severity, and the worst
#' rows are named with the column to blame.
#'
#' @inheritParams mv_outliers
#' @param fit A PCA or factor analysis, data, or the result of [mv_outliers()].
#' @param top Whole number: the most outliers to name.
#' @return A ggplot whose data has the columns `x` and `y`, and the kind of row as `colour`.
#' @family plots
#' @examples
#' mv_plot_outliers(mv_pca(mv_example("us_crime"), scale. = TRUE), k = 2)
#' mv_plot_outliers(mv_example("ames_homes"))
#' @export
mv_plot_outliers <- function(fit, k = NULL, level = 0.975, data = NULL, top = 6, ...) {
  check_no_dots(...)
  ready <- inherits(fit, "mv_outliers")
  if (ready && !all(is.null(k), missing(level), is.null(data))) {
    fail("argument", "Give `k`, `level` and `data` to `mv_outliers()`.")
  }
  table <- if (ready) fit else mv_outliers(fit, k = k, level = level, data = data)
  cutoffs <- attr(table, "cutoffs")
  if (!is_whole(table, c("row", "kind", "severity")) || is.null(cutoffs)) fail_damaged()
  worst <- worst_outliers(table, check_count(top, "top", 0))
  if (length(cutoffs) == 1) {
    return(severity_plot(table, worst))
  }
  k <- attr(table, "k")
  axes <- if (gives_scores(fit)) fit_axes(fit)
  points <- list2DF(list(
    x = table$score_distance, y = table$orthogonal_distance, colour = droplevels(table$kind),
    name = table$row
  ))
  outlier_cloud(points, worst, paste0(
    "Dashed lines are ", if (!is.null(axes)) paste0(100 * level, "% ") else "the ", "cut-offs."
  )) +
    ggplot2::geom_vline(xintercept = cutoffs[[1]], colour = ink$guide, linetype = 2) +
    ggplot2::geom_hline(yintercept = cutoffs[[2]], colour = ink$guide, linetype = 2) +
    ggplot2::expand_limits(
      x = c(0, 1.1 * max(points$x, na.rm = TRUE)), y = c(0, 1.05 * max(points$y, na.rm = TRUE))
    ) +
    ggplot2::labs(
      x = paste0(
        "Score distance within ", count_of(k, axes$noun %||% "component"),
        if (!is.null(axes)) paste0(" (", percent(sum(axes$share[seq_len(k)])), " of the variance)")
      ),
      y = "Orthogonal distance"
    )
}

outlier_cloud <- function(points, worst, note) {
  colours <- c(
    regular = ink$muted, extreme = group_colours[1], "off the space" = group_colours[3],
    both = ink$accent, "breaks a rule" = ink$accent
  )
  drawn <- if (anyNA(points$colour)) points[!is.na(points$colour), ] else points
  cloud <- cloud_plot(list(drawn), list(palette = colours[levels(points$colour)]), under = NULL)
  cloud$plot + name_layer(points[worst, ], "name", colour = ink$text, fill = NA, width = 36) +
    ggplot2::labs(caption = caption(note, cloud$note)) + plot_theme(legend.position = "bottom")
}

severity_plot <- function(table, worst) {
  finite <- table$severity[is.finite(table$severity)]
  top <- 1.25 * max(finite, 1)
  points <- list2DF(list(
    x = seq_len(nrow(table)), y = pmin(table$severity, top), colour = droplevels(table$kind),
    name = paste0(table$row, ": ", table$variable)
  ))
  outlier_cloud(points, worst, c(
    "Rows above the dashed line are outliers.",
    if (any(table$severity == Inf, na.rm = TRUE)) "Those that break a rule are drawn at the top."
  )) +
    ggplot2::geom_hline(yintercept = 1, colour = ink$guide, linetype = 2) +
    ggplot2::scale_y_sqrt(limits = c(0, NA), expand = ggplot2::expansion(c(0.02, 0.1))) +
    ggplot2::labs(x = "Position in the table", y = "Severity (square-root scale)")
}

#' @method autoplot mv_outliers
#' @rawNamespace S3method(ggplot2::autoplot, mv_outliers)
autoplot.mv_outliers <- function(object, ...) mv_plot_outliers(object, ...)

#' @export
plot.mv_outliers <- function(x, ...) print(mv_plot_outliers(x, ...))
