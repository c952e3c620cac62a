#' Use a regression on components
#'
#' @param object,x A fit from [mv_pcr()] or [mv_pls()]; for `print()`, also its summary.
#' @param newdata Numeric matrix or data frame with the fit's predictors; see [mv_input]. A lazy
#'   table gives a lazy table, in which a prediction is named `.fitted`, or `.fitted_` and its
#'   response.
#' @param ncomp Whole number: how many components to use, from 0 to as many as were tried.
#' @param type String: `"response"` or `"scores"`.
#' @param intercept Flag: whether to give the intercept first.
#' @param digits Whole number: significant digits to print.
#' @param ... Must be empty.
#' @return `coef()`, `predict()`, `fitted()` and `residuals()` give a vector, or a matrix with a
#'   column for each of several responses. All are in the data's units, also for a scaled fit, where
#'   pls gives coefficients of the scaled columns. `summary()` prints the errors and the variance
#'   explained for each number of components.
#'
#'   `tidy()` gives each `term`, its `estimate` and that `standardised` by the term's standard
#'   deviation. `glance()` gives each response's held-out figures. `augment()` adds `.fitted` and,
#'   for the fitted rows, `.resid` and `.held_out`.
#' @examples
#' set.seed(1)
#' fit <- mv_pls(mpg ~ ., mtcars[-(1:3), ], scale. = TRUE)
#' predict(fit, mtcars[1:3, ])
#' coef(fit, ncomp = 2, intercept = TRUE)
#' generics::glance(fit)
#' @export
predict.mv_regression <- function(object, newdata = NULL, ncomp = object$ncomp,
                                  type = c("response", "scores"), ...) {
  check_no_dots(...)
  fit <- checked_fit(object)
  ncomp <- check_count(ncomp, "ncomp", 0, ncol(fit$projection))
  # A formula's one matrix of predictors may come by itself.
  term <- all.vars(delete.response(fit$terms %||% terms(~1)))
  if (is.matrix(newdata) && length(term) == 1 && !term %in% colnames(newdata)) {
    newdata <- setNames(data.frame(I(newdata)), term)
  }
  if (check_choice(type, c("response", "scores"), "type") == "scores") {
    return(regression_scores(fit, newdata, ncomp))
  }
  found <- predictions(fit, newdata, ncomp)
  if (is_lazy(found)) found else one_or_many(found)
}

one_or_many <- function(x) if (ncol(x) == 1) setNames(x[, 1], rownames(x)) else x

regression_scores <- function(fit, newdata, ncomp = ncol(fit$projection)) {
  if (is.null(newdata)) {
    return(leading(stored_scores(fit$scores, "its rows"), ncomp))
  }
  scale <- known_scale(fit, nrow(fit$projection))
  project_new(fit, newdata, fit$center, leading(fit$projection, ncomp) / scale)
}

regression_slopes <- function(fit, ncomp) {
  slopes_of(fit$projection, fit$Yloadings, known_scale(fit, nrow(fit$projection)), ncomp)
}

predictions <- function(fit, newdata, ncomp = fit$ncomp) {
  if (is.null(newdata)) {
    scores <- regression_scores(fit, NULL, max(ncomp, 1))
    return(
      plus_row(tcrossprod(scores, leading(fit$Yloadings, ncol(scores)) * (ncomp > 0)), fit$Ymeans)
    )
  }
  slopes <- regression_slopes(fit, ncomp)
  if (is_lazy(newdata)) colnames(slopes) <- by_response(".fitted", fit)
  project_new(fit, newdata, fit$center, slopes, fit$Ymeans)
}

by_response <- function(stem, fit) {
  if (length(fit$Ymeans) == 1) stem else paste0(stem, "_", names(fit$Ymeans))
}

#' @rdname predict.mv_regression
#' @export
coef.mv_regression <- function(object, ncomp = object$ncomp, intercept = FALSE, ...) {
  check_no_dots(...)
  one_or_many(coefficient_matrix(checked_fit(object), ncomp, check_flag(intercept, "intercept")))
}

