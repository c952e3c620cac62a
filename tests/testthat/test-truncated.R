expect_leading <- function(fit, exact) {
  k <- seq_along(fit$sdev)
  expect_true(fit$converged)
  expect_near(fit$sdev / exact$sdev[k], 1, 1e-9)
  expect_columns(fit$rotation, exact$rotation[, k, drop = FALSE], 1e-4)
  expect_equal(summary(fit)$importance, summary(exact)$importance[, k, drop = FALSE])
}

test_that("leading components match an SVD on flat and steep spectra, tall and wide", {
  for (shape in list(list(500, 260), list(260, 500), list(30, 5))) {
    rank <- min(unlist(shape)) - 1
    for (values in list(seq(1, 0.5, length.out = rank), 0.4^(1:rank))) {
      x <- with_spectrum(shape[[1]], shape[[2]], values) + 100
      fit <- mv_pca(x, rank. = 3, truncate = TRUE)
      expect_leading(fit, prcomp(x))
      expect_near(fit$x, scale(x, scale = FALSE) %*% fit$rotation)
    }
  }
  expect_near(
    mv_pca(with_spectrum(400, 300, c(2, 2, 2, 1)), rank. = 6, truncate = TRUE)$sdev * sqrt(399),
    c(2, 2, 2, 1, 0, 0), 1e-6
  )
})

test_that("a cut exact fit computes the same leading vectors", {
  nearly_singular <- with_spectrum(300, 120, c(seq(2, 1, length.out = 118), 1e-9))
  for (x in list(planted(700, 560, 5), planted(150, 600, 5), nearly_singular)) {
    whole <- mv_pca(x)
    cut <- mv_pca(x, rank. = 4)
    expect_near(whole$sdev, svd(scale(x, scale = FALSE), 0, 0)$d / sqrt(nrow(x) - 1), 1e-10)
    expect_near(cut$sdev, whole$sdev, 1e-11)
    expect_near(cut$x, whole$x[, 1:4], 1e-8)
    expect_near(cut$row_squares, rowSums(whole$x^2), 1e-7)
  }
})

test_that("sparse input gives the dense answer", {
  skip_if_not_installed("Matrix")
  withr::local_seed(1)
  for (shape in list(c(9000, 230, 3), c(60, 700, 12), c(40, 30, 20))) {
    x <- Matrix::rsparsematrix(shape[1], shape[2], 0.25)
    for (settings in list(list(), list(scale. = TRUE), list(center = FALSE))) {
      fit <- do.call(mv_pca, c(list(x, rank. = shape[3]), settings))
      exact <- do.call(mv_pca, c(list(as.matrix(x)), settings))
      expect_leading(fit, exact)
      expect_near(predict(fit, x), predict(fit, as.matrix(x)))
      expect_near(fit$x, predict(fit, x))
      expect_near(fit$row_squares, rowSums(exact$x^2), 1e-7)
    }
  }
  expect_fault(mv_pca(x), "argument", "`rank.`")
  x[2, 7] <- NA
  expect_fault(mv_pca(x, rank. = 2), "missing", "`V7`")
  x@i[1] <- 1000L
  expect_fault(mv_pca(x, rank. = 2), "argument")
})

test_that("every consumer shows true shares or refuses", {
  local_null_device()
  fit <- mv_pca(USArrests, scale. = TRUE, rank. = 2, truncate = TRUE)
  expect_near(generics::tidy(fit, "eigenvalues")$percent, c(0.62006, 0.24744))
  expect_identical(drawn(ggplot2::autoplot(fit))$labels$x, "PC1 (62.0%)")
  expect_near(layer_of(drawn(mv_plot_scree(fit)), "GeomPoint")$y, c(62.006, 86.750), 1e-3)
  expect_equal(mv_outliers(fit)[1:6], mv_outliers(mv_pca(USArrests, scale. = TRUE), 2)[1:6])
  expect_silent(biplot(fit))
  expect_silent(screeplot(fit))
  skip_if_not_installed("factoextra")
  expect_error(factoextra::get_eig(fit), "can't be handled")
})

test_that("a component is found though only a few rows and columns hold it", {
  withr::local_seed(5)
  x <- matrix(0, 4200, 130)
  x[, 1:120] <- matrix(rnorm(4200 * 3), 4200) %*% matrix(rnorm(360), 3)
  # It ties all but exactly with the third, and lies in rows that a sample would pass over.
  x[1001:1010, 1:120] <- 0
  x[1001:1010, 121:130] <- svd(x, 0, 0)$d[3] * (1 + 1e-4) / 10
  fit <- mv_pca(x, center = FALSE, rank. = 3, truncate = TRUE)
  expect_equal(fit$sdev, svd(x, 0, 0)$d[1:3] / sqrt(4199), tolerance = 1e-10)
})
