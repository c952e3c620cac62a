# Messages about columns that may not mean what they seem to, and errors whose advice works.

doubted <- function(code, kind) {
  columns <- NULL
  withCallingHandlers(suppressWarnings(code), message = function(message) {
    if (inherits(message, paste0("loadstone_message_", kind))) {
      columns <<- c(columns, message$columns)
    }
    invokeRestart("muffleMessage")
  })
  columns
}

test_that("an ID is named, with gaps, in any order and at any size", {
  withr::local_seed(1)
  ids <- list(
    no = c(1:6, 8:151), no = sample(150), no = 1000 + sort(sample(300, 150)), no = c(1:5, 7:13),
    id = round(runif(150) * 1e9), customerID = sample(1e4, 150), no = sample(2e5)
  )
  for (i in seq_along(ids)) {
    data <- cbind(planted(length(ids[[i]]), 3), ids[[i]])
    colnames(data)[4] <- names(ids)[i]
    for (method in list(mv_pca, mv_cor, mv_describe, mv_moments, function(x) mv_kmeans(x, 2))) {
      expect_identical(doubted(method(data), "row_counter"), names(ids)[i])
    }
    expect_null(doubted(mv_pca(data), "dominant_column"))
  }
  prices <- cbind(planted(500, 2), paid = sort(round(rlnorm(500, 12))), acid = sample(1e6, 500))
  expect_null(doubted(mv_cor(prices), "row_counter"))
})

test_that("a code for no answer is named", {
  ratings <- function(n) apply(planted(n, 4), 2, findInterval, c(-2, -0.7, 0.7, 2)) + 1
  for (code in c(99, -9, 9, 999, -1, -99, 98)) {
    data <- replace(ratings(300), c(2, 50, 700), code)
    for (method in list(mv_retain, mv_adequacy, mv_describe, mv_pca, mv_hclust)) {
      expect_identical(doubted(method(data), "missing_code"), c("v1", "v3"))
    }
  }
  expect_message(mv_cor(replace(ratings(300), 1:2, c(98, 99))), "98 and 99")
  expect_identical(doubted(mv_cor(replace(ratings(1e5), 2 + 1e5, 9999)), "missing_code"), "v2")
  expect_identical(doubted(mv_cor(replace(planted(99, 2), 5, -999)), "missing_code"), "v1")
})

test_that("a column that decides an unscaled fit is named", {
  for (method in list(mv_pca, mv_hclust, mv_choose_k, function(...) mv_kmeans(..., 2))) {
    expect_identical(doubted(method(USArrests), "dominant_column"), "Assault")
    expect_silent(method(USArrests, scale. = TRUE))
  }
  expect_silent(mv_kmeans(quietly(mv_pca(USArrests)), 2))
})

test_that("the example tables of R and MASS raise no doubt", {
  skip_if_not_installed("MASS")
  found <- tables <- character()
  for (package in c("datasets", "MASS")) {
    data <- getNamespaceInfo(loadNamespace(package), "lazydata")
    for (name in ls(data)) {
      if (!is.data.frame(data[[name]]) && !is.matrix(data[[name]])) next
      tables <- c(tables, name)
      for (kind in c("row_counter", "missing_code", "dominant_column")) {
        fit <- function() mv_pca(data[[name]], scale. = TRUE, na.action = na.omit)
        columns <- doubted(tryCatch(fit(), loadstone_error = identity), kind)
        found <- c(found, paste0(name, "$", columns, recycle0 = TRUE))
      }
    }
  }
  expect_gt(length(tables), 120)
  expect_identical(found, character())
})

test_that("following an error's advice solves the problem", {
  advice <- function(code) {
    message <- conditionMessage(tryCatch(quietly(code), loadstone_error = identity))
    expect_lte(sum(ceiling(nchar(strsplit(message, "\n")[[1]]) / 100)), 10)
    calls <- regmatches(message, gregexpr("`[A-Za-z_.]+\\([^`]+\\)`", message))[[1]]
    str2lang(gsub("`", "", calls[length(calls)]))
  }
  x <- data.frame(gene = paste0("g", 1:50), planted(50, 6))
  expect_equal(mv_pca(eval(advice(mv_pca(t(x)))))$sdev, prcomp(t(x[-1]))$sdev)
  x <- read.csv(
    text = c("a,b", paste0(strrep("How often? ", 40), ",Why?"), "{id},{id}", "1,5", "2,9", "4,6")
  )
  expect_equal(quietly(mv_pca(eval(advice(mv_pca(x)))))$center, c(a = 7 / 3, b = 20 / 3))
  x <- planted(40, 100)
  grouping <- gl(2, 20)
  expect_s3_class(eval(advice(mv_lda(x, grouping))), "mv_lda")
  x <- eurodist
  expect_equal(mv_pca(eval(advice(mv_pca(x))))$sdev, prcomp(as.matrix(x))$sdev)

  expect_fault(mv_pca(read.csv(text = c("Sales,", "a,b", "1,5", "2,9", "4,6"))), "text", "`skip`")
  lifts <- data.frame(a = c(1:19, NA)^2, b = sin(1:20), lift = c(rep(0, 19), 1))
  expect_fault(
    mv_pca(lifts, scale. = TRUE, na.action = na.omit), "constant", "19 rows left.*`lift`"
  )
  few <- data.frame(a = rep(1:3, 20), b = rep(0:1, 30))
  expect_identical(mv_choose_k(few)$table$k, 1:5)
})
