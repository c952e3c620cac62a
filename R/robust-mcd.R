# The minimum covariance determinant, reweighted: the rows that are regular, and their shape.

regular_share <- 0.975
most_reweightings <- 20

# Normal rows inside the ellipsoid that holds this share have this part of the variance.
trimmed_variance <- function(share, p) pchisq(qchisq(share, p), p + 2) / share

# The squared distance of a new normal row from `m` others that the `level` of such rows stay under.
distance_limit <- function(level, p, m) p * (m - 1 / m) / (m - p) * qf(level, p, m - p)

#' @param input List from `new_input()`, of columns that are not mostly tied.
#' @return A list of the `regular` rows' positions, their `shape` as the core takes it, and every
#'   row's `squares`, its squared distance from the other regular rows. Or, if the tightest half
#'   keeps exact relations, a list of those `relations`.
#' @noRd
reweighted_mcd <- function(input) {
  input <- with_fields(input, weights = NULL)
  n <- input$n
  p <- input$p
  size <- (n + p + 1) %/% 2
  raw <- cpp_minimum_determinant(input, size)
  moments <- subset_moments(input, raw$rows)
  relations <- exact_relations(moments)
  if (ncol(relations) > 0) {
    return(list(relations = relations))
  }
  regular <- raw$rows
  shape <- new_shape(moments, trimmed_variance(size / n, p), raw$rounding)
  limit <- thinness(n) * distance_limit(regular_share, p, size)
  # Each round wins back rows that a chance thinness of the last one shut out.
  for (round in seq_len(most_reweightings)) {
    squares <- held_out_squares(input, shape, regular)
    if (round > 1) limit <- tail_limit(regular_share, p, squares[regular])
    found <- which(squares <= limit)
    if (length(found) < size) found <- sort(order(squares)[seq_len(size)])
    settled <- abs(length(found) - length(regular)) <= 1e-3 * n
    if (round == most_reweightings || (round > 1 && settled)) break
    regular <- found
    kept <- trimmed_variance(regular_share, p)
    shape <- new_shape(subset_moments(input, regular), kept, raw$rounding)
  }
  list(regular = regular, shape = shape, squares = squares)
}

# As distance_limit(), given the regular rows' squared distances. If those vary clearly more than
# normal rows' do, the table has long tails, and the limit moves out in proportion on a log scale.
tail_limit <- function(level, p, squares) {
  m <- length(squares)
  normal <- distance_limit(c(regular_share * 1:3 / 4, level), p, m)
  found <- quantile(squares[surveyed_rows(m, 1e4)], 1:3 / 4, names = FALSE)
  # The ratio of the interquartile ranges has a standard error of 1.2 / sqrt(m).
  width <- log(found[3] / found[1]) / log(normal[3] / normal[1]) - 3.6 / sqrt(min(m, 1e4))
  if (!isTRUE(width > 1 && width < Inf)) {
    return(normal[4])
  }
  max(normal[4], found[2] * (normal[4] / normal[2])^min(width, 3))
}

# The tightest half of few rows is far thinner than their source. As Pison et al. (2002) did, we
# fitted a small-sample factor to simulated normal data.
thinness <- function(n) 1 + 80 / n^2

subset_moments <- function(input, rows) {
  cpp_moments(keep_rows(input, rows), rep(NA_real_, input$p), TRUE)
}

# A column for each: the coefficients, in the data's units, of a sum that is constant.
exact_relations <- function(moments) {
  relations <- cpp_null_vectors(moments$correlation)
  relations * (abs(relations) > 1e-5) / ifelse(moments$sd > 0, moments$sd, 1)
}

# `kept` is the part of the variance that trimming left, and `rounding` is added to each column.
new_shape <- function(moments, kept, rounding) {
  sd <- moments$sd / sqrt(kept)
  scale <- pmax(sd, rounding, 1e-300)
  covariance <- moments$correlation * tcrossprod(sd / scale) +
    diag((rounding / scale)^2, length(sd))
  spectrum <- cpp_eigen(covariance)
  list(
    center = moments$center, scale = scale, vectors = spectrum$vectors,
    values = 1 / pmax(spectrum$values, 1e-14), rest = 0, kept = kept
  )
}

# A row's distance from the others follows from its leverage among them.
held_out_squares <- function(input, shape, regular) {
  squares <- cpp_squared_distances(input, shape)
  m <- length(regular)
  own <- squares[regular]
  leverage <- own * (m / (m - 1)^2 / shape$kept)
  squares[regular] <- own * (m^2 * (m - 2) / (m - 1)^3) / pmax(1 - leverage, 1e-12)
  squares
}
