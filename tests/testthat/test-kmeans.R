# The most that moving one row could lower the sum of squares.
best_transfer <- function(fit, x) {
  x <- as.matrix(x)
  distances <- apply(fit$centers, 1, function(center) colSums((t(x) - center)^2))
  own <- cbind(seq_len(nrow(x)), fit$cluster)
  size <- fit$size[fit$cluster]
  saved <- ifelse(size > 1, distances[own] * size / (size - 1), 0)
  costs <- distances * rep(fit$size / (fit$size + 1), each = nrow(x))
  costs[own] <- Inf
  max(saved - costs)
}

test_that("every seed reaches the best partition of iris, with the same numbers", {
  fits <- lapply(1:100, function(seed) withr::with_seed(seed, mv_kmeans(iris[1:4], 3)))
  expect_near(vapply(fits, `[[`, 0, "tot.withinss"), 78.85144, 1e-5)
  expect_length(unique(lapply(fits, `[[`, "cluster")), 1)
  expect_identical(fits[[1]]$size, c(62L, 50L, 38L))
})

test_that("given centres lead to the fields of kmeans()", {
  x <- as.matrix(USArrests)
  ours <- mv_kmeans(x, x[c(1, 11, 3), ])
  theirs <- kmeans(x, x[c(1, 11, 3), ])
  expect_identical(names(ours)[1:9], names(theirs))
  expect_equal(unclass(ours)[1:7], unclass(theirs)[1:7])
  expect_equal(fitted(ours), fitted(theirs))
  expect_equal(mv_kmeans(x, x[c(1, 11, 3), 4:1])$centers, ours$centers)
})

test_that("no single move improves a result, small or large", {
  withr::local_seed(1)
  cases <- list(
    list(matrix(rnorm(20000), 2000), 10), list(planted(60000, 5), 9), list(planted(30, 70), 4),
    list(round(planted(9000, 2)), 17), list(planted(500, 1), 33),
    list(planted(3000, 35), 70), list(planted(4000, 2) + rep(c(0, 1e6), 2000), 160)
  )
  for (case in cases) {
    fit <- mv_kmeans(case[[1]], case[[2]], nstart = 1)
    expect_lt(best_transfer(fit, case[[1]]), 1e-9)
    expect_near(fit$centers, rowsum(case[[1]], fit$cluster) / fit$size)
    expect_equal(fit$tot.withinss, sum((case[[1]] - fitted(fit))^2))
    expect_identical(predict(fit, case[[1]]), fit$cluster)
  }
})

test_that("a large weighted fit has the weighted means, and each row is at its nearest centre", {
  withr::local_seed(1)
  x <- planted(50000, 4)
  weights <- rpois(50000, 2) + 1
  fit <- mv_kmeans(x, 7, nstart = 1, weights = weights)
  expect_near(fit$centers, rowsum(x * weights, fit$cluster) / c(rowsum(weights, fit$cluster)))
  distances <- apply(fit$centers, 1, function(center) colSums((t(x) - center)^2))
  expect_identical(fit$cluster, max.col(-distances, "first"))
})

test_that("among many centres in many columns, a new row gets the first of the nearest", {
  withr::local_seed(1)
  centers <- matrix(rbinom(40 * 20, 1, 0.5), 20)
  fit <- mv_kmeans(centers[rep(1:20, 3), ], centers)
  for (noise in c(0, 1e-9, 1)) {
    x <- matrix(rbinom(40 * 300, 1, 0.5) + noise * rnorm(40 * 300), 300)
    distances <- apply(centers, 1, function(center) colSums((t(x) - center)^2))
    x[7, 3] <- NA
    expect_identical(predict(fit, x), replace(apply(distances, 1, which.min), 7, NA))
  }
})

test_that("rows that hold a huge fill value do not blur the others", {
  withr::local_seed(1)
  for (n in c(60, 9000)) {
    plain <- planted(n, 2)
    for (filled in list(1e15, 1e18, c(-1e20, 1e37, 1e37), rep(1e20, 9 * n))) {
      x <- rbind(plain, cbind(filled, 0))
      for (centers in list(6, plain[1:6, ])) {
        fit <- mv_kmeans(x, centers, nstart = 1)
        expect_lt(best_transfer(fit, x), 1e-9)
        expect_equal(fit$tot.withinss, sum((x - apply(x, 2, ave, fit$cluster))^2))
        expect_identical(predict(fit, x), fit$cluster)
      }
    }
  }
})

