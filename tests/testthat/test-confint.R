pattern <- kronecker(diag(c(0.8, 0.6)), rep(1, 4))
model <- pattern %*% matrix(c(1, 0.3, 0.3, 1), 2) %*% t(pattern)
diag(model) <- 1
sample_of <- function(n) `colnames<-`(matrix(rnorm(n * 8), n) %*% chol(model), letters[1:8])

test_that("intervals cover planted loadings about 95% of the time", {
  withr::local_seed(1)
  component <- eigen(model)$vectors[, 1]
  covered <- replicate(40, {
    x <- sample_of(400)
    factors <- confint(mv_fa(x, 2, rotation = "oblimin", nstart = 1), draws = 200)
    components <- confint(mv_pca(x, scale. = TRUE), "PC1", draws = 200)
    truth <- c(pattern, abs(component))
    truth >= c(factors[, 1], components[, 1]) & truth <= c(factors[, 2], components[, 2])
  })
  expect_near(mean(covered[1:16, ]), 0.94, 0.035)
  expect_near(mean(covered[-(1:16), ]), 0.94, 0.045)
})

test_that("canonical intervals match a bootstrap made with cancor()", {
  withr::local_seed(1)
  x <- as.matrix(LifeCycleSavings)
  by_hand <- replicate(1500, {
    draw <- x[sample(50, replace = TRUE), ]
    abs(cor(draw[, 1], draw[, -(2:3)] %*% cancor(draw[, 2:3], draw[, -(2:3)])$ycoef[, 1]))
  })
  ours <- confint(mv_cca(x[, 2:3], x[, -(2:3)]), "CV1:sr", level = 0.8, data = x, draws = 4000)
  expect_near(sort(abs(ours[1, ])), quantile(by_hand, c(0.1, 0.9)), 0.025)
})

test_that("draws repeat under a seed for any number of threads, and are drawn", {
  x <- withr::with_seed(1, sample_of(300))
  fit <- mv_rotate(mv_pca(x), "promax", k = 2)
  run <- function(threads) {
    withr::local_options(loadstone.threads = threads)
    withr::with_seed(2, confint(fit, data = x, draws = 400))
  }
  intervals <- run(1)
  expect_identical(run(2), intervals)
  expect_true(all(intervals[, 1] < fit$loadings & fit$loadings < intervals[, 2]))
  lines <- layer_of(
    drawn(mv_plot_loadings(fit, sort = FALSE, intervals = intervals)), "GeomLinerange"
  )
  expect_near(lines$xmin, intervals[, 1])
  expect_match(printed(intervals), "RC2:h")
})

test_that("other rows than those fitted are refused", {
  x <- withr::with_seed(1, sample_of(100))
  fit <- mv_fa(x, 2)
  x[1] <- 9
  expect_fault(confint(fit), "no_data")
  expect_fault(confint(mv_pca(x, rank. = 2)), "no_data")
})
