# Categories in sources: their sums from chunks and from inside an engine, and their lazy scores.

# Sums with these indicators, among which are their own. One that a set of rows lacks is 0 there.
with_indicators <- function(sums, indicators) {
  if (identical(sums$indicators, indicators)) {
    return(sums)
  }
  names <- mixed_names(number_names(names(sums$means), sums$indicators), indicators)
  to <- indicator_positions(sums, indicators)
  means <- replace(setNames(numeric(length(names)), names), to, sums$means)
  comoments <- matrix(0, length(names), length(names), dimnames = list(names, names))
  comoments[to, to] <- sums$comoments
  with_fields(sums, means = means, comoments = comoments, indicators = indicators)
}

indicator_positions <- function(sums, indicators) {
  p <- length(sums$means) - length(sums$indicators$level)
  c(seq_len(p), p + match(indicator_keys(sums$indicators), indicator_keys(indicators)))
}

merge_indicators <- function(a, b) {
  new_indicators(Map(function(a, b) {
    if (all(b %in% a)) {
      return(a)
    }
    both <- setdiff(c(a, b), missing_level)
    both[order(if (all(is_clean_number(both))) as.numeric(both) else both)]
  }, indicator_levels(a), indicator_levels(b)))
}

# The name of the source's column behind each column of the sums.
sums_variables <- function(sums) {
  c(number_names(names(sums$means), sums$indicators), sums$indicators$variable)
}

# Which columns of moments a method takes: those `wanted`, if it can use them.
usable_variables <- function(sums, wanted, mixed) {
  categories <- unique(sums$indicators$variable)
  if (!all(mixed$named %in% categories) || (!is.null(mixed) && !any(wanted %in% categories))) {
    fail(
      "no_categories", "The moments lack the categorical columns.",
      i = "Make them with `mv_moments(source, categories = )`."
    )
  }
  unusable <- if (is.null(mixed)) categories else if (!mixed$numbers) setdiff(wanted, categories)
  inform_labels(NULL, intersect(wanted, unusable))
  if (all(wanted %in% unusable)) fail_no_numbers(NULL, "x")
  setdiff(wanted, unusable)
}

# Only now is it known which columns of a source are nearly unique.
without_unique <- function(sums, named) {
  rows <- sums$rows %||% sums$n
  indicators <- sums$indicators
  seen <- utils::tail(sums$means, length(indicators$level)) > 0 & indicators$level != missing_level
  counts <- table(indicators$variable[seen])
  unique <- setdiff(names(Filter(function(count) names_rows(count, rows), counts)), named)
  inform_unique(unique)
  if (length(unique) == 0) sums else chosen_sums(sums, setdiff(sums_variables(sums), unique), NULL)
}

# The first chunk settles which columns are categories. A small one says little of their levels.
first_categories <- function(chunk, request, aside, whole) {
  chunk <- as.data.frame(chunk)
  need_columns(request$columns, names(chunk))
  unwanted <- setdiff(names(chunk), request$columns %||% names(chunk))
  sort_categories(chunk, request$mixed, c(aside, unwanted), function(column) {
    (whole || length(column) > 2 * most_levels) && is_nearly_unique(column)
  })
}

# Each bundle of variables has at most this many combinations, unless it is one variable. One query
# counts a pair of bundles.
bundle_cells <- 300

# A column's levels as the engine has them: the `values`, and the `literals` that equal the `key`
# for each. Keys are numbers or hexadecimal digits, so no text of the user's enters a query.
sql_levels <- function(source, name) {
  column <- sql_names(source, name)
  plain <- holds_plain_numbers(source$sample[[name]])
  key <- if (plain) {
    sql_values(source, name)
  } else {
    paste("CASE WHEN", column, "IS NOT NULL THEN", sprintf(source$dialect$exact, column), "END")
  }
  found <- in_source(DBI::dbGetQuery(source$connection, paste(
    "SELECT g, k FROM", sql_rows(source, c(g = column, k = key)), "WHERE g IS NOT NULL",
    "GROUP BY g, k LIMIT", most_levels + 1
  )))
  found <- found[!is.na(found$k), ]
  literals <- if (plain) {
    sql_numbers(found$k)
  } else {
    sprintf("'%s'", gsub("[^[:xdigit:]]", "", found$k))
  }
  list(column = column, key = key, values = as_category(found$g), literals = literals)
}

# The source with its `categories`, and without the rows that those rule out.
with_lazy_categories <- function(source, request) {
  sample <- source$sample
  need_columns(request$columns, names(sample))
  aside <- c(
    request$aside, source$weights, setdiff(names(sample), request$columns %||% names(sample))
  )
  # The first rows can't show that a column is empty, or nearly unique.
  blank <- vapply(sample, function(column) holds_categories(column) && is_empty(column), NA)
  sample[blank] <- "text"
  sorted <- sort_categories(sample, request$mixed, aside, function(column) FALSE)
  names <- sorted$categories
  if (length(names) == 0) {
    return(source)
  }
  counted <- sprintf("COUNT(DISTINCT %s)", sql_names(source, names))
  counts <- sql_sums(source, counted, source$from)$sums[1, ]
  distinct <- setNames(counts[-1], names)
  unique <- vapply(distinct, names_rows, NA, counts[[1]]) & !names %in% request$mixed$named
  inform_unique(names[unique])
  inform_empty_columns(names[distinct == 0])
  distinct <- distinct[!unique & distinct > 0]
  check_levels(distinct)
  source$not_numbers <- sorted$not_numbers
  source$categories <- Map(function(name, count) {
    levels <- sql_levels(source, name)
    c(levels, list(collated = length(levels$values) > count))
  }, names(distinct), distinct)
  if (length(distinct) == 0) source else with_rows_present(source, request, aside)
}

