# PCA of a Parquet data set of 1e8 x 20 beside a plain scan of the same files, with the peak memory:
#
#   Rscript inst/bench/parquet.R FOLDER [results.csv]
#
# A first run only writes the data set, 50 copies of one file of 2e6 rows (about 4 GB).
library(loadstone)
options(cli.progress_show_after = Inf)
arguments <- commandArgs(TRUE)
files <- file.path(arguments[1], sprintf("part-%02d.parquet", 1:50))
answer <- file.path(arguments[1], "answer.rds")

if (!file.exists(answer)) {
  dir.create(arguments[1], showWarnings = FALSE)
  set.seed(1)
  x <- round(matrix(rnorm(4e7), 2e6) + matrix(rnorm(1e7), 2e6) %*% matrix(rnorm(100), 5), 3)
  arrow::write_parquet(as.data.frame(x), files[1], chunk_size = 131072)
  file.copy(files[1], files[-1])
  saveRDS(prcomp(x, scale. = TRUE, retx = FALSE)$sdev, answer)
  quit()
}

dataset <- arrow::open_dataset(files)
scan <- function() {
  reader <- arrow::Scanner$create(dataset)$ToRecordBatchReader()
  batches <- 0
  while (!is.null(
    reader$read_next_batch()
  )) {
    if ((batches <- batches + 1) %% 16 == 0) gc(full = FALSE)
  }
}
seconds <- function(code) system.time(code)[["elapsed"]]
first <- seconds(fit <- mv_pca(dataset, scale. = TRUE))
peak <- as.double(
  gsub("\\D", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE))
) / 1024
times <- replicate(2, c(scan = seconds(scan()), pca = seconds(mv_pca(dataset, scale. = TRUE))))

results <- data.frame(
  rows = fit$n.obs, pca_seconds = min(first, times["pca", ]), scan_seconds = min(times["scan", ]),
  peak_megabytes = round(peak), error = signif(max(abs(fit$sdev / readRDS(answer) - 1)), 2)
)
print(results)
if (length(arguments) > 1) write.csv(results, arguments[2], row.names = FALSE)
