# The columns of a matrix or data frame, sorted into numbers and labels.

#' @param x Matrix, data frame or vector.
#' @param arg String: what to call it in errors.
#' @param aside Character vector: columns that are labels whatever they hold.
#' @param quiet Flag: whether to keep empty columns and say nothing.
#' @param mixed List from `mixed_plan()`, or `NULL`.
#' @noRd
read_columns <- function(x, arg = "x", aside = NULL, quiet = FALSE, mixed = NULL) {
  if (isS4(x) && inherits(x, "denseMatrix")) x <- as.matrix(x)
  if (!is.null(mixed)) {
    return(read_mixed(x, arg, aside, mixed))
  }
  input <- if (is.data.frame(x)) read_frame(x, aside, quiet) else read_matrix(x, arg, aside, quiet)
  if (input$p == 0) fail_no_numbers(input$labels, arg)
  input
}

read_matrix <- function(x, arg, aside, quiet) {
  check_matrix(x, arg)
  if (is.object(x) && !inherits(x, c("ts", "table", "AsIs"))) x <- as_numbers(x)
  if (!is.matrix(x)) {
    return(new_input(list(x), length(x), 1L, NULL, names(x)))
  }
  labels <- label_frame(named_columns(x, aside), nrow(x))
  input <- new_input(list(x), nrow(x), ncol(x), colnames(x), rownames(x), labels = labels)
  empty <- if (!quiet && nrow(x) > 0) Filter(function(j) all(is.na(x[, j])), which(is.na(x[1, ])))
  inform_empty_columns(column_names(input)[empty])
  unused <- c(empty, match(names(labels), input$names))
  if (length(unused) == 0) input else choose_columns(input, seq_len(input$p)[-unused])
}

check_matrix <- function(x, arg) {
  if (is.character(x) && is.matrix(x)) fail_text_matrix(x, arg)
  if (!(is.numeric(x) || is.logical(x)) || length(dim(x)) > 2 || inherits(x, "dist")) {
    fail_argument(arg, "a numeric matrix or a data frame", x)
  }
}

read_frame <- function(x, aside, quiet) {
  height <- .row_names_info(x, 2L)
  parts <- unclass(x)
  attributes(parts) <- NULL
  names <- fill_blank_names(names(x) %||% character(length(parts)))
  role <- rep("number", length(parts))
  # Bare numbers with a first value, which most columns are, need no closer look.
  closer <- lengths(lapply(parts, attributes)) > 0 | lengths(parts) != height |
    !vapply(parts, is.numeric, NA) | is.na(lapply(parts, .subset, 1L))
  role[names %in% aside] <- "aside"
  closer <- closer & role != "aside"
  role[closer] <- as.character(Map(column_role, parts[closer], names[closer], height))
  if (quiet) role[role == "empty"] <- "number"
  check_text_columns(parts[role == "label"], names[role == "label"], sum(role != "label"))
  used <- role == "number"
  if (!quiet && (any(used) || length(aside) > 0)) {
    inform_labels(parts[role == "label"], names[role == "label"])
  }
  inform_empty_columns(names[role == "empty"])

  labels <- label_frame(setNames(parts, names)[role == "label" | role == "aside"], height)
  parts[used & closer] <- lapply(parts[used & closer], as_numbers)
  names <- as.list(names)
  names[used & closer] <- Map(part_names, parts[used & closer], names[used & closer])
  names <- as.character(unlist(names[used]))
  row_names <- if (.row_names_info(x) > 0) as.character(attr(x, "row.names"))
  new_input(parts[used], height, length(names), names, row_names, labels = labels, is_frame = TRUE)
}

column_role <- function(column, name, height) {
  if (inherits(column, c("factor", "Date", "POSIXt")) || is.character(column)) {
    return(if (is_empty(column)) "empty" else "label")
  }
  numeric <- any(is.double(column), is.integer(column), is.logical(column))
  if (!numeric || NROW(column) != height || length(dim(column)) > 2) {
    fail(
      "column", "Every column must hold numbers, text, a factor or dates, one for each row.",
      x = paste0(tick(name), " is ", describe_value(column), "."),
      i = "Drop the column, or flatten it into ordinary ones.", columns = name
    )
  }
  if (is_empty(column)) "empty" else "number"
}

is_blank <- function(x) {
  if (is.factor(x)) x <- as.character(x)
  if (is.character(x)) is.na(x) | !grepl("[^ \t]", x, useBytes = TRUE) else is.na(x)
}

is_empty <- function(column) length(column) > 0 && is_blank(column[1]) && all(is_blank(column))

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

