test_that("DuckDB gives the in-memory answer", {
  for (package in c("duckdb", "dbplyr")) skip_if_not_installed(package)
  connection <- DBI::dbConnect(duckdb::duckdb())
  as_source <- function(data) {
    DBI::dbWriteTable(connection, "t", data, overwrite = TRUE)
    dplyr::tbl(connection, "t")
  }
  expect_engine(as_source, function() DBI::dbDisconnect(connection, shutdown = TRUE))
})

test_that("Arrow datasets give the in-memory answer", {
  skip_if_not_installed("arrow")
  root <- withr::local_tempdir()
  expect_source(function(data) {
    folder <- tempfile(tmpdir = root)
    dir.create(folder)
    for (part in 0:2) {
      arrow::write_parquet(
        data[seq_len(nrow(data)) %% 3 == part, ], file.path(folder, part),
        chunk_size = 400
      )
    }
    arrow::open_dataset(folder)
  })
  arrow::write_dataset(mtcars, file.path(root, "cars"), partitioning = "cyl")
  cars <- arrow::open_dataset(file.path(root, "cars"))
  expect_equal(mv_cor(mv_moments(cars, c("mpg", "cyl"))), cor(mtcars[1:2]))
  write.csv(iris, file.path(root, "iris.csv"), row.names = FALSE)
  dataset <- arrow::open_dataset(file.path(root, "iris.csv"), format = "csv")
  expect_equal(quietly(mv_pca(dataset))$sdev, prcomp(iris[1:4])$sdev)
  long <- dplyr::filter(dataset, Sepal.Length > 5)
  expect_equal(quietly(mv_cor(long)), cor(iris[iris$Sepal.Length > 5, 1:4]))
})
