# Time, and memory beyond input and result, at a usual size and at ten times the rows:
#
#   Rscript inst/bench/growth.R [results.csv]
library(loadstone)
options(cli.progress_show_after = Inf)
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])
source(file.path(dirname(script), "harness.R"))

# Copies of the rows, each moved a little so that none repeats.
enlarged <- function(x, times) {
  rows <- rep(seq_len(nrow(x)), times)
  vapply(
    seq_len(ncol(x)), function(j) x[rows, j] + runif(length(rows), -0.1, 0.1), numeric(length(rows))
  )
}

tall <- function() synthetic(1e6, 50)
houses <- function() scale(king_county())
jobs <- list(
  "PCA, 50 columns" = list(tall, function(x) mv_pca(x, scale. = TRUE)),
  "LDA, 50 columns, 10 groups" = list(tall, function(x) mv_lda(x, groups[seq_len(nrow(x))])),
  "k-means, 20 columns, k = 20" = list(
    function() synthetic(1e6, 20), function(x) mv_kmeans(x, 20, nstart = 1)
  ),
  "Ward, King County" = list(houses, function(x) mv_hclust(x, "ward")),
  "Single linkage, King County" = list(houses, function(x) mv_hclust(x, "single")),
  "Average linkage, King County" = list(
    function() houses()[1:2161, ], function(x) mv_hclust(x, "average")
  )
)
groups <- gl(10, 1, 1e7)

results <- do.call(rbind, Map(function(job, name) {
  do.call(rbind, lapply(c(1, 10), function(times) {
    x <- enlarged(job[[1]](), times)
    run <- function() job[[2]](x)
    megabytes <- extra_megabytes(run)
    gc()
    data.frame(
      job = name, rows = nrow(x), seconds = round(system.time(run())[[3]], 3),
      megabytes = round(megabytes)
    )
  }))
}, jobs, names(jobs)))
print(results, row.names = FALSE)
if (length(commandArgs(TRUE)) > 0) write.csv(results, commandArgs(TRUE)[1], row.names = FALSE)
