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
    truth <- c(pattern, 0.3, abs(component))
    truth >= c(factors[, 1], components[, 1]) & truth <= c(factors[, 2], components[, 2])
  })
  expect_near(mean(covered[1:17, ]), 0.95, 0.035)
  expect_near(mean(covered[-(1:17), ]), 0.95, 0.045)
})

test_that("canonical intervals match a bootstrap made with cancor()", {
  withr::local_seed(1)
  x <- as.matrix(LifeCycleSavings)
  by_hand <- replicate(1500, {
    draw <- x[sample(50, replace = TRUE), ]
    abs(cor(draw[, 1], draw[, -(2:3)] %*% cancor(draw[, 2:3], draw[, -(2:3)])$ycoef[, 1]))
  })
  ours <- confint(mv_cca(x[, 2:3], x[, -(2:3)]), "CV1:sr", level = 0.8, data = x, draws = 4000)
  expect_near(sort(abs(ours[1, ])), quantile(by_hand, widened_tails(0.8, 50)), 0.025)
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
  values <- c(fit$loadings, fit$Phi[2])
  expect_true(all(intervals[, 1] < values & values < intervals[, 2]))
  lines <- layer_of(
    drawn(mv_plot_loadings(fit, sort = FALSE, intervals = intervals)), "GeomLinerange"
  )
  expect_near(lines$xmin, intervals[1:16, 1])
  expect_match(printed(intervals), "RC2:h")
})

test_that("other rows than those fitted are refused", {
  x <- withr::with_seed(1, sample_of(100))
  fit <- mv_fa(x, 2)
  x[1] <- 9
  expect_fault(confint(fit), "no_data")
  expect_fault(confint(mv_pca(x, rank. = 2)), "no_data")
})

test_that("intervals follow a fit's subset, weights and counts", {
  withr::local_seed(1)
  x <- sample_of(300)
  counts <- rep_len(c(0, 1, 7), 300)
  width <- function(fit, data = x) mean(confint(fit, "PC1", data = data) %*% c(-1, 1))
  repeated <- width(mv_pca(x[rep(1:300, counts), ]), NULL)
  expect_near(width(mv_pca(x, counts = counts)) / repeated, 1, 0.08)
  # 200 rows of weight 1 and 7 are worth 128 rows, and as counts 800.
  expect_near(width(mv_pca(x, weights = counts)) / repeated, sqrt(800 / 128), 0.6)
  expect_near(width(mv_pca(x, subset = 51:300)) / width(mv_pca(x[51:300, ]), NULL), 1, 0.08)
})

test_that("axes of noise promise nothing, and few rows for each column are enough", {
  withr::local_seed(1)
  noise <- matrix(rnorm(1600), 200)
  expect_message(
    limits <- confint(mv_pca(noise), draws = 200), class = "loadstone_message_undetermined"
  )
  expect_true(all(limits[, 1] == -1 & limits[, 2] == 1))
  blocks <- list(noise[, 1:4], noise[, 5:8])
  limits <- confint(do.call(mv_cca, blocks), "cor", data = blocks, draws = 200)
  expect_identical(unname(limits[, 1]), rep(0, 4))
  few <- matrix(rnorm(60 * 45), 60) + rnorm(60)
  expect_identical(attr(confint(mv_fa(few, 1), draws = 50), "draws"), 50L)
})
