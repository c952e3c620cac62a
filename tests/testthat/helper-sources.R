# What every source of rows must do: give what its collected table gives. `as_source` puts a data
# frame where the source reads from.

source_data <- function() {
  data <- as.data.frame(planted(3000, 6))
  names(data)[2:3] <- c("two words", "x\"); DROP TABLE \"t; --")
  data$v1 <- data$v1 + 1e6
  data$whole <- as.integer(round(10 * data$v4 + data$v5)) %% 7L
  data$flag <- data$v6 > 0
  data$group <- c("b", "a", "c")[findInterval(data$v5 + planted(3000, 1, seed = 2), c(-1, 1)) + 1]
  data
}

# The fit of the source is that of `data`, or both are refused for the same cause.
expect_collected <- function(source, data, fit, fields = c("sdev", "center", "n.obs")) {
  outcome <- function(x) {
    tryCatch(unclass(quietly(fit(x)))[fields], loadstone_error = function(error) class(error)[1])
  }
  found <- outcome(source)
  testthat::expect_equal(found, outcome(data), tolerance = 1e-8)
  invisible(found)
}

# Each table, and the error that a PCA of it gives without `na.action`.
awkward_tables <- function() {
  data <- source_data()[1:400, ]
  change <- function(column, rows, value) `[<-`(data, rows, column, value)
  list(
    zeros = list(datasets::mtcars),
    named_like_ours = list(setNames(datasets::mtcars[1:6], c("c2", "c1", "g", "w", "n", "state"))),
    gaps = list(change(c("v4", "whole"), c(5, 399), NA), "missing"),
    late_column = list(change("v4", 1:250, NA), "missing"),
    empty_column = list(change("v4", TRUE, NA)),
    empty_rows = list(change(names(data), c(1, 200), NA)),
    constant = list(change("v4", TRUE, 0.1)),
    far_from_zero = list(change("v4", TRUE, data$v4 + 1e9)),
    fill_in_dropped_row = list(change(c("v4", "v5"), 7, list(1e20, NA)), "missing"),
    no_rows = list(data[0, ], "too_few_rows")
  )
}

expect_source <- function(as_source, holds_infinities = TRUE, takes_subset = TRUE) {
  data <- source_data()
  data$w <- rep_len(c(1, 0, 2.5, 4), 3000)
  source <- as_source(data)
  same <- function(fit, ...) testthat::expect_type(expect_collected(source, data, fit, ...), "list")
  same(function(x) mv_pca(x, scale. = TRUE), c("sdev", "rotation", "center", "scale", "n.obs"))
  same(function(x) mv_fa(x, 2), c("correlation", "loadings", "PVAL"))
  same(function(x) mv_cca(v1 + v4 ~ v5 + whole + flag, x), c("cor", "xcoef", "ycoef"))
  same(function(x) mv_pca(~ . - flag, x, weights = "w", counts = "whole"))
  chosen <- rlang::parse_expr("!group %in% 'c' & as.integer(v4) == 0")
  if (takes_subset) same(function(x) mv_pca(x, subset = !!chosen))
  rule <- c("prior", "counts", "means", "scaling", "svd", "lev")
  same(function(x) mv_lda(x, "group", prior = c(0.7, 0.2, 0.1), weights = "w"), rule)
  same(function(x) mv_lda(whole ~ v1 + v4, x), rule)

  same(function(x) mv_qda(group ~ v1 + v4, x), c("prior", "means", "scaling", "ldet"))
  regression <- c("cv", "projection", "Yloadings")
  same(function(x) mv_pls(v5 ~ v1 + v4 + v6, x, scale. = TRUE, segments = "whole"), regression)
  dealt <- quietly(mv_pcr(v5 ~ v1 + v4 + v6, source))
  truth <- summary(lm(v5 ~ v1 + v4 + v6, data))$r.squared
  testthat::expect_identical(dealt$folds, 10L)
  expect_near(dealt$cv$r.squared[4], truth - 0.003, 0.003)

  data$tier <- c(a = 19.99, b = 0.1, c = 0.3)[data$group]
  expect_fault(mv_lda(group ~ v1 + tier, as_source(data)), "constant", "`tier`")
  data$group <- rep_len(c("b", "B", "", "a ", " ", NA, "a", "10", "9"), 3000)
  source <- as_source(data)
  same(function(x) mv_lda(group ~ v1 + v4, x), rule)
  expect_fault(quietly(mv_lda(source, "group")), "missing")

  for (case in awkward_tables()) {
    source <- as_source(case[[1]])
    found <- expect_collected(source, case[[1]], mv_pca)
    if (length(case) == 1) testthat::expect_type(found, "list")
    if (length(case) == 2) testthat::expect_identical(found, paste0("loadstone_error_", case[[2]]))
    expect_collected(source, case[[1]], function(x) mv_pca(x, na.action = na.omit))
  }
  expect_mixed_source(as_source)
  if (holds_infinities) {
    data$v4[9] <- -Inf
    expect_fault(quietly(mv_moments(as_source(data))), "infinite", "`v4`")
  }
}

