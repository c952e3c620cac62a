# Categorical columns: which they are, and how their levels stand among the moments' columns.

missing_level <- "(missing)"
most_levels <- 5000

#' What a method wants of categories
#' @param named Character vector or `NULL`: columns that are categories whatever they hold.
#' @param numbers Flag: whether the other numeric columns take part.
#' @noRd
mixed_plan <- function(named = NULL, numbers = TRUE) {
  if (!is.null(named) && (!is_names(named) || anyNA(named) || length(named) == 0)) {
    fail_argument("categories", "names of columns", named)
  }
  list(named = named, numbers = numbers)
}

holds_categories <- function(column) {
  if (inherits(column, "haven_labelled")) {
    return(all(is.na(column) | unclass(column) %in% attr(column, "labels")))
  }
  is.null(dim(column)) && (is.factor(column) || is.character(column) || is.logical(column))
}

as_category <- function(column) {
  if (is.factor(column) && anyNA(levels(column))) {
    attr(column, "levels") <- replace(levels(column), is.na(levels(column)), missing_level)
  }
  column <- as_groups(column)
  if (nlevels(column) > 100) {
    used <- tabulate(column, nlevels(column)) > 0
    if (!all(used)) {
      column <- structure(cumsum(used)[column], levels = levels(column)[used], class = "factor")
    }
  }
  column
}

names_rows <- function(distinct, rows) distinct > max(rows / 2, 10)

# A sample that repeats itself spares a count of the whole column.
is_nearly_unique <- function(column) {
  distinct <- function(x) sum(!is.na(unique(x)))
  some <- column[spaced(length(column), 1000)]
  names_rows(distinct(some), length(some)) && names_rows(distinct(column), length(column))
}

#' Sorts a table's columns
#' @param frame Data frame.
#' @param mixed List from `mixed_plan()`.
#' @param aside Character vector: columns that are labels whatever they hold.
#' @param is_label Function of a column: whether it has too many levels to be a category.
#' @return A list of the names of the `categories`, and of all that are `not_numbers`.
#' @noRd
sort_categories <- function(frame, mixed, aside, is_label = is_nearly_unique) {
  need_columns(mixed$named, names(frame), "`categories` names")
  columns <- setNames(as.list(frame), fill_blank_names(names(frame)))
  columns <- columns[!names(columns) %in% aside]
  named <- names(columns) %in% mixed$named
  found <- !named & vapply(columns, holds_categories, NA)
  found[found] <- !vapply(columns[found], is_empty, NA)
  # Where no number takes part, digits in a text column are codes.
  checked <- found & (mixed$numbers | length(columns) == 1)
  check_text_columns(columns[checked], names(columns)[checked], sum(!checked))
  unique <- found
  unique[found] <- vapply(columns[found], is_label, NA)
  inform_unique(names(columns)[unique])
  numbers <- if (!mixed$numbers) names(Filter(is.numeric, columns[!named & !found]))
  for (column in columns[named]) {
    if (!is.atomic(column) || !is.null(dim(column))) fail_argument("categories", "vectors", column)
  }
  categories <- distinct_names(names(columns)[named | (found & !unique)])
  if (length(numbers) > 0 && length(categories) > 0) {
    inform("labels", paste0(
      "Set aside, being numbers: ", name_list(numbers), ". If one counts the rows, name it in ",
      "`counts`. To analyse codes, make factors of them; for measurements, use `mv_famd()`."
    ), numbers)
  }
  if (!mixed$numbers && length(categories) == 0) fail_no_categories(numbers)
  list(categories = categories, not_numbers = c(names(columns)[named | found], numbers))
}

inform_unique <- function(names) {
  if (length(names) > 0) {
    text <- paste0("Set aside as labels, being nearly unique: ", name_list(names), ".")
    inform("labels", text, names)
  }
}

fail_no_categories <- function(numbers = NULL) {
  fail(
    "no_categories", "The data has no categorical column.",
    i = if (length(numbers) > 0) {
      paste0("If any of ", name_list(numbers), " holds codes, name it in `categories`.")
    },
    columns = numbers
  )
}

