# Many columns, centres or rows, away from the usual shapes.

# Euclidean distances by one product, as a user would write it.
product_distances <- function(x) {
  products <- tcrossprod(x)
  as.dist(sqrt(pmax(outer(diag(products), diag(products), "+") - 2 * products, 0)))
}

# Two of our own calls, where the first should take at most `times` as long as the second.
beside <- function(ours, other, name, times) {
  do.call(compare, c(list(ours), setNames(list(peer(other, 1 / times)), name)))
}

dummies_job <- function(method) {
  set.seed(1)
  groups <- sample(30, 4e4, TRUE)
  number <- rnorm(4e4)
  dummies <- cbind(diag(30)[groups, ], number)
  codes <- cbind(matrix(rnorm(900), 30)[groups, ], number)
  beside(
    function() mv_hclust(dummies, method), function() mv_hclust(codes, method), "dense codes", 2
  )
}

long_tree_job <- function(method) {
  x <- synthetic(1e5, 20, 10)
  houses <- scale(king_county())
  beside(function() mv_hclust(x, method), function() mv_hclust(houses, method), "King County", 30)
}

wide_tree_job <- function(method) {
  x <- synthetic(20000, 200, 10)
  beside(function() mv_hclust(x, method), function() mv_hclust(x, "ward"), "our Ward", 1)
}

many_centres_job <- function(p, k, target) {
  x <- synthetic(1e5, p, 10)
  compare(
    function() mv_kmeans(x, k, nstart = 1),
    faiss = peer(python("faiss_kmeans", x, k), target), measure = function(fit) fit$tot.withinss
  )
}

shape_jobs <- list(
  "k-means, 1e5 x 128, k = 256" = function() many_centres_job(128, 256, 2),
  "k-means, 1e5 x 10, k = 200" = function() many_centres_job(10, 200, 3),
  "Ward, 5,000 x 2,000" = function() {
    x <- synthetic(5000, 2000, 10)
    theirs <- function() fastcluster::hclust(product_distances(x), "ward.D2")
    tree_job("ward", fastcluster = peer(theirs, 6, "fastcluster", total_height), x = x)
  },
  "Ward, 20,000 x 200" = function() {
    x <- synthetic(20000, 200, 10)
    tree_job("ward", SciPy = peer(python("product_ward", x), 10), x = x)
  },
  "Average linkage, 20,000 x 200" = function() wide_tree_job("average"),
  "Single linkage, 20,000 x 200" = function() wide_tree_job("single"),
  "Ward, 40,000 rows of 30 dummies and a number" = function() dummies_job("ward"),
  "Single linkage, 40,000 rows of 30 dummies and a number" = function() dummies_job("single"),
  "Complete linkage, 1e5 x 20" = function() long_tree_job("complete"),
  "Average linkage, 1e5 x 20" = function() long_tree_job("average"),
  "CCA, 5,000 x (1,000 + 1,000)" = function() {
    both <- synthetic(5000, 2000, 10)
    x <- both[, 1:1000]
    y <- both[, -(1:1000)]
    compare(function() mv_cca(x, y), cancor = peer(function() cancor(x, y), 10))
  },
  "LDA, 5,000 x 2,000, 20 groups" = function() {
    x <- grouped(5000, 2000, 20, 0.5)
    groups <- attr(x, "groups")
    compare(
      function() mv_lda(x, groups),
      "scikit-learn" = peer(python("lda", cbind(x, groups)), 4),
      MASS = peer(function() MASS::lda(x, groups), 10, "MASS")
    )
  },
  "Retention, 2,000 x 1,000" = function() {
    x <- synthetic(2000, 1000, 10)
    beside(function() mv_retain(x), function() mv_pca(x, scale. = TRUE), "our PCA", 10)
  },
  "Choosing k, 1e6 x 20" = function() {
    x <- synthetic(1e6, 20, 10)
    beside(function() mv_choose_k(x), function() mv_kmeans(x, 10), "our k-means", 3)
  },
  "Exact PCA, 20,000 x 5,000, 10 components" = function() {
    x <- synthetic(20000, 5000, 10)
    beside(function() mv_pca(x, rank. = 10), function() mv_cor(x), "our correlations", 2)
  }
)
