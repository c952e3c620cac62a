# Sorts a data frame's columns into numbers and labels.

read_frame <- function(x, quiet) {
  height <- .row_names_info(x, 2L)
  row_names <- if (.row_names_info(x) > 0) as.character(attr(x, "row.names"))
  parts <- unclass(x)
  attributes(parts) <- NULL
  names <- fill_blank_names(names(x) %||% character(length(parts)))
  plain <- cpp_plain_columns(parts, height)
  if (all(plain)) {
    return(new_table(parts, height, names, length(parts), row_names))
  }

  role <- rep("number", length(parts))
  role[!plain] <- mapply(column_role, parts[!plain], names[!plain], height)
  if (quiet) role[role == "empty"] <- "number"
  check_text_columns(parts[role == "label"], names[role == "label"], sum(role != "label"))
  if (!quiet) announce_roles(role, names)
  labels <- label_frame(setNames(parts, names)[role == "label"], height)

  used <- role == "number" | role == "counter"
  parts[used & !plain] <- lapply(parts[used & !plain], as_numbers)
  names <- as.list(names)
  names[used & !plain] <- Map(part_names, parts[used & !plain], names[used & !plain])
  names <- as.character(unlist(names[used]))
  new_table(parts[used], height, names, length(names), row_names, labels)
}

column_role <- function(column, name, height) {
  if (inherits(column, c("factor", "Date", "POSIXt")) || is.character(column)) {
    return(if (is_empty(column)) "empty" else "label")
  }
  numeric <- is.double(column) || is.integer(column) || is.logical(column)
  if (!numeric || NROW(column) != height || length(dim(column)) > 2) {
    fail(
      "column", "Every column must hold numbers, text, a factor or dates, one for each row.",
      x = paste0(tick(name), " is ", describe_value(column), "."),
      i = "Drop the column, or flatten it into ordinary ones.", columns = name
    )
  }
  if (is_empty(column)) "empty" else if (counts_rows(column)) "counter" else "number"
}

is_blank <- function(x) {
  if (is.factor(x)) x <- as.character(x)
  if (is.character(x)) is.na(x) | !grepl("[^ \t]", x, useBytes = TRUE) else is.na(x)
}

is_empty <- function(column) length(column) > 0 && is_blank(column[1]) && all(is_blank(column))

counts_rows <- function(column) {
  n <- length(column)
  n >= 10 && !is.object(column) && isTRUE(column[1] %in% 0:1 && column[n] == column[1] + n - 1) &&
    isTRUE(all(column == seq.int(column[1], length.out = n)))
}

# A class may give the stored bits another meaning, or mark some values as missing.
as_numbers <- function(column) {
  if (is.character(column) || is.factor(column)) {
    return(rep(NA, length(column)))
  }
  if (!is.object(column)) {
    return(column)
  }
  if (inherits(column, "integer64")) need_package("bit64", "to read `integer64` columns")
  if (inherits(column, "haven_labelled")) need_package("haven", "to read labelled columns")
  numbers <- as.double(column)
  numbers[is.na(column)] <- NA
  if (is.matrix(column)) matrix(numbers, nrow(column), dimnames = dimnames(column)) else numbers
}

part_names <- function(part, name) {
  if (NCOL(part) == 1) {
    return(name)
  }
  paste(name, colnames(part) %||% seq_len(ncol(part)), sep = ".", recycle0 = TRUE)
}

label_frame <- function(columns, height) {
  if (length(columns) > 0) list2DF(columns, height)
}

announce_roles <- function(role, names) {
  labels <- names[role == "label"]
  if (length(labels) < sum(role != "empty")) inform_labels(labels)
  inform_empty_columns(names[role == "empty"])
  for (name in names[role == "counter"]) {
    inform(
      "row_counter",
      paste(tick(name), "only counts the rows. It is analysed; drop it if it is an ID."), name
    )
  }
}

inform_labels <- function(names) {
  if (length(names) > 0) {
    inform("labels", paste0("Set aside as labels: ", name_list(names), "."), names)
  }
}

inform_empty_columns <- function(names) {
  if (length(names) > 0) {
    text <- paste0("Dropped ", count_of(length(names), "empty column"), ": ", name_list(names), ".")
    inform("empty_columns", text, names)
  }
}

fail_no_numbers <- function(table, arg) {
  fail(
    "no_numbers", paste0(tick(arg), " has no numeric column."),
    x = if (!is.null(table$labels)) paste0("It has only ", name_list(names(table$labels)), "."),
    columns = names(table$labels)
  )
}
