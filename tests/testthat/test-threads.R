tall <- planted(40000, 30, 4)
wide <- planted(120, 4000, 4)

threaded_jobs <- function() {
  list(
    tall = mv_pca(tall, scale. = TRUE)[c("sdev", "x")],
    wide = mv_pca(wide)[c("sdev", "x")],
    square = mv_pca(wide[, 1:120] %*% wide[, 1:400], rank. = 3)[c("sdev", "rotation")],
    singular = mv_pca(cbind(tall, sum = tall[, 1] + tall[, 2]))$sdev,
    fa = mv_fa(tall, 4, scores = "Bartlett")[c("loadings", "scores")],
    trees = lapply(
      c("ward", "single", "average"), function(method) mv_hclust(tall[1:3000, 1:6], method)[1:3]
    ),
    kmeans = withr::with_seed(
      1,
      lapply(
        list(1:9000, c(1:40000, 1:9000)),
        function(rows) mv_kmeans(tall[rows, 1:5], 6, nstart = 2)$centers
      )
    ),
    lda = mv_lda(tall[, -1], tall[, 1] > 0, CV = TRUE)$posterior,
    rotation = mv_rotate(t(wide[1:6, ]))$rotmat,
    mixed = mv_famd(data.frame(tall[, 1:9], tall[, 10:30] > 1), weights = tall[, 1]^2)[c(1, 5)],
    cca = mv_cca(tall[, 1:14], tall[, 15:30])[c("cor", "xscores")]
  )
}

# Their stopping rules may fall differently under another instruction set.
iterative_jobs <- function() {
  withr::local_seed(1)
  large <- planted(900, 700, 4)
  gappy <- replace(tall[1:20000, 1:12], seq(1, 2e5, 97), NA)
  ratings <- round(gappy[1:3000, ] / 3)
  pair <- mv_cca(tall[1:150, 1:15], tall[1:150, 16:30], permutations = 2000)
  sparse <- if (requireNamespace("Matrix", quietly = TRUE)) Matrix::rsparsematrix(3e4, 300, 0.05)
  list(
    eigen = mv_pca(large)[c("sdev", "rotation")], few = mv_pca(large, rank. = 3)$rotation,
    ill = mv_pca(large %*% diag(0.98^(1:700)))$sdev,
    cca = mv_cca(large[, 1:300], large[, 301:600])$xcoef,
    truncated = mv_pca(large, rank. = 4, truncate = TRUE)$x,
    sparse = if (!is.null(sparse)) mv_pca(sparse, rank. = 2)$x,
    em = mv_cor(gappy, use = "em"), impute = mv_pca(gappy, rank. = 2, use = "impute")$sdev,
    pairs = lapply(
      c("pearson", "spearman", "kendall", "polychoric"), mv_cor, x = ratings, y = NULL, use = "pair"
    ),
    permuted = pair$permutation,
    intervals = quietly(confint(pair, data = tall[1:150, ], draws = 300)),
    ridge = mv_cca(large[1:200, 1:60], large[1:200, 61:120], ridge = "cv")$ridge,
    retain = mv_retain(large[, 1:80], draws = 20)$eigenvalues, describe = mv_describe(tall),
    redrawn = mv_fa(
      ratings[1:400, 1:6], 1, cor = "poly", use = "pair", scores = "reg", draws = 50
    )[c("PVAL", "scores")],
    silhouettes = mv_choose_k(tall[1:1500, ], 2:3)$table,
    by_products = mv_hclust(large, "ward")[1:3],
    by_lists = withr::with_options(
      list(loadstone.max_gb = 0.002), mv_hclust(tall[1:2500, 1:6], "average")[1:3]
    ),
    centres = mv_kmeans(tall[1:4000, ], 50, nstart = 1)$centers,
    robust = mv_outliers(tall[1:6000, 1:8])$severity,
    qda = mv_qda(tall[, -1], tall[, 1] > 0, CV = TRUE)$posterior,
    pls = mv_pls(tall[, -1], 3, y = tall[, 1])$cv
  )
}

test_that("results have the same bits for any number of threads", {
  run <- function(threads) {
    withr::with_options(list(loadstone.threads = threads), c(threaded_jobs(), iterative_jobs()))
  }
  alone <- run(1)
  # CRAN allows a check two threads.
  for (threads in c(2, if (identical(Sys.getenv("NOT_CRAN"), "true")) 5)) {
    expect_identical(run(threads), alone)
  }
})

test_that("cross-products that threads share are right, with weights too", {
  x <- planted(2500, 530)
  weights <- rep_len(1:4, 2500)
  expect_near(mv_cor(x), cor(x), 1e-13)
  expect_near(mv_cor(x, weights = weights), cov.wt(x, weights, cor = TRUE)$cor, 1e-13)
  expect_near(mv_adequacy(x)$bartlett[[1]] / -bartlett_rows(2500, 530), determinant(cor(x))$modulus)
})

test_that("the thread count follows the allotment at the time of the call", {
  withr::local_options(loadstone.threads = NULL, mc.cores = NULL)
  withr::local_envvar("_R_CHECK_PACKAGE_NAME_" = NA)
  expect_identical(mv_info()$threads, as.integer(parallelly::availableCores()))
  withr::local_options(mc.cores = 1)
  expect_identical(mv_info()$threads, 1L)
})

test_that("R CMD check gets two threads on a machine with more", {
  withr::local_options(
    loadstone.threads = NULL, parallelly.availableCores.methods = "custom",
    parallelly.availableCores.custom = function() 8L
  )
  withr::local_envvar("_R_CHECK_PACKAGE_NAME_" = NA, "_R_CHECK_LIMIT_CORES_" = NA)
  expect_identical(mv_info()$threads, 8L)
  withr::local_envvar("_R_CHECK_PACKAGE_NAME_" = "loadstone")
  expect_identical(mv_info()$threads, 2L)
})

test_that("the instruction sets agree", {
  info <- mv_info()
  withr::defer(use_simd(info$simd))
  truth <- threaded_jobs()
  for (simd in info$simd_available) {
    use_simd(simd)
    expect_identical(mv_info()$simd, simd)
    expect_equal(threaded_jobs(), truth, tolerance = 1e-8)
  }
})