# As read_columns(). The categories are labels too, so that plots can be coloured by them.
read_mixed <- function(x, arg, aside, mixed) {
  if (is.table(x)) {
    fail(
      "argument", paste(tick(arg), "is a table of counts, and this needs rows."),
      i = "Pass `as.data.frame(x)` with `counts = \"Freq\"`."
    )
  }
  if (is.matrix(x)) x <- as.data.frame(x)
  check_class(x, "data.frame", "a data frame", arg)
  names(x) <- fill_blank_names(names(x))
  sorted <- sort_categories(x, mixed, aside)
  input <- read_frame(x, c(aside, sorted$not_numbers), FALSE)
  if (input$p + length(sorted$categories) == 0) fail_no_categories()
  with_categories(input, named_columns(x, sorted$categories))
}

with_categories <- function(input, columns) {
  with_fields(input, categories = if (length(columns) > 0) lapply(columns, as_category))
}

# As read_new(), for these numeric and categorical columns.
read_new_mixed <- function(fit, newdata, numbers, categories, arg = "newdata") {
  newdata <- formula_data(newdata)
  check_class(newdata, "data.frame", "a data frame", arg)
  if (!is.null(fit$terms)) newdata <- formula_new_data(fit$terms, newdata, NULL)
  names(newdata) <- fill_blank_names(names(newdata))
  need_columns(categories, names(Filter(function(x) is.atomic(x) && is.null(dim(x)), newdata)))
  input <- if (length(numbers) > 0) {
    read_new(list(prescaled = fit$prescaled), newdata, numbers, arg = arg)
  } else {
    read_frame(as.data.frame(newdata)[0], NULL, TRUE)
  }
  with_categories(input, named_columns(newdata, categories))
}

check_levels <- function(counts) {
  if (sum(counts) > most_levels) {
    most <- which.max(counts)
    fail(
      "limit", paste0("The categories may have ", count_of(most_levels, "level"), " in all."),
      x = paste0(
        "They have ", whole_number(sum(counts)), ", and ",
        tick(names(most)), " has ",
        whole_number(as.integer(counts[[most]])), "."
      ),
      i = "Leave that column out, or group its levels.", columns = names(most)
    )
  }
}

# Indicators are the last columns of moments, and a list of each one's `variable` and `level` says
# what they are. Every variable has a missing level, last, though no row may take it.
new_indicators <- function(levels) {
  levels <- lapply(levels, function(own) c(setdiff(own, missing_level), missing_level))
  check_levels(lengths(levels) - 1)
  list(variable = rep(names(levels), lengths(levels)), level = unlist(levels, use.names = FALSE))
}

indicator_levels <- function(indicators) {
  split(indicators$level, factor(indicators$variable, unique(indicators$variable)))
}

# Unlike the names, these can't clash.
indicator_keys <- function(indicators) {
  paste(nchar(indicators$variable, "bytes"), indicators$variable, indicators$level, recycle0 = TRUE)
}

mixed_names <- function(numbers, indicators) {
  make.unique(c(numbers, paste0(indicators$variable, ": ", indicators$level, recycle0 = TRUE)))
}

# The names of those columns that are not indicators.
number_names <- function(names, indicators) {
  as.character(names[seq_len(length(names) - length(indicators$level))])
}

# As row_moments().
mixed_moments <- function(input) {
  # The core counts NA as the missing level, so one that is spelled out becomes NA.
  input$categories <- lapply(input$categories, function(column) {
    if (missing_level %in% levels(column)) factor(column, exclude = missing_level) else column
  })
  indicators <- new_indicators(lapply(input$categories, levels))
  check_order(input$p + length(indicators$level))
  found <- cpp_mixed_moments(input)
  check_range(found$sd[seq_len(input$p)], input)
  new_moments(
    observations(input), mixed_names(input$names, indicators), found$center, found$sd,
    found$correlation,
    plain = !input$sampled, indicators = indicators
  )
}

# The rows in use that lack a value of this categorical column.
missing_category <- function(column, input) {
  if (anyNA(unclass(column))) which(is.na(unclass(column)[input$rows %||% TRUE])) else integer()
}
