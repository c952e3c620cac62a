# Tables as readers hand them over.

clean <- mv_example("us_crime")
truth <- unname(mv_pca(clean)$x)
expect_clean <- function(x) {
  fit <- quietly(mv_pca(x))
  expect_near(fit$x, truth)
  expect_near(predict(fit, x), truth)
}

test_that("other containers and column types give the clean result", {
  expect_clean(ts(clean))
  expect_clean(cbind(id = paste0("s", 1:50), zip = sprintf("%05d", 1:50), day = Sys.Date(), clean))
  expect_clean(
    setNames(clean, c("a b", "\u00e9t\u00e9", "\u4eba\u53e3", "pr\xe9cip", "`", "NA", "..."))
  )
  expect_equal(
    mv_pca(cbind(clean, big = clean$rape > 25))$x,
    mv_pca(cbind(clean, big = (clean$rape > 25) + 0))$x
  )
  expect_equal(
    quietly(mv_cor(data.frame(a = 50:1, b = as.double(1:50), c = clean$rape)))[2, 3],
    cor(1:50, clean$rape)
  )
  for (package in c("dplyr", "data.table", "bit64", "haven")) skip_if_not_installed(package)
  expect_clean(dplyr::group_by(dplyr::as_tibble(cbind(g = gl(2, 25), clean)), g))
  expect_clean(data.table::as.data.table(clean))
  counts <- round(clean)
  expect_equal(mv_cor(transform(counts, rape = bit64::as.integer64(rape))), cor(counts))
  expect_identical(mv_lda(counts, bit64::as.integer64(rep(c(-1, 2), 25)))$lev, c("-1", "2"))
  coded <- clean
  coded$rape <- haven::labelled_spss(replace(clean$rape, 3, -99), c(refused = -99), na_values = -99)
  expect_fault(mv_pca(coded), "missing", "`rape` has 1 missing value, first in row 3")
  expect_equal(mv_pca(coded, na.action = na.omit)$x, mv_pca(clean[-3, ])$x)
})

test_that("empty rows and columns are dropped, and scores still line up", {
  text <- c("name,a,,b,c", "p,1,,2,9", ",,,,", "q,3,,1,4", "r,4,,7,5", "s,9,,3,1", ",,,,")
  data <- read.csv(text = text)
  messages <- capture_messages(fit <- mv_pca(data))
  expect_match(paste(messages, collapse = ""), "1 empty column.*\n.*2 empty rows")
  expect_identical(is.na(fit$x[, 1]), data$name == "")
  expect_near(na.omit(fit$x), mv_pca(na.omit(data[c("a", "b", "c")]))$x)
  expect_identical(is.na(quietly(mv_kmeans(data, 2))$cluster), data$name == "")
  expect_identical(dim(predict(quietly(mv_pca(~., data)), data[-3])), c(6L, 3L))
  expect_message(mv_pca(cbind(X = 1:50, clean)), "row number: `X`")
})

test_that("numbers that arrived as text are named, with their cure", {
  cases <- list(
    "read.csv2" = c("1,5", "2,25", "3"), "parse_number" = c("$1.50", "$2.00", "$3"),
    "parse_number" = c("12%", "7.5%", "1%"), "parse_number" = c("1,234", "12,345,678", "90"),
    "parse_number" = c("1\u00a0234", "2\u00a0000", "90"),
    "parse_number" = c("\u20ac1.5", "2 \u20ac", "\u00a33"),
    "units" = c("28.3 kg", "30.1 kg", "USD 2.5"), "na.strings = \"n/a\"" = c("1", "n/a", "3"),
    "na.strings = \"?\"" = c("01", "?", "15"), "na.strings = \"..\"" = c("..", "..", "3.1"),
    "under the header" = c("height", "1", "2"), "as.numeric" = c("05", "52.5", "82")
  )
  for (i in seq_along(cases)) {
    error <- expect_fault(mv_pca(data.frame(a = 1:3, bad = cases[[i]])), "text")
    expect_identical(error$columns, "bad")
    expect_match(conditionMessage(error), names(cases)[i], fixed = TRUE)
  }
  expect_fault(mv_pca(data.frame(a = c(1:8, "a", 1:8), b = 0)), "text", "repeat a header")
  expect_fault(mv_pca(read.csv(text = c("a;b", "1;2", "3;4"))), "text", "sep = \";\"")
  expect_fault(mv_pca(transform(clean, rape = factor(rape))), "text", "as a factor")
  expect_fault(mv_pca(rbind(clean, Total = colSums(clean))), "total_row", "Row 51")
  expect_fault(mv_pca(cbind(clean, clean[1])), "duplicate_names", "`murder`")
})

