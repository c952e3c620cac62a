# Moments of a lazy table, summed by its engine. Inner queries call the columns c1, c2 and so on,
# the weights times the counts w, the counts k and the groups g.

# Under PostgreSQL's limit of 1,664 columns a query, and SQLite's of 2,000.
terms_per_query <- 1000

# As streamed_sums().
lazy_sums <- function(table, request) {
  request$aside <- c(request$aside, dplyr::group_vars(table))
  source <- sql_source(table)
  # SQL compares text, dates and NULL in its own ways, so R itself must judge a subset.
  if (is.null(source$dialect) || is_given(request$subset)) {
    return(fetched_sums(table, request))
  }
  if (nrow(source$sample) == 0) fail("too_few_rows", "The table has no rows.")
  need_columns(request$by, names(source$sample))
  source$by <- request$by
  source$folds <- request$folds
  source$weights <- weight_columns(request, names(source$sample))
  if (!is.null(request$mixed)) {
    source <- with_lazy_categories(source, request)
    request$aside <- c(request$aside, source$not_numbers)
    if (!is.null(request$columns)) {
      request$columns <- c(setdiff(request$columns, source$not_numbers), source$zeros)
    }
  }
  first <- first_look(source, request)
  shift <- replace(first$means, !is.finite(first$means), 0)
  # The first means are only a guess at those of the rows used. A poor one costs digits.
  for (attempt in 1:3) {
    found <- centred_sums(source, shift)
    check_row_states(found$states, first, request)
    all <- Reduce(merge_sums, found$groups)
    check_finite_sums(all)
    drift <- abs(all$means - shift)
    if (!any(
      drift^2 * all$n > 1e3 * diag(all$comoments) & drift > 1e-13 * abs(shift), na.rm = TRUE
    )) break
    shift <- all$means
  }
  if (!is.null(source$folds)) check_dealt_evenly(found$groups, source$folds, length(shift))
  if (length(source$categories) > 0) found$groups$all <- with_lazy_indicators(all, source, shift)
  found
}

fetched_sums <- function(table, request) {
  connection <- dbplyr::remote_con(table)
  if (inherits(connection, "spark_connection")) {
    fail("argument", "`subset` can't be used on Spark.", i = "Choose rows with `dplyr::filter()`.")
  }
  table <- dplyr::select(
    dplyr::ungroup(table), dplyr::all_of(needed_columns(request, colnames(table)))
  )
  result <- in_source(DBI::dbSendQuery(connection, dbplyr::sql_render(table)))
  on.exit(DBI::dbClearResult(result))
  streamed_sums(result, request)
}

# The `means` of the columns to use, and how many values each is `missing`.
first_look <- function(source, request) {
  columns <- request$columns %||% lazy_columns(source, c(request$by, request$aside, source$weights))
  p <- length(columns)
  check_width(p, 1000, "A lazy table")
  values <- sql_values(source, columns)
  texts <- if (!is.null(source$dialect$text)) {
    sprintf(source$dialect$text, sql_names(source, columns))
  }
  terms <- c(sprintf("AVG(%s)", values), sprintf("COUNT(%s)", c(values, texts)))
  batches <- lapply(in_batches(terms), function(batch) sql_sums(source, batch, source$from)$sums)
  found <- matrix(unlist(lapply(batches, `[`, -1)), p)
  counts <- setNames(found[, 2], columns)
  texts <- if (is.null(texts)) 0 * counts else found[, 3]
  unused <- is.null(request$columns) & counts == 0
  if (any(texts > 0 & !unused)) fail_text_cells(columns[texts > 0 & !unused])
  inform_labels(source$sample[columns[unused & texts > 0]])
  inform_empty_columns(columns[unused & texts == 0])
  if (all(unused)) fail_no_numbers(NULL, "source")
  list(means = setNames(found[, 1], columns)[!unused], missing = batches[[1]][1] - counts[!unused])
}

lazy_columns <- function(source, aside) {
  sample <- source$sample[!names(source$sample) %in% aside]
  numeric <- vapply(sample, holds_plain_numbers, NA)
  check_text_columns(sample[!numeric], names(sample)[!numeric], 1)
  if (!any(numeric)) fail_no_numbers(sample, "source")
  inform_labels(sample[!numeric])
  names(sample)[numeric]
}

fail_text_cells <- function(columns) {
  fail(
    "text", "Some numeric columns of the table hold text in some cells.",
    x = paste0("They are ", name_list(columns), "."),
    i = "Set those cells to NULL, or to their numbers.", columns = columns
  )
}

in_batches <- function(terms) unname(split(terms, ceiling(seq_along(terms) / terms_per_query)))