test_that("a small far group in a large table is found", {
  withr::local_seed(1)
  x <- matrix(rnorm(2e5), ncol = 2) + rep(c(0, 12), 5e4)
  x[1:4, ] <- x[1:4, ] + 1000
  expect_identical(mv_kmeans(x, 3, nstart = 1)$size, c(49998L, 49998L, 4L))
})

test_that("degenerate requests", {
  withr::local_seed(1)
  x <- planted(12, 2)
  expect_identical(mv_kmeans(x, 12)$size, rep(1L, 12))
  expect_equal(mv_kmeans(x, 1)$tot.withinss, sum(scale(x, scale = FALSE)^2))
  far <- mv_kmeans(x, rbind(x[1, ], x[1, ], 1e6))
  expect_true(all(far$size > 0))
  expect_near(mv_kmeans(x[rep(1:3, 50), ], 3)$tot.withinss, 0)
  expect_fault(mv_kmeans(x[rep(1:3, 50), ], 4), "too_few_rows", "distinct")
  expect_fault(mv_kmeans(x, 13), "too_few_rows")
  truth <- mv_kmeans(iris[1:4], 3)$cluster
  for (moved in list(iris[1:4] + 1e9, iris[1:4] * 1e-150)) {
    expect_identical(mv_kmeans(moved, 3)$cluster, truth)
  }
})

test_that("a fit on a PCA predicts from data or scores, and follows set.seed()", {
  pca <- mv_pca(USArrests, scale. = TRUE, rank. = 2)
  fit <- withr::with_seed(1, mv_kmeans(pca, 4))
  expect_identical(predict(fit, USArrests[4:1]), fit$cluster)
  expect_identical(predict(fit, pca$x), fit$cluster)
  expect_identical(withr::with_seed(1, mv_kmeans(pca, 4)), fit)
  expect_identical(unname(predict(fit, USArrests[1, ] * NA)), NA_integer_)
  expect_match(printed(fit), "R-squared")
  expect_identical(drawn(mv_plot_scores(fit))$labels$x, "PC1 (62.0%)")
})

test_that("broom and factoextra use the fit", {
  skip_if_not_installed("broom")
  fit <- withr::with_seed(1, mv_kmeans(iris[1:4], 3))
  plain <- structure(fit, class = "kmeans")
  expect_equal(generics::tidy(fit), broom::tidy(plain))
  expect_equal(generics::glance(fit), broom::glance(plain))
  expect_equal(generics::augment(fit, iris), broom::augment(plain, iris))
  skip_if_not_installed("factoextra")
  plot <- suppressWarnings(factoextra::fviz_cluster(fit, iris[1:4]))
  expect_identical(as.integer(plot$data$cluster), fit$cluster)
})

test_that("choosing k reports true measures and finds planted clusters", {
  withr::local_seed(1)
  x <- matrix(rnorm(400), ncol = 2) + cbind(rep(c(0, 8), 100), rep(c(0, 8), each = 100))
  for (method in c("kmeans", "ward")) {
    choice <- mv_choose_k(x, 1:6, method)
    expect_identical(choice$recommended, 4L)
    explained <- sum(scale(fitted(lm(x ~ factor(choice$clusters[, "3"]))), scale = FALSE)^2)
    expect_equal(choice$table$r.squared[3], explained / sum(scale(x, scale = FALSE)^2))
  }
  expect_near(
    layer_of(drawn(ggplot2::autoplot(choice)), "GeomPoint")$y[1:6], choice$table$r.squared
  )
  skip_if_not_installed("cluster")
  widths <- apply(choice$clusters[, -1], 2, function(k) mean(cluster::silhouette(k, dist(x))[, 3]))
  expect_near(choice$table$silhouette[-1], widths)
})
