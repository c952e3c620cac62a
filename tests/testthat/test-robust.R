classic <- function(name) {
  skip_if_not_installed("robustbase")
  get(utils::data(list = name, package = "robustbase", envir = environment()))
}

flagged <- function(x, ...) which(quietly(mv_outliers(x, ...))$outlier)

test_that("the known outliers of the classic tables are found", {
  expect_identical(flagged(classic("hbk")), 1:14)
  expect_identical(flagged(classic("wood")[1:5]), c(4L, 6L, 8L, 19L))
  expect_identical(flagged(classic("starsCYG")), c(7L, 9L, 11L, 14L, 20L, 30L, 34L))
  fires <- flagged(classic("bushfire"))
  expect_true(all(c(7:11, 31:38) %in% fires) && all(fires %in% c(7:12, 28:38)))
  expect_true(all(1:14 %in% flagged(mv_pca(classic("hbk"), rank. = 2, robust = TRUE))))
  expect_lt(length(intersect(1:14, flagged(classic("hbk"), robust = FALSE))), 14)
})

test_that("the MCD agrees with robustbase's, and resists 40% of outliers", {
  skip_if_not_installed("robustbase")
  clean <- planted(4000, 6)
  for (share in c(0, 0.2, 0.4)) {
    x <- clean + 25 * outer(seq_len(4000) <= share * 4000, c(1, -1, 1, 0, 1, 0))
    peer <- robustbase::covMcd(x, nsamp = "deterministic")
    ours <- cpp_minimum_determinant(read_columns(x), peer$quan)$rows
    expect_lt(det(cov(x[ours, ])) / det(cov(x[peer$best, ])), 1.01)
    expect_near(mv_cor(x, method = "mcd"), cov2cor(peer$cov), 0.02)
    fit <- mv_pca(x, robust = TRUE)
    expect_near(fit$sdev / prcomp(clean)$sdev, 1, 0.04)
    expect_near(fit$x, predict(fit, x))
    expect_false(any(fit$regular[seq_len(share * 4000)]))
    expect_near(
      mv_fa(x, 2, cor = "mcd", draws = 0)$uniquenesses, mv_fa(clean, 2)$uniquenesses, 0.05
    )
  }
})

test_that("wide robust components agree with rrcov's and the planted ones", {
  skip_if_not_installed("rrcov")
  clean <- planted(90, 300, 3)
  x <- clean + 4 * outer(1:90 <= 20, rep(c(1, -1), 150))
  fit <- mv_pca(x, rank. = 3, robust = TRUE)
  overlap <- function(a, b) min(svd(crossprod(a, b))$d)
  expect_gt(overlap(fit$rotation, prcomp(clean[-(1:20), ], rank. = 3)$rotation), 0.995)
  expect_gt(overlap(fit$rotation, withr::with_seed(1, rrcov::PcaHubert(x, 3))@loadings), 0.99)
  for (found in list(flagged(fit), flagged(x), flagged(fit, data = x))) {
    expect_true(all(1:20 %in% found))
    expect_lte(length(found), 28)
  }
  expect_identical(mv_outliers(replace(clean, cbind(5, 9), 90))$variable[5], "v9")
})

test_that("clean normal rows raise the stated share of alarms", {
  withr::local_seed(1)
  for (shape in list(c(30, 5), c(60, 20), c(3000, 8), c(40, 120))) {
    shares <- replicate(ceiling(1500 / shape[1]), {
      mean(quietly(mv_outliers(matrix(rnorm(prod(shape)), shape[1])))$outlier)
    })
    expect_near(mean(shares), 0.028, 0.018)
  }
})

test_that("dummies, zeros, ties, sums and skewed sizes raise no flood, and hide no error", {
  withr::local_seed(2)
  n <- 3000
  z <- planted(n, 4)
  dummy <- rbinom(n, 1, 0.15)
  x <- data.frame(
    a = z[, 1] + 9 * dummy, size = exp(z[, 2] / 2), dummy, rare = seq_len(n) %% 200 == 0,
    zeros = rbinom(n, 1, 0.3) * rlnorm(n, 0, 0.3), rating = pmin(pmax(round(z[, 3] / 2), -2), 2),
    part = z[, 4], same = 7
  )
  x$total <- x$a + x$part
  x$total[10] <- x$total[10] + 0.5
  x$zeros[20] <- 500
  x$size[30] <- 1e9
  x$dummy[40] <- 99
  found <- quietly(mv_outliers(x))
  expect_lt(mean(found$outlier), 0.05)
  expect_identical(found$variable[1:4 * 10], c("total", "zeros", "size", "dummy"))
  expect_setequal(worst_outliers(found, 4), 1:4 * 10)
  expect_identical(which(found$kind == "breaks a rule"), 10L)
  expect_near(found$expected[10], x$a[10] + x$part[10], 1e-6)
  r <- quietly(mv_cor(x[-8], method = "mcd"))
  expect_near(r[-2, -2], cor(x[-(1:4 * 10), -c(2, 8)]), 0.05)
})

