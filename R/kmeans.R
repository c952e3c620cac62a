#' k-means clustering
#'
#' Stands in for [kmeans()]. Every start runs until no single row could move to another cluster and
#' lower the sum of squares, and no cluster is ever empty.
#'
#' Starting centres are drawn by greedy k-means++ and follow [set.seed()]. For a large table they
#' are first settled on a weighted sample; the result is still that of all the rows.
#'
#' Clusters are numbered from the largest to the smallest, and by their centres where sizes tie, so
#' the same partition always gets the same numbers. Centres that you give keep their order.
#'
#' @param x Numeric matrix, data frame or one-sided formula (see [mv_input]); or a PCA, whose scores
#'   are clustered. Columns are not scaled.
#' @param centers Whole number of clusters, or a matrix with a starting centre in each row.
#' @param nstart Whole number: how many random starts to take the best of.
#' @param iter.max,algorithm,trace Accepted from scripts written for `kmeans()`; they have no
#'   effect.
#' @inheritParams mv_pca
#' @return A list of class `c("mv_kmeans", "kmeans")` with the fields of [kmeans()]. `iter` counts
#'   passes over all the rows, and `ifault` is always 0. It adds `n.obs`; `view`, the rows on their
#'   first three principal components for [mv_plot_scores()], if there are at most 100 columns; and
#'   `pca`, if it was made from one.
#' @references Arthur, D. and Vassilvitskii, S. (2007). k-means++: the advantages of careful
#'   seeding. *Proceedings of the 18th ACM-SIAM Symposium on Discrete Algorithms*, 1027-1035.
#' @seealso [predict.mv_kmeans()], [mv_choose_k()]
#' @examples
#' set.seed(1)
#' fit <- mv_kmeans(iris, 3)
#' fit
#' table(fit$cluster, iris$Species)
#' @export
mv_kmeans <- function(x, centers, iter.max = NULL, nstart = 10, algorithm = NULL, trace = FALSE,
                      data = NULL, na.action = NULL, weights = NULL) {
  if (missing(centers)) {
    fail("argument", "`centers` must be given: a number of clusters, or centres.")
  }
  if (inherits(x, "formula") && is.null(data) && is.data.frame(centers)) {
    fail("argument", "The second argument is `centers`.", i = "Name the table: `data =`.")
  }
  nstart <- check_count(nstart, "nstart", 1, 1e6)
  table <- scores_or_table(x, data, na.action, weights_beside(x, weights))
  viewable <- table$p <= 100 && table$p <= table$n
  moments <- table_moments(table, correlation = viewable)
  found <- partition_table(table, moments, centers, nstart)

  k <- length(found$size)
  dimnames(found$centers) <- list(seq_len(k), table$names)
  if (!is.null(table$row_names)) names(found$cluster) <- used_row_names(table)
  totss <- sum(moments$spread^2) * (moments$n - 1)
  fit <- list(
    cluster = pad_rows(found$cluster, table), centers = found$centers, totss = totss,
    withinss = found$withinss, tot.withinss = sum(found$withinss),
    betweenss = if (k == 1) 0 else totss - sum(found$withinss), size = as_counts(found$size),
    iter = found$passes, ifault = 0L, n.obs = moments$n
  )
  if (viewable && totss > 0) fit$view <- cluster_view(table, moments)
  fit$pca <- table$pca
  fit <- c(fit, table_fields(table))
  class(fit) <- c("mv_kmeans", "kmeans")
  fit
}

as_counts <- function(x) if (all(x == round(x) & x < 2^31)) as.integer(x) else x

partition_table <- function(table, moments, centers, nstart) {
  start <- NULL
  if (length(centers) == 1 && is.null(dim(centers))) {
    k <- check_count(centers, "centers")
  } else {
    by_name <- !is.null(colnames(centers)) && !is.null(table$names)
    if (!by_name && is.matrix(centers)) dimnames(centers) <- NULL
    given <- matching_table(centers, if (by_name) table$names, table$p, NULL, "centers")
    start <- table_values(given)
    if (!all(is.finite(start))) fail_argument("centers", "finite", centers)
    k <- check_count(nrow(start), "nrow(centers)")
  }
  need_rows(table, k, paste("Making", count_of(k, "cluster")))
  seed <- if (is.null(start)) draw_seed() else 0L
  found <- with_progress(
    "k-means", cpp_kmeans(table, moments$center, max(moments$spread), start, k, nstart, seed)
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
cluster_view <- function(table, moments) {
  names <- list(table$names, used_row_names(table), paste0("PC", 1:3))
  found <- cpp_pca(table, moments, rep(1, table$p), 3L, -1, TRUE, FALSE, names)
  pca <- new_pca(found, moments$center, NULL, moments$spread, moments$n, table)
  pca$labels <- NULL
  class(pca) <- c("mv_pca", "prcomp")
  pca
}
