test_that("fits from every release still open", {
  files <- Sys.glob(test_path("fixtures", "fits-*.rds"))
  expect_length(files, format_version)
  for (file in files) {
    saved <- readRDS(file)
    for (name in names(saved$fits)) {
      now <- use_fit(saved$fits[[name]])
      expect_equal(now[-1], saved$uses[[name]][-1])
      expect_gt(length(now$printed), 3)
    }
  }
})

test_that("a saved fit prints, predicts and plots the same in a new process", {
  skip_if_not_installed("callr")
  skip_if(nzchar(Sys.getenv("ASAN_OPTIONS")), "a new process lacks the sanitizer's runtime")
  fits <- example_fits()
  elsewhere <- callr::r(function(fits, use) {
    loadNamespace("loadstone")
    options(width = 80)
    lapply(fits, use)
  }, list(fits, `environment<-`(use_fit, baseenv())))
  expect_equal(elsewhere, lapply(fits, use_fit))
})

test_that("a damaged fit gives a result or a classed error", {
  local_null_device()
  damage <- list(
    function(x) NULL, function(x) "text", function(x) x[1], function(x) as.integer(length(x))
  )
  tried <- 0
  for (fit in example_fits()) {
    uses <- list(function(x) predict(x, mtcars), ggplot2::autoplot)
    if (inherits(fit, "hclust")) uses <- uses[2]
    if (inherits(fit, "mv_moments")) uses <- list(mv_pca, mv_lda)
    cases <- expand.grid(
      field = names(fit), harm = seq_along(damage), use = seq_along(uses), stringsAsFactors = FALSE
    )
    outcomes <- Map(function(field, harm, use) {
      fit[[field]] <- damage[[harm]](fit[[field]])
      tryCatch(
        suppressWarnings(is.null(uses[[use]](fit))),
        loadstone_error = function(e) FALSE,
        error = conditionMessage
      )
    }, cases$field, cases$harm, cases$use)
    expect_identical(
      paste(class(fit)[1], cases$field, cases$harm, outcomes)[!vapply(outcomes, isFALSE, NA)],
      character()
    )
    tried <- tried + nrow(cases)
  }
  expect_gt(tried, 500)
})

test_that("a rotated fit of format 1 still gives intervals", {
  old <- readRDS(test_path("fixtures", "fits-1.rds"))$fits$fa
  limits <- function(fit) withr::with_seed(1, confint(fit, data = mtcars, draws = 20))
  expect_equal(limits(old), limits(example_fits()$fa), tolerance = 1e-6)
})

test_that("a fit from a later format is refused", {
  for (fit in example_fits()) {
    if (inherits(fit, "hclust")) {
      attr(fit, "input")$format_version <- 99L
      expect_fault(ggplot2::autoplot(fit), "format", "99")
      next
    }
    fit$format_version <- 99L
    expect_fault(print(fit), "format", "99")
    use <- if (inherits(fit, "mv_moments")) mv_pca else function(fit) predict(fit, mtcars)
    expect_fault(use(fit), "format", "99")
  }
})
