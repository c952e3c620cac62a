#' Weights, variates and summary of a canonical correlation analysis
#'
#' @param object,x A fit from [mv_cca()]; for `print()`, also its summary.
#' @param newdata Numeric matrix or data frame with the columns of one block or of both, or a list
#'   with elements `x` and `y`. If left out, the fit's own variates are returned.
#' @param digits Whole number: significant digits to print.
#' @param ... Must be empty.
#' @return `coef()` gives `list(x, y)`: the weights, in the data's units, of variates with unit
#'   variance. `predict()` gives `list(x, y)` of those variates, with `NULL` for a block that
#'   `newdata` does not hold. `summary()` gives a list of `cor` (held out for a ridge), `weights`,
#'   `structure`, and `cross`, the correlations of each variable with the other block's variates. It
#'   also has `redundancy`, the share of a block's variance that the other block's variate explains,
#'   and `tests`; see [mv_cca_tests].
#' @examples
#' fit <- mv_cca(mpg + qsec ~ wt + hp + disp, data = mtcars[1:28, ])
#' coef(fit)
#' predict(fit, mtcars[29:32, ])
#' summary(fit)$cross
#' @export
coef.mv_cca <- function(object, ...) {
  check_no_dots(...)
  checked_fit(object)
  coefs <- list(x = object$xcoef, y = object$ycoef)
  lapply(coefs, unit_variance_weights, paste0("CV", seq_along(object$cor)), object$n.obs)
}

#' @rdname coef.mv_cca
#' @export
predict.mv_cca <- function(object, newdata = NULL, ...) {
  check_no_dots(...)
  checked_fit(object)
  if (is.null(newdata)) {
    return(list(x = stored_scores(object$xscores, "`retx = TRUE`"), y = object$yscores))
  }
  weights <- coef(object)
  if (!is.list(newdata) || is.object(newdata)) newdata <- split_blocks(newdata, object, weights)
  if (is.null(newdata[["x"]]) && is.null(newdata[["y"]])) {
    fail_argument("newdata", "a table, or a list with `x` or `y`", newdata)
  }
  lapply(c(x = "x", y = "y"), function(side) {
    if (!is.null(newdata[[side]])) {
      center <- known_center(list(center = object[[paste0(side, "center")]]))
      project_new(block_fields(object, side), newdata[[side]], center, weights[[side]])
    }
  })
}

block_fields <- function(fit, side) {
  lapply(c(
    terms = "terms", items = "items", pca = "pca", latent = "latent", prescaled = "prescaled"
  ), function(name) {
    if (!is.list(fit[[name]] %||% list())) fail_damaged()
    fit[[name]][[side]]
  })
}

#' @export
checked_fit.mv_cca <- function(fit) {
  pairs <- max(length(fit$cor), 1)
  need_numbers(fit$cor, pairs)
  if (!is_number(fit$n.obs) && !identical(fit$n.obs, NA)) fail_damaged()
  for (side in c("x", "y")) {
    field <- function(name) fit[[paste0(side, name)]]
    need_numbers(field("coef"), c(NA, max(NCOL(field("coef")), pairs)))
    need_numbers(field("structure"), c(nrow(field("coef")), pairs))
    need_numbers(field("scores"), c(NROW(fit$xscores), pairs), optional = is.null(fit$xscores))
  }
  fit
}

# A block is scored if any of its columns is there, so that a missing one is reported.
split_blocks <- function(newdata, fit, weights) {
  needs <- lapply(c(x = "x", y = "y"), function(side) {
    block <- block_fields(fit, side)
    attr(block$pca$terms %||% block$terms, "per_row") %||%
      rownames(block$pca$rotation %||% weights[[side]])
  })
  if (any(lengths(needs) == 0) || (is.null(fit$terms) && any(needs$x %in% needs$y))) {
    fail(
      "columns", "The fit's column names do not tell its two blocks apart.",
      i = "Pass `newdata = list(x = , y = )`."
    )
  }
  present <- colnames(newdata) %||% names(newdata)
  held <- vapply(needs, function(names) any(names %in% present), NA)
  if (!any(held)) need_columns(unlist(needs, use.names = FALSE), present)
  list(x = newdata, y = newdata)[held]
}

#' @rdname coef.mv_cca
#' @export
summary.mv_cca <- function(object, ...) {
  check_no_dots(...)
  checked_fit(object)
  structure <- list(x = object$xstructure, y = object$ystructure)
  result <- list(
    cor = setNames(headline_cor(object), colnames(structure$x)), test = object$test,
    weights = coef(object),
    structure = structure,
    cross = if (is.null(object$ridge)) {
      lapply(structure, function(r) r * rep(object$cor, each = nrow(r)))
    },
    redundancy = if (is.null(object$ridge)) {
      lapply(structure, function(r) colMeans(r^2, na.rm = TRUE) * object$cor^2)
    },
    tests = cca_tests(object), ridge = object$ridge$penalty, n.obs = object$n.obs,
    na.action = object$na.action, estimator = object$estimator
  )
  class(result) <- "summary.mv_cca"
  result
}

#' @rdname coef.mv_cca
#' @export
print.mv_cca <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  cat_canonical(summary(x), digits)
  invisible(x)
}

#' @rdname coef.mv_cca
#' @export
print.summary.mv_cca <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  cat_canonical(x, digits)
  for (side in c("x", "y")) {
    cat("\nCorrelations of the", side, "variables with their variates:\n")
    print_decimals(x$structure[[side]], 3, "structure")
  }
  if (!is.null(x$redundancy)) {
    cat("\nRedundancy:\n")
    print_decimals(do.call(rbind, x$redundancy), 3, "redundancy")
  }
  if (!is.null(x$tests)) {
    cat_wrapped(c("", paste0(
      "Tests that a pair and all later ones have no correlation (",
      x$test$name %||% "Wilks' lambda", "):"
    )))
    shown <- c(
      if (is.null(x$test)) "wilks" else "pillai", "F", "df1", "df2", "p.value", "p.permutation"
    )
    print_corner(x$tests[intersect(shown, names(x$tests))], digits, "tests")
  } else if (!is.null(x$test$lacking)) {
    cat_wrapped(c("", paste0("There is no test: ", x$test$lacking, ".")))
  }
  invisible(x)
}

# A ridge can fit noise perfectly, so its figures are held out. Format 1 has none.
headline_cor <- function(fit) {
  if (is.null(fit$ridge)) fit$cor else fit$ridge[["cor"]] %||% (NA * fit$cor)
}

cca_variables <- function(fit) {
  make.unique(c(row_labels(fit$xcoef, "x"), row_labels(fit$ycoef, "y")))
}

cat_canonical <- function(summary, digits) {
  sizes <- vapply(summary$weights, nrow, 0L)
  cat_heading("Canonical correlations", sum(sizes), summary)
  if (!is.null(summary$ridge)) cat("Ridge penalties:", signif(summary$ridge, 3), "\n")
  cat("\n")
  if (!is.null(summary$ridge)) cat_wrapped(held_out_note(summary$cor, summary$n.obs))
  print_corner(summary$cor, digits)
  for (side in c("x", "y")) {
    cat("\nWeights of the", side, "variables, for variates of unit variance:\n")
    print_corner(summary$weights[[side]], digits, paste0(side, "coef"))
  }
}
