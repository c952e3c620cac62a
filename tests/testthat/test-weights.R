counts <- rep_len(c(1, 3, 0, 2, 5), 150)
flowers <- iris[1:4]
copies <- rep(1:150, counts)

test_that("counts equal repeated rows", {
  same <- function(fit, fields, x = flowers) {
    weights <- counts[seq_len(nrow(x))]
    rows <- rep(seq_along(weights), weights)
    expect_equal(
      unclass(fit(x, seq_along(weights), weights))[fields],
      unclass(fit(x[rows, ], rows, NULL))[fields],
      tolerance = 1e-7
    )
  }
  same(
    function(x, rows, w) mv_pca(x, scale. = TRUE, counts = w),
    c("sdev", "rotation", "center", "n.obs")
  )
  same(function(x, rows, w) mv_pca(x, rank. = 5, counts = w), "rotation", planted(15, 80))
  same(function(x, rows, w) mv_fa(x, 2, counts = w), c("loadings", "STATISTIC"), planted(150, 7))
  same(function(x, rows, w) mv_fa(x, 2, counts = w), "loadings", planted(25, 90))
  same(
    function(x, rows, w) quietly(mv_fa(x, 1, counts = w, use = "em")), "loadings",
    airquality[1:150, 1:4]
  )
  same(function(x, rows, w) mv_pca(x, cor = "spearman", counts = w), "sdev")
  same(function(x, rows, w) mv_cca(x[1:2], x[3:4], counts = w), c("cor", "xcoef", "ystructure"))
  same(
    function(x, rows, w) mv_lda(x, iris$Species[rows], counts = w),
    c("prior", "counts", "scaling", "svd")
  )
  same(function(x, rows, w) mv_lda(x, iris$Species[rows], counts = w, CV = TRUE), "confusion")
  same(
    function(x, rows, w) withr::with_seed(1, mv_kmeans(x, 3, counts = w)),
    c("centers", "withinss", "size", "totss")
  )
})

test_that("scores line up, and counts come from a vector, a name or a formula's data", {
  fit <- mv_pca(flowers, counts = counts)
  expect_identical(is.na(fit$x[, 1]), counts == 0)
  expect_near(fit$x[copies, ], mv_pca(flowers[copies, ])$x)
  wide <- planted(15, 80)
  expect_near(
    mv_pca(wide, rank. = 3, counts = counts[1:15])$x[copies[1:33], ],
    mv_pca(wide[copies[1:33], ], rank. = 3)$x
  )
  data <- cbind(flowers, w = counts)
  expect_equal(mv_pca(data, counts = "w")$sdev, fit$sdev)
  expect_equal(mv_pca(~ . - w, data, counts = w)$sdev, fit$sdev)
  expect_equal(mv_pca(~., data, counts = w)$sdev, fit$sdev)
  expect_fault(mv_pca(flowers, counts = -counts), "argument", "`counts`")
})

test_that("other weights are relative", {
  weights <- (counts + 1) / 1000
  fit <- mv_pca(flowers, scale. = TRUE, weights = weights)
  expect_equal(fit$sdev^2, eigen(cov.wt(flowers, weights, cor = TRUE)$cor)$values)
  expect_equal(fit$n.obs, 150)
})

test_that("supplementary columns are placed without shaping the fit", {
  fit <- mv_pca(iris, scale. = TRUE, supplementary = c("Petal.Width", "Species"))
  expect_equal(fit$x, mv_pca(iris[1:3], scale. = TRUE)$x)
  expect_near(fit$supplementary$variables, cor(iris$Petal.Width, fit$x))
  expect_near(fit$supplementary$categories, rowsum(fit$x, iris$Species) / 50)
  expect_near(
    layer_of(drawn(mv_plot_variables(fit)), "GeomSegment", 2)$xend, fit$supplementary$variables[1]
  )
  expect_near(
    layer_of(drawn(mv_plot_scores(fit)), "GeomPoint", 2)$x, fit$supplementary$categories[, 1]
  )
  skip_if_not_installed("FactoMineR")
  theirs <- FactoMineR::PCA(iris, quanti.sup = 4, quali.sup = 5, graph = FALSE)
  expect_columns(fit$supplementary$v.test, theirs$quali.sup$v.test)
})

test_that("trees of a weighted PCA are those of the repeated rows", {
  fit <- mv_pca(USArrests, scale. = TRUE, counts = counts[1:50])
  distances <- dist(scale(USArrests[copies[copies <= 50], ]))
  for (method in c("ward.D2", "average")) {
    expect_near(mv_hclust(fit, method)$height, tail(hclust(distances, method)$height, 39))
  }
})

test_that("choosing k with counts judges the repeated rows", {
  skip_if_not_installed("cluster")
  withr::local_seed(1)
  repeated <- flowers[copies, ]
  for (choice in list(
    mv_choose_k(mv_pca(flowers, counts = counts), 3),
    mv_choose_k(flowers, 3, "ward", counts = counts),
    mv_choose_k(~., 3, data = cbind(flowers, w = counts), counts = w)
  )) {
    cluster <- choice$clusters[copies, 1]
    within <- sum(residuals(lm(as.matrix(repeated) ~ factor(cluster)))^2)
    expect_near(choice$table$r.squared, 1 - within / sum(scale(repeated, scale = FALSE)^2))
    expect_near(choice$table$silhouette, mean(cluster::silhouette(cluster, dist(repeated))[, 3]))
  }
})

test_that("the orthogonal cut-off counts weighted rows as repeated ones", {
  x <- planted(150, 6)
  scores <- prcomp(x[copies, ], scale. = TRUE)$x
  root <- rowSums(scores[, 3:6]^2)^(1 / 3)
  expected <- qnorm(0.975, median(root), mad(root))^1.5
  for (found in list(
    mv_outliers(mv_pca(x, scale. = TRUE, counts = counts), 2),
    mv_outliers(mv_fa(x, 2, method = "pc", counts = counts), data = x)
  )) {
    expect_near(attr(found, "cutoffs")[["orthogonal"]], expected)
  }
})

test_that("correlations, adequacy and retention take counts as repeated rows", {
  counts <- rep_len(c(1, 3, 2, 0), 32)
  x <- mtcars[1:6]
  repeated <- x[rep(1:32, counts), ]
  counted <- cbind(x, n = counts)
  expect_equal(mv_cor(x, counts = counts), cor(repeated))
  expect_equal(mv_cor(~., counted, counts = n), cor(repeated))
  expect_equal(mv_cor(x[1:2], x[3:6], counts = counts), cor(repeated[1:2], repeated[3:6]))
  expect_equal(mv_cor(counted, method = "spear", counts = "n"), cor(repeated, method = "spear"))
  expect_equal(mv_adequacy(x, counts = counts), mv_adequacy(repeated))
  retained <- function(...) withr::with_seed(1, mv_retain(...))[c("rules", "eigenvalues")]
  expect_equal(retained(~., data = counted, counts = n), retained(repeated))
  expect_fault(mv_adequacy(cor(x), counts = 1:6), "argument", "moments")
  expect_fault(mv_retain(mv_pca(x, scale. = TRUE), counts = counts), "argument", "moments")
})
