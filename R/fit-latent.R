# Scores that suit their estimator. Rows are first turned into the variables whose correlations were
# analysed: ranks, or the normal variables behind ratings, with each gap at its expected value.

most_knots <- 2000

#' What `latent_rows()` needs, or `NULL` for Pearson's correlations of complete rows
#' @param input,moments Lists from `read_input()` and `input_moments()`.
#' @param correlation Numeric matrix: the model by which gaps are filled; evaluated only if needed.
#' @param joint Flag: whether a rating's expected value depends on the rest of its row too.
#' @noRd
latent_model <- function(input, moments, correlation = moments$correlation, joint = FALSE) {
  ordinal <- input$estimator %in% ordinal_estimators
  rows <- if ((ordinal || input$gaps) && !is.null(moments$correlation)) redrawable(input)
  if (is.null(rows)) {
    return(NULL)
  }
  values <- input_values(rows)
  mapped <- if (input$estimator == "polychoric") !cpp_measured_columns(input) else ordinal
  margins <- Map(
    function(j, mapped) if (mapped) margin(values[, j], rows$weights), seq_len(input$p), mapped
  )
  # Correlations made pair by pair may leave a direction no variance, or less.
  spectrum <- cpp_eigen(correlation)
  least <- if (spectrum$values[input$p] > 0) 1e-10 else 0.01
  list(
    ratings = input$estimator == "polychoric", joint = joint, margins = margins,
    center = moments$center, sd = moments$sd, answered = colMeans(!is.na(values)),
    precision = crossprod(t(spectrum$vectors) / sqrt(pmax(spectrum$values, least)))
  )
}

# A column's distinct `values`, the share of the rows `below` each, and its standardised `rank`.
margin <- function(x, weights) {
  weights <- (weights %||% rep(1, length(x)))[!is.na(x)]
  x <- x[!is.na(x)]
  values <- sort(unique(x))
  share <- c(rowsum(weights, match(x, values))) / sum(weights)
  below <- cumsum(share) - share
  rank <- below + share / 2 - 0.5
  rank <- rank / max(sqrt(sum(share * rank^2) / (1 - 1 / length(x))), 1e-300)
  knots <- sort(union(spaced(length(values), most_knots), which(share > 1 / most_knots)))
  list(values = values[knots], below = below[knots], rank = rank[knots])
}

# The ends of the interval in which a column's standardised latent values lie.
latent_bounds <- function(x, margin, latent) {
  if (!latent$ratings) {
    rank <- if (length(margin$values) > 1) approx(
      margin$values, margin$rank, x, rule = 2
    )$y else 0 * x
    return(list(rank, rank))
  }
  cuts <- c(qnorm(margin$below), Inf)
  level <- pmax(findInterval(x, margin$values), 1)
  if (latent$joint) {
    return(list(cuts[level], cuts[level + 1]))
  }
  rep(list((-diff(dnorm(cuts)) / diff(pnorm(cuts)))[level]), 2)
}

# The input with those values in place of its own, in the data's units, so that a fit's centre and
# scale still apply. A row with no value at all stays missing.
latent_rows <- function(input, latent) {
  if (is.null(latent)) {
    return(input)
  }
  need_numbers(latent$precision, c(input$p, input$p))
  values <- input_values(input)
  if (any(is.infinite(values))) fail_not_finite(input, allow_missing = TRUE)
  low <- high <- scale(values, latent$center, latent$sd)
  for (j in which(lengths(latent$margins) > 0)) {
    bounds <- latent_bounds(values[, j], latent$margins[[j]], latent)
    low[, j] <- bounds[[1]]
    high[, j] <- bounds[[2]]
  }
  gaps <- is.na(values)
  z <- cpp_expected_values(replace(low, gaps, -Inf), replace(high, gaps, Inf), latent$precision)
  z[rowSums(!gaps) == 0, ] <- NA
  with_values(input, z * rep(latent$sd, each = input$n) + rep(latent$center, each = input$n))
}

# The way back, from a matrix of such values to ranks' or ratings' own.
manifest_values <- function(x, latent) {
  for (j in which(lengths(latent$margins) > 0)) {
    margin <- latent$margins[[j]]
    z <- (x[, j] - latent$center[j]) / latent$sd[j]
    x[, j] <- if (latent$ratings) {
      margin$values[findInterval(pnorm(z), margin$below)]
    } else {
      approx(margin$rank, margin$values, z, rule = 2)$y
    }
  }
  x
}
