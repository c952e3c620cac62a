test_that("the quadratic rule is that of MASS, fitted and left out", {
  skip_if_not_installed("MASS")
  credit <- na.omit(mv_example("credit"))[1:600, ]
  cases <- list(list(Species ~ ., iris), list(Status ~ Income + log(Amount) + Records, credit))
  for (case in cases) {
    for (method in c("moment", "mle")) {
      ours <- mv_qda(case[[1]], case[[2]], method = method)
      peer <- MASS::qda(case[[1]], case[[2]], method = method)
      expect_equal(
        ours[c("prior", "counts", "means", "ldet")], peer[c("prior", "counts", "means", "ldet")]
      )
      expect_near(predict(ours)$posterior, predict(peer, case[[2]])$posterior)
      expect_near(predict(`class<-`(ours, "qda"), case[[2]])$posterior, predict(ours)$posterior)
    }
    ours <- mv_qda(case[[1]], case[[2]], CV = TRUE)
    peer <- MASS::qda(case[[1]], case[[2]], CV = TRUE)
    expect_near(ours$posterior, peer$posterior)
    expect_identical(summary(mv_qda(case[[1]], case[[2]]))$confusion, ours$confusion)
    expect_lt(length(capture.output(ours)), 10)
  }
})

test_that("ISLR's printed accuracy comes out", {
  skip_if_not_installed("ISLR")
  fit <- mv_qda(Direction ~ Lag1 + Lag2, ISLR::Smarket, subset = Year < 2005)
  later <- subset(ISLR::Smarket, Year == 2005)
  expect_near(mean(predict(fit, later)$class == later$Direction), 0.5992, 5e-5)
})

test_that("a row leaves with its weight, or as one of its counts", {
  counts <- rep_len(1:3, 150)
  rows <- rep(1:150, counts)
  counted <- mv_qda(iris[1:4], iris$Species, counts = counts, CV = TRUE)
  expect_near(
    counted$posterior[rows, ], mv_qda(iris[rows, 1:4], iris$Species[rows], CV = TRUE)$posterior
  )
  weighted <- function(weights) mv_qda(Species ~ ., iris, weights = weights, CV = TRUE)$posterior
  expect_near(weighted(counts), weighted(counts / 1000))
  fit <- mv_qda(Species ~ ., iris, weights = counts)
  without <- mv_qda(Species ~ ., iris[-84, ], prior = fit$prior, weights = counts[-84])
  expect_near(weighted(counts)[84, ], predict(without, iris[84, ])$posterior, 0.01)
})

test_that("the tests are those of the textbook", {
  found <- summary(mv_lda(Species ~ ., iris, prior = c(0.6, 0.3, 0.1)))
  wilks <- summary(manova(as.matrix(iris[1:4]) ~ iris$Species), "Wilks")$stats[1, 2:5]
  expect_near(unlist(found$tests[1, c("wilks", "F", "df1", "df2")]), wilks)
  own <- lapply(split(iris[1:4], iris$Species), cov)
  pooled <- Reduce(`+`, own) / 3
  expect_near(found$box$M, 147 * log(det(pooled)) - 49 * sum(log(vapply(own, det, 0))))
  expect_near(c(found$box$statistic, found$box$df), c(140.94, 20), 0.005)
  expect_near(found$standardised, found$scaling * sqrt(diag(pooled)))
  expect_near(summary(mv_lda(Species ~ ., iris))$errors, c(0, 0.04, 0.02))
  expect_null(summary(mv_lda(Species ~ ., iris, weights = Sepal.Length))$tests)
})

test_that("Box's M keeps its size on long tails", {
  withr::local_seed(1)
  rejects <- replicate(150, summary(mv_qda(matrix(rt(900, 5), 300), gl(2, 150)))$box$p.value < 0.05)
  expect_near(mean(rejects), 0.05, 0.045)
})

test_that("costs act as priors do with two groups", {
  two <- droplevels(iris[51:150, ])
  for (fit in list(mv_lda(Species ~ Sepal.Length, two), mv_qda(Species ~ Sepal.Length, two))) {
    truth <- predict(fit, prior = c(0.8, 0.2))$class
    expect_identical(predict(fit, costs = c(virginica = 1, versicolor = 4))$class, truth)
    expect_identical(predict(fit, costs = rbind(c(0, 4), c(1, 0)))$class, truth)
    expect_false(identical(predict(fit)$class, truth))
    expect_fault(predict(fit, costs = 1:3), "argument", "costs")
  }
})

test_that("shrinkage gives the rule of the shrunk matrix, and is judged honestly", {
  groups <- gl(3, 15)
  for (p in c(8, 80)) {
    x <- planted(45, p) + outer(as.integer(groups), rep_len(c(2, 0), p))
    within <- cov(residuals(lm(x ~ groups))) * 44 / 42
    shrunk <- 0.7 * within + 0.3 * diag(diag(within))
    odds <- exp(-apply(rowsum(x, groups) / 15, 1, mahalanobis, x = x, cov = shrunk) / 2)
    expect_near(predict(mv_lda(x, groups, shrinkage = 0.3))$posterior, odds / rowSums(odds))
  }
  expect_fault(mv_lda(x, groups), "too_few_rows", "shrinkage")
  expect_fault(mv_qda(x, groups), "too_few_rows", "shrinkage")
  withr::local_seed(1)
  for (rule in list(mv_lda, mv_qda)) {
    expect_gt(summary(rule(x, groups, shrinkage = TRUE))$accuracy, 0.8)
    noise <- replicate(6, summary(rule(matrix(rnorm(3600), 45), groups, shrinkage = TRUE))$accuracy)
    expect_near(mean(noise), 1 / 3, 0.1)
  }
})

test_that("a group's singular matrix is put into words", {
  flowers <- transform(iris, flat = ifelse(Species == "setosa", 1, seq_len(150)))
  expect_fault(quietly(mv_qda(Species ~ ., flowers)), "singular", "`setosa`.*`flat` is constant")
})
