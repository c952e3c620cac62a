test_that("matrix, data frame and formula give one result", {
  whole <- round(planted(1100, 4) * 50)
  truth <- mv_pca(whole)$x
  frame <- as.data.frame(whole)
  frame$v1 <- as.integer(frame$v1)
  frame$v2 <- matrix(frame$v2)
  storage.mode(whole) <- "integer"
  expect_identical(mv_pca(whole)$x, truth)
  expect_identical(mv_pca(frame)$x, truth)
  expect_identical(unname(mv_pca(~., frame)$x), unname(truth))

  nested <- data.frame(a = whole[, 1], m = I(whole[, 2:4]))
  fit <- mv_pca(nested)
  expect_identical(rownames(fit$rotation), c("a", "m.v2", "m.v3", "m.v4"))
  expect_equal(predict(fit, nested), truth)
})

test_that("labels are set aside, announced and kept", {
  data <- cbind(iris, id = paste0("f", 1:150), day = as.Date("2020-01-01") + 1:150)
  message <- expect_message(fit <- mv_pca(data), class = "loadstone_message_labels")
  expect_identical(message$columns, c("Species", "id", "day"))
  expect_equal(fit$labels, data[5:7])
  expect_identical(fit$x, mv_pca(iris[1:4])$x)
  by_formula <- quietly(mv_pca(~., data))
  expect_equal(predict(by_formula, iris[1:4]), by_formula$x)
  expect_fault(mv_pca(iris[5]), "no_numbers", "`Species`")
})

test_that("numbers in a text column are an error that shows the cells", {
  data <- mtcars
  data$hp[c(3, 9)] <- c("n/a", "1O5")
  error <- expect_fault(
    mv_pca(data), "text", "`hp` has \"n/a\" \\(row 3\\) and \"1O5\" \\(row 9\\)"
  )
  expect_identical(error$columns, "hp")
  expect_fault(mv_pca(as.matrix(iris)), "text")
})

test_that("bad values are classed errors that name the columns", {
  fits <- list(
    mv_pca = function(x) mv_pca(x, scale. = TRUE), mv_fa = function(x) mv_fa(x, 1), mv_cor = mv_cor,
    mv_cca = function(x) mv_cca(x[, 1:2, drop = FALSE], x[, -(1:2), drop = FALSE])
  )
  for (name in names(fits)) {
    fit <- fits[[name]]
    error <- expect_fault(
      fit(airquality), "missing", "`Ozone` has 37 missing values, first in row 5"
    )
    expect_identical(error$columns, c("Ozone", "Solar.R"))
    expect_s3_class(error, "loadstone_error")
    x <- planted(40, 5)
    expect_fault(fit(replace(x, 47, -Inf)), "infinite", "`v2`")
    expect_fault(fit(replace(x, 47, NaN)), "missing", "`v2`")
    expect_fault(fit(x[1, , drop = FALSE]), "too_few_rows", "`v1`")
    expect_fault(fit(x[0, ]), "too_few_rows")
  }
  expect_fault(mv_pca(replace(planted(4, 9), 6, NA)), "missing", "`v2`")
  expect_fault(mv_pca(cbind(x, k = c(0.3, 0.1 + 0.2)), scale. = TRUE), "constant", "`k`")
  expect_equal(mv_pca(cbind(x, k = 0.1))$sdev, c(prcomp(x)$sdev, 0))
  expect_fault(mv_pca(list(1, 2)), "argument")
  expect_fault(mv_pca(x, cor = TRUE), "argument", "`cor`")
})

test_that("na.action works in every interface", {
  data <- cbind(airquality[1:4], month = month.abb[airquality$Month])
  complete <- complete.cases(data)
  truth <- mv_pca(data[complete, 1:4])$x
  for (x in list(data, as.matrix(data[1:4]))) {
    expect_near(quietly(mv_pca(x, na.action = na.omit))$x, truth)
    padded <- quietly(mv_pca(x, na.action = "na.exclude"))
    expect_identical(unname(!is.na(padded$x[, 1])), complete)
    expect_near(padded$x[complete, ], truth)
    expect_equal(padded$n.obs, 111)
  }
  expect_identical(quietly(mv_pca(data, na.action = na.omit))$labels$month, data$month[complete])
  expect_identical(quietly(mv_pca(data, na.action = na.exclude))$labels$month, data$month)
  expect_fault(quietly(mv_pca(~., data, na.action = na.fail)), "missing")

  scores <- quietly(mv_fa(data, 1, scores = "regression", na.action = na.exclude))$scores
  expect_near(scores[complete, ], mv_fa(data[complete, 1:4], 1, scores = "regression")$scores)
  canonical <- mv_cca(data[1:2], data[3:4], na.action = na.exclude)
  expect_near(
    canonical$yscores[complete, ], mv_cca(data[complete, 1:2], data[complete, 3:4])$yscores
  )
  expect_match(printed(canonical), "111 rows \\(42 more left out")
})

test_that("braces and markup in names stay text", {
  data <- setNames(airquality[1:2], c("{stop('x')}", "<b>"))
  expect_fault(quietly(mv_pca(data)), "missing", "\\{stop\\('x'\\)\\}")
})

test_that("an error names the function that the user called, however it is reached", {
  called <- function(code) tryCatch(code, loadstone_error = conditionCall)
  expect_identical(called(mv_pca(~ absent + wt, mtcars)), quote(mv_pca()))
  expect_identical(called(mv_moments(function() stop("No disk."))), quote(mv_moments()))
  expect_identical(called(lapply(list(mtcars), mv_fa, 9)), quote(mv_fa()))
  expect_identical(called(do.call(mv_hclust, list(mtcars, "none"))), quote(mv_hclust()))
  expect_identical(called(mv_plot_scores(mv_pca(airquality))), quote(mv_pca()))
  expect_identical(called(mv_plot_cor(airquality)), quote(mv_plot_cor()))
  expect_identical(called(predict(mv_pca(mtcars), cars)), quote(predict()))
})

test_that("a matrix's names are checked in any encoding, and an empty column is seen anywhere", {
  x <- planted(20, 3)
  colnames(x) <- c("caf\u00e9", "b", iconv("caf\u00e9", "UTF-8", "latin1"))
  expect_fault(mv_pca(x), "duplicate_names")
  colnames(x) <- c("a", NA, "")
  expect_identical(rownames(mv_cor(x)), c("a", "V2", "V3"))
  x <- planted(20, 3)
  expect_message(fit <- mv_pca(cbind(x, last = NA)), class = "loadstone_message_empty_columns")
  expect_equal(fit$sdev, prcomp(x)$sdev)
})
