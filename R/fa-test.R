# The test that the factors are enough.

# The multiplier that makes the discrepancy nearly chi-square (Bartlett 1950).
bartlett_rows <- function(n, p, k = 0) n - 1 - (2 * p + 5) / 6 - 2 * k / 3

#' What of a symmetric D no change in the loadings L or the uniquenesses could fit (Browne 1984)
#'
#' With P = W - WL (L'WL)^-1 L'W, M = PDP and d = diag(M), it is (sum(M o D) - d' (P o P)^-1 d) / 2.
#' @param loadings Numeric matrix.
#' @param metric Numeric matrix W: the inverse of the fitted matrix, or the identity.
#' @noRd
misfit_form <- function(loadings, metric) {
  weighted <- metric %*% loadings
  rest <- metric - weighted %*% tcrossprod(pseudo_inverse(crossprod(loadings, weighted)), weighted)
  diagonal <- pseudo_inverse(rest^2)
  function(d) {
    m <- cpp_cross(cpp_cross(d, rest), rest)
    max(sum(m * d) - sum(diag(m) * diagonal %*% diag(m)), 0) / 2
  }
}

#' @param found List from `extract_factors()`.
#' @param input,moments Lists from `read_input()` and `input_moments()`.
#' @param draws Whole number.
#' @return `NULL` if the model has no test. Otherwise a list of its `name` and `statistic`, and
#'   `scaled`, a statistic for the fit indices whose mean under the model is its degrees of freedom;
#'   or of `lacking`, the reason that there is none.
#' @noRd
factor_test <- function(found, input, moments, draws) {
  p <- moments$p
  k <- ncol(found$loadings)
  df <- factor_dof(p, k)
  testable <- c(
    found$method != "pc", df > 0, !is.null(moments$correlation), isTRUE(observations(input) > p)
  )
  if (!all(testable)) {
    return(NULL)
  }
  if (moments$plain && found$method == "mle") {
    statistic <- bartlett_rows(moments$n, p, k) * found$objective
    return(list(name = "likelihood ratio with Bartlett's correction", statistic = statistic))
  }
  if (input$estimator == "em" && !input$sampled) {
    return(full_information_test(found, input, moments))
  }
  residual_test(found, input, moments, df, draws)
}

implied_correlation <- function(found) {
  tcrossprod(found$loadings) + diag(found$uniquenesses, nrow(found$loadings))
}

residual_test <- function(found, input, moments, df, draws) {
  p <- moments$p
  k <- ncol(found$loadings)
  implied <- implied_correlation(found)
  likelihood <- misfit_form(found$loadings, cpp_precision(implied)$inverse %||% diag(p))
  residuals <- moments$correlation - implied
  if (moments$plain) {
    return(
      list(name = "Browne's residual test", statistic = (moments$n - 1) * likelihood(residuals))
    )
  }
  squares <- misfit_form(found$loadings, diag(p))
  tests <- redrawn_tests(input, function(d) c(squares(d), likelihood(d)), residuals, df, k, draws)
  if (!is.null(tests$lacking)) {
    return(tests)
  }
  # Equal weights give the steadier test; the likelihood's put the indices on their usual scale.
  list(
    name = paste("residual test,", adjusted_for(input)), statistic = tests$statistic[1],
    scaled = df * tests$ratio[2]
  )
}

# Whether k factors are enough is the same question whichever way they were extracted.
full_information_test <- function(found, input, moments) {
  k <- ncol(found$loadings)
  if (found$method != "mle") {
    control <- list(nstart = 1L, lower = found$lower, maxit = 500L)
    settings <- factor_settings("ml", k, found$uniquenesses, control, moments$p)
    found <- cpp_full_information_factors(input, moments, settings) %||% fail_singular(moments)
  }
  ratio <- moments$n * max(found$objective, 0)
  # Bartlett's correction is that for the rows that three columns have in common.
  rows <- moments$n * (mean(column_statistics(input)$n) / input$n)^3
  statistic <- ratio * max(bartlett_rows(rows, moments$p, k) / rows, 0.5)
  name <- sprintf("full-information likelihood ratio, %.2f before Bartlett's correction", ratio)
  list(name = name, statistic = statistic, scaled = statistic)
}

cat_factor_test <- function(fit) {
  cat("\n")
  if (fit$method == "mle" && !isTRUE(fit$n.obs <= length(fit$uniquenesses))) {
    cat_wrapped(sprintf(
      "The discrepancy is %.4f on %s of freedom.", fit$criteria[["objective"]],
      count_of(fit$dof, "degree")
    ))
  }
  test <- fit$test %||% if (is_plain(fit)) {
    list(name = "likelihood ratio with Bartlett's correction")
  } else if (!is.null(fit$STATISTIC)) {
    list(lacking = "the one that was saved does not allow for weights, gaps or ranks. Fit it again")
  }
  if (!is.null(test$lacking)) {
    cat_wrapped(paste0("There is no test: ", test$lacking, "."))
  } else if (!is.null(fit$STATISTIC)) {
    cat_wrapped(sprintf(
      "Test that %s enough (%s): chi-square %.2f on %s of freedom, p-value %s.",
      paste(count_of(fit$factors, "factor"), if (fit$factors == 1) "is" else "are"), test$name,
      fit$STATISTIC, count_of(fit$dof, "degree"), format.pval(fit$PVAL, digits = 3)
    ))
  }
  if (!fit$converged) cat("The fit did not converge.\n")
}
