skip_if_not_installed("htmltools")
skip_if_not_installed("base64enc")

page_of <- function(x, ...) {
  file <- withr::local_tempfile(fileext = ".html")
  mv_report(x, file, ...)
  paste(readLines(file, encoding = "UTF-8", warn = FALSE), collapse = "\n")
}

code_of <- function(page) {
  code <- regmatches(page, gregexpr("(?s)(?<=<code>).*?(?=</code>)", page, perl = TRUE))[[1]]
  parse(text = gsub("&lt;", "<", code))
}

findings_of <- function(page) sub("(?s).*?<h2>Findings(.*?)</section>.*", "\\1", page, perl = TRUE)

test_that("the page states computed results, stands alone, and its code repeats them", {
  data <- cbind(
    id = 1:32, mtcars, one = 1, gaps = c(1:3, rep(NA, 29)), total = mtcars$hp + mtcars$wt,
    zipcode = 98000 + 1:32 %% 5, year = 1960 + 1:32 %% 23 + 0.5
  )
  data$mpg[2] <- NA
  data$qsec[3] <- 9999999
  withr::local_seed(5)
  before <- .Random.seed
  page <- page_of(data)
  expect_identical(.Random.seed, before)
  truth <- prcomp(data[-(2:3), c(2:12, 15, 17)], scale. = TRUE)
  findings <- findings_of(page)
  expect_match(findings, sprintf("PC1 (%.1f%%)", 100 * truth$sdev[1]^2 / 13), fixed = TRUE)
  problems <- c(
    "constant: \"one\"", "values: \"gaps\"", "codes: \"id\" and \"zipcode\"", "\"total\" = ",
    "\"qsec\" has 9999999 in 1 row", "2 rows of 32"
  )
  for (text in problems) expect_match(findings, text, fixed = TRUE)
  expect_false(grepl("(src|href)=\"(?!data:|#)|>NA<|1,97|can't be computed", page, perl = TRUE))

  local_null_device()
  quietly(eval(code_of(page)))
  expect_equal(pca$sdev, truth$sdev)
  expect_equal(factors$factors, suggested$recommended)
  expect_match(page, sprintf("explains %.1f%%", 100 * mean(factors$communalities)), fixed = TRUE)
})

test_that("a target is predicted on held-out rows, and defines nothing", {
  page <- page_of(iris, target = "Species", groups = 3)
  expect_match(findings_of(page), "4 numeric variables.*right 98.0% of the time.*gets 33.3%")
  expect_match(page, "Cluster 3 (", fixed = TRUE)
  data <- cbind(iris, code = 1e5 * (1:150))
  page <- page_of(data, target = "Petal.Width", id = "code", columns = names(iris)[-1])
  expect_match(findings_of(page), "2 numeric variables.*predict 9[45]% of the variance")
  expect_match(page, "Row [1-9][0-9]*00000: ")
  expect_match(page, "PC1: .*\"Species\" \\(9")
  expect_fault(page_of(iris, target = "species"), "columns", "`species`")
})

test_that("gaps in a target, groups that are lost and labelled refusals are named", {
  skip_if_not_installed("haven")
  data <- iris
  data$Species[51:53] <- NA
  data$Sepal.Width[1:50] <- NA
  data$rating <- haven::labelled(rep(1:5, 30), c(low = 1, high = 4, Refused = 5))
  findings <- findings_of(page_of(data, target = "Species"))
  problems <- c(
    "\"Species\" is missing in 3", "\"Species\": \"setosa\"", "has 5 in 30 rows, labelled"
  )
  for (text in problems) expect_match(findings, text, fixed = TRUE)
})

