# Which rows of an input are used, and how results line up with the input again.

# The values of `subset`, `weights`, `counts` and the groups, and the `columns` of `x` that they
# are. Beside a formula a name is first a column; otherwise it is first the caller's variable.
row_arguments <- function(x, request, columns_first = !is.null(request$formula)) {
  formula <- request$formula
  evaluate <- function(value, arg) {
    if (!rlang::is_quosure(value) || rlang::quo_is_null(value)) {
      return(list(values = if (!rlang::is_quosure(value)) value))
    }
    is_column <- function(name) {
      own <- if (!columns_first) get0(name, rlang::quo_get_env(value))
      is.null(own) || is.function(own)
    }
    columns <- named_columns(x, Filter(is_column, all.vars(value)))
    values <- with_error_kind(
      if (is.null(formula)) "argument" else "formula", paste0("Can't evaluate ", arg, "."),
      rlang::eval_tidy(value, columns)
    )
    list(values = values, column = if (rlang::quo_is_symbol(value)) names(columns))
  }
  groups <- if (request$left == "groups" && length(formula) == 3) {
    rlang::new_quosure(formula[[2]], environment(formula) %||% baseenv())
  }
  arg <- if (request$left == "response") "segments" else "grouping"
  groups <- or_column(evaluate(groups %||% request$groups, "the groups"), x, tick(arg))
  weights <- or_column(evaluate(request$weights, "`weights`"), x, "`weights`")
  counts <- or_column(evaluate(request$counts, "`counts`"), x, "`counts`")
  list(
    subset = evaluate(request$subset, "`subset`")$values, weights = weights$values,
    counts = counts$values, groups = groups$values, groups_arg = arg,
    columns = c(weights$column, counts$column, groups$column)
  )
}

# A string that is not a column's value names a column of `x`.
or_column <- function(found, x, arg) {
  if (!rlang::is_string(found$values) || !is.null(found$column)) {
    return(found)
  }
  column <- named_columns(x, found$values)
  if (length(column) == 0) need_columns(found$values, character(), paste(arg, "names"))
  list(values = column[[1]], column = found$values)
}

#' @param input List from `read_columns()`.
#' @param na.action Function or its name. `NULL` drops only wholly empty rows, and `keep_gaps` also
#'   those with labels but no numbers.
#' @param by_row List from `row_arguments()`, or `NULL`.
#' @param origin The fit whose scores the input holds, or `NULL`.
#' @noRd
choose_rows <- function(input, na.action = NULL, by_row = NULL, origin = NULL) {
  beside <- function(values, arg) beside_rows(values, origin, input$row_names, input$n, arg)
  for (arg in names(Filter(Negate(is.null), by_row[c("weights", "counts")]))) {
    input[[arg]] <- check_weights(beside(by_row[[arg]], arg), arg, input$n)
  }
  if (!is.null(by_row$groups)) {
    input$groups <- check_groups(
      beside(by_row$groups, by_row$groups_arg), input$n, by_row$groups_arg
    )
  }
  subset <- by_row$subset
  input <- choose_subset(input, if (is.logical(subset)) beside(subset, "subset") else subset)
  action <- if (is.null(na.action)) "none" else check_na_action(na.action)
  omitted <- switch(action,
    none = empty_rows(input, c(input$labels, list(input$groups))),
    keep = empty_rows(input, NULL),
    omit = ,
    exclude = structure(incomplete_rows(input), class = action)
  )
  weightless <- c(which(input$weights == 0), which(input$counts == 0))
  if (length(weightless) > 0) {
    kind <- if (length(omitted) > 0) oldClass(omitted) else "exclude"
    omitted <- structure(sort(union(omitted, weightless)), class = kind)
  }
  if (length(omitted) > 0) {
    names(omitted) <- input$row_names[omitted]
    input <- keep_rows(input, seq_len(input$n)[-omitted], !inherits(omitted, "exclude"))
    input$na.action <- omitted
  }
  if (anyNA(input$groups)) {
    fail_cells(input, setNames(list(which(is.na(input$groups))), by_row$groups_arg), "missing")
  }
  for (arg in names(Filter(anyNA, input[c("weights", "counts")]))) {
    fail(
      "missing", paste(tick(arg), "is missing for some rows that are used."),
      x = paste0("The first is row ", keep_rows(input, which(is.na(input[[arg]])))$rows[1], "."),
      i = "A value of 0 leaves a row out."
    )
  }
  input
}

check_weights <- function(x, arg, n) {
  if (is.numeric(x)) x <- as.double(as_numbers(x))
  whole <- arg == "counts"
  unfit <- function(x) {
    any(x < 0, x == Inf, if (whole) c(x != round(x), sum(x, na.rm = TRUE) > 1e15), na.rm = TRUE)
  }
  if (!is.numeric(x) || length(x) != n || unfit(x)) {
    numbers <- count_of(n, if (whole) "whole number" else "finite number")
    fail_argument(arg, paste("a column's name, or", numbers, "that are not negative"), x)
  }
  x
}

