#' Find rows that stand out
#'
#' A row can be extreme within the space of the first `k` components, or lie far off that space.
#' The score distance measures the first, as a Mahalanobis distance, and the orthogonal distance the
#' second. Rows of the second kind hide in a plot of the scores.
#'
#' The cut-offs are those of Hubert, Rousseeuw and Vanden Branden (2005): a chi-square quantile for
#' the score distance, and a normal one, from the median and MAD, for the orthogonal distance to the
#' power 2/3. Each flags about `1 - level` of normal data. The components themselves are not robust,
#' so a large group of outliers can pull them along and escape.
#'
#' Categories are not normal, so for an FAMD, MCA or CA each cut-off is the `level` quantile of the
#' fitted rows' distances.
#'
#' The median and MAD are those of the fitted rows, with their weights. Components lie nearer to
#' the rows that they were fitted to than to new ones, so if `data` holds any new row, the cut-offs
#' are those that the fitted rows give when each is left out in turn. A fit that needs `data` takes
#' the median and MAD from `data` instead. Its weights apply only if `data` has one row for each.
#'
#' @inheritParams mv_importance
#' @param k Whole number: how many leading components to use. The default is all that the fit kept,
#'   or, if it kept every one, enough for 70% of the variance.
#' @param level Number: the probability for the cut-offs.
#' @param data Numeric matrix or data frame: rows to use in place of the fit's own. A factor
#'   analysis, and a `prcomp()` fit cut by `rank.`, need it.
#' @return A data frame with a row for each row of scores: `row` (its name or number),
#'   `score_distance`, `orthogonal_distance`, `outlier`, and `kind`, one of `"regular"`,
#'   `"extreme"`, `"off the space"` and `"both"`. Its attributes `cutoffs` and `k` hold those used.
#' @references Hubert, M., Rousseeuw, P. J. and Vanden Branden, K. (2005). ROBPCA: a new approach to
#'   robust principal component analysis. *Technometrics*, 47, 64-79.
#' @seealso [mv_plot_outliers()]
#' @examples
#' found <- mv_outliers(mv_pca(mv_example("us_crime"), scale. = TRUE), k = 2)
#' found[found$outlier, ]
#' @export
mv_outliers <- function(fit, k = NULL, level = 0.975, data = NULL, ...) {
  check_no_dots(...)
  check_class(fit, c(pca_classes, "factanal"), "a PCA or factor analysis")
  level <- check_number(level, "level", 0, 1, open = TRUE)
  found <- row_distances(fit, k, data)
  usual <- if (!is.null(data) && records_distances(fit)) row_distances(fit, k, NULL) else found
  cutoffs <- c(
    score = sqrt(qchisq(level, found$k)),
    orthogonal = orthogonal_cutoff(usual$orthogonal, fit$weights, qnorm(level))
  )
  if (is_mixed(fit)) {
    cutoffs[] <- vapply(usual[c("score", "orthogonal")], weighted_quantile, 0, fit$weights, level)
  } else if (!identical(usual, found) && anyNA(match_rows(found, usual))) {
    cutoffs <- cutoffs * held_out_growth(as_mv_pca(fit), usual, level)
  }
  kind <- 1L + (found$score > cutoffs[[1]]) + 2L * (found$orthogonal > cutoffs[[2]])
  kinds <- c("regular", "extreme", "off the space", "both")
  columns <- list(
    row = row_identities(found$names, labels_of(fit, data), length(kind)),
    score_distance = found$score, orthogonal_distance = found$orthogonal, outlier = kind > 1,
    kind = structure(kind, levels = kinds, class = "factor")
  )
  structure(list2DF(lapply(columns, unname)), cutoffs = cutoffs, k = found$k)
}

match_rows <- function(found, usual) {
  keys <- function(rows) na.omit(cbind(rows$score, rows$length))
  match_keys(keys(found), keys(usual))
}

# By how much the two cut-offs grow for new rows. It is found from each fitted row's distances to
# the components of the others. A row's length past the kept components is shared among them at
# random.
held_out_growth <- function(fit, usual, level) {
  n <- fit$n.obs
  k <- usual$k
  rows <- which(!is.na(usual$score))
  rows <- rows[spaced(length(rows), 1000)]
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
  held <- cpp_held_out_distances(squares, values * (n - 1), own * n / (n - own), k)
  # A row's mean, and perhaps its standard deviations, are then the others' too.
  held <- held * (n / (n - own))^2 * if (isFALSE(fit$scale)) 1 else (n - 1) / max(n - 3, 1)
  weights <- fit$weights[rows]
  tail <- qf(
    level, k, max(n - k, 1)
  ) / qf(0.5, k, max(n - k, 1)) * qchisq(0.5, k) / qchisq(level, k)
  # A new row also meets the error in the median and the MAD, whose efficiencies are 0.64 and 0.37.
  predictive <- qt(level, 0.37 * n) * sqrt(1 + 1 / (0.64 * n))
  growth <- c(
    sqrt(tail * median(held[, 1] * (n - 1)) / median(usual$score[rows]^2)),
    orthogonal_cutoff(sqrt(held[, 2]) * fit$sdev[1], weights, predictive) /
      orthogonal_cutoff(usual$orthogonal[rows], weights, qnorm(level))
  )
  ifelse(is.finite(growth), growth, 1)
}

records_distances <- function(fit) {
  is_pca(fit) && !is.null(fit[["x"]]) && (keeps_all(fit) || !is.null(fit$row_squares))
}

row_distances <- function(fit, k, data) {
  space <- if (is_pca(fit)) pca_space(fit, k, data) else fa_space(fit, k, data)
  inside <- space$scores^2
  rest <- space$row_squares - rowSums(inside)
  list(
    score = sqrt(drop(inside %*% space$precision)),
    orthogonal = sqrt(rest * (rest > 1e-12 * space$row_squares)),
    length = sqrt(space$row_squares), names = rownames(inside), k = ncol(inside)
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

# The positions of at most `most` outliers, farthest past a cut-off first.
worst_outliers <- function(found, most) {
  cutoffs <- attr(found, "cutoffs")
  score <- found$score_distance / cutoffs[["score"]]
  excess <- pmax(score, found$orthogonal_distance / cutoffs[["orthogonal"]], na.rm = TRUE)
  utils::head(order(-excess), min(most, sum(found$outlier, na.rm = TRUE)))
}

pca_space <- function(fit, k, data) {
  axes <- fit_axes(fit, data)
  most <- usable_components(fit)
  if (is.null(k) && keeps_all(fit)) {
    k <- max(min(components_for(0.7, cumsum(axes$share)), most - 1), 1)
  }
  k <- check_count(k %||% most, "k", 1, most)
  # Scores of ranks or ratings have other variances than their components.
  ordinal <- any(lengths(fit$latent$margins) > 0) && !is.null(fit[["x"]])
  variances <- if (ordinal) colMeans(fit$x^2, na.rm = TRUE) else fit$sdev^2
  list(
    scores = leading(axes_scores(axes), k), precision = 1 / variances[seq_len(k)],
    row_squares = axes$row_squares() %||% fail_needs_data()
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
  list(scores = rows$x, precision = 1 / spectrum$values, row_squares = rows$row_squares)
}

fail_needs_data <- function() {
  fail("no_scores", "This fit does not record how far its rows lie from it.", i = "Pass `data`.")
}
