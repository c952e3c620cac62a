savings <- list(x = LifeCycleSavings[2:3], y = LifeCycleSavings[-(2:3)])

test_that("fields are those of cancor()", {
  for (centers in list(list(), list(FALSE, FALSE), list(5, TRUE), list(TRUE, c(3, 900, 1)))) {
    ours <- do.call(mv_cca, c(savings, centers))
    theirs <- do.call(cancor, c(savings, centers))
    expect_identical(names(ours)[1:5], names(theirs))
    expect_equal(ours$cor, theirs$cor)
    expect_columns(ours$xcoef, theirs$xcoef)
    expect_columns(ours$ycoef, theirs$ycoef)
    expect_identical(dimnames(ours$ycoef), dimnames(theirs$ycoef))
    expect_near(c(ours$xcenter, ours$ycenter), c(theirs$xcenter, theirs$ycenter))
  }
})

test_that("variates have unit variance and the stated correlations", {
  data <- planted(600, 90, 5)
  fit <- mv_cca(data[, 1:70], data[, 71:90])
  expect_equal(fit$cor, cancor(data[, 1:70], data[, 71:90])$cor)
  expect_near(cov(fit$xscores), diag(20))
  expect_near(cov(fit$xscores, fit$yscores), diag(fit$cor))
  expect_near(fit$ystructure, cor(data[, 71:90], fit$yscores))
  expect_near(summary(fit)$cross$x, cor(data[, 1:70], fit$yscores))
  expect_near(scale(data[, 1:70], scale = FALSE) %*% coef(fit)$x, fit$xscores)
  expect_near(mv_cca(data[600:1, 1:70], data[600:1, 71:90])$ycoef, fit$ycoef)
})

test_that("formulas, vectors and new rows", {
  fit <- mv_cca(savings$x, savings$y)
  for (formula in c(sr + dpi + ddpi ~ pop15 + pop75, cbind(sr, dpi, ddpi) ~ .)) {
    by_formula <- mv_cca(formula, LifeCycleSavings)
    expect_equal(by_formula[1:9], fit[1:9])
    expect_equal(predict(by_formula, LifeCycleSavings[5:1]), predict(fit))
  }
  expect_equal(predict(fit, savings$y), list(x = NULL, y = fit$yscores))
  expect_equal(predict(fit, savings), predict(fit))
  expect_fault(predict(fit, LifeCycleSavings[-1]), "columns", "`sr`")
  expect_equal(mv_cca(mtcars$mpg, mtcars$wt)$cor, abs(cor(mtcars$mpg, mtcars$wt)))
  expect_equal(mv_cca(mpg ~ wt + hp, mtcars)$cor^2, summary(lm(mpg ~ wt + hp, mtcars))$r.squared)
  expect_match(printed(summary(fit)), "0.8248")
})

test_that("dependent columns are named and get no weight", {
  x <- cbind(savings$x, total = savings$x$pop15 + savings$x$pop75, one = 1)
  warning <- expect_warning(fit <- mv_cca(x, savings$y), class = "loadstone_warning_rank")
  expect_identical(warning$columns, c("total", "one"))
  expect_match(conditionMessage(warning), "`total` = `pop15` + `pop75`", fixed = TRUE)
  expect_equal(fit$cor, mv_cca(savings$x, savings$y)$cor)
  expect_near(scale(x, fit$xcenter, FALSE) %*% coef(fit)$x, fit$xscores)
  expect_warning(far <- mv_cca(x[1:3] + 1e9, savings$y), class = "loadstone_warning_rank")
  expect_near(far$cor, fit$cor, 1e-6)
  expect_fault(mv_cca(x["one"], savings$y), "constant", "`one`")
})

test_that("a nearly dependent column keeps its information", {
  noise <- planted(100, 2)
  fit <- mv_cca(cbind(noise[, 1], noise[, 1] + 1e-8 * noise[, 2]), noise[, 2])
  expect_near(fit$cor, 1, 1e-9)
  units <- rep(c(1e-150, 1e150), each = 50)
  expect_equal(mv_cca(savings$x * units, savings$y)$cor, mv_cca(savings$x, savings$y)$cor)
})

test_that("too few rows and unequal rows are errors", {
  noise <- planted(10, 12)
  expect_fault(mv_cca(noise[, 1:6], noise[, 7:12]), "too_few_rows", "13 rows")
  expect_fault(mv_cca(savings$x[-1, ], savings$y), "rows")
})

