#' Use a k-means fit
#'
#' @param object,x A fit from [mv_kmeans()]; for `print()`, also its summary.
#' @param newdata Numeric matrix or data frame with the fit's columns; see [mv_input]. For a fit
#'   made from a PCA, the data or its scores. If left out, the fit's own clusters are returned.
#' @param digits Whole number: significant digits to print.
#' @param ... Not used.
#' @return `predict()` gives the number of each row's nearest centre. `summary()` gives a list with
#'   `clusters`, a data frame of sizes, sums of squares and centres, and `r.squared`. [fitted()]
#'   gives each row's centre, as it does for `kmeans()`.
#' @examples
#' set.seed(1)
#' fit <- mv_kmeans(iris[1:4], 3)
#' predict(fit, iris[c(1, 51, 101), ])
#' summary(fit)$r.squared
#' @export
predict.mv_kmeans <- function(object, newdata = NULL, ...) {
  check_no_dots(...)
  centers <- check_kmeans(object)$centers
  if (is.null(newdata)) {
    return(object$cluster)
  }
  table <- matching_table(
    through_pca(newdata, object$pca), colnames(centers), ncol(centers), object$terms
  )
  cluster <- cpp_nearest_centers(table, centers)
  if (anyNA(cluster)) {
    fail_not_finite(keep_rows(table, which(is.na(cluster)), FALSE), allow_missing = TRUE)
  }
  setNames(cluster, table$row_names)
}

#' @rdname predict.mv_kmeans
#' @export
summary.mv_kmeans <- function(object, ...) {
  check_kmeans(object)
  result <- list(
    clusters = data.frame(
      size = object$size, withinss = object$withinss, object$centers, check.names = FALSE
    ),
    r.squared = object$betweenss / object$totss, n.obs = object$n.obs, na.action = object$na.action
  )
  structure(result, class = "summary.mv_kmeans")
}

#' @rdname predict.mv_kmeans
#' @export
print.mv_kmeans <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  print(summary(x), digits = digits)
  invisible(x)
}

#' @rdname predict.mv_kmeans
#' @export
print.summary.mv_kmeans <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  cat_heading(count_of(nrow(x$clusters), "k-means cluster"), ncol(x$clusters) - 2, x)
  cat("\n")
  print_corner(x$clusters, digits, "centers")
  cat("\nR-squared:", percent(x$r.squared), "of the sum of squares lies between clusters.\n")
  invisible(x)
}
