#' Clusters and discriminants as tidy tables
#'
#' \describe{
#'   \item{k-means}{`tidy()` gives the centres with `size`, `withinss` and `cluster`. `augment()`
#'     adds `.cluster`.}
#'   \item{Trees}{`tidy()` gives each `step`, what it joined (`left` and `right`, coded as in
#'     `merge`) and its `height`. `augment()` adds `.cluster` for a cut into `k`.}
#'   \item{Discriminants}{`tidy()` gives `column`, `LD`, `weight` and `correlation`. `augment()`
#'     adds `.class`, a `.posterior_` column for each group, and `.fittedLD1` and so on.}
#' }
#'
#' @inheritParams mv_tidy
#' @param k Whole number: the clusters to cut a tree into.
#' @inherit mv_tidy return
#' @examples
#' set.seed(1)
#' generics::tidy(mv_kmeans(iris[1:4], 3))
#' generics::augment(mv_hclust(USArrests, "ward"), USArrests, k = 3)
#' generics::glance(mv_lda(Species ~ ., iris))
#' @name mv_tidy_groups
NULL

#' @rdname mv_tidy_groups
#' @method tidy mv_kmeans
#' @rawNamespace S3method(generics::tidy, mv_kmeans)
tidy.mv_kmeans <- function(x, ...) {
  centers <- check_kmeans(x)$centers
  as_tidy(c(
    matrix_columns(centers, colnames(centers) %||% paste0("x", seq_len(ncol(centers)))),
    list(size = x$size, withinss = x$withinss, cluster = factor(seq_along(x$size)))
  ))
}

#' @rdname mv_tidy_groups
#' @method glance mv_kmeans
#' @rawNamespace S3method(generics::glance, mv_kmeans)
glance.mv_kmeans <- function(x, ...) {
  as_tidy(unclass(check_kmeans(x))[c("totss", "tot.withinss", "betweenss", "iter")])
}

cluster_factor <- function(cluster, k) {
  structure(as.vector(cluster), levels = as.character(seq_len(k)), class = "factor")
}

#' @rdname mv_tidy_groups
#' @method augment mv_kmeans
#' @rawNamespace S3method(generics::augment, mv_kmeans)
augment.mv_kmeans <- function(x, data = NULL, newdata = NULL, ...) {
  cluster <- predict(x, newdata)
  augmented(
    x, list(.cluster = cluster_factor(cluster, length(x$size))), names(cluster), data, newdata,
    numbered = FALSE
  )
}

#' @rdname mv_tidy_groups
#' @method tidy hclust
#' @rawNamespace S3method(generics::tidy, hclust)
tidy.hclust <- function(x, ...) {
  check_tree(x, "x")
  new_tidy(step = seq_along(x$height), left = x$merge[, 1], right = x$merge[, 2], height = x$height)
}

#' @rdname mv_tidy_groups
#' @method glance hclust
#' @rawNamespace S3method(generics::glance, hclust)
glance.hclust <- function(x, ...) {
  check_tree(x, "x")
  new_tidy(
    method = x$method %||% NA_character_, dist.method = x$dist.method %||% NA_character_,
    height = max(x$height), nobs = length(x$order)
  )
}

#' @rdname mv_tidy_groups
#' @method augment hclust
#' @rawNamespace S3method(generics::augment, hclust)
augment.hclust <- function(x, data = NULL, k = NULL, ...) {
  check_tree(x, "x")
  k <- check_count(k, "k", 1, length(x$order))
  dropped <- list(na.action = if (!is.null(x$na.action)) structure(x$na.action, class = "omit"))
  augmented(
    dropped, list(.cluster = cluster_factor(cut_tree(x, k)$leaves, k)), x$labels, data, NULL,
    numbered = FALSE
  )
}

#' @rdname mv_tidy_groups
#' @method tidy mv_lda
#' @rawNamespace S3method(generics::tidy, mv_lda)
tidy.mv_lda <- function(x, ...) {
  check_lda(x)
  as_tidy(c(
    long_form(x$scaling, "column", "LD"),
    list(weight = by_row(x$scaling), correlation = by_row(x$structure))
  ))
}

#' @rdname mv_tidy_groups
#' @method glance mv_lda
#' @rawNamespace S3method(generics::glance, mv_lda)
glance.mv_lda <- function(x, ...) {
  new_tidy(
    n.groups = length(x$prior), n.discriminants = length(x$svd),
    accuracy = summary(x)$accuracy %||% NA_real_, nobs = x$N
  )
}

#' @rdname mv_tidy_groups
#' @method augment mv_lda
#' @rawNamespace S3method(generics::augment, mv_lda)
augment.mv_lda <- function(x, data = NULL, newdata = NULL, ...) {
  found <- predict(x, rows_to_score(x$scores, data, newdata))
  added <- c(
    list(.class = found$class),
    matrix_columns(found$posterior, paste0(".posterior_", names(x$prior))),
    matrix_columns(found$x, paste0(".fitted", colnames(found$x)))
  )
  augmented(x, added, rownames(found$x), data, newdata)
}
