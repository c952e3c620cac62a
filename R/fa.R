#' Factor analysis
#'
#' Stands in for [factanal()]. The model is always fitted to the correlation matrix.
#'
#' Maximum likelihood takes Newton steps until the gradient vanishes, from `nstart` starting points
#' since the likelihood can have several maxima. The first is that of `factanal()`. The others come
#' from a private fixed seed, so results repeat and `.Random.seed` is left alone.
#'
#' A uniqueness at its lower bound (a Heywood case) is a warning of class
#' `loadstone_warning_heywood`. It often means too many factors, or two variables that measure
#' nearly the same thing. The communality is then held at 1 less that bound. For maximum likelihood
#' a singular matrix is an error that states the dependency.
#'
#' With `use = "em"`, maximum likelihood is by full information: it maximises the likelihood of the
#' values that were observed.
#'
#' With no more rows than variables, maximum likelihood forms no p x p matrix (Dai, Dutta and Maitra
#' 2020). The fit then has no `correlation` and no test, and its objective leaves out `log|R|`.
#'
#' Factors are ordered and signed as [mv_rotate()] describes. The unrotated loadings times `rotmat`
#' are the loadings. Under an oblique rotation, regression scores and explained variance take `Phi`
#' into account.
#'
#' @param x Numeric matrix, data frame or one-sided formula, a covariance or correlation matrix,
#'   moments, their source, or a fit that holds them; see [mv_input]. Rows beside `covmat` are only
#'   scored.
#' @param factors Whole number: how many factors to fit.
#' @param covmat Covariance or correlation matrix, or a list as [cov.wt()] gives.
#' @param start Numeric vector or matrix of starting uniquenesses, a column for each start. These
#'   replace the default starts unless `nstart` is given too.
#' @param scores String: `"none"`, or a type that [predict.mv_fa()] has.
#' @param rotation String or function: `"none"`, a method of [mv_rotate()], or any function of the
#'   loadings, or its name, that returns rotated ones or a list with `loadings`.
#' @param control List with any of: `nstart`; `lower`, the least uniqueness (0.005); `opt`, a list
#'   of which only `maxit` (500) is used; `rotate`, a list of arguments for the rotation; `trace`,
#'   a flag to print each start's objective; `draws` (200), for the test under weights, gaps or
#'   ranks, or 0 to skip it.
#' @param ... The entries of `control`, given directly.
#' @param method String: `"ml"` for maximum likelihood; `"minres"` for the least squared residual
#'   correlations; `"pa"` for iterated principal axes; or `"pc"` for the principal-component method,
#'   whose loadings are eigenvectors times the roots of their eigenvalues. Principal axes settle at
#'   a minres solution, so they are found that way, from the one start of squared multiple
#'   correlations.
#' @param nstart Whole number: the number of starts. The default is 20, or 5 past 50 variables.
#' @inheritParams mv_pca
#' @return A list of class `c("mv_fa", "factanal")` with the fields of [factanal()]: `converged`,
#'   `loadings`, `uniquenesses`, `correlation`, `criteria`, `factors`, `dof`, `method`, `rotmat`,
#'   `scores`, `STATISTIC`, `PVAL`, `n.obs` and `call`. [mv_tests] says which test that is. It
#'   adds `test`, with its name; `Phi`, the factor correlations; `communalities`;
#'   and `center` and `scale`, for scoring new rows.
#' @references Joreskog, K. G. (1967). Some contributions to maximum likelihood factor analysis.
#'   *Psychometrika*, 32, 443-482.
#' @seealso [summary.mv_fa()], [predict.mv_fa()], [mv_rotate()]
#' @examples
#' fit <- mv_fa(mtcars, 3, scores = "regression")
#' fit
#' summary(fit)$table
#'
#' mv_fa(factors = 2, covmat = ability.cov, rotation = "promax")
#' mv_fa(mv_example("us_crime"), 2, method = "pc")
#' @export
mv_fa <- function(x = NULL, factors, data = NULL, covmat = NULL, n.obs = NA, subset = NULL,
                  na.action = NULL, start = NULL, scores = "none", rotation = "varimax",
                  control = NULL, ..., method = "ml", nstart = NULL, weights = NULL,
                  cor = "pearson", use = "everything", counts = NULL) {
  if (opens_with_formula_and_data()) {
    return(call_with_data())
  }
  control <- fa_control(control, list(...), nstart)
  if (missing(factors)) fail("argument", "`factors` must be given: how many factors to fit.")
  scores <- check_choice(scores, c("none", score_types), "scores")
  method <- if (identical(method, "mle")) "ml" else check_choice(method, extractions, "method")
  rotation <- find_rotation(rotation, parent.frame())
  input <- read_input(
    x, data, {{ subset }}, na.action, {{ weights }}, cor, use, covmat, n.obs,
    counts = {{ counts }}, accepts = c(moment_kinds, "fit", "scored")
  )
  moments <- input_moments(input, correlation = method != "ml" || input$n > input$p)
  check_varying(moments, input)
  factors <- check_count(factors, "factors", 1, moments$p)

  found <- extract_factors(input, moments, factors, method, start, control)
  found$test <- factor_test(found, input, moments, control$draws)
  common <- method != "pc"
  input$latent <- latent_model(
    input, moments, if (common) implied_correlation(found) else moments$correlation,
    joint = common
  )
  fit <- rotate_fit(new_fa(found, input, moments, match.call()), rotation, control$rotate)
  if (scores != "none") {
    if (!has_rows(input)) {
      fail(
        "no_scores", "Scores need rows.", i = "Leave out `scores`, and pass rows to `predict()`."
      )
    }
    fit$score_method <- scores
    fit$scores <- project_rows(
      latent_rows(input, fit$latent), fit$center, score_weights(fit, scores) / fit$scale
    )
  }
  fit
}

