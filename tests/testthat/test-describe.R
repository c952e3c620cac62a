test_that("the Boston report's table comes out", {
  table <- mv_describe(boston_columns(), quant = c(0.25, 0.75))
  path <- reference_path("..", "reports", "boston.txt")
  skip_if_not(file.exists(path), "the report is not beside the reference data")
  lines <- readLines(path, warn = FALSE)
  report <- read.table(text = lines[grep("^rowname vars", lines) + 0:13], header = TRUE)[-1]
  expect_named(table, names(report))
  expect_near(table, as.matrix(report), 5.1e-7)
})

test_that("each statistic follows its definition, for any length and with gaps", {
  for (n in c(2:12, 101)) {
    x <- c(round(planted(n, 1, seed = n)[, 1], 1), NA, 7)
    kept <- x[!is.na(x)]
    z <- (kept - mean(kept)) / sd(kept)
    expect_near(mv_describe(x, quant = c(0, 0.33, 1), trim = 0.2, IQR = TRUE), c(
      1, n + 1, mean(kept), sd(kept), median(kept), mean(kept, 0.2), mad(kept), range(kept),
      diff(range(kept)), mean(z^3), mean(z^4) - 3, sd(kept) / sqrt(n + 1), IQR(kept),
      quantile(kept, c(0, 0.33, 1))
    ))
  }
  shifted <- mv_describe(cbind(mtcars$cyl, mtcars$cyl + 1e9, mtcars$cyl * 1e150))
  expect_near(shifted$kurtosis, shifted$kurtosis[1], 1e-12)
})

test_that("it agrees with psych", {
  skip_if_not_installed("psych")
  for (type in 1:3) {
    # With missing values, psych's type 1 kurtosis counts them as rows.
    data <- if (type == 1) mtcars else airquality
    theirs <- psych::describe(data, quant = c(0.1, 0.8), type = type)
    expect_equal(as.matrix(mv_describe(data, c(0.1, 0.8), type = type)), as.matrix(theirs))
  }
})

test_that("labels, constants, single values and infinities", {
  table <- quietly(mv_describe(data.frame(id = letters[1:3], a = 2, b = c(NA, 1, NA))))
  expect_identical(table$vars, 2:3)
  expect_identical(table$sd, c(0, NA))
  expect_identical(table$skew, c(NA_real_, NA))
  expect_fault(mv_describe(data.frame(a = c(1, Inf, NA))), "infinite", "`a`")
  expect_fault(mv_describe(mtcars, quant = 25), "argument")
})
