# No result lands on another row.

flowers <- withr::with_seed(
  1, data.frame(iris[1:4] + rnorm(600, sd = 0.01), Species = iris$Species)
)
shuffle <- withr::with_seed(2, sample(150))
renumbered <- function(data) `rownames<-`(data, NULL)

fitters <- list(
  pca = function(x) mv_pca(x, rank. = 2), formula = function(x) mv_pca(~., x),
  truncated = function(x) mv_pca(x, rank. = 2, truncate = TRUE),
  rotated = function(x) mv_rotate(mv_pca(x), k = 2),
  fa = function(x) mv_fa(x, 1, scores = "regression"),
  cca = function(x) mv_cca(x[, 1:2], x[, 3:4]), lda = function(x) mv_lda(x, iris$Species),
  kmeans = function(x) mv_kmeans(x, 3), on_pca = function(x) mv_kmeans(mv_pca(x, rank. = 2), 3),
  hclust = function(x) mv_hclust(x, "ward"), qda = function(x) mv_qda(x, iris$Species),
  pls = function(x) mv_pls(x, 4, y = as.integer(iris$Species))
)

results <- function(fit, data) {
  found <- do.call(generics::augment, c(list(fit, data), if (inherits(fit, "hclust")) list(k = 4)))
  expect_equal(as.data.frame(found[names(data)]), data, ignore_attr = TRUE)
  as.data.frame(found[setdiff(names(found), c(".rownames", names(data)))])
}

test_that("augment() follows rows that were sorted, with or without their names", {
  for (fitter in fitters) {
    for (fitted in list(flowers[1:4], scale(flowers[1:4]))) {
      fit <- quietly(fitter(fitted))
      truth <- results(fit, flowers)[shuffle, , drop = FALSE]
      expect_equal(results(fit, flowers[shuffle, ]), truth, ignore_attr = TRUE)
      expect_equal(results(fit, renumbered(flowers[shuffle, ])), truth, ignore_attr = TRUE)
    }
  }
})

test_that("a transformed table goes by position, unless it is in another order", {
  for (fitter in fitters) {
    fit <- quietly(fitter(log(flowers[1:4])))
    expect_equal(results(fit, flowers), results(fit, log(flowers[1:4])))
    expect_fault(results(fit, renumbered(flowers[shuffle, ])), "rows", "Sepal.Length")
  }
  labelled <- quietly(mv_pca(flowers))
  expect_fault(
    generics::augment(labelled, renumbered(flowers[shuffle, "Species", drop = FALSE])), "rows"
  )
  swapped <- renumbered(flowers[c(1, 3, 2, 4:150), ])
  swapped$Sepal.Width[100] <- 0
  expect_fault(generics::augment(labelled, swapped), "rows", "moved")
})

test_that("old row numbers count only where the columns bear them out", {
  sorted <- setNames(flowers[shuffle, ], toupper(names(flowers)))
  for (fitter in fitters) {
    fit <- quietly(fitter(flowers[1:4]))
    expect_equal(
      results(fit, sorted), results(fit, flowers)[shuffle, , drop = FALSE], ignore_attr = TRUE
    )
  }
  tree <- mv_hclust(dist(unname(as.matrix(flowers[1:4]))))
  expect_fault(results(tree, sorted), "rows", "numbered out of order")
  expect_message(results(tree, flowers), class = "loadstone_message_row_order")
  imputed <- mv_pca(airquality[1:4], scale. = TRUE, use = "impute", rank. = 2)
  expect_equal(results(imputed, airquality[153:1, ])$.fittedPC1, rev(imputed$x[, 1]))
})

test_that("invented row numbers are never matched to a table's own", {
  shuffled <- flowers[shuffle, ]
  rows <- generics::augment(mv_lda(Species ~ ., renumbered(shuffled)), shuffled)
  expect_equal(mean(rows$Species == rows$.class), 0.98)
  expect_identical(rows$.rownames, rownames(shuffled))
  days <- airquality[order(airquality$Temp), ]
  other_names <- data.frame(o = log(days$Ozone), w = days$Wind, t = days$Temp)
  rows <- generics::augment(mv_pca(other_names, scale. = TRUE, na.action = na.omit), days)
  expect_identical(rows$Ozone, c(na.omit(days$Ozone)))
  expect_near(abs(cor(rows$Temp, rows$.fittedPC1)), 0.886, 5e-4)
})

test_that("dropped and repeated rows are found in a sorted table", {
  sorted <- renumbered(airquality[order(airquality$Wind), ])
  for (action in c(na.omit, na.exclude)) {
    pca <- mv_pca(airquality[1:4], scale. = TRUE, na.action = action, subset = 10:150)
    rows <- generics::augment(pca, sorted)
    expect_equal(sum(!is.na(rows$.fittedPC1)), pca$n.obs)
    expect_equal(rows$.fittedPC1, unname(predict(pca, rows)[, 1]))
    clusters <- mv_kmeans(pca, 3, subset = -(1:5))
    for (data in list(airquality[5:6], sorted)) {
      rows <- merge(generics::augment(clusters, data)[c("Month", "Day", ".cluster")], airquality)
      expect_equal(as.integer(rows$.cluster), unname(predict(clusters, rows)))
    }
  }
  twice <- renumbered(flowers[c(1:150, 1:50), 1:4])
  expect_identical(nrow(generics::augment(mv_pca(twice), renumbered(twice[200:1, ]))), 200L)
})

