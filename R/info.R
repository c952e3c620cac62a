#' Instruction set and threads in use
#'
#' The kernels are compiled for several instruction sets, and the fastest that the CPU has is chosen
#' when the package loads. Set the environment variable `LOADSTONE_SIMD` to `baseline`, `avx2` or
#' `avx512` beforehand to choose a lower one. Windows and Arm have only the baseline.
#'
#' Each call uses up to `getOption("loadstone.threads")` threads, or else
#' [parallelly::availableCores()]. Small jobs use one. Results are the same to the bit for any
#' number of threads, and agree to rounding error between instruction sets.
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
thread_count <- function() {
  chosen <- getOption("loadstone.threads")
  if (!is.null(chosen)) {
    return(check_count(chosen, "options(loadstone.threads)", 1, 1024))
  }
  if (is.null(machine$cores)) machine$cores <- as.integer(parallelly::availableCores())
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