# It also gains a column of zeros, which stands in for the numbers if there are none.
with_rows_present <- function(source, request, aside) {
  present <- vapply(source$categories, function(levels) {
    blank <- levels$literals[is.na(levels$values)]
    paste0(
      levels$column, " IS NOT NULL",
      if (length(blank) > 0) paste0(" AND ", levels$key, " NOT IN (", commas(blank), ")")
    )
  }, "")
  others <- source$sample[!names(source$sample) %in% c(aside, source$not_numbers)]
  source$zeros <- if (!any(vapply(others, holds_plain_numbers, NA))) "loadstone_zero"
  condition <- if (drops_rows(request$na.action)) {
    sql_tree(present, "AND")
  } else if (!is.null(source$zeros)) {
    sql_tree(paste0("(", present, ")"), "OR")
  }
  source$from <- paste(
    "FROM (SELECT loadstone_rows.*, 0 AS loadstone_zero", source$from, "WHERE",
    condition %||% "1 = 1", ") loadstone_rows"
  )
  source$sample[source$zeros] <- 0
  source
}

# Adds the indicators to the sums of the numbers, which were taken about `shift`.
with_lazy_indicators <- function(sums, source, shift) {
  levels <- lapply(source$categories, function(found) levels(found$values))
  bundle <- integer(length(levels))
  cells <- Inf
  for (j in seq_along(levels)) {
    cells <- cells * (length(levels[[j]]) + 1)
    bundle[j] <- max(bundle) + (cells > bundle_cells)
    if (cells > bundle_cells) cells <- length(levels[[j]]) + 1
  }
  numbers <- seq_along(shift)
  all <- with_indicators(sums, new_indicators(levels))
  known <- logical(length(all$means))
  for (pair in if (max(bundle) == 1) list(1) else utils::combn(max(bundle), 2, simplify = FALSE)) {
    part <- crossed_sums(source, shift, levels[bundle %in% pair])
    at <- indicator_positions(part, all$indicators)
    own <- at[-numbers]
    means <- part$means[-numbers]
    differences <- c(part$n / sums$n - 1, (means - all$means[own])[known[own]])
    if (anyNA(own) || any(abs(differences) > 1e-10)) fail_changed_rows()
    known[own] <- TRUE
    all$means[own] <- means
    all$comoments[own, at] <- part$comoments[-numbers, ]
    all$comoments[at, own] <- part$comoments[, -numbers]
  }
  if (is.null(source$zeros)) all else chosen_part(all, names(levels))
}

# The sums of a table with a row for each combination of these variables' levels.
crossed_sums <- function(source, shift, levels) {
  found <- source$categories[names(levels)]
  keys <- paste0("d", seq_along(found))
  from <- centred_rows(source, shift, setNames(vapply(found, `[[`, "", "column"), keys))
  exact <- sprintf(source$dialect$exact, keys[vapply(found, `[[`, NA, "collated")])
  terms <- sql_sum_of(source, c("1", paste0("c", seq_along(shift))))
  cells <- sql_sums(source, terms, paste(from, "WHERE state = 0"), keys, c(keys, exact))
  weights <- cells$sums[, 2]
  means <- cells$sums[, -(1:2), drop = FALSE] / weights
  input <- new_input(list(means), nrow(means), ncol(means), names(shift), weights = weights)
  sums_of(with_categories(input, setNames(cells$keys, names(levels))))
}

lazy_mixed_scores <- function(fit, table) {
  numbers <- seq_along(number_names(rownames(fit$rotation), fit$categories))
  variables <- c(rownames(fit$rotation)[numbers], names(fit$coding))
  if (!is.null(fit$terms) && !setequal(attr(fit$terms, "per_row"), variables)) fail_needs_frame()
  lookups <- function(source) {
    need_columns(names(fit$coding), names(source$sample))
    lapply(names(fit$coding), function(name) {
      levels <- sql_levels(source, name)
      text <- replace(as.character(levels$values), is.na(levels$values), missing_level)
      c(levels, list(scores = level_scores(fit, name, c(text, missing_level))))
    })
  }
  weights <- (fit$rotation / fit$scale)[numbers, , drop = FALSE]
  lazy_scores(table, fit$center[numbers], weights, fit$prescaled, lookups)
}

# What a variable adds to score `j`, given the `key` of its level.
sql_lookup <- function(lookup, key, j) {
  values <- ifelse(is.na(lookup$scores[, j]), "NULL", sql_numbers(lookup$scores[, j]))
  cases <- paste(
    " WHEN", key, "=", lookup$literals, "THEN", utils::head(values, -1), recycle0 = TRUE
  )
  paste0(
    "CASE WHEN ", key, " IS NULL THEN ", values[length(values)], paste(cases, collapse = ""), " END"
  )
}
