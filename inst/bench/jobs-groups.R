# Clustering and discriminant rules. A tree's quality is the sum of its heights, and that of k-means
# the median sum of squares over the timed starts.

tree_job <- function(method, ..., x = scale(king_county())) {
  force(x)
  compare(function() mv_hclust(x, method), ..., measure = total_height)
}

total_height <- function(tree) sum(tree$height)

fastcluster_peer <- function(method, target, x = scale(king_county())) {
  force(x)
  peer(function() fastcluster::hclust(dist(x), method), target, "fastcluster", total_height)
}

scipy_peer <- function(method, target) peer(python("hclust", scale(king_county()), method), target)

kmeans_job <- function(x, k, target = 3) {
  x <- x[, ]
  armadillo <- function() {
    centers <- ClusterR::KMeans_arma(x, k, 100, "random_subset", seed = sample.int(1e6, 1))
    ClusterR::predict_KMeans(x, unclass(centers), threads = mv_info()$threads)
  }
  within_squares <- function(groups) sum(x^2) - sum(rowsum(x, c(groups))^2 / c(table(groups)))
  compare(
    function() mv_kmeans(x, k, nstart = 1),
    "scikit-learn" = peer(python("kmeans", x, k), target),
    faiss = peer(python("faiss_kmeans", x, k)),
    ClusterR = peer(armadillo, 2, "ClusterR", within_squares),
    measure = function(fit) fit$tot.withinss
  )
}

group_jobs <- list(
  "Choosing k with a test of one cloud, 5,000 x 10" = function() {
    x <- synthetic(5000, 10)
    theirs <- function() suppressWarnings(cluster::clusGap(x, kmeans, 10, B = 50, verbose = FALSE))
    compare(function() mv_choose_k(x), clusGap = peer(theirs, 50, "cluster"))
  },
  "Ward, King County" = function() {
    x <- scale(king_county())
    vector <- function() fastcluster::hclust.vector(x, "ward")
    tree_job(
      "ward",
      "dist + fastcluster" = fastcluster_peer("ward.D2", 30),
      hclust.vector = peer(vector, 2, "fastcluster", total_height)
    )
  },
  "Average linkage, King County" = function() {
    tree_job(
      "average",
      "dist + fastcluster" = fastcluster_peer("average", 6),
      SciPy = scipy_peer("average", 6)
    )
  },
  "Complete linkage, King County" = function() {
    tree_job("complete", "dist + fastcluster" = fastcluster_peer("complete", 6))
  },
  "Single linkage, King County" = function() {
    x <- scale(king_county())
    mst <- peer(
      function() quitefastmst::mst_euclid(x), 2, "quitefastmst", function(found) sum(found$mst.dist)
    )
    tree_job("single", quitefastmst = mst, SciPy = scipy_peer("single", 2))
  },
  "Average linkage from a dist, 10,000 rows" = function() {
    d <- dist(synthetic(10000, 8))
    theirs <- peer(function() fastcluster::hclust(d, "average"), 2, "fastcluster", total_height)
    tree_job("average", fastcluster = theirs, x = d)
  },
  "k-means, 1e6 x 20, k = 20" = function() kmeans_job(synthetic(1e6, 20), 20),
  "k-means, 1e6 x 20, k = 20 planted" = function() kmeans_job(grouped(1e6, 20, 20, 3), 20),
  "k-means, King County, k = 6" = function() kmeans_job(scale(king_county()), 6, 2),
  "LDA, 1e6 x 50, 10 groups" = function() {
    x <- grouped(1e6, 50, 10, 0.5)
    groups <- attr(x, "groups")
    compare(
      function() mv_lda(x, groups),
      "scikit-learn" = peer(python("lda", cbind(x, groups)), 6),
      MASS = peer(function() MASS::lda(x, groups), 60, "MASS")
    )
  },
  "Hierarchical clustering, 50 x 7" = function() {
    x <- mv_example("us_crime")
    compare(function() mv_hclust(x), "dist + hclust" = peer(function() hclust(dist(x)), 1))
  },
  "k-means, 50 x 7" = function() {
    x <- mv_example("us_crime")
    compare(function() mv_kmeans(x, 3, nstart = 1), kmeans = peer(function() kmeans(x, 3), 1))
  },
  "LDA, 50 x 7" = function() {
    x <- mv_example("us_crime")
    groups <- gl(2, 25)
    compare(function() mv_lda(x, groups), MASS = peer(function() MASS::lda(x, groups), 1, "MASS"))
  }
)
