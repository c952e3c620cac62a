# A quick slice of inst/bench/error-rates.R. A statistic's mean is measured far better than its tail
# by few samples, so sizes are judged by that too.

pattern <- kronecker(diag(2), matrix(0.7, 4))
model <- `diag<-`(pattern %*% matrix(c(1, 0.3, 0.3, 1), 2) %*% t(pattern), 1)
rows_of <- function(n, model) {
  `colnames<-`(matrix(rnorm(n * nrow(model)), n) %*% chol(model), letters[seq_len(nrow(model))])
}
with_gaps <- function(x, share = 0.2) replace(x, runif(length(x)) < share, NA)

surveys <- list(
  weights = function(x) list(x, weights = round(1000 * rlnorm(nrow(x), 0, 0.7))),
  pairwise = function(x) list(with_gaps(x), use = "pairwise"),
  em = function(x) list(with_gaps(x), use = "em"),
  tetrachoric = function(x) list((x > 0.4) + 0, cor = "polychoric")
)

test_that("factor tests keep their size, and see a missing factor", {
  withr::local_seed(1)
  for (survey in surveys) {
    test <- function(k, ...) {
      arguments <- c(survey(rows_of(300, model)), factors = k, nstart = 1, draws = 50, list(...))
      quietly(do.call(mv_fa, arguments))
    }
    fits <- replicate(60, test(2, method = "minres"), FALSE)
    expect_near(mean(vapply(fits, `[[`, 0, "STATISTIC")) / 13, 1, 0.16)
    expect_lte(sum(vapply(fits, `[[`, 0, "PVAL") < 0.05), 8)
    expect_lt(median(vapply(fits, function(fit) summary(fit)$indices[["rmsea"]], 0), TRUE), 0.03)
    expect_lt(test(1)$PVAL, 1e-4)
  }
})

test_that("noise has no correlation, no canonical pair and no dimension", {
  withr::local_seed(2)
  for (survey in surveys) {
    found <- replicate(40, quietly({
      data <- survey(rows_of(200, diag(6)))
      c(
        do.call(mv_adequacy, data)$bartlett[["statistic"]] / 15,
        summary(do.call(mv_cca, c(data, list(y = letters[1:3]))))$tests$F[1],
        do.call(mv_retain, data)$recommended > 0
      )
    }))
    expect_near(rowMeans(found[1:2, ]), 1, 0.22)
    expect_lte(sum(found[3, ]), 6)
  }
})

test_that("the scale of weights and the order of rows change nothing, and counts repeat rows", {
  withr::local_seed(3)
  x <- rows_of(200, model)
  weights <- sample(5, 200, TRUE)
  fields <- c("loadings", "STATISTIC", "n.obs")
  fit <- mv_fa(x, 2, weights = weights)
  expect_identical(fit$n.obs, 200L)
  expect_equal(mv_fa(x[200:1, ], 2, weights = rev(weights) * 1e-200)[fields], fit[fields])
  expect_equal(mv_fa(x, 2, weights = rep(7, 200))[fields], mv_fa(x, 2)[fields])
  counts <- sample(3, 200, TRUE)
  copies <- rep(1:200, counts)
  expect_equal(
    mv_fa(x, 2, weights = weights, counts = counts)[fields],
    mv_fa(x[copies, ], 2, weights = weights[copies])[fields]
  )
  expect_fault(mv_fa(x, 2, counts = weights / 2), "argument", "whole")
  expect_match(printed(fit), "adjusted\\s+for\\s+weights")
})

test_that("without the rows, a test that needs them is withheld", {
  x <- data.frame(withr::with_seed(1, rows_of(200, model)), w = 1:200)
  for (moments in list(mv_moments(x, weights = w), mv_pca(x, scale. = TRUE, weights = w))) {
    expect_null(mv_fa(moments, 2)$PVAL)
    expect_match(printed(mv_fa(moments, 2)), "There is no test")
    expect_identical(summary(mv_fa(moments, 2))$indices[["rmsea"]], NA_real_)
    expect_identical(mv_adequacy(moments)$bartlett[["p.value"]], NA_real_)
    expect_match(mv_retain(moments)$reason, "^Velicer.*pass the rows")
  }
  expect_null(summary(mv_cca(mv_moments(x, weights = w), y = "a"))$tests)
})

