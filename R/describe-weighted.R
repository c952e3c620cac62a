# The fields of column_statistics() for weighted rows. With counts, they are those of the repeated
# rows. `se` is the standard error of the mean.
weighted_statistics <- function(input, trim, probabilities) {
  columns <- lapply(seq_len(input$p), function(j) {
    x <- input_values(input, j)[, 1]
    rows <- keep_rows(input, order(x, na.last = NA))
    weighted_column(x[order(x, na.last = NA)], rows, trim, probabilities)
  })
  statistics_list(do.call(rbind, columns), c(statistic_names, "se"))
}

# `x` is sorted, and `rows` has its weights.
weighted_column <- function(x, rows, trim, probabilities) {
  n <- observations(rows)
  if (n == 0) {
    return(c(0, rep(NA, length(statistic_names) + length(probabilities))))
  }
  w <- rows$weights * (n / sum(rows$weights))
  median <- weighted_quantiles(x, w, 0.5)
  mean <- median + sum(w * (x - median)) / n
  unit <- max(x[length(x)] - x[1], 1e-300)
  z <- (x - mean) / unit
  variance <- sum(w * z^2) / (n - 1)
  apart <- order(abs(x - median))
  cut <- min(floor(n * trim), (n - 1) %/% 2)
  c(
    n, mean, unit * sqrt(variance), median, span_mean(x, w, cut, n - cut),
    1.4826 * weighted_quantiles(abs(x - median)[apart], w[apart], 0.5), x[1], x[length(x)],
    sum(w * z^3) / n / variance^1.5, sum(w * z^4) / n / variance^2 - 3,
    unit * sqrt(sum(w^2 / (rows$counts %||% 1) * z^2) / (n * (n - 1))),
    weighted_quantiles(x, w, probabilities)
  )
}

# The mean of sorted values, laid end to end by their weights, between two places.
span_mean <- function(x, weights, from, to) {
  ends <- cumsum(weights)
  inside <- pmin(ends, to) - pmax(ends - weights, from)
  weighted.mean(x[inside > 0], inside[inside > 0])
}

# As quantile() of the repeated values. The weights add up to the number of observations.
weighted_quantiles <- function(x, weights, probabilities) {
  vapply(
    probabilities * (sum(weights) - 1), function(from) span_mean(x, weights, from, from + 1), 0
  )
}
