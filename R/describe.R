#' Descriptive statistics
#'
#' A row of statistics for each numeric column, leaving out that column's missing values. Stands in
#' for `psych::describe()`, with its columns and definitions.
#'
#' @inheritParams mv_cor
#' @param quant Numeric vector of probabilities, or `NULL`: quantiles to add, as [quantile()] gives
#'   them by default.
#' @param trim Number: the share to leave off each end for the trimmed mean.
#' @param IQR Flag: whether to add the interquartile range.
#' @param type 1, 2 or 3: the definition of skew and kurtosis in Joanes and Gill (1998). Type 3
#'   divides the central moments by powers of the sample standard deviation.
#' @param na.rm Flag: as in psych, `FALSE` drops every row that has a missing value.
#' @param skew Flag: whether to give skew and kurtosis.
#' @return A data frame with the variables as row names and the columns `vars` (the position in
#'   `x`), `n`, `mean`, `sd`, `median`, `trimmed`, `mad`, `min`, `max`, `range`, `skew`, `kurtosis`
#'   (excess) and `se`, then `IQR` and `Q0.25` and so on if asked for. A statistic that too few
#'   distinct values leave undefined is `NA`.
#' @references Joanes, D. N. and Gill, C. A. (1998). Comparing measures of sample skewness and
#'   kurtosis. *The Statistician*, 47, 183-189.
#' @examples
#' mv_describe(airquality, quant = c(0.25, 0.75))
#' @export
mv_describe <- function(
  x, quant = NULL, trim = 0.1, IQR = FALSE, type = 3, data = NULL,
  na.rm = TRUE,
  skew = TRUE
) {
  if (!is.null(quant) && (!is.numeric(quant) || anyNA(quant) || any(quant < 0 | quant > 1))) {
    fail_argument("quant", "probabilities between 0 and 1", quant)
  }
  type <- check_count(type, "type", 1, 3)
  probabilities <- as.double(c(quant, if (check_flag(IQR, "IQR")) c(0.25, 0.75)))
  table <- any_table(x, data, if (check_flag(na.rm, "na.rm")) na.pass else na.omit)
  found <- cpp_describe(table, check_number(trim, "trim", 0, 0.5), probabilities)
  found[is.nan(found)] <- NA
  infinite <- which(is.infinite(found[, 7]) | is.infinite(found[, 8]))
  if (length(infinite) > 0) fail_not_finite(table, infinite, allow_missing = TRUE)

  column <- lapply(seq_len(ncol(found)), function(j) found[, j])
  n <- column[[1]]
  names <- column_names(table)
  positions <- match(names, colnames(x))
  result <- c(
    list(vars = if (anyNA(positions)) seq_along(names) else positions),
    setNames(column[1:8], c("n", "mean", "sd", "median", "trimmed", "mad", "min", "max")),
    list(range = column[[8]] - column[[7]]),
    if (check_flag(skew, "skew")) shape_of_type(column[[9]], column[[10]], n, type),
    list(se = column[[3]] / sqrt(n)),
    if (IQR) list(IQR = column[[ncol(found)]] - column[[ncol(found) - 1]]),
    setNames(column[10 + seq_along(quant)], paste0("Q", quant, recycle0 = TRUE))
  )
  structure(result, row.names = names, class = "data.frame")
}

shape_of_type <- function(skew, kurtosis, n, type) {
  if (type < 3) {
    skew <- skew * (n / (n - 1))^1.5
    kurtosis <- (kurtosis + 3) * (n / (n - 1))^2 - 3
  }
  if (type == 2) {
    skew <- ifelse(n > 2, skew * sqrt(n * (n - 1)) / (n - 2), NA)
    kurtosis <- ifelse(n > 3, ((n + 1) * kurtosis + 6) * (n - 1) / ((n - 2) * (n - 3)), NA)
  }
  list(skew = skew, kurtosis = kurtosis)
}
