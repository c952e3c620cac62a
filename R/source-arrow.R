# Arrow data as a source of chunks.

is_arrow <- function(x) inherits(x, c("ArrowObject", "arrow_dplyr_query"))

arrow_reader <- function(source, request) {
  need_package("arrow", "to stream Arrow data")
  wanted <- needed_columns(request, names(source))
  if (in_source(is_plain_parquet(source, wanted))) {
    return(structure(row_group_reader(source, wanted), rows = in_source(source$num_rows)))
  }
  if (inherits(source, "arrow_dplyr_query")) {
    source <- in_source(arrow::as_record_batch_reader(dplyr::ungroup(source)[, wanted]))
  } else if (!inherits(source, "RecordBatchReader")) {
    source <- in_source(arrow::Scanner$create(source, projection = wanted)$ToRecordBatchReader())
  }
  function() {
    batch <- source$read_next_batch()
    if (!is.null(batch)) as.data.frame(batch)
  }
}

# Whether every file holds these columns just as the dataset's schema has them. Row groups are read
# by the positions of leaf columns, which are those of the fields only if none is nested.
is_plain_parquet <- function(source, columns) {
  if (!inherits(source, "FileSystemDataset") || !identical(source$format$type, "parquet")) {
    return(FALSE)
  }
  checked <- NULL
  for (number in seq_along(source$files)) {
    file <- parquet_file(source, number)
    schema <- file$GetSchema()
    if (!is.null(checked) && schema$Equals(checked)) next
    if (!is_flat_with(schema, columns, source$schema)) {
      return(FALSE)
    }
    checked <- schema
  }
  !is.null(checked)
}

# Whether a file has no nested column, and these ones in the dataset's types.
is_flat_with <- function(schema, columns, whole) {
  same <- function(name) isTRUE(schema$GetFieldByName(name)$type$Equals(whole[[name]]$type))
  flat <- all(vapply(schema$fields, function(field) field$type$num_fields == 0, NA))
  flat && all(columns %in% names(schema)) && all(vapply(columns, same, NA))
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
      positions <<- which(names(file$GetSchema()) %in% columns) - 1L
      groups <- seq_len(file$num_row_groups) - 1L
      cells <- file$num_rows / length(groups) * length(columns)
      waiting <<- split(groups, groups %/% max(1, 1.2e7 %/% (cells + 1)))
    }
    if (length(waiting) > 0) {
      groups <- waiting[[1]]
      waiting <<- waiting[-1]
      as.data.frame(file$ReadRowGroups(groups, positions))[columns]
    }
  }
}
