example_fits <- function() {
  withr::local_seed(1)
  cars <- datasets::mtcars[1:7]
  anywhere <- function(text) stats::as.formula(text, baseenv())
  pca <- loadstone::mv_pca(cars, scale. = TRUE, rank. = 3)
  list(
    pca = pca,
    formula = loadstone::mv_pca(anywhere("~ log(hp) + wt + mpg"), cars),
    truncated = loadstone::mv_pca(cars, rank. = 2, truncate = TRUE),
    rotated = loadstone::mv_rotate(pca),
    fa = loadstone::mv_fa(datasets::mtcars, 2, rotation = "oblimin", scores = "regression"),
    cca = loadstone::mv_cca(cars[1:3], cars[4:7]),
    kmeans = loadstone::mv_kmeans(pca, 3),
    lda = loadstone::mv_lda(anywhere("cyl ~ hp + wt"), cars),
    hclust = loadstone::mv_hclust(cars, "ward"),
    moments = loadstone::mv_moments(cars, by = "cyl"),
    weighted = loadstone::mv_fa(cars, 1, weights = cars$qsec, cor = "spearman"),
    scaled_kmeans = loadstone::mv_kmeans(cars, 3, scale. = TRUE),
    items = loadstone::mv_pca(replace(cars, "cyl", list(ordered(cars$cyl))), cor = "kendall"),
    famd = loadstone::mv_famd(cars, categories = "cyl"),
    mca = loadstone::mv_mca(datasets::mtcars[8:10], categories = c("vs", "am", "gear")),
    ca = loadstone::mv_ca(cars),
    robust = loadstone::mv_pca(cars, scale. = TRUE, robust = TRUE),
    cut = loadstone::mv_cut(loadstone::mv_hclust(cars, "ward", scale. = TRUE), 3, cars),
    pls = loadstone::mv_pls(anywhere("mpg ~ ."), cars, scale. = TRUE),
    qda = loadstone::mv_qda(anywhere("cyl ~ hp + wt"), cars),
    shrunk = loadstone::mv_lda(anywhere("cyl ~ ."), cars, shrinkage = TRUE),
    scale = loadstone::mv_reliability(datasets::mtcars[c("cyl", "gear", "wt")], "gear")
  )
}

# What a fit prints, predicts and plots.
use_fit <- function(fit) {
  printed <- utils::capture.output(print(fit))
  if (inherits(fit, "mv_moments")) fit <- loadstone::mv_lda(fit)
  cars <- datasets::mtcars
  predicted <- if (inherits(fit, "hclust")) stats::cutree(fit, 3) else stats::predict(fit, cars)
  plot <- if (!inherits(fit, "lda")) {
    ggplot2::autoplot(fit)
  } else {
    loadstone::mv_plot_scores(fit, data = cars)
  }
  list(
    printed = printed, predicted = predicted,
    plotted = plot$data[intersect(c("x", "y", "value"), names(plot$data))]
  )
}
