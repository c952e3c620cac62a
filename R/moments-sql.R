# Moments and scores of a lazy table, computed by its engine. The user's names enter a query only
# through DBI's quoting; inner queries rename the columns to c1, c2 and so on.

is_lazy <- function(x) inherits(x, "tbl_lazy")

# Under PostgreSQL's limit of 1,664 columns a query, and SQLite's of 2,000.
terms_per_query <- 500

sql_source <- function(table) {
  for (package in c("DBI", "dbplyr", "dplyr")) need_package(package, "for lazy tables")
  table <- in_source(dplyr::ungroup(table))
  connection <- dbplyr::remote_con(table)
  list(
    connection = connection,
    sample = in_source(as.data.frame(dplyr::collect(utils::head(table, 100)))),
    from = paste0("FROM (\n", in_source(dbplyr::sql_render(table)), "\n) loadstone_rows"),
    double = if (inherits(connection, "spark_connection")) "DOUBLE" else "DOUBLE PRECISION"
  )
}

sql_names <- function(source, names) {
  quote_name <- function(name) as.character(DBI::dbQuoteIdentifier(source$connection, name))
  vapply(names, quote_name, "", USE.NAMES = FALSE)
}

# As text, a number keeps all its digits in every engine.
sql_numbers <- function(source, values) sprintf("CAST('%.17g' AS %s)", values, source$double)

sql_values <- function(source, columns) {
  need_columns(columns, names(Filter(holds_plain_numbers, source$sample)))
  quoted <- sql_names(source, columns)
  ifelse(
    vapply(source$sample[columns], is.logical, NA),
    sprintf("CAST(CAST(%s AS INTEGER) AS %s)", quoted, source$double),
    sprintf("NULLIF(CAST(%s AS %s), %s)", quoted, source$double, sql_numbers(source, NaN))
  )
}

holds_plain_numbers <- function(column) is.numeric(column) || is.logical(column)

commas <- function(...) paste(c(...), collapse = ", ")

# A row for each group, named by it, and a column for each of the sums in `terms`.
sql_sums <- function(source, terms, rows, grouped) {
  batches <- split(terms, ceiling(seq_along(terms) / terms_per_query))
  found <- lapply(batches, function(batch) {
    query <- paste0(
      "SELECT ",
      commas(if (grouped) "g", "COUNT(*) AS n", paste0(batch, " AS s", seq_along(batch))),
      " FROM (", rows, ") loadstone_terms", if (grouped) " GROUP BY g ORDER BY g"
    )
    result <- in_source(DBI::dbGetQuery(source$connection, query))
    sums <- matrix(
      unlist(lapply(result[names(result) != "g"], as.double)), nrow(result), length(batch) + 1
    )
    `rownames<-`(sums, if (grouped) as.character(result$g) else "all")
  })
  counts <- lapply(found, function(sums) sums[, 1, drop = FALSE])
  if (length(unique(counts)) > 1) fail_changed()
  do.call(cbind, c(counts[1], lapply(found, function(sums) sums[, -1, drop = FALSE])))
}

fail_changed <- function() {
  fail(
    "source", "The table changed while it was being read.",
    i = "Read a fixed copy, such as `dplyr::compute()` makes."
  )
}

lazy_columns <- function(source, by) {
  numeric <- vapply(source$sample, holds_plain_numbers, NA)
  labels <- setdiff(names(source$sample)[!numeric], by)
  check_text_columns(source$sample[labels], labels, 1)
  inform_labels(source$sample[labels])
  columns <- setdiff(names(source$sample)[numeric], by)
  if (length(columns) == 0) fail_no_numbers(source$sample[labels], "source")
  columns
}

