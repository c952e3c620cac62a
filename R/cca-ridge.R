# Ridge CCA works on each block's principal component scores, so it never forms a p x p matrix of a
# wide block.

ridge_grid <- 10^seq(-3, 3)

block_components <- function(table, x_columns) {
  table[c("na.action", "row_names", "labels")] <- list(NULL)
  lapply(list(seq_len(x_columns), seq(x_columns + 1, table$p)), function(columns) {
    block <- choose_columns(table, columns)
    # A column can be constant within one fold; it then gets no weight there.
    spread <- table_moments(block, correlation = FALSE)$spread
    fit <- mv_pca(block, scale. = ifelse(spread > 0, spread, 1), tol = 1e-7)
    c(fit, list(columns = columns))
  })
}

held_out_correlations <- function(table, x_columns) {
  need_rows(table, 15, "Cross-validation")
  folds <- sample(rep_len(1:5, table$n))
  by_fold <- lapply(1:5, function(fold) {
    blocks <- block_components(keep_rows(table, which(folds != fold), FALSE), x_columns)
    held <- keep_rows(table, which(folds == fold), FALSE)
    new <- lapply(blocks, function(fit) {
      cpp_project(choose_columns(held, fit$columns), fit$center, fit$rotation / fit$scale, NULL)
    })
    cpp_ridge_held_out(blocks[[1]]$x, blocks[[2]]$x, new[[1]], new[[2]], ridge_grid)
  })
  structure(Reduce(`+`, by_fold) / 5, dimnames = list(x = ridge_grid, y = ridge_grid))
}

# The same fields as cpp_cca() gives.
ridge_cca <- function(table, moments, x_columns, ridge) {
  check_varying(moments)
  need_rows(table, 3)
  held_out <- NULL
  if (identical(ridge, "cv")) {
    held_out <- held_out_correlations(table, x_columns)
    ridge <- ridge_grid[arrayInd(which.max(held_out), dim(held_out))]
  }
  if (!is.numeric(ridge) || !length(ridge) %in% 1:2 || !all(is.finite(ridge) & ridge >= 0)) {
    fail_argument("ridge", "\"cv\", or one or two numbers that are not negative", ridge)
  }
  penalty <- c(x = ridge[[1]] + 0, y = ridge[[length(ridge)]])
  unpenalised <- sum(c(x_columns, table$p - x_columns)[penalty == 0])
  need_rows(table, unpenalised + 2, "A block with no penalty")

  blocks <- block_components(table, x_columns)
  pairs <- cpp_ridge_pairs(blocks[[1]]$x, blocks[[2]]$x, penalty)
  sides <- Map(function(fit, weights) {
    sdev <- fit$sdev[seq_len(nrow(weights))]
    weights <- weights / rep(pmax(sqrt(colSums((sdev * weights)^2)), 1e-300), each = nrow(weights))
    list(
      weights = unname(fit$rotation %*% weights / fit$scale) / sqrt(table$n - 1),
      structure = fit$rotation %*% (sdev^2 * weights), variates = fit$x %*% weights
    )
  }, blocks, pairs[c("x", "y")])
  signs <- apply(sides[[1]]$structure, 2, function(r) if (r[which.max(abs(r))] < 0) -1 else 1)
  signed <- lapply(sides, function(side) {
    lapply(side[c("weights", "structure")], function(x) x * rep(signs, each = nrow(x)))
  })
  list(
    cor = pmin(colSums(sides[[1]]$variates * sides[[2]]$variates) / (table$n - 1), 1),
    x = signed[[1]], y = signed[[2]],
    ridge = list(penalty = penalty, criterion = pairs$criterion, held_out = held_out)
  )
}
