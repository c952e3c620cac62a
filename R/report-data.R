# What a report analyses: it sorts the columns into `numbers` and `categories`, and notes
# `problems`.

most_report_levels <- 20

prepare_data <- function(run) {
  record(run, set.seed(1))
  name_rows(run)
  items <- setdiff(names(Filter(is.ordered, run$fits$data)), c(run$id, run$colour, run$target))
  if (length(items) > 0) record(run, data[.(items)] <- lapply(data[.(items)], as.integer))
  data <- run$fits$data
  free <- setdiff(names(data), c(run$id, run$colour))
  coded <- free[named_like_id(free) | matches(
    "zip|postal|post.?code|pin.?code|(^|[^a-z])(plz|fips)", free
  )]
  coded <- setdiff(coded, run$target)
  free <- setdiff(free, coded)
  numbers <- checked_numbers(run, data[free], coded)
  kinds <- vapply(data[setdiff(free, c(numbers$all, run$target))], count_levels, 0)
  run$categories <- names(kinds)[kinds >= 2 & kinds <= min(most_report_levels, nrow(data) / 3)]
  run$numbers <- with_complete_rows(run, numbers$usable)
  if (length(c(run$numbers, run$categories)) < 2) {
    fail("too_few_columns", "A report needs at least 2 columns that vary.", faults(run$problems))
  }
  record(run, numbers <- data[.(run$numbers)])
  say(
    run, "The analysis uses", count_of(length(run$numbers), "numeric variable"), "on",
    paste0(count_of(nrow(run$fits$data), "row"), ","),
    "standardised so that no unit of measurement dominates.",
    listed("Ordered answers count as their ranks", items), listed("Categories", run$categories),
    listed("Held aside to predict", run$target), listed("Rows are named by", run$id),
    listed("Used only for colour", setdiff(run$colour, run$target)),
    listed(
      "Not used, as they are dates or have too many or too few values",
      setdiff(names(kinds), run$categories)
    )
  )
}

note_problem <- function(run, ...) run$problems <- c(run$problems, ...)

count_levels <- function(column) {
  if (holds_categories(column)) nlevels(droplevels(as_groups(column))) else 0
}

name_rows <- function(run) {
  data <- run$fits$data
  if (is.null(run$id) && !is.character(attr(data, "row.names"))) {
    is_name <- function(x) {
      (is.character(x) || is.factor(x)) && mean(duplicated(x)) < 0.05 && !anyNA(x)
    }
    run$id <- names(Filter(is_name, data[setdiff(names(data), c(run$target, run$colour))]))[1]
    if (is.na(run$id)) run$id <- NULL
  }
  if (is.null(run$id)) {
    return()
  }
  # as.character() would write 100000 as 1e+05.
  if (is.numeric(data[[run$id]])) {
    record(run, ids <- format(data[[.(run$id)]], scientific = FALSE, trim = TRUE, digits = 15))
  } else {
    record(run, ids <- paste(data[[.(run$id)]]))
  }
  record(run, rownames(data) <- make.unique(ids))
}

# The names of `all` the numeric columns, and of those that are `usable`. Codes become gaps.
checked_numbers <- function(run, data, coded) {
  table <- tryCatch(
    read_columns(data, quiet = TRUE), loadstone_error_no_numbers = function(error) NULL
  )
  counters <- NULL
  if (!is.null(table)) {
    check_width(table$p, 500, "A report")
    need_rows(table, 10, "A report")
    all <- column_statistics(table)
    check_no_infinite(all, table)
    extremes <- cbind(all$min, all$max)
    counters <- setdiff(id_doubt(table, extremes)$columns, run$target)
    doubt <- code_doubt(table, extremes)
    for (i in seq_along(doubt$columns)) set_missing(run, doubt$columns[i], doubt$codes[[i]])
  }
  note_problem(run, listed("Left out as IDs, row numbers or postal codes", c(counters, coded)))
  list(all = table$names, usable = setdiff(table$names, c(counters, run$target)))
}

set_missing <- function(run, column, codes) {
  count <- sum(run$fits$data[[column]] %in% codes)
  record(run, is.na(data[[.(column)]]) <- data[[.(column)]] %in% .(codes))
  note_problem(run, paste0(
    quoted(column), " has ", enumerate(format(sort(codes), scientific = FALSE, trim = TRUE)),
    " in ",
    count_of(count, "row"), ", far from its other values. That is taken as a code for missing."
  ))
}

# Drops the columns with most gaps until half of the rows are whole, and then the other rows. Gives
# the columns that are left and vary.
with_complete_rows <- function(run, columns) {
  n <- nrow(run$fits$data)
  gaps <- lapply(run$fits$data[columns], function(column) which(is.na(column)))
  gaps <- gaps[order(lengths(gaps))]
  lost <- function() unique(unlist(gaps, use.names = FALSE))
  while (length(lost()) > n / 2) gaps[[length(gaps)]] <- NULL
  kept <- intersect(columns, names(gaps))
  note_problem(run, listed("Left out for too many missing values", setdiff(columns, kept)))
  if (length(lost()) > 0) {
    record(run, data <- data[complete.cases(data[.(kept)]), ])
    note_problem(run, paste0(
      "Left out for missing values: ", count_of(length(lost()), "row"), " of ", whole_number(n),
      ". ",
      listed("The gaps are in", rev(names(gaps)[lengths(gaps) > 0]))
    ))
  }
  need_rows(list(n = nrow(run$fits$data), p = length(kept), names = kept), 10, "A report")
  constant <- names(Filter(function(column) all(column == column[1]), run$fits$data[kept]))
  note_problem(run, listed("Left out as constant", constant))
  setdiff(kept, constant)
}
