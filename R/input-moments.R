# The moments of any input, in one shape.

#' @param n Number: the rows behind them, or `NA`.
#' @param names Character vector or `NULL`.
#' @param center,sd Numeric vectors: the means, or `NA`s, and the standard deviations about them.
#' @param correlation Numeric matrix, or `NULL` if it was not asked for.
#' @param standardised Flag: whether `correlation` is all that describes the variables, so that `sd`
#'   serves only to standardise rows.
#' @param estimator String, or `NULL` for Pearson's on complete rows.
#' @param plain Flag: whether they are Pearson's, of complete rows without sampling weights.
#' @param sizes,means Numeric vector and matrix, named by group, or `NULL`. With them, `sd` and
#'   `correlation` are pooled within the groups; the divisor is still n - 1.
#' @param parts Numeric array or `NULL`: each group's part of that `correlation`.
#' @param indicators List from `new_indicators()`, or `NULL`.
#' @noRd
new_moments <- function(n, names, center, sd, correlation = NULL, standardised = FALSE,
                        estimator = NULL, plain = is.null(estimator), sizes = NULL, means = NULL,
                        parts = NULL, indicators = NULL) {
  list(
    n = n, p = length(sd), names = names, center = center, sd = sd,
    correlation = if (length(correlation) > 0) correlation, standardised = standardised,
    estimator = estimator, plain = plain, sizes = sizes, means = means, parts = parts,
    indicators = indicators
  )
}

moment_names <- function(moments) column_names(moments)

choose_moments <- function(moments, positions) {
  with_fields(
    moments,
    p = length(positions), names = moments$names[positions], center = moments$center[positions],
    sd = moments$sd[positions],
    correlation = moments$correlation[positions, positions, drop = FALSE],
    means = moments$means[, positions, drop = FALSE],
    parts = moments$parts[positions, positions, , drop = FALSE]
  )
}

#' A method's moments, with a message about any doubtful column
#' @param input List from `read_input()`.
#' @param ... For `row_moments()`.
#' @param unscaled Flag: whether the method depends on the columns' units.
#' @noRd
input_moments <- function(input, ..., unscaled = FALSE) {
  moments <- input$moments %||% row_moments(input, ...)
  inform_doubts(input, moments, unscaled)
  moments
}

#' @param input List from `new_input()`.
#' @param center Numeric vector, `NA` where a column's mean is wanted.
#' @param correlation Flag: whether Pearson moments need the p x p matrix.
#' @noRd
row_moments <- function(input, center = rep(NA_real_, input$p), correlation = TRUE) {
  if (input$estimator == "mcd") {
    return(robust_moments(input))
  }
  if (input$estimator != "pearson") {
    return(estimated_moments(input))
  }
  need_rows(input, 2)
  if (!is.null(input$categories)) {
    return(mixed_moments(input))
  }
  if (correlation) check_order(input$p)
  found <- summed_rows(input, center, correlation)
  check_range(found$sd, input)
  moments <- new_moments(
    observations(input), input$names, found$center, found$sd, found$correlation,
    plain = !input$sampled
  )
  if (!is.null(input$groups)) {
    moments <- with_groups(moments, setNames(found$sizes, levels(input$groups)), found$means)
    if (input$separate) {
      moments$parts <- array(found$parts, c(input$p, input$p, length(found$sizes)))
    }
  }
  if (input$is_frame && all(is.na(center))) check_no_total_row(input, moments)
  moments
}

summed_rows <- function(input, center, correlation) {
  if (!is.null(input$sparse)) {
    cpp_sparse_moments(input$sparse, center)
  } else if (!is.null(input$groups)) {
    if (input$separate) check_group_matrices(nlevels(input$groups), input$p)
    cpp_group_moments(input, input$groups, nlevels(input$groups), input$separate)
  } else {
    cpp_moments(input, center, correlation)
  }
}

with_groups <- function(moments, sizes, means) {
  with_fields(moments, sizes = sizes, means = means, center = drop((sizes / sum(sizes)) %*% means))
}

estimator_names <- list(
  pairwise = "pairwise correlations", spearman = "Spearman correlations",
  kendall = "Kendall correlations", polychoric = "polychoric correlations", em = "EM estimates",
  mcd = "robust estimates"
)
ordinal_estimators <- c("spearman", "kendall", "polychoric")

# What the user's `cor`, `use` and `na.action` ask for together.
estimation_plan <- function(cor, use, na.action, more_uses = NULL) {
  cor <- check_correlation(cor, "cor")
  dropping <- c("complete.obs", "na.or.complete")
  around <- c(pairwise.complete.obs = "pairwise", em = "em", impute = "impute")
  use <- check_choice(
    use, c("everything", "all.obs", dropping, names(around)[1:2], more_uses), "use"
  )
  gaps <- use %in% names(around)
  check_use(use, cor, gaps)
  if (!is.null(na.action)) check_same_treatment(use, check_na_action(na.action), gaps, dropping)
  list(
    cor = if (cor != "pearson") cor, use = if (gaps) use, gaps = gaps,
    ordinal = cor %in% ordinal_estimators,
    estimator = if (cor == "pearson" && gaps) around[[use]] else cor,
    na.action = if (gaps) keep_gaps else na.action %||% if (use %in% dropping) na.omit,
    dropped_by = if (gaps || is.null(na.action)) "use" else "na.action"
  )
}

