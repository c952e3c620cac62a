# Moments are a list of `n`, `names`, `center`, `spread` (standard deviations about `center`) and
# `correlation`. They come from a table or from a `covmat` argument.

#' @param table The data, from `as_table()`.
#' @param center Numeric vector, `NA` where a column's mean is wanted.
#' @param correlation Flag: whether to compute the p x p matrix.
#' @noRd
table_moments <- function(table, center = rep(NA_real_, table$p), correlation = TRUE) {
  need_rows(table, 2)
  if (correlation) check_order(table$p)
  moments <- cpp_moments(table, center, correlation)
  check_spreads(moments$spread, table)
  if (length(table$parts) > 2 && is.na(center[1])) check_no_total_row(table, moments)
  c(
    moments,
    list(n = if (is.null(table$weights)) table$n else sum(table$weights), names = table$names)
  )
}

in_range <- function(spread) is.finite(spread) & spread < 1e290 & (spread > 1e-290 | spread == 0)

check_spreads <- function(spread, table) {
  sound <- in_range(spread)
  if (!all(sound)) fail_not_finite(table, which(!sound))
}

# TRUE, FALSE or numbers, as table_moments() takes them.
check_center <- function(center, arg, table) {
  if (is.logical(center)) {
    rep(if (check_flag(center, arg)) NA_real_ else 0, table$p)
  } else {
    check_per_column(center, arg, table)
  }
}

# A column that varies only in its last bit, as 0.3 and 0.1 + 0.2 do, is constant too.
is_constant <- function(moments) {
  spread <- if (isTRUE(moments$is_correlation)) moments$own_spread %||% Inf else moments$spread
  moments$spread == 0 | spread <= .Machine$double.eps * abs(moments$center %||% 0)
}

check_varying <- function(moments, hint = "Drop them.") {
  constant <- is_constant(moments)
  if (any(constant)) {
    names <- moment_names(moments)[constant]
    fail(
      "constant", "Constant columns can't be scaled to unit variance.",
      x = paste0("Constant: ", name_list(names), "."), i = hint, columns = names
    )
  }
}

#' @param covmat Covariance matrix, or a list as `cov.wt()` gives.
#' @noRd
covmat_moments <- function(covmat) {
  if (inherits(covmat, "mv_moments")) {
    return(pooled_moments(covmat))
  }
  given <- if (is.list(covmat) && !is.data.frame(covmat)) covmat else list(cov = covmat)
  cov <- given[["cov"]]
  if (is.data.frame(cov)) cov <- as.matrix(cov)
  if (!is.numeric(cov) || !is.matrix(cov) || nrow(cov) != ncol(cov) || nrow(cov) == 0) {
    fail_argument("covmat", "a square numeric matrix, or a list with one in `cov`", cov)
  }
  names <- colnames(cov) %||% rownames(cov)
  if (anyDuplicated(names)) fail_duplicate_names(names)
  moments <- cpp_covmat_moments(cov + 0)
  if (length(moments$faulty) > 0) {
    faulty <- (names %||% paste0("V", seq_len(nrow(cov))))[moments$faulty]
    fail(
      "covmat", "`covmat` must be finite and symmetric, with correlations between -1 and 1.",
      x = paste0("It is not, for ", name_list(faulty), "."), columns = faulty
    )
  }
  center <- given[["center"]]
  # Lists such as `Harman74.cor` hold correlations and a centre of zeros that describes no data.
  is_correlation <- all(abs(moments$spread - 1) < 1e-8)
  if (!is.numeric(center) || length(center) != nrow(cov) || (is_correlation && all(center == 0))) {
    center <- NULL
  }
  list(
    center = if (!is.null(center)) as.double(center), spread = moments$spread,
    correlation = moments$correlation, n = check_n_obs(given[["n.obs"]] %||% NA), names = names,
    is_correlation = is_correlation
  )
}

check_n_obs <- function(n.obs) {
  if (!(is.atomic(n.obs) && length(n.obs) == 1 && is.na(n.obs))) check_number(n.obs, "n.obs", 2)
  n.obs
}
