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

least_validated_rows <- 20

# The mean over five folds of `judge(fitted, new, rows)`, given each block's component scores for
# the rows that they were fitted to and for the rest, and an input of the former.
over_folds <- function(input, order, judge) {
  folds <- order %% 5
  by_fold <- lapply(0:4, function(fold) {
    rows <- keep_rows(input, which(folds != fold))
    blocks <- block_components(rows)
    held <- keep_rows(input, which(folds == fold))
    new <- lapply(blocks, function(fit) {
      cpp_project(choose_columns(held, fit$columns), fit$center, fit$rotation / fit$scale, NULL)
    })
    judge(lapply(blocks, `[[`, "x"), new, rows)
  })
  Reduce(`+`, by_fold) / 5
}

# The first pair's held-out correlation for each pair of penalties.
penalty_scores <- function(input) {
  need_rows(input, 15, "Cross-validation")
  scores <- over_folds(input, sample.int(input$n), function(fitted, new, rows) {
    cpp_ridge_held_out(fitted[[1]], fitted[[2]], new[[1]], new[[2]], ridge_grid)
  })
  structure(scores, dimnames = list(x = ridge_grid, y = ridge_grid))
}

best_penalties <- function(scores) ridge_grid[arrayInd(which.max(scores), dim(scores))]

# The best of many scores flatters, so with no `penalty` given each fold chooses its own.
held_out_cor <- function(input, penalty, pairs) {
  if (input$n < least_validated_rows) {
    return(rep(NA_real_, pairs))
  }
  over_folds(input, order(cpp_uniforms(input$n, 0)), function(fitted, new, rows) {
    found <- cpp_ridge_pairs(
      fitted[[1]], fitted[[2]], penalty %||% best_penalties(penalty_scores(rows))
    )
    x <- scale(new[[1]] %*% found$x)
    y <- scale(new[[2]] %*% found$y)
    (colSums(x * y) / (nrow(x) - 1))[seq_len(pairs)]
  })
}

held_out_note <- function(cor, n) {
  if (all(is.na(cor))) {
    return(
      paste("Held-out correlations need a new fit, on at least", least_validated_rows, "rows.")
    )
  }
  # Each pair of folds enters twice, which doubles the variance of the mean.
  sprintf("On held-out rows, where chance gives 0, give or take %.2f:", sqrt(2 / (n - 5)))
}

# The same fields as cpp_cca() gives.
ridge_cca <- function(input, moments, ridge) {
  check_varying(moments, input)
  need_rows(input, 3)
  held_out <- NULL
  if (identical(ridge, "cv")) {
    held_out <- penalty_scores(input)
    ridge <- best_penalties(held_out)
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
    ridge = list(
      penalty = penalty, criterion = pairs$criterion, held_out = held_out,
      cor = held_out_cor(input, if (is.null(held_out)) penalty, length(pairs$criterion))
    )
  )
}