test_that("full information, polyserials and robust indices agree with lavaan", {
  skip_if_not_installed("lavaan")
  withr::local_seed(4)
  x <- as.data.frame(with_gaps(rows_of(400, model)))
  theirs <- lavaan::cfa(paste("common =~", paste(names(x), collapse = "+")), x, missing = "ml")
  ours <- mv_fa(x, 1, use = "em", scores = "regression")
  expect_near(400 * ours$criteria[[1]], lavaan::fitMeasures(theirs, "chisq"), 1e-3)
  expect_near(ours$loadings, lavaan::lavInspect(theirs, "std")$lambda, 1e-4)
  expect_gt(cor(ours$scores, lavaan::lavPredict(theirs)), 0.9999)

  x <- as.data.frame(rows_of(2000, model))
  x[1:5] <- lapply(x[1:5], findInterval, c(-1, 0, 0.8))
  expect_message(r <- mv_cor(x, method = "polychoric"), "`f`, `g` and `h`")
  expect_near(r, lavaan::lavCor(x, ordered = names(x)[1:5]), 1e-5)

  items <- na.omit(mv_example("personality")[1:10])
  theirs <- lavaan::cfa(paste("f =~", paste(names(items), collapse = "+")), items, ordered = TRUE)
  indices <- summary(mv_fa(items, 1, method = "minres", cor = "polychoric"))$indices
  expect_near(indices[["rmsea"]], lavaan::fitMeasures(theirs, "rmsea.robust"), 0.01)
})

test_that("principal components have no likelihood indices", {
  indices <- summary(mv_fa(covmat = model, n.obs = 500, factors = 2, method = "pc"))$indices
  expect_identical(names(which(!is.na(indices))), c("df", "srmr"))
})

test_that("communality and uniqueness add to 1 in a Heywood case", {
  r <- matrix(c(1, 0.85, 0.8, 0.85, 1, 0.55, 0.8, 0.55, 1), 3)
  misfit <- function(l) sum((r - tcrossprod(l))[upper.tri(r)]^2)
  best <- optim(
    rep(0.7, 3), misfit, method = "L-BFGS-B", upper = sqrt(0.995), control = list(factr = 1)
  )
  for (method in c("pa", "minres", "ml")) {
    fit <- quietly(mv_fa(covmat = r, factors = 1, method = method))
    expect_near(fit$communalities + fit$uniquenesses, 1, 1e-12)
    expect_near(fit$loadings^2, fit$communalities, 1e-3)
    if (method != "ml") expect_near(fit$loadings, best$par, 1e-5)
  }
})

test_that("scores suit their estimator, and determinacy is their correlation with the factor", {
  withr::local_seed(5)
  factor <- rnorm(6000)
  z <- 0.7 * factor + sqrt(0.51) * rows_of(6000, diag(6))
  cases <- list(
    list(exp(1.5 * z), cor = "spearman"), list(exp(1.5 * z), cor = "kendall"),
    list((z > 1) + 0, cor = "polychoric"), list(with_gaps(z, 0.3), use = "pairwise"),
    list(with_gaps(round(z)), cor = "polychoric", use = "pairwise")
  )
  for (case in cases) {
    fit <- quietly(do.call(mv_fa, c(case, factors = 1, scores = "regression", draws = 0)))
    expect_near(summary(fit)$determinacy, cor(fit$scores, factor, "complete.obs"), 0.02)
    expect_equal(predict(fit, case[[1]][1:50, ]), fit$scores[1:50, , drop = FALSE])
  }
  ranked <- mv_pca(state.x77, cor = "spearman")
  expect_near(ranked$x, mv_pca(apply(state.x77, 2, rank), scale. = TRUE)$x)
  expect_near(fitted(ranked), state.x77, 1e-4)

  # The posterior mean of the factor, by quadrature.
  items <- (z > 0.3) + 0
  fit <- mv_fa(items, 1, cor = "polychoric", scores = "regression", draws = 0)
  grid <- seq(-6, 6, 0.02)
  yes <- pnorm((outer(c(fit$loadings), grid) - qnorm(1 - colMeans(items))) / sqrt(fit$uniquenesses))
  posterior <- exp(items %*% log(yes) + (1 - items) %*% log1p(-yes)) * rep(dnorm(grid), each = 6000)
  expect_near(fit$scores, posterior %*% grid / rowSums(posterior), 0.12)
})

