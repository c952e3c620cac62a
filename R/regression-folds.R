# Cross-validation of a regression. A set of rows is known by a root: any rows with its centred
# cross-products, in units of the whole table's standard deviations.

most_folds <- 10000

# A list of the `validation`, and the `count` of random folds or else the `groups` that are given.
# `segments` is a quosure, which may name a column of a data frame among the dots.
fold_plan <- function(validation, segments, given, ...) {
  segments <- with_error_kind(
    "argument", "Can't find the `segments`.",
    rlang::eval_tidy(segments, Find(is.data.frame, list(...)))
  )
  plan <- list(validation = check_choice(validation, c("CV", "LOO", "none"), "validation"))
  if (plan$validation != "CV") {
    if (given) fail("argument", "`segments` goes only with `validation = \"CV\"`.")
  } else if (is.list(segments)) {
    rows <- unlist(segments, use.names = FALSE)
    if (!is.numeric(rows) || !identical(sort(rows + 0, na.last = TRUE), seq_along(rows) + 0)) {
      fail("argument", "A list of `segments` must hold each row's number once.")
    }
    plan$groups <- rep(seq_along(segments), lengths(segments))[order(rows)]
  } else if (length(segments) <= 1 && !is.character(segments)) {
    plan$count <- check_count(segments, "segments", 2, most_folds)
  } else {
    plan$groups <- segments
  }
  plan
}

dealt_folds <- function(n, count) {
  folds <- (seq_len(n) + sample.int(count, 1)) %% count + 1L
  cluster_factor(folds[sample.int(n)], count)
}

with_folds <- function(input, plan) {
  if (has_rows(input)) {
    groups <- switch(plan$validation,
      CV = input$groups %||% dealt_folds(input$n, plan$count),
      LOO = if (input$n <= most_folds) factor(seq_len(input$n)) else seq_len(input$n)
    )
    if (is.factor(groups)) groups <- with_used_levels(groups)
    input <- with_fields(input, groups = groups)
  }
  count <- if (has_rows(input)) max(unclass(input$groups), 0) else length(input$moments$sizes)
  if (plan$validation != "none" && (count < 2 || count > most_folds)) {
    fail(
      "argument", paste0("Cross-validation takes from 2 to ", count_of(most_folds, "fold"), "."),
      x = paste0("There would be ", whole_number(count), "."),
      i = "Give other `segments`, make moments with `by`, or use `validation = \"none\"`."
    )
  }
  input
}

#' The sets of rows of a regression
#' @return A list of the whole table's `moments` and the set of `all` its rows; the `count` of
#'   folds; `training(fold)`; `testing(fold, center, weights)`, the cross-products of those sums of
#'   the fold's columns, about that centre; the folds'
#'   `weights`; and the `most` components that every training set can have.
#' @noRd
row_sets <- function(input, scaled) {
  wide <- has_rows(input) && input$p > input$n
  moments <- if (wide) {
    row_moments(with_fields(input, groups = NULL), correlation = FALSE)
  } else {
    input$moments %||% row_moments(input)
  }
  sd <- total_sd(moments)
  whole <- new_moments(moments$n, moments$names, moments$center, sd)
  x <- input$blocks$x$positions
  inform_doubts(block_input(input, input$blocks$x), choose_moments(whole, x), !scaled)
  check_some_variance(choose_moments(whole, x))
  check_response(choose_moments(whole, input$blocks$y$positions))
  if (scaled) check_varying(choose_moments(whole, x), block_input(input, input$blocks$x))
  unit <- ifelse(sd > 0, sd, 1)
  sets <- if (wide) wide_sets(input, moments$center, unit) else tall_sets(moments, unit)
  rows <- if (has_rows(input)) input$n - max(tabulate(input$groups %||% 0L), 0) else moments$n
  c(sets, list(
    moments = with_fields(whole, plain = moments$plain),
    most = max(min(length(x), floor(rows) - 1), 1)
  ))
}

# The standard deviations about the overall means, where the moments are pooled within groups.
total_sd <- function(moments) {
  if (is.null(moments$sizes)) {
    return(moments$sd)
  }
  apart <- t(moments$means) - moments$center
  unit <- pmax(moments$sd, apply(abs(apart), 1, max), 1e-300)
  sd <- unit * sqrt(
    (moments$sd / unit)^2 + drop((apart / unit)^2 %*% moments$sizes) / (moments$n - 1)
  )
  sd * (sd > 1e-14 * abs(moments$center))
}

check_response <- function(moments) {
  constant <- moment_names(moments)[is_constant(moments)]
  if (length(constant) > 0) {
    fail(
      "constant", paste0("The response ", name_list(constant), " is constant."), columns = constant
    )
  }
}