# A list of the `keys`' columns and `sums`, a matrix of each group's count and then its `terms`.
sql_sums <- function(source, terms, from, keys = NULL, grouping = keys) {
  query <- paste(
    "SELECT", commas(keys, "COUNT(*) AS n", paste0(terms, " AS s", seq_along(terms))), from,
    if (!is.null(keys)) paste("GROUP BY", commas(grouping))
  )
  result <- in_source(DBI::dbGetQuery(source$connection, query))
  sums <- lapply(result[!names(result) %in% keys], as.double)
  list(
    keys = result[keys], sums = matrix(unlist(sums, use.names = FALSE), nrow(result), length(sums))
  )
}

# What a row is, in the order that a table in memory is judged.
row_states <- c(weightless = 1, empty = 2, incomplete = 3, badly_weighted = 4, used = 0)

# The rows less `shift`, with the `state` of each and any `others` as they are.
centred_rows <- function(source, shift, others = NULL) {
  x <- paste0("c", seq_along(shift))
  weighted <- !is.null(source$weights)
  given <- c(weights = "1", counts = "1")
  if (weighted) given[names(source$weights)] <- sql_values(source, source$weights)
  extras <- c(
    w = if (weighted) paste(given, collapse = " * "), k = if (weighted) given[["counts"]],
    g = if (!is.null(source$by)) sql_names(source, source$by), others
  )
  tests <- c(
    weightless = if (weighted) "w = 0", empty = sql_tree(paste(x, "IS NULL"), "AND"),
    incomplete = sql_tree(paste(x, "IS NULL"), "OR"),
    badly_weighted = if (weighted) "w IS NULL OR w < 0 OR k < 0 OR k <> ROUND(k)"
  )
  state <- paste(
    "CASE", paste("WHEN", tests, "THEN", row_states[names(tests)], collapse = " "), "ELSE 0 END"
  )
  paste(
    "FROM (SELECT",
    commas(
      paste(x, "-", sql_numbers(shift), "AS", x), names(extras), paste(state, "AS state"),
      if (!is.null(source$folds)) paste(sql_fold(source, shift, x), "AS g")
    ),
    "FROM", sql_rows(source, c(setNames(sql_values(source, names(shift)), x), extras)),
    ") loadstone_terms"
  )
}

# One query gives every count and sum, so that they are of the same rows. Where the products need
# several, each also sums a mixture of the columns and its square, and those must agree.
centred_sums <- function(source, shift) {
  p <- length(shift)
  x <- paste0("c", seq_len(p))
  pairs <- which(upper.tri(diag(p), diag = TRUE), arr.ind = TRUE)
  batches <- in_batches(c(
    if (!is.null(source$weights)) c("SUM(w)", "SUM(k)"),
    sql_sum_of(source, c(x, paste(x[pairs[, 1]], "*", x[pairs[, 2]])))
  ))
  marks <- if (length(batches) > 1) row_marks(source, shift, x)
  keys <- c("state", if (!is.null(source$by %||% source$folds)) "g")
  text <- !is.null(source$by) && !holds_plain_numbers(source$sample[[source$by]])
  grouping <- c(keys, if (text) sprintf(source$dialect$exact, "g"))
  from <- centred_rows(source, shift)
  found <- lapply(batches, function(batch) {
    sums_by_group(sql_sums(source, c(marks, batch), from, keys, grouping))
  })
  shared <- seq_len(1 + length(marks))
  for (other in found[-1]) {
    check_same_rows(found[[1]]$sums[, shared, drop = FALSE], other$sums[, shared, drop = FALSE])
  }
  sums <- do.call(cbind, lapply(found, function(batch) batch$sums[, -shared, drop = FALSE]))
  groups <- lapply(seq_len(nrow(sums)), function(i) {
    group_sums(found[[1]]$sums[[i, 1]], sums[i, ], shift, pairs, names(source$weights))
  })
  with_fields(found[[1]], groups = setNames(groups, rownames(sums)), sums = NULL)
}

sql_sum_of <- function(source, terms) {
  sprintf(if (is.null(source$weights)) "SUM(%s)" else "SUM(w * %s)", terms)
}

# A sum of the columns `x` that tells rows apart, and varies by about 1.
sql_mixture <- function(source, shift, x) {
  size <- vapply(
    source$sample[names(shift)],
    function(column) max(sd(as_numbers(column), TRUE), 0, na.rm = TRUE), 0
  )
  size <- ifelse(size > 0 & is.finite(size), size, pmax(abs(shift), 1))
  sql_tree(paste(x, "*", sql_numbers(key_weights(length(x))[, 1] / size)), "+")
}

row_marks <- function(source, shift, x) {
  sql_sum_of(source, sprintf(c("(%1$s)", "(%1$s) * (%1$s)"), sql_mixture(source, shift, x)))
}

