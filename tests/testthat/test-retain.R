kept <- function(choice) setNames(choice$rules$keep, choice$rules$rule)

test_that("the simple rules give the reports' counts", {
  withr::local_seed(1)
  counts <- kept(mv_retain(kc_columns()))
  expect_equal(
    counts[c("Kaiser", "Cumulative 70%", "Broken stick")], c(4, 5, 1),
    ignore_attr = TRUE
  )
  expect_equal(kept(mv_retain(boston_columns()))[["Cumulative 95%"]], 9)
})

test_that("planted dimensions are found, tall or wide, and none in noise", {
  withr::local_seed(1)
  choice <- mv_retain(planted(500, 20, 3))
  expect_identical(choice$recommended, 3L)
  expect_identical(kept(choice)[["Velicer's MAP"]], 3L)
  expect_match(printed(choice), "Recommended: 3")
  expect_identical(mv_retain(planted(40, 300, 3))$recommended, 3L)
  expect_identical(mv_retain(matrix(rnorm(4000), 400))$recommended, 0L)
})

test_that("parallel analysis has the quantiles of simulated data", {
  withr::local_seed(1)
  for (shape in list(c(30, 6), c(6, 9))) {
    noise <- function() matrix(rnorm(prod(shape)), shape[1])
    simulated <- replicate(3000, eigen(cor(noise()), TRUE, TRUE)$values[1:5])
    ours <- mv_retain(noise(), draws = 3000)$eigenvalues$parallel[1:5]
    expect_near(ours / apply(simulated, 1, quantile, 0.95), 1, 0.035)
  }
})

test_that("MAP is the mean squared partial correlation", {
  scores <- prcomp(mtcars, scale. = TRUE)$x
  partial <- cor(residuals(lm(as.matrix(mtcars) ~ scores[, 1:3])))
  expect_equal(mv_retain(mtcars)$eigenvalues$map[3], mean(partial[upper.tri(partial)]^2))
})

test_that("the rules agree with EFAtools", {
  skip_if_not_installed("EFAtools")
  items <- na.omit(mv_example("personality"))
  withr::local_seed(1)
  ours <- kept(mv_retain(items, draws = 500))
  counts <- function(found) unname(unlist(found$n_factors))
  expect_equal(ours[["Empirical Kaiser"]], counts(suppressMessages(EFAtools::EKC(items)))[1])
  theirs <- suppressMessages(
    EFAtools::PARALLEL(items, eigen_type = "SMC", decision_rule = "percentile")
  )
  expect_equal(ours[["Parallel analysis, factors"]], counts(theirs))
})

test_that("fits and matrices give the data's answer", {
  table <- function(...) withr::with_seed(1, mv_retain(...)$eigenvalues)
  truth <- table(mtcars)
  expect_equal(table(prcomp(mtcars, scale. = TRUE)), truth)
  expect_equal(table(factanal(mtcars, 2)), truth)
  expect_equal(table(covmat = cov(mtcars), n.obs = 32), truth)
  expect_match(mv_retain(covmat = cov(mtcars))$reason, "^Velicer")
  expect_fault(mv_retain(mv_pca(mtcars)), "argument", "not scaled")
})

test_that("a PCA about the origin is refused, unless the data was centred already", {
  expect_fault(mv_retain(mv_pca(mtcars, center = FALSE, scale. = TRUE)), "argument", "not centred")
  centred <- mv_retain(mv_pca(scale(mtcars), center = FALSE))
  expect_equal(centred$eigenvalues$eigenvalue, eigen(cor(mtcars))$values)
})

test_that("among many variables a clear call takes few draws, and a close one takes all", {
  clear <- planted(400, 210, 3)
  expect_identical(mv_retain(clear)$recommended, 3L)
  expect_near(
    mv_retain(clear)$eigenvalues$parallel, mv_retain(clear, draws = 100)$eigenvalues$parallel, 0.1
  )
  noise <- withr::with_seed(1, matrix(rnorm(400 * 210), 400))
  expect_identical(mv_retain(noise), mv_retain(noise, draws = 100))
})
