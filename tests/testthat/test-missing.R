gappy <- airquality[1:4]

test_that("EM has the closed form of monotone gaps", {
  data <- airquality[c("Temp", "Ozone")]
  line <- lm(Ozone ~ Temp, data)
  variance <- var(data$Temp) * 152 / 153
  covariance <- coef(line)[[2]] * variance
  total <- mean(residuals(line)^2) + coef(line)[[2]] * covariance
  expect_near(mv_cor(data, use = "em")[1, 2], covariance / sqrt(variance * total))
  expect_near(mv_pca(data, use = "em")$center[2], mean(predict(line, data)), 1e-8)
  expect_equal(
    mv_cca(mtcars[1:2], mtcars[3:5], use = "em")[1:5], mv_cca(mtcars[1:2], mtcars[3:5])[1:5]
  )
})

test_that("EM equals lavaan's full-information moments", {
  skip_if_not_installed("lavaan")
  truth <- lavaan::lavCor(
    gappy,
    missing = "ml", output = "sampstat", em.h1.tol = 1e-10, em.h1.iter.max = 1e4
  )
  fit <- mv_fa(gappy, 1, use = "em")
  expect_near(fit$correlation, cov2cor(truth$cov), 1e-5)
  expect_near(fit$center, truth$mean, 1e-3)
  expect_match(printed(fit), "153 rows, from EM")
  r <- cov2cor(truth$cov)
  kernel <- solve(r[1:2, 1:2], r[1:2, 3:4]) %*% solve(r[3:4, 3:4], r[3:4, 1:2])
  expect_near(
    mv_cca(Wind + Temp ~ Ozone + Solar.R, gappy, use = "em")$cor^2, eigen(kernel)$values, 1e-5
  )
})

test_that("imputation restores data of low rank", {
  x <- with_spectrum(60, 12, c(5, 3)) + 10
  holes <- withr::with_seed(1, sample(length(x), 70))
  fit <- mv_pca(replace(x, holes, NA), rank. = 2, use = "impute")
  expect_near(fitted(fit), x, 1e-6)
  expect_match(printed(fit), "70\\s+missing\\s+values\\s+imputed")
  expect_fault(mv_pca(gappy, use = "impute"), "argument", "`rank.`")
})

test_that("imputation agrees with missMDA", {
  skip_if_not_installed("missMDA")
  for (scaled in c(TRUE, FALSE)) {
    completed <- missMDA::imputePCA(gappy, 2, scaled, threshold = 1e-14, maxiter = 1e5)$completeObs
    ours <- mv_pca(gappy, scale. = scaled, rank. = 2, use = "impute")
    expect_near(
      ours$x / ours$sdev[1], mv_pca(completed, scale. = scaled, rank. = 2)$x / ours$sdev[1], 1e-4
    )
  }
})
