# Columns that are placed on a PCA's components without shaping them.

with_supplementary <- function(fit, names) {
  scores <- stored_scores(fit[["x"]], "`retx = TRUE`")
  columns <- as.list(fit$labels[unique(names)])
  weights <- fit$weights %||% rep(1, nrow(scores))
  own <- weights / (fit$row_counts %||% 1)
  scored <- !is.na(scores[, 1])
  numeric <- vapply(columns, function(column) {
    (is.numeric(column) || is.logical(column)) && !(is_mixed(fit) && holds_categories(column))
  }, NA)
  check_text_columns(columns[!numeric], names(columns)[!numeric], 1)

  correlations <- lapply(columns[numeric], function(column) {
    column <- as_numbers(column)
    rows <- scored & is.finite(column)
    if (sum(rows) < 2) {
      return(NA * scores[1, ])
    }
    cov.wt(cbind(column, scores)[rows, ], weights[rows], cor = TRUE)$cor[1, -1]
  })
  categories <- Map(function(column, name) {
    column <- as_groups(column)
    rows <- scored & !is.na(column)
    sums <- rowsum(weights[rows] * cbind(1, own[rows], scores[rows, , drop = FALSE]), column[rows])
    rownames(sums) <- paste0(name, ": ", rownames(sums), recycle0 = TRUE)
    sums
  }, columns[!numeric], names(columns)[!numeric])
  fit$supplementary <- c(
    list(variables = do.call(rbind, correlations)),
    if (length(categories) > 0) {
      category_means(do.call(rbind, unname(categories)), sum(weights * own, na.rm = TRUE), fit)
    }
  )
  fit
}

# The v-test sets a mean against that of as many rows drawn at random, without replacement. The
# columns of `sums` are of the weights, their squares and the scores; `squares` is that of all rows.
category_means <- function(sums, squares, fit) {
  size <- sums[, 1]
  means <- sums[, -(1:2), drop = FALSE] / size
  variances <- mean_variance(size, sums[, 2], fit$n.obs, squares)
  if (is_mixed(fit)) variances <- variances / (1 - 1 / fit$n.obs)
  list(
    categories = if (inherits(fit, "mv_mca")) per_column(means, 1 / kept_sdev(fit)) else means,
    v.test = means / outer(sqrt(variances), kept_sdev(fit))
  )
}

# The variance of a group's mean less that of all rows, for values of variance 1. The arguments are
# the sums of the weights and of their squares, in the group and in all.
mean_variance <- function(size, squares, all, all_squares) {
  squares * (1 / size - 1 / all)^2 + (all_squares - squares) / all^2
}
