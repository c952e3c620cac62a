skip_if_not_installed("dbplyr")

standard_types <- c(big = "BIGINT", decimal = "DECIMAL(12, 4)")

server <- function(variable) {
  skip_if(Sys.getenv(variable) == "", paste(variable, "is not set"))
  Sys.getenv(variable)
}

test_that("SQLite gives the collected table's answer", {
  skip_if_not_installed("RSQLite")
  connection <- DBI::dbConnect(RSQLite::SQLite())
  DBI::dbExecute(connection, "CREATE TABLE dirty (a REAL, b REAL)")
  DBI::dbExecute(connection, "INSERT INTO dirty VALUES (1, 2), (2, 5), (4, ''), (3, 1)")
  expect_fault(suppressWarnings(mv_cor(dplyr::tbl(connection, "dirty"))), "text", "`b`")
  expect_engine(connection, standard_types, NULL, "RANDOM()")
})

test_that("DuckDB gives the collected table's answer", {
  skip_if_not_installed("duckdb")
  connection <- DBI::dbConnect(duckdb::duckdb())
  expect_engine(connection, standard_types, "CAST('NaN' AS DOUBLE)", "RANDOM()")
})

test_that("PostgreSQL gives the collected table's answer", {
  folder <- server("LOADSTONE_POSTGRES")
  connection <- DBI::dbConnect(RPostgres::Postgres(), "postgres", folder, user = "loadstone")
  expect_engine(connection, standard_types, "CAST('NaN' AS DOUBLE PRECISION)", "RANDOM()")
})

test_that("MariaDB gives the collected table's answer", {
  socket <- server("LOADSTONE_MARIADB")
  connection <- DBI::dbConnect(RMariaDB::MariaDB(), unix.socket = socket, dbname = "loadstone")
  types <- replace(standard_types, "big", "SIGNED")
  expect_engine(connection, types, NULL, "RAND()", holds_infinities = FALSE)
})

test_that("an engine that is not known has its rows fetched, and is refused for scores", {
  skip_if_not_installed("RSQLite")
  connection <- withr::local_db_connection(DBI::dbConnect(RSQLite::SQLite()))
  other <- setClass(
    "OtherConnection", contains = "DBIConnection", slots = c(inner = "ANY"), where = environment()
  )
  for (name in c("dbSendQuery", "dbGetQuery")) {
    setMethod(getExportedValue("DBI", name), c("OtherConnection", "character"), local({
      generic <- getExportedValue("DBI", name)
      function(conn, statement, ...) generic(conn@inner, statement, ...)
    }), where = environment())
  }
  write <- table_writer(connection)
  as_source <- function(data) {
    write(data)
    suppressWarnings(dplyr::tbl(other(inner = connection), "t"))
  }
  expect_source(as_source)
  expect_fault(predict(mv_pca(mtcars), as_source(mtcars)), "source", "OtherConnection")
})

test_that("a query's result is a source, by itself or through a function", {
  skip_if_not_installed("RSQLite")
  connection <- withr::local_db_connection(DBI::dbConnect(RSQLite::SQLite()))
  DBI::dbWriteTable(connection, "t", iris[1:4])
  for (as_source in list(identity, function(rows) function() DBI::dbFetch(rows, 50))) {
    rows <- DBI::dbSendQuery(connection, "SELECT * FROM t")
    expect_equal(quietly(mv_cor(as_source(rows))), cor(iris[1:4]))
    DBI::dbClearResult(rows)
  }
})
