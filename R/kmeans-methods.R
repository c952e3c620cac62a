#' Use a k-means fit
#'
#' @param object,x A fit from [mv_kmeans()]; for `print()`, also its summary.
#' @param newdata Numeric matrix or data frame with the fit's columns; see [mv_input]. For a fit
#'   made from a PCA, the data or its scores. If left out, the fit's own clusters are returned.
#' @param digits Whole number: significant digits to print.
#' @param ... Must be empty.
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
  centers <- checked_fit(object)$centers
  if (is.null(newdata)) {
    return(object$cluster)
  }
  input <- read_new(object, newdata, colnames(centers), ncol(centers))
  check_not_scaled(input, colMeans(centers))
  cluster <- cpp_nearest_centers(input, centers, object$scale %||% rep(1, input$p))
  if (anyNA(cluster)) {
    fail_not_finite(keep_rows(input, which(is.na(cluster))), allow_missing = TRUE)
  }
  setNames(cluster, input$row_names)
}

#' @rdname predict.mv_kmeans
#' @export
summary.mv_kmeans <- function(object, ...) {
  check_no_dots(...)
  checked_fit(object)
  result <- list(
    clusters = data.frame(
      size = object$size, withinss = object$withinss, object$centers, check.names = FALSE
    ),
    r.squared = object$betweenss / object$totss, n.obs = object$n.obs, na.action = object$na.action,
    scaled = !is.null(object$scale)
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
  cat_heading(
    count_of(nrow(x$clusters), "k-means cluster"), ncol(x$clusters) - 2, x, if (x$scaled) "scaled"
  )
  cat("\n")
  print_corner(x$clusters, digits, "centers")
  cat("\nR-squared:", percent(x$r.squared), "of the sum of squares lies between clusters.\n")
  invisible(x)
}

#' @export
checked_fit.kmeans <- function(fit) {
  need_numbers(fit$centers, c(length(fit$size), NA))
  need_numbers(fit$scale, ncol(fit$centers), optional = TRUE)
  if (!is.numeric(fit$cluster) || length(fit$centers) == 0 || !all(is.finite(fit$centers))) {
    fail_damaged()
  }
  if (!is.null(fit$pca)) as_mv_pca(fit$pca)
  fit
}
