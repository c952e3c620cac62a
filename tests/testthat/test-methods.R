test_that("every result's methods print, draw and tidy it", {
  local_null_device()
  withr::local_seed(1)
  cars <- mtcars[1:7]
  results <- quietly(c(example_fits(), list(
    mv_adequacy(cars), mv_retain(cars), mv_choose_k(cars, 1:3), mv_outliers(cars), mv_info(),
    mv_profile("cyl", cars), confint(mv_pca(cars), data = cars, draws = 20),
    mv_lda(cyl ~ ., cars, CV = TRUE)
  )))
  has_method <- function(generic, x) any(paste0(generic, ".", class(x)) %in% names(registered))
  table <- getNamespaceInfo("loadstone", "S3methods")
  registered <- setNames(unlist(table[, 2]), paste0(table[, 1], ".", table[, 2]))
  results <- c(results, lapply(Filter(function(x) has_method("summary", x), results), summary))
  checks <- list(
    print = function(x) expect_lt(length(capture.output(expect_invisible(print(x)))), 100),
    plot = function(x) {
      local_null_device()
      grDevices::dev.control("enable")
      plot(x)
      expect_gt(length(grDevices::recordPlot()[[1]]), 0)
    },
    autoplot = function(x) drawn(ggplot2::autoplot(x)),
    tidy = function(x) expect_gt(nrow(generics::tidy(x)), 0),
    glance = function(x) expect_identical(nrow(generics::glance(x)), 1L)
  )
  for (generic in names(checks)) {
    for (x in Filter(function(x) has_method(generic, x), results)) checks[[generic]](x)
    classes <- registered[startsWith(names(registered), paste0(generic, "."))]
    expect_identical(setdiff(classes, unlist(lapply(results, class))), character())
  }
})
