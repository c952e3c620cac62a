# Parallel analysis of an FAMD, MCA or CA.

most_null_rows <- 20000
most_null_cells <- 1e5

# As correlation_spectrum(), with a function to `draw` as null_drawer()'s.
mixed_spectrum <- function(fit) {
  p <- fit$dimensions
  unit <- sum(fit$sdev^2) / p
  list(
    values = fit$sdev^2 / unit, partials = numeric(), n = fit$n.obs, p = p, plain = TRUE,
    variables = nrow(fit$variables$coord) %||% 2, fallback = "Broken stick",
    draw = if (inherits(fit, "mv_ca")) table_drawer(fit, unit) else level_drawer(fit)
  )
}

# A real dimension takes little from the rest, so each is set against the first of noise.
level_drawer <- function(fit) {
  levels <- fit$categories
  shares <- split(unname(levels$share), factor(levels$variable, unique(levels$variable)))
  rows <- min(round(fit$n.obs), most_null_rows)
  weights <- if (is_plain(fit)) rep(1, rows) else if (!is.null(fit$weights)) null_weights(fit, rows)
  if (!is.null(weights)) {
    function(draws) {
      first <- with_progress("Parallel analysis", cpp_mixed_null_eigenvalues(
        nrow(fit$rotation) - length(levels$share), shares, weights, sqrt(rows / fit$n.obs),
        draws[1], length(draws)
      ))
      list(values = matrix(first, length(fit$sdev), length(first), byrow = TRUE))
    }
  }
}

# The sampling weights of `rows` observations, spread over the fit's.
null_weights <- function(fit, rows) {
  used <- !is.na(fit$weights)
  counts <- rep_len(fit$row_counts %||% 1, length(used))[used]
  at <- findInterval((seq_len(rows) - 0.5) / rows * sum(counts), cumsum(counts)) + 1
  weights <- (fit$weights[used] / counts)[at]
  weights / mean(weights)
}

# Inertia k is set against that of Poisson tables about the first k - 1 dimensions, until one falls
# in the lower half of its draws.
table_drawer <- function(fit, unit) {
  cells <- fit$table
  if (is.null(fit$test) || !is.matrix(cells) || length(cells) > most_null_cells) {
    return(NULL)
  }
  independent <- function(x) outer(rowSums(x), colSums(x)) / sum(x)
  residuals <- function(x) (x - independent(x)) / sqrt(pmax(independent(x), 1e-300) * sum(x))
  parts <- svd(residuals(cells))
  function(draws) {
    values <- matrix(NA_real_, length(fit$sdev), length(draws))
    for (k in seq_along(fit$sdev)) {
      known <- parts$u %*% (parts$d * (seq_along(parts$d) < k) * t(parts$v))
      means <- pmax(independent(cells) + known * sqrt(independent(cells) * sum(cells)), 0)
      values[k, ] <- vapply(draws, function(draw) {
        drawn <- array(qpois(cpp_uniforms(length(means), draw), means), dim(means))
        if (sum(drawn) > 0) svd(residuals(drawn), 0, 0)$d[k]^2 else 0
      }, 0)
      if (fit$sdev[k]^2 < median(values[k, ])) break
    }
    list(values = values / unit)
  }
}
