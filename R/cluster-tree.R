# Reading an `hclust` tree, for its plots and tables.

check_tree <- function(tree, arg = "tree") {
  check_class(tree, "hclust", "a tree from `mv_hclust()` or `hclust()`", arg)
  checked_fit(tree)
}

#' @export
checked_fit.hclust <- function(fit) {
  merge <- fit$merge
  n <- length(fit$order)
  shaped <- all(
    is.numeric(merge), identical(dim(merge), c(n - 1L, 2L)), is.numeric(fit$height),
    length(fit$height) == n - 1, is.numeric(fit$order)
  )
  sound <- shaped && isTRUE(all(
    is.finite(fit$height), setequal(fit$order, seq_len(n)), merge < row(merge),
    setequal(merge, c(-seq_len(n), seq_len(n - 2)))
  ))
  if (!sound) fail_damaged()
  check_format(attr(fit, "input") %||% list())
  fit
}

# The children of each merge, with leaves numbered 1 to n and merges from n + 1.
tree_children <- function(tree) ifelse(tree$merge < 0, -tree$merge, length(tree$order) + tree$merge)

# As cutree(), in linear time: the clusters of the leaves, and of the merges (NA above the cut).
cut_tree <- function(tree, k) {
  n <- length(tree$order)
  node <- tree_children(tree)
  top <- seq_len(2 * n - 1)
  for (step in rev(seq_len(n - k))) top[node[step, ]] <- top[n + step]
  cluster <- match(top, unique(top[seq_len(n)]))
  list(leaves = cluster[seq_len(n)], merges = cluster[-seq_len(n)])
}

# The fields by which locate_rows() finds a tree's leaves, and its `keys` function for those.
tree_rows <- function(tree) {
  rows <- attr(tree, "input") %||% list()
  if (!is.null(tree$na.action)) rows$na.action <- structure(tree$na.action, class = "omit")
  rows
}

tree_keys <- function(rows) {
  function(data) {
    if (is.null(data)) {
      rows$keys$x
    } else {
      project_new(rows, data, rows$keys$center, rows$keys$rotation)
    }
  }
}
