#' Truncated and sparse PCA
#'
#' `mv_pca(x, rank. = k, truncate = TRUE)` finds only the first `k` components, by a block Krylov
#' method that centres and scales inside its products. It pays when rows and columns both number
#' thousands. A sparse matrix always takes this route, and is never made dense.
#'
#' Iteration stops when each component's residual is under 1e-7 of its variance, which leaves the
#' variance right to about the square of that. The fit's `residual` is the largest, and `converged`
#' says whether it passed. A component whose standard deviation is under 1e-3 of the first has an
#' error of up to 1e-7 of the first; use the exact method for those. The start comes from a private
#' fixed seed.
#'
#' `sdev` has only `k` values, and `total_sd` is the root of the total variance, so all of
#' loadstone's tables and plots show true shares. Other packages would divide by `sum(sdev^2)`. The
#' class is therefore `c("mv_pca", "mv_truncated")`, without `"prcomp"`, and they refuse it.
#' [screeplot()] and [biplot()] work.
#'
#' @examples
#' set.seed(1)
#' x <- matrix(rnorm(500 * 300), 500) + rnorm(500)
#' summary(mv_pca(x, rank. = 2, truncate = TRUE))$importance
#' @name mv_truncated
NULL

truncated_pca <- function(input, center, scale., keep) {
  if (input$estimator != "pearson" || !is.null(input$moments)) {
    fail(
      "argument", "A truncated PCA takes complete rows, and no `covmat`, `cor`, `use` or moments.",
      i = "Leave out `truncate`."
    )
  }
  if (keep$rank == .Machine$integer.max || keep$tol >= 0) {
    fail("argument", "A truncated or sparse PCA needs `rank.`, and takes no `tol`.")
  }
  k <- min(keep$rank, max(input$n, 1), input$p)
  if (k > 1000) {
    fail(
      "limit", "A truncated PCA finds at most 1,000 components.",
      x = paste0("`rank.` is ", keep$rank, ".")
    )
  }
  moments <- pca_moments(input, center, scale., FALSE)
  found <- with_progress("Components", cpp_truncated_pca(
    input$sparse %||% input, moments, moments$scale, keep$scores, component_names(input, k)
  ))
  if (!found$converged) {
    warn(
      "convergence", paste0("The components' residual is still ", signif(found$residual, 2), ".")
    )
  }
  sd <- moments$sd / moments$scale
  new_pca(
    found, input, moments, !isFALSE(center), !isFALSE(scale.),
    total_sd = max(sd) * sqrt(sum((sd / max(sd))^2)), residual = found$residual,
    converged = found$converged
  )
}

#' @export
biplot.mv_truncated <- function(x, ...) biplot(structure(x, class = "prcomp"), ...)

#' @export
plot.mv_truncated <- function(x, main = deparse1(substitute(x)), ...) screeplot(x, main = main, ...)
