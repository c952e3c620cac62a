#' Outlier map
#'
#' Draws [mv_outliers()]: score distance against orthogonal distance, with their cut-offs.
#'
#' @inheritParams mv_outliers
#' @param top Whole number: the most outliers to name.
#' @return A ggplot whose data has the distances as `x` and `y`, and the kind of row as `colour`.
#' @family plots
#' @examples
#' mv_plot_outliers(mv_pca(mv_example("us_crime"), scale. = TRUE), k = 2)
#' @export
mv_plot_outliers <- function(fit, k = NULL, level = 0.975, data = NULL, top = 6, ...) {
  check_no_dots(...)
  table <- mv_outliers(fit, k, level, data)
  cutoffs <- attr(table, "cutoffs")
  k <- attr(table, "k")
  axes <- fit_axes(fit)
  points <- list2DF(list(
    x = table$score_distance, y = table$orthogonal_distance, colour = table$kind, name = table$row
  ))
  worst <- points[worst_outliers(table, check_count(top, "top", 0)), ]
  if (anyNA(points$colour)) points <- points[!is.na(points$colour), ]
  lines <- list(
    ggplot2::geom_vline(xintercept = cutoffs[[1]], colour = ink$guide, linetype = 2),
    ggplot2::geom_hline(yintercept = cutoffs[[2]], colour = ink$guide, linetype = 2)
  )
  colours <- setNames(c(ink$muted, group_colours[c(1, 3, 6)]), levels(points$colour))
  cloud <- cloud_plot(list(points), list(palette = colours), under = NULL)
  cloud$plot + lines +
    name_layer(worst, "name", colour = ink$text, fill = NA, width = 22) +
    ggplot2::expand_limits(x = c(0, 1.1 * max(points$x)), y = c(0, 1.05 * max(points$y))) +
    ggplot2::labs(
      x = sprintf(
        "Score distance within %s (%s of the variance)", count_of(k, axes$noun),
        percent(sum(axes$share[seq_len(k)]))
      ),
      y = "Orthogonal distance from them",
      caption = caption(paste0("Dashed lines are ", 100 * level, "% cut-offs."), cloud$note)
    ) +
    plot_theme(legend.position = "bottom")
}
