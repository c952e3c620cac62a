test_that("the scree plot has eigenvalues, shares and both lines", {
  values <- eigen(cor(mtcars))$values
  for (fit in list(prcomp(mtcars, scale. = TRUE, rank. = 2), factanal(mtcars, 2))) {
    plot <- drawn(mv_plot_scree(fit, 0.95))
    expect_near(layer_of(plot, "GeomCol")$y, values)
    expect_near(layer_of(plot, "GeomPoint")$y, 100 * cumsum(values) / 11)
    expect_near(layer_of(plot, "GeomHline")$yintercept, c(1, 95))
  }
  choice <- mv_retain(mtcars)
  expect_near(layer_of(drawn(ggplot2::autoplot(choice)), "GeomPoint")$y[1:11], values)
})

test_that("the circle holds true correlations for an unscaled fit", {
  fit <- prcomp(USArrests)
  plot <- drawn(mv_plot_variables(fit))
  arrows <- layer_of(plot, "GeomSegment")
  expect_near(cbind(arrows$xend, arrows$yend), cor(USArrests, fit$x[, 1:2]))
  variance <- fit$sdev[1:2]^2
  expect_near(plot$data$contribution, 100 * fit$rotation[, 1:2]^2 %*% variance / sum(variance))
  many <- drawn(mv_plot_variables(mv_pca(planted(50, 100))))
  expect_identical(nrow(many$data), 25L)
  expect_match(many$labels$caption, "of 100 variables")
})

test_that("a plain oblique factanal() fit gets its true structure", {
  ours <- mv_plot_variables(mv_fa(mtcars, 3, rotation = "promax"))$data
  theirs <- drawn(mv_plot_variables(factanal(mtcars, 3, rotation = "promax")))$data
  expect_equal(theirs, ours, tolerance = 0.01)
})

test_that("loadings are drawn as tiles and bars", {
  fit <- factanal(mtcars, 2)
  data <- drawn(mv_plot_loadings(fit))$data
  expect_near(
    data$value, unclass(fit$loadings)[cbind(match(data$variable, names(mtcars)), data$axis)]
  )
  bars <- layer_of(drawn(mv_plot_loadings(fit, type = "bars", sort = FALSE)), "GeomCol")
  expect_near(bars$xmin + bars$xmax, fit$loadings)
  pca <- mv_pca(mtcars)
  expect_near(mv_plot_loadings(pca, 1:2, sort = FALSE)$data$value, cor(mtcars, pca$x[, 1:2]))
  expect_near(
    mv_plot_loadings(pca, 1:2, sort = FALSE, weights = TRUE)$data$value, pca$rotation[, 1:2]
  )
})

test_that("correlation squares have areas in proportion", {
  for (x in list(mtcars, cor(mtcars), prcomp(mtcars), factanal(mtcars, 2))) {
    expect_near(mv_plot_cor(x)$data$correlation, cor(mtcars))
  }
  squares <- layer_of(drawn(mv_plot_cor(mtcars, values = TRUE)), "GeomTile", 2)
  expect_near((squares$xmax - squares$xmin)^2 / 0.92^2, abs(cor(mtcars)))
  expect_identical(nrow(drawn(mv_plot_cor(planted(200, 130)))$data), 16900L)
})

test_that("a covariance matrix, or correlations in a data frame, are not taken for data", {
  for (x in list(cov(USArrests), as.data.frame(cor(USArrests)))) {
    cells <- mv_plot_cor(x)$data
    expect_near(cells$correlation, cor(USArrests))
    expect_identical(levels(cells$column), names(USArrests))
  }
})

test_that("the scatterplot matrix holds each pair and names the outliers", {
  crime <- mv_example("us_crime")[1:4]
  plot <- drawn(mv_plot_pairs(crime))
  panel <- plot$data[plot$data$across == "rape" & plot$data$up == "robbery", ]
  expect_near(panel[c("x", "y")], as.matrix(crime[c("rape", "robbery")]))
  distance <- sort(mahalanobis(crime, colMeans(crime), cov(crime)), decreasing = TRUE)
  expect_identical(levels(plot$layers[[3]]$data$outlier), names(which(distance > qchisq(0.975, 4))))
  expect_identical(nlevels(drawn(mv_plot_pairs(prcomp(crime), 1:3, outliers = 0))$data$up), 3L)
})

test_that("importance and outlier plots draw their tables", {
  fit <- mv_pca(mtcars, scale. = TRUE)
  table <- mv_importance(fit, 4)
  expect_near(layer_of(drawn(mv_plot_importance(fit, 4)), "GeomCol")$xmax, table$mean_rank)
  boxes <- layer_of(drawn(mv_plot_importance(fit, 4, "boxes")), "GeomBoxplot")
  expect_near(rev(boxes$xmiddle), table$median_rank)
  found <- mv_outliers(fit, 2)
  plot <- drawn(mv_plot_outliers(fit, 2))
  expect_near(plot$data[c("x", "y")], as.matrix(found[2:3]))
  expect_near(layer_of(plot, "GeomHline")$yintercept, attr(found, "cutoffs")[2])
})
