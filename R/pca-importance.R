#' Rank the variables by their loadings
#'
#' On each component or factor, the variable with the largest absolute loading has rank 1. A low
#' mean rank marks a variable that matters on many of them. Every one of the `k` counts alike.
#'
#' @param fit A PCA or factor analysis, from loadstone or `stats`.
#' @param k Whole number: how many leading components to use. The default is all that the fit kept
#'   or, if a PCA kept every one, those that pass the empirical Kaiser rule of [mv_retain()].
#' @param ... Must be empty.
#' @return A data frame, most important variable first, with `variable`, `mean_rank`, `median_rank`
#'   and the rank on each component.
#' @seealso [mv_plot_importance()]
#' @examples
#' mv_importance(mv_pca(mtcars, scale. = TRUE), k = 3)
#' @export
mv_importance <- function(fit, k = NULL, ...) {
  check_no_dots(...)
  axes <- fit_axes(fit)
  if (is.null(k) && is_pca(fit) && keeps_all(fit)) k <- worth_keeping(as_mv_pca(fit))
  k <- check_count(k %||% length(axes$names), "k", 1, length(axes$names))
  # Rounding lets loadings that differ only by rounding error tie.
  size <- signif(abs(leading(axes$ratios %||% axes$arrows, k)), 10)
  ranks <- matrix(apply(-size, 2, rank), ncol = k, dimnames = list(NULL, axes$names[seq_len(k)]))
  result <- data.frame(
    variable = rownames(axes$ratios %||% axes$correlations), mean_rank = rowMeans(ranks),
    median_rank = column_quantiles(t(ranks), 0.5)[, 1], ranks
  )
  result <- result[order(result$mean_rank), ]
  rownames(result) <- NULL
  result
}

worth_keeping <- function(pca) {
  p <- dimensions_of(pca)
  values <- p * variance_share(pca)
  max(
    leading_run(values > empirical_kaiser(values, p, if (is.na(pca$n.obs)) Inf else pca$n.obs)), 1
  )
}
