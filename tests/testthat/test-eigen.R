banded <- function(diagonal, below) {
  a <- diag(diagonal)
  a[row(a) == col(a) + 1] <- a[row(a) + 1 == col(a)] <- below
  a
}

with_values <- function(values) {
  basis <- qr.Q(qr(matrix(rnorm(length(values)^2), length(values))))
  a <- basis %*% (values * t(basis))
  (a + t(a)) / 2
}

test_that("the eigensolver meets its equation where values repeat, cluster or fall steeply", {
  withr::local_seed(1)
  for (p in c(65, 98, 210)) {
    matrices <- list(
      with_values(rnorm(p)), with_values(rep_len(1:3, p)), with_values(10^seq(0, -20, length = p)),
      with_values(1 + 1e-14 * seq_len(p)), with_values(c(1, numeric(p - 1))), diag(p), diag(0, p),
      banded(rep(2, p), -1), banded(numeric(p), 10^runif(p - 1, -18, 0)),
      banded(abs(seq_len(p) - p / 2), 1), banded(sample(p) + 0, rep_len(c(0, 0, 1), p - 1)),
      # Glued Wilkinson matrices, and halves that meet in a single pair.
      banded(rep_len(abs(-10:10), p), rep_len(c(rep(1, 20), 1e-10), p - 1)),
      banded(1 + 1e-13 * runif(p), as.double(seq_len(p - 1) == p %/% 2)),
      1e200 * with_values(rnorm(p)), 1e-200 * with_values(rnorm(p))
    )
    for (a in matrices) {
      found <- cpp_eigen(a)
      truth <- eigen(a, TRUE, TRUE)$values
      error <- 1e-13 * max(abs(truth))
      expect_lte(max(abs(found$values - truth)), error)
      expect_lte(max(abs(a %*% found$vectors - t(found$values * t(found$vectors)))), error)
      expect_lte(max(abs(crossprod(found$vectors) - diag(p))), 1e-13)
    }
  }
})

test_that("a few leading vectors are right where they cut into equal eigenvalues", {
  withr::local_seed(3)
  for (p in c(48, 60, 100, 130, 366)) {
    blocks <- function(size) kronecker(diag(p / size), matrix(1, size, size))
    matrices <- list(
      with_values(rep(1, p)), with_values(c(5, 2, rep(1, p - 3), 0)), diag(p) - 1 / p,
      blocks(2), blocks(p / 2) + 1e-16 * with_values(rnorm(p)), with_values(1 + 1e-8 * seq_len(p)),
      cov(model.matrix(~ 0 + gl(p, 4)))
    )
    for (a in matrices) {
      for (rank in c(1, 3, 5)) {
        fit <- mv_pca(covmat = a, rank. = rank)
        expect_near(fit$sdev^2, eigen(a, TRUE, TRUE)$values, 1e-13 * p)
        expect_near(a %*% fit$rotation, per_column(fit$rotation, kept_sdev(fit)^2), 1e-12)
        expect_near(crossprod(fit$rotation), diag(rank), 1e-12)
      }
    }
  }
})

test_that("planted singular values keep their digits through every level of refinement", {
  withr::local_seed(2)
  p <- 150
  spectra <- list(
    10^seq(0, -14, length = p), rep(c(1, 1.01e-3, 0.99e-3, 1e-6, 1e-9, 0), each = 25),
    c(1, rep(1.0001e-3, 100), numeric(49)), c(1, rep(0.032, 100), numeric(49)),
    c(1, 1e-3 * (1 + 1e-9 * (74:-74)))
  )
  left <- qr.Q(qr(matrix(rnorm(400 * p), 400)))
  for (values in spectra) {
    x <- left %*% (values * qr.Q(qr(matrix(rnorm(p * p), p))))
    for (data in list(x, t(x))) {
      for (rank in c(p, 3)) {
        fit <- mv_pca(data, center = FALSE, rank. = rank)
        found <- fit$sdev * sqrt(nrow(data) - 1)
        expect_lte(max(abs(found - values) / pmax(values, 1e-5)), 1e-8)
        expect_lte(max(abs(crossprod(fit$rotation) - diag(rank))), 1e-11)
        expect_lte(max(abs(sqrt(colSums(fit$x^2)) - values[1:rank])), 1e-10)
      }
    }
  }
})

test_that("a large matrix that is reduced by way of a band keeps its spectrum", {
  withr::local_seed(1)
  # A Kronecker product's eigenvalues are the products of its factors'.
  left <- with_values(c(9, 4, runif(42)))
  right <- with_values(c(7, 2, runif(39)))
  mixed <- sample(44 * 41)
  a <- kronecker(left, right)[mixed, mixed]
  truth <- sort(outer(eigen(left)$values, eigen(right)$values), TRUE)
  fit <- mv_pca(covmat = a, rank. = 26)
  expect_near(fit$sdev^2, truth, 1e-11)
  expect_near(a %*% fit$rotation, per_column(fit$rotation, truth[1:26]), 1e-11)
  expect_near(crossprod(fit$rotation), diag(26), 1e-11)
})
