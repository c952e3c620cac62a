# Which rows of a table are used, and how results line up with the input again.

#' @param table The data, from `read_columns()`.
#' @param subset Logical, numeric or character vector, or `NULL`: the rows to use.
#' @param na.action Function or its name; `NULL` drops only wholly empty rows, and `keep_gaps` also
#'   those with labels but no numbers.
#' @param weights Numeric vector, the name of a column, or `NULL`.
#' @noRd
choose_rows <- function(table, subset = NULL, na.action = NULL, weights = NULL) {
  if (!is.null(weights)) table <- with_weights(table, weights)
  if (!is.null(subset)) {
    table <- keep_rows(table, subset_positions(subset, table), relabel = TRUE)
    table$subset <- list(rows = table$rows, of = table$height)
  }
  omitted <- if (is.null(na.action)) empty_rows(table) else rows_to_omit(table, na.action)
  if (!is.null(weights) && any(table$weights == 0, na.rm = TRUE)) {
    kind <- if (length(omitted) > 0) oldClass(omitted) else "exclude"
    omitted <- structure(sort(union(omitted, which(table$weights == 0))), class = kind)
  }
  if (length(omitted) > 0) {
    if (!is.null(table$row_names)) names(omitted) <- table$row_names[omitted]
    table <- keep_rows(table, seq_len(table$n)[-omitted], !inherits(omitted, "exclude"))
    table$na.action <- omitted
  }
  if (!is.null(weights)) {
    if (anyNA(table$weights)) {
      first <- (table$rows %||% seq_len(table$n))[is.na(table$weights)][1]
      fail(
        "missing", "`weights` is missing for some rows that are used.",
        x = paste0("The first is row ", first, "."), i = "A weight of 0 leaves a row out."
      )
    }
    if (any(table$weights %% 1 != 0)) table$weights <- table$weights / mean(table$weights)
  }
  table
}

with_weights <- function(table, weights) {
  if (is.character(weights) && length(weights) == 1 && weights %in% table$names && table$p > 1) {
    position <- match(weights, table$names)
    weights <- table_values(table, position)
    table <- choose_columns(table, seq_len(table$p)[-position])
  }
  if (is.numeric(weights)) weights <- as_numbers(weights)
  if (!is.numeric(weights) || length(weights) != table$n || any(weights < 0, na.rm = TRUE) ||
    sum(as.double(weights), na.rm = TRUE) > 1e15) {
    need <- paste(
      "a column's name, or", count_of(table$n, "number"), "that are finite and not negative"
    )
    fail_argument("weights", need, weights)
  }
  table$weights <- as.double(weights)
  table
}

keep_gaps <- function(object, ...) object

keep_rows <- function(table, positions, relabel) {
  table$rows <- if (is.null(table$rows)) positions else table$rows[positions]
  table$n <- length(positions)
  if (!is.null(table$weights)) table$weights <- table$weights[positions]
  # Rows keep their numbers from the input, as they do when a data frame is subset.
  if (relabel) table$row_names <- table$row_names[positions] %||% as.character(table$rows)
  if (relabel && !is.null(table$labels)) {
    table$labels <- label_frame(lapply(table$labels, `[`, positions), table$n)
  }
  table
}

subset_positions <- function(subset, table) {
  positions <- if (is.logical(subset)) {
    if (length(subset) == table$n) which(subset)
  } else if (is.character(subset)) {
    match(subset, table$row_names)
  } else if (is.numeric(subset) && !anyNA(subset) && (all(subset >= 0) || all(subset <= 0))) {
    seq_len(table$n)[subset]
  }
  if (is.null(positions) || anyNA(positions)) {
    need <- paste("row numbers, row names or", count_of(table$n, "logical value"))
    fail_argument("subset", need, subset)
  }
  as.vector(positions)
}

check_na_action <- function(na.action) {
  if (is.character(na.action) && length(na.action) == 1 && !is_blank(na.action)) {
    na.action <- get0(na.action, mode = "function", ifnotfound = na.action)
  }
  known <- list(
    omit = na.omit, exclude = na.exclude, fail = na.fail, fail = na.pass, keep = keep_gaps
  )
  for (i in seq_along(known)) {
    if (identical(na.action, known[[i]])) {
      return(names(known)[i])
    }
  }
  fail_argument("na.action", "`na.omit`, `na.exclude` or `na.fail`", na.action)
}

drops_rows <- function(na.action) {
  !is.null(na.action) && check_na_action(na.action) %in% c("omit", "exclude")
}

rows_to_omit <- function(table, na.action) {
  action <- check_na_action(na.action)
  switch(action,
    fail = NULL,
    keep = empty_rows(table, labels = NULL),
    structure(cpp_incomplete_rows(table), class = action)
  )
}

