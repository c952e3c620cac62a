# Other packages' functions, on our objects.

pca <- mv_pca(USArrests, scale. = TRUE)
fa <- mv_fa(mtcars, 3, scores = "regression")

test_that("stats plots and prints our fits", {
  local_null_device()
  expect_silent(biplot(pca))
  expect_silent(screeplot(pca))
  expect_silent(plot(pca))
  expect_equal(getS3method("predict", "prcomp")(pca, USArrests), pca$x)
  expect_null(loadings(pca))
  expect_null(mv_pca(USArrests, retx = FALSE)$x)
  expect_output(print(loadings(fa)), "Cumulative Var")
  expect_output(getS3method("print", "factanal")(fa), "chi square statistic is 30.53")
})

test_that("broom tidies our fits", {
  skip_if_not_installed("broom")
  theirs <- prcomp(USArrests, scale. = TRUE)
  expect_equal(broom::tidy(pca, "eigenvalues"), broom::tidy(theirs, "eigenvalues"))
  expect_equal(broom::augment(pca, USArrests)$.fittedPC2, pca$x[, 2], ignore_attr = TRUE)
  expect_near(broom::tidy(fa)$fl2, fa$loadings[, 2])
  expect_near(broom::glance(fa)$p.value, fa$PVAL)
  expect_near(broom::augment(fa, mtcars)$.fs1, fa$scores[, 1])
})

test_that("factoextra reads our fits", {
  skip_if_not_installed("factoextra")
  cut <- mv_pca(USArrests, scale. = TRUE, rank. = 2)
  expect_near(factoextra::get_eig(cut)[1, 2], 62.0, 0.05)
  expect_near(factoextra::get_pca_var(pca)$cor, cor(USArrests, pca$x))
  expect_near(suppressWarnings(factoextra::fviz_pca_biplot(pca))$data$x, pca$x[, 1])
})

test_that("ggfortify reads our fits", {
  skip_if_not_installed("ggfortify")
  loadNamespace("ggfortify")
  expect_near(ggplot2::fortify(pca)$PC2, pca$x[, 2])
  expect_near(ggplot2::fortify(fa)$Factor2, fa$scores[, 2])
  plot <- suppressWarnings(ggplot2::autoplot(pca, data = USArrests, loadings = TRUE))
  expect_s3_class(plot, "ggplot")
})
