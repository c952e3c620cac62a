# What the plots and tables need from any fit, in one shape:
#   names, share   each axis's name and share of the variance
#   scores         rows x axes, or NULL
#   correlations   variables x axes
#   arrows         variables x axes: scores times arrows approximate the analysed data
#   noun           what an axis is called

#' @param fit A fit of any kind that has axes.
#' @param data Matrix, data frame or `NULL`: rows to score in place of the fit's own.
#' @noRd
fit_axes <- function(fit, data = NULL) {
  kinds <- c(pca_classes, "factanal", "mv_cca", "mv_lda", "kmeans", "mv_regression")
  check_class(fit, kinds, "a fit from loadstone, `prcomp()` or `factanal()`")
  axes <- axes_of(checked_fit(fit), data)
  axes$titles <- axes$titles %||% sprintf("%s (%s)", axes$names, percent(axes$share))
  if (!is.null(axes$correlations)) rownames(axes$correlations) <- row_labels(axes$correlations)
  axes$labels <- labels_of(fit, data)
  if (is.null(data)) axes$chosen <- unclass(fit)[intersect(c("subset", "na.action"), names(fit))]
  axes
}

axes_of <- function(fit, data) UseMethod("axes_of")

labels_of <- function(fit, data) if (is.null(data)) fit$labels else if (is.data.frame(data)) data

axes_scores <- function(axes) {
  axes$scores %||% fail(
    "no_scores", "The fit holds no scores.",
    i = paste0(
      "Pass the rows as `data`, or fit on rows in memory with `",
      if (axes$noun == "factor") "scores = \"regression\"" else "retx = TRUE", "`."
    )
  )
}

#' @param chosen Numeric or character vector: positions or names of axes.
#' @param axes List from `fit_axes()`.
#' @param lengths Integer vector or `NULL`: how many there may be.
#' @noRd
check_axes <- function(chosen, axes, lengths = NULL, arg = "axes") {
  count <- length(axes$names)
  if (count < min(lengths %||% 1)) {
    fail(
      "argument", paste0("This plot needs 2 ", axes$noun, "s, and there is only 1."),
      i = "Try `mv_plot_loadings()` or `mv_plot_scores()`."
    )
  }
  found <- if (is.character(chosen)) match(chosen, axes$names) else chosen
  counted <- length(found) %in% (lengths %||% seq_len(count))
  if (!is.numeric(found) || !all(counted, found %in% seq_len(count), !anyDuplicated(found))) {
    need <- paste0(
      paste(unique(lengths[c(1, length(lengths))]) %||% "some", collapse = " to "),
      " of the ", count_of(count, axes$noun)
    )
    fail_argument(arg, need, chosen)
  }
  as.integer(found)
}
