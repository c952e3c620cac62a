# Interrupts, forks and memory. These use other processes, and say nothing about speed.
skip_on_os("windows")
skip_on_cran()
skip_if(nzchar(Sys.getenv("ASAN_OPTIONS")), "a new process lacks the sanitizer's runtime")
skip_if_not_installed("callr")

test_that("an interrupt stops a job that would run for hours, and R goes on", {
  ready <- withr::local_tempfile()
  child <- callr::r_bg(function(ready) {
    options(loadstone.threads = 2)
    x <- as.matrix(datasets::mtcars)[rep(1:32, 2000), ]
    started <- function() file.create(ready)
    stopped <- tryCatch(
      loadstone::mv_cca(x[, 1:5], x[, 6:11], permutations = 1e7 * started()),
      interrupt = function(condition) "interrupted"
    )
    list(stopped, loadstone::mv_pca(x)$sdev)
  }, list(ready))
  withr::defer(child$kill())
  while (!file.exists(ready) && child$is_alive()) Sys.sleep(0.05)
  Sys.sleep(0.3)
  child$interrupt()
  child$wait(60000)
  expect_equal(child$get_result(), list("interrupted", prcomp(mtcars[rep(1:32, 2000), ])$sdev))
})

test_that("a long job shows its progress", {
  withr::local_options(cli.progress_show_after = 0, cli.dynamic = FALSE)
  x <- planted(3000, 6)
  # The core reports only now and then, so a quick machine needs several jobs to be heard once.
  for (i in 1:5000) {
    shown <- capture_messages(mv_cca(x[, 1:3], x[, 4:6], permutations = 2000))
    if (length(shown) > 0) break
  }
  expect_match(shown, "Permuting", all = FALSE)
  expect_null(machine$job)
})

test_that("forked workers can use threads after their parent has", {
  withr::local_options(loadstone.threads = 2)
  x <- planted(40000, 30)
  truth <- mv_pca(x)$sdev
  expect_identical(
    parallel::mclapply(1:2, function(i) mv_pca(x)$sdev, mc.cores = 2), list(truth, truth)
  )
})

test_that("a forked worker takes one thread, unless it is told otherwise", {
  withr::local_options(loadstone.threads = NULL)
  mv_info()
  workers <- parallel::mclapply(1:2, function(i) mv_info()$threads, mc.cores = 2)
  expect_identical(workers, list(1L, 1L))
})

test_that("Ctrl-C is an interrupt wherever it lands, and never an error", {
  child <- callr::r_bg(function() {
    x <- matrix(stats::runif(4e5), ncol = 2)
    invisible(loadstone::mv_kmeans(x, 2))
    vapply(1:12, function(i) {
      tryCatch(
        {
          cat("ready\n")
          flush(stdout())
          repeat loadstone::mv_kmeans(x, 10)
        },
        interrupt = function(condition) "interrupt",
        error = conditionMessage
      )
    }, "")
  })
  withr::defer(child$kill())
  while (child$is_alive()) {
    child$poll_io(1000)
    if (length(child$read_output_lines()) == 0) next
    Sys.sleep(0.11)
    child$interrupt()
  }
  expect_identical(child$get_result(), rep("interrupt", 12))
})

test_that("memory does not grow with the threads", {
  skip_on_os("mac")
  peak <- function(threads) {
    callr::r(function(threads) {
      options(loadstone.threads = threads)
      x <- matrix(sin(seq_len(20000 * 1200)^2), 20000)
      invisible(gc())
      cat("5", file = "/proc/self/clear_refs")
      loadstone::mv_cor(x)
      loadstone::mv_describe(x)
      as.numeric(
        gsub("\\D", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE))
      ) / 1024
    }, list(threads))
  }
  expect_lt(peak(32) - peak(2), 64)
})

test_that("running out of memory is an error that says what was being made", {
  skip_on_os("mac")
  script <- withr::local_tempfile(lines = deparse(quote({
    library(loadstone)
    options(loadstone.threads = 2)
    fails <- function(code, product) {
      grepl(product, tryCatch(code, loadstone_error_memory = conditionMessage))
    }
    wide <- matrix(rnorm(30 * 9000), 30)
    cat(
      fails(mv_hclust(rnorm(30000), "mcquitty"), "tree"),
      fails(mv_cor(cbind(wide, wide)), "correlations"),
      fails(predict(mv_lda(rnorm(5e4), rep(1:1e4, 5))), "posteriors"),
      # Each draw allocates on its own thread.
      fails(loadstone:::cpp_null_eigenvalues(2e4, 19000L, 1L, 2L, FALSE), "draws"),
      length(mv_pca(wide)$sdev)
    )
  })))
  command <- paste(
    "ulimit -v 2500000; OPENBLAS_NUM_THREADS=1", shQuote(file.path(R.home("bin"), "Rscript")),
    shQuote(script)
  )
  expect_identical(system(command, intern = TRUE), "TRUE TRUE TRUE TRUE 30")
})
