#' Biplot
#'
#' The rows at their true scores, on the bottom and left axes, with an arrow for each variable on
#' the top and right axes. Arrows are a PCA's weights or a factor fit's loadings, so that a row's
#' projection on an arrow approximates its value of that variable.
#'
#' The categories of an FAMD or MCA are triangles at the means of their rows. A CA gets its
#' symmetric map, with rows and columns both in principal coordinates.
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
                           label = NULL, data = NULL, top = 15, color = NULL, ..., zoom = TRUE) {
  check_no_dots(...)
  titles <- list(
    colour = legend_title(colour %||% color, substitute(colour) %||% substitute(color)),
    shape = legend_title(shape, substitute(shape))
  )
  all_axes <- fit_axes(fit, data)
  pair <- check_axes(axes, all_axes, 2)
  view <- score_view(all_axes, pair, colour %||% color, shape, label, titles, list(pair))
  rows <- view_points(view, pair)
  points <- if (check_flag(zoom, "zoom")) far_rows_at_edge(rows) else rows
  arrows <- biplot_arrows(all_axes, pair, points, top)
  levels <- if (!is.null(all_axes$categories)) {
    category_data(
      all_axes, all_axes$category_means, pair,
      if (missing(top) && nrow(arrows$data) > 0) 10 else top
    )
  }
  extra <- if (is_mixed(fit) && is.null(data)) extra_categories(fit, pair)
  marks <- rbind(levels$data[c("variable", "x", "y")], extra)
  tone <- if (is.null(points$colour)) ink$accent else ink$text
  second <- function(j) arrow_axis(all_axes, j, arrows)
  cloud <- cloud_plot(
    list(rows), view$titles,
    ellipse = check_ellipse(ellipse), zoom = zoom,
    plain = if (is.null(marks) || nrow(points) < 100) "#6F8FA6" else "#B4C6D3"
  )
  limits <- balanced_limits(
    c(points$x, 1.25 * arrows$data$x, 1.15 * marks$x),
    c(points$y, 1.15 * arrows$data$y, 1.1 * marks$y)
  )
  cloud$plot + arrow_layer(arrows$data, colour = tone, inherit.aes = FALSE) +
    biplot_names(points, arrows$data, marks, tone) +
    category_marks(levels$data) + category_marks(extra, "white", 22) +
    ggplot2::scale_x_continuous(all_axes$titles[pair[1]], sec.axis = second(pair[1])) +
    ggplot2::scale_y_continuous(all_axes$titles[pair[2]], sec.axis = second(pair[2])) +
    ggplot2::coord_equal(xlim = limits$x, ylim = limits$y) +
    ggplot2::labs(x = all_axes$titles[pair[1]], y = all_axes$titles[pair[2]], caption = caption(
      arrows$note, if (NROW(levels$data) > 0) all_axes$category_note, levels$note,
      if (!is.null(extra)) "Squares are supplementary.", cloud$note
    )) +
    plot_theme(
      axis.title.x.top = relative_text(0.8, colour = tone),
      axis.title.y.right = relative_text(0.8, colour = tone),
      axis.text.x.top = ggplot2::element_text(colour = tone),
      axis.text.y.right = ggplot2::element_text(colour = tone)
    )
}

# The second scale, on which the arrows are read.
arrow_axis <- function(axes, j, arrows) {
  if (nrow(arrows$data) == 0) {
    return(ggplot2::waiver())
  }
  link <- if (axes$arrow_noun == "Correlation") "with" else "on"
  ggplot2::sec_axis(function(v) v / arrows$stretch, paste(axes$arrow_noun, link, axes$names[j]))
}

# The `data` of the longest arrows, multiplied by `stretch` to reach most of the way through the
# rows.
biplot_arrows <- function(axes, pair, points, top) {
  arrows <- arrow_data(axes$arrows, pair, rownames(axes$correlations))
  arrows <- arrows[seq_len(axes$numbers %||% nrow(arrows)), ]
  chosen <- strongest(arrows$x^2 + arrows$y^2, top, "longest arrows")
  arrows <- arrows[chosen$shown, ]
  reach <- sqrt(max(points$x^2 + points$y^2))
  stretch <- signif(0.8 * reach / max(sqrt(arrows$x^2 + arrows$y^2), 0), 2)
  if (!is.finite(stretch) || stretch == 0) stretch <- 1
  arrows[c("x", "y")] <- list(arrows$x * stretch, arrows$y * stretch)
  note <- paste0("Arrows are ", tolower(axes$arrow_noun), "s times ", stretch, ".")
  list(data = arrows, stretch = stretch, note = if (nrow(arrows) > 0) c(note, chosen$note))
}

# Names keep clear of each other only within a layer, so a few named rows join the variables'.
biplot_names <- function(points, arrows, marks, tone) {
  few <- !is.null(points[["name"]]) && nrow(points) <= 100
  rows <- if (few) data.frame(variable = as.character(points$name), x = points$x, y = points$y)
  if (few) rows <- rows[order(-rows$x^2 - rows$y^2), ]
  each <- function(...) rep(c(...), c(nrow(arrows), NROW(marks), NROW(rows)))
  list(if (!few) row_name_layer(list(points), ink$guide), name_layer(
    rbind(arrows, marks, rows), "variable", each(TRUE, FALSE, FALSE),
    colour = each(tone, ink$category, ink$guide), fill = each(ink$ground, ink$ground, NA),
    size = each(if (few) 3.3 else 3, 3, 2.5), fontface = each(1 + few, 1 + few, 1)
  ))
}

# Angles need equal units on both axes, so a thin cloud gets room on its short side.
balanced_limits <- function(x, y) {
  limits <- list(x = range(x, 0), y = range(y, 0))
  least <- c(0.9, 0.55) * rev(vapply(limits, diff, 0))
  Map(function(range, least) range + c(-1, 1) * max(least - diff(range), 0) / 2, limits, least)
}
