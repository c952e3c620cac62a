#' Descriptive statistics
#'
#' A row of statistics for each numeric column, leaving out that column's missing values. Stands in
#' for `psych::describe()`, with its columns and definitions. With sampling weights, `n` counts
#' the rows and `se` allows for the weights.
#'
#' @inheritParams mv_cor
#' @param x Numeric matrix, data frame, vector, one-sided formula or PCA; see [mv_input].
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
mv_describe <- function(x, quant = NULL, trim = 0.1, IQR = FALSE, type = 3, data = NULL,
                        na.rm = TRUE, skew = TRUE, ..., subset = NULL, na.action = NULL,
                        weights = NULL, counts = NULL) {
  if (opens_with_formula_and_data()) {
    return(call_with_data())
  }
  check_no_dots(...)
  check_probabilities(quant %||% numeric(), "quant")
  type <- check_count(type, "type", 1, 3)
  probabilities <- as.double(c(quant, if (check_flag(IQR, "IQR")) c(0.25, 0.75)))
  na.action <- na.action %||% if (check_flag(na.rm, "na.rm")) na.pass else na.omit
  input <- read_input(
    x, data, {{ subset }}, na.action, {{ weights }}, counts = {{ counts }}, accepts = "scores"
  )
  if (check_na_action(na.action) == "fail" && length(incomplete_rows(input)) > 0) {
    fail_not_finite(input)
  }
  statistics <- if (is.null(input$weights)) column_statistics else weighted_statistics
  found <- statistics(input, check_number(trim, "trim", 0, 0.5), probabilities)
  check_no_infinite(found, input)
  inform_doubts(input, list(sd = found$sd), FALSE)

  names <- column_names(input)
  positions <- match(names, colnames(x))
  quantiles <- matrix_columns(found$quantiles, NULL)
  result <- c(
    list(vars = if (anyNA(positions)) seq_along(names) else positions),
    found[c("n", "mean", "sd", "median", "trimmed", "mad", "min", "max")],
    list(range = found$max - found$min),
    if (check_flag(skew, "skew")) shape_of_type(found$skew, found$kurtosis, found$n, type),
    list(se = found$se %||% (found$sd / sqrt(found$n))),
    if (IQR) list(IQR = quantiles[[length(quant) + 2]] - quantiles[[length(quant) + 1]]),
    setNames(quantiles[seq_along(quant)], paste0("Q", quant, recycle0 = TRUE))
  )
  structure(result, row.names = names, class = "data.frame")
}

check_probabilities <- function(x, arg) {
  if (!is.numeric(x) || !isTRUE(all(x >= 0 & x <= 1))) {
    fail_argument(arg, "probabilities between 0 and 1", x)
  }
}

# A vector for each statistic, and `quantiles`, a matrix with a column for each probability.
column_statistics <- function(input, trim = 0, probabilities = numeric()) {
  statistics_list(cpp_describe(input, trim, probabilities), statistic_names)
}

statistic_names <- c(
  "n", "mean", "sd", "median", "trimmed", "mad", "min", "max", "skew", "kurtosis"
)

statistics_list <- function(found, names) {
  found[is.nan(found)] <- NA
  c(
    matrix_columns(leading(found, length(names)), names),
    list(quantiles = found[, -seq_along(names), drop = FALSE])
  )
}

column_quantiles <- function(x, probabilities) {
  column_statistics(read_columns(x, quiet = TRUE), 0, probabilities)$quantiles
}

check_no_infinite <- function(statistics, input) {
  infinite <- which(is.infinite(statistics$min) | is.infinite(statistics$max))
  if (length(infinite) > 0) fail_not_finite(input, infinite, allow_missing = TRUE)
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