test_that("the cell to blame is the regression of that column on the others", {
  x <- planted(500, 5)
  x[7, 3] <- x[7, 3] + 12
  fit <- mv_pca(x, scale. = TRUE)
  found <- mv_outliers(fit)
  expect_identical(found$variable[7], "v3")
  expect_near(c(found$value[7], found$expected[7]), c(x[7, 3], fitted(lm(x[, 3] ~ x[, -3]))[7]))
  expect_near(mv_outliers(x)$expected[7], x[7, 3] - 12, 3)
  expect_near(residuals(fit, k = 2), x - fitted(fit, k = 2))
  expect_near(residuals(mv_pca(x, scale. = TRUE, rank. = 2), x), residuals(fit, k = 2))
  expect_fault(residuals(mv_pca(x, rank. = 2)), "no_data")
})

test_that("real entry errors come first, in words", {
  houses <- mv_example("kc_house")
  for (table in list(houses, kc_columns(houses))) {
    found <- quietly(mv_outliers(table))
    expect_match(printed(found, n = 1), "Row 15871: `bedrooms` is 33, where about (2\\.[5-9]|3)")
  }
  expect_identical(class(found[found$outlier, ]), "data.frame")
  local_null_device()
  expect_equal(max(print(mv_plot_outliers(found))$data$y), max(found$severity))
  resorts <- reference_table("ski_resorts.csv")
  parts <- with(resorts, Beginner.slopes + Intermediate.slopes + Difficult.slopes)
  found <- quietly(mv_outliers(resorts))
  expect_identical(worst_outliers(found, 1), which(parts != resorts$Total.slopes))
})

test_that("the verdict does not depend on order, units, interface or counts", {
  x <- as.data.frame(planted(200, 4))
  x[1:9, 2] <- 15
  found <- mv_outliers(x)
  expect_near(mv_outliers(x[200:1, 4:1])$severity, rev(found$severity), 1e-8)
  expect_near(
    mv_outliers(t(t(x) * c(1e-150, 1, 1e150, 1) + c(0, 0, 0, 1e6)))$severity, found$severity, 1e-7
  )
  expect_near(mv_outliers(~., x)$severity, found$severity)
  counts <- rep_len(1:3, 200)
  expect_near(
    mv_cor(x, method = "mcd", counts = counts), mv_cor(x[rep(1:200, counts), ], method = "mcd")
  )
  gap <- mv_outliers(rbind(c(NA, 0, 0, 0), x), na.action = na.exclude)
  expect_equal(gap$severity, c(NA, found$severity))
  expect_fault(mv_outliers(rbind(c(NA, 0, 0, 0), x)), "missing", "`v1`")
  expect_fault(mv_outliers(x[1:5, ]), "too_few_rows")
  expect_fault(confint(mv_pca(x, robust = TRUE), data = x), "argument", "robust")
})

test_that("a typo can't hide in its own scale, and a very long tail is logged", {
  skip_if_not_installed("MASS")
  birds <- log1p(MASS::waders)
  birds[14, "S2"] <- 500
  found <- quietly(mv_outliers(birds))
  expect_identical(list(worst_outliers(found, 1), found$variable[14]), list(14L, "S2"))
  expect_lte(length(flagged(MASS::mammals)), 6)
  expect_gte(min(quietly(mv_outliers(na.omit(airquality)))$expected), 0)
})

test_that("what is expected of the worst rows lies within the column's range", {
  loans <- na.omit(Filter(is.numeric, mv_example("credit")))
  found <- quietly(mv_outliers(loans))
  worst <- found[worst_outliers(found, 8), ]
  expect_true(all(worst$expected <= vapply(loans, max, 0)[worst$variable]))
})

test_that("a broken sum is blamed on the term that is odd, and its rule is stated", {
  x <- as.data.frame(round(planted(300, 3) + 20, 1))
  x$total <- rowSums(x)
  truth <- c(x$v2[5], x$total[9], x$v3[11])
  x$v2[5] <- 10 * x$v2[5]
  x$total[9] <- 10 * x$total[9]
  x$v3[11] <- 0
  for (table in list(x, x[4:1])) {
    found <- quietly(mv_outliers(table))
    expect_identical(found$variable[c(5, 9, 11)], c("v2", "total", "v3"))
    expect_near(found$expected[c(5, 9, 11)], truth, 1e-6)
  }
  expect_match(printed(quietly(mv_outliers(x))), "`total` =\\s+`v1`\\s+\\+\\s+`v2`\\s+\\+\\s+`v3`")
})

test_that("a row that is just off several ties is not odd for that", {
  skip_if_not_installed("MASS")
  cells <- na.omit(MASS::biopsy[2:10])
  found <- quietly(mv_outliers(cells))
  expect_false(any(worst_outliers(found, 20) %in% which(apply(cells, 1, max) <= 2)))
})
