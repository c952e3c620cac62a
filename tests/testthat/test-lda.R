expect_like_lda <- function(ours, theirs) {
  same <- c("prior", "counts", "means", "lev", "svd", "N")
  expect_equal(unclass(ours)[same], unclass(theirs)[same])
  expect_columns(ours$scaling, theirs$scaling, 1e-8)
  expect_identical(dimnames(ours$scaling), dimnames(theirs$scaling))
}

test_that("fits and posteriors are those of MASS", {
  skip_if_not_installed("MASS")
  groups <- factor(rep(letters[1:5], c(200, 100, 50, 30, 320)))
  x <- planted(700, 9) + planted(5, 9, seed = 2)[groups, ] / 3
  for (settings in list(list(), list(prior = 1:5 / 15), list(method = "mle"))) {
    ours <- do.call(mv_lda, c(list(x, groups), settings))
    theirs <- do.call(MASS::lda, c(list(x, groups), settings))
    expect_like_lda(ours, theirs)
    for (asked in list(list(), list(dimen = 2), list(prior = rep(0.2, 5)))) {
      truth <- do.call(predict, c(list(theirs, x), asked))
      expect_near(do.call(predict, c(list(ours, x[, 9:1]), asked))$posterior, truth$posterior)
      expect_columns(do.call(predict, c(list(ours), asked))$x, truth$x)
    }
    left_out <- do.call(mv_lda, c(list(x, groups, CV = TRUE), settings))
    expect_near(
      left_out$posterior, do.call(MASS::lda, c(list(x, groups, CV = TRUE), settings))$posterior
    )
  }
})

test_that("formulas take factors, terms and subsets as MASS does", {
  skip_if_not_installed("MASS")
  cars <- transform(mtcars, am = factor(am, labels = c("auto", "manual")))
  formula <- factor(cyl) ~ log(hp) + wt * am
  ours <- mv_lda(formula, cars, subset = mpg < 33)
  theirs <- MASS::lda(formula, cars, subset = mpg < 33)
  expect_like_lda(ours, theirs)
  expect_equal(predict(ours, cars[1, ])$posterior, predict(theirs, cars[1, ])$posterior)
  expect_equal(getS3method("predict", "lda")(ours, cars)$posterior, predict(ours, cars)$posterior)
  expect_like_lda(mv_lda(Species ~ ., iris), MASS::lda(Species ~ ., iris))
  expect_fault(predict(ours, transform(cars, am = "other")), "columns", "`other`")
})

test_that("leave-one-out equals refitting without the row", {
  left_out <- mv_lda(Species ~ ., iris, CV = TRUE)
  for (row in c(1, 71, 134)) {
    refit <- mv_lda(Species ~ ., iris[-row, ], prior = rep(1 / 3, 3))
    expect_near(left_out$posterior[row, ], predict(refit, iris[row, ])$posterior)
  }
  expect_identical(c(left_out$confusion), c(table(iris$Species, left_out$class)))
  expect_identical(sum(diag(left_out$confusion)), 147L)
})

test_that("a row that alone varies a column is assigned without it, and not by its own group", {
  flag <- as.numeric(1:150 == 71)
  others <- as.matrix(iris[1:4])
  expected <- function(x, groups, row, method = "moment") {
    prior <- c(table(groups)) / length(groups)
    refit <- mv_lda(x[-row, ], groups[-row], prior, method = method)
    predict(refit, x[row, , drop = FALSE])$posterior
  }
  for (method in c("moment", "mle")) {
    for (x in list(cbind(others, flag), cbind(flag = 1e6 * flag, others))) {
      found <- mv_lda(x, iris$Species, CV = TRUE, method = method)$posterior[71, ]
      expect_near(found, expected(others, iris$Species, 71, method))
    }
  }
  x <- cbind(twice = 2 * others[, 1], others[, 1:2], total = others[, 1] + flag, others[, 3:4])
  found <- suppressWarnings(mv_lda(x, iris$Species, CV = TRUE))$posterior[71, ]
  expect_near(found, expected(others, iris$Species, 71))

  withr::local_seed(1)
  square <- matrix(rnorm(20 * 18), 20)
  found <- mv_lda(square, gl(2, 10), CV = TRUE)$posterior
  for (row in 1:20) expect_near(found[row, ], expected(square[, -18], gl(2, 10), row), 1e-6)

  noise <- cbind(matrix(rnorm(600), 200), diag(200)[, 3 * 1:60])
  for (shrinkage in list(0, TRUE)) {
    expect_lt(summary(mv_lda(noise, gl(2, 100), shrinkage = shrinkage))$accuracy, 0.58)
  }
  for (rule in c(mv_lda, mv_qda)) {
    expect_gt(summary(rule(cbind(others, flag), iris$Species, shrinkage = TRUE))$accuracy, 0.95)
  }
})

