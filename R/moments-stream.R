# Moments of a source that arrives in chunks.

is_arrow <- function(x) inherits(x, c("ArrowObject", "arrow_dplyr_query"))

# A function that gives the next chunk, or NULL. Its attribute "rows" is their total, if known.
chunk_reader <- function(source, request) {
  if (is.function(source)) {
    return(source)
  }
  if (is_arrow(source)) {
    return(arrow_reader(source, request))
  }
  chunks <- if (is.list(source) && !is.object(source)) {
    Filter(Negate(is.null), source)
  } else {
    list(source)
  }
  given <- 0
  function() {
    given <<- given + 1
    if (given <= length(chunks)) chunks[[given]]
  }
}

arrow_reader <- function(source, request) {
  need_package("arrow", "to stream Arrow data")
  mentioned <- intersect(
    c(all.vars(request$subset), weights_column(request, names(source))), names(source)
  )
  wanted <- if (!is.null(request$columns)) unique(c(request$columns, request$by, mentioned))
  need_columns(wanted, names(source))
  if (in_source(is_plain_parquet(source, wanted %||% names(source)))) {
    return(structure(row_group_reader(source, wanted), rows = in_source(source$num_rows)))
  }
  if (!inherits(source, "RecordBatchReader")) {
    source <- in_source(arrow::Scanner$create(source, projection = wanted)$ToRecordBatchReader())
  }
  function() {
    batch <- source$read_next_batch()
    if (!is.null(batch)) as.data.frame(batch)
  }
}

# Whether the columns are in the files themselves, and not in their folders' names.
is_plain_parquet <- function(source, columns) {
  inherits(source, "FileSystemDataset") && identical(source$format$type, "parquet") &&
    length(source$files) > 0 && all(columns %in% names(parquet_file(source, 1)$GetSchema()))
}

parquet_file <- function(source, number) {
  arrow::ParquetFileReader$create(source$filesystem$OpenInputFile(source$files[number]))
}

# Arrow's scanner reads ahead without limit. Reading row groups is as fast, in constant memory.
# Small ones are read together, since each call costs a millisecond.
row_group_reader <- function(source, columns) {
  files <- length(source$files)
  opened <- 0
  file <- positions <- waiting <- NULL
  function() {
    while (length(waiting) == 0 && opened < files) {
      opened <<- opened + 1
      file <<- parquet_file(source, opened)
      positions <<- if (!is.null(columns)) which(names(file$GetSchema()) %in% columns) - 1L
      groups <- seq_len(file$num_row_groups) - 1L
      cells <- file$num_rows / length(groups) * length(columns %||% names(source))
      waiting <<- split(groups, groups %/% max(1, 1.2e7 %/% (cells + 1)))
    }
    if (length(waiting) > 0) {
      groups <- waiting[[1]]
      waiting <<- waiting[-1]
      as.data.frame(file$ReadRowGroups(groups, positions))
    }
  }
}

in_source <- function(code) with_error_kind("source", "Can't read the source.", code)

# The column that a source's weights are in, or NULL if there are none.
weights_column <- function(request, names) {
  template <- setNames(as.list(numeric(length(names))), names)
  found <- row_arguments(template, list(weights = request$weights, left = "none"), TRUE)
  if (!is.null(found$weights) && is.null(found$columns)) {
    fail("argument", "On a source, `weights` must be the name of one of its columns.")
  }
  found$columns
}

# A subset of a source that comes in pieces can only be a condition on its columns.
check_source_subset <- function(request, names) {
  if (is_given(request$subset) && !any(all.vars(request$subset) %in% names)) {
    fail("argument", "`subset` must be a condition on the source's columns, such as `age > 30`.")
  }
}

check_first_chunk <- function(chunk, request) {
  check_request(square_kind(chunk) %||% "rows", NULL, NULL, "source")
  weights_column(request, colnames(chunk))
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

streamed_sums <- function(source, request) {
  read <- chunk_reader(source, request)
  groups <- list()
  levels <- bar <- NULL
  rows <- unreleased <- 0
  while (!is.null(chunk <- in_source(read()))) {
    if (is.null(dim(chunk))) fail_argument("source", "a table, or a source of tables", chunk)
    if (nrow(chunk) == 0) next
    whole <- identical(chunk, source)
    if (rows == 0 && !whole) check_first_chunk(chunk, request)
    input <- chunk_input(chunk, request, rows)
    request$columns <- input$names
    levels <- levels(input$groups)
    groups <- merge_groups(groups, chunk_sums(input, rows == 0 && (whole || input$n >= 100)))
    rows <- rows + input$height
    # A lone chunk is done by now, and a bar would cost more than a small one does.
    if (rows > input$height) {
      bar <- bar %||% cli::cli_progress_bar(
        "Reading rows",
        total = attr(read, "rows") %||% NA, current = FALSE
      )
      cli::cli_progress_update(set = rows, id = bar)
    }
    # R does not see Arrow's buffers, so it would keep spent chunks for too long.
    unreleased <- unreleased + input$height * input$p
    if (unreleased > 4e7) {
      chunk <- input <- NULL
      gc(full = FALSE)
      unreleased <- 0
    }
  }
  if (is.null(levels)) groups else groups[order(match(names(groups), levels), names(groups))]
}

# The first chunk settles the columns. One that is empty there may not be in the next, so it stays.
chunk_input <- function(chunk, request, skipped) {
  if (!is.data.frame(chunk)) chunk <- as.matrix(chunk)
  if (is.null(colnames(chunk))) colnames(chunk) <- sprintf("V%d", seq_len(ncol(chunk)))
  by_row <- row_arguments(chunk, with_fields(request, left = "none", groups = request$by), TRUE)
  input <- if (is.null(request$columns)) {
    blank <- if (is.data.frame(chunk)) {
      names(Filter(function(x) is.character(x) && is_empty(x), chunk))
    }
    aside <- c(request$aside, by_row$columns, grouping_columns(chunk), blank)
    found <- read_columns(chunk, "source", aside, quiet = TRUE)
    inform_labels(found$labels[setdiff(names(found$labels), aside)])
    found
  } else {
    read_new(NULL, chunk, request$columns, arg = "source")
  }
  input <- with_fields(input, labels = NULL, skipped = skipped, is_frame = FALSE)
  choose_rows(input, request$na.action, by_row$subset, by_row$weights, by_row$groups)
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
  weights <- input$weights
  total <- if (is.null(weights)) input$n + 0 else sum(weights)
  counted <- if (!is.null(weights)) list(rows = input$n + 0, relative = any(weights %% 1 != 0))
  if (input$n == 1) input <- keep_rows(input, c(1L, 1L))
  if (!is.null(weights)) input$weights <- input$weights / mean(input$weights)
  moments <- if (inform) input_moments(input) else row_moments(input)
  underflows <- moments$sd > 0 & moments$sd < 1e-153
  if (any(underflows)) fail_range(input$names[underflows], moments_range)
  comoments <- moments$correlation * tcrossprod(moments$sd) * ((input$n - 1) * (total / input$n))
  dimnames(comoments) <- list(input$names, input$names)
  c(list(n = total, means = setNames(moments$center, input$names), comoments = comoments), counted)
}
