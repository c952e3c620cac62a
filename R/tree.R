# Reading an `hclust` tree, for its plots and tables.

check_tree <- function(tree, arg = "tree") {
  check_fit(tree, "hclust", "a tree from `mv_hclust()` or `hclust()`", arg)
  merge <- tree$merge
  n <- length(tree$order)
  sound <- is.matrix(merge) && is.numeric(merge) && identical(dim(merge), c(n - 1L, 2L)) &&
    is.numeric(tree$height) && length(tree$height) == n - 1 && all(is.finite(tree$height)) &&
    is.numeric(tree$order) && setequal(tree$order, seq_len(n)) &&
    setequal(merge, c(-seq_len(n), seq_len(n - 2))) && all(merge < row(merge))
  if (!sound) fail_damaged()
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