coefficient_matrix <- function(fit, ncomp, intercept) {
  slopes <- regression_slopes(fit, check_count(ncomp, "ncomp", 0, ncol(fit$projection)))
  rownames(slopes) <- row_labels(slopes)
  if (intercept) rbind("(Intercept)" = fit$Ymeans - drop(fit$center %*% slopes), slopes) else slopes
}

#' @rdname predict.mv_regression
#' @export
fitted.mv_regression <- function(object, ncomp = object$ncomp, ...) {
  check_no_dots(...)
  predict(object, ncomp = ncomp)
}

#' @rdname predict.mv_regression
#' @export
residuals.mv_regression <- function(object, ncomp = object$ncomp, ...) {
  check_no_dots(...)
  fitted <- predict(object, ncomp = ncomp)
  one_or_many(object$observed) - fitted
}

#' @export
checked_fit.mv_regression <- function(fit) {
  k <- max(length(fit$sdev), 1)
  need_numbers(fit$projection, c(length(fit$center), k))
  need_numbers(fit$center, nrow(fit$projection))
  need_numbers(fit$loadings, dim(fit$projection))
  need_numbers(fit$Yloadings, c(length(fit$Ymeans), k))
  need_numbers(fit$Ymeans, nrow(fit$Yloadings))
  need_numbers(fit$explained, c(length(fit$Ymeans) + 1, k))
  need_numbers(fit$scores, c(NROW(fit$observed), k), optional = TRUE)
  for (field in c("observed", "held_out_predictions")) {
    need_numbers(fit[[field]], c(NROW(fit$scores), length(fit$Ymeans)), optional = TRUE)
  }
  if (!is_number(fit$ncomp) || !fit$ncomp %in% 0:k) fail_damaged()
  if (!is.null(fit$cv) && !(is.data.frame(fit$cv) && is.numeric(fit$cv$rmse))) fail_damaged()
  fit
}

#' @rdname predict.mv_regression
#' @export
print.mv_regression <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  cat_regression(checked_fit(x), class(x)[1])
  if (x$ncomp > 0) {
    cat("\nCoefficients, in the data's units:\n")
    print_corner(coefficient_matrix(x, x$ncomp, TRUE), digits, rows = 20, where = "`coef()`")
  }
  invisible(x)
}

cat_regression <- function(fit, kind) {
  title <- if (kind == "mv_pls") "Partial least squares" else "Principal-component regression"
  cat_heading(title, nrow(fit$projection), fit, if (!isFALSE(fit$scale)) "scaled")
  cat("\n")
  if (is.null(fit$cv)) {
    cat_wrapped(paste0("It uses ", count_of(fit$ncomp, "component"), ", and was not validated."))
    return()
  }
  used <- fit$cv[fit$cv$ncomp == fit$ncomp, ]
  none <- fit$cv$rmse[fit$cv$ncomp == 0]
  lines <- sprintf(
    paste(
      "Held out in %s, %s has an error (RMSE) of %s and an R-squared of %.3f.",
      "Its mean alone has an error of %s."
    ),
    count_of(fit$folds, "fold"), tick(used$response), plain_number(used$rmse), used$r.squared,
    plain_number(none)
  )
  cat_wrapped(utils::head(lines, 10), exdent = 2)
  worth <- if (fit$recommended == 0) {
    "none clearly beats the mean"
  } else {
    paste(fit$recommended, "is the fewest within a standard error of the best")
  }
  cat_wrapped(paste0(
    "It uses ", if (fit$ncomp == 0) "no component" else count_of(fit$ncomp, "component"),
    ". Of up to ",
    ncol(fit$projection), ", ", worth, ".",
    if (fit$ncomp == ncol(fit$projection) && fit$ncomp < min(nrow(fit$projection), fit$n.obs / 2)) {
      " More were not tried, and may do better."
    }
  ))
}

