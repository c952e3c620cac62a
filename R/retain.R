#' How many components or factors to keep
#'
#' Applies several rules to the eigenvalues of the correlation matrix, and recommends one answer.
#'
#' \describe{
#'   \item{Kaiser}{Eigenvalues above 1.}
#'   \item{Empirical Kaiser}{Leading eigenvalues above 1 and above the largest that noise would give
#'     from the variance left (Braeken and van Assen 2017).}
#'   \item{Cumulative}{The fewest components that reach each `threshold` of the variance.}
#'   \item{Broken stick}{Leading shares that beat those of a stick broken at random.}
#'   \item{Velicer's MAP}{The number that leaves the least mean squared partial correlation. Not
#'     available when variables outnumber rows.}
#'   \item{Parallel analysis}{Leading eigenvalues that beat the `level` quantile of those from
#'     uncorrelated data like yours. Under sampling weights, gaps or an ordinal correlation, and for
#'     small tables with heavy tails, each column's own values are shuffled and estimated in the
#'     same way. Otherwise the draws come straight from the Wishart distribution, so their cost does
#'     not grow with the rows. They are the same on every run. For common factors, squared multiple
#'     correlations replace the diagonal, in the data and in each draw. That is the definition of
#'     EFAtools and of psych's `SMC = TRUE`. psych's default takes one factor's communalities, and
#'     finds fewer weak factors.}
#'   \item{BIC}{The maximum-likelihood factor model with the least BIC, searched upwards until two
#'     more factors bring no gain. It needs Pearson correlations of complete rows without sampling
#'     weights, and a matrix that has an inverse.}
#' }
#'
#' The recommendation is that of parallel analysis, which allows for sampling error. It says so
#' if the call is close. Where the draws can't be made, for want of the rows or their number, it is
#' that of Velicer's MAP.
#'
#' @param x Numeric matrix, data frame or one-sided formula, a covariance or correlation matrix,
#'   moments or their source (see [mv_input]); a factor analysis; or a PCA of centred, scaled data
#'   that kept every component. Or an FAMD, MCA or CA: its eigenvalues are then in units of their
#'   mean, and are compared with the first of normal numbers and of shuffled levels in the same
#'   shares; a CA's with those of random tables that have its earlier dimensions.
#' @param ... Must be empty.
#' @param threshold Numeric vector: shares of the variance for the cumulative rule.
#' @param draws Whole number: how many random data sets parallel analysis starts with. A close call
#'   on up to 100 variables gets 1,000. Past 200 variables the draws hardly vary, so by default
#'   it stops at 6 if every eigenvalue that decides is far from them; and only the rules for the
#'   `model` are applied.
#' @param level Number: the quantile of those to compare with.
#' @param model String: whether to recommend for `"components"` or for common `"factors"`. The
#'   default is components, unless `x` is a factor analysis.
#' @inheritParams mv_fa
#' @return A list of class `"mv_retain"` with `recommended`, `reason`, `close` (a flag), `rules` (a
#'   data frame of each `rule` and the number to `keep`) and `eigenvalues` (a data frame of what the
#'   rules compare). `plot()` and `autoplot()` draw it.
#' @examples
#' choice <- mv_retain(mv_example("us_crime"))
#' choice
#' plot(choice)
#' @export
mv_retain <- function(x = NULL, threshold = c(0.7, 0.95), draws = 100, level = 0.95, data = NULL,
                      covmat = NULL, n.obs = NA, na.action = NULL, model = NULL, cor = "pearson",
                      use = "everything", weights = NULL, ..., subset = NULL, counts = NULL) {
  if (opens_with_formula_and_data()) {
    return(call_with_data())
  }
  check_no_dots(...)
  model <- retained_model(model, x)
  if (!is.numeric(threshold %||% 0)) fail_argument("threshold", "shares between 0 and 1", threshold)
  threshold <- vapply(threshold, check_number, 0, "threshold", 0, 1)
  may_stop <- missing(draws)
  draws <- check_count(draws, "draws", 2, 1e5)
  level <- check_number(level, "level", 0, 1)
  input <- read_input(
    x, data, {{ subset }}, na.action, {{ weights }}, cor, use, covmat, n.obs,
    counts = {{ counts }}, accepts = c(moment_kinds, "fit", "mixed")
  )
  found <- if (is.null(input$mixed)) correlation_spectrum(input) else mixed_spectrum(input$mixed)
  p <- found$p
  values <- pmax(found$values, 0)
  position <- seq_along(values)
  null <- parallel_analysis(input, found, draws, level, model == "factors", may_stop)
  common <- !is.null(null$reduced)
  bic <- if (common && found$plain) bic_by_factors(found$moments) else NA_real_
  table <- data.frame(
    component = position, eigenvalue = values, share = values / p, cumulative = cumsum(values) / p,
    broken_stick = rev(cumsum(1 / p:1))[position], map = found$partials[position + 1],
    parallel = null$values[position], reduced = if (common) found$reduced else NA_real_,
    reduced_parallel = null$reduced %||% NA_real_,
    empirical_kaiser = empirical_kaiser(values, p, if (is.null(input$mixed)) null$n else NA),
    bic = bic[position + 1]
  )
  keep <- c(
    Kaiser = sum(values > 1 + 1e-12),
    "Empirical Kaiser" = leading_run(values > table$empirical_kaiser),
    setNames(
      vapply(threshold, components_for, 0L, table$cumulative),
      paste0("Cumulative ", 100 * threshold, "%", recycle0 = TRUE)
    ),
    "Broken stick" = leading_run(values > table$broken_stick),
    "Velicer's MAP" = c(which.min(found$partials) - 1L, NA)[1],
    "Parallel analysis" = leading_run(values > table$parallel),
    "Parallel analysis, factors" = leading_run(table$reduced > pmax(table$reduced_parallel, 0)),
    BIC = c(which.min(bic) - 1L, NA)[1]
  )
  result <- c(recommend(
    keep, level, model == "factors" && common, null$rival, found$n, found$fallback
  ), list(
    model = model,
    rules = data.frame(rule = names(keep), keep = as.integer(keep)), eigenvalues = table,
    n.obs = found$n, p = found$variables %||% p
  ))
  structure(result, class = "mv_retain")
}

