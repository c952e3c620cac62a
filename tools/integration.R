# Runs the engine tests on PostgreSQL and on Spark, starting and stopping each itself:
#
#   Rscript tools/integration.R [postgres] [spark]
#
# PostgreSQL needs its server programs (found through pg_config, or LOADSTONE_PG_BIN) and the
# package RPostgres. Spark needs SPARK_HOME, Java and the package sparklyr. Both listen on loopback
# only.
if (!nzchar(Sys.getenv("LOADSTONE_INSTALLED"))) {
  source("tools/setup.R")
  install_loadstone()
}
library(loadstone)
library(testthat)
for (file in Sys.glob("tests/testthat/helper*.R")) source(file)
Sys.setenv(TESTTHAT_EDITION = 3)

run_on_postgres <- function() {
  programs <- Sys.getenv("LOADSTONE_PG_BIN", NA)
  if (is.na(programs)) programs <- system2("pg_config", "--bindir", stdout = TRUE)
  # The server refuses to run as root, and so cannot use R's private temporary folder.
  as_root <- Sys.info()[["effective_user"]] == "root"
  folder <- tempfile("loadstone-pg", dirname(tempdir()))
  dir.create(folder, mode = "0700")
  on.exit(unlink(folder, recursive = TRUE))
  if (as_root) system2("chown", c("postgres", shQuote(folder)))
  run <- function(program, ...) {
    command <- c(
      if (as_root) c("runuser", "-u", "postgres", "--"), file.path(programs, program), "-D",
      folder, ...
    )
    if (system2(command[1], shQuote(command[-1]), stdout = FALSE) != 0) stop(program, " failed")
  }
  port <- parallelly::freePort()
  run("initdb", "-U", "loadstone", "-A", "trust")
  run(
    "pg_ctl", "-w", "-l", file.path(folder, "log"), "-o",
    paste("-h 127.0.0.1 -k", folder, "-p", port), "start"
  )
  on.exit(run("pg_ctl", "-w", "-m", "immediate", "stop"), add = TRUE, after = FALSE)

  connection <- DBI::dbConnect(
    RPostgres::Postgres(),
    host = "127.0.0.1", port = port, user = "loadstone", dbname = "postgres"
  )
  as_source <- function(data) {
    DBI::dbWriteTable(connection, "t", data, overwrite = TRUE)
    dplyr::tbl(connection, "t")
  }
  expect_engine(
    as_source,
    function() run("pg_ctl", "-w", "-m", "fast", "-l", file.path(folder, "log"), "restart")
  )
}

run_on_spark <- function() {
  withr::local_envvar(SPARK_LOCAL_IP = "127.0.0.1")
  withr::local_dir(withr::local_tempdir())
  config <- list(
    spark.ui.enabled = "false", spark.driver.host = "127.0.0.1", spark.sql.shuffle.partitions = 2,
    sparklyr.connect.enablehivesupport = FALSE, sparklyr.gateway.address = "127.0.0.1"
  )
  connection <- suppressWarnings(sparklyr::spark_connect("local[2]", config = config))
  on.exit(sparklyr::spark_disconnect(connection))
  withr::local_options(sparklyr.sanitize.column.names = FALSE)
  # Through Parquet, since sparklyr's own copying loses digits and renames columns.
  as_source <- function(data) {
    file <- file.path(getwd(), paste0(basename(tempfile()), ".parquet"))
    arrow::write_parquet(data, file)
    rows <- sparklyr::invoke(
      sparklyr::invoke(sparklyr::spark_session(connection), "read"), "parquet", file
    )
    sparklyr::invoke(rows, "createOrReplaceTempView", "t")
    dplyr::tbl(connection, "t")
  }
  expect_engine(as_source, function() sparklyr::spark_disconnect(connection))
}

engines <- list(postgres = run_on_postgres, spark = run_on_spark)
chosen <- if (length(commandArgs(TRUE)) > 0) commandArgs(TRUE) else names(engines)
for (name in chosen) test_that(paste(name, "gives the in-memory answer"), engines[[name]]())
