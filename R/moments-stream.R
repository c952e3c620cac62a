# Moments of a source that arrives in chunks.

is_arrow <- function(x) inherits(x, c("ArrowObject", "arrow_dplyr_query"))

source_names <- function(source) if (is_lazy(source)) colnames(source) else names(source)

# A function that gives the next chunk, or NULL. Its attribute "rows" is their total, if known.
chunk_reader <- function(source, columns, by) {
  if (is.function(source)) {
    return(source)
  }
  if (is_arrow(source)) {
    return(arrow_reader(source, columns, by))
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

arrow_reader <- function(source, columns, by) {
  need_package("arrow", "to stream Arrow data")
  wanted <- if (!is.null(columns)) c(columns, by)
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

streamed_moments <- function(read, columns, by, na.action) {
  groups <- list()
  labels <- bar <- NULL
  rows <- unreleased <- 0
  while (!is.null(chunk <- in_source(read()))) {
    if (is.null(dim(chunk))) fail_argument("source", "a table, or a source of tables", chunk)
    if (nrow(chunk) == 0) next
    labels <- chunk_groups(chunk, by)
    if (is.data.frame(chunk) && !is.null(by)) chunk <- as.data.frame(chunk)[names(chunk) != by]
    table <- chunk_table(chunk, columns, by)
    columns <- table$names
    table$skipped <- rows
    rows <- rows + table$height
    groups <- merge_groups(groups, chunk_moments(table, labels, na.action))
    # A lone chunk is done by now, and a bar would cost more than a small one does.
    if (rows > table$height) {
      bar <- bar %||% cli::cli_progress_bar(
        "Reading rows",
        total = attr(read, "rows") %||% NA, current = FALSE
      )
      cli::cli_progress_update(set = rows, id = bar)
    }
    # R does not see Arrow's buffers, so it would keep spent chunks for too long.
    unreleased <- unreleased + table$height * table$p
    if (unreleased > 4e7) {
      chunk <- table <- NULL
      gc(full = FALSE)
      unreleased <- 0
    }
  }
  if (is.factor(labels)) {
    groups[order(match(names(groups), levels(labels)), names(groups))]
  } else {
    groups
  }
}

chunk_groups <- function(chunk, by) {
  if (!is.null(by)) {
    need_columns(by, colnames(chunk))
    as_groups(if (is.data.frame(chunk)) chunk[[by]] else chunk[, by])
  }
}

# The first chunk settles the columns. One that is empty there may not be in the next, so it stays.
chunk_table <- function(chunk, columns, by) {
  if (is.matrix(chunk) && is.null(colnames(chunk))) {
    colnames(chunk) <- sprintf("V%d", seq_len(ncol(chunk)))
  }
  if (is.null(columns)) {
    if (is.data.frame(chunk)) {
      text <- vapply(chunk, function(column) is.character(column) && is_empty(column), NA)
      chunk <- as.data.frame(chunk)[!text]
    }
    table <- read_columns(chunk, "source", quiet = TRUE)
    inform_labels(names(table$labels))
    table$names <- column_names(table)
    return(choose_columns(table, which(!table$names %in% by)))
  }
  matching_table(chunk, columns, length(columns), arg = "source")
}

chunk_moments <- function(table, labels, na.action) {
  table[c("labels", "row_names")] <- list(NULL)
  if (is.null(labels)) {
    table <- choose_rows(table, NULL, na.action)
    return(if (table$n > 0) list(all = sums_of(table)))
  }
  joined <- choose_rows(
    join_tables(table, new_table(list(as.integer(labels)), table$height, "(by)", 1L)), NULL,
    na.action
  )
  rows <- joined$rows %||% seq_len(table$n)
  if (anyNA(labels[rows])) fail_not_finite(joined, joined$p)
  members <- split(rows, labels[rows], drop = TRUE)
  lapply(members, function(rows) sums_of(keep_rows(table, rows, FALSE)))
}

sums_of <- function(table) {
  n <- table$n + 0
  moments <- table_moments(if (n == 1) keep_rows(table, c(1L, 1L), FALSE) else table)
  underflows <- moments$spread > 0 & moments$spread < 1e-153
  if (any(underflows)) fail_range(table$names[underflows], moments_range)
  comoments <- moments$correlation * tcrossprod(moments$spread) * (n - 1)
  dimnames(comoments) <- list(table$names, table$names)
  list(n = n, means = setNames(moments$center, table$names), comoments = comoments)
}