retained_model <- function(model, x) {
  model <- check_choice(
    model %||% if (inherits(x, "factanal")) "factors" else "components",
    c("components", "factors"), "model"
  )
  if (is_pca(x) && !is_mixed(x)) check_scaled(as_mv_pca(x, "x"))
  if (model == "factors") refuse_mixed(x, "A number of common factors")
  model
}

empirical_kaiser <- function(values, p, n) {
  left <- (p - cumsum(values) + values) / (p - seq_along(values) + 1)
  pmax((1 + sqrt(p / n))^2 * left, 1)
}

components_for <- function(share, cumulative) which(cumulative >= share - 1e-12)[1]

leading_run <- function(passes) {
  if (is.na(passes[1])) NA_integer_ else as.integer(sum(cumprod(passes %in% TRUE)))
}

# For 0, 1, ... factors, until it has twice failed to improve.
bic_by_factors <- function(moments) {
  p <- nrow(moments$correlation)
  penalised <- function(objective, k) {
    bartlett_rows(moments$n, p, k) * objective - factor_dof(p, k) * log(moments$n)
  }
  bic <- penalised(-(cpp_precision(moments$correlation)$log_determinant %||% NA), 0)
  control <- list(nstart = if (p > 50) 1L else 4L, lower = 0.005, maxit = 100L)
  for (k in seq_len(most_factors(p))) {
    if (is.na(bic[1]) || k - which.min(bic) > 2) break
    bic[k + 1] <- penalised(
      cpp_factors(moments$correlation, factor_settings("ml", k, NULL, control, p))$objective, k
    )
  }
  bic
}

correlation_spectrum <- function(input) {
  if (has_rows(input)) need_rows(input, 3)
  if (is.null(input$moments) && input$estimator == "pearson" && !input$sampled &&
    input$p > input$n) {
    fit <- exact_pca(input, TRUE, TRUE, kept_components(FALSE, rank. = 1))
    return(
      list(
        values = fit$sdev[-input$n]^2, partials = numeric(), n = fit$n.obs, p = input$p,
        plain = TRUE
      )
    )
  }
  moments <- input_moments(input)
  check_varying(moments, input)
  found <- cpp_retention_values(moments$correlation)
  check_semidefinite(found$values, moments, fatal = is.null(moments$estimator))
  c(found, list(n = moments$n, p = moments$p, plain = moments$plain, moments = moments))
}

check_scaled <- function(fit) {
  if (!isTRUE(all(abs(fit$column_sd - 1) < 1e-8))) {
    fail(
      "argument", "These rules are for standardised variables, and the fit is not scaled.",
      i = "Pass the data, or see `mv_plot_scree()` for this fit."
    )
  }
}

recommend <- function(keep, level, factors, rival, n, fallback) {
  by <- if (factors) "Parallel analysis, factors" else "Parallel analysis"
  noun <- if (factors) "factor" else "component"
  if (is.na(keep[[by]])) by <- "Velicer's MAP"
  if (is.na(keep[[by]]) && !is.null(fallback)) by <- fallback
  k <- keep[[by]]
  why <- if (identical(by, fallback)) {
    paste(
      "those beat a stick broken at random.",
      "Parallel analysis needs the rows' weights, or a table of under 100,000 counts."
    )
  } else if (by == "Velicer's MAP") {
    paste(
      "that leaves the least partial correlation. For parallel analysis,",
      if (is.na(n)) "give `n.obs`." else "pass the rows themselves."
    )
  } else {
    sprintf(
      "%s %s%% of uncorrelated data sets like this one.",
      switch(min(k, 2) + 1,
        "no eigenvalue beats",
        "one eigenvalue beats",
        paste(k, "eigenvalues beat")
      ),
      100 * level
    )
  }
  agreeing <- setdiff(names(keep)[keep %in% k], by)
  list(recommended = as.integer(k), close = !is.null(rival), reason = paste0(
    sub(",.*", "", by), " keeps ", count_of(k, noun), ": ", why,
    if (!is.null(rival)) {
      paste0(" The call is close: ", rival, " would be nearly as well supported.")
    },
    if (length(agreeing) > 0) paste0(" In agreement: ", paste(agreeing, collapse = "; "), ".")
  ))
}

#' @export
print.mv_retain <- function(x, ...) {
  cat_heading("Dimensions", x$p, x)
  cat("\n")
  print(x$rules[!is.na(x$rules$keep), ], row.names = FALSE, right = FALSE)
  cat("\n")
  cat_wrapped(paste0("Recommended: ", x$recommended, ". ", x$reason))
  invisible(x)
}
