# Installs what is missing, builds the package and runs the tests under each instruction set that
# this CPU has, or the one that LOADSTONE_SIMD names. Tests that compare with a package that is not
# installed are skipped.
#
#   Rscript tools/test.R [pattern of test files]
source("tools/setup.R")
install_loadstone(c("testthat", "withr", "callr"))

run_suite <- function(filter) {
  results <- as.data.frame(testthat::test_dir(
    "tests/testthat", filter,
    reporter = "check", package = "loadstone", load_package = "installed", stop_on_failure = FALSE
  ))
  failed <- results$failed > 0 | results$error
  skipped <- results$skipped & !failed
  c(passed = sum(!failed & !skipped), failed = sum(failed), skipped = sum(skipped))
}

filter <- if (length(commandArgs(TRUE)) > 0) commandArgs(TRUE)[1]
counts <- 0
info <- loadstone::mv_info()
for (simd in if (nzchar(Sys.getenv("LOADSTONE_SIMD"))) info$simd else info$simd_available) {
  cat("Instruction set:", simd, "\n")
  settings <- c(LOADSTONE_SIMD = simd, NOT_CRAN = "true")
  counts <- counts + callr::r(run_suite, list(filter), env = settings, show = TRUE)
}
cat(paste(counts, names(counts), collapse = ", "), "\n", sep = "")
quit(status = as.integer(counts[["failed"]] > 0 || counts[["passed"]] == 0))
