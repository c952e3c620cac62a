#' Bootstrap intervals for loadings
#'
#' Draws the rows again with replacement, refits, and takes percentiles. It gives intervals for a
#' PCA's `rotation`, a factor fit's pattern `loadings`, and a CCA's structure correlations.
#'
#' Each draw is aligned with the fit, since it may flip a component or swap two. Factors start from
#' the fit's solution and are rotated in the same way. Components with nearly equal variances are
#' not well determined, and their intervals are wide and approximate. Draws follow [set.seed()], for
#' any number of threads. A draw that cannot be fitted is left out, with a warning if over 5% are.
#'
#' Fits with weights, imputed values, a ridge, a given centre or your own rotation function are
#' refused.
#'
#' @param object A fit from [mv_pca()], [mv_fa()], [mv_rotate()] or [mv_cca()].
#' @param parm Character or numeric vector: the rows of the result to keep, or the names of axes.
#' @param level Number: the confidence level.
#' @param data The data that was fitted; for a CCA, one table or `list(x, y)`. It can be left out if
#'   the fit's call names it, or for a PCA that kept every component. It is checked against the fit.
#' @param draws Whole number: how many resamples.
#' @param ... Must be empty.
#' @return A matrix of class `"mv_confint"` with the two limits as columns and rows named like
#'   `"Factor1:mpg"`. The attribute `estimate` has the fit's own values.
#' @seealso [mv_plot_loadings()] draws them.
#' @examples
#' set.seed(1)
#' fit <- mv_fa(attitude, 1)
#' confint(fit)
#' confint(mv_pca(USArrests, scale. = TRUE), "PC1")
#' @export
confint.mv_fa <- function(object, parm = NULL, level = 0.95, data = NULL, draws = 1000, ...) {
  check_no_dots(...)
  fit <- as_mv_fa(object, "object")
  if (!is.null(fit$rotated_by) && is.null(fit$rotated_with)) {
    fail(
      "argument", "Intervals need one of the package's own rotations.",
      x = paste0("The fit was rotated by ", fit$rotated_by, "."),
      i = "Rotate it with a method that `?mv_rotate` lists."
    )
  }
  loadings <- unclass_loadings(fit$loadings)
  rotmat <- fit$rotmat %||% diag(fit$factors)
  rotation <- fit$rotated_with %||% rotation_settings(loadings, "none")
  rotation$nstart <- 1L
  control <- list(lower = fit$lower %||% 0.005, maxit = 500L)
  start <- if (fit$method != "pc") fit$uniquenesses
  model <- list(
    loadings = loadings %*% solve(rotmat), rotmat = rotmat, scale = bootstrap_scale(fit),
    rotation = rotation,
    factors = factor_settings(
      sub("mle", "ml", fit$method), fit$factors, start, control, nrow(loadings)
    )
  )
  input <- fitted_rows(fit, data %||% data_in_call(fit, parent.frame()), loadings)
  bootstrap_intervals(fit, input, model, loadings, parm, level, draws)
}

#' @rdname confint.mv_fa
#' @export
confint.mv_pca <- function(object, parm = NULL, level = 0.95, data = NULL, draws = 1000, ...) {
  check_no_dots(...)
  fit <- as_mv_pca(object, "object")
  if (is.null(data) && !is.null(fit[["x"]]) && ncol(fit$x) == nrow(fit$rotation) &&
    is.null(fit$estimator)) {
    data <- fitted(fit)
    fit[c("terms", "prescaled")] <- NULL
  }
  input <- fitted_rows(fit, data %||% data_in_call(fit, parent.frame()), fit$rotation)
  model <- list(loadings = fit$rotation, scale = bootstrap_scale(fit))
  bootstrap_intervals(fit, input, model, fit$rotation, parm, level, draws)
}

#' @rdname confint.mv_fa
#' @export
confint.mv_cca <- function(object, parm = NULL, level = 0.95, data = NULL, draws = 1000, ...) {
  check_no_dots(...)
  weights <- coef(object)
  loadings <- rbind(object$xstructure, object$ystructure)
  rownames(loadings) <- cca_variables(object)
  if (!is.null(object$ridge)) {
    fail("argument", "Intervals are not available with a ridge.", i = "Fit it without `ridge`.")
  }
  constant <- rownames(loadings)[is.na(loadings[, 1])]
  if (length(constant) > 0) {
    fail(
      "argument", "Intervals are not available with a constant column.",
      x = paste0("Constant: ", name_list(constant), "."), i = "Drop them and fit again.",
      columns = constant
    )
  }
  data <- data %||% data_in_call(object, parent.frame())
  if (!is.list(data) || is.data.frame(data)) data <- list(x = data, y = data)
  blocks <- lapply(c("x", "y"), function(side) {
    own <- weights[[side]]
    read_new(block_fields(object, side), data[[side]], rownames(own), nrow(own), "data")
  })
  object$center <- c(object$xcenter, object$ycenter)
  input <- checked_rows(object, do.call(join_blocks, blocks))
  model <- list(loadings = loadings, scale = numeric(), x_columns = nrow(weights$x))
  bootstrap_intervals(object, input, model, loadings, parm, level, draws)
}

