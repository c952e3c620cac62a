#' Principal component analysis
#'
#' Stands in for [prcomp()], and with `covmat` for [princomp()].
#'
#' Each standard deviation agrees with a singular value decomposition of the centred data to 1e-8
#' of itself or 1e-13 of the largest. The decomposition works from cross-products; when those are
#' ill-conditioned, a second pass over the data recovers the small components. Variances use the
#' divisor n - 1. Each component's largest loading is positive, so signs may differ from those of
#' `prcomp()`, but do not depend on the order of the rows.
#'
#' @param x Numeric matrix or data frame, a sparse matrix, a covariance or correlation matrix,
#'   moments, their source, or a fit that holds them; see [mv_input].
#' @param retx Flag: whether to compute the scores.
#' @param center Flag, or a numeric vector with a value to subtract from each column.
#' @param scale. Flag, or a numeric vector with a value to divide each column by. `TRUE` gives
#'   every column unit variance; use it when the columns have different units.
#' @param tol Number or `NULL`: keep the components whose standard deviation exceeds `tol` times
#'   the first.
#' @param rank. Whole number or `NULL`: keep at most this many components.
#' @param ... For a formula, the other arguments. Anything else is an error.
#' @param covmat Covariance or correlation matrix, or a list as [cov.wt()] gives, to decompose in
#'   place of the data's own. Data given beside it is scored, after standardising if `covmat` is a
#'   correlation matrix.
#' @param n.obs Number: the rows behind a bare covariance or correlation matrix, which tests need.
#' @param subset Logical, numeric or character vector: the rows to use. It may refer to columns.
#' @param na.action Function: [na.omit()] or [na.exclude()] to drop incomplete rows.
#' @param weights,counts Numeric vectors, or names of columns: each row's sampling weight, and how
#'   many times it was observed. See [mv_input].
#' @param cor String: `"pearson"`, or `"spearman"`, `"kendall"`, `"polychoric"` or `"mcd"` as in
#'   [mv_cor()]. [mv_input] says how rows are then scored.
#' @param use String: `"everything"`, which leaves missing values to `na.action`; `"complete.obs"`;
#'   or `"pairwise.complete.obs"`, `"em"` or, for a PCA, `"impute"`; see [mv_input].
#' @param supplementary Character vector: columns that take no part in the fit but are placed on its
#'   components, in the field of this name. Numbers give `variables`, their correlations. Labels
#'   give `categories`, each one's mean scores, and `v.test`, those means as standard normal
#'   deviates.
#' @param truncate Flag: whether to compute only the first `rank.` components, by iteration. Sparse
#'   matrices always are; see [mv_truncated].
#' @param robust Flag: whether to fit only the rows that are not outliers, and score them all. The
#'   field `regular` says which those are; see [mv_robust]. It is the same as `cor = "mcd"`.
#' @param formula One-sided formula, such as `~ a + log(b)` or `~ .`.
#' @param data Data frame, or any other kind of `x`: where the variables of a formula are.
#' @return A list of class `c("mv_pca", "prcomp")`:
#' \describe{
#'   \item{`sdev`}{The standard deviations of all min(n, p) components, kept or not.}
#'   \item{`rotation`}{The unit-length weights of the kept components.}
#'   \item{`center`, `scale`}{What was subtracted and divided by, or `FALSE`.}
#'   \item{`x`}{The scores, if `retx` is true and there is data.}
#'   \item{`n.obs`}{The number of rows used.}
#'   \item{`column_sd`}{Each column's standard deviation after scaling.}
#'   \item{`row_squares`}{Each scaled row's sum of squares, if some components were not kept.}
#'   \item{`labels`, `na.action`, `terms`, `call`}{Where they apply.}
#' }
#' @seealso [mv_famd()] for tables with categories; [summary.mv_pca()] for correlations,
#'   contributions and cos2; [predict.mv_pca()] for new rows and the way back to the data;
#'   [mv_rotate()].
#' @examples
#' fit <- mv_pca(mv_example("us_crime"), scale. = TRUE)
#' fit
#' summary(fit)
#'
#' mv_pca(~ log(mpg) + log(hp) + wt, data = mtcars, scale. = TRUE)
#' mv_pca(covmat = Harman23.cor, rank. = 2)
#' @export
mv_pca <- function(x, ...) UseMethod("mv_pca", dispatched_on(x, ...))