test_that("a page is the same under decimal commas and the C locale", {
  data <- setNames(iris[1:3] * 1000, c(rawToChar(as.raw(c(0x67, 0xc3, 0xb6))), "b", "c"))
  skip_if_not(l10n_info()[["UTF-8"]] && Sys.info()[["sysname"]] == "Linux")
  truth <- page_of(data)
  expect_match(truth, "\"g\u00f6\"")
  withr::local_options(OutDec = ",")
  expect_silent(printed(mv_pca(planted(2000, 2))))
  file <- withr::local_tempfile()
  withr::with_locale(c(LC_CTYPE = "C"), expect_silent(mv_report(data, file)))
  expect_identical(paste(readLines(file, encoding = "UTF-8"), collapse = "\n"), truth)
})

test_that("the editable document knits to the same results, and runs no text of the user's", {
  skip_if_not_installed("rmarkdown")
  skip_if_not(rmarkdown::pandoc_available() && !nzchar(Sys.getenv("ASAN_OPTIONS")))
  nasty <- c("<b>x</b>", "`r stop('ran')`", "$a$ *b* [c](d)", "\n```{r}\nstop('ran')\n```")
  file <- file.path(withr::local_tempdir(), "flowers.Rmd")
  mv_report(setNames(iris, c(nasty, "kind")), file, "It's `r stop('ran')`", target = "kind")
  run <- new.env()
  page <- paste(readLines(rmarkdown::render(file, envir = run, quiet = TRUE)), collapse = " ")
  expect_equal(run$pca$sdev, prcomp(iris[1:4], scale. = TRUE)$sdev)
  for (text in c("&lt;b&gt;x&lt;/b&gt;", "$a$ *b* [c](d)", "98.0%")) {
    expect_match(sub(".*>Findings<(.*)>Data<.*", "\\1", page), text, fixed = TRUE)
  }
  unlink(file)
  expect_fault(mv_report(iris, file), "file", "data.rds")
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
  noise <- page_of(withr::with_seed(1, matrix(rnorm(300), 60)))
  expect_match(findings_of(noise), "no more than chance.*no distinct groups.*No row lies far")
  expect_match(noise, "none are fitted")
  expect_match(page_of(faithful), "into 2 groups\\..*can't be computed. It needs at least 3")
  expect_match(page_of(planted(12, 30)), "30 numeric variables on 12 rows")
  titanic <- as.data.frame(Titanic)
  expect_match(page_of(titanic[rep(1:32, titanic$Freq), 1:4]), "PC1: .*\"Sex\"")
})

test_that("groups are sought among all rows, when the first thousands are alike", {
  withr::local_seed(1)
  centres <- rbind(0, 20 * diag(3))[rep(1:4, c(5000, 900, 900, 900)), ]
  sorted <- as.data.frame(centres + c(numeric(5000), rep(1, 2700)) * rnorm(length(centres)))
  expect_match(findings_of(page_of(sorted)), "best into 4 groups")
})

test_that("a file is never overwritten unasked", {
  file <- withr::local_tempfile(lines = "mine")
  expect_fault(mv_report(iris, file), "file", "exists")
  expect_fault(mv_report(iris[1:3, ], file, overwrite = TRUE), "too_few_rows")
  expect_identical(readLines(file), "mine")
})

test_that("a write that fails part of the way is an error, and leaves the old file", {
  skip_on_os("windows")
  skip_if(nzchar(Sys.getenv("ASAN_OPTIONS")), "a new process lacks the sanitizer's runtime")
  file <- file.path(withr::local_tempdir(), "page.html")
  writeLines("mine", file)
  code <- "loadstone:::write_whole(list(raw(1e6)), commandArgs(TRUE))"
  limited <- paste("trap '' XFSZ; ulimit -f 200;", shQuote(file.path(R.home("bin"), "Rscript")))
  said <- suppressWarnings(system(paste(limited, "-e", shQuote(code), shQuote(file), "2>&1"), TRUE))
  expect_match(said, "Can't write the report", all = FALSE)
  expect_identical(list.files(dirname(file)), "page.html")
  expect_identical(readLines(file), "mine")
})
