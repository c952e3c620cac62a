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
  check_value_labels(run, data[free])
  numbers <- checked_numbers(run, run$fits$data[free], coded)
  kinds <- vapply(data[setdiff(free, c(numbers$all, run$target))], count_levels, 0)
  run$categories <- names(kinds)[kinds >= 2 & kinds <= min(most_report_levels, nrow(data) / 3)]
  run$numbers <- with_complete_rows(run, numbers$usable)
  if (length(c(run$numbers, run$categories)) < 2) {
    fail("too_few_columns", "A report needs at least 2 columns that vary.", faults(run$problems))
  }
  note_lost_values(run, data)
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

# `whole` is the data before its incomplete rows were dropped.
note_lost_values <- function(run, whole) {
  for (name in c(run$target, run$categories)) {
    column <- run$fits$data[[name]]
    groups <- holds_categories(column)
    gaps <- sum(is.na(if (groups) as_groups(column) else column))
    if (gaps > 0) {
      note_problem(run, paste0(
        quoted(name), " is missing in ", count_of(gaps, "row"),
        ", which the parts that need it leave out."
      ))
    }
    lost <- if (groups) setdiff(na.omit(as_groups(whole[[name]])), as_groups(column))
    note_problem(run, listed(paste("No row is left with these values of", quoted(name)), lost))
  }
}

# Value labels can say that a code is no answer. Others may be ratings or names, which we can't
# tell.
check_value_labels <- function(run, data) {
  labelled <- Filter(
    function(column) inherits(column, "haven_labelled") && is.numeric(column), data
  )
  for (name in names(labelled)) {
    labels <- attr(labelled[[name]], "labels")
    silent <- matches("refus|n.?t know|no answer|missing|not applicable|^(dk|n/?a)$", names(labels))
    codes <- intersect(labels[silent], unclass(labelled[[name]]))
    if (length(codes) > 0) set_missing(run, name, codes, "labelled as no answer")
  }
  note_problem(run, listed(
    "Taken as quantities, though every value has a label; make them factors if those are names",
    setdiff(names(Filter(holds_categories, labelled)), run$target)
  ))
}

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

set_missing <- function(run, column, codes, why = "far from its other values") {
  count <- sum(run$fits$data[[column]] %in% codes)
  record(run, is.na(data[[.(column)]]) <- data[[.(column)]] %in% .(codes))
  note_problem(run, paste0(
    quoted(column), " has ", enumerate(format(sort(codes), scientific = FALSE, trim = TRUE)),
    " in ",
    count_of(count, "row"), ", ", why, ". That is taken as a code for missing."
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
