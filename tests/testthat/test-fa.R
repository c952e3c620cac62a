discrepancy <- function(fit) {
  model <- fit$loadings %*% fit$Phi %*% t(fit$loadings) + diag(fit$uniquenesses)
  ratio <- solve(model, fit$correlation)
  sum(diag(ratio)) - c(determinant(ratio)$modulus) - nrow(ratio)
}

test_that("fields and conventions are those of factanal()", {
  ours <- mv_fa(mtcars, 3, scores = "regression", rotation = "none")
  theirs <- factanal(mtcars, 3, scores = "regression", rotation = "none", opt = list(factr = 1e3))
  expect_true(all(names(theirs) %in% names(ours)))
  same <- c(
    "loadings", "uniquenesses", "correlation", "scores", "STATISTIC", "PVAL", "dof", "n.obs"
  )
  expect_equal(unclass(ours)[same], unclass(theirs)[same], tolerance = 1e-5)
  expect_named(ours$criteria, names(theirs$criteria))
  expect_equal(ours$criteria[["objective"]], discrepancy(ours))
  expect_identical(ours$method, "mle")
  expect_null(ours$rotmat)
  expect_near(
    mv_fa(mtcars, 3)$loadings, factanal(mtcars, 3, rotate = list(eps = 1e-14))$loadings, 1e-4
  )
  expect_null(mv_fa(mtcars, 1)$rotmat)
  expect_null(mv_fa(covmat = cor(mtcars), factors = 2)$STATISTIC)
  expect_equal(mv_fa(covmat = cor(mtcars), factors = 3, n.obs = 32)$PVAL, ours$PVAL)
  expect_equal(
    mv_fa(
      ~ mpg + hp + wt + qsec, 1, mtcars,
      subset = cyl > 4, lower = 0.1
    ) |> quietly() |> loadings(),
    loadings(factanal(~ mpg + hp + wt + qsec, 1, mtcars, subset = cyl > 4, lower = 0.1)),
    tolerance = 1e-4
  )
})

test_that("a planted model is recovered, also where only leading eigenpairs are computed", {
  for (p in c(9, 60, 150)) {
    withr::local_seed(p)
    truth <- matrix(runif(p * 3, -0.55, 0.55), p)
    model <- tcrossprod(truth)
    diag(model) <- 1
    fit <- mv_fa(covmat = model, factors = 3)
    expect_near(tcrossprod(fit$loadings), tcrossprod(truth), 1e-6)
    expect_true(fit$converged)
  }
})

test_that("the likelihood equations hold with too few, enough and too many factors", {
  x <- planted(400, 70, 4)
  for (k in c(1, 4, 7)) {
    fit <- quietly(mv_fa(x, k, nstart = 2))
    free <- fit$uniquenesses > 0.005
    expect_near((fit$communalities + fit$uniquenesses)[free], 1, 1e-8)
    expect_equal(fit$criteria[["objective"]], discrepancy(fit))
    expect_lte(fit$criteria[["objective"]], factanal(x, k)$criteria[["objective"]] + 1e-9)
  }
})

test_that("unrelated blocks of variables do not trap the eigenvector iteration", {
  block <- function(r) matrix(r, 20, 20) + diag(1 - r, 20)
  model <- kronecker(diag(c(1, 0, 0)), block(0.3)) + kronecker(diag(c(0, 1, 0)), block(0.6)) +
    kronecker(diag(c(0, 0, 1)), block(0.5))
  fit <- mv_fa(covmat = model, factors = 2)
  expect_near(fit$communalities, rep(c(0, 0.6, 0.5), each = 20), 1e-7)
})

test_that("default starts find the optimum that one start misses", {
  fit <- quietly(mv_fa(covmat = Harman74.cor, factors = 7))
  expect_lt(fit$criteria[["objective"]], 0.9986)
  expect_true(fit$converged)
})

test_that("hard cases converge and Heywood cases are named", {
  for (k in 2:3) {
    fit <- quietly(mv_fa(USJudgeRatings, k))
    peer <- factanal(USJudgeRatings, k, opt = list(maxit = 1000))
    expect_true(fit$converged)
    expect_lte(fit$criteria[["objective"]], peer$criteria[["objective"]] + 1e-9)
  }
  warning <- expect_warning(fit <- mv_fa(swiss, 2), class = "loadstone_warning_heywood")
  expect_identical(warning$columns, "Education")
  expect_identical(min(fit$uniquenesses), 0.005)
  expect_warning(
    fit <- mv_fa(mtcars, 2, opt = list(maxit = 1)),
    class = "loadstone_warning_convergence"
  )
  expect_false(fit$converged)
})