test_that("true labels stay labels", {
  labels <- list(
    factor(c("5%", "10%")), factor(c("0", "1", "")), factor(c(1:19, "20+")), ordered(clean$rape),
    c("2020-01-05", "01/02/2020", "5.1.2020"), c("20141013T000000", "12:30"), c("4 door", "2 door"),
    c("1\u53f7", "2\u53f7"), c("18-24", "25-34")
  )
  for (label in labels) expect_clean(cbind(clean, label = rep(label, length.out = 50)))
})

test_that("the messy files give a fit or a named cause, through every reader", {
  for (package in c("readr", "data.table")) skip_if_not_installed(package)
  readers <- list(
    read.csv, read.csv2,
    function(file) readr::read_csv(file, show_col_types = FALSE, progress = FALSE),
    data.table::fread
  )
  for (file in Sys.glob(reference_path("messy", "*.csv"))) {
    for (read in readers) {
      data <- tryCatch(suppressMessages(suppressWarnings(read(file))), error = function(error) NULL)
      if (is.null(data)) next
      outcome <- tryCatch(quietly(mv_pca(data, na.action = na.omit)), loadstone_error = identity)
      expect_true(inherits(outcome, "mv_pca") || length(outcome$columns) > 0)
    }
  }
  heat <- read.csv2(reference_path("messy", "Temp_Tunisie.csv"), fileEncoding = "latin1")
  expect_equal(quietly(mv_pca(heat))$sdev, prcomp(Filter(is.numeric, heat))$sdev)
})

test_that("what is passed beside a fit follows its subset", {
  fit <- quietly(mv_pca(iris, subset = 150:1))
  rows <- generics::augment(fit, iris)
  expect_near(predict(fit, rows)[, 1], rows$.fittedPC1)
  expect_identical(mv_plot_scores(fit, colour = iris$Species)$data$colour, rev(iris$Species))
})

test_that("look-alike inputs are told apart", {
  expect_equal(
    mv_fa(Harman74.cor$cov, 4, n.obs = 145)$PVAL, mv_fa(covmat = Harman74.cor, factors = 4)$PVAL
  )
  expect_equal(mv_adequacy(cov(mtcars), n.obs = 32)$bartlett, mv_adequacy(mtcars)$bartlett)
  expect_fault(mv_fa(mtcars, 2, n.obs = 100), "argument", "`n.obs`")
  pca <- mv_pca(unname(as.matrix(clean)))
  expect_fault(predict(mv_kmeans(pca, 2), unname(pca$x)), "columns", "data or scores")
  expect_equal(
    mv_cca(. ~ mpg + hp, mtcars[1:7])$cor, cancor(mtcars[c(1, 4)], mtcars[c(2:3, 5:7)])$cor
  )
  design <- model.matrix(~ wt + factor(cyl), mtcars)[, -1]
  fit <- mv_cca(mpg + hp ~ wt + factor(cyl), mtcars)
  expect_equal(fit$cor, cancor(design, mtcars[c("mpg", "hp")])$cor)
  expect_equal(predict(fit, mtcars[1:2, ])$x, fit$xscores[1:2, ])
})