# Spreadsheets leave rows with nothing in them. Such a row is missing in the first column too, so
# one column's scan usually settles it.
empty_rows <- function(table, labels = table$labels) {
  first <- table$parts[[1]]
  if (is.null(table$columns) && length(first) < 1e4 && !anyNA(first)) {
    return(NULL)
  }
  rows <- cpp_incomplete_rows(choose_columns(table, 1L))
  for (label in labels) rows <- rows[is_blank(label[rows])]
  for (j in seq_len(table$p)[-1]) {
    if (length(rows) == 0) break
    rows <- rows[cpp_incomplete_rows(choose_columns(keep_rows(table, rows, FALSE), j))]
  }
  if (length(rows) > 0) {
    inform("empty_rows", paste0("Dropped ", count_of(length(rows), "empty row"), "."))
    structure(rows, class = "exclude")
  }
}

pads_rows <- function(table) !is.null(table$na.action) && inherits(table$na.action, "exclude")

# Names for a result with one row for each row used; pad_rows() supplies them if it pads.
used_row_names <- function(table) if (!pads_rows(table)) table$row_names

# Gives a vector or matrix a row of NA for each row that na.exclude() dropped.
pad_rows <- function(x, table) {
  if (is.null(table$na.action) || is.null(x) || !pads_rows(table)) {
    return(x)
  }
  positions <- rep(NA_integer_, table$n + length(table$na.action))
  positions[-table$na.action] <- seq_len(table$n)
  if (!is.matrix(x)) {
    return(setNames(x[positions], table$row_names))
  }
  x <- x[positions, , drop = FALSE]
  rownames(x) <- table$row_names
  x
}

#' @param table The data, from `as_table()`.
#' @param suspects Integer vector: the columns that gave a result that is not finite.
#' @param allow_missing Flag: whether only infinite values are at fault.
#' @noRd
fail_not_finite <- function(table, suspects = seq_len(table$p), allow_missing = FALSE) {
  input_rows <- (table$rows %||% seq_len(table$n)) + (table$skipped %||% 0)
  report <- function(kind, test, noun, headline, hint) {
    rows <- lapply(suspects, function(j) input_rows[test(table_values(table, j))])
    names <- column_names(table)[suspects][lengths(rows) > 0]
    if (length(names) > 0) {
      lines <- vapply(utils::head(rows[lengths(rows) > 0], 5), function(found) {
        paste0(
          " has ", count_of(length(found), noun), ", first in row ", sprintf("%.0f", found[1]), "."
        )
      }, "")
      lines <- faults(paste0(tick(names[seq_along(lines)]), lines), length(names))
      fail(kind, headline, lines, i = hint, columns = names)
    }
  }
  if (!allow_missing) {
    report(
      "missing", is.na, "missing value", "The data has missing values.",
      "Drop those rows with `na.action = na.omit` or `na.exclude`."
    )
  }
  report(
    "infinite", is.infinite, "infinite value", "The data has infinite values.",
    "Look for a division by zero or the log of zero."
  )
  if (!allow_missing) fail_range(column_names(table)[suspects])
}

fail_range <- function(names, bounds = "1e-290 to 1e290") {
  fail(
    "range", "Some columns are too large or too small for double precision.",
    x = paste0("The spread of ", name_list(names), " is outside ", bounds, "."),
    i = "Change their units.", columns = names
  )
}

#' Where a fit's rows lie in something that the user passes beside it
#' @param fit A fit, or a list with its `subset` and `na.action`.
#' @param given Integer: the rows of what was passed, which may be the whole input.
#' @param own Integer: the rows of the fit's results.
#' @noRd
fitted_positions <- function(fit, given, own) {
  positions <- if (identical(fit$subset$of, as.integer(given))) fit$subset$rows else seq_len(given)
  omitted <- if (inherits(fit$na.action, "omit")) fit$na.action
  if (length(omitted) > 0 && length(positions) == own + length(omitted)) {
    positions[-omitted]
  } else {
    positions
  }
}

# A spreadsheet's row of totals would become the first component. It is n / 2 times the means.
check_no_total_row <- function(table, moments) {
  if (table$n < 6 || !is.null(table$weights) || !is.null(table$skipped)) {
    return()
  }
  row <- table$rows[table$n] %||% table$n
  totals <- moments$center * table$n / 2
  if (is.null(table$columns) &&
    !isTRUE(abs(table$parts[[1]][row] - totals[1]) <= 1e-4 * abs(totals[1]))) {
    return()
  }
  last <- table_values(keep_rows(table, table$n, FALSE))
  if (all(abs(last - totals) <= 1e-4 * abs(totals)) && sum(totals != 0 & moments$spread > 0) > 2) {
    fail(
      "total_row", paste0("Row ", row, " is the sum of the other rows in every column."),
      i = "Drop it if it holds totals. If it is data, pass a matrix."
    )
  }
}
