# Checks too slow or large for every run. They need about 12 GB of memory, and the last a
# Unix shell:
#
#   Rscript tools/stress.R [cells] [torture] [interrupts]
if (!nzchar(Sys.getenv("LOADSTONE_INSTALLED"))) {
  source("tools/setup.R")
  install_loadstone()
}
library(loadstone)

# More than 2^31 cells: copies of a small table have its correlations.
cells <- function() {
  set.seed(1)
  small <- matrix(sample(100L, 1000 * 22, TRUE), 1000)
  x <- matrix(0L, 1e8, 22)
  for (j in 1:22) x[, j] <- small[, j]
  fit <- mv_pca(x, scale. = TRUE, rank. = 1)
  stopifnot(length(x) > 2^31, all.equal(fit$sdev, prcomp(small, scale. = TRUE)$sdev, 1e-10))
  stopifnot(all.equal(fit$x[1e8 - 999:0, ], drop(predict(fit, small))))
}

# A collection at every allocation exposes an R object that C++ left unprotected.
torture <- function() {
  x <- as.matrix(mtcars[1:12, c(1, 3:6)])
  sparse <- Matrix::Matrix(x, sparse = TRUE)
  run <- function() {
    set.seed(1)
    list(
      confint(mv_pca(x), draws = 10), mv_pca(sparse, rank. = 2),
      mv_pca(replace(x, 2, NA), rank. = 1, use = "impute"),
      suppressWarnings(mv_fa(x, 2, scores = "regression")),
      mv_cca(x[, 1:2], x[, 3:5], permutations = 5),
      mv_cca(x[, 1:2], x[, 3:5], ridge = 1), mv_hclust(x), mv_hclust(dist(x)),
      predict(mv_kmeans(x, 2), x),
      predict(mv_lda(x, gl(2, 6)), x), mv_lda(x, gl(2, 6), CV = TRUE), mv_describe(x),
      mv_cor(x, use = "em")
    )
  }
  truth <- run()
  gctorture2(5)
  on.exit(gctorture2(0))
  stopifnot(identical(run(), truth))
}

# The seconds from Ctrl-C to the prompt, at several moments of each long job.
interrupts <- function() {
  jobs <- alist(
    pca = mv_pca(square), truncated = mv_pca(square, rank. = 60, truncate = TRUE),
    factors = mv_fa(square[, 1:900], 40), rotation = mv_rotate(square[, 1:100], "geomin"),
    ward = mv_hclust(tall, "ward"), single = mv_hclust(tall, "single"),
    average = mv_hclust(tall[1:20000, ], "average"),
    centroid = mv_hclust(tall[1:20000, ], "centroid"),
    kmeans = mv_kmeans(tall, 100), bootstrap = confint(mv_pca(tall)),
    em = mv_cor(replace(square[, 1:400], seq(1, 1.2e6, 7), NA), use = "em"),
    spearman = mv_cor(long, method = "spearman"), kendall = mv_cor(long, method = "kendall"),
    describe = mv_describe(long), long_single = mv_hclust(long, "single"),
    long_ward = mv_hclust(long, "ward"), long_kmeans = mv_kmeans(long, 10),
    cca = mv_cca(square[, 1:1400], square[, 1401:2800]), adequacy = mv_adequacy(square[, 1:2900]),
    lda = mv_lda(square[, 1:2000], rep(1:500, 6)), few = mv_pca(covmat = large, rank. = 5)
  )
  square <- matrix(rnorm(9e6), 3000)
  long <- matrix(runif(4e7), ncol = 2)
  large <- tcrossprod(matrix(rnorm(3e5), 6000)) + diag(6000)
  tall <- matrix(rnorm(4e6), 2e5)
  options(cli.progress_show_after = Inf)
  here <- environment()
  delays <- sapply(jobs, function(job) {
    vapply(c(0.4, 1.4, 2.7, 4.5), function(after) {
      system(sprintf("(sleep %g; kill -INT %d)", after, Sys.getpid()), wait = FALSE)
      system.time(tryCatch(repeat eval(job, here), interrupt = identity), FALSE)[[3]] - after
    }, 0)
  })
  print(round(apply(delays, 2, max), 2))
  stopifnot(delays < 1)
}

checks <- list(cells = cells, torture = torture, interrupts = interrupts)
for (name in if (length(commandArgs(TRUE)) > 0) commandArgs(TRUE) else names(checks)) {
  checks[[name]]()
  cat(name, "passed\n")
}
