turn <- function(degrees) {
  angle <- degrees * pi / 180
  matrix(c(cos(angle), sin(angle), -sin(angle), cos(angle)), 2)
}

test_that("varimax and promax agree with converged stats results", {
  loadings <- loadings(factanal(covmat = Harman74.cor, factors = 4, rotation = "none"))
  for (normalize in c(TRUE, FALSE)) {
    ours <- mv_rotate(loadings, normalize = normalize)
    expect_factors(ours$loadings, varimax(loadings, normalize, eps = 1e-15)$loadings, 1e-6)
    expect_near(loadings %*% ours$rotmat, ours$loadings)
    expect_near(crossprod(ours$rotmat), diag(4))
  }
  converged <- varimax(loadings, eps = 1e-15)$loadings
  for (m in c(2, 4)) {
    ours <- mv_rotate(loadings, "promax", m = m)
    expect_factors(ours$loadings, promax(converged, m)$loadings, 1e-6)
    expect_near(ours$Phi, solve(crossprod(ours$rotmat)))
    expect_near(diag(ours$Phi), 1)
  }
  expect_s3_class(ours$loadings, "loadings")
  expect_identical(dimnames(ours$loadings), dimnames(loadings))
})

test_that("varimax leaves a stationary start and finishes on clean structure", {
  blocks <- kronecker(matrix(c(0.6, 0.2, 0.2, 0.6), 2), matrix(1, 3, 3)) + diag(0.4, 6)
  fit <- mv_fa(covmat = blocks, factors = 2)
  expect_near(sort(fit$loadings[1, ]), c(0.13, 0.76), 0.005)

  clean <- kronecker(diag(2), rep(0.7, 4))
  for (degrees in c(30, 45)) expect_factors(mv_rotate(clean %*% turn(degrees))$loadings, clean)
  hadamard <- kronecker(turn(45), turn(45))
  clean <- kronecker(diag(4), rep(0.7, 3))
  expect_factors(mv_rotate(clean %*% hadamard, nstart = 1)$loadings, clean)
})

test_that("no angle beats the two-factor solution", {
  loadings <- loadings(factanal(covmat = Harman23.cor, factors = 2, rotation = "none"))
  best <- optimise(
    function(a) varimax_criterion(loadings %*% turn(a)), c(0, 90),
    maximum = TRUE, tol = 1e-9
  )
  expect_factors(mv_rotate(loadings)$loadings, loadings %*% turn(best$maximum), 1e-6)
})

test_that("random loadings end at least as high as varimax(), in any unit", {
  withr::local_seed(2)
  for (k in 3:8) {
    loadings <- matrix(rnorm(31 * k), 31)
    ours <- mv_rotate(loadings)
    expect_gte(
      varimax_criterion(ours$loadings), varimax_criterion(varimax(loadings)$loadings) - 1e-9
    )
    expect_near(mv_rotate(loadings * 1e150)$rotmat, ours$rotmat, 1e-7)
  }
})

test_that("zero rows, one column and dependent columns", {
  loadings <- rbind(matrix(c(0.7, 0.6, 0.5, 0.3, -0.2, 0.5), 3), 0)
  expect_near(mv_rotate(loadings)$loadings[4, ], 0)
  expect_near(mv_rotate(-loadings[, 1, drop = FALSE])$loadings, loadings[, 1])
  expect_fault(mv_rotate(cbind(loadings, 0), "promax"), "rotation")
  expect_fault(mv_rotate(loadings * NA), "argument")
  expect_fault(mv_rotate(loadings, "nothing_by_this_name"), "argument")
})

test_that("a rotated fit equals one fitted with that rotation", {
  fields <- c("loadings", "rotmat", "Phi", "scores")
  for (scores in c("regression", "Bartlett")) {
    oblique <- mv_fa(mtcars, 3, scores = scores, rotation = "promax")
    orthogonal <- mv_fa(mtcars, 3, scores = scores)
    expect_equal(mv_rotate(orthogonal, "promax")[fields], oblique[fields], tolerance = 1e-7)
    expect_equal(mv_rotate(oblique)[fields], orthogonal[fields], tolerance = 1e-7)
  }
  plain <- mv_rotate(factanal(mtcars, 3, scores = "Bartlett"), "promax")
  expect_equal(plain[fields], oblique[fields], tolerance = 1e-3)
})