#' @rdname mv_pca
#' @export
mv_pca.default <- function(x = NULL, retx = TRUE, center = TRUE, scale. = FALSE, tol = NULL,
                           rank. = NULL, ..., data = NULL, covmat = NULL, n.obs = NA, subset = NULL,
                           na.action = NULL, weights = NULL, cor = "pearson", use = "everything",
                           supplementary = NULL, truncate = FALSE, counts = NULL, robust = FALSE) {
  check_no_dots(...)
  keep <- kept_components(retx, tol, rank.)
  truncate <- check_flag(truncate, "truncate")
  if (check_flag(robust, "robust")) {
    if (!check_correlation(cor, "cor") %in% c("pearson", "mcd")) {
      fail("argument", "Give `robust = TRUE` or another `cor`, not both.")
    }
    cor <- "mcd"
  }
  input <- read_input(
    x, data, {{ subset }}, na.action, {{ weights }}, cor, use, covmat, n.obs,
    counts = {{ counts }}, supplementary = supplementary,
    accepts = c(moment_kinds, "fit", "scored", "sparse", "impute"),
    robust = list(rank = rank., scaled = !isFALSE(scale.))
  )
  decompose <- if (truncate || !is.null(input$sparse)) {
    truncated_pca
  } else if (input$estimator == "mcd") {
    robust_pca
  } else if (input$estimator == "impute") {
    imputed_pca
  } else if (input$estimator != "pearson" || !is.null(input$moments)) {
    pca_of_moments
  } else {
    exact_pca
  }
  fit <- decompose(input, center, scale., keep)
  if (length(supplementary) == 0) fit else with_supplementary(fit, supplementary)
}

#' @rdname mv_pca
#' @export
mv_pca.formula <- function(formula, data = NULL, subset = NULL, na.action = NULL, ...) {
  fit <- mv_pca.default(formula, ..., data = data, subset = {{ subset }}, na.action = na.action)
  fit$call <- generic_call(match.call(), "mv_pca", data)
  fit
}

kept_components <- function(retx = TRUE, tol = NULL, rank. = NULL) {
  list(
    scores = check_flag(retx, "retx"),
    tol = if (is.null(tol)) -1 else check_number(tol, "tol", 0, 1 - 1e-15),
    rank = if (is.null(rank.)) .Machine$integer.max else check_count(rank., "rank.")
  )
}

# The moments, and the `scale` to divide the columns by.
pca_moments <- function(input, center, scale., correlation) {
  moments <- input_moments(
    input, check_center(center, "center", input), correlation,
    unscaled = isTRUE(center) && isFALSE(scale.)
  )
  moments$scale <- column_scale(scale., moments, input)
  check_some_variance(moments)
  moments
}

exact_pca <- function(input, center, scale., keep) {
  size <- min(input$n, input$p)
  check_order(size)
  moments <- pca_moments(input, center, scale., input$n >= input$p)
  if (input$gaps && isTRUE(center)) input$latent <- latent_model(input, moments)
  found <- cpp_pca(
    input, moments, moments$scale, keep$rank, keep$tol, keep$scores, keep$scores,
    component_names(input, size)
  )
  new_pca(found, input, moments, !isFALSE(center), !isFALSE(scale.))
}

component_names <- function(input, k) {
  list(input$names, used_row_names(input), paste0("PC", seq_len(k)))
}

#' @param found List with `sdev`, `rotation` and perhaps `x` and `row_squares`.
#' @param input,moments Lists from `read_input()` and `pca_moments()`.
#' @param centred,scaled Flags: whether the fit records a centre and a scale.
#' @param ... Further fields.
#' @noRd
new_pca <- function(found, input, moments, centred, scaled, ...) {
  named <- function(x) `names<-`(x, rownames(found$rotation))
  fit <- list(
    sdev = found$sdev, rotation = found$rotation,
    center = if (centred) named(moments$center) else FALSE,
    scale = if (scaled) named(moments$scale) else FALSE
  )
  fit$x <- pad_rows(found[["x"]], input)
  fit$n.obs <- moments$n
  fit$column_sd <- named(moments$sd / moments$scale)
  fit$row_squares <- pad_rows(found$row_squares, input)
  fit$estimator <- moments$estimator
  fit <- c(fit, list(...), fit_fields(input, moments))
  structure(fit, class = c("mv_pca", if (is.null(fit$total_sd)) "prcomp" else "mv_truncated"))
}
