#' Regression on principal components, and partial least squares
#'
#' Predicts one or several responses from a few components of many predictors. `mv_pcr()` takes the
#' components with the most variance, and `mv_pls()` those that covary most with the responses. They
#' stand in for `pcr()` and `plsr()` of the package pls, and cross-validate by default.
#'
#' Each training set is centred and scaled afresh, so nothing is learnt from the rows that are held
#' out. For tall data the folds' moments are all that this takes, so it costs about as much as one
#' fit. A column that is constant in a training set plays no part there. A component under 1e-6 of
#' the size of its columns counts as an exact dependency, and ends the fit.
#'
#' Unless `ncomp` is given, it is the least number whose held-out squared error is within one
#' standard error, among the folds, of the lowest. That may be 0. Several responses count equally in
#' this, each relative to its variance. R-squared is 1 less the squared error over the response's
#' variance.
#'
#' In place of pls's `RMSEP()` and `R2()`, read `cv`; of `explvar()`, `explained`; of
#' `selectNcomp()`, `recommended`; and of its plots, [mv_plot_validation()] and [mv_plot_biplot()].
#'
#' @section Sources:
#' From chunks, Arrow or a database (see [mv_moments()]), the formula may only list numeric columns,
#' and `segments` is a number or a column's name. A database deals its rows into folds by their
#' values, so its folds differ from those in memory. Moments made with `by` have their groups as
#' folds.
#'
#' @param x Formula such as `y ~ .` or `cbind(y1, y2) ~ a + log(b)`, in which factors become
#'   indicator columns; the data may come before or after it. Or a numeric matrix or data frame of
#'   predictors.
#' @param ncomp Whole number or `NULL`: the components to use. By default it is chosen, from up to
#'   100. If it is given, no more are tried.
#' @param ... Must be empty.
#' @param y Numeric vector, matrix or data frame: the responses, if `x` is a table.
#' @param scale. Flag: whether to give each predictor unit variance. Use it when their units differ.
#'   `scale` works too.
#' @param validation String: `"CV"`, `"LOO"` to leave out each row in turn, or `"none"`.
#' @param segments The folds. A whole number of random ones, which follow [set.seed()]; the name of
#'   a column, or a vector, whose values are held out in turn, as months or patients should be; or a
#'   list of row numbers.
#' @param formula Another name for `x`.
#' @inheritParams mv_pca
#' @return A list of class `c("mv_pcr", "mv_regression")` or `c("mv_pls", "mv_regression")`:
#' \describe{
#'   \item{`ncomp`, `recommended`}{The components in use, and the number that the rule gives.}
#'   \item{`cv`}{A data frame with the held-out `rmse`, its standard error `se`, and `r.squared`,
#'     for each `ncomp` and `response`.}
#'   \item{`explained`}{The cumulative percentage of the predictors' variance, and of each
#'     response's, that the components explain in the fitted rows.}
#'   \item{`projection`, `loadings`, `Yloadings`, `scores`}{The components of the scaled
#'     predictors.}
#'   \item{`observed`, `held_out_predictions`}{For each row, with `ncomp` components.}
#' }
#' @references Dayal, B. S. and MacGregor, J. F. (1997). Improved PLS algorithms. *Journal of
#'   Chemometrics*, 11, 73-85.
#' @seealso [predict.mv_regression()], [mv_plot_validation()]
#' @examples
#' set.seed(1)
#' fit <- mv_pls(price ~ ., mv_example("ames_homes"), scale. = TRUE)
#' fit
#' plot(fit)
#' summary(mv_pcr(cbind(mpg, qsec) ~ ., data = mtcars, ncomp = 3, scale. = TRUE))
#' @export
mv_pcr <- function(x = formula, ncomp = NULL, data = NULL, y = NULL, scale. = FALSE, ...,
                   validation = c("CV", "LOO", "none"), segments = 10, subset = NULL,
                   na.action = NULL, weights = NULL, counts = NULL, formula = NULL) {
  if (opens_with_formula_and_data()) {
    return(call_with_data())
  }
  check_no_dots(...)
  plan <- fold_plan(validation, rlang::enquo(segments), !missing(segments), data, x)
  fit <- regression(
    "pcr", x, ncomp, data, y, scale., plan, {{ subset }}, na.action, {{ weights }}, {{ counts }}
  )
  with_fields(fit, call = match.call())
}

#' @rdname mv_pcr
#' @export
mv_pls <- function(x = formula, ncomp = NULL, data = NULL, y = NULL, scale. = FALSE, ...,
                   validation = c("CV", "LOO", "none"), segments = 10, subset = NULL,
                   na.action = NULL, weights = NULL, counts = NULL, formula = NULL) {
  if (opens_with_formula_and_data()) {
    return(call_with_data())
  }
  check_no_dots(...)
  plan <- fold_plan(validation, rlang::enquo(segments), !missing(segments), data, x)
  fit <- regression(
    "pls", x, ncomp, data, y, scale., plan, {{ subset }}, na.action, {{ weights }}, {{ counts }}
  )
  with_fields(fit, call = match.call())
}

most_tried_components <- 100

