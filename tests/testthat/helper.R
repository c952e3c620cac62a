reference_path <- function(...) {
  folder <- Sys.getenv("LOADSTONE_REFERENCE_DATA")
  testthat::skip_if(folder == "", "LOADSTONE_REFERENCE_DATA is not set")
  file.path(folder, ...)
}

reference_table <- function(name, ...) read.csv(reference_path(name), ...)

kc_columns <- function(houses = mv_example("kc_house"), keep = NULL) {
  left_out <- c("id", "date", "price", "waterfront", "sqft_basement", "zipcode")
  houses[setdiff(names(houses), setdiff(left_out, keep))]
}

boston_columns <- function() {
  boston <- reference_table("boston511.csv")
  boston[!is.na(boston$RM), names(boston) != "CHAS"]
}

# A few factors plus unit noise.
planted <- function(n, p, k = 2, seed = 1) {
  withr::local_seed(seed)
  x <- matrix(rnorm(n * k), n) %*% matrix(rnorm(k * p), k) + matrix(rnorm(n * p), n)
  colnames(x) <- paste0("v", seq_len(p))
  x
}

# Centred data with exactly these singular values.
with_spectrum <- function(n, p, values, seed = 1) {
  withr::local_seed(seed)
  k <- length(values)
  left <- qr.Q(qr(cbind(1, matrix(rnorm(n * k), n))))[, -1]
  left %*% (values * t(qr.Q(qr(matrix(rnorm(p * k), p)))))
}

bare <- function(x) if (is.null(dim(x))) as.vector(x) else matrix(as.vector(as.matrix(x)), nrow(x))

# An absolute tolerance on the worst entry; expect_equal() takes a relative one on the mean.
expect_near <- function(actual, expected, tolerance = 1e-9) {
  actual <- bare(actual)
  expected <- bare(expected)
  if (length(expected) > 1) testthat::expect_identical(length(actual), length(expected))
  testthat::expect_gt(length(actual), 0)
  testthat::expect_lte(max(abs(actual - expected)), tolerance)
}

expect_columns <- function(actual, expected, tolerance = 1e-9) {
  signs <- sign(colSums(bare(actual) * bare(expected)))
  expect_near(bare(actual) * rep(signs, each = nrow(actual)), expected, tolerance)
}

# For peers that leave the order of factors open too.
expect_factors <- function(actual, expected, tolerance = 1e-9) {
  unit <- function(x) bare(x) / rep(sqrt(colSums(bare(x)^2)), each = nrow(x))
  order <- max.col(abs(crossprod(unit(expected), unit(actual))), "first")
  expect_columns(bare(actual)[, order, drop = FALSE], expected, tolerance)
}

expect_fault <- function(code, kind, pattern = NULL) {
  testthat::expect_error(code, pattern, class = paste0("loadstone_error_", kind))
}

quietly <- function(code) {
  suppressMessages(suppressWarnings(code, classes = "loadstone_warning"), "loadstone_message")
}

printed <- function(x, ...) paste(capture.output(print(x, ...)), collapse = "\n")

local_null_device <- function(env = parent.frame()) {
  grDevices::pdf(NULL)
  withr::defer(grDevices::dev.off(), env)
}

varimax_criterion <- function(loadings) {
  squares <- bare(loadings)^2 / rowSums(bare(loadings)^2)
  sum(squares^2) - sum(colSums(squares)^2) / nrow(squares)
}
