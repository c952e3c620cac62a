#' Bootstrap intervals for loadings and correlations
#'
#' Gives the rows random weights, refits, and takes percentiles (Rubin 1981). There are intervals
#' for a PCA's `rotation`; a factor fit's pattern `loadings` and factor correlations; and a CCA's
#' structure and canonical correlations. The fit's `subset`, `weights`, `counts`, `cor` and `use`
#' all apply.
#'
#' Each draw is aligned with the fit, since it may flip a component or swap two. Factors start from
#' the fit's solution and are rotated in the same way. Draws follow [set.seed()], for any number of
#' threads. A draw that cannot be fitted is left out, with a warning if over 5% are.
#'
#' An axis that points another way from draw to draw, as components of nearly equal variance do, is
#' not determined by the data. A message names it, and its intervals run over all possible values.
#' Limits for correlations are corrected for the bias that the draws show. Canonical ones reach down
#' to 0 unless the pair's test rules that out.
#'
#' Fits with imputed values, a ridge, a given centre or your own rotation function are refused.
#'
#' @param object A fit from [mv_pca()], [mv_fa()], [mv_rotate()] or [mv_cca()].
#' @param parm Character or numeric vector: the rows of the result to keep, the names of axes, or
#'   `"cor"`.
#' @param level Number: the confidence level.
#' @param data The data that was fitted; for a CCA, one table or `list(x, y)`. It is checked against
#'   the fit. It can be left out if the fit's `call` names it, as those of [mv_fa()] and of formulas
#'   do, or for a PCA of Pearson correlations or covariances that kept every component.
#' @param draws Whole number: how many resamples.
#' @param ... Must be empty.
#' @return A matrix of class `"mv_confint"` with the two limits as columns and rows named like
#'   `"Factor1:mpg"`, and then `"cor:Factor1~Factor2"` for an oblique fit or `"cor:CV1"` for a CCA.
#'   The attribute `estimate` has the fit's own values.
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
  pairs <- which(lower.tri(fit$Phi), arr.ind = TRUE)
  names <- colnames(loadings)
  further <- setNames(
    fit$Phi[pairs], paste0(names[pairs[, 2]], "~", names[pairs[, 1]], recycle0 = TRUE)
  )
  found <- bootstrap_limits(fit, input, model, loadings, further, level, draws)
  # Rotation shrinks factor correlations, and the draws shrink them again.
  rows <- length(loadings) + seq_along(further)
  bias <- colMeans(found$draws[, rows, drop = FALSE]) - further
  found$limits[rows, ] <- pmax(pmin(found$limits[rows, , drop = FALSE] - 2 * bias, 1), -1)
  loose <- found$loose[pairs[, 1]] | found$loose[pairs[, 2]]
  found$limits[rows[loose], ] <- rep(c(-1, 1), each = sum(loose))
  new_confint(found, if (!is_oblique(fit$Phi)) length(loadings), parm)
}

#' @rdname confint.mv_fa
#' @export
confint.mv_pca <- function(object, parm = NULL, level = 0.95, data = NULL, draws = 1000, ...) {
  check_no_dots(...)
  fit <- as_mv_pca(object, "object")
  refuse_mixed(fit, "The bootstrap")
  if (is.null(data) && !is.null(fit[["x"]]) && ncol(fit$x) == nrow(fit$rotation) &&
    is.null(fit$estimator)) {
    data <- fitted(fit)
    fit[c("terms", "prescaled")] <- NULL
  }
  input <- fitted_rows(fit, data %||% data_in_call(fit, parent.frame()), fit$rotation)
  model <- list(loadings = fit$rotation, scale = bootstrap_scale(fit))
  new_confint(bootstrap_limits(fit, input, model, fit$rotation, NULL, level, draws), NULL, parm)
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
  if (is.null(names(data)) && length(data) == 2) names(data) <- c("x", "y")
  blocks <- lapply(c("x", "y"), function(side) {
    own <- weights[[side]]
    read_new(block_fields(object, side), data[[side]], rownames(own), nrow(own), "data")
  })
  object$center <- c(object$xcenter, object$ycenter)
  input <- checked_rows(object, do.call(join_blocks, blocks))
  model <- list(loadings = loadings, scale = numeric(), x_columns = nrow(weights$x))
  cor <- setNames(object$cor, colnames(loadings))
  found <- bootstrap_limits(object, input, model, loadings, cor, level, draws)
  rows <- length(loadings) + seq_along(cor)
  found$limits[rows, ] <- canonical_limits(
    object, found$draws[, rows, drop = FALSE], found$tails, level
  )
  new_confint(found, NULL, parm)
}

