test_that("importance ranks absolute loadings", {
  fit <- prcomp(USArrests, scale. = TRUE)
  table <- mv_importance(fit, 2)
  ranks <- apply(-abs(fit$rotation[, 1:2]), 2, rank)[table$variable, ]
  expect_near(table[c("PC1", "PC2")], ranks)
  expect_near(table$mean_rank, sort(rowMeans(ranks)))
  expect_identical(
    mv_importance(factanal(mtcars, 2))$variable, mv_importance(mv_fa(mtcars, 2))$variable
  )
})

test_that("outlier distances follow their definitions and find planted rows", {
  x <- planted(2000, 8) * 0.3 + planted(2000, 8) - withr::with_seed(1, rnorm(16000))
  basis <- prcomp(x)$rotation
  x[1, ] <- 40 * basis[, 1]
  x[2, ] <- 15 * basis[, 8]
  fit <- mv_pca(x, rank. = 2)
  found <- mv_outliers(fit)
  expect_near(found$score_distance^2, mahalanobis(fit$x, c(0, 0), cov(fit$x)), 1e-8)
  expect_near(found$orthogonal_distance, sqrt(rowSums((x - fitted(fit))^2)), 1e-7)
  expect_true(found$kind[1] %in% c("extreme", "both"))
  expect_identical(as.character(found$kind[2]), "off the space")
  expect_near(mean(found$outlier), 0.05, 0.015)
  expect_equal(mv_outliers(prcomp(x), 2)[1:6], found[1:6])
  expect_equal(mv_outliers(prcomp(x, rank. = 2), data = x)[1:6], found[1:6])
  expect_fault(mv_outliers(prcomp(x, rank. = 2)), "no_scores")
  expect_equal(
    mv_outliers(mv_fa(x, 2, method = "pc"), data = x),
    mv_outliers(mv_pca(x, scale. = TRUE, rank. = 2), data = x)
  )
  expect_identical(unique(mv_outliers(mv_pca(x), 8)$orthogonal_distance), 0)
})

test_that("new rows are judged by the cut-offs of the fitted ones", {
  theirs <- prcomp(USArrests, scale. = TRUE)
  root <- rowSums(theirs$x[, 3:4]^2)^(1 / 3)
  odd <- transform(USArrests[1:3, ], Murder = 15:17, Assault = 20)
  for (fit in list(theirs, mv_pca(USArrests, scale. = TRUE, rank. = 2))) {
    found <- mv_outliers(fit, 2, data = odd)
    own <- attr(mv_outliers(fit, 2, data = USArrests[9:1, ]), "cutoffs")[["orthogonal"]]
    expect_near(own, qnorm(0.975, median(root), mad(root))^1.5)
    expect_near(attr(found, "cutoffs")[["orthogonal"]] / own, 1.12, 0.1)
    expect_identical(as.character(found$kind), rep("off the space", 3))
  }
})

test_that("outliers keep the input's row numbers", {
  found <- mv_outliers(mv_pca(airquality, na.action = na.omit))
  expect_identical(found$row, rownames(na.omit(airquality)))
  expect_identical(mv_outliers(mv_pca(iris[1:4], subset = 101:150))$row, as.character(101:150))
  for (action in c(na.omit, na.exclude)) {
    expect_identical(mv_hclust(airquality, na.action = action)$labels, found$row)
  }
})

test_that("tidiers give broom's tables", {
  skip_if_not_installed("broom")
  as_stats <- function(fit) structure(fit, class = class(fit)[2])
  pca <- mv_pca(USArrests, scale. = TRUE)
  for (matrix in c("u", "v", "d")) {
    expect_equal(generics::tidy(pca, matrix), broom::tidy(as_stats(pca), matrix))
  }
  expect_equal(
    generics::augment(pca, USArrests), broom::augment(as_stats(pca), USArrests),
    ignore_attr = "names"
  )
  fa <- mv_fa(mtcars, 3, scores = "regression")
  expect_equal(generics::tidy(fa), broom::tidy(as_stats(fa)), ignore_attr = TRUE)
  expect_equal(generics::glance(fa)[1:9], broom::glance(as_stats(fa)), ignore_attr = TRUE)
  expect_setequal(names(generics::augment(fa, mtcars)), names(broom::augment(as_stats(fa), mtcars)))
})

test_that("tidiers are right for cut, oblique and incomplete fits", {
  cut <- mv_pca(USArrests, scale. = TRUE, rank. = 2)
  expect_equal(generics::tidy(cut, "eigenvalues")$PC, 1:4)
  expect_near(generics::glance(cut)$total.variance, 0.8675, 1e-4)
  expect_near(generics::tidy(cut, "correlations")$correlation, t(cor(USArrests, cut$x)))
  oblique <- mv_fa(mtcars, 3, rotation = "promax")
  expect_near(generics::glance(oblique)$total.variance, 0.862, 5e-4)
  expect_near(generics::augment(oblique, mtcars)$.fs2, predict(oblique, mtcars)[, 2])
  gaps <- generics::augment(mv_pca(airquality, na.action = na.omit), airquality)
  expect_identical(gaps$Ozone, na.omit(airquality)$Ozone)
  expect_fault(generics::augment(cut, USArrests[1:3, ]), "rows")
})

test_that("a CCA is tidied", {
  fit <- mv_cca(mtcars[1:2], mtcars[3:5])
  table <- generics::tidy(fit)
  expect_near(table$weight[table$block == "y" & table$CV == 2], coef(fit)$y[, 2])
  rows <- generics::augment(fit, mtcars)
  expect_near(cor(rows$.xCV1, rows$.yCV1), generics::glance(fit)$cor)
})

test_that("augment() matches reordered data to the fit by row names", {
  sorted <- USArrests[order(USArrests$Rape), ]
  fit <- mv_pca(USArrests)
  found <- generics::augment(fit, sorted)
  expect_equal(found$.fittedPC1, unname(predict(fit, found)[, 1]))
  clusters <- generics::augment(mv_kmeans(USArrests, 2), sorted)
  expect_equal(clusters$Murder, USArrests[clusters$.rownames, "Murder"])
})

test_that("a ridge fit has no Wilks' lambda", {
  fit <- mv_cca(mtcars[1:3], mtcars[4:6], ridge = c(0.1, 0.1))
  expect_identical(generics::glance(fit)$wilks, NA_real_)
})
