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
    cca = mv_cca(tall[, 1:14], tall[, 15:30])[c("cor", "xscores")]
  )
}

test_that("results have the same bits for any number of threads", {
  alone <- withr::with_options(list(loadstone.threads = 1), threaded_jobs())
  for (threads in 2:3) {
    expect_identical(withr::with_options(list(loadstone.threads = threads), threaded_jobs()), alone)
  }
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

test_that("products are right for every remainder of a tile", {
  for (n in c(2:50, 97, 113, 1025)) {
    x <- planted(n, 1 + n %% 19)
    weights <- unname(planted(ncol(x), 1 + n %% 11))
    expect_near(project_rows(read_columns(x), FALSE, weights), x %*% weights)
    expect_near(mv_cor(x), cor(x))
  }
})

test_that("mv_info() reports the settings", {
  asked <- Sys.getenv("LOADSTONE_SIMD")
  available <- mv_info()$simd_available
  expect_identical(mv_info()$simd, if (asked %in% available) asked else rev(available)[1])
  withr::local_options(loadstone.threads = 3)
  expect_match(printed(mv_info()), "Threads: 3")
  withr::local_options(loadstone.threads = "many")
  expect_fault(mv_pca(tall), "argument", "loadstone.threads")
})
