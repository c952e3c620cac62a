# From the user's `x`, `covmat`, `cor` and `use` to moments, for the methods that need only those.

estimators <- c("pearson", "pairwise", "spearman", "polychoric", "em")
estimator_names <- list(
  pairwise = "pairwise correlations", spearman = "Spearman correlations",
  polychoric = "polychoric correlations", em = "EM estimates"
)
plain_plan <- list(estimator = "pearson", use = "everything")

# `na.action` is set only where `use` overrides the user's.
estimation_plan <- function(cor, use, more_uses = NULL, arg = "cor") {
  if (identical(cor, "pearson") && identical(use, "everything")) {
    return(plain_plan)
  }
  cor <- check_choice(cor, c("pearson", "spearman", "polychoric", "tetrachoric"), arg)
  uses <- c(
    "everything", "all.obs", "complete.obs", "na.or.complete", "pairwise.complete.obs", "em"
  )
  use <- check_choice(use, c(uses, more_uses), "use")
  if (cor != "pearson" && !use %in% uses[1:5]) {
    fail("argument", paste0("`use = \"", use, "\"` goes only with Pearson correlations."))
  }
  gaps <- !use %in% uses[1:4]
  estimator <- switch(cor,
    pearson = switch(use,
      pairwise.complete.obs = "pairwise",
      em = "em",
      "pearson"
    ),
    tetrachoric = "polychoric",
    cor
  )
  list(
    estimator = estimator, use = use, gaps = gaps,
    na.action = if (gaps) keep_gaps else if (use %in% uses[3:4]) na.omit
  )
}

#' @param x Data, moments, a source of moments, or `NULL`.
#' @param covmat,n.obs As for `mv_fa()`.
#' @param subset,na.action,weights As for `as_table()`.
#' @param plan List from `estimation_plan()`.
#' @param wide Flag: whether to leave out the correlations if the rows are too few for their
#'   inverse.
#' @return A list of `moments` and, if there is data, its `table`.
#' @noRd
moments_input <- function(x, covmat, n.obs, subset, na.action, weights, plan, wide = FALSE) {
  if (is_summary(x)) {
    if (!is.null(covmat)) fail("argument", "Give moments as `x` or as `covmat`, not both.")
    covmat <- mv_moments(x, na.action = plan$na.action %||% na.action)
    x <- NULL
  }
  if (is.null(covmat) && !identical(n.obs, NA)) fail("argument", "`n.obs` goes only with `covmat`.")
  table <- if (!is.null(x) || is.null(covmat)) {
    as_table(x, subset, plan$na.action %||% na.action, weights)
  }
  if (is.null(covmat)) {
    moments <- if (plan$estimator == "pearson") {
      table_moments(table, correlation = !wide || table$n > table$p)
    } else {
      estimated_moments(table, plan$estimator, isTRUE(plan$gaps))
    }
    return(list(table = table, moments = moments))
  }
  if (plan$estimator != "pearson" || plan$use == "impute" || !is.null(table$weights) ||
    (is.null(table) && (!is.null(weights) || !is.null(subset)))) {
    check_no_rows(TRUE)
  }
  moments <- covmat_moments(covmat)
  if (is.na(moments$n)) moments$n <- check_n_obs(n.obs)
  if (is.null(table)) list(moments = moments) else beside_covmat(table, moments)
}

# psych takes a correlation matrix in place of data, and no real table is symmetric.
is_covmat <- function(x) {
  if (is.data.frame(x) && nrow(x) == ncol(x)) x <- as.matrix(x)
  is.matrix(x) && is.numeric(x) && nrow(x) == ncol(x) && nrow(x) > 1 && isTRUE(all(diag(x) > 0)) &&
    isTRUE(all(abs(x - t(x)) <= 1e-8 * sqrt(tcrossprod(diag(x)))))
}

# For the functions that take a formula in `x` and want no scores.
correlations_of <- function(x, data, covmat, n.obs, na.action, weights, cor, use, arg = "cor") {
  plan <- estimation_plan(cor, use, arg = arg)
  if (is.null(covmat) && arg == "cor" && is_covmat(x)) {
    covmat <- x
    x <- NULL
  }
  if (is.null(covmat) && !is_summary(x)) {
    x <- any_table(x, data, plan$na.action %||% na.action, weights)
  }
  moments <- moments_input(x, covmat, n.obs, NULL, na.action, weights, plan)$moments
  check_varying(moments)
  moments
}

# Data given beside `covmat` is scored, about its own centre if `covmat` has none.
beside_covmat <- function(table, moments) {
  if (is.null(moments$names) || is.null(table$names)) moments["names"] <- list(table$names)
  table <- matching_table(table, moments$names, length(moments$spread), arg = "x")
  own <- table_moments(table, correlation = FALSE)
  if (moments$is_correlation) check_varying(own)
  moments$own_spread <- own$spread
  moments$center <- moments$center %||% own$center
  list(table = table, moments = moments)
}

estimated_moments <- function(table, estimator, gaps = TRUE) {
  need_rows(table, 3)
  check_order(if (estimator %in% c("pairwise", "em")) 3 * table$p else table$p)
  if (!gaps) table_moments(table, correlation = FALSE)
  if (estimator == "polychoric") check_ordinal(table)
  if (estimator == "em") need_rows(table, table$p + 2, "An EM estimate")
  if (estimator == "em") check_pairs(cpp_estimate(table, 2L), table)
  moments <- with_progress("Correlations", cpp_estimate(table, match(estimator, estimators)))
  if (estimator == "em" && anyNA(moments$correlation)) {
    fail(
      "singular", "The EM estimate is singular.",
      i = "Some column is a linear function of others, or too few rows are nearly complete."
    )
  }
  check_pairs(moments, table)
  if (!moments$converged) warn("convergence", "The EM estimate did not converge.")
  moments <- c(moments, list(names = table$names, estimator = estimator, is_correlation = FALSE))
  if (estimator %in% c("spearman", "polychoric")) {
    moments$own_spread <- moments$spread
    moments$spread <- rep(1, table$p)
    moments$is_correlation <- TRUE
  }
  moments
}

check_pairs <- function(moments, table) {
  if (!all(is.finite(moments$spread))) fail_not_finite(table, allow_missing = TRUE)
  check_spreads(moments$spread, table)
  check_varying(c(moments, list(names = table$names)))
  if (anyNA(moments$correlation)) {
    lost <- which(is.na(moments$correlation) & upper.tri(moments$correlation), arr.ind = TRUE)
    names <- column_names(table)
    fail(
      "missing", "Some pairs of columns never vary on the same rows.",
      faults(paste0(tick(names[lost[, 1]]), " and ", tick(names[lost[, 2]]), ".")),
      columns = names[unique(c(lost))]
    )
  }
}

check_ordinal <- function(table) {
  many <- column_names(table)[cpp_distinct_counts(table) > 20]
  if (length(many) > 0) {
    fail(
      "limit", "Polychoric correlations are for ratings with at most 20 values.",
      x = paste0("More than that in: ", name_list(many), "."), columns = many
    )
  }
}

check_no_rows <- function(...) {
  if (any(lengths(list(...)) > 0)) {
    fail(
      "argument", "This fit is made from moments, so options that need the rows do not apply.",
      i = "Those are `subset`, `weights`, `cor`, `use`, `supplementary` and `CV`.",
      i = "Filter the source first."
    )
  }
}