# Empty when each draw is to be standardised afresh.
bootstrap_scale <- function(fit) {
  if (is.null(fit$column_sd) || (!isFALSE(fit$scale) && all(abs(fit$column_sd - 1) < 1e-12))) {
    return(numeric())
  }
  known_scale(fit, length(fit$column_sd))
}

# Only a plain name is looked up: a stored call is never run again.
data_in_call <- function(fit, env) {
  names <- Filter(is.name, list(fit$call$data, fit$call$x))
  Find(function(x) is.data.frame(x) || is.matrix(x), lapply(as.character(names), get0, env)) %||%
    fail("no_data", "Intervals need the rows that were fitted.", i = "Pass them as `data`.")
}

fitted_rows <- function(fit, data, loadings) {
  checked_rows(fit, read_new(fit, data, rownames(loadings), nrow(loadings), "data"))
}

checked_rows <- function(fit, input) {
  estimator <- fit$estimator %||% "pearson"
  check_order(input$p)
  matches_fit <- function(input) {
    moments <- cpp_estimate(input, estimator)
    slack <- 1e-8 * moments$sd + 1e-13 * abs(moments$center)
    is.numeric(fit$center) && length(fit$center) == input$p &&
      isTRUE(abs(moments$n - fit$n.obs) < 1e-6) &&
      isTRUE(all(abs(moments$center - fit$center) <= slack)) &&
      (is.null(fit$correlation) || isTRUE(max(abs(moments$correlation - fit$correlation)) < 1e-6))
  }
  for (action in c(na.omit, if (estimator != "pearson") keep_gaps)) {
    rows <- suppressMessages(choose_rows(input, action))
    if (is.null(fit$imputed) && rows$n > 2 && matches_fit(rows)) {
      return(rows)
    }
  }
  fail(
    "no_data", "`data` does not give the fit's moments.",
    i = "Pass exactly the rows that were fitted.",
    i = "Weights, imputation and given centres are not supported."
  )
}

bootstrap_intervals <- function(fit, input, model, estimate, parm, level, draws) {
  level <- check_number(level, "level", 0, 1, open = TRUE)
  draws <- check_count(draws, "draws", 10, 1e6)
  if (as.double(draws) * length(estimate) > 2e8) {
    fail(
      "limit", "Draws times loadings must be at most 2e8.",
      x = paste0("There are ", count_of(draws, "draw"), " of ", length(estimate), " loadings."),
      i = "Lower `draws`, or fit fewer axes."
    )
  }
  names <- paste0(rep(colnames(estimate), each = nrow(estimate)), ":", row_labels(estimate))
  rows <- if (is.character(parm)) {
    which(names %in% parm | colnames(estimate)[col(estimate)] %in% parm)
  } else if (is.null(parm) || (is.numeric(parm) && all(parm %in% seq_along(names)))) {
    parm %||% seq_along(names)
  }
  if (length(rows) == 0) {
    fail_argument("parm", "names of axes, or names or positions of loadings", parm)
  }

  estimator <- fit$estimator %||% "pearson"
  found <- with_progress("Bootstrap", cpp_bootstrap(input, estimator, model, draws, draw_seed()))
  failed <- sum(is.na(found[, 1]))
  if (failed > draws / 20) {
    (if (failed > draws / 2) fail else warn)(
      "convergence", paste(failed, "of", draws, "draws could not be fitted."),
      i = "Fit fewer axes, or drop columns that vary in only a few rows."
    )
  }
  tails <- (1 + c(-level, level)) / 2
  limits <- column_quantiles(found, tails)[rows, , drop = FALSE]
  dimnames(limits) <- list(names[rows], paste(format(100 * tails, trim = TRUE, digits = 3), "%"))
  structure(
    limits,
    estimate = c(estimate)[rows], draws = draws - failed,
    class = c("mv_confint", "matrix", "array")
  )
}

#' @export
print.mv_confint <- function(x, digits = 3, ...) {
  cat("Percentile intervals from ", count_of(attr(x, "draws"), "draw"), ":\n", sep = "")
  print(round(cbind(estimate = attr(x, "estimate"), x[, 1:2, drop = FALSE]), digits))
  invisible(x)
}
