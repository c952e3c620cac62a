#' Instruction set and threads in use
#'
#' The kernels are compiled for several instruction sets, and the fastest that the CPU has is chosen
#' when the package loads. Set the environment variable `LOADSTONE_SIMD` to `baseline`, `avx2` or
#' `avx512` beforehand to choose a lower one. Arm has only the baseline, which there is NEON.
#'
#' Each call uses up to `getOption("loadstone.threads")` threads, or else
#' what [parallelly::availableCores()] allots at that time, or one in a forked worker such as
#' `mclapply()` makes, or two at most under `R CMD check`. Small jobs use one, and threads share a
#' fixed allowance of memory. Results are the same to the bit for any number of threads, and agree
#' to rounding error between instruction sets.
#'
#' @return A list of class `"mv_info"` with `simd`, `simd_available`, `threads` and `version`.
#' @examples
#' mv_info()
#' @export
mv_info <- function() {
  info <- list(
    simd = cpp_simd(), simd_available = cpp_available_simd(), threads = thread_count(),
    version = getNamespaceVersion("loadstone")[[1]]
  )
  structure(info, class = "mv_info")
}

#' @export
print.mv_info <- function(x, ...) {
  cat(
    "loadstone ", x$version, "\nInstruction set: ", x$simd, " (available: ",
    paste(x$simd_available, collapse = ", "), ")\nThreads: ", x$threads, "\n",
    sep = ""
  )
  invisible(x)
}

machine <- new.env(parent = emptyenv())

# The C++ core calls this when a job is large enough to share out.
thread_count <- function(useful = Inf) {
  chosen <- getOption("loadstone.threads")
  if (!is.null(chosen)) chosen <- check_count(chosen, "options(loadstone.threads)", 1, 1024)
  as.integer(min(chosen %||% allotted_cores(), useful))
}

# What a script or a scheduler sets to change the allotment.
allotment_options <- c(
  "mc.cores", paste0("parallelly.availableCores.", c("custom", "methods", "omit", "system"))
)
allotment_variables <- c(
  "_R_CHECK_LIMIT_CORES_", "SLURM_CPUS_PER_TASK", "NSLOTS", "NCPUS", "PBS_NUM_PPN",
  "LSB_DJOB_NUMPROC", "_R_CHECK_PACKAGE_NAME_"
)

# Asking takes milliseconds, so an answer stands while those settings do, and for a second at most.
allotted_cores <- function() {
  settings <- list(
    lapply(allotment_options, getOption), Sys.getenv(allotment_variables), Sys.getpid(),
    floor(proc.time()[[3]])
  )
  if (!identical(settings, machine$settings)) {
    machine$cores <- if (parallelly::isForkedChild()) 1L else parallelly::availableCores()
    if (nzchar(Sys.getenv("_R_CHECK_PACKAGE_NAME_"))) machine$cores <- min(machine$cores, 2L)
    machine$settings <- settings
  }
  machine$cores
}

use_simd <- function(wanted) {
  levels <- c("baseline", "avx2", "avx512")
  if (nzchar(wanted) && !tolower(wanted) %in% levels) {
    warn(
      "simd", paste0("Ignoring LOADSTONE_SIMD, which must be ", enumerate(levels, last = "or"), ".")
    )
  }
  cpp_use_simd(min(match(tolower(wanted), levels, length(levels)), length(cpp_available_simd())))
}

.onLoad <- function(libname, pkgname) use_simd(Sys.getenv("LOADSTONE_SIMD"))
