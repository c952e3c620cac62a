skip_if_not_installed("arrow")
root <- withr::local_tempdir()

as_dataset <- function(parts, ...) {
  folder <- tempfile(tmpdir = root)
  dir.create(folder)
  for (i in seq_along(parts)) {
    arrow::write_parquet(parts[[i]], file.path(folder, i), chunk_size = 90)
  }
  arrow::open_dataset(folder, ...)
}

thirds <- function(data) split(data, factor(ceiling(3 * seq_len(nrow(data)) / nrow(data)), 1:3))

test_that("datasets, tables and queries give the collected table's answer", {
  expect_source(function(data) as_dataset(thirds(data)))
  expect_source(arrow::arrow_table)
  expect_source(function(data) dplyr::select(as_dataset(thirds(data)), dplyr::everything()))
})

test_that("a dataset's schema decides its columns and their types", {
  cars <- mtcars[c("mpg", "wt", "hp")]
  same <- function(source, fit = function(x) mv_pca(x, na.action = na.omit)) {
    expect_type(expect_collected(source, as.data.frame(dplyr::collect(source)), fit), "list")
  }
  same(
    as_dataset(list(mtcars), schema = arrow::schema(wt = arrow::float64(), mpg = arrow::float64()))
  )
  same(as_dataset(list(cars), schema = arrow::schema(wt = arrow::float32(), hp = arrow::int32())))
  as_text <- transform(cars, hp = as.character(hp))
  same(as_dataset(list(cars, as_text)))
  same(as_dataset(list(cars, cars[3:1])))
  same(as_dataset(list(cars, cars[1:2], cars * 2)))
  same(as_dataset(list(cars[1:2], cars), unify_schemas = TRUE))
  nested <- dplyr::tibble(s = dplyr::tibble(u = 1:32, v = 32:1), cars)
  same(as_dataset(list(nested)), function(x) mv_pca(~ wt + hp, x))
  big <- arrow::arrow_table(
    a = arrow::Array$create(mtcars$hp * 1e12)$cast(arrow::int64()),
    b = arrow::Array$create(mtcars$wt)$cast(arrow::decimal128(9, 3)), c = c(NaN, mtcars$mpg[-1])
  )
  same(as_dataset(list(big)), function(x) mv_pca(~., x, scale. = TRUE))
})

test_that("partitions, CSV files and queries are read as they collect", {
  arrow::write_dataset(iris[150:1, ], file.path(root, "flowers"), partitioning = "Species")
  flowers <- arrow::open_dataset(file.path(root, "flowers"))
  expect_equal(
    mv_lda(flowers, "Species", prior = c(0.8, 0.1, 0.1))[c("prior", "means")],
    mv_lda(iris, "Species", prior = c(0.8, 0.1, 0.1))[c("prior", "means")]
  )
  write.csv(iris, file.path(root, "iris.csv"), row.names = FALSE)
  dataset <- arrow::open_dataset(file.path(root, "iris.csv"), format = "csv")
  expect_equal(quietly(mv_pca(dataset))$sdev, prcomp(iris[1:4])$sdev)
  cars <- as_dataset(thirds(mtcars))
  queries <- list(
    dplyr::summarise(dplyr::group_by(cars, carb), a = mean(mpg), b = max(hp)),
    dplyr::mutate(dplyr::group_by(dplyr::select(cars, cyl, mpg, wt), cyl), both = mpg * wt),
    head(dplyr::arrange(cars, qsec), 20)
  )
  for (query in queries) {
    expect_type(expect_collected(query, dplyr::collect(query), mv_pca), "list")
  }
})