extractions <- c("ml", "minres", "pa", "pc")

fa_control <- function(control, dots, nstart) {
  if (!is.null(control) && !is.list(control)) fail_argument("control", "a list", control)
  given <- c(dots, control)
  entries <- c(
    "nstart", "lower", "opt", "trace", "draws", if (!is.character(given[["rotate"]])) "rotate"
  )
  unknown <- setdiff(rlang::names2(given), entries)
  if (length(unknown) > 0) fail_unknown(unknown, c(names(formals(mv_fa)), entries))
  for (name in c("opt", "rotate")) {
    if (!is.list(given[[name]] %||% list())) fail_argument(name, "a list", given[[name]])
  }
  nstart <- nstart %||% given$nstart
  list(
    nstart = if (!is.null(nstart)) check_count(nstart, "nstart", 1, 1e5),
    lower = check_number(given$lower %||% 0.005, "lower", 1e-8, 0.99),
    maxit = check_count(given$opt$maxit %||% 500, "maxit", 0),
    trace = check_flag(given$trace %||% FALSE, "trace"),
    draws = if (identical(given$draws, 0)) 0 else check_count(
      given$draws %||% test_draws, "draws", 50, 1e5
    ),
    rotate = given$rotate
  )
}

factor_dof <- function(p, k) ((p - k)^2 - p - k) / 2

most_factors <- function(p) sum(factor_dof(p, seq_len(p)) >= 0)

check_identified <- function(p, factors) {
  if (p < 3 || factor_dof(p, factors) < 0) {
    most <- most_factors(p)
    fail(
      "too_many_factors",
      paste0(count_of(p, "variable"), " can't determine ", count_of(factors, "factor"), "."),
      i = if (most > 0) paste0("Fit at most ", most, ".") else "At least 3 variables are needed."
    )
  }
}

factor_settings <- function(method, factors, start, control, p) {
  if (!is.null(start)) {
    if (!is.numeric(start) || !all(NROW(start) == p, length(start) > 0, is.finite(start))) {
      fail_argument("start", paste("a numeric vector or matrix with", p, "rows"), start)
    }
    start <- matrix(pmax(start, control$lower), p)
  }
  if (method == "pc" && !is.null(start %||% control$nstart)) {
    fail("argument", "The principal-component method has no starts.", i = "Leave them out.")
  }
  usual <- if (!is.null(start)) 0L else if (method == "pa") 1L else if (p > 50) 5L else 20L
  list(
    method = method, factors = factors, starts = start,
    nstart = control$nstart %||% usual, lower = control$lower, maxit = control$maxit
  )
}

