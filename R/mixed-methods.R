#' Use an FAMD, MCA or CA
#'
#' `print()` shows the eigenvalues and how each variable relates to the components. `summary()` adds
#' the categories that make each component, and `predict()` places new rows.
#'
#' @param object,x A fit from [mv_famd()], [mv_mca()] or [mv_ca()]; for `print()`, also its summary.
#' @param newdata Data frame with the fit's columns. Levels are matched by name, and one that the
#'   fit has not seen is an error that names it. A missing value gives `NA`, unless the fit has a
#'   level for it. For a lazy dplyr table the engine is asked for its levels, and the scores are a
#'   lazy table. For a CA, a table of counts with the fit's columns.
#' @param digits Whole number: significant digits to print.
#' @param ... Must be empty.
#' @return `predict()` gives a matrix of coordinates. `summary()` gives the fit with `importance`,
#'   the table of eigenvalues, and `rows`, with each row's `coord`, `contrib` and `cos2`.
#' @examples
#' fit <- mv_famd(iris[-1, ], rank. = 3)
#' summary(fit)
#' predict(fit, iris[1, ])
#' generics::tidy(fit, "categories")
#' @export
summary.mv_famd <- function(object, ...) {
  check_no_dots(...)
  fit <- checked_fit(object)
  result <- c(fit, list(
    importance = mixed_importance(fit), rows = if (!is.null(fit[["x"]])) row_figures(fit),
    kind = class(fit)[1]
  ))
  structure(result, class = "summary.mv_famd")
}

#' @rdname summary.mv_famd
#' @export
summary.mv_ca <- summary.mv_famd

mixed_importance <- function(fit) {
  share <- variance_share(fit)
  table <- rbind(
    Eigenvalue = fit$sdev^2, "Share (%)" = 100 * share, "Cumulative (%)" = 100 * cumsum(share),
    "Adjusted share (%)" = if (!is.null(fit$adjusted)) 100 * fit$adjusted
  )
  `colnames<-`(table, paste0("PC", seq_along(share)))
}

#' @rdname summary.mv_famd
#' @export
print.mv_famd <- function(x, digits = 3, ...) {
  print_mixed(checked_fit(x), class(x)[1], digits)
  invisible(x)
}

#' @rdname summary.mv_famd
#' @export
print.mv_ca <- print.mv_famd

print_mixed <- function(fit, kind, digits) {
  if (kind == "mv_ca") {
    cat_ca_heading(fit)
  } else {
    title <- if (kind == "mv_mca") "Multiple correspondence analysis" else "Mixed components"
    cat_heading(title, nrow(fit$variables$coord), fit)
    if (length(fit$coding) > 0) cat_wrapped(paste0(
      "They include ", count_of(nrow(fit$categories$coord), "level"), " of ",
      count_of(length(fit$coding), "categorical variable"), "."
    ))
  }
  shown <- seq_len(min(ncol(fit$rotation), 8))
  table <- mixed_importance(fit)[, shown, drop = FALSE]
  text <- formatC(table, 1, format = "f")
  text[1, ] <- formatC(table[1, ], digits, format = "fg", flag = "#")
  cat("\n")
  print(text, quote = FALSE, right = TRUE)
  writeLines(as.character(first_of(shown, length(fit$sdev))))
  if (kind == "mv_ca") {
    cat("\nCoordinates of the columns:\n")
    print_decimals(fit$categories$coord[, shown, drop = FALSE], digits, "categories")
  } else {
    cat("\nShare of each variable that a component carries:\n")
    print_decimals(fit$variables$coord[, shown, drop = FALSE], digits - 1, "variables")
  }
}

#' @rdname summary.mv_famd
#' @export
print.summary.mv_famd <- function(x, digits = 3, ...) {
  print_mixed(x, x$kind, digits)
  cat("\nWhat makes each component, with its contribution:\n")
  for (component in utils::head(colnames(x$rotation), 8)) {
    weights <- sort(x$rotation[, component], decreasing = TRUE)
    end <- function(weights) {
      weights <- utils::head(weights[weights > 0 & weights^2 >= 1 / nrow(x$rotation)], 4)
      shares <- percent(weights^2, 0)
      toString(paste0(short_names(names(weights), 40), " (", shares, ")", recycle0 = TRUE))
    }
    ends <- c(high = end(weights), low = end(-rev(weights)))
    for (side in names(ends)[nzchar(ends)]) {
      cat_wrapped(paste0(component, " ", side, ": ", ends[[side]]), indent = 2, exdent = 6)
    }
  }
  invisible(x)
}

#' @rdname summary.mv_famd
#' @export
predict.mv_famd <- function(object, newdata = NULL, ...) {
  check_no_dots(...)
  fit <- checked_fit(object)
  if (is.null(newdata)) {
    return(stored_scores(fit[["x"]], "`retx = TRUE`"))
  }
  if (is_lazy(newdata)) lazy_mixed_scores(fit, newdata) else score_new_mixed(fit, newdata)$x
}

score_new_mixed <- function(fit, newdata, arg = "newdata") {
  numbers <- number_names(rownames(fit$rotation), fit$categories)
  input <- read_new_mixed(fit, newdata, numbers, names(fit$coding), arg)
  if (input$p > 0) check_not_scaled(input, fit$center[numbers])
  rows <- mixed_scores(fit, input, input$row_names)
  with_fields(rows, x = missing_where_lost(rows$x, input))
}

#' @export
checked_fit.mv_famd <- function(fit) {
  fit <- NextMethod()
  p <- nrow(fit$rotation)
  for (field in c("center", "scale")) need_numbers(fit[[field]], p)
  need_numbers(fit$adjusted, length(fit$sdev), optional = TRUE)
  check_categories(fit)
  levels <- p - nrow(fit$categories$coord) + seq_len(nrow(fit$categories$coord))
  if (!is.list(fit$coding) || !is.list(fit$variables) || !setequal(unlist(fit$coding), levels)) {
    fail_damaged()
  }
  need_numbers(fit$variables$coord, c(NA, ncol(fit$rotation)))
  fit
}

#' @export
checked_fit.mv_ca <- function(fit) check_categories(NextMethod())

check_categories <- function(fit) {
  if (!is.list(fit$categories) || !is_number(fit$dimensions)) fail_damaged()
  for (field in c("coord", "contrib")) {
    need_numbers(fit$categories[[field]], c(length(fit$categories$level), ncol(fit$rotation)))
  }
  fit
}

refuse_mixed <- function(fit, what) {
  if (is_mixed(fit)) {
    fail(
      "argument", paste(what, "needs a fit of numbers alone, and this one has categories."),
      i = "To go on from its components, pass `predict(fit)`."
    )
  }
}