test_that("tests agree with manova() and CCP, and redundancy with regression", {
  details <- summary(mv_cca(savings$x, savings$y))
  model <- manova(as.matrix(savings$x) ~ as.matrix(savings$y))
  columns <- list(
    Wilks = c("wilks", "p.value"), Pillai = c("pillai", "p.pillai"),
    Hotelling = c("hotelling", "p.hotelling")
  )
  for (test in names(columns)) {
    theirs <- summary(model, test = test)$stats[1, c(2, 6)]
    expect_near(unlist(details$tests[1, columns[[test]]]) / theirs, 1)
  }
  expect_equal(sum(details$redundancy$x), mean(vapply(summary(lm(model)), `[[`, 0, "r.squared")))
  skip_if_not_installed("CCP")
  for (test in names(columns)) {
    capture.output(theirs <- CCP::p.asym(details$cor, 50, 2, 3, test))
    expect_near(details$tests[[columns[[test]][2]]], theirs$p.value)
  }
})

test_that("tests hold their size beyond a true first pair", {
  withr::local_seed(1)
  p_values <- replicate(300, {
    shared <- 2 * rnorm(60)
    fit <- mv_cca(
      matrix(rnorm(180), 60) + shared, matrix(rnorm(240), 60) + shared,
      permutations = 99
    )
    unlist(summary(fit)$tests[1:2, c("p.value", "p.permutation")])
  })
  expect_near(rowMeans(p_values <= 0.05), c(1, 0.05, 1, 0.05), 0.035)
})

test_that("a ridge solves its eigenproblem, and cross-validation finds a planted pair", {
  x <- planted(40, 60)
  y <- planted(40, 5, seed = 2)
  fit <- mv_cca(x, y, ridge = c(0.5, 0.1))
  kernel <- solve(cor(y) + diag(0.1, 5), cor(y, x)) %*% solve(cor(x) + diag(0.5, 60), cor(x, y))
  expect_near(fit$ridge$criterion^2, Re(eigen(kernel)$values))
  expect_near(diag(cor(fit$xscores, fit$yscores)), fit$cor)
  expect_near(fit$xstructure, cor(x, fit$xscores))
  expect_near(mv_cca(savings$x, savings$y, ridge = 0)$xscores, mv_cca(savings$x, savings$y)$xscores)
  data <- planted(260, 160, 1)
  tuned <- withr::with_seed(1, mv_cca(data[1:60, 1:80], data[1:60, 81:160], ridge = "cv"))
  variates <- predict(tuned, data[-(1:60), ])
  expect_gt(cor(variates$x[, 1], variates$y[, 1]), 0.95)
  expect_match(printed(summary(tuned)), "Ridge")
})

test_that("correlations keep their digits at every condition number", {
  x <- planted(400, 4)
  y <- x[, 1:3] + planted(400, 3, seed = 2)
  truth <- cancor(x, y)$cor
  for (power in seq(0, 6, 0.5)) {
    mixed <- cbind(x[, 1:3], x[, 1] + 10^-power * x[, 4])
    expect_near(mv_cca(mixed, y)$cor, truth, 1e-9)
  }
})

test_that("large and unequal blocks agree with cancor()", {
  x <- planted(900, 570, 5)
  for (split in c(3, 270, 300)) {
    ours <- mv_cca(x[, 1:split], x[, -(1:split)])
    theirs <- cancor(x[, 1:split], x[, -(1:split)])
    expect_near(ours$cor, theirs$cor, 1e-10)
    expect_columns(ours$xcoef[, 1:3], theirs$xcoef[, 1:3], 1e-8)
    variates <- scale(x[, -(1:split)], scale = FALSE) %*% ours$ycoef
    expect_near(crossprod(variates), diag(570 - split), 1e-9)
  }
})

test_that("many columns, some nearly or exactly dependent, give the correlations of cancor()", {
  both <- planted(700, 330, 4)
  x <- both[, 1:220]
  y <- both[, -(1:220)]
  expect_near(mv_cca(x, y)$cor, cancor(x, y)$cor)
  x[, 100] <- x[, 99] + 1e-6 * x[, 100]
  x[, 150] <- x[, 3] - x[, 149]
  fit <- quietly(mv_cca(x, y))
  expect_near(fit$cor, cancor(x[, -150], y)$cor, 1e-8)
  expect_near(fit$xcoef[150, ], 0)
})

test_that("blocks may share a name under weights, gaps and ranks", {
  withr::local_seed(1)
  x <- planted(80, 3)
  y <- x + rnorm(240)
  y[1:50, 3] <- 0
  colnames(x) <- colnames(y) <- c("a", "b", "c")
  apart <- `colnames<-`(y, c("d", "e", "f"))
  options <- list(
    list(weights = rexp(80)), list(cor = "spearman"), list(cor = "mcd"), list(use = "pairwise"),
    list(use = "em")
  )
  for (option in options) {
    if (!is.null(option$use)) x[1:5] <- NA
    shared <- do.call(mv_cca, c(list(x, y), option))
    expected <- do.call(mv_cca, c(list(x, apart), option))
    expect_equal(shared$cor, expected$cor)
    expect_equal(shared$test, expected$test)
    expect_equal(shared$yscores, expected$yscores)
  }
})