extract_factors <- function(input, moments, factors, method, start, control) {
  p <- moments$p
  if (method != "pc") check_identified(p, factors)
  settings <- factor_settings(method, factors, start, control, p)
  wide <- is.null(moments$correlation)
  check_extractable(input, moments, factors, method)
  full_information <- method == "ml" && input$estimator == "em"
  found <- with_progress("Factor analysis", if (wide) {
    cpp_wide_factors(input, moments$center, moments$sd, settings)
  } else if (full_information) {
    cpp_full_information_factors(input, moments, settings)
  } else {
    cpp_factors(moments$correlation, settings)
  }) %||% fail_singular(moments)
  if (!wide) found$objective <- max(found$objective, 0)
  if (control$trace) {
    cat(sprintf("Start %d: objective %.8f\n", seq_along(found$by_start), found$by_start), sep = "")
  }
  if (!found$converged) {
    warn("convergence", "The factor analysis did not converge.", "Raise `control$opt$maxit`.")
  }
  if (method != "pc") {
    warn_heywood(moment_names(moments)[found$uniquenesses <= control$lower], control$lower)
  }
  c(found, list(method = if (method == "ml") "mle" else method, lower = control$lower))
}

check_extractable <- function(input, moments, factors, method) {
  wide <- is.null(moments$correlation)
  if (wide) need_rows(input, factors + 3, paste("Fitting", count_of(factors, "factor")))
  if (!wide && method == "ml") {
    need_rows(moments, moments$p + 1, "Maximum likelihood from moments")
  }
  if (method != "ml" && is.null(cpp_precision(moments$correlation))) {
    check_semidefinite(cpp_eigen(moments$correlation)$values, moments, fatal = method == "pc")
  }
}

warn_heywood <- function(names, lower) {
  if (length(names) > 0) {
    warn(
      "heywood",
      paste0(
        "Heywood case: uniqueness at the lower bound of ", lower, " for ", name_list(names), "."
      ),
      "Try fewer factors, or drop a variable that nearly repeats another.",
      columns = names
    )
  }
}

arrange_factors <- function(loadings) cpp_arrange(loadings, diag(ncol(loadings)), "squares")

new_fa <- function(found, input, moments, call) {
  wide <- is.null(moments$correlation)
  p <- nrow(found$loadings)
  k <- ncol(found$loadings)
  names <- moments$names
  found$loadings <- arrange_factors(found$loadings)$loadings
  dimnames(found$loadings) <- list(names, paste0("Factor", seq_len(k)))
  if (!is.null(names) && !wide) dimnames(moments$correlation) <- list(names, names)
  fit <- list(
    converged = found$converged, loadings = found$loadings,
    uniquenesses = setNames(found$uniquenesses, names),
    correlation = if (!wide) moments$correlation,
    criteria = c(
      objective = found$objective, counts.function = found$evaluations,
      counts.gradient = found$evaluations
    ),
    factors = k, dof = factor_dof(p, k), method = found$method
  )
  if (!wide && !is.null(found$test$statistic)) {
    fit$STATISTIC <- c(objective = found$test$statistic)
    fit$PVAL <- pchisq(fit$STATISTIC, fit$dof, lower.tail = FALSE)
  }
  fit$n.obs <- moments$n
  fit$call <- call
  fit$communalities <- 1 - fit$uniquenesses
  if (!wide) fit$test <- found$test[names(found$test) != "statistic"]
  if (!anyNA(moments$center)) {
    fit$center <- setNames(moments$center, names)
    fit$scale <- setNames(moments$sd, names)
  }
  fit$lower <- found$lower
  fit$estimator <- moments$estimator
  fit <- c(fit, fit_fields(input, moments))
  class(fit) <- c("mv_fa", "factanal")
  fit
}
