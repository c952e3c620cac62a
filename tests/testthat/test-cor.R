test_that("mv_cor() agrees with cor()", {
  expect_equal(mv_cor(mtcars), cor(mtcars), tolerance = 1e-13)
  expect_equal(mv_cor(mtcars[1:2], mtcars[3:6]), cor(mtcars[1:2], mtcars[3:6]))
  expect_equal(mv_cor(mtcars$mpg, mtcars[3:6]), cor(mtcars$mpg, mtcars[3:6]))
  expect_equal(mv_cor(mtcars$mpg, mtcars$wt), cor(mtcars$mpg, mtcars$wt))
  expect_equal(mv_cor(airquality, use = "complete"), cor(airquality, use = "complete"))
  expect_equal(mv_cor(~ mpg + wt, data = mtcars), cor(mtcars[c("mpg", "wt")]))
  x <- unname(planted(1500, 150))
  expect_equal(mv_cor(x), cor(x), tolerance = 1e-13)
})

test_that("the result is exactly a correlation matrix", {
  x <- planted(777, 5)
  r <- mv_cor(cbind(x, copy = -3 * x[, 1]))
  expect_identical(r, t(r))
  expect_identical(unname(diag(r)), rep(1, 6))
  expect_lte(max(abs(r)), 1)
  expect_fault(mv_cor(cbind(x, flat = 0.1)), "constant", "`flat`")
})

test_that("Spearman and pairwise correlations agree with cor()", {
  for (method in c("pearson", "spearman")) {
    for (x in list(airquality, mtcars, mv_example("personality")[1:6])) {
      expect_equal(
        mv_cor(x, use = "pairwise", method = method), cor(x, use = "pairwise", method = method)
      )
    }
  }
  expect_equal(
    mv_pca(mtcars, cor = "spearman")$sdev^2, eigen(cor(mtcars, method = "spearman"))$values
  )
  expect_fault(mv_cor(airquality, method = "spearman"), "missing")
  apart <- cbind(a = c(1:3, NA, NA, NA), b = c(NA, NA, NA, 1:3), c = c(1, 5, 2, 4, 3, 9))
  expect_fault(mv_cor(apart, use = "pairwise"), "missing", "`a` and `b`")
  clash <- cbind(c(1:3, 1:3, NA, NA, NA), c(1:3, NA, NA, NA, 1:3), c(NA, NA, NA, 1:3, 3:1))
  expect_warning(mv_cor(clash, use = "pairwise"), class = "loadstone_warning_indefinite")
})

test_that("tetrachoric correlations of median splits have their closed form", {
  for (agree in c(1, 30, 55, 99)) {
    x <- cbind(
      rep(c(0, 1, 0, 1), c(agree, agree, 100 - agree, 100 - agree)),
      rep(c(0, 1, 1, 0), c(agree, agree, 100 - agree, 100 - agree))
    )
    expect_near(mv_cor(x, method = "tetrachoric")[1, 2], -cos(pi * agree / 100), 1e-8)
  }
  expect_gt(mv_cor(rep(1:5, 9), rep(1:5, 9), method = "polychoric"), 0.999)
})

test_that("polychoric correlations agree with lavaan, and reach the fits", {
  skip_if_not_installed("lavaan")
  items <- mv_example("personality")[c(1:3, 16:18)]
  truth <- lavaan::lavCor(items, ordered = names(items), missing = "pairwise")
  expect_near(mv_cor(items, use = "pairwise", method = "polychoric"), truth, 1e-6)
  fit <- mv_fa(~., 2, items, cor = "polychoric", use = "pairwise", scores = "regression")
  expect_near(fit$correlation, truth, 1e-6)
  expect_identical(unname(is.na(fit$scores[, 1])), logical(nrow(items)))
  expect_match(printed(fit), "polychoric")
})

test_that("Kendall's tau agrees with cor(), with ties, gaps and weights", {
  x <- planted(300, 4)
  x[, 2] <- round(x[, 2])
  x[, 3] <- round(x[, 3] * 20)
  expect_near(mv_cor(x, method = "kendall"), cor(x, method = "kendall"), 1e-14)
  counts <- rep_len(1:3, 300)
  expect_near(
    mv_cor(x, method = "kendall", counts = counts),
    cor(x[rep(1:300, counts), ], method = "kendall")
  )
  x[c(3, 310, 311, 700, 1200)] <- NA
  expect_near(mv_cor(x, NULL, "pairwise", "kendall"), cor(x, NULL, "pairwise", "kendall"), 1e-14)
})