tall_sets <- function(moments, unit) {
  within <- tcrossprod(moments$sd / unit) * (moments$n - 1)
  as_set <- function(sums) {
    list(
      center = moments$center + sums$means * unit, root = cpp_square_root(sums$comoments),
      weight = sums$n, unit = unit, squares = pmax(diag(sums$comoments), 0)
    )
  }
  if (is.null(moments$parts)) {
    all <- list(n = moments$n, means = 0, comoments = moments$correlation * within)
    return(list(all = as_set(all), count = 1))
  }
  folds <- lapply(seq_along(moments$sizes), function(g) {
    list(
      n = moments$sizes[[g]], means = (moments$means[g, ] - moments$center) / unit,
      comoments = moments$parts[, , g] * within
    )
  })
  # Sums of the folds before and after each, since subtracting one from the whole would lose digits.
  before <- Reduce(merge_sums, folds, accumulate = TRUE)
  after <- rev(Reduce(merge_sums, rev(folds), accumulate = TRUE))
  count <- length(folds)
  list(
    all = as_set(before[[count]]), count = count, weights = unname(moments$sizes),
    training = function(g) as_set(Reduce(merge_sums, c(before[g - 1], after[g + 1][g < count]))),
    testing = function(g, center, weights) {
      apart <- (folds[[g]]$means + (moments$center - center) / unit) %*% weights
      cpp_cross(weights, cpp_product(folds[[g]]$comoments, weights)) +
        folds[[g]]$n * crossprod(apart)
    }
  )
}

wide_sets <- function(input, center, unit) {
  z <- per_column(plus_row(unname(input_values(input)), -center), 1 / unit)
  weights <- input$weights %||% rep(1, input$n)
  folds <- as.integer(input$groups)
  root <- function(rows, means) {
    centred <- plus_row(z[rows, , drop = FALSE], -means)
    if (is.null(input$weights)) centred else sqrt(weights[rows]) * centred
  }
  as_set <- function(rows) {
    means <- drop(cpp_cross(z, cbind(weights * rows))) / sum(weights[rows])
    own <- root(rows, means)
    list(
      center = center + means * unit, root = own, weight = sum(weights[rows]), unit = unit,
      squares = colSums(own^2)
    )
  }
  list(
    all = as_set(rep(TRUE, input$n)), count = max(folds, 1),
    weights = if (length(folds) > 0) c(rowsum(weights, folds)),
    training = function(g) as_set(folds != g),
    testing = function(g, own, weights) {
      crossprod(cpp_product(root(folds == g, (own - center) / unit), weights))
    }
  )
}

# Each fold's `fits`; the mean squared `errors`, relative to the responses' `variances`, with their
# standard errors `se`; and the number that is `recommended`.
validated_sets <- function(sets, input, scaled, most, method) {
  x <- input$blocks$x$positions
  y <- input$blocks$y$positions
  unit <- sets$all$unit
  found <- lapply(seq_len(sets$count), function(g) {
    training <- sets$training(g)
    fit <- fitted_set(training, input$blocks, scaled, most, method)
    k <- ncol(fit$projection)
    weights <- matrix(0, input$p, k + length(y))
    weights[x, seq_len(k)] <- fit$projection * (unit[x] / fit$scale)
    weights[cbind(y, k + seq_along(y))] <- 1
    products <- sets$testing(g, training$center, weights)
    steps <- outer(seq_len(k), 0:most, "<=")
    errors <- vapply(seq_along(y), function(j) {
      residuals <- rbind(steps * (fit$responses[j, ] / unit[y[j]]), -1)
      used <- c(seq_len(k), k + j)
      pmax(colSums(residuals * cpp_product(products[used, used, drop = FALSE], residuals)), 0)
    }, numeric(most + 1))
    list(fit = fit[c("projection", "responses", "scale", "center", "means")], errors = c(errors))
  })
  share <- sets$weights / sum(sets$weights)
  n <- sets$moments$n
  errors <- per_column(do.call(cbind, lapply(found, `[[`, "errors")), 1 / (share * (n - 1)))
  mean_and_se <- function(errors) {
    mean <- drop(errors %*% share)
    list(errors = mean, se = sqrt(drop((errors - mean)^2 %*% share) / (sets$count - 1)))
  }
  overall <- mean_and_se(rowsum(errors, rep(0:most, length(y))))
  best <- which.min(overall$errors)
  c(mean_and_se(errors), list(
    fits = lapply(found, `[[`, "fit"), sd = unit[y] * sqrt(1 - 1 / n),
    recommended = unname(
      which(overall$errors <= overall$errors[best] + overall$se[best] + 1e-14)[1]
    ) - 1L
  ))
}

cv_table <- function(validated, responses) {
  if (!is.null(validated)) {
    size <- length(validated$errors) / length(responses)
    sd <- rep(validated$sd, each = size)
    root <- sqrt(validated$errors)
    data.frame(
      ncomp = seq_len(size) - 1L, response = rep(responses, each = size), rmse = sd * root,
      se = sd * validated$se / pmax(2 * root, 1e-300), r.squared = 1 - validated$errors
    )
  }
}

# A few folds' predictions of every row cost less than gathering each fold's rows.
held_out_predictions <- function(fits, predictors, ncomp) {
  slopes <- lapply(fits, function(fit) slopes_of(fit$projection, fit$responses, fit$scale, ncomp))
  m <- ncol(slopes[[1]])
  center <- fits[[1]]$center
  all <- if (length(fits) * m <= 12) cpp_project(predictors, center, do.call(cbind, slopes), NULL)
  predictions <- matrix(0, predictors$n, m)
  members <- split(seq_len(predictors$n), predictors$groups)
  for (g in seq_along(fits)) {
    rows <- members[[g]]
    own <- all[rows, (g - 1) * m + seq_len(m), drop = FALSE] %||%
      cpp_project(keep_rows(predictors, rows), center, slopes[[g]], NULL)
    offset <- fits[[g]]$means + drop((center - fits[[g]]$center) %*% slopes[[g]])
    predictions[rows, ] <- plus_row(own, offset)
  }
  predictions
}
