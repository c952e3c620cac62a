skip_if_not_installed("htmltools")
skip_if_not_installed("base64enc")

page_of <- function(x, ...) {
  file <- withr::local_tempfile(fileext = ".html")
  mv_report(x, file, ...)
  paste(readLines(file, encoding = "UTF-8", warn = FALSE), collapse = "\n")
}

test_that("the page states computed results, stands alone, and its code repeats them", {
  data <- cbind(
    id = 1:32, mtcars, one = 1, gaps = c(1:3, rep(NA, 29)), total = mtcars$hp + mtcars$wt
  )
  data$mpg[2] <- NA
  withr::local_seed(5)
  before <- .Random.seed
  page <- page_of(data)
  expect_identical(.Random.seed, before)
  truth <- prcomp(na.omit(data[c(2:12, 15)]), scale. = TRUE)
  expect_match(page, sprintf("PC1 (%.1f%%)", 100 * truth$sdev[1]^2 / 12), fixed = TRUE)
  left_out <- c("constant: \"one\"", "missing: \"gaps\"", "numbers: \"id\"", "\"total\" = ")
  for (text in c("12 variables on 31 rows", left_out)) {
    expect_match(page, text, fixed = TRUE)
  }
  expect_false(grepl("(src|href)=\"(?!data:|#)", page, perl = TRUE))

  code <- regmatches(page, gregexpr("(?s)(?<=<code>).*?(?=</code>)", page, perl = TRUE))[[1]]
  eval(parse(text = gsub("&lt;", "<", code)))
  expect_equal(pca$sdev, truth$sdev)
  expect_match(page, sprintf("explains %.1f%%", 100 * mean(factors$communalities)), fixed = TRUE)
})

test_that("names and labels stay text", {
  nasty <- c(
    "<script>alert(1)</script>", "`r stop('ran')`", "{{ stop('ran') }}", "**bold** & </pre>"
  )
  data <- setNames(iris, c(nasty, "\"); stop('ran'); (\""))
  rownames(data) <- paste0("<img src=x>", 1:150)
  page <- page_of(data, title = "<b>Title</b>")
  expect_false(grepl("<script|<b>|<img src=x|<strong", page))
  for (text in htmltools::htmlEscape(nasty)) expect_match(page, text, fixed = TRUE)
})

test_that("data that suits no factors, or has few columns or rows, still gets a page", {
  expect_match(page_of(withr::with_seed(1, matrix(rnorm(300), 60))), "none are fitted")
  expect_match(page_of(faithful), "Factors are not fitted")
  expect_match(page_of(planted(12, 30)), "30 variables on 12 rows")
})

test_that("a file is never overwritten unasked", {
  file <- withr::local_tempfile(lines = "mine")
  expect_fault(mv_report(iris, file), "file", "exists")
  expect_fault(mv_report(iris[1:3, ], file, overwrite = TRUE), "too_few_rows")
  expect_identical(readLines(file), "mine")
})
