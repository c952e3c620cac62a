# What every source of rows must do. `as_source` puts a data frame where the source reads from.

source_data <- function() {
  data <- as.data.frame(planted(3000, 6))
  names(data)[2:3] <- c("two words", "x\"); DROP TABLE \"t; --")
  data$v1 <- data$v1 + 1e6
  data$whole <- as.integer(round(10 * data$v4 + data$v5)) %% 7L
  data$flag <- data$v6 > 0
  data$group <- c("b", "a", "c")[findInterval(data$v5 + planted(3000, 1, seed = 2), c(-1, 1)) + 1]
  data
}

expect_source <- function(as_source) {
  data <- source_data()
  source <- as_source(data)
  same <- function(fit, fields) {
    testthat::expect_equal(
      unclass(quietly(fit(source)))[fields], unclass(quietly(fit(data)))[fields],
      tolerance = 1e-8
    )
  }
  same(function(x) mv_pca(x, scale. = TRUE), c("sdev", "rotation", "center", "scale", "n.obs"))
  same(function(x) mv_fa(x, 2), c("correlation", "loadings", "PVAL"))
  same(function(x) mv_cca(v1 + v4 ~ v5 + whole + flag, x), c("cor", "xcoef", "ycoef"))
  same(function(x) mv_lda(x, "group"), c("counts", "means", "scaling", "svd"))

  data$v4[c(5, 2999)] <- NA
  data$whole[70] <- NA
  source <- as_source(data)
  expect_fault(quietly(mv_moments(source)), "missing", "`v4`|`whole`")
  same(function(x) mv_pca(x, na.action = na.omit), c("sdev", "n.obs"))
  data$v4 <- Inf
  expect_fault(quietly(mv_moments(as_source(data[-70, ]))), "infinite", "`v4`")
  expect_fault(quietly(mv_moments(as_source(data[0, ]))), "too_few_rows")
}

expect_engine <- function(as_source, disconnect) {
  expect_source(as_source)
  # 60 columns need more products than PostgreSQL allows in one query.
  wide <- as.data.frame(planted(200, 60))
  expect_near(mv_cor(as_source(wide)), cor(wide), 1e-10)

  data <- cbind(source_data(), id = 3000:1)
  fit <- quietly(mv_pca(data[names(data) != "id"], scale. = TRUE, rank. = 2))
  table <- as_source(data)
  scores <- predict(fit, table)
  testthat::expect_s3_class(scores, "tbl_lazy")
  scores <- as.data.frame(dplyr::collect(scores))
  expect_near(scores[order(-scores$id), c("PC1", "PC2")], fit$x, 1e-8)
  disconnect()
  expect_fault(suppressWarnings(mv_moments(table)), "source")
}
