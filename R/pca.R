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
#' @param x Numeric matrix or data frame; see [mv_input].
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
#' @param subset Logical, numeric or character vector: the rows to use. With a formula it may
#'   refer to columns of `data`.
#' @param na.action Function: [na.omit()] or [na.exclude()] to drop incomplete rows.
#' @param formula One-sided formula, such as `~ a + log(b)` or `~ .`.
#' @param data Data frame: the variables of the formula.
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
#' @seealso [summary.mv_pca()] for correlations, contributions and cos2; [predict.mv_pca()] for new
#'   rows and the way back to the data; [mv_rotate()].
#' @examples
#' fit <- mv_pca(mv_example("us_crime"), scale. = TRUE)
#' fit
#' summary(fit)
#'
#' mv_pca(~ log(mpg) + log(hp) + wt, data = mtcars, scale. = TRUE)
#' mv_pca(covmat = Harman23.cor, rank. = 2)
#' @export
mv_pca <- function(x, ...) UseMethod("mv_pca")

#' @rdname mv_pca
#' @export
mv_pca.default <- function(x = NULL, retx = TRUE, center = TRUE, scale. = FALSE, tol = NULL,
                           rank. = NULL, ..., covmat = NULL, subset = NULL, na.action = NULL) {
  check_no_dots(...)
  keep <- list(
    scores = check_flag(retx, "retx"),
    tol = if (is.null(tol)) -1 else check_number(tol, "tol", 0, 1 - 1e-15),
    rank = if (is.null(rank.)) .Machine$integer.max else check_count(rank., "rank.")
  )
  fit <- if (is.null(covmat)) {
    pca_of_table(as_table(x, subset, na.action), center, scale., keep)
  } else {
    pca_of_covmat(covmat_moments(covmat), x, subset, na.action, center, scale., keep)
  }
  class(fit) <- c("mv_pca", "prcomp")
  fit
}

#' @rdname mv_pca
#' @export
mv_pca.formula <- function(formula, data = NULL, subset = NULL,
                           na.action = getOption("na.action"), ...) {
  fit <- mv_pca.default(formula_table(formula, data, substitute(subset), na.action), ...)
  fit$call <- generic_call(match.call(), "mv_pca")
  fit
}

generic_call <- function(call, generic) {
  if (!is.call(call[[1]])) call[[1]] <- as.name(generic)
  call
}

pca_of_table <- function(table, center, scale., keep) {
  size <- min(table$n, table$p)
  check_order(size)
  moments <- table_moments(table, check_center(center, "center", table), table$n >= table$p)
  scale <- pca_scale(scale., moments, table)
  names <- list(table$names, used_row_names(table), paste0("PC", seq_len(size)))
  found <- cpp_pca(table, moments, scale, keep$rank, keep$tol, keep$scores, names)
  new_pca(
    found, if (!isFALSE(center)) moments$center, if (!isFALSE(scale.)) scale,
    moments$spread / scale, table$n, table
  )
}

pca_scale <- function(scale., moments, table) {
  if (!is.logical(scale.)) {
    scale <- check_per_column(scale., "scale.", table)
    if (any(scale <= 0)) fail_argument("scale.", "positive", scale.)
    check_some_spread(moments)
    return(scale)
  }
  if (check_flag(scale., "scale.")) {
    check_varying(moments, "Drop them, or use `scale. = FALSE`.")
    return(moments$spread)
  }
  check_some_spread(moments)
  rep(1, table$p)
}

check_some_spread <- function(moments) {
  if (all(moments$spread == 0)) {
    fail("constant", "Every column is constant, so there is no variance to analyse.",
      columns = moments$names
    )
  }
}

pca_of_covmat <- function(moments, x, subset, na.action, center, scale., keep) {
  if (!isTRUE(center)) fail_argument("center", "TRUE when `covmat` is given", center)
  table <- NULL
  if (!is.null(x)) {
    beside <- beside_covmat(x, moments, subset, na.action)
    table <- beside$table
    moments <- beside$moments
  }
  p <- length(moments$spread)
  scale <- pca_scale(scale., moments, list(p = p, names = moments$names))
  column_sd <- moments$spread / scale
  unit <- max(column_sd)
  spectrum <- cpp_eigen(moments$correlation * tcrossprod(column_sd / unit))
  check_semidefinite(spectrum$values)
  sdev <- unit * sqrt(pmax(spectrum$values, 0))
  kept <- seq_len(min(keep$rank, sum(sdev > keep$tol * sdev[1])))
  found <- list(sdev = sdev, rotation = spectrum$vectors[, kept, drop = FALSE])
  dimnames(found$rotation) <- list(moments$names, paste0("PC", kept))

  standardise <- moments$is_correlation && !is.null(table)
  if (standardise) scale <- scale * moments$own_spread
  if (!is.null(table) && keep$scores) {
    names <- list(used_row_names(table), colnames(found$rotation))
    found <- c(found, cpp_scores(table, moments$center, scale, found$rotation, names))
  }
  center <- moments$center %||% rep(NA_real_, p)
  new_pca(found, center, if (standardise || !isFALSE(scale.)) scale, column_sd, moments$n, table)
}

new_pca <- function(found, center, scale, column_sd, n, table) {
  variables <- rownames(found$rotation)
  named <- function(x) if (is.null(x)) FALSE else `names<-`(x, variables)
  fit <- list(
    sdev = found$sdev, rotation = found$rotation, center = named(center), scale = named(scale)
  )
  fit$x <- pad_rows(found[["x"]], table)
  fit$n.obs <- n
  fit$column_sd <- named(column_sd)
  fit$row_squares <- pad_rows(found$row_squares, table)
  c(fit, table_fields(table))
}

# A plain prcomp() fit, with the fields that ours add as far as they can be recovered.
as_mv_pca <- function(fit, arg = "fit") {
  check_fit(fit, "prcomp", "a fit from `mv_pca()` or `prcomp()`", arg)
  k <- ncol(fit$rotation)
  if (!is.matrix(fit$rotation) || !is.double(fit$rotation) || !is.double(fit$sdev) ||
    length(fit$sdev) < k || (!is.null(fit[["x"]]) && !identical(ncol(fit[["x"]]), k))) {
    fail_damaged()
  }
  if (!inherits(fit, "mv_pca")) {
    p <- nrow(fit$rotation)
    fit$column_sd <- if (k == length(fit$sdev)) {
      sqrt(drop(fit$rotation^2 %*% fit$sdev^2))
    } else {
      rep(if (!isFALSE(fit$scale) && abs(sum(fit$sdev^2) - p) < 1e-8 * p) 1 else NA_real_, p)
    }
    fit$n.obs <- if (is.null(fit[["x"]])) NA else sum(!is.na(fit$x[, 1]))
    class(fit) <- c("mv_pca", "prcomp")
  }
  if (length(fit$column_sd) != nrow(fit$rotation)) fail_damaged()
  fit
}
