# How far rows lie from a fit's components, within their space and off it.

# As table_oddness(), with the `score` and `orthogonal` distances and their `cutoffs`.
fit_oddness <- function(fit, k, level, data) {
  space <- if (is_pca(fit)) pca_space(fit, k, data) else fa_space(fit, k, data)
  found <- space_distances(space)
  usual <- if (!is.null(data) && records_distances(fit)) {
    space_distances(pca_space(fit, k, NULL))
  } else {
    found
  }
  cutoffs <- c(
    score = sqrt(qchisq(level, found$k)),
    orthogonal = orthogonal_cutoff(usual$orthogonal, fit$weights, qnorm(level))
  )
  if (is_mixed(fit)) {
    cutoffs[] <- vapply(usual[c("score", "orthogonal")], weighted_quantile, 0, fit$weights, level)
  } else if (!is.null(fit[["regular"]]) && records_distances(fit)) {
    held <- robust_distances(with_fields(fit, row_squares = usual$length^2), found$k, level^2)
    cutoffs <- held$cutoffs
    own <- if (is.null(data)) seq_along(usual$score) else match_rows(found, usual)
    for (name in names(cutoffs)) found[[name]][!is.na(own)] <- held[[name]][na.omit(own)]
  } else if (!identical(usual, found) && anyNA(match_rows(found, usual)[!is.na(found$score)])) {
    cutoffs <- cutoffs * held_out_growth(as_mv_pca(fit), usual, level)
  }
  c(
    found, list(cutoffs = cutoffs, severity = times_cutoff(found, cutoffs)),
    fit_cells(space, data, length(found$score))
  )
}

times_cutoff <- function(found, cutoffs) {
  times <- function(name) ifelse(found[[name]] > 0, found[[name]] / cutoffs[[name]], 0)
  pmax(times("score"), times("orthogonal"))
}

# The cells are known if `data` is given, or the fit's scores give it back.
fit_cells <- function(space, data, n) {
  fit <- space$fit
  known <- !is.null(data) || keeps_all(fit)
  if (is_mixed(fit) || any(lengths(fit$latent$margins) > 0) || !isTRUE(known)) {
    return(
      list(column = rep(NA_integer_, n), value = rep(NA_real_, n), expected = rep(NA_real_, n))
    )
  }
  vectors <- space$vectors
  input <- if (is.null(data)) {
    read_columns(signif(fitted(fit), 12), quiet = TRUE)
  } else {
    read_new(fit, data, rownames(vectors), nrow(vectors), "data")
  }
  center <- rep_len(known_center(fit) + 0, input$p)
  c(blamed_cells(input, center, known_scale(fit, input$p), space), list(input = input))
}

#' The `column` most to blame in each row, its `value`, and that `expected` from the rest of the row
#' @param input List from `new_input()`.
#' @param center,scale Numeric vectors that standardise its columns.
#' @param space List of orthonormal `vectors`, the `variances` along them, and the `total` variance.
#'   What they leave is shared equally among the other directions.
#' @noRd
blamed_cells <- function(input, center, scale, space) {
  unit <- space$variances[1]
  others <- input$p - ncol(space$vectors)
  left <- (space$total - sum(space$variances)) / unit
  rest <- if (others > 0) 1 / max(left / others, 1e-10) else 0
  blame <- cpp_blame(input, list(
    center = center, scale = scale * sqrt(unit), vectors = space$vectors,
    values = 1 / pmax(space$variances / unit, 1e-10) - rest, rest = rest
  ))
  value <- cpp_cells(input, blame$column)
  list(column = blame$column, value = value, expected = value - blame$residual)
}

# Where each row of `found` is among those of `usual`, or NA.
match_rows <- function(found, usual) {
  keys <- function(rows) cbind(rows$score, rows$length)
  match_keys(keys(found), keys(usual))
}

# The `score` and `orthogonal` distances of these fitted rows from the components of the others. A
# row's length past the kept components is shared among them at random.
held_out_rows <- function(fit, usual, rows) {
  n <- fit$n.obs
  squares <- (fit$x[rows, , drop = FALSE] / fit$sdev[1])^2
  rank <- min(n - 1, nrow(fit$rotation))
  values <- (fit$sdev / fit$sdev[1])^2
  if (!is.null(fit$total_sd) && rank > length(values)) {
    rest <- max((fit$total_sd / fit$sdev[1])^2 - sum(values), 0) / (rank - length(values))
    values <- c(values, rep(min(rest, values), rank - length(values)))
  }
  later <- values[-seq_len(ncol(squares))]
  left <- pmax((usual$length[rows] / fit$sdev[1])^2 - rowSums(squares), 0)
  shares <- matrix(qnorm(cpp_uniforms(length(rows) * length(later), 0))^2, length(rows))
  shares <- shares * rep(later, each = length(rows))
  squares <- cbind(squares, shares * (left / pmax(rowSums(shares), 1e-300)))
  own <- rep_len((fit$weights %||% 1) / (fit$row_counts %||% 1), length(usual$score))[rows]
  held <- cpp_held_out_distances(squares, values * (n - 1), own * n / (n - own), usual$k)
  # A row's mean, and perhaps its standard deviations, are then the others' too.
  held <- held * (n / (n - own))^2 * if (isFALSE(fit$scale)) 1 else (n - 1) / max(n - 3, 1)
  off <- held[, 2] * (held[, 2] > 1e-12 * rowSums(squares))
  list(score = sqrt(held[, 1] * (n - 1)), orthogonal = sqrt(off) * fit$sdev[1])
}