test_that("an indefinite polychoric matrix has a way forward", {
  withr::local_seed(4)
  items <- (0.8 * matrix(rnorm(270), 90)[, rep(1:3, each = 6)] + 0.6 * rnorm(1620) > 0.9) + 0
  error <- expect_fault(mv_fa(items, 3, cor = "polychoric"), "indefinite", "minres")
  expect_no_match(conditionMessage(error), "\"em\"")
  fit <- quietly(mv_fa(items, 3, cor = "polychoric", method = "minres", scores = "regression"))
  expect_true(all(is.finite(fit$scores)))
})

test_that("held-out figures on noise are those of chance", {
  withr::local_seed(6)
  accuracy <- replicate(30, {
    fit <- mv_lda(rows_of(60, diag(25)), gl(2, 30), weights = round(1000 * rlnorm(60, 0, 0.3)))
    unlist(summary(fit)[c("accuracy", "fitted_accuracy")])
  })
  expect_near(mean(accuracy[1, ]), 0.5, 0.06)
  expect_gt(mean(accuracy[2, ]), 0.75)

  ridge <- replicate(
    8, mv_cca(matrix(rnorm(1500), 30), matrix(rnorm(1200), 30), ridge = "cv"), FALSE
  )
  expect_near(mean(vapply(ridge, function(fit) generics::glance(fit)$cor, 0)), 0, 0.25)
  expect_match(printed(ridge[[1]]), "held-out rows, where chance gives 0")
  x <- rows_of(300, model)
  fit <- mv_cca(x[, 1:2], x[, 3:8], ridge = 0.01)
  expect_near(summary(fit)$cor[1], fit$cor[1], 0.04)

  share <- function(fit) sum(fit$sdev[1:2]^2) / sum(fit$sdev^2)
  x <- rows_of(1000, model)
  expect_near(share(mv_pca(with_gaps(x, 0.3), rank. = 2, use = "impute")), share(prcomp(x)), 0.03)
  expect_named(mv_importance(mv_pca(x, scale. = TRUE))[-(1:3)], c("PC1", "PC2"))
})

test_that("leaving out a weighted row equals refitting without it", {
  x <- as.matrix(iris[1:4])
  weights <- rep_len(c(1, 4, 9), 150)
  found <- mv_lda(x, iris$Species, rep(1 / 3, 3), CV = TRUE, weights = weights)$posterior
  for (i in c(71, 84, 135)) {
    w <- (weights / mean(weights))[-i]
    means <- rowsum(w * x[-i, ], iris$Species[-i]) / c(rowsum(w, iris$Species[-i]))
    within <- crossprod(sqrt(w) * (x[-i, ] - means[iris$Species[-i], ])) / (sum(w) - 3)
    density <- exp(-mahalanobis(means, x[i, ], within) / 2)
    expect_near(found[i, ], density / sum(density))
  }
})

test_that("clean new rows raise about the stated share of alarms", {
  withr::local_seed(7)
  for (shape in list(c(100, 24), c(40, 100))) {
    flagged <- replicate(15, {
      x <- planted(shape[1] + 200, shape[2], seed = sample(1e6, 1))
      fit <- mv_pca(x[seq_len(shape[1]), ], scale. = TRUE, rank. = 4)
      mean(mv_outliers(fit, data = x[-seq_len(shape[1]), ])$outlier)
    })
    expect_near(mean(flagged), 0.055, 0.04)
  }
})

test_that("a row's held-out distances are those to the components of the others", {
  x <- planted(30, 6)
  turned <- svd(x)
  found <- cpp_held_out_distances((x %*% turned$v)^2, turned$d^2, rep(1, 30), 3L)
  for (i in c(1, 17)) {
    others <- svd(x[-i, ])
    inside <- drop(x[i, ] %*% others$v[, 1:3])^2
    expect_near(found[i, ], c(sum(inside / others$d[1:3]^2), sum(x[i, ]^2) - sum(inside)), 1e-4)
  }
})