lazy_sums <- function(table, request) {
  by <- request$by
  check_source_subset(request, colnames(table))
  if (is_given(request$subset)) table <- in_source(dplyr::filter(table, !!request$subset))
  weights <- weights_column(request, colnames(table))
  if (!is.null(weights)) fail("argument", "A lazy table takes no `weights`.")
  source <- sql_source(table)
  if (nrow(source$sample) == 0) fail("too_few_rows", "The table has no rows.")
  columns <- request$columns %||%
    lazy_columns(source, c(by, request$aside, dplyr::group_vars(table)))
  need_columns(by, names(source$sample))
  p <- length(columns)
  check_width(p, 1000, "A lazy table")
  inner <- c(paste0("c", seq_len(p)), if (!is.null(by)) "g")
  rows <- paste(
    "SELECT", commas(paste(c(sql_values(source, columns), sql_names(source, by)), "AS", inner)),
    source$from
  )
  x <- inner[seq_len(p)]
  complete <- paste0(
    "(", rows, ") loadstone_values WHERE ", sql_tree(paste(inner, "IS NOT NULL"), "AND")
  )
  omit <- !is.null(request$na.action) && check_na_action(request$na.action) %in%
    c("omit", "exclude")

  first <- sql_sums(
    source, c(sprintf("AVG(%s)", x), sprintf("COUNT(%s)", inner)),
    if (omit) paste("SELECT * FROM", complete) else rows, FALSE
  )
  if (first[1] == 0) {
    return(list())
  }
  check_lazy_values(first[1] - first[-seq_len(p + 1)], first[1 + seq_len(p)], c(columns, by))
  shift <- setNames(first[1 + seq_len(p)], columns)
  centred <- paste(
    "SELECT",
    commas(sprintf("%s - %s AS %s", x, sql_numbers(source, shift), x), inner[-seq_len(p)]), "FROM",
    complete
  )
  pairs <- which(upper.tri(diag(p), diag = TRUE), arr.ind = TRUE)
  sums <- sql_sums(
    source, c(sprintf("SUM(%s)", x), sprintf("SUM(%s * %s)", x[pairs[, 1]], x[pairs[, 2]])),
    centred, !is.null(by)
  )
  if (sum(sums[, 1]) != first[1]) fail_changed()

  lapply(setNames(seq_len(nrow(sums)), rownames(sums)), function(group) {
    n <- sums[[group, 1]]
    drift <- sums[group, 1 + seq_len(p)] / n
    comoments <- matrix(0, p, p, dimnames = list(columns, columns))
    comoments[pairs] <- comoments[pairs[, 2:1, drop = FALSE]] <- sums[group, -seq_len(p + 1)]
    list(n = n, means = shift + drift, comoments = comoments - n * tcrossprod(drift))
  })
}

check_lazy_values <- function(missing, means, names) {
  if (any(missing > 0)) {
    lines <- paste0(tick(names), " has ", vapply(missing, count_of, "", "missing value"), ".")
    fail(
      "missing", "The data has missing values.", faults(lines[missing > 0]),
      i = "Drop those rows with `na.action = na.omit`.", columns = names[missing > 0]
    )
  }
  infinite <- names[which(!is.finite(means))]
  if (length(infinite) > 0) {
    fail(
      "infinite", "The data has infinite values.",
      x = paste0("They are in ", name_list(infinite), "."),
      i = "Look for a division by zero or the log of zero.", columns = infinite
    )
  }
}

# Balanced, since engines limit how deep an expression may be.
sql_tree <- function(terms, operator) {
  if (length(terms) <= 16) {
    return(paste(terms, collapse = paste0(" ", operator, " ")))
  }
  halves <- split(terms, seq_along(terms) > length(terms) / 2)
  sql_tree(paste0("(", vapply(halves, sql_tree, "", operator), ")"), operator)
}

# The columns that the fit does not use stay, since a table has no row order to match scores by.
lazy_scores <- function(table, center, weights, prescaled) {
  source <- sql_source(table)
  if (is.null(rownames(weights))) {
    fail(
      "columns", "The fit has no column names to match the table's with.",
      i = "Refit on named columns."
    )
  }
  read_new(list(prescaled = prescaled), source$sample, rownames(weights))
  values <- paste0(
    "(", sql_values(source, rownames(weights)), " - ", sql_numbers(source, center), ")"
  )
  scores <- apply(weights, 2, function(column) {
    sql_tree(paste(values, "*", sql_numbers(source, column)), "+")
  })
  others <- setdiff(names(source$sample), c(rownames(weights), colnames(weights)))
  query <- paste(
    "SELECT",
    commas(sql_names(source, others), paste(scores, "AS", sql_names(source, colnames(weights)))),
    source$from
  )
  in_source(dplyr::tbl(source$connection, dbplyr::sql(query)))
}
