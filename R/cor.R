#' Correlation matrix
#'
#' Pearson correlations from one pass over the data. Stands in for [cor()].
#'
#' @param x Numeric matrix, data frame or one-sided formula; see [mv_input].
#' @param y Numeric matrix, data frame or vector, or `NULL`. If given, the result holds the
#'   correlations of the columns of `x` with those of `y`.
#' @param use String: `"everything"` and `"all.obs"` refuse missing values; `"complete.obs"` and
#'   `"na.or.complete"` drop incomplete rows.
#' @param method String: `"pearson"`.
#' @param data Data frame: the variables of a formula.
#' @param na.action Function such as [na.omit()], or `NULL`.
#' @return A numeric matrix, or one number for two vectors.
#' @examples
#' round(mv_cor(mtcars[1:4]), 2)
#' mv_cor(airquality[1:2], airquality[3:4], use = "complete.obs")
#' @export
mv_cor <- function(x, y = NULL, use = "everything", method = "pearson", data = NULL,
                   na.action = NULL) {
  use <- check_choice(use, c("everything", "all.obs", "complete.obs", "na.or.complete"), "use")
  check_choice(method, "pearson", "method")
  if (use %in% c("complete.obs", "na.or.complete")) na.action <- na.omit
  if (inherits(x, "formula")) {
    left <- formula_table(x, data %||% y, NULL, na.action %||% getOption("na.action"))
    y <- NULL
  } else {
    left <- as_block(x, "x")
  }
  right <- if (!is.null(y)) read_columns(y, "y")
  table <- if (is.null(y)) left else join_tables(left, right)
  if (!is_table(x) && !inherits(x, "formula")) table <- choose_rows(table, NULL, na.action)
  moments <- table_moments(table)
  check_varying(moments)
  result <- moments$correlation
  if (!is.null(y)) result <- result[seq_len(left$p), -seq_len(left$p), drop = FALSE]
  names <- list(left$names, (right %||% left)$names)
  if (any(lengths(names) > 0)) dimnames(result) <- names
  if (!is.null(y) && is.null(dim(x)) && is.null(dim(y))) drop(result) else result
}
