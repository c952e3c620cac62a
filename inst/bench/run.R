# Times loadstone beside its peers:
#
#   Rscript inst/bench/run.R [pattern] [results.csv]
#
# `pattern` chooses jobs by name, and "wide" those with 100 columns or more. A peer that is not
# installed shows as NA. LOADSTONE_PYTHON names a Python with scikit-learn, SciPy and faiss, and
# LOADSTONE_NO_PEERS=1 times only loadstone. Run nothing else meanwhile.
if (file.exists("tools/setup.R") && !nzchar(Sys.getenv("LOADSTONE_INSTALLED"))) {
  source("tools/setup.R")
  install_loadstone()
}
library(loadstone)
options(cli.progress_show_after = Inf)
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])
for (file in list.files(dirname(script), "^(harness|jobs-.*)\\.R$", full.names = TRUE)) source(file)

arguments <- commandArgs(trailingOnly = TRUE)
jobs <- do.call(c, unname(mget(ls(pattern = "_jobs$"))))
wide <- "x \\(?([0-9]+,000|[1-9][0-9]{2})\\b|p = 500"
pattern <- c(arguments, "")[1]
jobs <- jobs[grepl(if (pattern == "wide") wide else pattern, names(jobs))]
print(mv_info())
cat("BLAS:", blas, "\nTimes are in seconds: ours, then the peer's.\n\n")

about <- "/proc/cpuinfo"
cpu <- if (file.exists(about)) grep("model name", readLines(about), value = TRUE)
setting <- data.frame(
  simd = mv_info()$simd, threads = mv_info()$threads, blas = blas,
  cpu = sub(".*: ", "", c(cpu, "unknown")[1]), r = as.character(getRversion())
)

results <- NULL
for (name in names(jobs)) {
  rows <- cbind(job = name, jobs[[name]]())
  verdict <- ifelse(is.na(rows$ratio), "no peer", ifelse(rows$ratio >= rows$target, "met", "SHORT"))
  quality <- sprintf("  quality %.7g, peer %.7g", rows$quality, rows$peer_quality)
  cat(sep = "", sprintf(
    "%-50s %9.3g  %-18s %9.3g %7.1fx of %gx %s%s\n", rows$job, rows$ours, rows$peer, rows$theirs,
    rows$ratio, rows$target, verdict, ifelse(is.na(rows$quality), "", quality)
  ))
  rows[c("ours", "theirs", "ratio")] <- signif(rows[c("ours", "theirs", "ratio")], 4)
  results <- rbind(results, cbind(rows, setting))
  if (length(arguments) > 1) write.csv(results, arguments[2], row.names = FALSE)
}
