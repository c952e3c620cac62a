#' Plot a correlation matrix
#'
#' Each correlation is a square whose area and colour show its size and sign. Past 60 variables the
#' squares fill their cells, and past 120 only some names are written.
#'
#' @param x A correlation or covariance matrix; data, or anything else that [mv_cor()] takes; a
#'   factor analysis; or a PCA that kept every component, which gives cosines if it is uncentred.
#'   At most 1,000 variables.
#' @param order String: `"cluster"` puts correlated variables together, by average linkage on one
#'   minus the correlation.
#' @param values Flag: whether to write the correlations in the cells, where they fit.
#' @inheritParams mv_pca
#' @inheritParams mv_cor
#' @return A ggplot whose data has the columns `row`, `column` and `correlation`.
#' @family plots
#' @examples
#' mv_plot_cor(mtcars, order = "cluster")
#' mv_plot_cor(mv_cor(USArrests), values = TRUE)
#' @export
mv_plot_cor <- function(x, order = c("original", "cluster"), values = FALSE, na.action = NULL, ...,
                        data = NULL, subset = NULL, weights = NULL, cor = "pearson",
                        use = "everything", counts = NULL) {
  if (opens_with_formula_and_data()) {
    return(call_with_data())
  }
  check_no_dots(...)
  known <- if (is.null(data)) drawn_as_given(x)
  input <- read_input(
    if (is.null(known)) x else list(cov = diag(nrow(known))), data, {{ subset }}, na.action,
    {{ weights }}, cor, use,
    counts = {{ counts }}, accepts = c(moment_kinds, "fit")
  )
  check_width(input$p, 1000, "A correlation plot")
  r <- known %||% named_correlation(input)
  p <- nrow(r)
  names <- colnames(r) %||% row_labels(r)
  if (identical(order, "hclust")) order <- "cluster"
  if (check_choice(order, c("original", "cluster"), "order") == "cluster" && p > 2) {
    positions <- mv_hclust(as.dist(1 - replace(r, is.na(r), 0)), "average")$order
    r <- r[positions, positions]
    names <- names[positions]
  }
  data <- data.frame(
    row = top_down(names)[row(r)], column = factor(names, names)[col(r)], correlation = c(r)
  )
  data$side <- 0.92 * sqrt(abs(data$correlation))
  cells <- if (p > 60) {
    ggplot2::geom_raster()
  } else {
    list(
      ggplot2::geom_tile(fill = NA, colour = "#E6E6E6"),
      ggplot2::geom_tile(ggplot2::aes(width = .data$side, height = .data$side), na.rm = TRUE)
    )
  }
  numbers <- if (check_flag(values, "values")) {
    label <- ggplot2::aes(label = sub("0.", ".", sprintf("%.2f", .data$correlation), fixed = TRUE))
    if (p <= 60) cell_text(label, abs(data$correlation) > 0.7, 3.2)
  }
  named <- names[seq(1, p, by = if (p > 120) ceiling(p / 50) else 1)]
  ggplot2::ggplot(data, ggplot2::aes(.data$column, .data$row, fill = .data$correlation)) +
    cells +
    numbers +
    diverging_fill("Correlation") +
    ggplot2::scale_x_discrete(
      NULL,
      breaks = named, labels = short_names, expand = c(0, 0), guide = slanted(p)
    ) +
    ggplot2::scale_y_discrete(NULL, breaks = named, labels = short_names, expand = c(0, 0)) +
    ggplot2::coord_equal() +
    plot_theme(panel.grid.major = blank(), axis.text.x = many_names(p), axis.text.y = many_names(p))
}

# Correlations that no method could take: an uncentred fit's cosines, and undefined ones.
drawn_as_given <- function(x) {
  if (inherits(x, c(pca_classes, "factanal"))) {
    check_width(NROW(x$rotation %||% x$loadings), 1000, "A correlation plot")
    fit_correlation(checked_fit(x))
  } else if (is.matrix(x) && anyNA(x) && identical(square_kind(x), "covariance")) {
    distinct_names(colnames(x))
    cov2cor(square_values(x))
  }
}
