knitted <- function(name, file) {
  skip_if_not_installed("rmarkdown")
  skip_if_not(rmarkdown::pandoc_available(), "pandoc is not installed")
  sources <- c(
    test_path("..", "..", "vignettes", name), system.file("doc", name, package = "loadstone")
  )
  skip_if_not(any(file.exists(sources)), "the vignettes are not installed")
  params <- list(file = normalizePath(reference_path(file)))
  copy <- file.path(withr::local_tempdir(), name)
  file.copy(sources[file.exists(sources)][1], copy)
  output <- rmarkdown::render(copy, "md_document", params = params, envir = new.env(), quiet = TRUE)
  paste(readLines(output, warn = FALSE), collapse = " ")
}

test_that("the Boston vignette gives the report's figures on its file", {
  page <- knitted("boston.Rmd", "boston511.csv")
  figures <- c("6.40307267", "0.06324197", "2.530429", "0.492540", "408.33", "36.61", "70.9%")
  for (figure in figures) {
    expect_match(page, figure, fixed = TRUE)
  }
})

test_that("the Stockton vignette gives the report's figures on its file", {
  page <- knitted("stockton.Rmd", "stockton2.csv")
  for (figure in c("0.9997290", "0.5923804", "0.6344413", "0.9533688", "0.8254041")) {
    expect_match(page, figure, fixed = TRUE)
  }
})
