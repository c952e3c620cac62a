# New data for an existing fit.

#' The fit's columns, in the fit's order
#' @param newdata Matrix, data frame, or named vector for one row.
#' @param variables Character vector, or `NULL` if the fit has no column names.
#' @param p Integer: the number of variables.
#' @param terms A `terms` object or `NULL`.
#' @param arg String: what to call `newdata` in errors.
#' @noRd
matching_table <- function(newdata, variables, p, terms = NULL, arg = "newdata") {
  if (is.numeric(newdata) && is.null(dim(newdata)) && p > 1) newdata <- t(newdata)
  if (!is.null(terms)) newdata <- formula_new_data(terms, newdata)
  if (is.data.frame(newdata) && !is.null(variables)) newdata <- wanted_columns(newdata, variables)
  table <- if (is_table(newdata)) newdata else read_columns(newdata, arg, TRUE)
  if (!is.null(variables) && (p > 1 || !is.null(table$names))) {
    if (identical(variables, table$names)) {
      return(table)
    }
    need_columns(variables, table$names)
    return(choose_columns(table, match(variables, table$names)))
  }
  if (table$p != p) {
    fail(
      "columns", paste0(tick(arg), " must have ", count_of(p, "numeric column"), "."),
      x = paste0("It has ", table$p, ".")
    )
  }
  if (!is.null(table$names) && !identical(table$names, paste0("V", seq_len(p)))) {
    fail(
      "columns", paste0("The fit has no column names to match those of ", tick(arg), " with."),
      i = "Refit on named columns, or pass an unnamed matrix with the columns in the same order."
    )
  }
  table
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

need_columns <- function(wanted, present) {
  absent <- wanted[!wanted %in% present]
  if (length(absent) > 0) {
    fail(
      "columns", "The data lacks numeric columns that the fit uses.",
      x = paste0("Not found: ", name_list(absent), "."),
      i = if (is.null(present)) "Columns are matched by name, and these have none.",
      columns = absent
    )
  }
}

#' (X - center) weights
#' @param table The data, from `as_table()` or `matching_table()`.
#' @param center Numeric vector, or `FALSE`.
#' @param weights Numeric matrix, in the data's units, with the scores' names on its columns.
#' @noRd
project_table <- function(table, center, weights) {
  if (is.logical(center)) center <- numeric(table$p)
  names <- list(used_row_names(table), dimnames(weights)[[2]])
  pad_rows(cpp_project(table, center, weights, names), table)
}

project_new <- function(newdata, center, weights, terms) {
  sound_center <- isFALSE(center) || (is.double(center) && length(center) == NROW(weights))
  if (!is.matrix(weights) || !is.double(weights) || !sound_center) fail_damaged()
  if (is_lazy(newdata) || is_sparse(newdata)) {
    if (!is.null(terms) && !identical(attr(terms, "per_row"), rownames(weights))) {
      fail("argument", "A formula with terms or factors can score only a data frame.")
    }
    center <- rep_len(center + 0, nrow(weights))
    return((if (is_lazy(newdata)) lazy_scores else sparse_scores)(newdata, center, weights))
  }
  table <- matching_table(newdata, rownames(weights), nrow(weights), terms)
  scores <- project_table(table, center, weights)
  # Any value that is not finite reaches every score of its row.
  lost <- if (ncol(scores) > 0) cpp_not_finite_rows(scores)
  if (length(lost) > 0) {
    fail_not_finite(keep_rows(table, lost, FALSE), allow_missing = TRUE)
    scores[lost, ] <- NA
  }
  scores
}
