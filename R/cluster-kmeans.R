#' k-means clustering
#'
#' Stands in for [kmeans()]. Every start runs until no single row could move to another cluster and
#' lower the sum of squares, and no cluster is ever empty. A row moves with all its `counts`, so
#' repeating it instead may lead to another such partition.
#'
#' Starting centres are drawn by greedy k-means++ and follow [set.seed()]. For a large table they
#' are first settled on a weighted sample; the result is still that of all the rows.
#'
#' Clusters are numbered from the largest to the smallest, and by their centres where sizes tie, so
#' the same partition always gets the same numbers. Centres that you give keep their order.
#'
#' @param x Numeric matrix, data frame or one-sided formula (see [mv_input]); or a PCA or factor
#'   fit, whose scores are clustered.
#' @param centers Whole number of clusters, or a matrix with a starting centre in each row.
#' @param nstart Whole number: how many random starts to take the best of. Given centres are the
#'   only start, as in `kmeans()`.
#' @param iter.max,algorithm Accepted as by `kmeans()`, and without effect: every start runs to a
#'   partition that none of its algorithms could improve.
#' @param trace Flag: whether to print the best start's sum of squares.
#' @param scale. Flag, or a numeric vector with a value to divide each column by. Distances and sums
#'   of squares are then of the scaled columns; centres stay in the data's units, and `predict()`
#'   takes raw rows.
#' @param ... Must be empty.
#' @inheritParams mv_pca
#' @return A list of class `c("mv_kmeans", "kmeans")` with the fields of [kmeans()]. `iter` counts
#'   passes over all the rows, and `ifault` is always 0. It adds `n.obs`; `view`, the rows on their
#'   first three principal components for [mv_plot_scores()], if there are at most 100 columns;
#'   `scale`, if the columns were scaled; and `pca`, the fit whose scores were clustered.
#' @references Arthur, D. and Vassilvitskii, S. (2007). k-means++: the advantages of careful
#'   seeding. *Proceedings of the 18th ACM-SIAM Symposium on Discrete Algorithms*, 1027-1035.
#' @seealso [predict.mv_kmeans()], [mv_choose_k()], [mv_profile()], [mv_plot_silhouette()]
#' @examples
#' set.seed(1)
#' fit <- mv_kmeans(iris, 3)
#' fit
#' table(fit$cluster, iris$Species)
#' @export
mv_kmeans <- function(x, centers, iter.max = NULL, nstart = 10, algorithm = NULL, trace = FALSE,
                      data = NULL, na.action = NULL, weights = NULL, scale. = FALSE, ...,
                      subset = NULL, counts = NULL) {
  if (opens_with_formula_and_data()) {
    return(call_with_data())
  }
  check_no_dots(...)
  if (missing(centers)) {
    fail("argument", "`centers` must be given: a number of clusters, or centres.")
  }
  nstart <- check_count(nstart, "nstart", 1, 1e6)
  check_count(iter.max %||% 1, "iter.max")
  check_choice(
    algorithm %||% "Lloyd", c("Hartigan-Wong", "Lloyd", "Forgy", "MacQueen"), "algorithm"
  )
  trace <- check_count(if (is.logical(trace)) trace + 0 else trace, "trace", 0) > 0
  input <- read_input(
    x, data, {{ subset }}, na.action, {{ weights }}, counts = {{ counts }}, accepts = "scores"
  )
  moments <- cluster_moments(input, scale., correlation = input$p <= min(100, input$n))
  found <- partition_rows(input, moments, centers, nstart)
  if (trace) cat("Sum of squares", sum(found$withinss), "after", found$passes, "passes\n")
  new_kmeans(found, input, moments, !isFALSE(scale.))
}

# The moments, with the `scale` to divide the columns by and the largest standard deviation after
# it.
cluster_moments <- function(input, scale., correlation = FALSE) {
  moments <- input_moments(input, correlation = correlation, unscaled = isFALSE(scale.))
  moments$scale <- column_scale(scale., moments, input)
  moments$unit <- max(moments$sd / moments$scale)
  moments
}

new_kmeans <- function(found, input, moments, scaled) {
  k <- length(found$size)
  dimnames(found$centers) <- list(seq_len(k), input$names)
  if (!is.null(input$row_names)) names(found$cluster) <- used_row_names(input)
  totss <- sum((moments$sd / moments$scale)^2) * (moments$n - 1)
  fit <- list(
    cluster = pad_rows(found$cluster, input), centers = found$centers, totss = totss,
    withinss = found$withinss, tot.withinss = sum(found$withinss),
    betweenss = if (k == 1) 0 else totss - sum(found$withinss), size = as_counts(found$size),
    iter = found$passes, ifault = 0L, n.obs = moments$n
  )
  if (scaled) fit$scale <- setNames(moments$scale, input$names)
  if (is.null(moments$correlation) || totss == 0) {
    fit$keys <- row_keys(input, moments)
  } else {
    fit$view <- cluster_view(input, moments, scaled)
  }
  structure(c(fit, fit_fields(input, moments)), class = c("mv_kmeans", "kmeans"))
}

as_counts <- function(x) if (all(x == round(x) & x < 2^31)) as.integer(x) else x

partition_rows <- function(input, moments, centers, nstart) {
  start <- NULL
  if (length(centers) == 1 && is.null(dim(centers))) {
    k <- check_count(centers, "centers")
  } else {
    by_name <- !is.null(colnames(centers)) && !is.null(input$names)
    if (!by_name && is.matrix(centers)) dimnames(centers) <- NULL
    start <- input_values(read_new(NULL, centers, if (by_name) input$names, input$p, "centers"))
    if (!all(is.finite(start))) fail_argument("centers", "finite", centers)
    k <- check_count(nrow(start), "nrow(centers)")
  }
  need_rows(input, k, paste("Making", count_of(k, "cluster")))
  seed <- if (is.null(start)) draw_seed() else 0L
  found <- with_progress(
    "k-means",
    cpp_kmeans(input, moments$center, moments$scale, moments$unit, start, k, nstart, seed)
  )
  if (any(found$size == 0)) {
    fail(
      "too_few_rows", paste0("The data has fewer than ", k, " distinct rows."),
      i = "Ask for fewer clusters."
    )
  }
  found
}

# A fit does not keep its data, but a picture of the clusters needs somewhere to put the rows.
cluster_view <- function(input, moments, scaled) {
  found <- cpp_pca(input, moments, moments$scale, 3L, -1, TRUE, FALSE, component_names(input, 3))
  view <- new_pca(found, input, moments, TRUE, scaled)
  view[c("labels", "pca", "probe")] <- NULL
  view
}