test_that("units, offsets, column order and the workspace do not matter", {
  fit <- mv_lda(iris[1:4], iris$Species)
  truth <- predict(fit)$posterior
  for (x in list(iris[1:4] * 1e-4, iris[1:4] * rep(c(1e-150, 1e150), each = 150))) {
    expect_near(predict(mv_lda(x, iris$Species))$posterior, truth)
  }
  expect_near(predict(mv_lda(iris[1:4] * 10 + 1e9, iris$Species))$posterior, truth, 1e-6)
  expect_near(predict(fit, iris[4:1])$posterior, truth)
  expect_near(predict(mv_lda(iris, "Species"))$posterior, truth)
  expect_near(predict(mv_lda(quietly(mv_pca(iris)), "Species"), iris)$posterior, truth)
  expect_equal(summary(fit)$accuracy, 0.98)

  flowers <- iris
  by_formula <- mv_lda(Species ~ ., flowers)
  flowers$Petal.Width <- Petal.Width <- 0
  expect_near(predict(by_formula)$posterior, truth)
  expect_fault(predict(by_formula, iris[1:3]), "columns", "`Petal.Width`")
  tie <- mv_lda(c(-2, -1, 1, 2), c("a", "a", "b", "b"))
  expect_identical(as.character(predict(tie, rep(0, 20))$class), rep("a", 20))
})

test_that("awkward columns and groups are named", {
  x <- cbind(iris[1:4], total = iris[[1]] + iris[[2]])
  expect_warning(fit <- mv_lda(x, iris$Species), "`total`", class = "loadstone_warning_rank")
  expect_near(predict(fit)$posterior, predict(mv_lda(iris, "Species"))$posterior)
  expect_fault(
    mv_lda(cbind(x[1:2], code = as.integer(iris$Species) / 10), iris$Species), "constant", "`code`"
  )
  expect_warning(
    two <- mv_lda(Species ~ ., iris[1:100, ]),
    class = "loadstone_warning_empty_groups"
  )
  expect_identical(predict(two)$class, iris$Species[1:100])
  expect_fault(mv_lda(iris[1:50, 1:4], iris$Species[1:50]), "groups")
  expect_fault(mv_lda(iris[1:4], replace(iris$Species, 3, NA)), "missing", "grouping")
  padded <- mv_lda(iris[1:4], replace(iris$Species, 3, NA), na.action = na.exclude)
  expect_identical(which(is.na(predict(padded)$class)), 3L)
  expect_fault(mv_lda(Species ~ ., iris, prior = c(1, 1, 1)), "argument")
  expect_fault(mv_lda(planted(10, 20), rep(1:2, 5)), "too_few_rows")
})

test_that("the loan rule beats refusing everyone", {
  loans <- reference_table("personal_loans.csv")
  formula <- Personal.Loan ~ . - ID - ZIP.Code
  confusion <- mv_lda(formula, loans, CV = TRUE)$confusion
  expect_gt(sum(diag(confusion)), sum(loans$Personal.Loan == 0) + 150)
  skip_if_not_installed("MASS")
  expect_like_lda(mv_lda(formula, loans), MASS::lda(formula, loans))
})

test_that("a rule is printed, tidied and drawn", {
  fit <- mv_lda(Species ~ ., iris)
  expect_match(printed(summary(fit)), "98.0% of the rows are assigned right.*33.3%")
  within <- residuals(lm(cbind(as.matrix(iris[1:4]), fit$scores) ~ iris$Species))
  expect_near(generics::tidy(fit)$correlation, t(cor(within[, 1:4], within[, 5:6])))
  expect_identical(generics::augment(fit, iris)$.class, predict(fit)$class)
  points <- drawn(ggplot2::autoplot(fit))$data
  expect_near(points[c("x", "y")], fit$scores)
  expect_identical(points$colour, iris$Species)
  expect_identical(
    sum(layer_of(drawn(mv_plot_scores(mv_lda(am ~ wt + hp, mtcars))), "GeomBar")$count), 32
  )
})

test_that("very many groups need no table of groups by groups", {
  groups <- rep(1:3000, 3)
  x <- planted(3000, 4)[groups, ] * 9 + planted(9000, 4, seed = 2)
  fit <- mv_lda(x, groups)
  means <- rowsum(x, groups) / 3
  within <- crossprod(x - means[groups, ]) / 6000
  expect_equal(fit$svd^2, eigen(solve(within, 3 * cov(means)))$values)
  prior <- rep_len(c(1, 0, 9), 3000) / 1e4
  full <- predict(fit, x[1:500, ], prior = prior)
  withr::local_options(loadstone.max_gb = 0.01)
  expect_warning(
    short <- predict(fit, x[1:500, ], prior = prior), class = "loadstone_warning_limit"
  )
  expect_identical(short$class, full$class)
  expect_equal(summary(fit)$fitted_accuracy, mean(quietly(predict(fit))$class == groups))
  expect_fault(mv_lda(x, groups, CV = TRUE), "limit", "3,000 groups")
  expect_fault(mv_lda(x[rep(1:2, 300), 1], rep(1:300, each = 2)), "groups", "same means")
})
