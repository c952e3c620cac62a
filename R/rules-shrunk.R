# Discriminant rules whose correlations are pulled towards 0.

# The oracle approximating shrinkage of Chen et al. (2010), from the trace of a covariance matrix of
# `p` columns on `freedom` degrees of freedom, and that of its square.
chosen_shrinkage <- function(asked, trace, squares, p, freedom) {
  if (!isTRUE(asked)) {
    return(asked)
  }
  excess <- (freedom + 1 - 2 / p) * (squares - trace^2 / p)
  if (excess > 0) min(((1 - 2 / p) * squares + trace^2) / excess, 1) else 1
}

wide_group_moments <- function(input) {
  all <- input_moments(with_fields(input, groups = NULL), correlation = FALSE)
  unit <- ifelse(all$sd > 0, all$sd, 1)
  sums <- cpp_group_sums(input, all$center, unit, input$groups, nlevels(input$groups), NULL)
  means <- sums$values / sums$sizes
  squares <- colSums(sums$squares - sums$values * means) / (all$n - 1)
  moments <- with_fields(all, sd = unit * sqrt(squares * (squares > 1e-13)))
  with_groups(
    moments, setNames(sums$sizes[, 1], levels(input$groups)),
    plus_row(per_column(means, unit), all$center)
  )
}

# The eigenvalues of the correlations within groups, and the vectors of at least those over 0.
within_spectrum <- function(input, moments) {
  if (!is.null(moments$correlation)) {
    return(cpp_eigen(moments$correlation))
  }
  residuals <- input_values(input) - moments$means[input$groups, , drop = FALSE]
  rows <- with_fields(read_columns(residuals, quiet = TRUE), weights = input$weights, names = NULL)
  about_zero <- new_moments(moments$n, NULL, 0 * moments$sd, moments$sd)
  found <- cpp_pca(
    rows, about_zero, moments$sd, rows$n, 1e-7, FALSE, FALSE, component_names(rows, rows$n)
  )
  list(values = found$sdev[seq_len(ncol(found$rotation))]^2, vectors = found$rotation)
}

# As cpp_discriminants(). The shrunk matrix is (1 - s) R + s I, which has the vectors of R.
shrunk_discriminants <- function(input, moments, within_sd, between, shrinkage) {
  spectrum <- within_spectrum(input, moments)
  values <- pmax(spectrum$values, 0)
  p <- moments$p
  s <- chosen_shrinkage(
    shrinkage, p, sum(values^2), p, effective_size(input, moments) - length(between)
  )
  through <- function(x, along, rest) {
    rest * x + cpp_product(spectrum$vectors, (along - rest) * cpp_cross(spectrum$vectors, x))
  }
  whiten <- function(x) through(x, 1 / sqrt((1 - s) * values + s), 1 / sqrt(s))
  offsets <- (t(moments$means) - drop(between %*% moments$means) / sum(between)) / within_sd
  k <- min(length(between) - 1, p)
  axes <- svd(per_column(whiten(offsets), sqrt(between)), k, 0)
  weights <- whiten(axes$u)
  weights <- per_column(weights, cpp_signs(weights))
  covariances <- through(weights, values, 0)
  list(
    scaling = weights / within_sd, svd = axes$d[seq_len(k)], shrinkage = s,
    structure = per_column(covariances, 1 / sqrt(pmax(colSums(weights * covariances), 1e-300)))
  )
}

effective_size <- function(input, moments) if (input$sampled) effective_rows(input) else moments$n

# Each row's class and posterior by the rule fitted without its fold, or NULL if one can't be
# fitted. Every fold has its share of each group.
refitted_classes <- function(input, prior, settings, rule, names) {
  folds <- integer(input$n)
  folds[order(input$groups, cpp_uniforms(input$n, 3))] <- seq_len(input$n) %% 10
  found <- list(
    class = integer(input$n), posterior = matrix(0, input$n, length(prior), dimnames = names)
  )
  for (rows in split(seq_len(input$n), folds)) {
    others <- with_fields(keep_rows(input, seq_len(input$n)[-rows]), is_frame = FALSE)
    if (input$sampled) others <- reweighed(others)
    own <- if (all(tabulate(others$groups, length(prior)) > 0)) {
      fold_classes(keep_rows(input, rows), others, prior, settings, rule)
    }
    if (is.null(own)) {
      return(NULL)
    }
    found$class[rows] <- own$class
    found$posterior[rows, ] <- own$posterior
  }
  found
}

# A column that varies only in the fold's own `rows` is left out.
fold_classes <- function(rows, others, prior, settings, rule) {
  tryCatch(
    suppressMessages(rule(others, function(moments) prior, settings))$classify(rows),
    loadstone_error_too_few_rows = function(error) NULL,
    loadstone_error_constant = function(error) {
      varying <- which(!column_names(others) %in% error$columns)
      if (length(varying) > 0) {
        both <- lapply(list(rows, others), choose_columns, varying)
        fold_classes(both[[1]], both[[2]], prior, settings, rule)
      }
    }
  )
}
