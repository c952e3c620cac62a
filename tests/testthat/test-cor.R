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
