# What differs between SQL engines. The user's names enter a query only through DBI's quoting.

is_lazy <- function(x) inherits(x, "tbl_lazy")

# In each template, %1$s is a column.
#   number   a double, or NULL for NULL and NaN
#   logical  the same for a column that R reads as logical
#   exact    a key that differs whenever the text does, whatever the column's collation
#   fence    keeps a subquery from being merged, which would call random() once for each use
#   text     1 for a cell that is not a number, where any column may hold one
sql_dialects <- list(
  # SQLite stores NaN as NULL, and casts any text to 0.
  SQLiteConnection = list(
    number = "CASE WHEN typeof(%1$s) IN ('integer', 'real') THEN CAST(%1$s AS REAL) END",
    exact = "HEX(%1$s)", fence = "LIMIT -1 OFFSET 0",
    text = "CASE WHEN typeof(%1$s) IN ('text', 'blob') THEN 1 END"
  ),
  # MariaDB and MySQL have no NaN, and an exponent makes a literal a double.
  MariaDBConnection = list(
    number = "(%1$s + 0E0)", exact = "HEX(%1$s)", fence = "LIMIT 18446744073709551615"
  ),
  # In these three NaN equals itself.
  PqConnection = list(
    number = "NULLIF(CAST(%1$s AS DOUBLE PRECISION), CAST('NaN' AS DOUBLE PRECISION))",
    logical = "CAST(CAST(%1$s AS INTEGER) AS DOUBLE PRECISION)", exact = "MD5(CAST(%1$s AS TEXT))"
  ),
  duckdb_connection = list(
    number = "NULLIF(CAST(%1$s AS DOUBLE), CAST('NaN' AS DOUBLE))",
    exact = "HEX(CAST(%1$s AS VARCHAR))"
  ),
  spark_connection = list(
    number = "NULLIF(CAST(%1$s AS DOUBLE), CAST('NaN' AS DOUBLE))",
    exact = "HEX(CAST(%1$s AS STRING))"
  )
)

# The `dialect` is NULL for an engine that is not listed.
sql_source <- function(table) {
  for (package in c("DBI", "dbplyr", "dplyr")) need_package(package, "for lazy tables")
  table <- in_source(dplyr::ungroup(table))
  connection <- dbplyr::remote_con(table)
  known <- Filter(function(class) inherits(connection, class), names(sql_dialects))
  dialect <- if (length(known) > 0) sql_dialects[[known[1]]]
  # Other products speak PostgreSQL's protocol and not its SQL.
  if (inherits(connection, "RedshiftConnection")) dialect <- NULL
  query <- in_source(dbplyr::sql_render(table))
  list(
    connection = connection, dialect = dialect,
    sample = in_source(as.data.frame(dplyr::collect(utils::head(table, 100)))),
    from = paste0("FROM (\n", query, "\n) loadstone_rows")
  )
}

sql_names <- function(source, names) {
  quote_name <- function(name) as.character(DBI::dbQuoteIdentifier(source$connection, name))
  vapply(names, quote_name, "", USE.NAMES = FALSE)
}

sql_numbers <- function(values) sprintf("(%.17e)", values)

holds_plain_numbers <- function(column) is.numeric(column) || is.logical(column)

sql_values <- function(source, columns) {
  need_columns(columns, names(source$sample))
  others <- names(Filter(Negate(holds_plain_numbers), source$sample[columns]))
  if (length(others) > 0) {
    fail(
      "columns", "Inside a database, only numeric and logical columns can be analysed.",
      x = paste0("Neither: ", name_list(others), "."),
      i = "Make numbers of them with `dplyr::mutate()`, or `collect()` the table.", columns = others
    )
  }
  dialect <- source$dialect
  logical <- vapply(source$sample[columns], is.logical, NA, USE.NAMES = FALSE)
  sprintf(
    ifelse(logical, dialect$logical %||% dialect$number, dialect$number), sql_names(source, columns)
  )
}

commas <- function(...) paste(c(...), collapse = ", ")

# A subquery with these expressions as its columns, by their names.
sql_rows <- function(source, columns) {
  paste(
    "(SELECT", commas(paste(columns, "AS", names(columns))), source$from, source$dialect$fence,
    ") loadstone_values"
  )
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
# `lookups` gives, for the source, what each categorical column adds; see sql_lookup().
lazy_scores <- function(table, center, weights, prescaled, lookups = function(source) NULL,
                        offset = NULL) {
  source <- sql_source(table)
  if (is.null(source$dialect)) {
    fail(
      "source",
      paste0("Scores can't be computed inside a ", tick(class(source$connection)[1]), "."),
      i = "Score its rows in R, after `dplyr::collect()`."
    )
  }
  if (is.null(rownames(weights)) && nrow(weights) > 0) {
    fail(
      "columns", "The fit has no column names to match the table's with.",
      i = "Refit on named columns."
    )
  }
  values <- centred <- NULL
  if (nrow(weights) > 0) {
    values <- setNames(sql_values(source, rownames(weights)), paste0("c", seq_len(nrow(weights))))
    read_new(list(prescaled = prescaled), source$sample, rownames(weights))
    centred <- paste0("(", names(values), " - ", sql_numbers(center), ")")
  }
  lookups <- lookups(source)
  keys <- sprintf("d%d", seq_along(lookups))
  values <- c(values, setNames(vapply(lookups, `[[`, "", "key"), keys))
  others <- setdiff(names(source$sample), c(rownames(weights), colnames(weights)))
  others <- setNames(sql_names(source, others), sprintf("k%d", seq_along(others)))
  scores <- vapply(seq_len(ncol(weights)), function(j) {
    products <- paste(centred, "*", sql_numbers(weights[, j]), recycle0 = TRUE)
    sql_tree(
      c(
        products, if (!is.null(offset)) sql_numbers(offset[j]),
        unlist(Map(sql_lookup, lookups, keys, j))
      ), "+"
    )
  }, "")
  columns <- paste(c(names(others), scores), "AS", c(others, sql_names(source, colnames(weights))))
  query <- paste("SELECT", commas(columns), "FROM", sql_rows(source, c(others, values)))
  in_source(dplyr::tbl(source$connection, dbplyr::sql(query)))
}