check_use <- function(use, cor, gaps) {
  if (cor != "pearson" && (use %in% c("em", "impute") || (gaps && cor == "mcd"))) {
    fail(
      "argument",
      paste0(
        "`use = \"", use, "\"` goes only with Pearson correlations",
        if (use %in% "pairwise.complete.obs") " and ranks or ratings", "."
      )
    )
  }
}

check_same_treatment <- function(use, action, gaps, dropping) {
  if ((gaps && action != "pass") || (use %in% dropping && action %in% c("fail", "pass"))) {
    fail(
      "argument", paste0("`use = \"", use, "\"` and `na.action` treat missing values differently."),
      i = "Leave one of them out."
    )
  }
}

check_correlation <- function(cor, arg) {
  if (isTRUE(cor)) {
    fail(
      "argument", paste(tick(arg), "names a kind of correlation."),
      i = "To standardise a PCA, use `scale. = TRUE`."
    )
  }
  cor <- check_choice(cor, c("pearson", ordinal_estimators, "tetrachoric", "mixed", "mcd"), arg)
  if (cor %in% c("tetrachoric", "mixed")) "polychoric" else cor
}

estimated_moments <- function(input) {
  estimator <- input$estimator
  need_rows(input, 3)
  check_order(if (estimator %in% c("pairwise", "em")) 3 * input$p else input$p)
  if (!input$gaps) row_moments(with_fields(input, estimator = "pearson"), correlation = FALSE)
  if (estimator == "polychoric") inform_measured(input)
  if (estimator == "em") {
    need_rows(input, input$p + 2, "An EM estimate")
    estimated_moments(with_fields(input, estimator = "pairwise"))
  }
  found <- with_progress("Correlations", cpp_estimate(input, estimator))
  if (estimator == "em" && anyNA(found$correlation)) {
    fail(
      "singular", "The EM estimate is singular.",
      i = "Some column is a linear function of others, or too few rows are nearly complete."
    )
  }
  moments <- new_moments(
    if (abs(found$n - observations(input)) < 1e-6) observations(input) else found$n, input$names,
    found$center, found$sd, found$correlation,
    estimator %in% ordinal_estimators, estimator
  )
  check_pairs(moments, input)
  if (!found$converged) warn("convergence", "The EM estimate did not converge.")
  moments
}

# A PCA that kept every component, or a factor fit, holds the moments that it was made from.
fit_moments <- function(fit) {
  fit <- checked_fit(fit)
  if (isFALSE(fit$center) && !is.null(fit[["x"]]) && any(abs(colMeans(fit$x, TRUE)) > 1e-8)) {
    fail("argument", "The fit is not centred, so it holds no correlations.", i = "Pass the data.")
  }
  r <- fit_correlation(fit)
  p <- nrow(r)
  standardised <- isTRUE(all(abs(variable_sd(fit) - 1) < 1e-8))
  new_moments(
    fit$n.obs, rownames(r), if (is.numeric(fit$center)) unname(fit$center) else rep(NA_real_, p),
    rep_len(variable_sd(fit) * if (is.numeric(fit$scale)) fit$scale else 1, p),
    unname(replace(r, is.na(r), 0)), standardised, fit$estimator, is_plain(fit)
  )
}

# Whether a fit was made from plain moments. Format 1 does not say, but its fields show it.
is_plain <- function(fit) {
  !isFALSE(fit[["plain"]]) && is.null(fit$estimator) && is.null(fit$imputed) &&
    (!identical(fit$format_version, 1L) || all(fit$weights %% 1 == 0, na.rm = TRUE))
}

inform_measured <- function(input) {
  measured <- column_names(input)[cpp_measured_columns(input)]
  if (length(measured) > 0) {
    inform("measurements", paste0(
      "With over 20 values, these are measurements, and get polyserial and Pearson correlations: ",
      name_list(measured), "."
    ), measured)
  }
}

fit_correlation <- function(fit) {
  refuse_mixed(fit, "This")
  if (is_pca(fit) && keeps_all(fit)) {
    check_order(nrow(fit$rotation))
    r <- pmin(pmax(tcrossprod(variable_correlations(as_mv_pca(fit, "x"))), -1), 1)
    return(`diag<-`(r, round(diag(r))))
  }
  fit$correlation %||% fail(
    "argument", "The fit does not hold its correlation matrix.",
    i = "Pass the data, a PCA that kept every component, or factors of more rows than columns."
  )
}

# What to divide each column by, for the user's `scale.`.
column_scale <- function(scale., moments, input) {
  if (is.logical(scale.) && check_flag(scale., "scale.")) {
    check_varying(moments, input, "Drop them, or use `scale. = FALSE`.")
    return(moments$sd)
  }
  scale <- check_per_column(if (is.logical(scale.)) 1 else scale., "scale.", moments)
  if (any(scale <= 0)) fail_argument("scale.", "positive", scale.)
  scale
}

# TRUE, FALSE or numbers, as row_moments() takes them.
check_center <- function(center, arg, input) {
  if (is.logical(center)) {
    rep(if (check_flag(center, arg)) NA_real_ else 0, input$p)
  } else {
    check_per_column(center, arg, input)
  }
}
