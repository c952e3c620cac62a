# Reference distributions from data like the user's. Normal theory holds only for plain moments:
# Pearson's, on complete rows without sampling weights.

# A sample of this many rows gives the mean of a statistic to about 1%.
most_redrawn_rows <- 50000

#' The rows to draw from, one for each observation and in an order that their values set
#' @param input List from `read_input()`.
#' @param most Whole number: the most rows to take.
#' @return An input, whose errors times its `shrink` are those of all the rows; `NULL` without rows.
#' @noRd
redrawable <- function(input, most = most_redrawn_rows) {
  if (!has_rows(input) || !is.null(input$moments)) {
    return(NULL)
  }
  if (!is.null(input$regular)) {
    rows <- redrawable(regular_input(input), most)
    return(with_fields(rows, shrink = rows$shrink * trimming_error(input$regular)))
  }
  n <- observations(input)
  rows <- spaced(n, most)
  if (!is.null(input$counts)) rows <- findInterval(rows - 0.5, cumsum(input$counts)) + 1
  some <- keep_rows(input, rows)
  weights <- if (input$sampled) own_weights(some)
  values <- input_values(some)
  z <- cbind(values, weights)
  z <- scale(z / rep(pmax(apply(abs(z), 2, max, 0, na.rm = TRUE), 1e-300), each = nrow(z)))
  order <- order(replace(z, is.na(z), pi) %*% key_weights(ncol(z))[, 1])
  new_input(
    list(values[order, , drop = FALSE]), length(rows), input$p,
    if (!anyDuplicated(input$names)) input$names, # Two blocks may share a name.
    weights = if (input$sampled) weights[order] / mean(weights), sampled = input$sampled,
    estimator = input$estimator, shrink = sqrt(length(rows) / n)
  )
}

#' @param rows List from `redrawable()`.
#' @param kind String: `"errors"` for draws of the correlations' sampling error, or `"shuffled"` for
#'   the correlations of independent columns.
#' @param draws Integer vector: the numbers of the draws, which are the same on every run.
#' @param measure Function: from a p x p matrix to a numeric vector.
#' @param fitted Number: for errors, the coefficients by which each column was fitted to the rows.
#' @return A matrix with a column for each draw that could be made, or `NULL` if most could not.
#' @noRd
redraw <- function(rows, kind, draws, measure, fitted = 1) {
  batches <- split(draws, (draws - draws[1]) %/% max(4e6 %/% rows$p^2, 2))
  found <- with_progress("Redrawing", lapply(batches, function(batch) {
    drawn <- switch(kind,
      errors = cpp_correlation_errors(rows, rows$estimator, fitted, batch[1], length(batch)),
      shuffled = cpp_shuffled_correlations(rows, rows$estimator, batch[1], length(batch))
    )
    lapply(which(is.finite(colSums(drawn))), function(j) {
      x <- matrix(drawn[, j] * rows$shrink, rows$p)
      measure(`diag<-`(x, as.numeric(kind == "shuffled")))
    })
  }))
  found <- unlist(found, recursive = FALSE, use.names = FALSE)
  if (length(found) > length(draws) / 2) do.call(cbind, found)
}

test_draws <- 200
least_tested_rows <- 25

#' Tests of quadratic forms in the correlations
#'
#' Each is compared with a scaled and shifted chi-square that has the mean and variance of its
#' draws.
#' @param input List from `read_input()`.
#' @param forms Function: from a symmetric matrix of residuals or errors to the forms' values.
#' @param residuals Numeric matrix.
#' @param df Numeric vector: each form's degrees of freedom under normal theory.
#' @param axes,draws Whole numbers: the factors that were fitted to get the residuals, and the
#'   draws.
#' @return A list of `p.value`; `statistic`, the chi-square on `df` that has it; and `ratio`, each
#'   form over its expectation. Or of `lacking`, the reason that there is no test.
#' @noRd
redrawn_tests <- function(input, forms, residuals, df, axes = 0, draws = test_draws) {
  rows <- if (draws > 0) redrawable(input)
  if (is.null(rows)) {
    return(list(lacking = if (draws == 0) "`draws` is 0" else needs_rows_note))
  }
  worth <- effective_rows(rows) / rows$shrink^2
  if (worth < least_tested_rows - 1e-6) {
    return(list(lacking = paste0(
      "one that allows for weights, gaps or ranks needs ", least_tested_rows, " rows, and ",
      if (rows$sampled) "these weights make the rows worth " else "there are ", floor(worth + 1e-6)
    )))
  }
  null <- redraw(rows, "errors", seq_len(draws), forms, fitted_coefficients(rows, axes))
  variance <- if (!is.null(null)) apply(null, 1, var)
  if (is.null(null) || !isTRUE(all(variance > 0))) {
    return(list(lacking = "the correlations' sampling error could not be estimated"))
  }
  observed <- forms(residuals)
  mean <- rowMeans(null)
  # A quadratic form is at least as skewed as a chi-square on its degrees of freedom.
  shape <- pmin(2 * mean^2 / variance, df)
  unit <- ifelse(observed > mean, sqrt(variance * shape / 2), mean)
  shifted <- shape * (1 + (observed - mean) / unit)
  if (axes == 0) {
    # The variance of a product, whose kurtosis is 9, is known to a quarter of the rows. Bartlett's
    # form takes the resulting F to a chi-square, since pf() underflows far out in its tail.
    known <- shape * worth / 4
    shifted <- (known + shape / 2 - 1) * log1p(shifted / known)
  }
  log_p <- pchisq(shifted, shape, lower.tail = FALSE, log.p = TRUE)
  list(
    statistic = qchisq(log_p, df, lower.tail = FALSE, log.p = TRUE), p.value = exp(log_p),
    ratio = observed / mean
  )
}

# How many equal rows would be as precise (Kish 1965).
effective_rows <- function(input) {
  observations(input)^2 / sum((input$counts %||% 1) * own_weights(input)^2)
}

# A row's leverage is its share of the weight times this. It pulls the mean and the factors; without
# factors to absorb them, a heavy row also pulls two standard deviations. With the share m missing,
# a pair rests on (1 - m)^2 of the rows, and EM also fits each column's regression on the others.
fitted_coefficients <- function(rows, axes) {
  m <- mean(is.na(input_values(rows)))
  own <- 1 + if (axes == 0 && rows$sampled) 2 else axes
  if (rows$estimator == "em") {
    own + rows$p * m / (1 - m)^2
  } else if (axes == 0) {
    own / (1 - m)^2
  } else {
    own
  }
}

# What a redrawn test allows for, in words.
adjusted_for <- function(input) {
  causes <- c(
    if (input$estimator %in% ordinal_estimators) estimator_names[[input$estimator]],
    if (!is.null(input$regular)) "trimming",
    if (input$sampled) "weights", if (input$gaps && length(incomplete_rows(input)) > 0) "gaps"
  )
  paste("mean and variance adjusted for", enumerate(causes))
}

needs_rows_note <- "it must allow for weights, gaps or ranks, which takes the rows themselves"

pseudo_inverse <- function(x) {
  spectrum <- cpp_eigen((x + t(x)) / 2)
  kept <- spectrum$values > 1e-10 * spectrum$values[1]
  root <- t(spectrum$vectors[, kept, drop = FALSE]) / sqrt(spectrum$values[kept])
  crossprod(root)
}
