expect_like_prcomp <- function(ours, theirs, tolerance = 1e-9) {
  expect_identical(names(ours)[1:4], names(theirs)[1:4])
  expect_equal(ours$sdev, theirs$sdev, tolerance = tolerance)
  expect_equal(ours[c("center", "scale")], theirs[c("center", "scale")], tolerance = tolerance)
  expect_identical(dimnames(ours$rotation), dimnames(theirs$rotation))
  expect_identical(dimnames(ours$x), dimnames(theirs$x))
  expect_columns(ours$rotation, theirs$rotation, tolerance)
  if (!is.null(theirs$x)) expect_columns(ours$x, theirs$x, tolerance * theirs$sdev[1])
}

test_that("every argument of prcomp() has its meaning", {
  settings <- list(
    list(), list(scale. = TRUE), list(scale = TRUE), list(center = FALSE),
    list(center = FALSE, scale. = TRUE), list(center = c(1, 100, 50, 20)), list(rank. = 2),
    list(center = c(1, 100, 50, 20), scale. = TRUE), list(scale. = c(2, 30, 5, 4)),
    list(tol = 0.1), list(tol = 0.05, rank. = 1), list(retx = FALSE), list(rank. = 99),
    list(TRUE, TRUE, TRUE)
  )
  for (arguments in settings) {
    theirs <- do.call(prcomp, c(list(USArrests), arguments))
    for (field in c("center", "scale")) {
      if (is.numeric(theirs[[field]])) names(theirs[[field]]) <- names(USArrests)
    }
    expect_like_prcomp(do.call(mv_pca, c(list(USArrests), arguments)), theirs)
  }
})

test_that("formulas agree with prcomp()", {
  for (formula in c(~., ~ log(Murder) + Rape, ~ . - Rape, ~ Murder * Rape)) {
    expect_like_prcomp(
      mv_pca(formula, USArrests, UrbanPop > 50, scale. = TRUE),
      prcomp(formula, USArrests, UrbanPop > 50, scale. = TRUE)
    )
  }
  ours <- mv_pca(~., airquality, na.action = na.exclude)
  theirs <- prcomp(~., airquality, na.action = na.exclude)
  expect_equal(abs(ours$x), abs(theirs$x))
  expect_equal(ours$na.action, theirs$na.action)
})

test_that("tall and wide shapes around every block size match an SVD", {
  shapes <- list(
    c(2, 1), c(2, 2), c(3, 7), c(7, 3), c(9, 9), c(25, 17), c(383, 5), c(385, 8), c(513, 73),
    c(1025, 66), c(40, 513), c(70, 1030), c(300, 290), c(20000, 3)
  )
  for (shape in shapes) {
    x <- planted(shape[1], shape[2])
    fit <- mv_pca(x)
    centred <- scale(x, scale = FALSE)
    expect_near(fit$sdev, svd(centred, 0, 0)$d / sqrt(nrow(x) - 1), 1e-11)
    expect_near(crossprod(fit$rotation), diag(min(shape)), 1e-11)
    expect_near(fit$x, centred %*% fit$rotation, 1e-10)
    expect_near(cov(fit$x), diag(fit$sdev^2, min(shape)), 1e-9)
  }
})

test_that("ill-conditioned and singular data keep their small components", {
  spectra <- list(
    10^-(0:11), c(1, 1e-10), 10^seq(0, -15, length.out = 80), c(1, rep(1e-7, 70)), c(3, 2, 1),
    10^seq(0, -2.99, length.out = 30), c(rep(1, 40), rep(0.032, 30), 1e-9, 1e-12)
  )
  for (values in spectra) {
    for (shape in list(c(700, length(values)), c(700, 90), c(90, 700))) {
      x <- with_spectrum(shape[1], shape[2], values)
      truth <- svd(scale(x, scale = FALSE), 0, 0)$d / sqrt(nrow(x) - 1)
      fit <- mv_pca(x)
      expect_true(all(abs(fit$sdev - truth) <= pmax(1e-8 * truth, 1e-13 * truth[1])))
      expect_near(crossprod(fit$rotation), diag(ncol(fit$rotation)), 1e-10)
      expect_near(fitted(fit), x, 1e-12)
    }
  }
  fit <- mv_pca(kc_columns(keep = "sqft_basement"), scale. = TRUE)
  expect_lt(fit$sdev[16], 1e-13 * fit$sdev[1])
})

test_that("offsets and units cost no digits", {
  for (x in list(planted(3000, 6), planted(6, 40))) {
    x <- round(x * 1024) / 1024
    k <- seq_len(min(nrow(x) - 1, ncol(x)))
    truth <- prcomp(x)$sdev[k]
    expect_equal(mv_pca(x + 1e9)$sdev[k], truth, tolerance = 1e-10)
    for (unit in c(1e-150, 1e150, 1e-200, 1e200)) {
      expect_equal(mv_pca(x * unit)$sdev[k] / unit, truth, tolerance = 1e-12)
    }
    mixed <- x * rep(c(1e-150, 1e150), each = nrow(x))
    expect_near(mv_pca(mixed, scale. = TRUE)$x[, k], mv_pca(x, scale. = TRUE)$x[, k])
  }
})

