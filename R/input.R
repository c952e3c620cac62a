#' Data that loadstone takes
#'
#' Every analysis takes a numeric matrix, a data frame or a formula.
#' Numbers are read where R holds them; the data is neither copied nor changed.
#'
#' @section Columns:
#' Double, integer and logical columns are analysed, and so are matrix columns such as [scale()]
#' leaves. Text, factor and date columns are set aside with a message and kept in the fit's
#' `labels` field for plots. A column that only counts the rows is analysed, with a message.
#'
#' Text that mostly holds numbers is an error that shows the cells in the way, since setting it
#' aside would drop a variable. Wrap whole-number codes in [factor()], or anything in [ordered()],
#' to use them as labels. Duplicate column names are an error, because new data is matched by
#' name.
#'
#' A data frame whose last row is the sum of the others is an error too.
#'
#' @section Missing values:
#' `NA`, `NaN` and infinite values are errors that name the columns, unless `na.action` removes the
#' rows. [na.omit()] drops them, and [na.exclude()] also pads the scores with `NA` so that they line
#' up with the input. A formula follows `getOption("na.action")`, as in `stats`. A missing label
#' drops no row.
#'
#' Wholly empty columns are dropped with a message. So are wholly empty rows, which get `NA` scores.
#'
#' @section Estimating around missing values:
#' Where a function has `use`, it can keep incomplete rows:
#' \describe{
#'   \item{`"pairwise.complete.obs"`}{Each correlation uses the rows that have both values, and the
#'     number of rows is the mean over pairs. The matrix may then not be positive definite, which is
#'     reported and never mended.}
#'   \item{`"em"`}{Means and covariances by maximum likelihood for normal data that is missing at
#'     random. These are the unrestricted full-information estimates. Tests count every row, so they
#'     are optimistic when much is missing.}
#'   \item{`"impute"`, for a PCA}{Regularised iterative PCA (Josse and Husson 2012) fills the gaps
#'     from `rank.` components, so every row gets scores.}
#' }
#' With the first two, incomplete rows get `NA` scores.
#'
#' @section Weights:
#' Whole-number `weights` are counts: the result is that of repeating each row. Other weights are
#' relative, and are rescaled to average 1. A row of weight 0 is left out like one with
#' missing values: it gets `NA` scores, or none beside rows that `na.omit()` drops. Clusters and
#' discriminants of a weighted PCA take its weights.
#'
#' @section Limits:
#' See [mv_limits].
#'
#' @section New data:
#' `predict()` matches columns by name, ignores the others and evaluates a formula's terms afresh.
#' Columns are matched by position only if neither the fit nor the new data has names. A row with a
#' missing value gets `NA`.
#'
#' @name mv_input
#' @examples
#' fit <- mv_pca(iris, scale. = TRUE)
#' head(fit$labels)
#'
#' try(mv_pca(airquality))
#' mv_pca(airquality, scale. = TRUE, na.action = na.exclude)
NULL

# A "table" describes the user's data to the C++ core without copying it:
#   parts, height  vectors and matrices of `height` rows, side by side
#   columns, rows  the positions in use, or NULL for all
#   n, p           the counts in use
#   names          column names, or NULL
#   row_names, labels  for the rows that scores will have, padded ones included
#   weights        one for each row in use, or NULL
#   na.action      the dropped rows, as na.omit() records them
#   terms          for a formula, how to make the columns from new data

#' The one door for data
#' @param x Matrix, data frame, vector, or a table that has already been through.
#' @inheritParams choose_rows
#' @noRd
as_table <- function(x, subset = NULL, na.action = NULL, weights = NULL) {
  if (is_table(x)) {
    return(x)
  }
  choose_rows(read_columns(x), subset, na.action, weights)
}

read_columns <- function(x, arg = "x", quiet = FALSE) {
  # This must give NULL for any matrix that read_matrix() would change, refuse or remark on.
  table <- cpp_plain_matrix(x)
  if (!is.null(table)) {
    return(table)
  }
  table <- if (is.data.frame(x)) read_frame(x, quiet) else read_matrix(x, arg, quiet)
  if (table$p == 0) fail_no_numbers(table, arg)
  table
}

new_table <- function(parts, height, names, p, row_names = NULL, labels = NULL) {
  if (!is.null(names)) {
    names <- fill_blank_names(names)
    if (anyDuplicated.default(names)) fail_duplicate_names(names)
  }
  cpp_table(parts, height, names, p, row_names, labels)
}

