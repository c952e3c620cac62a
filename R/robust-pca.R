# Robust moments and components: the ordinary ones, of the rows that are regular.

#' The `rows` that are regular, and the `dimensions` in which the others were trimmed
#' @param input List from `read_input()`.
#' @param rank Whole number or `NULL`: the components by which a wide table is judged.
#' @param scaled Flag: whether a wide table's columns are standardised for that.
#' @noRd
regular_rows <- function(input, rank = NULL, scaled = TRUE) {
  check_robust_input(input)
  input <- with_fields(input, names = make.unique(column_names(input))) # Blocks may share a name.
  found <- if (suits_mcd(with_fields(input, n = observations(input)))) {
    table_oddness(input)
  } else {
    wide_oddness(input, rank, scaled)
  }
  list(
    rows = which(found$severity <= 1), dimensions = found$dimensions, wide = is.null(found$model)
  )
}

check_robust_input <- function(input) {
  need_rows(with_fields(input, n = observations(input)), 10, "A robust estimate")
  plain <- with_fields(input, estimator = "pearson", groups = NULL)
  check_some_variance(row_moments(plain, correlation = FALSE))
}

regular_input <- function(input, rows = input$regular$rows) {
  with_fields(keep_rows(input, rows), estimator = "pearson", is_frame = FALSE, regular = NULL)
}

# As row_moments(). A column that varies only among the other rows keeps its whole variance.
robust_moments <- function(input, correlation = TRUE) {
  rows <- reweighed(regular_input(input))
  moments <- row_moments(rows, correlation = correlation)
  trimmed <- if (input$regular$wide) 0 else input$regular$dimensions
  sd <- moments$sd / if (trimmed > 0) sqrt(trimmed_variance(regular_share, trimmed)) else 1
  lost <- which(sd == 0)
  if (length(lost) > 0) {
    all <- choose_columns(regular_input(input, seq_len(input$n)), lost)
    sd[lost] <- row_moments(all, correlation = FALSE)$sd
    if (correlation) moments$correlation[cbind(lost, lost)] <- as.numeric(sd[lost] > 0)
  }
  with_fields(moments, n = observations(input), sd = sd, estimator = "mcd", plain = FALSE)
}

# How much the errors of correlations exceed those of the same rows, had they not been trimmed from
# more. The trimming follows the estimate, and feeds its errors back.
trimming_error <- function(regular) {
  p <- max(regular$dimensions, 1)
  edge <- qchisq(regular_share, p)
  pchisq(edge, p + 2) / pchisq(edge, p + 4)
}

robust_pca <- function(input, center, scale., keep) {
  if (!isTRUE(center)) fail_argument("center", "TRUE in a robust fit", center)
  moments <- robust_moments(input, correlation = FALSE)
  inform_doubts(input, moments, isFALSE(scale.))
  moments$scale <- column_scale(scale., moments, input)
  found <- pca_of_rows(input, input$regular$rows, moments$scale, keep$rank, keep$tol, keep$scores)
  total <- sum((moments$sd / moments$scale / found$sdev[1])^2)
  found$sdev <- found$sdev * sqrt(total / sum((found$sdev / found$sdev[1])^2))
  new_pca(
    found, input, moments, TRUE, !isFALSE(scale.),
    regular = unname(pad_rows(replace(logical(input$n), input$regular$rows, TRUE), input))
  )
}

# The components of some rows, with their `center` and the scores of all the rows.
pca_of_rows <- function(input, rows, scale, rank, tol = -1, with_scores = TRUE) {
  some <- reweighed(regular_input(input, rows))
  check_order(min(some$n, some$p))
  moments <- row_moments(some, correlation = some$n >= some$p)
  check_some_variance(moments)
  names <- component_names(input, min(some$n, some$p))
  found <- cpp_pca(some, moments, scale, rank, tol, FALSE, FALSE, names)[c("sdev", "rotation")]
  names <- list(names[[2]], colnames(found$rotation))
  scores <- if (with_scores) cpp_scores(input, moments$center, scale, found$rotation, names)
  c(found, scores, list(center = moments$center, scale = scale, n.obs = moments$n))
}

most_robust_components <- 10

