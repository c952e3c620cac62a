#' Biplot
#'
#' The rows at their true scores, on the bottom and left axes, with an arrow for each variable on
#' the top and right axes. Arrows are a PCA's weights or a factor fit's loadings, so that a row's
#' projection on an arrow approximates its value of that variable.
#'
#' @inheritParams mv_plot_variables
#' @inheritParams mv_plot_scores
#' @return A ggplot, with the data that [mv_plot_scores()] describes.
#' @family plots
#' @examples
#' fit <- mv_pca(mv_example("us_crime"), scale. = TRUE)
#' mv_plot_biplot(fit)
#' mv_plot_biplot(mv_rotate(fit, k = 2))
#' @export
mv_plot_biplot <- function(fit, axes = 1:2, colour = NULL, shape = NULL, ellipse = FALSE,
                           label = NULL, data = NULL, top = 15, color = NULL, ...) {
  check_no_dots(...)
  titles <- list(
    colour = legend_title(colour %||% color, substitute(colour) %||% substitute(color)),
    shape = legend_title(shape, substitute(shape))
  )
  all_axes <- fit_axes(fit, data)
  pair <- check_axes(axes, all_axes, 2)
  view <- score_view(all_axes, pair, colour %||% color, shape, label, titles, list(pair))
  points <- view_points(view, pair)
  arrows <- arrow_data(all_axes$arrows, pair, rownames(all_axes$correlations))
  chosen <- strongest(arrows$x^2 + arrows$y^2, top, "longest arrows")
  arrows <- arrows[chosen$shown, ]

  reach <- sqrt(max(points$x^2 + points$y^2))
  stretch <- signif(0.8 * reach / max(sqrt(arrows$x^2 + arrows$y^2)), 2)
  if (!is.finite(stretch) || stretch == 0) stretch <- 1
  arrows[c("x", "y")] <- arrows[c("x", "y")] * stretch
  tone <- if (is.null(points$colour)) ink$accent else ink$text
  second <- function(j) {
    link <- if (all_axes$arrow_noun == "Correlation") "with" else "on"
    ggplot2::sec_axis(function(v) v / stretch, paste(all_axes$arrow_noun, link, all_axes$names[j]))
  }
  ellipse <- check_ellipse(ellipse)
  cloud <- cloud_plot(list(points), view$titles, ellipse = ellipse, plain = "#6F8FA6")
  limits <- balanced_limits(c(points$x, 1.25 * arrows$x), c(points$y, 1.15 * arrows$y))
  names <- if (!is.null(points$name) && nrow(points) <= 100) {
    joint_names(points, arrows, tone)
  } else {
    list(
      row_name_layer(list(points), ink$guide), name_layer(arrows, "variable", TRUE, colour = tone)
    )
  }
  cloud$plot + arrow_layer(arrows, colour = tone, inherit.aes = FALSE) + names +
    ggplot2::scale_x_continuous(all_axes$titles[pair[1]], sec.axis = second(pair[1])) +
    ggplot2::scale_y_continuous(all_axes$titles[pair[2]], sec.axis = second(pair[2])) +
    ggplot2::coord_equal(xlim = limits$x, ylim = limits$y) +
    ggplot2::labs(x = all_axes$titles[pair[1]], y = all_axes$titles[pair[2]], caption = caption(
      paste0("Arrows are ", tolower(all_axes$arrow_noun), "s times ", stretch, "."), chosen$note,
      cloud$note
    )) +
    plot_theme(
      axis.title.x.top = ggplot2::element_text(colour = tone, size = 9),
      axis.title.y.right = ggplot2::element_text(colour = tone, size = 9),
      axis.text.x.top = ggplot2::element_text(colour = tone),
      axis.text.y.right = ggplot2::element_text(colour = tone)
    )
}

# Names keep clear of each other only within a layer.
joint_names <- function(points, arrows, tone) {
  rows <- data.frame(variable = as.character(points$name), x = points$x, y = points$y)
  each <- function(arrow, row) rep(c(arrow, row), c(nrow(arrows), nrow(rows)))
  name_layer(
    rbind(arrows, rows), "variable", each(TRUE, FALSE),
    colour = each(tone, ink$guide), fill = each(ink$ground, NA), size = each(3.3, 2.5),
    fontface = each(2, 1)
  )
}

# Angles need equal units on both axes, so a thin cloud gets room on its short side.
balanced_limits <- function(x, y) {
  limits <- list(x = range(x, 0), y = range(y, 0))
  least <- c(0.9, 0.55) * rev(vapply(limits, diff, 0))
  Map(function(range, least) range + c(-1, 1) * max(least - diff(range), 0) / 2, limits, least)
}
