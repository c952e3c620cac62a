# Times loadstone beside its peers:
#
#   Rscript inst/bench/run.R [pattern] [results.csv]
#
# `pattern` chooses jobs by name; "main" and "more" are two sets of them. A peer that is not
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
main <- c(
  "PCA, (King County|1e6 x 50|1e5 x 500|500 x 20,000|4,000 x 2,000)$", "^Top", "Correlation, 1e6",
  "factors, (p = 15,|p = 100|p = 500|200 x)", "1,000 x 20$", "(CCA|LDA), 1e6", "k = 20$",
  "King County(, 100 draws)?$", "50 x 7"
)
more <- c(
  "with a test", "^(MCA|FAMD|CA|MCD|Robust|Profiles|PCR|PLS|QDA|Retention|Exact)", "k = 2[05][06]$",
  "5,000 x (2,000|\\(1,000)", "20,000 x 200$", "dummies", "linkage, 1e5", "Choosing k, 1e6"
)
pattern <- c(arguments, "")[1]
patterns <- switch(pattern, main = main, more = more, pattern)
jobs <- jobs[grepl(paste(patterns, collapse = "|"), names(jobs))]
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