is_table <- function(x) !is.null(attr(x, "loadstone_table", exact = TRUE))

fill_blank_names <- function(names) {
  blank <- is.na(names) | !nzchar(names)
  if (any(blank)) names[blank] <- paste0("V", which(blank))
  names
}

fail_duplicate_names <- function(names) {
  twice <- unique(names[duplicated(names)])
  fail(
    "duplicate_names", "Column names must differ.",
    x = paste0("More than one column is called ", name_list(twice), "."),
    i = "Rename them, for instance with `make.unique()`.", columns = twice
  )
}

read_matrix <- function(x, arg, quiet) {
  if (is.character(x) && is.matrix(x)) {
    fail(
      "text", paste0(tick(arg), " is a matrix of text."),
      i = "`as.matrix()` turns every column into text if one is. Pass the data frame itself."
    )
  }
  if (inherits(x, "dist")) {
    fail(
      "argument", paste(tick(arg), "holds distances, not data."),
      i = "To analyse them as data, use `as.matrix()`."
    )
  }
  if (!(is.numeric(x) || is.logical(x)) || length(dim(x)) > 2) {
    fail_argument(arg, "a numeric matrix or a data frame", x)
  }
  if (is.object(x) && !inherits(x, c("ts", "table", "AsIs"))) x <- as_numbers(x)
  if (!is.matrix(x)) {
    return(new_table(list(x), length(x), NULL, 1L, names(x)))
  }
  size <- dim(x)
  names <- dimnames(x)
  table <- new_table(list(x), size[1], names[[2]], size[2], names[[1]])
  if (quiet || size[1] == 0 || !anyNA(x[1, ])) {
    return(table)
  }
  empty <- Filter(function(j) all(is.na(x[, j])), which(is.na(x[1, ])))
  inform_empty_columns(column_names(table)[empty])
  choose_columns(table, setdiff(seq_len(table$p), empty))
}

choose_columns <- function(table, positions) {
  table$columns <- if (is.null(table$columns)) positions else table$columns[positions]
  if (!is.null(table$names)) table$names <- table$names[positions]
  table$p <- length(positions)
  table
}

# Two tables side by side, before their rows are chosen.
join_tables <- function(left, right) {
  if (left$height != right$height) {
    fail(
      "rows", "The two tables must have the same rows.",
      x = paste0("One has ", count_of(left$height, "row"), " and the other ", right$height, ".")
    )
  }
  if (!is.null(left$columns) || !is.null(right$columns)) {
    width <- sum(vapply(left$parts, NCOL, 0L))
    left$columns <- c(left$columns %||% seq_len(width), width + right$columns %||% seq_len(right$p))
  }
  left$names <- c(column_names(left, "x"), column_names(right, "y"))
  left$parts <- c(left$parts, right$parts)
  left$p <- left$p + right$p
  left["row_names"] <- list(left$row_names %||% right$row_names)
  if (!is.null(right$labels)) {
    labels <- c(left$labels, right$labels)
    left$labels <- label_frame(labels[!duplicated(names(labels))], left$height)
  }
  left
}

column_names <- function(table, stem = "V") table$names %||% paste0(stem, seq_len(table$p))

# The numbers themselves, as a double matrix. A copy, so for small jobs and for errors.
table_values <- function(table, columns = seq_len(table$p)) {
  table <- choose_columns(table, columns)
  cpp_values(table, list(NULL, table$names))
}

need_rows <- function(table, least, purpose = NULL) {
  if (table$n < least) {
    dropped <- length(table$na.action)
    fail(
      "too_few_rows",
      paste0(purpose %||% "This", " needs at least ", count_of(least, "row"), "."),
      x = paste0(
        "The data has ", count_of(table$n, "row"), " of ", name_list(column_names(table)),
        if (dropped > 0) paste0(", after dropping ", dropped, " with missing values"), "."
      ),
      columns = column_names(table)
    )
  }
}

# The fields that every fit takes from its table. They follow those that `stats` defines.
table_fields <- function(table) {
  fields <- list(
    na.action = table$na.action, labels = table$labels, terms = table$terms,
    subset = table$subset,
    weights = if (!is.null(table$weights)) unname(pad_rows(table$weights, table)),
    format_version = format_version
  )
  fields[lengths(fields) > 0]
}
