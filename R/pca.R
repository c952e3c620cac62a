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
#' @param x Numeric matrix or data frame (see [mv_input]), a sparse `dgCMatrix`, or anything that
#'   [mv_moments()] takes or returns.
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
#' @param weights Numeric vector with a weight for each row, or the name of the column that holds
#'   them; see [mv_input].
#' @param cor String: `"pearson"`, or `"spearman"` or `"polychoric"` as in [mv_cor()]. With those
#'   two the weights found are applied to the standardised values to give scores.
#' @param use String: `"everything"`, which leaves missing values to `na.action`; `"complete.obs"`;
#'   or `"pairwise.complete.obs"`, `"em"` or, for a PCA, `"impute"`; see [mv_input].
#' @param supplementary Character vector: columns that take no part in the fit but are placed on its
#'   components, in the field of this name. Numbers give `variables`, their correlations. Labels
#'   give `categories`, each one's mean scores, and `v.test`, those means as standard normal
#'   deviates.
#' @param truncate Flag: whether to compute only the first `rank.` components, by iteration. Sparse
#'   matrices always are; see [mv_truncated].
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
                           rank. = NULL, ..., covmat = NULL, subset = NULL, na.action = NULL,
                           weights = NULL, cor = "pearson", use = "everything",
                           supplementary = NULL, truncate = FALSE) {
  check_no_dots(...)
  keep <- list(
    scores = check_flag(retx, "retx"),
    tol = if (is.null(tol)) -1 else check_number(tol, "tol", 0, 1 - 1e-15),
    rank = if (is.null(rank.)) .Machine$integer.max else check_count(rank., "rank.")
  )
  if (isTRUE(cor)) {
    fail(
      "argument", "`cor` names a kind of correlation.",
      i = "To standardise, use `scale. = TRUE`."
    )
  }
  plan <- estimation_plan(cor, use, "impute")
  if (!is.null(supplementary)) {
    parts <- split_supplementary(x, supplementary)
    x <- parts$active
  }
  table <- NULL
  if (is_sparse(x) || check_flag(truncate, "truncate")) {
    others <- list(
      covmat = covmat, cor = if (plan$estimator != "pearson") cor,
      use = if (plan$use == "impute") use
    )
    table <- truncated_input(x, subset, plan$na.action %||% na.action, weights, others)
    fit <- truncated_pca(table, center, scale., keep)
  } else if (is.null(covmat) && plan$estimator == "pearson" && !is_summary(x)) {
    table <- as_table(x, subset, plan$na.action %||% na.action, weights)
    fit <- if (plan$use == "impute") {
      imputed_pca(table, center, scale., keep)
    } else {
      pca_of_table(table, center, scale., keep)
    }
  } else {
    input <- moments_input(x, covmat, NA, subset, na.action, weights, plan)
    table <- input$table
    fit <- pca_of_moments(input$moments, table, center, scale., keep)
  }
  class(fit) <- c("mv_pca", if (!is.null(fit$total_sd)) "mv_truncated" else "prcomp")
  if (!is.null(supplementary)) fit <- with_supplementary(fit, parts$supplementary, table)
  fit
}

#' @rdname mv_pca
#' @export
mv_pca.formula <- function(formula, data = NULL, subset = NULL,
                           na.action = getOption("na.action"), ..., weights = NULL,
                           use = "everything", supplementary = NULL) {
  if (is_summary(data)) {
    check_no_rows(substitute(subset), substitute(weights), supplementary)
    return(mv_pca.default(formula_moments(formula, data, na.action), ..., use = use))
  }
  na.action <- estimation_plan("pearson", use, "impute")$na.action %||% na.action
  parts <- if (!is.null(supplementary)) split_supplementary(formula_data(data), supplementary)
  table <- formula_table(
    formula, parts$active %||% data, substitute(subset), na.action, substitute(weights)
  )
  fit <- mv_pca.default(table, ..., use = use)
  if (!is.null(parts)) fit <- with_supplementary(fit, parts$supplementary, table)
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
  found <- cpp_pca(table, moments, scale, keep$rank, keep$tol, keep$scores, keep$scores, names)
  new_pca(
    found, if (!isFALSE(center)) moments$center, if (!isFALSE(scale.)) scale,
    moments$spread / scale, moments$n, table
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