# Those of `names` that a table has, as a list. A PCA has its labels and scores.
named_columns <- function(x, names) {
  if (length(names) == 0) {
    list()
  } else if (gives_scores(x)) {
    c(named_columns(x$labels, names), named_columns(x[["scores"]] %||% x[["x"]], names))
  } else if (is.matrix(x)) {
    lapply(setNames(nm = intersect(names, colnames(x))), function(name) unname(x[, name]))
  } else if (is.list(x) || is.environment(x)) {
    as.list(x)[intersect(names, names(x))]
  }
}

grouping_columns <- function(x) {
  if (inherits(x, c("grouped_df", "rowwise_df"))) setdiff(names(attr(x, "groups")), ".rows")
}

# The levels of each ordered factor, for the estimators that take those as items.
item_levels <- function(frame, aside = NULL) {
  items <- Filter(is.ordered, as.list(frame)[!names(frame) %in% aside])
  own <- lapply(items, function(item) levels(item)[!is_blank(levels(item))])
  # An item that lacks some of another's answers counts on that one's scale.
  scales <- unique(own[order(-lengths(own))])
  if (length(items) > 0) {
    lapply(
      own,
      function(levels) Find(function(scale) identical(intersect(scale, levels), levels), scales)
    )
  }
}

# Levels that are increasing numbers keep their values. Others count from 1.
coded_items <- function(frame, items) {
  for (name in names(Filter(Negate(is.numeric), named_columns(frame, names(items))))) {
    codes <- suppressWarnings(as.numeric(items[[name]]))
    if (anyNA(codes) || is.unsorted(codes, strictly = TRUE)) codes <- seq_along(codes)
    frame[[name]] <- codes[with_levels(frame[[name]], items[[name]], name)]
  }
  frame
}

with_levels <- function(column, levels, name) {
  coded <- factor(column, levels, ordered = is.ordered(column))
  unseen <- unique(as.character(column[is.na(coded)]))
  if (!all(is_blank(unseen))) {
    fail(
      "columns", "The data has values that the fit has not seen.",
      x = paste0(tick(name), " has ", name_list(unseen[!is_blank(unseen)]), "."),
      i = "Drop those rows, or recode them to values that were fitted.", columns = name
    )
  }
  coded
}

# factor() turns numbers into text one by one, which would take longer than a fit.
as_groups <- function(x) {
  if (is.factor(x)) {
    blank <- is_blank(levels(x))
    return(if (any(blank)) factor(x, levels(x)[!blank]) else x)
  }
  if (inherits(x, c("Date", "POSIXt", "integer64"))) {
    return(factor(as.character(x), as.character(sort(unique(x)))))
  }
  named <- if (inherits(x, "haven_labelled")) attr(x, "labels")
  if (is.object(x)) x <- replace(as.vector(unclass(x)), is.na(x), NA)
  values <- sort(unique(x))
  if (is.character(values)) values <- values[!is_blank(values)]
  levels <- as.character(values)
  levels[values %in% named] <- names(named)[match(values, named, 0)]
  structure(match(x, values), levels = make.unique(levels), class = "factor")
}

# As droplevels(), which is slow on a long factor that has nothing to drop.
with_used_levels <- function(groups) {
  if (all(tabulate(groups, nlevels(groups)) > 0)) groups else droplevels(groups)
}

items_hint <- "Ordered factors are analysed under a polychoric, Spearman or Kendall correlation."

inform_labels <- function(columns, names = base::names(columns)) {
  if (length(names) > 0) {
    repeats <- function(column) holds_categories(column) && anyDuplicated(utils::head(column, 200))
    hint <- if (sum(vapply(columns, is.ordered, NA)) > 1) {
      paste0(" ", items_hint)
    } else if (any(vapply(columns, repeats, NA))) {
      " `mv_famd()` lets categories take part."
    }
    inform("labels", paste0("Set aside as labels: ", name_list(names), ".", hint), names)
  }
}

inform_empty_columns <- function(names) {
  if (length(names) > 0) {
    text <- paste0("Dropped ", count_of(length(names), "empty column"), ": ", name_list(names), ".")
    inform("empty_columns", text, names)
  }
}

fail_no_numbers <- function(labels, arg) {
  fail(
    "no_numbers", paste0(tick(arg), " has no numeric column."),
    x = if (length(labels) > 0) paste0("It has only ", name_list(names(labels)), "."),
    i = if (any(vapply(labels, is.ordered, NA))) items_hint,
    i = if (any(vapply(labels, holds_categories, NA))) "`mv_mca()` analyses categories.",
    columns = names(labels)
  )
}