# ROBPCA (Hubert, Rousseeuw and Vanden Branden 2005), as table_oddness(). The least outlying half
# gives the first components, and each round takes in the rows that lie near enough to the last.
wide_oddness <- function(input, rank = NULL, scaled = TRUE, level = regular_share) {
  input <- with_fields(input, weights = input$counts)
  columns <- column_statistics(spaced_rows(input, 500))
  scale <- ifelse(columns$mad > 0, columns$mad, ifelse(columns$sd > 0, columns$sd, 1))
  if (!scaled) scale <- rep(max(scale), input$p)
  outlying <- cpp_outlyingness(input, list(center = columns$median, scale = scale))
  size <- (input$n + min(rank %||% 1, most_robust_components, input$n %/% 4) + 1) %/% 2
  rows <- sort(order(outlying)[seq_len(max(size, min(input$n, 4)))])
  most <- max(min(rank %||% most_robust_components, length(rows) %/% 3, input$p - 1), 1)
  for (round in 1:3) {
    pca <- pca_of_rows(input, rows, scale, most, 1e-7)
    k <- ncol(pca$rotation)
    if (is.null(rank)) k <- min(k, components_beyond_noise(pca, input$p))
    pca$regular <- replace(logical(input$n), rows, TRUE)
    found <- robust_distances(pca, k, level)
    if (round < 3) rows <- which(found$beyond(regular_share) <= 1)
    # A MAD of few rows is a rough scale, and so the standard deviation takes over.
    if (round == 1 && scaled) {
      sd <- row_moments(regular_input(input, rows), correlation = FALSE)$sd
      scale <- ifelse(columns$mad > 0 & sd > 0, pmin(sd, 3 * scale), scale)
    }
  }
  c(found, list(severity = found$beyond(level), pca = pca, dimensions = k))
}

components_beyond_noise <- function(pca, p) {
  values <- p * variance_share(pca)
  max(leading_run(values > empirical_kaiser(values, p, pca$n.obs)), 1)
}

#' Distances from components that were fitted to the `regular` rows, as if each row was new to them
#' @param pca List with `regular`, and a PCA's `x`, `row_squares`, `sdev` and `rotation`.
#' @param k Whole number: the components to use.
#' @param level Number: the share of normal rows that pass neither cut-off.
#' @return A list of the `score` and `orthogonal` distances, their `cutoffs`, and `beyond`, a
#'   function from a level to how many times its cut-off each row lies out.
#' @noRd
robust_distances <- function(pca, k, level) {
  squares <- leading(pca$x, k)^2
  found <- plane_distances(squares, pca$sdev[seq_len(k)]^2, pca$row_squares)
  regular <- which(pca$regular)
  some <- regular[spaced(length(regular), 300)]
  pca <- with_fields(pca, n.obs = length(regular), weights = NULL, row_counts = NULL, scale = FALSE)
  held <- held_out_rows(pca, found, some)
  for (name in c("score", "orthogonal")) {
    growth <- median(held[[name]]) / median(found[[name]][some])
    if (is.finite(growth)) found[[name]][regular] <- growth * found[[name]][regular]
    if (length(some) == length(regular)) found[[name]][some] <- held[[name]]
  }
  limits <- lapply(found[c("score", "orthogonal")], robust_limit)
  cutoffs <- function(level) vapply(limits, function(limit) limit(sqrt(level)), 0)
  beyond <- function(level) times_cutoff(found, cutoffs(level))
  c(found, list(cutoffs = cutoffs(level), beyond = beyond))
}

# A function from a level to that quantile of clean distances, whose power 2/3 is nearly normal.
robust_limit <- function(distances) {
  x <- pmin(na.omit(as.vector(distances)), 1e150)^(2 / 3)
  found <- if (length(x) > 4) reweighted_mcd(read_columns(x, quiet = TRUE))
  if (is.null(found$shape)) {
    return(function(level) median(x)^1.5)
  }
  m <- length(found$regular)
  # The trimmed standard deviation is worth about half of its rows.
  function(level) {
    max(found$shape$center + found$shape$scale * sqrt(1 + 1 / m) * qt(level, m / 2), 0)^1.5
  }
}
