# Extraction methods, fit and scores.

items <- na.omit(mv_example("personality"))

test_that("minres minimises the residuals, and principal axes reproduce themselves", {
  for (method in c("minres", "pa")) {
    for (x in list(items, planted(300, 70, 3))) {
      fit <- mv_fa(x, 3, method = method, rotation = "none")
      expect_near(residuals(fit) %*% fit$loadings, 0, 1e-7)
      reduced <- eigen(fit$correlation - diag(fit$uniquenesses), symmetric = TRUE)
      expect_columns(fit$loadings, reduced$vectors[, 1:3] %*% diag(sqrt(reduced$values[1:3])), 1e-7)
    }
  }
})

test_that("wide data solves the likelihood equations without a correlation matrix", {
  x <- planted(60, 400, 3)
  for (k in c(3, 5)) {
    fit <- mv_fa(x, k, scores = "regression", nstart = 2)
    expect_null(fit$correlation)
    loadings <- bare(fit$loadings)
    expect_near(
      cor(x) %*% solve(tcrossprod(loadings) + diag(fit$uniquenesses), loadings), loadings, 1e-6
    )
    expect_near(fit$communalities + fit$uniquenesses, 1, 1e-7)
  }
  expect_match(printed(fit), "400 variables on 60 rows")
})

test_that("no example matrix fails or ends above factanal()", {
  matrices <- list(ability.cov$cov, Harman23.cor$cov, cor(mtcars), cor(attitude), cor(state.x77))
  for (r in matrices) {
    for (k in which(factor_dof(ncol(r), seq_len(ncol(r))) >= 0)) {
      fit <- quietly(mv_fa(covmat = r, factors = k))
      peer <- tryCatch(factanal(covmat = r, factors = k)$criteria[[1]], error = function(e) Inf)
      expect_true(fit$converged && fit$criteria[[1]] <= peer + 1e-9)
      expect_true(quietly(mv_fa(covmat = r, factors = k, method = "minres"))$converged)
    }
  }
})

test_that("ten Berge scores have the factors' correlations, and determinacy its meaning", {
  for (method in c("ml", "minres")) {
    fit <- mv_fa(items, 5, method = method, rotation = "oblimin", scores = "tenBerge")
    expect_near(cov(fit$scores), fit$Phi)
    regression <- predict(fit, items, type = "regression")
    expect_near(regression, scale(items) %*% solve(cor(items), summary(fit)$structure))
    expect_near(summary(fit)$determinacy, apply(regression, 2, sd))
  }
})

test_that("loadings, scores, fit and adequacy agree with psych", {
  skip_if_not_installed("psych")
  skip_if_not_installed("GPArotation")
  for (method in c("minres", "pa", "ml")) {
    ours <- mv_fa(items, 5, method = method, rotation = "oblimin", scores = "tenBerge")
    theirs <- psych::fa(items, 5, fm = method, scores = "tenBerge", min.err = 1e-9, max.iter = 1000)
    expect_near(ours$loadings, theirs$loadings, 1e-3)
    expect_near(ours$scores, theirs$scores, 1e-2)
    expect_near(summary(ours)$variance[1, ], theirs$Vaccounted[1, ], 1e-3)
    indices <- summary(ours)$indices
    expect_near(indices[c("statistic", "BIC")], c(theirs$STATISTIC, theirs$BIC), 0.1)
    expect_near(indices[3:6], c(theirs$RMSEA[1:3], theirs$TLI), 5e-4)
  }
  adequacy <- mv_adequacy(items)
  expect_equal(adequacy$kmo, psych::KMO(items)$MSA)
  expect_equal(adequacy$kmo_by_variable, psych::KMO(items)$MSAi)
  expect_equal(adequacy$bartlett[[1]], psych::cortest.bartlett(cor(items), nrow(items))$chisq)
})

test_that("principal axes agree with EFAtools", {
  skip_if_not_installed("EFAtools")
  theirs <- suppressWarnings(suppressMessages(
    EFAtools::EFA(items, 5, method = "PAF", criterion = 1e-10, max_iter = 1e4)
  ))
  expect_factors(
    mv_fa(items, 5, method = "pa", rotation = "none")$loadings, theirs$unrot_loadings, 1e-5
  )
})

test_that("fit agrees with lavaan, up to Bartlett's correction", {
  skip_if_not_installed("lavaan")
  data <- lavaan::HolzingerSwineford1939[7:15]
  model <- paste("efa('a') * f1 + efa('a') * f2 =~", paste(names(data), collapse = " + "))
  theirs <- lavaan::fitMeasures(lavaan::cfa(model, data))
  ours <- mv_fa(data, 2)
  expect_near(301 * ours$criteria[[1]], theirs[["chisq"]], 1e-3)
  expect_near(summary(ours)$indices[["srmr"]], theirs[["srmr"]], 1e-5)
  expect_near(
    summary(ours)$indices[c("cfi", "tli", "rmsea")], theirs[c("cfi", "tli", "rmsea")], 0.005
  )
})

test_that("adequacy names dependencies and measures the rest", {
  found <- mv_adequacy(kc_columns(keep = "sqft_basement"))
  expect_identical(found$dependencies, "`sqft_living` = `sqft_above` + `sqft_basement`.")
  expect_equal(found$kmo, mv_adequacy(kc_columns())$kmo)
  expect_equal(mv_adequacy(mtcars[1:2])$kmo, 0.5)
  expect_match(printed(found), "Left out: `sqft_basement`")
  expect_near(drawn(ggplot2::autoplot(found))$data$kmo, sort(found$kmo_by_variable))
})

test_that("the factor rules find planted factors", {
  withr::local_seed(1)
  choice <- mv_retain(planted(800, 16, 3), model = "factors")
  rules <- c("Empirical Kaiser", "Parallel analysis, factors", "BIC")
  expect_identical(choice$rules$keep[match(rules, choice$rules$rule)], rep(3L, 3))
  expect_equal(mv_retain(items)$eigenvalues$bic[5], summary(mv_fa(items, 5))$indices[["BIC"]])
  drawn(ggplot2::autoplot(choice))
})

test_that("a matrix that is not positive definite is explained, not mended", {
  r <- cor(mtcars[1:6])
  r[1, 2] <- r[2, 1] <- 0.2
  expect_fault(mv_fa(covmat = r, factors = 1), "indefinite", "smallest eigenvalue is -")
  expect_warning(
    fit <- mv_fa(covmat = r, factors = 1, method = "minres"),
    class = "loadstone_warning_indefinite"
  ) |>
    suppressWarnings(classes = "loadstone_warning_heywood")
  expect_equal(fit$correlation, r)
})
