#' Use a k-means fit or a cut tree
#'
#' Given the data, `summary()` also judges each cluster. Its silhouette is the mean of the widths in
#' [mv_plot_silhouette()]. Its stability is its mean Jaccard likeness to the closest cluster that
#' the same method finds in a bootstrap sample: from 0.75 up it holds, and under 0.6 it is an
#' accident of the rows (Hennig 2007). Slices of one cloud can be stable too, so see [mv_choose_k()]
#' as well. Both figures are of at most 5,000 rows, so they are `NA` for a cluster with no row among
#' those. The draws follow [set.seed()].
#'
#' @param object,x A fit from [mv_kmeans()] or [mv_cut()]; for `print()`, also its summary.
#' @param newdata Numeric matrix or data frame with the fit's columns; see [mv_input]. For a fit
#'   made from a PCA, the data or its scores. If left out, the fit's own clusters are returned.
#' @param data Numeric matrix or data frame, or the fit whose scores were clustered: the rows.
#' @param draws Whole number: the bootstrap samples, or 0 for none.
#' @param digits Whole number: significant digits to print.
#' @param ... Must be empty.
#' @return `predict()` gives the number of each row's nearest centre. `summary()` gives a list with
#'   `clusters`, a data frame of sizes, sums of squares and centres, and `r.squared`. For a fit
#'   of scores the centres are in the original variables, as far as the scores show them;
#'   [mv_profile()] has the exact means. [fitted()]
#'   gives each row's centre, as it does for `kmeans()`.
#' @references Hennig, C. (2007). Cluster-wise assessment of cluster stability. *Computational
#'   Statistics and Data Analysis*, 52, 258-271.
#' @examples
#' set.seed(1)
#' fit <- mv_kmeans(iris[1:4], 3)
#' predict(fit, iris[c(1, 51, 101), ])
#' summary(fit, iris)
#' @export
predict.mv_kmeans <- function(object, newdata = NULL, ...) {
  check_no_dots(...)
  centers <- checked_fit(object)$centers
  if (is.null(newdata)) {
    return(object$cluster)
  }
  input <- read_new(object, newdata, colnames(centers), ncol(centers))
  if (!identical(object$metric, "correlation")) check_not_scaled(input, colMeans(centers))
  cluster <- cpp_nearest_centers(
    for_metric(input, object$metric), centers, object$scale %||% rep(1, input$p)
  )
  if (anyNA(cluster)) {
    fail_not_finite(keep_rows(input, which(is.na(cluster))), allow_missing = TRUE)
  }
  setNames(cluster, input$row_names)
}

#' @rdname predict.mv_kmeans
#' @export
summary.mv_kmeans <- function(object, data = NULL, draws = 50, ...) {
  check_no_dots(...)
  checked_fit(object)
  draws <- check_count(draws, "draws", 0, 1e4)
  figures <- list(size = object$size, withinss = object$withinss)
  if (!is.null(data)) {
    sample <- clustered_points(object, data)
    figures$silhouette <- as.vector(tapply(silhouette_widths(sample, object), sample$cluster, mean))
    if (draws > 0) figures$stability <- cluster_stability(sample, object, draws)
  }
  original <- original_centers(object)
  result <- list(
    clusters = data.frame(figures, original %||% object$centers, check.names = FALSE),
    r.squared = object$betweenss / object$totss, n.obs = object$n.obs, na.action = object$na.action,
    scaled = !is.null(object$scale), p = ncol(object$centers), linkage = object$linkage,
    of_scores = !is.null(original)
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
  noun <- paste(x$linkage %||% "k-means", "cluster")
  detail <- c(if (x$scaled) "scaled", if (isTRUE(x$of_scores)) "score")
  cat_heading(count_of(nrow(x$clusters), noun), x[["p"]], x, detail)
  cat("\n")
  print_corner(x$clusters, digits, "centers")
  cat("\nR-squared:", percent(x$r.squared), "of the sum of squares lies between clusters.\n")
  if (isTRUE(x$of_scores)) {
    cat_wrapped(paste(
      "Centres are in the original variables, as far as the scores show them.",
      "`mv_profile()` gives the exact means."
    ))
  }
  invisible(x)
}

#' @export
checked_fit.kmeans <- function(fit) {
  need_numbers(fit$centers, c(length(fit$size), NA))
  need_numbers(fit$scale, ncol(fit$centers), optional = TRUE)
  if (!is.numeric(fit$cluster) || length(fit$centers) == 0 || !all(is.finite(fit$centers))) {
    fail_damaged()
  }
  if (!is.null(fit$pca)) scored_fit(fit$pca)
  if (inherits(fit, "mv_cut") &&
    !(isTRUE(fit$metric %in% metrics) && isTRUE(fit$linkage %in% linkages))) {
    fail_damaged()
  }
  fit
}
