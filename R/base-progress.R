# A progress bar for work in C++ that turns out to be long.

with_progress <- function(label, code) {
  if (!is.null(machine$job)) {
    return(code)
  }
  machine$job <- list(label = label)
  cpp_reset_progress()
  on.exit({
    if (!is.null(machine$job$bar)) cli::cli_progress_done(machine$job$bar)
    machine$job <- NULL
  })
  code
}

# The core calls this about 20 times a second, so a quick job never reads the clock.
show_progress <- function(share) {
  job <- machine$job
  if (is.null(job) || isTRUE(getOption("knitr.in.progress"))) {
    return()
  }
  job$start <- job$start %||% proc.time()[[3]]
  if (proc.time()[[3]] - job$start >= getOption("cli.progress_show_after", 2)) {
    fresh <- is.null(job$bar)
    if (fresh) {
      # The wait is over, so cli must not begin its own.
      rlang::local_options(cli.progress_show_after = 0)
      job$bar <- cli::cli_progress_bar(job$label, total = 100, current = FALSE, .auto_close = FALSE)
    }
    cli::cli_progress_update(id = job$bar, set = min(round(100 * share), 99), force = fresh)
  }
  machine$job <- job
}
