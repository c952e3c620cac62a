# What read_input() makes of any data, and the operations on it.

#' The user's data, described without a copy
#' @param parts List of vectors and matrices of `height` rows, side by side, or `NULL`.
#' @param height,p Integers: the rows and columns.
#' @param names,row_names Character vectors or `NULL`.
#' @param ... Other fields.
#' @noRd
new_input <- function(parts, height, p, names = NULL, row_names = NULL, ...) {
  input <- list(
    # The numbers. `columns` and `rows` are the positions in use, or NULL for all; `n` counts them.
    parts = parts, height = height, columns = NULL, rows = NULL, n = height, p = p,
    names = distinct_names(names), is_frame = FALSE,
    # A named list of factors that take part beside them, and whether a missing one is an error.
    categories = NULL, refuses_gaps = FALSE,
    # For the MCD, the result of regular_rows().
    regular = NULL,
    # What stands in for them: a dgCMatrix, a `dist`, the result of new_moments(), or a fit with
    # categories.
    sparse = NULL, distances = NULL, moments = NULL, mixed = NULL,
    # For each row of a result, padded ones included.
    row_names = row_names, labels = NULL,
    # For each row in use. `weights` are sampling weights times `counts`, and add up to the number
    # of observations; `sampled` says whether there are sampling weights.
    weights = NULL, counts = NULL, sampled = FALSE, groups = NULL,
    # Whether each group's own moments are wanted.
    separate = FALSE,
    # Which rows those are: `subset` has the `rows` taken and `of` how many, `na.action` those then
    # dropped, as na.omit() records them, and `skipped` counts the rows of earlier chunks.
    subset = NULL, na.action = NULL, skipped = 0,
    # How to make these columns from new data: a formula, the levels of ordered items, a PCA,
    # the result of latent_model().
    terms = NULL, items = NULL, pca = NULL, latent = NULL,
    # For two sets of columns, each one's `positions`, `names` and the four fields above.
    blocks = NULL,
    # How moments are estimated, and whether the rows in use may have missing values.
    estimator = "pearson", gaps = FALSE,
    # For the MCD, the result of regular_rows().
    regular = NULL,
    # For a sample from redrawable(): what brings its errors to those of all the rows.
    shrink = 1
  )
  with_fields(input, ...)
}

# Unlike `$<-`, this keeps a field that is set to NULL.
with_fields <- function(.list, ...) {
  .list[...names()] <- list(...)
  .list
}

observations <- function(input) if (is.null(input$counts)) input$n else sum(input$counts)

# The weight of one observation of each row.
own_weights <- function(input) rep_len((input$weights %||% 1) / (input$counts %||% 1), input$n)

has_rows <- function(input) !is.null(input$parts)

column_names <- function(input, stem = "V") input$names %||% paste0(stem, seq_len(input$p))

fill_blank_names <- function(names) {
  blank <- is.na(names) | !nzchar(names)
  if (any(blank)) names[blank] <- paste0("V", which(blank))
  names
}

distinct_names <- function(names) {
  if (!is.null(names)) names <- fill_blank_names(names)
  if (anyDuplicated.default(names)) {
    twice <- unique(names[duplicated(names)])
    fail(
      "duplicate_names", "Column names must differ, since new data is matched by them.",
      x = paste0("More than one column is called ", name_list(twice), "."),
      i = "Rename them, as in `colnames(x) <- make.unique(colnames(x))`.", columns = twice
    )
  }
  names
}

choose_columns <- function(input, positions) {
  with_fields(
    input,
    columns = input$columns[positions] %||% positions, names = input$names[positions],
    p = length(positions)
  )
}

# With `relabel`, results have only these rows, which keep their numbers as in a subset data frame.
keep_rows <- function(input, positions, relabel = FALSE) {
  positions <- as.integer(positions)
  input <- with_fields(
    input,
    rows = input$rows[positions] %||% positions, n = length(positions),
    weights = input$weights[positions], counts = input$counts[positions],
    groups = input$groups[positions]
  )
  if (!relabel) {
    return(input)
  }
  with_fields(
    input,
    row_names = input$row_names[positions] %||% as.character(input$rows),
    labels = label_frame(lapply(input$labels, function(label) label[positions]), input$n)
  )
}

spaced <- function(n, most) if (n > most) round(seq.int(1, n, length.out = most)) else seq_len(n)

