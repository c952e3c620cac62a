flowers <- quietly(mv_pca(iris, scale. = TRUE))

test_that("scores are drawn where they are, with shares on the axes", {
  plot <- drawn(mv_plot_scores(flowers, c(1, 3), colour = "Species", shape = iris$Sepal.Width > 3))
  points <- layer_of(plot, "GeomPoint")
  expect_near(cbind(points$x, points$y), flowers$x[, c(1, 3)])
  expect_identical(match(points$colour, unique(points$colour)), as.integer(iris$Species))
  expect_identical(points$shape == 17, iris$Sepal.Width > 3)
  expect_identical(c(plot$labels$x, plot$labels$y), c("PC1 (73.0%)", "PC3 (3.7%)"))
  expect_identical(
    mv_plot_scores(prcomp(USArrests, scale. = TRUE, rank. = 2))$labels$x, "PC1 (62.0%)"
  )
  drawn(plot + ggplot2::geom_rug() + ggplot2::ggtitle("Added"))
})

test_that("cos2 is relative to the whole row, also for a cut fit", {
  plot <- drawn(mv_plot_scores(mv_pca(USArrests, scale. = TRUE, rank. = 2), colour = "cos2"))
  scores <- prcomp(USArrests, scale. = TRUE)$x
  expect_near(plot$data$colour, rowSums(scores[, 1:2]^2) / rowSums(scores^2))
  expect_identical(plot$data$name, rownames(USArrests))
})

test_that("panels, factors and variates", {
  panels <- drawn(mv_plot_scores(flowers, 1:4))$data
  expect_near(panels$y[as.integer(panels$panel) == 2], flowers$x[, 4])
  fit <- factanal(mtcars, 3, scores = "regression")
  panels <- drawn(mv_plot_scores(fit, list(1:2, c(3, 1))))$data
  expect_near(panels$x, fit$scores[, c(1, 3)])
  expect_near(mv_plot_scores(factanal(mtcars, 3), data = mtcars)$data$x, fit$scores[, 1], 1e-4)
  expect_fault(mv_plot_scores(mv_fa(mtcars, 3)), "no_scores")
  canonical <- mv_cca(mtcars[1:2], mtcars[3:5])
  points <- drawn(ggplot2::autoplot(canonical))$data
  expect_equal(cor(points$x, points$y), canonical$cor[1])
  expect_fault(mv_plot_scores(flowers, c(1, 9)), "argument", "`axes`")
  expect_fault(mv_plot_scores(flowers, colour = "species"), "argument", "`Species`")
})

test_that("ellipses lie at the stated Mahalanobis distance", {
  path <- layer_of(drawn(mv_plot_scores(flowers, colour = "Species", ellipse = 0.9)), "GeomPath")
  setosa <- flowers$x[1:50, 1:2]
  outline <- as.matrix(path[path$group == 1, c("x", "y")])
  expect_near(mahalanobis(outline, colMeans(setosa), cov(setosa)), qchisq(0.9, 2))
})

test_that("a rare group is drawn last", {
  waterfront <- mv_example("kc_house")$waterfront
  points <- mv_plot_scores(mv_pca(kc_columns(), scale. = TRUE), colour = waterfront)$data
  expect_identical(which(points$colour == "TRUE"), 21451:21613)
})

test_that("outside vectors line up after rows are dropped", {
  complete <- complete.cases(airquality)
  for (action in c(na.omit, na.exclude)) {
    fit <- mv_pca(airquality[1:4], na.action = action) |> quietly()
    plot <- drawn(mv_plot_scores(fit, colour = airquality$Day))
    expect_identical(plot$data$colour, airquality$Day[complete])
  }
})

test_that("large data is binned or thinned, and says so", {
  x <- planted(60000, 3)
  x[7, ] <- 100
  fit <- mv_pca(x)
  binned <- drawn(mv_plot_scores(fit))
  expect_identical(sum(binned$data$rows), 60000L)
  expect_match(binned$labels$caption, "binned")
  groups <- rep(c("rare", "a", "b"), c(50, 29950, 30000))
  thinned <- mv_plot_scores(fit, colour = groups)
  expect_match(thinned$labels$caption, "Thinned")
  expect_identical(sum(thinned$data$colour == "rare"), 50L)
  expect_lt(nrow(thinned$data), 50000)
  expect_match(
    drawn(mv_plot_scores(flowers, colour = factor(rep(1:50, 3))))$labels$caption, "50 groups"
  )
})

test_that("the still 3-D view is a linear image of three axes", {
  points <- drawn(mv_plot_scores(flowers, 1:3, colour = "Species"))$data
  expect_near(residuals(lm(cbind(points$x, points$y) ~ flowers$x[points$row, 1:3])), 0)
  expect_false(is.unsorted(-points$z))
})

test_that("the interactive view holds the scores, and users' text stays text", {
  skip_if_not_installed("plotly")
  days <- as.Date("2020-01-01") + 0:149
  widget <- mv_plot_scores(flowers, 1:3, colour = rep("<b>x</b>", 150), frame = days)
  built <- plotly::plotly_build(widget)$x
  expect_identical(vapply(built$frames, `[[`, "", "name"), sprintf("2020-%02d", 1:5))
  expect_near(built$frames[[1]]$data[[1]]$z, flowers$x[1:31, 3])
  expect_identical(as.character(built$data[[1]]$name), "&lt;b&gt;x&lt;/b&gt;")
})

test_that("a biplot's scores times its arrows approximate the data", {
  pca <- mv_pca(USArrests, scale. = TRUE)
  for (fit in list(pca, mv_rotate(pca, "promax", k = 2), prcomp(USArrests, scale. = TRUE))) {
    plot <- drawn(mv_plot_biplot(fit))
    arrows <- layer_of(plot, "GeomSegment")
    stretch <- as.double(sub(".*times (.*)\\.$", "\\1", plot$labels$caption))
    expect_near(
      cbind(plot$data$x, plot$data$y) %*% rbind(arrows$xend, arrows$yend) / stretch,
      pca$x[, 1:2] %*% t(pca$rotation[, 1:2])
    )
  }
  expect_equal(ggplot2::autoplot(pca)$data, mv_plot_biplot(pca)$data)
})
