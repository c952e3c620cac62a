# New data for an existing fit.

#' The fit's columns, in the fit's order
#' @param fit List with the fields of `column_fields()`, or `NULL`.
#' @param newdata Matrix, data frame, or named vector for one row.
#' @param variables Character vector, or `NULL` if the fit has no column names.
#' @param p Integer: the number of variables.
#' @param arg String: what to call `newdata` in errors.
#' @noRd
read_new <- function(fit, newdata, variables, p = length(variables), arg = "newdata") {
  newdata <- through_pca(newdata, fit$pca)
  if (is.numeric(newdata) && is.null(dim(newdata)) && p > 1) newdata <- t(newdata)
  newdata <- if (is.null(fit$terms)) {
    coded_items(newdata, fit$items)
  } else {
    formula_new_data(fit$terms, newdata, fit$items)
  }
  if (is.data.frame(newdata) && !is.null(variables)) newdata <- wanted_columns(newdata, variables)
  input <- matching_columns(read_columns(newdata, arg, quiet = TRUE), variables, p, arg)
  check_same_scale(input, fit$prescaled, arg)
  input
}

# New rows for a fit that was made on scores may be scores, which have names such as PC1, or data.
through_pca <- function(newdata, pca) {
  if (is.null(pca) || all(score_names(pca) %in% colnames(newdata))) {
    return(newdata)
  }
  if (is.null(colnames(newdata)) && identical(ncol(newdata), length(score_names(pca)))) {
    fail(
      "columns", "Without column names, `newdata` could be data or scores.",
      i = "Name scores PC1, PC2 and so on, or pass data as a data frame."
    )
  }
  predict(pca, newdata)
}

matching_columns <- function(input, variables, p, arg) {
  if (!is.null(variables) && (p > 1 || !is.null(input$names))) {
    need_columns(variables, input$names)
    return(choose_columns(input, match(variables, input$names)))
  }
  if (input$p != p) {
    fail(
      "columns", paste0(tick(arg), " must have ", count_of(p, "numeric column"), "."),
      x = paste0("It has ", input$p, ".")
    )
  }
  if (!is.null(input$names) && !identical(input$names, paste0("V", seq_len(p)))) {
    fail(
      "columns", paste0("The fit has no column names to match those of ", tick(arg), " with."),
      i = "Refit on named columns, or pass an unnamed matrix with the columns in the same order."
    )
  }
  input
}

# Columns that the fit does not use may hold anything.
wanted_columns <- function(frame, variables) {
  columns <- unclass(frame)
  names(columns) <- fill_blank_names(names(columns) %||% character(length(columns)))
  wanted <- names(columns) %in% variables
  if (sum(wanted) < length(variables)) wanted <- wanted | vapply(columns, is.matrix, NA)
  if (!any(wanted)) need_columns(variables, character())
  structure(columns[wanted], class = "data.frame", row.names = .row_names_info(frame, 0L))
}

need_columns <- function(wanted, present, user = "the fit uses") {
  absent <- unname(wanted[!wanted %in% present])
  if (length(absent) > 0) {
    fail(
      "columns", paste0("The data lacks columns that ", user, "."),
      x = paste0("Not found, or not of the right type: ", name_list(absent), "."),
      i = if (is.null(present)) "Columns are matched by name, and these have none.",
      columns = absent
    )
  }
}

#' (X - center) weights, with a row for each row of the results
#' @param input List from `new_input()`.
#' @param center Numeric vector, or `FALSE`.
#' @param weights Numeric matrix, in the data's units, with the scores' names on its columns.
#' @noRd
project_rows <- function(input, center, weights) {
  if (is.logical(center)) center <- numeric(input$p)
  names <- list(used_row_names(input), dimnames(weights)[[2]])
  pad_rows(cpp_project(input, center, weights, names), input)
}

# The same for new data of any kind. `fit` is as for read_new(), and `offset` is added to each row.
project_new <- function(fit, newdata, center, weights, offset = NULL) {
  sound_center <- isFALSE(center) || (is.double(center) && length(center) == NROW(weights))
  if (!is.matrix(weights) || !is.double(weights) || !sound_center) fail_damaged()
  newdata <- through_pca(newdata, fit$pca)
  if (is_lazy(newdata) || is_sparse(newdata)) {
    return(project_in_place(fit, newdata, center, weights, offset))
  }
  input <- read_new(fit, newdata, rownames(weights), nrow(weights))
  check_not_scaled(input, center)
  input <- latent_rows(input, fit$latent)
  plus_row(missing_where_lost(project_rows(input, center, weights), input), offset)
}

# For a table in a database, or a sparse matrix, neither of which is read into an input.
project_in_place <- function(fit, newdata, center, weights, offset) {
  plain <- is.null(fit$terms) || identical(attr(fit$terms, "per_row"), rownames(weights))
  if (!plain || !is.null(fit$items) || any(lengths(fit$latent$margins) > 0)) {
    fail_needs_frame()
  }
  center <- rep_len(center + 0, nrow(weights))
  if (is_lazy(newdata)) {
    return(lazy_scores(newdata, center, weights, fit$prescaled, offset = offset))
  }
  plus_row(sparse_scores(newdata, center, weights, fit$prescaled), offset)
}

plus_row <- function(x, row) if (is.null(row)) x else x + down_columns(x, row)

fail_needs_frame <- function() {
  fail("argument", "A fit with formula terms, factors or ranks can score only a data frame.")
}

# Any value that is not finite reaches every score of its row.
missing_where_lost <- function(scores, input) {
  lost <- if (ncol(scores) > 0) cpp_not_finite_rows(scores)
  if (length(lost) > 0) {
    fail_not_finite(keep_rows(input, lost), allow_missing = TRUE)
    scores[lost, ] <- NA
  }
  scores
}
