# Moments of a source that arrives in chunks.

most_empty_chunks <- 100
cells_per_fetch <- 2e6

# A function that gives the next chunk, or NULL. Its attribute "rows" is their total, if known.
chunk_reader <- function(source, request) {
  if (is.function(source)) {
    return(function_reader(source))
  }
  if (is_arrow(source)) {
    return(arrow_reader(source, request))
  }
  if (inherits(source, "DBIResult")) {
    return(result_reader(source))
  }
  chunks <- if (is_chunk_list(source)) Filter(Negate(is.null), source) else list(source)
  given <- 0
  function() {
    given <<- given + 1
    if (given <= length(chunks)) chunks[[given]]
  }
}

# One empty table may be only an empty file, so it takes a run of them to end a source.
function_reader <- function(source) {
  function() {
    for (attempt in seq_len(most_empty_chunks)) {
      chunk <- source()
      if (!identical(nrow(chunk), 0L)) {
        return(chunk)
      }
    }
    inform("source_end", paste(most_empty_chunks, "empty chunks in a row are taken as the end."))
    NULL
  }
}

result_reader <- function(result) {
  rows <- 1000
  function() {
    chunk <- DBI::dbFetch(result, rows)
    rows <<- max(cells_per_fetch %/% ncol(chunk), 1000)
    if (nrow(chunk) > 0) chunk
  }
}

in_source <- function(code) with_error_kind("source", "Can't read the source.", code)

# The columns that a source's `weights` and `counts` are in, by those names; NULL for neither.
weight_columns <- function(request, names) {
  template <- setNames(as.list(numeric(length(names))), names)
  unlist(lapply(c(weights = "weights", counts = "counts"), function(arg) {
    found <- row_arguments(template, c(request[arg], left = "none"), TRUE)
    if (!is.null(found[[arg]]) && is.null(found$columns)) {
      fail("argument", paste("On a source,", tick(arg), "must be the name of one of its columns."))
    }
    found$columns
  }))
}

# Those of a source's columns that must be read.
needed_columns <- function(request, names) {
  mentioned <- intersect(c(all.vars(request$subset), weight_columns(request, names)), names)
  wanted <- unique(c(request$columns %||% setdiff(names, request$aside), request$by, mentioned))
  need_columns(wanted, names)
  wanted
}

# A subset of a source that comes in pieces can only be a condition on its columns.
check_source_subset <- function(request, names) {
  if (is_given(request$subset) && !any(all.vars(request$subset) %in% names)) {
    fail("argument", "`subset` must be a condition on the source's columns, such as `age > 30`.")
  }
}

check_first_chunk <- function(chunk, request) {
  check_request(square_kind(chunk) %||% "rows", NULL, NULL, "source")
  weight_columns(request, colnames(chunk))
  check_source_subset(request, colnames(chunk))
  if (is_given(request$subset)) {
    chosen <- function(rows) {
      row_arguments(rows, list(subset = request$subset, left = "none"), TRUE)$subset
    }
    some <- spaced(nrow(chunk), 20)
    alone <- lapply(some, function(i) chosen(chunk[i, , drop = FALSE]))
    if (!is.logical(alone[[1]]) || !identical(unlist(alone), chosen(chunk)[some])) {
      fail(
        "argument", "On a source, `subset` must judge each row by itself.",
        i = "Compute a mean or a rank beforehand, and compare with its value."
      )
    }
  }
}

#' @param source Anything that `chunk_reader()` takes.
#' @param request List from `source_sums()`.
#' @return A list of the `groups`' sums and their `values`.
#' @noRd
streamed_sums <- function(source, request) {
  read <- chunk_reader(source, request)
  if (inherits(source, "arrow_dplyr_query")) {
    request$aside <- c(request$aside, dplyr::group_vars(source))
  }
  state <- list(groups = list(), rows = 0)
  bar <- NULL
  unreleased <- 0
  while (!is.null(chunk <- in_source(read()))) {
    if (length(dim(chunk)) != 2) fail_argument("source", "a table, or a source of tables", chunk)
    if (nrow(chunk) == 0) next
    whole <- identical(chunk, source)
    if (state$rows == 0 && !whole) check_first_chunk(chunk, request)
    state <- add_chunk(state, chunk, request, whole)
    # A lone chunk is done by now, and a bar would cost more than a small one does.
    if (state$rows > nrow(chunk)) {
      bar <- bar %||% cli::cli_progress_bar(
        "Reading rows",
        total = attr(read, "rows") %||% NA, current = FALSE
      )
      cli::cli_progress_update(set = state$rows, id = bar)
    }
    # R does not see Arrow's buffers, so it would keep spent chunks for too long.
    unreleased <- unreleased + prod(dim(chunk))
    if (unreleased > 4e7) {
      chunk <- NULL
      gc(full = FALSE)
      unreleased <- 0
    }
  }
  inform_empty_columns(state$empty)
  state
}

