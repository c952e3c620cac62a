test_that("profiles agree with catdes()", {
  skip_if_not_installed("FactoMineR")
  homes <- mv_example("ames_homes")
  homes$group <- withr::with_seed(1, cut(homes$sqft + rnorm(nrow(homes), sd = 2000), 3, 1:3))
  peer <- FactoMineR::catdes(homes, 9, proba = 1)
  profile <- mv_profile("group", homes)
  for (g in 1:3) {
    own <- profile[profile$group == g, ]
    numbers <- own[match(rownames(peer$quanti[[g]]), own$variable), c("v.test", "mean", "overall")]
    expect_equal(bare(numbers), bare(peer$quanti[[g]][, 1:3]))
    levels <- own[match(sub("type=", "", rownames(peer$category[[g]])), own$level), ]
    expect_near(levels$v.test, peer$category[[g]][, "v.test"], 1e-8)
    expect_near(100 * levels$mean, peer$category[[g]][, "Mod/Cla"])
  }
})

test_that("a profile speaks of the real columns, for any kind of groups", {
  withr::local_seed(1)
  fit <- mv_kmeans(mv_pca(iris[1:4], scale. = TRUE, rank. = 2), 3)
  profile <- mv_profile(fit, iris[order(iris$Sepal.Width), ])
  expect_near(profile$mean[profile$variable == "Petal.Width"], tapply(iris[[4]], fit$cluster, mean))
  expect_match(printed(profile), "`Species` more often setosa \\(100% against 33%\\)")
  expect_no_match(printed(profile), "p.value")
  expect_equal(profile$v.test, mv_profile(fit$cluster, iris)$v.test)
  rule <- mv_lda(Species ~ ., iris)
  expect_equal(mv_profile(rule, iris)$mean, mv_profile(predict(rule)$class, iris)$mean)

  plain <- mv_profile(iris$Species, iris)
  z <- scale(iris[1:4])[1:50, ]
  nearest <- which.min(rowSums(scale(z, scale = FALSE)^2))
  expect_identical(attr(plain, "groups")$typical[[1]][1], as.character(nearest))
  local_null_device()
  expect_true("1.46" %in% print(ggplot2::autoplot(plain))$data$text)
  noise <- mv_profile(
    gl(3, 100), data.frame(planted(300, 5), kind = sample(letters[1:3], 300, TRUE))
  )
  expect_match(attr(noise, "groups")$sentence, "nothing beyond chance")
})

test_that("gaps, weights and counts are allowed for", {
  months <- mv_profile("Month", airquality)
  expect_near(
    months$mean[months$variable == "Ozone"],
    with(airquality, tapply(Ozone, Month, mean, na.rm = TRUE))
  )
  cells <- as.data.frame(Titanic)
  people <- mv_profile("Survived", cells[rep(1:32, cells$Freq), 1:4])
  expect_equal(mv_profile("Survived", cells, counts = "Freq")[1:6], people[1:6])
  weighted <- mv_profile("am", mtcars[c("am", "mpg", "wt")], weights = "wt")
  expect_near(weighted$mean[1], with(mtcars[mtcars$am == 0, ], weighted.mean(mpg, wt)))
  expect_fault(mv_profile(1:3, iris), "argument", "150")
  expect_fault(mv_profile("Species", replace(iris, cbind(3, 2), Inf)), "infinite", "Sepal.Width")
})

test_that("a cut tree is cutree()'s partition, with the centres of its rows", {
  tree <- mv_hclust(USArrests, "ward", scale. = TRUE)
  fit <- mv_cut(tree, 4, USArrests[50:1, ])
  expect_identical(fit$cluster, cutree(tree, 4))
  expect_near(fit$centers, rowsum(USArrests, fit$cluster) / fit$size)
  expect_near(fit$tot.withinss, sum(tree$height[1:46]^2) / 2)
  expect_identical(unname(predict(fit, fit$centers)), 1:4)
  expect_identical(mv_cut(tree, h = 5)$cluster, cutree(tree, h = 5))
  expect_identical(
    as.integer(generics::augment(fit, USArrests[50:1, ])$.cluster), rev(unname(fit$cluster))
  )
  expect_near(mv_plot_scores(fit)$data$x, mv_pca(USArrests, scale. = TRUE)$x[, 1])
  expect_near(generics::tidy(fit)$size, table(fit$cluster))
  theirs <- hclust(dist(USArrests))
  expect_near(mv_cut(theirs, 3, USArrests)$size, table(cutree(theirs, 3)))
  expect_fault(mv_cut(theirs, 3), "no_data")

  gappy <- mv_hclust(airquality[1:4], na.action = na.omit, counts = airquality$Month)
  rows <- na.omit(airquality)
  expect_near(mv_cut(gappy, 2, airquality)$size, tapply(rows$Month, cutree(gappy, 2), sum))
  pca <- mv_pca(USArrests, scale. = TRUE, rank. = 2)
  expect_equal(mv_cut(mv_hclust(pca), 3)$centers, mv_cut(mv_hclust(pca), 3, USArrests)$centers)
})

