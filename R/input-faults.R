# Values that no method can use. They show in the moments, and only then are the rows searched.

check_range <- function(sd, input) {
  sound <- is.finite(sd) & sd < 1e290 & (sd > 1e-290 | sd == 0)
  if (!all(sound)) {
    if (is.null(input$sparse)) fail_not_finite(input, which(!sound))
    check_sparse_finite(input$sparse, column_names(input))
    fail_range(column_names(input)[!sound])
  }
}

#' @param input List from `new_input()`.
#' @param suspects Integer vector: the columns that gave a result that is not finite.
#' @param allow_missing Flag: whether only infinite values are at fault.
#' @noRd
fail_not_finite <- function(input, suspects = seq_len(input$p), allow_missing = FALSE) {
  report <- function(test, kind) {
    rows <- lapply(suspects, function(j) which(test(input_values(input, j))))
    if (any(lengths(rows) > 0)) {
      fail_cells(input, setNames(rows, column_names(input)[suspects]), kind)
    }
  }
  if (!allow_missing) report(is.na, "missing")
  report(is.infinite, "infinite")
  if (!allow_missing) fail_range(column_names(input)[suspects])
}

cell_cures <- c(
  missing = "Drop those rows with `na.action = na.omit`.",
  infinite = "Look for a division by zero or the log of zero."
)

# `rows` lists, for each named column, the rows in use that are "missing" or "infinite".
fail_cells <- function(input, rows, kind) {
  rows <- rows[lengths(rows) > 0]
  lines <- vapply(utils::head(rows, 5), function(found) {
    first <- (input$rows[found[1]] %||% found[1]) + input$skipped
    sprintf(" has %s, first in row %.0f.", count_of(length(found), paste(kind, "value")), first)
  }, "")
  fail(
    kind, paste("The data has", kind, "values."),
    faults(paste0(tick(names(lines)), lines), length(rows)),
    i = cell_cures[[kind]], columns = names(rows)
  )
}

# For a source, where the rows are no longer at hand. `counts` is named by column.
fail_missing_counts <- function(counts) {
  counts <- counts[counts > 0]
  lines <- paste0(tick(names(counts)), " has ", vapply(counts, count_of, "", "missing value"), ".")
  fail(
    "missing", "The data has missing values.", faults(lines),
    i = cell_cures[["missing"]], columns = names(counts)
  )
}

fail_range <- function(names, bounds = "1e-290 to 1e290") {
  fail(
    "range", "Some columns are too large or too small for double precision.",
    x = paste0("The standard deviation of ", name_list(names), " is outside ", bounds, "."),
    i = "Change their units.", columns = names
  )
}

# A column that varies only in its last bit, as 0.3 and 0.1 + 0.2 do, is constant too.
is_constant <- function(moments) {
  moments$sd <= pmax(.Machine$double.eps * abs(moments$center), 0, na.rm = TRUE)
}

check_varying <- function(moments, input = NULL, hint = "Drop them.") {
  constant <- which(is_constant(moments))
  if (length(constant) == 0) {
    return()
  }
  names <- moment_names(moments)[constant]
  elsewhere <- logical(length(constant))
  if (has_rows(input) && !is.null(input$rows)) {
    whole <- column_statistics(
      choose_columns(with_fields(input, rows = NULL), constant)
    )
    elsewhere <- (whole$max > whole$min) %in% TRUE
  }
  fail(
    "constant", "Constant columns can't be scaled to unit variance.",
    x = if (!all(elsewhere)) paste0("Constant: ", name_list(names[!elsewhere]), "."),
    x = if (any(elsewhere)) {
      paste0(
        "Constant only in the ", count_of(input$n, "row"), " left of ", input$height, ": ",
        name_list(names[elsewhere]), "."
      )
    },
    i = hint, columns = names
  )
}

check_some_variance <- function(moments) {
  if (all(moments$sd == 0)) {
    fail(
      "constant", "Every column is constant, so there is no variance to analyse.",
      columns = moments$names
    )
  }
}

check_pairs <- function(moments, input) {
  if (!all(is.finite(moments$sd))) fail_not_finite(input, allow_missing = TRUE)
  check_range(moments$sd, input)
  check_varying(moments, input)
  if (anyNA(moments$correlation)) {
    lost <- which(is.na(moments$correlation) & upper.tri(moments$correlation), arr.ind = TRUE)
    names <- column_names(input)
    fail(
      "missing", "Some pairs of columns never vary on the same rows.",
      faults(paste0(tick(names[lost[, 1]]), " and ", tick(names[lost[, 2]]), ".")),
      i = "Drop one column of each pair.", columns = names[unique(c(lost))]
    )
  }
}

# A spreadsheet's row of totals would become the first component. It is n / 2 times the means.
check_no_total_row <- function(input, moments) {
  if (input$n < 6 || input$p < 3 || !is.null(input$weights)) {
    return()
  }
  totals <- moments$center * input$n / 2
  last <- keep_rows(input, input$n)
  if (all(abs(input_values(last) - totals) <= 1e-4 * abs(totals)) &&
    sum(totals != 0 & moments$sd > 0) > 2) {
    fail(
      "total_row", paste0("Row ", last$rows, " is the sum of the other rows in every column."),
      i = "Drop it if it holds totals. If it is data, pass a matrix."
    )
  }
}