# The first chunk settles the columns. Those that are `empty` so far wait: as in a collected table,
# they are dropped if they stay so, and otherwise make every earlier row incomplete.
add_chunk <- function(state, chunk, request, whole) {
  if (!is.data.frame(chunk)) chunk <- as.matrix(chunk)
  if (is.null(colnames(chunk))) colnames(chunk) <- sprintf("V%d", seq_len(ncol(chunk)))
  need_columns(request$by, colnames(chunk))
  by_row <- row_arguments(chunk, with_fields(request, left = "none", groups = request$by), TRUE)
  if (!is.null(request$folds)) by_row$groups <- dealt_folds(nrow(chunk), request$folds)
  if (state$rows == 0) {
    aside <- c(request$aside, by_row$columns, grouping_columns(chunk))
    state <- c(state[c("groups", "rows")], first_columns(chunk, request, aside, whole))
  }
  if (is.null(request$columns)) check_none_late(setdiff(colnames(chunk), state$known))
  waiting <- named_columns(chunk, state$empty)
  woken <- names(waiting)[!vapply(waiting, is_empty, NA)]
  if (length(woken) > 0 && state$rows > 0) state <- woken_columns(state, waiting[woken], request)
  state$empty <- setdiff(state$empty, woken)

  used <- setdiff(state$columns, state$empty)
  if (length(c(used, state$categories)) > 0) {
    input <- if (length(state$categories) > 0) {
      read_new_mixed(NULL, chunk, used, state$categories, "source")
    } else {
      read_new(NULL, chunk, used, arg = "source")
    }
    input <- with_fields(input, skipped = state$rows, is_frame = whole)
    input <- choose_rows(input, request$na.action, by_row)
    inform <- state$rows == 0 && (whole || input$n >= 100)
    state$groups <- merge_groups(state$groups, chunk_sums(input, inform))
  }
  if (!is.null(request$by)) state$values <- merge_values(state$values, unique(by_row$groups))
  state$rows <- state$rows + nrow(chunk)
  state
}

check_none_late <- function(late) {
  if (length(late) > 0) {
    fail(
      "columns", paste0("A later chunk has columns that the first lacks: ", name_list(late), "."),
      i = "Name the columns to use.", columns = late
    )
  }
}

# The numeric `columns` and the `categories` to use.
first_columns <- function(chunk, request, aside, whole) {
  sorted <- if (!is.null(request$mixed)) first_categories(chunk, request, aside, whole)
  found <- list(categories = sorted$categories, known = colnames(chunk))
  if (!is.null(request$columns)) {
    return(c(found, list(columns = setdiff(request$columns, sorted$not_numbers))))
  }
  aside <- c(aside, sorted$not_numbers)
  first <- if (length(sorted$categories) > 0) {
    read_frame(as.data.frame(chunk), aside, TRUE)
  } else {
    read_columns(chunk, "source", aside, quiet = TRUE)
  }
  inform_labels(first$labels[setdiff(names(first$labels), aside)])
  c(found, list(columns = first$names, empty = intersect(first$names, colnames(chunk))))
}

woken_columns <- function(state, columns, request) {
  labels <- Filter(function(column) is.character(column) || is.factor(column), columns)
  check_text_columns(labels, names(labels), 1)
  late <- c(names(labels), names(Filter(is.logical, columns)))
  if (!is.null(request$mixed) && length(late) > 0) {
    fail(
      "columns", paste0("Categories that the first chunk lacks: ", name_list(late), "."),
      i = "Name them in `categories`.", columns = late
    )
  }
  inform_labels(labels)
  state$columns <- setdiff(state$columns, names(labels))
  numbers <- setdiff(names(columns), names(labels))
  if (isFALSE(request$mixed$numbers)) {
    state$columns <- setdiff(state$columns, numbers)
  } else if (length(numbers) > 0 && length(state$groups) > 0) {
    if (!drops_rows(request$na.action)) {
      fail_missing_counts(setNames(rep(state$rows, length(numbers)), numbers))
    }
    state$groups <- list()
  }
  state
}

chunk_sums <- function(input, inform) {
  rows <- with_fields(input, groups = NULL)
  if (is.null(input$groups)) {
    return(if (input$n > 0) list(all = sums_of(rows, inform)))
  }
  lapply(split(seq_len(input$n), input$groups, drop = TRUE), function(i) {
    sums_of(keep_rows(rows, i))
  })
}

sums_of <- function(input, inform = FALSE) {
  weights <- if (!is.null(input$weights %||% input$counts)) {
    (input$weights %||% 1) * (input$counts %||% 1)
  }
  total <- if (is.null(weights)) input$n + 0 else sum(weights)
  counted <- if (!is.null(weights)) {
    list(rows = observations(input) + 0, sampled = !is.null(input$weights))
  }
  input <- with_fields(input, weights = weights, counts = NULL)
  if (input$n == 1) input <- keep_rows(input, c(1L, 1L))
  if (!is.null(weights)) input$weights <- input$weights / mean(input$weights)
  moments <- if (inform && is.null(input$categories)) input_moments(input) else row_moments(input)
  underflows <- moments$sd > 0 & moments$sd < 1e-153
  if (any(underflows)) fail_range(moments$names[underflows], moments_range)
  comoments <- moments$correlation * tcrossprod(moments$sd) * ((input$n - 1) * (total / input$n))
  dimnames(comoments) <- list(moments$names, moments$names)
  sums <- list(n = total, means = setNames(moments$center, moments$names), comoments = comoments)
  sums$indicators <- moments$indicators
  c(sums, counted)
}
