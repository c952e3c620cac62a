# Runs the engine test on a local Spark, which it starts and stops itself:
#
#   Rscript tools/integration.R
#
# It needs SPARK_HOME, Java and the packages sparklyr and arrow, and listens on loopback only.
if (!nzchar(Sys.getenv("LOADSTONE_INSTALLED"))) {
  source("tools/setup.R")
  install_loadstone()
}
library(loadstone)
library(testthat)
for (file in Sys.glob("tests/testthat/helper*.R")) source(file)
Sys.setenv(TESTTHAT_EDITION = 3)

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
  expect_engine(
    connection, c(big = "BIGINT", decimal = "DECIMAL(12, 4)"), "CAST('NaN' AS DOUBLE)", "RAND()",
    as_source, function() sparklyr::spark_disconnect(connection),
    takes_subset = FALSE
  )
}

test_that("Spark gives the collected table's answer", run_on_spark())
