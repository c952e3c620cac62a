# Truncated and sparse PCA.

# `quality` is a function of the standard deviations found.
truncated_job <- function(x, k, over_rspectra, over_irlba, quality) {
  force(quality)
  of_svd <- function(found) quality(found$d / sqrt(nrow(x) - 1))
  rspectra <- function() RSpectra::svds(x, k, opts = list(center = TRUE))
  irlba <- function() irlba::irlba(x, k, center = Matrix::colMeans(x))
  mapped <- if (is.matrix(x)) file_backed(x)
  bigstatsr <- function() {
    bigstatsr::big_randomSVD(mapped, bigstatsr::big_scale(scale = FALSE), k = k)
  }
  compare(
    function() mv_pca(x, rank. = k, truncate = TRUE),
    RSpectra = peer(rspectra, over_rspectra, "RSpectra", of_svd),
    irlba = peer(irlba, over_irlba, "irlba", of_svd),
    bigstatsr = peer(bigstatsr, if (is.matrix(x)) 2 else NA, "bigstatsr", of_svd),
    measure = function(fit) quality(fit$sdev)
  )
}

# Quality is the largest relative error. An SVD would take minutes, and for leading components
# eigen() of the cross-products is as good.
dense_truncated_job <- function(factors, over_irlba) {
  x <- synthetic(20000, 5000, factors)
  squares <- function() crossprod(x) - 20000 * tcrossprod(colMeans(x))
  truth <- if (with_truth) sqrt(eigen(squares(), TRUE, TRUE)$values[1:10] / 19999) else NA
  truncated_job(x, 10, 3, over_irlba, function(sdev) max(abs(sdev / truth - 1)))
}

large_jobs <- list(
  "Top 10 of 20,000 x 5,000, steep" = function() dense_truncated_job(10, 2),
  "Top 10 of 20,000 x 5,000, flat past the fifth" = function() dense_truncated_job(5, NA),
  # No exact answer is in reach, so quality is the variance found, which no method can overstate.
  "Top 20 of sparse 1e5 x 20,000, 1% filled, flat" = function() {
    set.seed(1)
    x <- Matrix::rsparsematrix(1e5, 20000, 0.01)
    truncated_job(x, 20, 2, 2, function(sdev) sum(sdev^2))
  }
)
