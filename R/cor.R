#' Correlation matrix
#'
#' Stands in for [cor()], and for `psych::polychoric()` and `psych::tetrachoric()`.
#'
#' A polychoric correlation is that of two normal variables of which the ratings are coarse
#' versions. It is estimated in two steps, as in lavaan: thresholds from each column's own values,
#' then the correlation by maximum likelihood. An empty cell gets half a count in a 2 x 2 table and
#' is left alone in larger ones, where psych adds to it by default.
#'
#' Under that method a column with over 20 values is a measurement. It gets polyserial correlations
#' with ratings, by the same two steps, and Pearson's with other measurements. A polyserial
#' correlation takes the measurement to be normal, so transform a skewed one first.
#'
#' A matrix made pair by pair may not be positive definite. That is a warning; it is never mended.
#'
#' @param x Numeric matrix, data frame or one-sided formula, a covariance matrix, moments, their
#'   source, or a fit that holds them; see [mv_input].
#' @param y Numeric matrix, data frame, vector or PCA, or `NULL`. If given, the result holds the
#'   correlations of the columns of `x` with those of `y`.
#' @param use String: `"everything"` refuses missing values, `"complete.obs"` drops incomplete rows,
#'   and `"pairwise.complete.obs"` and `"em"` estimate around the gaps; see [mv_input].
#' @param method String: `"pearson"`, `"spearman"`, `"kendall"` (tau-b, in n log n time), or
#'   `"polychoric"` (also called `"tetrachoric"` or `"mixed"`), of which all but the first take
#'   ordered factors as items. Or `"mcd"`, which resists outliers; see [mv_robust].
#' @param ... Must be empty.
#' @param na.action Function such as [na.omit()], or `NULL`.
#' @inheritParams mv_pca
#' @return A numeric matrix, or one number for two vectors.
#' @references Olsson, U. (1979). Maximum likelihood estimation of the polychoric correlation
#'   coefficient. *Psychometrika*, 44, 443-460.
#' @examples
#' round(mv_cor(mtcars[1:4]), 2)
#' mv_cor(airquality[1:2], airquality[3:4], use = "pairwise")
#' mv_cor(mv_example("personality")[1:3], use = "pairwise", method = "polychoric")
#' @export
mv_cor <- function(x = NULL, y = NULL, use = "everything", method = "pearson", data = NULL,
                   na.action = NULL, weights = NULL, ..., subset = NULL, covmat = NULL,
                   counts = NULL) {
  check_no_dots(...)
  if (is.null(data) && (inherits(x, "formula") || inherits(y, "formula"))) {
    data <- y
    y <- NULL
  }
  if (!is.null(y) && !is.null(data)) fail("argument", "`y` can't be used with a formula.")
  input <- read_input(
    x, data, {{ subset }}, na.action, {{ weights }}, check_correlation(method, "method"), use,
    covmat,
    counts = {{ counts }}, y = y, accepts = if (is.null(y)) c(moment_kinds, "fit") else "scores"
  )
  result <- named_correlation(input)
  if (is.null(y)) result else between_blocks(result, input$blocks, x, y)
}

# As cor(x, y) shapes it: a matrix, or one number for two vectors.
between_blocks <- function(result, blocks, x, y) {
  result <- result[blocks$x$positions, blocks$y$positions, drop = FALSE]
  names <- list(blocks$x$names, blocks$y$names)
  dimnames(result) <- if (any(lengths(names) > 0)) names
  if (is_plain_vector(x) && is_plain_vector(y)) drop(result) else result
}

named_correlation <- function(input) {
  moments <- input_moments(input)
  check_varying(moments, input)
  r <- moments$correlation
  if (!is.null(moments$estimator) && is.null(input$blocks) && nrow(r) <= 2000 &&
    is.null(cpp_precision(r))) {
    check_semidefinite(cpp_eigen(r)$values, moments, fatal = FALSE)
  }
  if (!is.null(moments$names)) dimnames(r) <- list(moments$names, moments$names)
  r
}