# A table has no order, and every query must deal its rows alike. So the late digits of a row's own
# values choose its fold: by twice their distance from a whole number, which is even on (0, 1).
sql_fold <- function(source, shift, x) {
  centred <- paste0("(", x, " - ", sql_numbers(shift), ")")
  digits <- paste0("(", sql_mixture(source, shift, centred), ") * 1.00937E4 + 1E-1")
  sprintf(
    "ROUND(ABS(%1$s - ROUND(%1$s)) * %2$d - 4.999999E-1)", paste0("(", digits, ")"),
    2L * source$folds
  )
}

# Equal rows share a fold, which is unfair to a table of few distinct rows. Its folds are uneven.
check_dealt_evenly <- function(groups, folds, p) {
  sizes <- vapply(groups, function(group) group$rows %||% group$n, 0)
  shares <- c(sizes, numeric(folds))[seq_len(folds)] / sum(sizes)
  distinct <- (folds - 1) / (folds * sum((shares - 1 / folds)^2))
  if (distinct < min(30 * p, sum(sizes) / 10)) {
    fail(
      "source", "The table has too few distinct rows to be dealt into folds by their values.",
      i = "Add a column of folds, and name it in `segments`."
    )
  }
}

# The rows' `states`, and the `sums` and `values` of the groups among those that are used.
sums_by_group <- function(found) {
  state <- as.double(found$keys$state)
  values <- found$keys[["g"]]
  groups <- if (is.null(values)) factor(rep("all", length(state))) else as_groups(values)
  ungrouped <- state == row_states[["used"]] & is.na(groups)
  used <- state == row_states[["used"]] & !ungrouped
  counts <- found$sums[, 1]
  list(
    states = c(
      vapply(row_states, function(code) sum(counts[state == code]), 0),
      ungrouped = sum(counts[ungrouped])
    ),
    sums = rowsum(found$sums[used, , drop = FALSE], groups[used]),
    values = values[!duplicated(values)]
  )
}

# Engines add in any order, so sums agree only to rounding error.
check_same_rows <- function(a, b) {
  same <- identical(rownames(a), rownames(b)) && all(a[, 1] == b[, 1]) &&
    !any(abs(a[, -1] - b[, -1]) > 1e-11 * (a[, 3] + a[, 1]), na.rm = TRUE)
  if (!same) fail_changed_rows()
}

fail_changed_rows <- function() {
  fail(
    "source", "The table gave other rows from one query to the next.",
    i = "Read a fixed copy, such as `dplyr::compute()` makes."
  )
}

group_sums <- function(rows, sums, shift, pairs, weighted_by) {
  weighted <- length(weighted_by) > 0
  p <- length(shift)
  n <- if (weighted) sums[[1]] else rows
  counted <- if (weighted) list(rows = sums[[2]], sampled = "weights" %in% weighted_by)
  if (weighted) sums <- sums[-(1:2)]
  drift <- sums[seq_len(p)] / n
  comoments <- matrix(0, p, p, dimnames = list(names(shift), names(shift)))
  comoments[pairs] <- comoments[pairs[, 2:1, drop = FALSE]] <- sums[-seq_len(p)]
  centred <- comoments - n * tcrossprod(drift)
  # All that is left of a column that is constant in this group is the engine's rounding error.
  constant <- which(diag(centred) <= max(1e-13, 3e-17 * rows) * diag(comoments))
  centred[constant, ] <- centred[, constant] <- 0
  c(list(n = n, means = shift + drift, comoments = centred), counted)
}

check_row_states <- function(states, first, request) {
  if (!drops_rows(request$na.action)) {
    empty <- if (is.null(request$na.action)) states[["empty"]] else 0
    if (sum(states[c("empty", "incomplete", "ungrouped")]) > empty) {
      fail_missing_counts(
        c(first$missing - empty, setNames(states[["ungrouped"]], request$by %||% ""))
      )
    }
    if (empty > 0) inform("empty_rows", paste0("Dropped ", count_of(empty, "empty row"), "."))
  }
  if (states[["badly_weighted"]] > 0) {
    fail(
      "argument", "Some `weights` or `counts` are missing or negative, or counts are not whole.",
      i = "A weight of 0 leaves a row out."
    )
  }
  if (states[["used"]] == states[["ungrouped"]]) {
    fail("too_few_rows", "The source has no complete row.")
  }
}

check_finite_sums <- function(sums) {
  infinite <- names(sums$means)[!is.finite(sums$means)]
  if (length(infinite) > 0) {
    fail(
      "infinite", "The data has infinite values.",
      x = paste0("They are in ", name_list(infinite), "."), i = cell_cures[["infinite"]],
      columns = infinite
    )
  }
}
