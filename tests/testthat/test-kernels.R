test_that("products are right for every remainder of a tile", {
  for (n in c(2:50, 97, 113, 1025)) {
    x <- planted(n, 1 + n %% 19)
    weights <- unname(planted(ncol(x), 1 + n %% 11))
    expect_near(project_rows(read_columns(x), FALSE, weights), x %*% weights)
    expect_near(mv_cor(x), cor(x))
  }
})

test_that("mv_info() reports the settings", {
  asked <- Sys.getenv("LOADSTONE_SIMD")
  available <- mv_info()$simd_available
  expect_identical(mv_info()$simd, if (asked %in% available) asked else rev(available)[1])
  withr::local_options(loadstone.threads = 3)
  expect_match(printed(mv_info()), "Threads: 3")
  withr::local_options(loadstone.threads = "many")
  expect_fault(mv_pca(planted(40000, 30)), "argument", "loadstone.threads")
})