test_that("rotated components have matching scores", {
  for (scaled in c(TRUE, FALSE)) {
    pca <- mv_pca(mtcars, scale. = scaled, rank. = 3)
    for (method in c("varimax", "promax")) {
      fit <- mv_rotate(pca, method)
      expect_near(cov(fit$scores), fit$Phi, 1e-7)
      expect_near(cor(mtcars, fit$x), summary(fit)$structure, 1e-7)
      expect_near(fit$scores %*% t(fit$loadings), pca$x %*% t(pca$rotation))
      expect_equal(predict(fit, mtcars), fit$scores)
      expect_equal(sum(summary(fit)$variance[1, ]), sum(pca$sdev[1:3]^2))
      expect_near(
        mv_rotate(prcomp(mtcars, scale. = scaled), method, k = 3)$scores, fit$scores, 1e-7
      )
    }
  }
})

test_that("the user's own rotation function works", {
  fit <- mv_fa(mtcars, 3, rotation = function(x, m) promax(x, m), rotate = list(m = 3))
  expect_near(
    fit$loadings, mv_fa(mtcars, 3, rotation = "promax", rotate = list(m = 3))$loadings, 5e-3
  )
  expect_fault(mv_fa(mtcars, 3, rotation = function(x) x^2), "rotation")
  skip_if_not_installed("GPArotation")
  bentler <- GPArotation::bentlerQ
  fit <- mv_fa(mtcars, 2, rotation = "bentler")
  peer <- bentler(loadings(mv_fa(mtcars, 2, rotation = "none")))
  expect_factors(fit$loadings, peer$loadings)
  expect_equal(abs(fit$Phi[1, 2]), abs(peer$Phi[1, 2]))
})

test_that("every criterion agrees with GPArotation", {
  skip_if_not_installed("GPArotation")
  loadings <- loadings(mv_fa(covmat = Harman74.cor, factors = 4, rotation = "none"))
  target <- ifelse(abs(varimax(loadings)$loadings) < 0.25, 0, NA)
  peer <- function(name, ...) {
    getExportedValue("GPArotation", name)(loadings, ..., eps = 1e-6, maxit = 1e4)
  }
  cases <- list(
    list(mv_rotate(loadings, "quartimax"), peer("quartimax")),
    list(mv_rotate(loadings, "equamax"), peer("cfT", kappa = 4 / (2 * 24))),
    list(mv_rotate(loadings, "oblimin"), peer("oblimin")),
    list(
      mv_rotate(loadings, "oblimin", TRUE, gam = -0.5),
      peer("oblimin", normalize = TRUE, gam = -0.5)
    ),
    list(mv_rotate(loadings, "geomin", nstart = 1), peer("geominQ")),
    list(mv_rotate(loadings, "target", target = target), peer("targetQ", Target = target)),
    list(
      mv_rotate(loadings, "target", target = target, oblique = FALSE),
      peer("targetT", Target = target)
    )
  )
  for (case in cases) {
    expect_true(case[[1]]$converged)
    expect_factors(case[[1]]$loadings, case[[2]]$loadings, 5e-5)
    expect_near(
      case[[1]]$loadings %*% case[[1]]$Phi %*% t(case[[1]]$loadings), tcrossprod(loadings)
    )
  }
})

test_that("oblique rotations recover planted correlated factors", {
  pattern <- kronecker(diag(c(0.8, 0.7, 0.6)), rep(1, 4))
  Phi <- matrix(c(1, 0.4, 0.2, 0.4, 1, -0.3, 0.2, -0.3, 1), 3)
  model <- pattern %*% Phi %*% t(pattern)
  diag(model) <- 1
  fit <- mv_fa(covmat = model, factors = 3, rotation = "oblimin")
  expect_near(cbind(t(fit$loadings), fit$Phi), cbind(t(pattern), Phi), 1e-6)
  expect_match(printed(fit), "oblimin (gam = 0), without Kaiser", fixed = TRUE)
  expect_near(mv_rotate(fit, "geomin", delta = 1e-4)$loadings, pattern, 1e-3)
  expect_near(mv_rotate(fit, "target", target = -pattern[, 3:1])$loadings, -pattern[, 3:1], 1e-6)
})

test_that("varimax turns weak factors to their optimum beside strong ones", {
  withr::local_seed(1)
  clean <- kronecker(diag(4), matrix(1, 10)) + rnorm(160, sd = 0.1)
  loadings <- cbind(clean, qr.resid(qr(clean), matrix(rnorm(160, sd = 0.02), 40)))
  turned <- unclass(expect_silent(mv_rotate(loadings, normalize = FALSE))$loadings)
  # Kaiser's angle for each plane is 0 at an optimum.
  angles <- combn(8, 2, function(pair) {
    z <- complex(real = turned[, pair[1]], imaginary = turned[, pair[2]])^2
    Arg(sum(z^2) - sum(z)^2 / 40) / 4
  })
  expect_lt(max(abs(angles)), 2e-3)
})