regression <- function(method, x, ncomp, data, y, scale., plan, subset, na.action, weights,
                       counts) {
  scale. <- check_flag(scale., "scale.")
  if (all(is.null(y), !inherits(x, "formula"), is.null(data), NROW(ncomp) > 1)) {
    y <- ncomp
    ncomp <- NULL
  }
  if (!is.null(ncomp)) ncomp <- check_count(ncomp, "ncomp", 0)
  if (!is.null(y) && inherits(x, "formula")) fail("argument", "`y` can't be used with a formula.")
  input <- read_input(
    x, data, {{ subset }}, na.action, {{ weights }},
    counts = {{ counts }}, y = y, groups = plan$groups, accepts = c("moments", "source"),
    left = "response", separate = plan$validation != "none", folds = plan$count
  )
  if (is.null(input$blocks)) {
    fail("argument", "Give a formula such as `y ~ .`, or both `x` and `y`.")
  }
  need_rows(input, 3)
  input <- with_folds(input, plan)
  sets <- row_sets(input, scale.)
  most <- min(max(ncomp %||% most_tried_components, 1), sets$most)
  fit <- fitted_set(sets$all, input$blocks, scale., most, method)
  if (isTRUE(ncomp > length(fit$squares))) {
    fail_argument(
      "ncomp", paste("at most", length(fit$squares), "for these predictors and rows"), ncomp
    )
  }
  validated <- if (sets$count > 1) validated_sets(sets, input, scale., length(fit$squares), method)
  new_regression(fit, sets, validated, input, ncomp, method, scale.)
}

#' Components fitted to a set of rows
#' @param set List of the rows' `center`, `weight` and `root`, and that's `unit` and `squares`.
#' @return The result of `cpp_regression()`, with the `center`, `scale` and `column_sd` of the
#'   predictors, the responses' `means`, and each component's `sdev` and `shares` of both.
#' @noRd
fitted_set <- function(set, blocks, scaled, most, method) {
  x <- blocks$x$positions
  y <- blocks$y$positions
  sd <- sqrt(set$squares / max(set$weight - 1, 1e-300)) * set$unit
  varying <- sd > 1e-9 * set$unit
  scale <- ifelse(scaled & varying, sd, 1)[x]
  # The core takes columns near unit size.
  size <- max((sd[x] / scale)[varying[x]], 1e-300)
  response_size <- max(set$unit[y])
  block <- function(j, factors) {
    list(positions = j, factors = factors, squares = set$squares[j] * factors^2)
  }
  predictors <- block(x, varying[x] * set$unit[x] / scale / size)
  responses <- block(y, set$unit[y] / response_size)
  fit <- cpp_regression(set$root, predictors, responses, most, method)
  explained <- rbind(
    colSums(fit$loadings^2) / sum(predictors$squares), fit$responses^2 / responses$squares
  )
  with_fields(
    fit,
    responses = fit$responses * (response_size / size), center = set$center[x], scale = scale,
    means = set$center[y], shares = per_column(explained, fit$squares),
    sdev = size * sqrt(fit$squares / (set$weight - 1)), column_sd = sd[x] / scale
  )
}

# In the data's units. Components past the last add nothing.
slopes_of <- function(projection, responses, scale, ncomp) {
  used <- seq_len(min(ncomp, ncol(projection)))
  tcrossprod(projection[, used, drop = FALSE], responses[, used, drop = FALSE]) / scale
}

new_regression <- function(found, sets, validated, input, ncomp, method, scaled) {
  predictors <- block_input(input, input$blocks$x)
  responses <- column_names(block_input(input, input$blocks$y), "y")
  components <- sprintf("Comp%d", seq_along(found$squares))
  named <- function(x, rows = predictors$names) `dimnames<-`(x, list(rows, components))
  shares <- found$shares
  fit <- list(
    ncomp = ncomp %||% validated$recommended %||% length(components),
    recommended = validated$recommended, cv = cv_table(validated, responses),
    explained = named(100 * shares %*% upper.tri(diag(ncol(shares)), TRUE), c("X", responses)),
    projection = named(found$projection), loadings = named(found$loadings),
    Yloadings = named(found$responses, responses),
    center = setNames(found$center, predictors$names),
    scale = if (scaled) setNames(found$scale, predictors$names) else FALSE,
    Ymeans = setNames(found$means, responses), sdev = found$sdev, column_sd = found$column_sd,
    n.obs = sets$moments$n, folds = if (!is.null(validated)) sets$count
  )
  if (has_rows(input)) {
    fit$scores <- project_rows(predictors, fit$center, fit$projection / found$scale)
    observed <- input_values(input, input$blocks$y$positions)
    by_row <- function(x) pad_rows(`dimnames<-`(x, list(used_row_names(input), responses)), input)
    fit$observed <- by_row(observed)
    if (!is.null(validated)) {
      fit$held_out_predictions <- by_row(
        held_out_predictions(validated$fits, predictors, fit$ncomp)
      )
    }
  }
  fit$response_terms <- input$blocks$y$terms
  fields <- fit_fields(predictors, choose_moments(sets$moments, input$blocks$x$positions))
  structure(c(fit[lengths(fit) > 0], fields), class = c(paste0("mv_", method), "mv_regression"))
}
