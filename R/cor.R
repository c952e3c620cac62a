#' Correlation matrix
#'
#' Stands in for [cor()], and for `psych::polychoric()` and `psych::tetrachoric()`.
#'
#' A polychoric correlation is that of two normal variables of which the ratings are coarse
#' versions. It is estimated in two steps, as in lavaan: thresholds from each column's own values,
#' then the correlation by maximum likelihood. An empty cell gets half a count in a 2 x 2 table and
#' is left alone in larger ones, where psych adds to it by default.
#'
#' A matrix made pair by pair may not be positive definite. That is a warning; it is never mended.
#'
#' @param x Numeric matrix, data frame or one-sided formula (see [mv_input]), or anything that
#'   [mv_moments()] takes or returns.
#' @param y Numeric matrix, data frame or vector, or `NULL`. If given, the result holds the
#'   correlations of the columns of `x` with those of `y`.
#' @param use String: `"everything"` refuses missing values, `"complete.obs"` drops incomplete rows,
#'   and `"pairwise.complete.obs"` and `"em"` estimate around the gaps; see [mv_input].
#' @param method String: `"pearson"`, `"spearman"`, or `"polychoric"` (also called `"tetrachoric"`)
#'   for columns of at most 20 values.
#' @param data Data frame: the variables of a formula.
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
mv_cor <- function(x, y = NULL, use = "everything", method = "pearson", data = NULL,
                   na.action = NULL, weights = NULL) {
  weights <- weights_beside(x, weights)
  if (inherits(x, "formula") && is.null(data)) {
    data <- y
    y <- NULL
  }
  if (!is.null(y)) {
    if (is.character(weights)) fail_argument("weights", "a numeric vector beside `y`", weights)
    left <- read_columns(x)
    right <- read_columns(y, "y")
    vectors <- is.null(dim(x)) && is.null(dim(y))
    na.action <- estimation_plan(method, use, arg = "method")$na.action %||% na.action
    x <- choose_rows(join_tables(left, right), NULL, na.action, weights)
  }
  moments <- correlations_of(x, data, NULL, NA, na.action, weights, method, use, "method")
  result <- moments$correlation
  names <- list(moments$names, moments$names)
  if (!is.null(y)) {
    result <- result[seq_len(left$p), -seq_len(left$p), drop = vectors]
    names <- list(left$names, right$names)
  } else if (!is.null(moments$estimator) && nrow(result) <= 2000 &&
    is.null(cpp_precision(result))) {
    check_semidefinite(cpp_eigen(result)$values, fatal = FALSE)
  }
  if (any(lengths(names) > 0)) dimnames(result) <- names
  result
}
