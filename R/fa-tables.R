# A factor fit's axes and tidy tables.

# factanal() forgets the means and standard deviations, so the data's own stand in.
with_standardisation <- function(fit, data) {
  if (is.null(fit$center)) {
    input <- read_new(NULL, data, rownames(fit$loadings), nrow(fit$loadings), "data")
    moments <- row_moments(choose_rows(input, na.omit), correlation = FALSE)
    fit[c("center", "scale")] <- moments[c("center", "sd")]
  }
  fit
}

#' @export
axes_of.mv_fa <- function(fit, data) {
  list(
    names = colnames(fit$loadings), share = factor_variance(fit) / total_variance(fit),
    scores = if (is.null(data)) fit$scores else predict(with_standardisation(fit, data), data),
    correlations = factor_structure(fit), arrows = unclass_loadings(fit$loadings),
    pattern = unclass_loadings(fit$loadings) / variable_sd(fit), oblique = is_oblique(fit$Phi),
    noun = "factor", arrow_noun = "Loading"
  )
}

#' @rdname mv_tidy
#' @method tidy mv_fa
#' @rawNamespace S3method(generics::tidy, mv_fa)
tidy.mv_fa <- function(x, ...) {
  check_no_dots(...)
  loadings <- unclass_loadings(as_mv_fa(x, "x")$loadings)
  as_tidy(c(
    list(variable = row_labels(loadings), uniqueness = x$uniquenesses),
    matrix_columns(loadings, paste0("fl", seq_len(ncol(loadings))))
  ))
}

#' @rdname mv_tidy
#' @method glance mv_fa
#' @rawNamespace S3method(generics::glance, mv_fa)
glance.mv_fa <- function(x, ...) {
  check_no_dots(...)
  x <- as_mv_fa(x, "x")
  new_tidy(
    n.factors = x$factors, total.variance = sum(factor_variance(x)) / total_variance(x),
    statistic = x$STATISTIC %||% NA_real_, p.value = x$PVAL %||% NA_real_, df = x$dof, n = x$n.obs,
    method = x$method, converged = x$converged, nobs = x$n.obs,
    indices = as.list(fit_indices(x)[c("rmsea", "tli", "cfi", "srmr", "BIC")])
  )
}

#' @rdname mv_tidy
#' @method augment mv_fa
#' @rawNamespace S3method(generics::augment, mv_fa)
augment.mv_fa <- function(x, data = NULL, newdata = NULL, ...) {
  check_no_dots(...)
  results <- function(rows) {
    scores <- predict(x, rows)
    score_results(scores, paste0(".fs", seq_len(ncol(scores))))
  }
  augmented(x, data, newdata, results, !is.null(x$scores))
}