test_that("values that a sample of the rows would miss are measured right", {
  x <- cbind(a = 0, b = 1e9, c = 0, d = planted(5000, 1)[, 1])
  x[2, 1:3] <- c(1e-170, 1e9 + 1, 1e170)
  fit <- mv_pca(x, scale. = TRUE)
  expect_equal(unname(fit$scale[1:3] / c(1e-170, 1, 1e170)), rep(1 / sqrt(5000), 3))
})

test_that("signs do not depend on the order of the rows", {
  x <- planted(200, 9)
  fit <- mv_pca(x)
  expect_near(mv_pca(x[200:1, ])$rotation, fit$rotation)
  expect_true(all(apply(fit$rotation, 2, function(v) v[which.max(abs(v))]) > 0))
  expect_true(all(mv_pca(x[, 1:2], scale. = TRUE)$rotation[1, ] > 0))
})

test_that("covmat gives the data's own fit", {
  for (scaled in c(FALSE, TRUE)) {
    truth <- prcomp(USArrests, scale. = scaled)
    expect_like_prcomp(mv_pca(USArrests, covmat = cov(USArrests), scale. = scaled), truth)
    listed <- mv_pca(covmat = cov.wt(USArrests), scale. = scaled)
    expect_columns(predict(listed, USArrests), truth$x)
    expect_equal(listed$n.obs, 50)
  }
  expect_like_prcomp(mv_pca(USArrests[4:1], covmat = cor(USArrests)), truth)
  expect_fault(predict(mv_pca(covmat = cov(USArrests)), USArrests), "no_center")
  expect_fault(mv_pca(covmat = matrix(c(1, 0.5, 0.2, 1), 2)), "covmat")
  expect_fault(mv_pca(covmat = matrix(c(1, 2, 2, 1), 2)), "covmat")
  expect_fault(mv_pca(covmat = matrix(c(1, 0.9, -0.9, 0.9, 1, 0.9, -0.9, 0.9, 1), 3)), "indefinite")
})

test_that("correlations, contributions and shares are true ones, also for a cut fit", {
  for (scaled in c(FALSE, TRUE)) {
    fit <- mv_pca(USArrests, scale. = scaled, rank. = 2)
    details <- summary(fit)
    expect_near(details$correlations, cor(USArrests, fit$x))
    expect_near(colSums(details$contributions), c(100, 100))
    expect_near(fit$row_squares, rowSums(scale(USArrests, scale = scaled)^2), 1e-8)
    expect_equal(details$importance, summary(prcomp(USArrests, scale. = scaled))$importance)
  }
  expect_near(rowSums(summary(mv_pca(USArrests))$cos2), 1)
  expect_named(details$defining$PC1, c("Assault", "Rape", "Murder"))
  expect_match(printed(details), "PC2: UrbanPop (0.87)", fixed = TRUE)
  expect_match(printed(fit), "4 scaled variables on 50 rows")
})

test_that("predict() matches by name and evaluates terms", {
  fit <- mv_pca(USArrests, scale. = TRUE)
  expect_equal(predict(fit, cbind(note = "12", USArrests[4:1])), fit$x)
  expect_equal(predict(fit, as.matrix(USArrests)[1, 4:1, drop = FALSE]), fit$x[1, , drop = FALSE])
  expect_equal(dim(predict(fit, USArrests[0, ])), c(0, 4))
  expect_fault(predict(fit, USArrests[-2]), "columns", "`Assault`")
  expect_fault(predict(fit, cbind(USArrests, Rape = 1)), "duplicate_names", "`Rape`")

  unnamed <- mv_pca(unname(as.matrix(USArrests)))
  expect_equal(predict(unnamed, unname(as.matrix(USArrests))), unnamed$x)
  expect_fault(predict(unnamed, USArrests[4:1]), "columns")

  logged <- mv_pca(~ log(Murder) + scale(Rape) + poly(Assault, 2), USArrests)
  expect_equal(predict(logged, USArrests[1:3, ]), logged$x[1:3, ])
  Murder <- 1:50
  expect_fault(predict(logged, USArrests[-1]), "columns", "`Murder`")

  gaps <- USArrests[1:2, ]
  gaps$Assault[1] <- NA
  expect_equal(unname(rowSums(is.na(predict(fit, gaps)))), c(4, 0))
  gaps$Rape[2] <- Inf
  expect_fault(predict(fit, gaps), "infinite", "`Rape`")
})

test_that("fitted() is the best approximation of its rank", {
  fit <- mv_pca(USArrests, scale. = TRUE)
  expect_equal(fitted(fit), as.matrix(USArrests))
  residual <- scale(USArrests - fitted(fit, k = 2), FALSE, fit$scale)
  expect_equal(sum(residual^2) / 49, sum(fit$sdev[3:4]^2))
  expect_equal(fitted(fit, fit$x[1:3, 2:1]), fitted(fit, k = 2)[1:3, ])
})