test_that("a column of unique labels finds the rows", {
  states <- data.frame(state = rownames(USArrests), USArrests, row.names = NULL)
  by_rape <- renumbered(states[order(states$Rape), ])
  expect_equal(
    quietly(mv_cor(states[1:3], by_rape[c(1, 4:5)])), cor(USArrests[1:2], USArrests[3:4])
  )
  clusters <- quietly(mv_kmeans(by_rape, 3))
  plot <- mv_plot_scores(quietly(mv_pca(states)), colour = clusters)
  expect_identical(as.integer(plot$data$colour), predict(clusters, states))
  for (fitter in fitters[c("pca", "hclust")]) {
    fit <- quietly(fitter(states))
    expect_equal(
      results(fit, renumbered(states[50:1, 1, drop = FALSE])),
      results(fit, states)[50:1, , drop = FALSE],
      ignore_attr = TRUE
    )
  }
})

test_that("blocks, groups, weights, colours, priors and centres are matched by name or refused", {
  x <- LifeCycleSavings[2:3]
  y <- LifeCycleSavings[-(2:3)]
  expect_equal(mv_cca(x, y[order(y$sr), ])$cor, cancor(x, y)$cor)
  expect_equal(mv_cor(x, y[order(y$sr), ]), cor(x, y))
  expect_fault(mv_cca(x, `rownames<-`(y, toupper(rownames(y)))), "names", "Australia")
  expect_message(mv_cca(iris[1:2], iris[shuffle, 3:4]), class = "loadstone_message_row_order")

  rich <- setNames(y$dpi > 700, rownames(y))
  weights <- setNames(1:50, rownames(y))
  expect_equal(mv_lda(x, rev(rich))$svd, mv_lda(x, unname(rich))$svd)
  expect_equal(mv_cor(x, weights = rev(weights)), cov.wt(x, 1:50, cor = TRUE)$cor)
  expect_equal(mv_hclust(x, "ward", rev(weights))$height, mv_hclust(x, "ward", 1:50)$height)
  expect_equal(mv_cor(x, subset = rev(rich)), cor(x[rich, ]))
  pca <- mv_pca(x, scale. = TRUE, subset = 11:50)
  expect_identical(mv_plot_scores(pca, colour = rev(rich))$data$colour, factor(unname(rich[11:50])))
  expect_fault(mv_lda(x, setNames(rich, paste0("c", 1:50))), "names", "`grouping`")
  looked_up <- 1 / table(iris$Species[shuffle])[iris$Species[shuffle]]
  expect_equal(mv_cor(flowers[shuffle, 1:4], weights = c(looked_up)), cor(flowers[1:4]))

  expect_equal(
    mv_lda(x, rich, c("TRUE" = 0.2, "FALSE" = 0.8))$prior, c("FALSE" = 0.8, "TRUE" = 0.2)
  )
  expect_fault(mv_lda(x, rich, c(yes = 0.2, no = 0.8)), "names", "`prior`")
  expect_fault(mv_pca(x, center = c(pop15 = 1, pop57 = 2)), "names", "`pop75`")
})

test_that("clustering with scale. equals clustering scaled columns, and predicts raw rows", {
  crime <- mv_example("us_crime")
  fit <- withr::with_seed(1, mv_kmeans(crime, 3, scale. = TRUE))
  truth <- kmeans(scale(crime), scale(fit$centers, colMeans(crime), sapply(crime, sd)))
  expect_identical(fit$size, c(19L, 17L, 14L))
  expect_equal(fit[c("cluster", "withinss", "totss")], truth[c("cluster", "withinss", "totss")])
  expect_near(fit$centers, rowsum(crime, fit$cluster) / fit$size)
  expect_identical(predict(fit, crime[50:1, 7:1]), rev(fit$cluster))
  expect_equal(mv_kmeans(crime, fit$centers, scale. = TRUE)$cluster, fit$cluster)
  expect_equal(mv_plot_scores(fit, data = crime)$data[1:6], mv_plot_scores(fit)$data[1:6])
  for (method in c("ward.D2", "average", "single")) {
    expect_equal(
      mv_hclust(crime, method, scale. = TRUE)[1:3], hclust(dist(scale(crime)), method)[1:3]
    )
  }
  expect_equal(
    mv_choose_k(crime, 2:4, "ward", scale. = TRUE), mv_choose_k(scale(crime), 2:4, "ward")
  )
})

test_that("a fit of scale(x) refuses raw rows, and takes scaled ones", {
  tables <- list(flowers[1:4], flowers[1:4] / 100, flowers[1:4] * 100)
  for (fitter in fitters[names(fitters) != "hclust"]) {
    for (raw in tables) {
      scaled <- scale(raw)
      fit <- quietly(fitter(if (identical(fitter, fitters$cca)) {
        list2DF(lapply(raw, scale))
      } else {
        scaled
      }))
      expect_condition(predict(fit, raw), "standardised|scale\\(x\\)")
      for (rows in list(1:150, 1:50, 101:103, 132)) {
        expect_silent(predict(fit, scaled[rows, , drop = FALSE]))
      }
    }
  }
  expect_fault(predict(mv_kmeans(USArrests, 3, scale. = TRUE), scale(USArrests)), "scale", "raw")
  expect_fault(predict(mv_pca(USArrests, scale. = TRUE), scale(USArrests)), "scale", "raw")
  fit <- mv_kmeans(scale(USArrests), 3)
  expect_fault(predict(fit, USArrests[1, ]), "scale", "`Assault`")
  expect_warning(
    predict(mv_pca(as.data.frame(scale(USArrests))), USArrests),
    class = "loadstone_warning_scale"
  )
})