test_that("one cloud is one cluster, and real groups are not", {
  withr::local_seed(8)
  noise <- function(p) matrix(rnorm(300 * p), 300)
  clouds <- list(noise(2), noise(3) %*% diag(c(9, 1, 1)), exp(noise(3)), round(noise(4)), noise(40))
  for (cloud in clouds) expect_identical(quietly(mv_choose_k(cloud, 1:4))$recommended, 1L)
  expect_match(printed(mv_choose_k(noise(2), 2:3)), "one\\s+cloud")
  expect_identical(mv_choose_k(dist(noise(2)), method = "average")$recommended, 1L)
  groups <- noise(2) + 7 * diag(3)[rep(1:3, 100), 1:2]
  expect_identical(mv_choose_k(groups)$recommended, 3L)
  expect_identical(mv_choose_k(dist(groups), method = "average")$recommended, 3L)
  expect_identical(mv_choose_k(faithful, scale. = TRUE)$recommended, 2L)
  tied <- mv_choose_k(groups, 2:4)
  tied$table$silhouette <- c(0.5, 0.51, 0.3)
  expect_match(printed(tied), "nearly\\s+as\\s+wide\\s+with\\s+2")
})

test_that("parallel analysis repeats, and says when the call is close", {
  near <- `diag<-`(
    tcrossprod(cbind(kronecker(diag(2), matrix(0.6, 5)), 0.45 * c(1, 1, 0, 0, 0))), 1
  )
  choice <- mv_retain(covmat = near, n.obs = 200, model = "factors")
  expect_identical(mv_retain(covmat = near, n.obs = 200, model = "factors"), choice)
  expect_match(choice$reason, "close")
  expect_false(mv_retain(covmat = model, n.obs = 500)$close)
  withr::local_seed(9)
  skewed <- replicate(30, mv_retain(exp(1.5 * matrix(rnorm(600), 60)))$recommended > 0)
  expect_lte(sum(skewed), 4)
})

test_that("descriptives take counts and weights", {
  counts <- rep_len(c(2, 1, 0, 5), 153)
  expect_equal(
    mv_describe(airquality[1:4], c(0.1, 0.33), IQR = TRUE, counts = counts),
    mv_describe(airquality[rep(1:153, counts), 1:4], c(0.1, 0.33), IQR = TRUE)
  )
  weights <- mtcars$wt
  found <- mv_describe(mtcars[1], weights = 1000 * weights)
  expect_equal(c(found$n, found$mean), c(32, weighted.mean(mtcars$mpg, weights)))
  expect_equal(
    found$se, sqrt(32 / 31 * sum((weights * (mtcars$mpg - found$mean))^2)) / sum(weights)
  )
})

test_that("there is no adjusted test on rows that are worth too few", {
  withr::local_seed(6)
  tiny <- mv_adequacy(data.frame(a = 1:5, b = c(1, 2, 3, 5, 4)), cor = "spearman")
  expect_identical(tiny$bartlett[["p.value"]], NA_real_)
  expect_match(tiny$lacking, "there are 5$")
  x <- rows_of(400, diag(6))
  dominant <- c(1000, rep(1, 399))
  expect_match(mv_adequacy(x, weights = dominant)$lacking, "worth 1$")
  expect_null(summary(mv_cca(x[, 1:3], x[, 4:6], weights = dominant))$tests)
})

test_that("nearly equal weights give nearly the classical p-values, large ones too", {
  withr::local_seed(7)
  for (sample in 1:10) {
    x <- rows_of(1000, diag(4))
    p <- function(...) summary(mv_cca(x[, 1:2], x[, 3:4], ...))$tests$p.value
    expect_near(p(weights = 1 + runif(1000) / 1000), p(), 0.1)
  }
})

test_that("printed sentences hold under ranks and weights", {
  twins <- data.frame(mtcars[c("mpg", "hp", "wt")], log_hp = log(mtcars$hp))
  expect_match(mv_adequacy(twins, cor = "spearman")$dependencies, "^The order of `hp` and `log_hp`")
  weighted <- mv_lda(Species ~ ., iris, weights = rep(c(1, 5, 20), each = 50))
  expect_output(print(summary(weighted)), "weight +prior.*by\\s+weight")
  expect_output(print(mv_lda(Species ~ ., iris, counts = rep(2, 150))), "rows +prior")
  expect_silent(mv_pca(apply(rows_of(500, diag(3)), 2, rank)))
})

test_that("an overwhelming adjusted statistic is finite", {
  expect_silent(found <- mv_adequacy(na.omit(mv_example("personality")), cor = "spearman"))
  expect_true(is.finite(found$bartlett[["statistic"]]) && found$bartlett[["p.value"]] < 1e-100)
})