# On Fisher's scale, less the bias that the draws show. Few rows understate the standard error, so
# it is at least that of normal data. A correlation of 0 has more bias than the draws show, so the
# test decides whether that is in.
canonical_limits <- function(fit, draws, tails, level) {
  fisher <- function(r) atanh(pmin(r, 1 - 1e-15))
  drawn <- column_statistics(read_columns(fisher(draws), quiet = TRUE))
  error <- pmax(drawn$sd, 1 / sqrt(max(fit$n.obs - ncol(fit$xcoef) - ncol(fit$ycoef), 1)))
  limits <- pmax(tanh(2 * fisher(fit$cor) - drawn$mean + outer(error, qnorm(tails))), 0)
  p <- cca_tests(fit)$p.value %||% rep(1, length(fit$cor))
  limits[!cummax(replace(p, is.na(p), 1)) < (1 - level) / 2, 1] <- 0
  limits[, 2] <- rev(cummax(rev(pmax(limits[, 2], fit$cor))))
  limits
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

# The rows of the input that were fitted, with the fit's weights and estimator.
checked_rows <- function(fit, input) {
  check_order(input$p)
  if (identical(fit$estimator, "mcd")) {
    fail(
      "argument", "A robust fit has no intervals, since resampling can break its estimate down.",
      i = "For intervals given the rows that it kept, drop the `mv_outliers()` and fit again."
    )
  }
  input$estimator <- fit$estimator %||% "pearson"
  input <- as_fitted(input, fit)
  actions <- if (is.null(fit$imputed)) c(na.omit, if (input$estimator != "pearson") keep_gaps)
  for (action in actions) {
    rows <- suppressMessages(choose_rows(input, action))
    if (rows$n > 2 && gives_moments(rows, fit)) {
      return(rows)
    }
  }
  fail(
    "no_data", "`data` does not give the fit's moments.",
    i = "Pass the table that was fitted, in the same order if it had weights.",
    i = "Imputation and given centres are not supported."
  )
}

# The rows that the fit chose, with its weights.
as_fitted <- function(input, fit) {
  rows <- fitted_positions(fit, input$n, length(fit$weights))
  weighted <- length(fit$weights) > 0 && length(rows) == length(fit$weights)
  if (!weighted) rows <- fitted_positions(fit["subset"], input$n, 0)
  input <- keep_rows(input, rows)
  if (weighted) {
    input <- with_fields(input, weights = fit$weights, counts = fit$row_counts)
    input <- keep_rows(input, which(!is.na(fit$weights)))
  }
  with_fields(input, row_names = NULL, labels = NULL)
}

gives_moments <- function(input, fit) {
  moments <- cpp_estimate(input, input$estimator)
  slack <- 1e-8 * moments$sd + 1e-13 * abs(moments$center)
  is.numeric(fit$center) && length(fit$center) == input$p &&
    isTRUE(abs(moments$n - fit$n.obs) < 1e-6 * fit$n.obs) &&
    isTRUE(all(abs(moments$center - fit$center) <= slack)) &&
    (is.null(fit$correlation) || isTRUE(max(abs(moments$correlation - fit$correlation)) < 1e-6))
}
