# Whether the rows are one cloud. Along any line through one cloud, whatever its shape, the density
# has no dip. So clusters are made on half the rows, and a dip between them is sought in the rest.

# A uniform cloud, which comes nearest to having dips, passes this in under 5% of samples.
dip_threshold <- 2.2
most_dip_clusters <- 8

# Where each window lies, how far it reaches, and how far those at the ends do. The last is for a
# few rows in tight groups.
dip_windows <- list(
  list(at = 0.36, reach = 0.18, ends = 0.18), list(at = 0.5, reach = 0.18, ends = 0.18),
  list(at = 0.64, reach = 0.18, ends = 0.18), list(at = 0.5, reach = 0.36, ends = 0.14)
)

#' @param points Numeric matrix.
#' @param weights Numeric vector or `NULL`: sampling weights.
#' @return The evidence for a dip, in standard errors.
#' @noRd
dip_evidence <- function(points, weights = NULL) {
  n <- nrow(points)
  weights <- weights %||% rep(1, n)
  points <- apply(points, 2, unrounded)
  first <- sample.int(n) <= n / 2
  mean(vapply(list(first, !first), function(made) {
    ks <- seq_len(min(most_dip_clusters, sum(made) %/% 3))[-1]
    dips <- vapply(ks, function(k) {
      deepest_dip(points[made, , drop = FALSE], k, points[!made, , drop = FALSE], weights[!made])
    }, 0)
    max(dips, 0)
  }, 0))
}

# The gaps between ratings or counts are no dips, so tied values are spread over their step.
unrounded <- function(x) {
  values <- sort(unique(x))
  if (length(values) < 2 || length(values) > 0.8 * length(x)) {
    return(x)
  }
  x + median(diff(values)) * (runif(length(x)) - 0.5)
}

deepest_dip <- function(made, k, tried, weights) {
  made <- read_columns(made, quiet = TRUE)
  ones <- rep(1, made$p)
  moments <- row_moments(made, correlation = FALSE)
  found <- cpp_kmeans(made, moments$center, ones, max(moments$sd), NULL, k, 3L, draw_seed())
  if (any(found$size == 0)) {
    return(0)
  }
  centers <- found$centers
  cluster <- cpp_nearest_centers(read_columns(tried, quiet = TRUE), centers, ones)
  max(apply(spanning_edges(centers), 1, function(edge) {
    dip_between(centers[edge[1], ], centers[edge[2], ], tried, weights, cluster %in% edge)
  }))
}

# The shortest links that join all the points (Prim 1957).
spanning_edges <- function(points) {
  distances <- as.matrix(dist(points))
  joined <- 1
  edges <- matrix(0, nrow(points) - 1, 2)
  for (step in seq_len(nrow(edges))) {
    at <- arrayInd(
      which.min(replace(distances, col(distances) %in% joined, Inf)[joined, ]),
      c(step, nrow(points))
    )
    edges[step, ] <- c(joined[at[1]], at[2])
    joined <- c(joined, at[2])
  }
  edges
}

# Rows in a tube about the line from a, at 0, to b, at 1, are counted in windows. Without a dip, one
# between the ends is at least as dense as the emptier end.
dip_between <- function(a, b, points, weights, members) {
  offsets <- points - rep(a, each = nrow(points))
  along <- drop(offsets %*% (b - a)) / sum((b - a)^2)
  across <- rowSums(offsets^2) / sum((b - a)^2) - along^2
  tube <- across <= max(quantile(across[members], 0.95), 0, na.rm = TRUE) + 1e-12
  along <- along[tube]
  # Sampling weights are scaled so that their sums vary as counts do.
  weights <- weights[tube] * sum(weights[tube]) / sum(weights[tube]^2)
  count <- function(at, reach) sum(weights[abs(along - at) < reach])
  max(vapply(dip_windows, function(window) {
    end <- min(count(0, window$ends), count(1, window$ends))
    share <- window$ends / (window$ends + window$reach)
    # The binomial chance of so many of the two windows' rows at the end.
    chance <- if (end > 0) pbeta(
      share, end, count(window$at, window$reach) + 1, log.p = TRUE
    ) else 0
    qnorm(chance, lower.tail = FALSE, log.p = TRUE)
  }, 0), 0)
}

# Points with about these distances, by classical scaling (Torgerson 1952).
points_of <- function(distances) {
  squares <- (distances / max(distances))^2
  centred <- outer(rowMeans(squares), rowMeans(squares), "+") - squares - mean(squares)
  spectrum <- cpp_eigen(centred / 2)
  kept <- seq_len(min(sum(spectrum$values > 1e-6 * spectrum$values[1]), 50))
  spectrum$vectors[, kept, drop = FALSE] * rep(sqrt(spectrum$values[kept]), each = nrow(squares))
}