# By how much the two cut-offs grow for new rows.
held_out_growth <- function(fit, usual, level) {
  n <- fit$n.obs
  k <- usual$k
  rows <- which(!is.na(usual$score))
  rows <- rows[spaced(length(rows), 1000)]
  held <- held_out_rows(fit, usual, rows)
  weights <- fit$weights[rows]
  tail <- qf(
    level, k, max(n - k, 1)
  ) / qf(0.5, k, max(n - k, 1)) * qchisq(0.5, k) / qchisq(level, k)
  # A new row also meets the error in the median and the MAD, whose efficiencies are 0.64 and 0.37.
  predictive <- qt(level, 0.37 * n) * sqrt(1 + 1 / (0.64 * n))
  growth <- c(
    sqrt(tail * median(held$score^2) / median(usual$score[rows]^2)),
    orthogonal_cutoff(held$orthogonal, weights, predictive) /
      orthogonal_cutoff(usual$orthogonal[rows], weights, qnorm(level))
  )
  ifelse(is.finite(growth), growth, 1)
}

records_distances <- function(fit) {
  is_pca(fit) && !is.null(fit[["x"]]) && (keeps_all(fit) || !is.null(fit$row_squares))
}

space_distances <- function(space) {
  plane_distances(space$scores^2, space$score_variances, space$row_squares)
}

plane_distances <- function(squares, variances, row_squares) {
  rest <- row_squares - rowSums(squares)
  list(
    score = sqrt(drop(squares %*% (1 / variances))),
    orthogonal = sqrt(rest * (rest > 1e-12 * row_squares)), length = sqrt(row_squares),
    names = rownames(squares), k = ncol(squares)
  )
}

orthogonal_cutoff <- function(distances, weights, quantile) {
  x <- distances^(2 / 3)
  if (length(weights) == length(x)) {
    middle <- weighted_median(x, weights)
    usual <- list(median = middle, mad = 1.4826 * weighted_median(abs(x - middle), weights))
  } else {
    usual <- column_statistics(read_columns(x))
  }
  max(usual$median + usual$mad * quantile, 0)^1.5
}

# For whole-number weights, the median of the repeated values.
weighted_median <- function(x, weights) {
  sorted <- order(x, weights, na.last = NA)
  below <- cumsum(weights[sorted])
  half <- below[length(below)] / 2
  mean(x[sorted[c(sum(below < half), sum(below <= half)) + 1]])
}

# The least value that this share of the weight does not pass. Equal rows differ by rounding error.
weighted_quantile <- function(x, weights, share) {
  sorted <- order(x, na.last = NA)
  below <- cumsum(if (length(weights) == length(x)) weights[sorted] else rep(1, length(sorted)))
  x[[sorted[sum(below < share * below[length(below)]) + 1]]] * (1 + 1e-9)
}

pca_space <- function(fit, k, data) {
  fit <- as_mv_pca(fit)
  axes <- fit_axes(fit, data)
  most <- usable_components(fit)
  if (is.null(k) && keeps_all(fit)) {
    k <- max(min(components_for(0.7, cumsum(axes$share)), most - 1), 1)
  }
  k <- check_count(k %||% most, "k", 1, most)
  # Scores of ranks or ratings have other variances than their components.
  ordinal <- any(lengths(fit$latent$margins) > 0) && !is.null(fit[["x"]])
  variances <- if (ordinal) colMeans(fit$x^2, na.rm = TRUE) else fit$sdev^2
  # With rows enough, every kept component helps to say what a cell should be.
  known <- if (isTRUE(fit$n.obs > 5 * nrow(fit$rotation))) most else k
  c(component_space(fit, known), list(
    fit = fit, scores = leading(axes_scores(axes), k), score_variances = variances[seq_len(k)],
    row_squares = axes$row_squares() %||% fail_needs_data()
  ))
}

# As blamed_cells() takes it.
component_space <- function(pca, k) {
  variances <- pca$sdev[seq_len(k)]^2
  list(
    vectors = leading(pca$rotation, k), variances = variances,
    total = variances[1] / variance_share(pca)[1]
  )
}

# The space is that of the loadings, with axes on which the data is uncorrelated.
fa_space <- function(fit, k, data) {
  if (is.null(data)) fail_needs_data()
  fit <- with_standardisation(as_mv_fa(fit), data)
  loadings <- unclass_loadings(fit$loadings)
  loadings <- leading(loadings, check_count(k %||% ncol(loadings), "k", 1, ncol(loadings)))
  basis <- svd(loadings)$u
  within <- if (is.null(fit$correlation)) {
    along <- crossprod(basis, unclass_loadings(fit$loadings))
    along %*% fit$Phi %*% t(along) +
      (fit$method != "pc") * crossprod(basis * fit$uniquenesses, basis)
  } else {
    crossprod(basis, fit$correlation %*% basis)
  }
  spectrum <- cpp_eigen(within)
  directions <- basis %*% spectrum$vectors
  rownames(directions) <- rownames(loadings)
  rows <- score_rows(fit, data, directions)
  list(
    fit = fit, scores = rows$x, score_variances = spectrum$values, row_squares = rows$row_squares,
    vectors = directions, variances = spectrum$values, total = total_variance(fit)
  )
}

fail_needs_data <- function() {
  fail("no_scores", "This fit does not record how far its rows lie from it.", i = "Pass `data`.")
}