test_that("clusters of scores speak of the original variables", {
  withr::local_seed(1)
  pca <- mv_pca(USArrests, scale. = TRUE)
  fit <- mv_kmeans(pca, 3)
  expect_near(summary(fit)$clusters[-(1:2)], rowsum(USArrests, fit$cluster) / fit$size)
  origins <- list(
    pca, mv_rotate(pca, k = 2), mv_rotate(pca, "promax", k = 3), mv_pca(USArrests, rank. = 2)
  )
  for (origin in origins) {
    fit <- quietly(mv_kmeans(origin, 3))
    expect_near(fit_axes(fit)$correlations, cor(USArrests, fit$view$x))
    expect_identical(predict(fit, USArrests), fit$cluster)
    expect_setequal(mv_plot_loadings(fit)$data$variable, names(USArrests))
  }
  factors <- mv_fa(mtcars, 2, scores = "Bartlett")
  fit <- mv_kmeans(factors, 3, scale. = TRUE)
  expect_near(fit_axes(fit)$correlations, cor(mtcars, fit$view$x), 1e-5)
  expect_near(mv_hclust(factors)$height, hclust(dist(factors$scores))$height)
  expect_fault(mv_kmeans(mv_fa(mtcars, 2), 3), "no_scores", "scores = ")
})

test_that("a correlation distance is 1 less the rows' correlation", {
  x <- planted(230, 7)
  distances <- as.dist(1 - cor(t(x)))
  for (method in c("complete", "average", "single", "ward.D", "ward.D2")) {
    tree <- expect_silent(mv_hclust(x, method, metric = "correlation"))
    expect_equal(tree[1:2], hclust(distances, method)[1:2])
  }
  fit <- mv_cut(tree, 3, x)
  expect_identical(predict(fit, 5 * x + 100), predict(fit, x))
  expect_fault(mv_hclust(rbind(x, 2), metric = "correlation"), "constant", "row 231")
  skip_if_not_installed("cluster")
  drawn <- mv_plot_silhouette(fit, x)$data
  expect_near(drawn$width, cluster::silhouette(fit$cluster, distances)[drawn$row, 3])
})

test_that("silhouettes are those of cluster, and stability tells a real group from a slice", {
  skip_if_not_installed("cluster")
  withr::local_seed(1)
  x <- matrix(rnorm(1800), 300) + 20 * (1:300 <= 40)
  for (fit in list(mv_kmeans(x, 4), mv_cut(mv_hclust(x, "ward"), 4))) {
    judged <- summary(fit, x, draws = 20)$clusters
    widths <- cluster::silhouette(fit$cluster, dist(x))[, 3]
    expect_near(judged$silhouette, tapply(widths, fit$cluster, mean))
    expect_equal(judged$stability[fit$cluster[1]], 1)
    expect_lt(max(judged$stability[-fit$cluster[1]]), 0.85)
  }
})

test_that("fits from stats take only their own rows, raw or scaled", {
  withr::local_seed(1)
  x <- `rownames<-`(USArrests, NULL)
  sorted <- `rownames<-`(x[order(x$Murder), ], NULL)
  fit <- kmeans(scale(x), 3)
  widths <- function(data) quietly(mv_plot_silhouette(fit, data))$data$width
  expect_near(widths(x), widths(scale(x)))
  expect_fault(quietly(mv_profile(fit, sorted)), "rows", "centres")
  tree <- hclust(dist(scale(x)), "ward.D2")
  expect_near(quietly(mv_cut(tree, 3, x))$withinss, quietly(mv_cut(tree, 3, scale(x)))$withinss)
  expect_fault(quietly(mv_cut(tree, 3, sorted)), "rows", "distances")
  expect_fault(quietly(mv_cut(tree, 3, cbind(x, more = 1:50))), "rows", "distances")
})

test_that("odd rows can be profiled, in any order that can be told", {
  x <- as.data.frame(planted(200, 3))
  x$v2[1:20] <- x$v2[1:20] + 30
  found <- mv_outliers(x)
  means <- mv_profile(found, x[200:1, ])$mean
  expect_near(means[4:6], colMeans(x[found$outlier, ]))
  expect_fault(mv_profile(found, `rownames<-`(x[200:1, ], NULL)), "rows")
})