test_that("impossible fits say why", {
  error <- expect_fault(mv_fa(kc_columns(keep = "sqft_basement"), 3), "singular")
  expect_match(
    conditionMessage(error), "`sqft_living` = `sqft_above` + `sqft_basement`.",
    fixed = TRUE
  )
  expect_identical(error$call, quote(mv_fa()))
  warm <- cbind(mtcars[1:5], f = 32 + 1.8 * mtcars$mpg)
  expect_fault(mv_fa(warm, 1), "singular", "`f` = 1.8 \\* `mpg` \\+ 32")
  expect_fault(mv_fa(USArrests, 2), "too_many_factors", "at most 1")
  expect_fault(mv_fa(mtcars[c(1, 5, 18, 19), ], 2), "too_few_rows")
  expect_fault(mv_fa(cbind(mtcars, one = 1), 2), "constant", "`one`")
  expect_fault(mv_fa(mtcars, 2, rotate = "varimax"), "argument")
  expect_fault(mv_fa(mtcars, 2, nfactors = 2), "argument", "`nfactors`")
  expect_fault(mv_fa(covmat = ability.cov, factors = 2, scores = "Bartlett"), "no_scores")
})

test_that("scores follow their defining equations under every rotation", {
  z <- scale(mtcars)
  for (method in c("ml", "pc")) {
    for (rotation in c("none", "varimax", "promax")) {
      fit <- mv_fa(mtcars, 3, scores = "regression", rotation = rotation, method = method)
      loadings <- bare(fit$loadings)
      expect_near(fit$scores, z %*% solve(cor(mtcars), loadings %*% fit$Phi))
      weighted <- loadings / fit$uniquenesses
      expect_near(
        predict(fit, mtcars[11:1], type = "Bartlett"),
        z %*% weighted %*% solve(crossprod(loadings, weighted))
      )
      expect_equal(predict(fit, mtcars[2:3, ]), fit$scores[2:3, ])
    }
  }
})

test_that("data beside covmat is scored", {
  truth <- mv_fa(mtcars, 2, scores = "Bartlett")$scores
  for (covmat in list(cor(mtcars), cov(mtcars), cov.wt(mtcars))) {
    expect_equal(mv_fa(mtcars[11:1], 2, covmat = covmat, scores = "Bartlett")$scores, truth)
  }
})

test_that("oblique fits report true factor correlations and variance", {
  fit <- mv_fa(mtcars, 3, rotation = "promax")
  expect_near(mv_fa(mtcars, 3, rotation = "none")$loadings %*% fit$rotmat, fit$loadings)
  expect_near(fit$Phi[upper.tri(fit$Phi)], c(0.39, -0.44, -0.69), 0.01)
  expect_near(summary(fit)$variance["Cumulative", 3], 0.862, 5e-4)
  expect_match(printed(fit), "Factor correlations")
  expect_match(printed(fit, sort = TRUE), "chi-square 30.53")
})

test_that("the user's random numbers are left alone", {
  withr::local_seed(1)
  before <- .Random.seed
  first <- mv_fa(mtcars, 3)
  expect_identical(.Random.seed, before)
  runif(1)
  expect_identical(mv_fa(mtcars, 3), first)
})

test_that("too few factors among many variables still meet the likelihood equations", {
  withr::local_seed(1)
  for (n in c(400, 130)) {
    x <- matrix(rnorm(n * 10), n) %*% matrix(rnorm(1600), 10) + rnorm(n * 160)
    fit <- mv_fa(x, 3, rotation = "none", nstart = 2)
    weighted <- unclass(fit$loadings) / sqrt(fit$uniquenesses)
    scaled <- eigen(cor(x) / tcrossprod(sqrt(fit$uniquenesses)), TRUE)
    expect_near(colSums(weighted^2), scaled$values[1:3] - 1, 1e-6)
    expect_near(rowSums(fit$loadings^2) + fit$uniquenesses, 1, 1e-7)
  }
})
