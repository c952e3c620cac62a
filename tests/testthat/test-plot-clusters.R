test_that("a dendrogram has the tree's heights and the cut's clusters", {
  tree <- hclust(dist(USArrests))
  branches <- drawn(mv_plot_dendrogram(tree, k = 4))$data
  expect_identical(branches$y[branches$x != branches$xend], tree$height)
  stems <- branches[branches$y == 0, ]
  expect_identical(as.integer(stems$cluster[order(stems$x)]), unname(cutree(tree, 4)[tree$order]))
  expect_identical(
    nlevels(mv_plot_dendrogram(tree, h = 100)$data$cluster), max(cutree(tree, h = 100))
  )
  expect_fault(mv_plot_dendrogram(replace(tree, "merge", list(tree$merge[49:1, ]))), "damaged")
})

test_that("a long chain draws", {
  chain <- mv_hclust((1:30000)^2, "single")
  plot <- drawn(mv_plot_dendrogram(chain, k = 3))
  expect_lt(nrow(plot$data), 15000)
  expect_identical(max(plot$data$yend), max(chain$height))
  expect_setequal(na.omit(as.integer(plot$data$cluster)), 1:3)
})

test_that("a heat map holds the standardised data in both trees' orders", {
  z <- scale(mtcars)
  cells <- drawn(mv_plot_heatmap(mtcars))$data
  expect_near(cells$value, z[hclust(dist(z), "ward.D2")$order, hclust(dist(t(z)), "ward.D2")$order])
  expect_near(cells$value, z[cbind(cells$row, cells$column)])
  banded <- drawn(mv_plot_heatmap(planted(3000, 3)))
  expect_identical(nrow(banded$data), 3000L)
  expect_match(banded$labels$caption, "averaged")
})

test_that("a heat map takes gaps, scaled rows and side bars", {
  data <- cbind(USArrests, region = state.region)
  data$Rape[3] <- NA
  plot <- drawn(quietly(mv_plot_heatmap(data, side = "region")))
  expect_equal(plot$data$value, scale(data[1:4])[cbind(plot$data$row, plot$data$column)])
  bars <- layer_of(plot, "GeomTile")
  colours <- rep(bars$fill, bars$ymax - bars$ymin)
  expect_identical(colours, palette_for(4)[data[plot$data$row[1:50], "region"]])
  expect_length(unique(layer_of(mv_plot_heatmap(mtcars, side = "cyl"), "GeomTile")$fill), 3)
  cells <- quietly(mv_plot_heatmap(data, "row"))$data
  expect_equal(cells$value, scale(t(data[1:4]))[cbind(cells$column, cells$row)])
})

test_that("correlations can be put in cluster order", {
  order <- hclust(as.dist(1 - cor(mtcars)), "average")$order
  expect_near(drawn(mv_plot_cor(mtcars, "cluster"))$data$correlation, cor(mtcars[order]))
})

test_that("clusters colour their own view or a PCA's", {
  fit <- withr::with_seed(1, mv_kmeans(iris[1:4], 3))
  pca <- mv_pca(iris[1:4])
  plots <- list(
    mv_plot_scores(fit), mv_plot_scores(pca, colour = fit),
    mv_plot_scores(pca, colour = fit$cluster),
    mv_plot_scores(structure(unclass(fit)[1:9], class = "kmeans"), data = iris)
  )
  for (plot in plots) {
    expect_near(drawn(plot)$data$x, pca$x[, 1])
    expect_identical(plot$data$colour, factor(fit$cluster))
  }
})
