# Ridge CCA works on each block's principal component scores, so it never forms a p x p matrix of a
# wide block.

ridge_grid <- 10^seq(-3, 3)

block_components <- function(input) {
  input <- with_fields(input, na.action = NULL, row_names = NULL, labels = NULL)
  lapply(unname(input$blocks), function(block) {
    rows <- block_input(input, block)
    # A column can be constant within one fold; it then gets no weight there.
    sd <- row_moments(rows, correlation = FALSE)$sd
    fit <- suppressMessages(
      exact_pca(rows, TRUE, ifelse(sd > 0, sd, 1), kept_components(tol = 1e-7))
    )
    c(fit, list(columns = block$positions))
  })
}

held_out_correlations <- function(input) {
  need_rows(input, 15, "Cross-validation")
  folds <- sample(rep_len(1:5, input$n))
  by_fold <- lapply(1:5, function(fold) {
    blocks <- block_components(keep_rows(input, which(folds != fold)))
    held <- keep_rows(input, which(folds == fold))
    new <- lapply(blocks, function(fit) {
      cpp_project(choose_columns(held, fit$columns), fit$center, fit$rotation / fit$scale, NULL)
    })
    cpp_ridge_held_out(blocks[[1]]$x, blocks[[2]]$x, new[[1]], new[[2]], ridge_grid)
  })
  structure(Reduce(`+`, by_fold) / 5, dimnames = list(x = ridge_grid, y = ridge_grid))
}

# The same fields as cpp_cca() gives.
ridge_cca <- function(input, moments, ridge) {
  check_varying(moments, input)
  need_rows(input, 3)
  held_out <- NULL
  if (identical(ridge, "cv")) {
    held_out <- held_out_correlations(input)
    ridge <- ridge_grid[arrayInd(which.max(held_out), dim(held_out))]
  }
  if (!is.numeric(ridge) || !length(ridge) %in% 1:2 || !all(is.finite(ridge) & ridge >= 0)) {
    fail_argument("ridge", "\"cv\", or one or two numbers that are not negative", ridge)
  }
  penalty <- c(x = ridge[[1]] + 0, y = ridge[[length(ridge)]])
  unpenalised <- sum(lengths(lapply(input$blocks, `[[`, "positions"))[penalty == 0])
  need_rows(input, unpenalised + 2, "A block with no penalty")

  blocks <- block_components(input)
  pairs <- cpp_ridge_pairs(blocks[[1]]$x, blocks[[2]]$x, penalty)
  sides <- Map(function(fit, weights) {
    sdev <- fit$sdev[seq_len(nrow(weights))]
    weights <- weights / rep(pmax(sqrt(colSums((sdev * weights)^2)), 1e-300), each = nrow(weights))
    list(
      weights = unname(fit$rotation %*% weights / fit$scale) / sqrt(input$n - 1),
      structure = fit$rotation %*% (sdev^2 * weights), variates = fit$x %*% weights
    )
  }, blocks, pairs[c("x", "y")])
  signs <- cpp_signs(sides[[1]]$structure)
  signed <- lapply(sides, function(side) {
    lapply(side[c("weights", "structure")], function(x) x * rep(signs, each = nrow(x)))
  })
  list(
    cor = pmin(colSums(sides[[1]]$variates * sides[[2]]$variates) / (input$n - 1), 1),
    x = signed[[1]], y = signed[[2]],
    ridge = list(penalty = penalty, criterion = pairs$criterion, held_out = held_out)
  )
}
