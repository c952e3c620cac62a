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
#' @param values Flag: whether to write the correlations in the cells.
#' @param na.action Function such as [na.omit()], or `NULL`.
#' @return A ggplot whose data has the columns `row`, `column` and `correlation`.
#' @family plots
#' @examples
#' mv_plot_cor(mtcars, order = "cluster")
#' mv_plot_cor(mv_cor(USArrests), values = TRUE)
#' @export
mv_plot_cor <- function(x, order = c("original", "cluster"), values = FALSE, na.action = NULL) {
  r <- correlation_to_plot(x, na.action)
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
    ggplot2::geom_text(
      ggplot2::aes(label = sub("0.", ".", sprintf("%.2f", .data$correlation), fixed = TRUE)),
      colour = ifelse(abs(data$correlation) > 0.7, "white", ink$text), size = min(3.2, 38 / p)
    )
  }
  named <- names[seq(1, p, by = if (p > 120) ceiling(p / 50) else 1)]
  size <- axis_text_size(length(named))
  ggplot2::ggplot(data, ggplot2::aes(.data$column, .data$row, fill = .data$correlation)) +
    cells +
    numbers +
    diverging_fill("Correlation") +
    ggplot2::scale_x_discrete(NULL, breaks = named, labels = short_names, expand = c(0, 0)) +
    ggplot2::scale_y_discrete(NULL, breaks = named, labels = short_names, expand = c(0, 0)) +
    ggplot2::coord_equal() +
    plot_theme(
      panel.grid.major = blank(), axis.text.x = slanted(size, if (p > 25) 90 else 45),
      axis.text.y = ggplot2::element_text(size = size)
    )
}

is_correlation_matrix <- function(x) {
  is.matrix(x) && is.numeric(x) && nrow(x) == ncol(x) && nrow(x) > 0 &&
    isTRUE(all(abs(diag(x) - 1) < 1e-8)) &&
    all(abs(x - t(x)) < 1e-8 & abs(x) < 1 + 1e-8, na.rm = TRUE)
}

correlation_to_plot <- function(x, na.action) {
  is_fit <- inherits(x, c(pca_classes, "factanal"))
  check_width(if (is_fit) NROW(x$rotation %||% x$loadings) else NCOL(x), 1000, "A correlation plot")
  r <- if (is_fit) {
    fit_correlation(x)
  } else if (is_correlation_matrix(x)) {
    x
  } else if (is_covmat(x)) {
    moments <- covmat_moments(x)
    structure(moments$correlation, dimnames = list(moments$names, moments$names))
  } else {
    mv_cor(x, na.action = na.action)
  }
  if (anyDuplicated(colnames(r))) fail_duplicate_names(colnames(r))
  pmin(pmax(r, -1), 1)
}
