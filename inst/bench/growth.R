# Time, and memory beyond input and result, at a usual size and at ten times the rows:
#
#   Rscript inst/bench/growth.R [results.csv]
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])
# glibc otherwise keeps freed memory, which a later call could reuse unseen.
if (!nzchar(Sys.getenv("MALLOC_MMAP_THRESHOLD_"))) {
  Sys.setenv(MALLOC_MMAP_THRESHOLD_ = 131072)
  quit(status = system2(file.path(R.home("bin"), "Rscript"), shQuote(c(script, commandArgs(TRUE)))))
}
library(loadstone)
options(cli.progress_show_after = Inf)
source(file.path(dirname(script), "harness.R"))

# Seconds, and megabytes beyond the input and the result, from Linux's high-water mark.
measure <- function(run) {
  status <- function(field) {
    as.double(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024
  }
  gc()
  writeLines("5", "/proc/self/clear_refs")
  before <- status("VmRSS")
  seconds <- system.time(result <- run())[[3]]
  megabytes <- status("VmHWM") - before - as.double(object.size(result)) / 2^20
  rm(result)
  # Memory that the machine has never touched is slow, so a quick job is timed again.
  if (seconds < 8) seconds <- min(seconds, system.time(run())[[3]])
  data.frame(seconds = round(seconds, 3), megabytes = round(megabytes))
}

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
  "LDA, 50 columns, 10 groups" = list(tall, function(x) mv_lda(x, groups[[as.character(nrow(x))]])),
  "k-means, 20 columns, k = 20" = list(
    function() synthetic(1e6, 20), function(x) mv_kmeans(x, 20, nstart = 1)
  ),
  "Ward, King County" = list(houses, function(x) mv_hclust(x, "ward")),
  "Single linkage, King County" = list(houses, function(x) mv_hclust(x, "single")),
  "Average linkage, King County" = list(
    function() houses()[1:2161, ], function(x) mv_hclust(x, "average")
  )
)
groups <- list("1000000" = gl(10, 1, 1e6), "10000000" = gl(10, 1, 1e7))

results <- do.call(rbind, Map(function(job, name) {
  do.call(rbind, lapply(c(1, 10), function(times) {
    x <- enlarged(job[[1]](), times)
    data.frame(job = name, rows = nrow(x), measure(function() job[[2]](x)))
  }))
}, jobs, names(jobs)))
print(results, row.names = FALSE)
if (length(commandArgs(TRUE)) > 0) write.csv(results, commandArgs(TRUE)[1], row.names = FALSE)