spaced_rows <- function(input, most) keep_rows(input, spaced(input$n, most))

# The numbers themselves, as a double matrix. A copy, so for small jobs and for errors.
input_values <- function(input, columns = seq_len(input$p)) {
  input <- choose_columns(input, columns)
  cpp_values(input, list(NULL, input$names))
}

# Some of an input's rows, with weights that add up to their own observations.
reweighed <- function(input) {
  if (!is.null(input$weights)) {
    input$weights <- input$weights * (observations(input) / sum(input$weights))
  }
  input
}

# The same input on other numbers, which hold just the rows and columns in use.
with_values <- function(input, values) {
  with_fields(input, parts = list(values), height = input$n, rows = NULL, columns = NULL)
}

label_frame <- function(columns, height) {
  if (length(columns) > 0) list2DF(columns[!duplicated(names(columns))], height)
}

# Two inputs side by side, before their rows are chosen.
join_blocks <- function(x, y) {
  if (x$height != y$height) {
    fail(
      "rows", "The two tables must have the same rows.",
      x = paste0("One has ", count_of(x$height, "row"), " and the other ", y$height, ".")
    )
  }
  order <- paired_rows(x, y)
  if (!is.null(order)) {
    y <- keep_rows(y, order, relabel = TRUE)
    y <- with_values(y, input_values(y))
  }
  block <- function(input, before) {
    c(list(positions = before + seq_len(input$p)), input[c("names", "terms", "items", "pca")])
  }
  width <- sum(vapply(x$parts, NCOL, 0L))
  names <- c(column_names(x, "x"), column_names(y, "y"))
  labels <- c(x$labels, y$labels)
  with_fields(
    x,
    parts = c(x$parts, y$parts), p = x$p + y$p, names = names,
    columns = c(x$columns %||% seq_len(width), width + y$columns %||% seq_len(y$p)),
    row_names = x$row_names %||% y$row_names, weights = x$weights %||% y$weights,
    counts = x$counts %||% y$counts,
    labels = label_frame(labels[!names(labels) %in% names], x$height),
    blocks = list(x = block(x, 0L), y = block(y, x$p)), terms = NULL, items = NULL, pca = NULL
  )
}

#' @param input List from `new_input()` or `new_moments()`.
#' @param least Number: the rows that are needed.
#' @param purpose String: what needs them.
#' @param hint String or `NULL`: what to do.
#' @noRd
need_rows <- function(input, least, purpose = "This", hint = NULL) {
  if (isTRUE(input$n < least)) {
    dropped <- length(input$na.action)
    fail(
      "too_few_rows", paste0(purpose, " needs at least ", count_of(least, "row"), "."),
      x = paste0(
        "The data has ", count_of(input$n, "row"), " of ", name_list(column_names(input)),
        if (dropped > 0) paste0(", after dropping ", dropped, " with missing values"), "."
      ),
      i = hint, columns = column_names(input)
    )
  }
}

# The fields that every fit takes from its input. They follow those that `stats` defines.
fit_fields <- function(input, moments) {
  fields <- c(
    input[c("na.action", "labels", "subset")],
    lapply(list(weights = input$weights, row_counts = input$counts), function(x) {
      unname(pad_rows(x, input))
    }),
    list(plain = if (isFALSE(moments$plain)) FALSE), column_fields(input, moments),
    list(probe = order_probe(input), format_version = format_version)
  )
  fields[lengths(fields) > 0]
}

# What read_new() needs of a fit. With two blocks, each field is a list of `x` and `y`.
column_fields <- function(input, moments) {
  if (is.null(input$blocks)) {
    pca <- input$pca
    pca[c(
      "x", "scores", "row_squares", "regular", "labels", "na.action", "subset", "weights",
      "row_counts", "probe"
    )] <- NULL
    return(list(
      terms = input$terms, items = input$items, pca = pca, latent = input$latent,
      prescaled = prescaled(input, moments)
    ))
  }
  sides <- lapply(input$blocks, function(block) {
    column_fields(block_input(input, block), choose_moments(moments, block$positions))
  })
  Map(function(x, y) if (!is.null(x %||% y)) list(x = x, y = y), sides$x, sides$y)
}

block_input <- function(input, block) {
  input <- with_fields(choose_columns(input, block$positions), blocks = NULL)
  input[names(block)[-1]] <- block[-1]
  input
}
