#' @rdname mv_tidy_groups
#' @method tidy hclust
#' @rawNamespace S3method(generics::tidy, hclust)
tidy.hclust <- function(x, ...) {
  check_no_dots(...)
  check_tree(x, "x")
  new_tidy(step = seq_along(x$height), left = x$merge[, 1], right = x$merge[, 2], height = x$height)
}

#' @rdname mv_tidy_groups
#' @method glance hclust
#' @rawNamespace S3method(generics::glance, hclust)
glance.hclust <- function(x, ...) {
  check_no_dots(...)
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
  check_no_dots(...)
  check_tree(x, "x")
  k <- check_count(k, "k", 1, length(x$order))
  rows <- tree_rows(x)
  columns <- list(.cluster = cluster_factor(cut_tree(x, k)$leaves, k))
  results <- function(data) {
    list(columns = columns, row_names = x$labels, keys = tree_keys(rows)(data))
  }
  augmented(rows, data, NULL, results, numbered = FALSE)
}
