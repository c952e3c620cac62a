# Truncated and sparse PCA. Quality is the largest relative error of a standard deviation.

truncated_job <- function(x, k, target, truth) {
  force(truth)
  error <- function(values) max(abs(values[seq_len(k)] / truth[seq_len(k)] - 1))
  of_svd <- function(found) error(found$d / sqrt(nrow(x) - 1))
  means <- function() if (is.matrix(x)) colMeans(x) else Matrix::colMeans(x)
  compare(
    function() mv_pca(x, rank. = k, truncate = TRUE),
    RSpectra = peer(
      function() RSpectra::svds(x, k, opts = list(center = TRUE)), target, "RSpectra", of_svd
    ),
    irlba = peer(function() irlba::irlba(x, k, center = means()), 2, "irlba", of_svd),
    measure = function(fit) error(fit$sdev)
  )
}

# LAPACK's own SVD would take minutes here, so the truth is from R's eigen() on the cross-products.
dense_truncated_job <- function(factors) {
  x <- synthetic(20000, 5000, factors)
  truth <- sqrt(eigen(crossprod(scale(x, scale = FALSE)), TRUE, only.values = TRUE)$values / 19999)
  truncated_job(x, 10, 3, truth)
}

large_jobs <- list(
  "Top 10 of 20,000 x 5,000, steep" = function() dense_truncated_job(10),
  "Top 10 of 20,000 x 5,000, flat past the fifth" = function() dense_truncated_job(5),
  "Top 20 of sparse 1e5 x 20,000, 1% filled, flat" = function() {
    set.seed(1)
    x <- Matrix::rsparsematrix(1e5, 20000, 0.01)
    truth <- RSpectra::svds(
      x, 20, 0, 0,
      opts = list(center = TRUE, tol = 1e-12, ncv = 120)
    )$d / sqrt(1e5 - 1)
    truncated_job(x, 20, 2, truth)
  }
)
