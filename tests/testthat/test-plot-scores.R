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

test_that("facets by a label get their own rows, ellipses and bins", {
  data <- cbind(iris, half = rep(c("a", "b"), 75))
  fit <- quietly(mv_pca(data))
  plot <- drawn(
    mv_plot_scores(fit, colour = "Species", ellipse = TRUE) + ggplot2::facet_wrap(~half)
  )
  path <- layer_of(plot, "GeomPath")
  own <- fit$x[seq(2, 50, 2), 1:2]
  outline <- as.matrix(path[path$group == 1 & path$PANEL == 2, c("x", "y")])
  expect_near(mahalanobis(outline, colMeans(own), cov(own)), qchisq(0.95, 2))
  many <- data.frame(planted(60000, 3), part = rep(c("a", "b"), c(1000, 59000)))
  bins <- mv_plot_scores(quietly(mv_pca(many))) + ggplot2::facet_wrap(~part)
  rows <- ggplot2::ggplot_build(bins)$plot$data
  expect_equal(c(rowsum(rows$rows, rows$part)), c(1000, 59000))
})

test_that("codes are groups, ordered groups darken, and a skewed colour spreads", {
  colours <- function(colour) layer_of(mv_plot_scores(flowers, colour = colour), "GeomPoint")$colour
  expect_identical(colours(as.double(iris$Species)), colours(iris$Species))
  light <- function(colour) c(c(0.3, 0.6, 0.1) %*% grDevices::col2rgb(colours(colour)))
  expect_true(all(diff(light(gl(5, 30, ordered = TRUE))[1:5 * 30]) < 0))
  prices <- light(1e5 * exp(qnorm(ppoints(150))))
  expect_near((prices[75] - prices[1]) / (prices[150] - prices[1]), 0.5, 0.15)
  expect_length(unique(colours(paste0("row", 1:150))), 11)
})

test_that("a few far rows go to the edge, and the plot says so", {
  x <- planted(500, 3)
  x[7, ] <- 500
  fit <- quietly(mv_pca(x))
  plot <- drawn(mv_plot_scores(fit))
  expect_identical(plot$data$row[plot$data$far], 7L)
  expect_near(plot$data$x[-7], fit$x[-7, 1])
  expect_lt(diff(range(plot$data$x)), 2 * diff(range(fit$x[-7, 1])))
  expect_match(plot$labels$caption, "1 far row")
  expect_near(mv_plot_scores(fit, zoom = FALSE)$data$x, fit$x[, 1])
})

test_that("a widget has every row in every frame, and a shape for each group", {
  skip_if_not_installed("plotly")
  built <- function(...) plotly::plotly_build(mv_plot_scores(flowers, ...))$x
  shown <- function(traces) sum(unlist(lapply(traces, function(trace) trace$marker$size > 0)))
  frames <- built(colour = "Species", frame = rep(1:2, c(50, 100)))$frames
  expect_equal(vapply(frames, function(frame) shown(frame$data), 0), c(50, 100))
  expect_equal(lengths(lapply(frames, `[[`, "data")), c(3, 3))
  for (colour in list(iris$Species, iris$Sepal.Width)) {
    expect_equal(shown(built(colour = replace(colour, 1:20, NA), interactive = TRUE)$data), 150)
  }
  traces <- built(1:3, shape = "Species", interactive = TRUE)$data
  shapes <- unique(unlist(lapply(traces, function(trace) trace$marker$symbol)))
  expect_identical(shapes, c("circle", "diamond", "square"))
  mixed <- built(colour = rep_len(c("a", "b", "c"), 150), interactive = TRUE)$data[[2]]
  expect_near(mixed$x, flowers$x[seq(2, 150, 3), 1])
  expect_setequal(unclass(mixed$marker$color), group_colours[2])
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

test_that("a biplot can be faceted and rescaled, and panels are never laid over each other", {
  plot <- mv_plot_biplot(flowers, colour = replace(iris$Species, 1:9, NA), label = TRUE)
  expect_match(plot$labels$caption, "Grey\\s+marks\\s+9\\s+rows")
  drawn(plot + ggplot2::facet_wrap(~Species))
  few <- mv_plot_biplot(quietly(mv_pca(iris[1:30 * 5, ])), colour = "Species", label = TRUE)
  expect_identical(drawn(few + ggplot2::facet_wrap(~Species))$labels$colour, "Species")
  panels <- mv_plot_scores(flowers, 1:4)
  expect_fault(ggplot2::ggplot_build(panels + ggplot2::facet_wrap(~Species)), "argument", "`panel`")
  drawn(panels + ggplot2::facet_grid(Species ~ panel, scales = "free"))
})