#' @rdname predict.mv_regression
#' @export
summary.mv_regression <- function(object, ...) {
  check_no_dots(...)
  result <- c(unclass(checked_fit(object)), kind = class(object)[1])
  result[c("scores", "observed", "held_out_predictions", "labels")] <- NULL
  structure(result, class = "summary.mv_regression")
}

#' @rdname predict.mv_regression
#' @export
print.summary.mv_regression <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  cat_regression(x, x$kind)
  if (!is.null(x$cv)) {
    cat("\nHeld-out error (RMSE), by the number of components:\n")
    errors <- matrix(
      x$cv$rmse, length(x$Ymeans), byrow = TRUE,
      dimnames = list(names(x$Ymeans), unique(x$cv$ncomp))
    )
    print_corner(errors, digits, "cv")
  }
  cat("\nPercent of the variance explained in the fitted rows:\n")
  print_decimals(`colnames<-`(x$explained, seq_len(ncol(x$explained))), 2, "explained")
  invisible(x)
}

#' @export
axes_of.mv_regression <- function(fit, data) {
  share <- diff(c(0, fit$explained[1, ])) / 100
  list(
    names = colnames(fit$projection), share = unname(share),
    scores = if (is.null(data)) fit$scores else regression_scores(fit, data),
    correlations = per_column(fit$loadings, fit$sdev) /
      ifelse(fit$column_sd > 0, fit$column_sd, NA),
    arrows = fit$loadings, noun = "component", arrow_noun = "Loading"
  )
}

#' @rdname predict.mv_regression
#' @method tidy mv_regression
#' @rawNamespace S3method(generics::tidy, mv_regression)
tidy.mv_regression <- function(x, ncomp = x$ncomp, ...) {
  check_no_dots(...)
  estimates <- coefficient_matrix(checked_fit(x), ncomp, TRUE)
  sd <- c(NA, x$column_sd * known_scale(x, nrow(x$projection)))
  new_tidy(
    response = rep(names(x$Ymeans), each = nrow(estimates)),
    term = rep(rownames(estimates), ncol(estimates)), estimate = c(estimates),
    standardised = c(estimates * sd)
  )
}

#' @rdname predict.mv_regression
#' @method glance mv_regression
#' @rawNamespace S3method(generics::glance, mv_regression)
glance.mv_regression <- function(x, ...) {
  check_no_dots(...)
  used <- checked_fit(x)$cv[x$cv$ncomp == x$ncomp, ]
  each <- function(value) rep_len(value %||% NA_real_, length(x$Ymeans))
  new_tidy(
    response = names(x$Ymeans), ncomp = each(x$ncomp), rmse = each(used$rmse),
    r.squared = each(used$r.squared), nobs = each(x$n.obs)
  )
}

#' @rdname predict.mv_regression
#' @param data Data frame or `NULL`: the data that was fitted, as in [mv_tidy].
#' @method augment mv_regression
#' @rawNamespace S3method(generics::augment, mv_regression)
augment.mv_regression <- function(x, data = NULL, newdata = NULL, ...) {
  check_no_dots(...)
  fit <- checked_fit(x)
  results <- function(rows) {
    fitted <- predictions(fit, rows)
    own <- if (is.null(rows)) {
      list(.resid = fit$observed - fitted, .held_out = fit$held_out_predictions)
    }
    parts <- Filter(Negate(is.null), c(list(.fitted = fitted), own))
    columns <- Map(
      function(part, stem) matrix_columns(part, by_response(stem, fit)), parts, names(parts)
    )
    # Rows with the same predictors differ in their responses.
    responses <- if (!is.null(fit$response_terms) && is.null(newdata) && !is.null(fit$scores)) {
      if (is.null(rows)) {
        fit$observed
      } else {
        input_values(read_new(list(terms = fit$response_terms), rows, names(fit$Ymeans)))
      }
    }
    list(
      columns = do.call(c, unname(columns)), row_names = rownames(fitted),
      keys = cbind(regression_scores(fit, rows), unname(responses))
    )
  }
  augmented(fit, data, newdata, results, !is.null(fit$scores))
}
