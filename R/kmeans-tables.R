# A k-means fit's axes and tidy tables.

# Clusters are drawn on the principal components of what was clustered.
#' @export
axes_of.kmeans <- function(fit, data) {
  centers <- fit$centers
  cluster <- fit$cluster
  view <- fit$view
  if (!is.null(data)) {
    cluster <- predict.mv_kmeans(fit, data)
    input <- choose_rows(read_new(fit, data, colnames(centers), ncol(centers), "data"), na.exclude)
    view <- suppressMessages(
      exact_pca(input, TRUE, fit$scale %||% FALSE, kept_components(rank. = 3))
    )
  }
  if (is.null(view)) fail("no_scores", "The fit holds no view of its rows.", i = "Pass `data`.")
  axes <- axes_of(as_mv_pca(view), NULL)
  if (!is.null(fit$pca) && is.null(fit$scale)) {
    clustered <- which(colnames(fit$pca$rotation) %in% colnames(centers))
    axes$share <- axes$share * sum(variance_share(fit$pca)[clustered])
  }
  c(axes, list(groups = cluster_factor(cluster, nrow(centers)), group_noun = "Cluster"))
}

#' @rdname mv_tidy_groups
#' @method tidy mv_kmeans
#' @rawNamespace S3method(generics::tidy, mv_kmeans)
tidy.mv_kmeans <- function(x, ...) {
  check_no_dots(...)
  centers <- checked_fit(x)$centers
  as_tidy(c(
    matrix_columns(centers, colnames(centers) %||% paste0("x", seq_len(ncol(centers)))),
    list(size = x$size, withinss = x$withinss, cluster = factor(seq_along(x$size)))
  ))
}

#' @rdname mv_tidy_groups
#' @method glance mv_kmeans
#' @rawNamespace S3method(generics::glance, mv_kmeans)
glance.mv_kmeans <- function(x, ...) {
  check_no_dots(...)
  as_tidy(unclass(checked_fit(x))[c("totss", "tot.withinss", "betweenss", "iter")])
}

cluster_factor <- function(cluster, k) {
  structure(as.vector(cluster), levels = as.character(seq_len(k)), class = "factor")
}

#' @rdname mv_tidy_groups
#' @method augment mv_kmeans
#' @rawNamespace S3method(generics::augment, mv_kmeans)
augment.mv_kmeans <- function(x, data = NULL, newdata = NULL, ...) {
  check_no_dots(...)
  view <- checked_fit(x)$view %||% x$keys
  results <- function(rows) {
    cluster <- predict(x, rows)
    keys <- if (is.null(rows)) {
      view[["x"]]
    } else if (is.null(newdata)) {
      project_new(
        x, rows, view$center, view$rotation / if (is.numeric(view$scale)) view$scale else 1
      )
    }
    list(
      columns = list(.cluster = cluster_factor(cluster, length(x$size))),
      row_names = names(cluster),
      keys = if (!is.null(keys)) cbind(keys, cluster)
    )
  }
  augmented(x, data, newdata, results, numbered = FALSE)
}