# Sampling weights have no scale, so equal ones are none.
with_total_weights <- function(input) {
  weights <- input$weights / max(input$weights, 1e-300)
  if (!any(weights < 1 - 1e-12)) {
    return(with_fields(input, weights = input$counts))
  }
  weights <- weights * (input$counts %||% 1)
  with_fields(input, weights = weights * (observations(input) / sum(weights)), sampled = TRUE)
}

check_groups <- function(groups, n, arg) {
  if (!is.atomic(groups) || length(groups) != n) {
    fail_argument(arg, paste("a column's name, or", count_of(n, "group label")), groups)
  }
  as_groups(groups)
}

choose_subset <- function(input, subset) {
  if (is.null(subset)) {
    return(input)
  }
  positions <- if (is.logical(subset)) {
    if (length(subset) == input$n) which(subset)
  } else if (is.character(subset)) {
    match(subset, input$row_names)
  } else if (is.numeric(subset) && !anyNA(subset) && !all(any(subset < 0), any(subset > 0))) {
    seq_len(input$n)[subset]
  }
  if (is.null(positions) || anyNA(positions)) {
    need <- paste("row numbers, row names or", count_of(input$n, "logical value"))
    fail_argument("subset", need, subset)
  }
  input <- keep_rows(input, as.vector(positions), relabel = TRUE)
  with_fields(input, subset = list(rows = input$rows, of = input$height))
}

keep_gaps <- function(object, ...) object

check_na_action <- function(na.action) {
  if (rlang::is_string(na.action) && nzchar(na.action)) {
    na.action <- get0(na.action, mode = "function", ifnotfound = na.action)
  }
  known <- list(
    omit = na.omit, exclude = na.exclude, fail = na.fail, pass = na.pass, keep = keep_gaps
  )
  Find(function(name) identical(na.action, known[[name]]), names(known)) %||%
    fail_argument("na.action", "`na.omit`, `na.exclude` or `na.fail`", na.action)
}

incomplete_rows <- function(input) {
  rows <- cpp_incomplete_rows(input)
  others <- c(
    which(is.na(input$groups)),
    unlist(lapply(input$categories, missing_category, input), use.names = FALSE)
  )
  if (length(others) > 0) sort(union(rows, others)) else rows
}

# Spreadsheets leave rows with nothing in them. Such a row is missing in the first column too, so
# one column's scan usually settles it.
empty_rows <- function(input, labels) {
  rows <- if (input$p > 0) {
    cpp_incomplete_rows(choose_columns(input, 1L))
  } else {
    missing_category(input$categories[[1]], input)
  }
  for (column in input$categories) rows <- rows[is.na(column[input$rows[rows] %||% rows])]
  for (label in labels) if (!is.null(label)) rows <- rows[is_blank(label[rows])]
  for (j in seq_len(input$p)[-1]) {
    if (length(rows) == 0) break
    rows <- rows[cpp_incomplete_rows(choose_columns(keep_rows(input, rows), j))]
  }
  if (length(rows) > 0) {
    inform("empty_rows", paste0("Dropped ", count_of(length(rows), "empty row"), "."))
    structure(rows, class = "exclude")
  }
}

# For an input of a PCA's scores: which rows it uses of the PCA's own data.
within_fitted_rows <- function(input, pca) {
  if (is.null(input$subset) && (is.null(input$na.action) || !inherits(pca$na.action, "omit"))) {
    return(with_fields(input, subset = pca$subset, na.action = input$na.action %||% pca$na.action))
  }
  of <- input_height(pca, input$height)
  rows <- fitted_positions(pca, of, input$height)[input$subset$rows %||% TRUE]
  with_fields(input, subset = list(rows = rows, of = of))
}

pads_rows <- function(input) inherits(input$na.action, "exclude")

# Names for a result with one row for each row used; pad_rows() supplies them if it pads.
used_row_names <- function(input) if (!pads_rows(input)) input$row_names

# Where some of the rows in use stand among the rows of the results.
result_positions <- function(input, rows) {
  if (pads_rows(input)) seq_len(input$n + length(input$na.action))[-input$na.action][rows] else rows
}

# Gives a vector or matrix a row of NA for each row that na.exclude() dropped.
pad_rows <- function(x, input) {
  if (is.null(x) || !pads_rows(input)) {
    return(x)
  }
  positions <- rep(NA_integer_, input$n + length(input$na.action))
  positions[-input$na.action] <- seq_len(input$n)
  if (!is.matrix(x)) {
    return(setNames(x[positions], input$row_names))
  }
  x <- x[positions, , drop = FALSE]
  rownames(x) <- input$row_names
  x
}

drops_rows <- function(na.action) {
  !is.null(na.action) && check_na_action(na.action) %in% c("omit", "exclude")
}