# The 30 and 40 levels do not fit in one query with the rest.
mixed_source_data <- function() {
  data <- source_data()[1:900, c("v1", "v4", "whole", "flag", "group")]
  data$odd <- rep_len(c("b", "B", "", "it's \\", " ", NA, "b "), 900)
  data$many <- paste0("m", rank(data$v4) %/% 23)
  data$more <- paste0("m", seq_len(900) %% 30)
  data$name <- paste0("row", 1:900)
  data$w <- rep_len(c(1, 0, 2.5, 4, 1, 1, 3, 2), 900)
  data
}

expect_mixed_source <- function(as_source) {
  data <- mixed_source_data()
  source <- as_source(data)
  same <- function(fit) {
    found <- expect_collected(source, data, fit, c("sdev", "n.obs", "variables"))
    testthat::expect_type(found, "list")
  }
  same(function(x) mv_famd(x, categories = c("whole", "flag"), weights = "w"))
  same(function(x) mv_famd(~ v1 + odd + many, x, pool = 0.03))
  same(function(x) mv_mca(~ group + odd + more, x, na.action = na.pass))
  same(function(x) mv_ca(~ whole + many, x))
  same(function(x) mv_mca(mv_moments(x, c("v1", "group", "many"), categories = TRUE)))
  expect_fault(quietly(mv_famd(source, na.action = na.fail)), "missing", "`odd`")
}

# `types` has the engine's names for a big integer and a decimal; `nan` and `random` are its SQL for
# NaN, if it has one, and for a random number.
expect_engine <- function(connection, types, nan, random, as_source = table_writer(connection),
                          disconnect = function() DBI::dbDisconnect(connection), ...) {
  expect_source(as_source, ...)
  query <- function(...) dplyr::tbl(connection, dbplyr::sql(paste(...)))
  collected <- function(table) as.data.frame(dplyr::collect(table))

  as_source(data.frame(i = 1:500, planted(500, 2)))
  typed <- query(
    "SELECT CAST(i % 7 AS", types[["big"]], ") * 1000000000000000 + i AS big,",
    "CAST(i % 3 AS", types[["big"]], ") + 5000000000 AS grp,",
    "CAST(v1 AS", types[["decimal"]], ") AS amount,",
    "CASE WHEN i > 150 THEN v2 END AS late,",
    "CASE WHEN i = 300 THEN", nan %||% "NULL", "ELSE v1 * v2 END AS odd FROM t"
  )
  found <- expect_collected(typed, collected(typed), function(x) mv_pca(~., x, scale. = TRUE))
  testthat::expect_equal(found$n.obs, 349)
  expect_collected(typed, collected(typed), function(x) mv_lda(grp ~ ., x), c("lev", "svd"))

  # Sums from different draws would not give these correlations. 60 columns need two queries.
  wide <- as.data.frame(planted(600, 60) / 10 + planted(600, 1, seed = 2)[, 1])
  expect_near(mv_cor(as_source(wide)), cor(wide), 1e-10)
  sampled <- function(p) {
    query("SELECT", toString(names(wide)[seq_len(p)]), "FROM t ORDER BY", random, "LIMIT 200")
  }
  expect_near(mv_cor(sampled(40)), cor(wide[1:40]), 0.04)
  expect_fault(mv_cor(sampled(60)), "source", "other rows")
  drawn <- query("SELECT r AS a, r AS b FROM (SELECT", random, "AS r FROM t LIMIT 500) d")
  testthat::expect_equal(mv_cor(drawn)[1, 2], 1)

  data <- cbind(source_data(), id = 3000:1)
  fit <- quietly(mv_pca(data[names(data) != "id"], scale. = TRUE, rank. = 2))
  data$v4[2] <- NA
  table <- as_source(data)
  scores <- predict(fit, table)
  testthat::expect_s3_class(scores, "tbl_lazy")
  scores <- collected(scores)
  scores <- as.matrix(scores[order(-scores$id), c("PC1", "PC2")])
  testthat::expect_equal(scores, predict(fit, data), ignore_attr = TRUE)

  fit <- mv_pls(v1 ~ v5 + v6, 2, data)
  expect_near(sort(collected(predict(fit, table))$.fitted), sort(fitted(fit)), 1e-7)

  data <- mixed_source_data()
  table <- as_source(data)
  for (fit in quietly(list(mv_famd(data[-4], 2), mv_mca(data[5:6], 2)))) {
    scores <- collected(predict(fit, table))
    expect_near(scores[match(data$name, scores$name), c("PC1", "PC2")], fit$x)
  }
  expect_fault(predict(quietly(mv_mca(data[1:20, 7:8], categories = "more")), table), "columns")
  disconnect()
  expect_fault(suppressWarnings(mv_moments(table)), "source")
}

table_writer <- function(connection) {
  function(data) {
    DBI::dbWriteTable(connection, "t", data, overwrite = TRUE, row.names = FALSE)
    dplyr::tbl(connection, "t")
  }
}
