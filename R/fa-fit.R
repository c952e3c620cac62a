#' How well factors fit
#'
#' `residuals()` gives the correlations that the factors leave unexplained. `summary(fit)$indices`
#' and `glance()` give the measures below.
#'
#' With F the maximum-likelihood discrepancy at the fit's estimates, whatever the method, the
#' statistic is F with Bartlett's correction, as in [factanal()] and psych. lavaan multiplies F by n
#' instead, so its indices differ a little.
#' \describe{
#'   \item{`rmsea`}{The root of (statistic - df) / (df (n - 1)), with a 90% interval from the
#'     noncentral chi-square distribution. Under about 0.06 is usually called good.}
#'   \item{`tli`, `cfi`}{Gains over uncorrelated variables, whose statistic is that of Bartlett's
#'     test. Over about 0.95 is usually called good.}
#'   \item{`srmr`}{The root mean square residual, counting the diagonal, as lavaan does. psych's
#'     `rms` leaves it out.}
#'   \item{`BIC`}{The statistic less df log n, as in psych. Lower is better.}
#' }
#' With sampling weights, gaps or an ordinal correlation, the statistic is scaled to have a mean of
#' df under the model (see [mv_tests]), and n is the number of plain rows that would give it. The
#' indices then estimate the same misfit as they would from complete normal data.
#'
#' All but `srmr` need the number of rows and a matrix with an inverse, and are otherwise `NA`. So
#' are those of principal components, which are no model of the correlations.
#'
#' @param object A fit from [mv_fa()].
#' @param ... Must be empty.
#' @return A numeric matrix with zeros on its diagonal.
#' @examples
#' fit <- mv_fa(covmat = Harman74.cor, factors = 4)
#' summary(fit)$indices
#' round(residuals(fit)[1:4, 1:4], 2)
#' @export
residuals.mv_fa <- function(object, ...) {
  check_no_dots(...)
  object <- as_mv_fa(object, "object")
  residual <- fit_correlation(object) - common_part(object)
  diag(residual) <- 0
  residual
}

common_part <- function(fit) {
  loadings <- unclass_loadings(fit$loadings)
  loadings %*% fit$Phi %*% t(loadings)
}

fit_indices <- function(fit) {
  indices <- rep(NA_real_, 9)
  names(indices) <- c(
    "statistic", "df", "rmsea", "rmsea.low", "rmsea.high", "tli", "cfi", "srmr", "BIC"
  )
  r <- fit$correlation
  if (is.null(r)) {
    return(indices)
  }
  p <- nrow(r)
  n <- fit$n.obs
  df <- indices[["df"]] <- fit$dof
  indices[["srmr"]] <- sqrt(sum(residuals.mv_fa(fit)^2) / (p * (p + 1)))
  scaled <- fit$test$scaled
  if (any(fit$method == "pc", is.na(n), df <= 0, !is_plain(fit) && is.null(scaled))) {
    return(indices)
  }
  observed <- cpp_precision(r)
  model <- cpp_precision(common_part(fit) + diag(fit$uniquenesses, p))
  if (is.null(observed) || is.null(model)) {
    return(indices)
  }
  discrepancy <- max(
    model$log_determinant - observed$log_determinant + sum(model$inverse * r) - p, 1e-300
  )
  statistic <- scaled %||% (bartlett_rows(n, p, fit$factors) * discrepancy)
  # Off the plain path, the plain rows that would give this statistic stand in for the real ones.
  rows <- if (is.null(scaled)) n - 1 else min(scaled / discrepancy, 10 * n)
  baseline <- -observed$log_determinant * if (is.null(scaled)) bartlett_rows(n, p) else rows
  baseline_df <- p * (p - 1) / 2
  excess <- c(
    max(statistic - df, 0), noncentrality(statistic, df, 0.95), noncentrality(statistic, df, 0.05)
  )
  indices[c("statistic", "rmsea", "rmsea.low", "rmsea.high", "tli", "cfi", "BIC")] <- c(
    statistic, sqrt(excess / (df * rows)),
    (baseline / baseline_df - statistic / df) / (baseline / baseline_df - 1),
    1 - excess[1] / max(baseline - baseline_df, excess[1], 1e-300), statistic - df * log(n)
  )
  indices
}

# The noncentrality at which `statistic` is this quantile. R's distribution function loses accuracy
# for large values, where the normal one serves.
noncentrality <- function(statistic, df, probability) {
  below <- function(shift) {
    if (statistic < 1e4) {
      pchisq(statistic, df, shift)
    } else {
      pnorm(statistic, df + shift, sqrt(2 * df + 4 * shift))
    }
  }
  if (below(0) <= probability) {
    return(0)
  }
  most <- statistic + 10 * sqrt(statistic) + 10
  suppressWarnings(uniroot(function(shift) below(shift) - probability, c(0, most), tol = 1e-8)$root)
}

cat_indices <- function(indices) {
  if (!is.na(indices[["rmsea"]])) {
    template <- "RMSEA %.3f (90%% interval %.3f to %.3f), TLI %.3f, CFI %.3f, SRMR %.3f, BIC %.1f."
    cat_wrapped(do.call(sprintf, c(template, as.list(indices[-(1:2)]))))
  } else if (!is.na(indices[["srmr"]])) {
    cat(sprintf("SRMR %.3f.\n", indices[["srmr"]]))
  }
}
