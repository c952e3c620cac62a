# PCA, correlation, factor analysis, rotation and CCA. Each job returns compare()'s rows.

# Quality is the largest error of a standard deviation against an SVD, relative to itself or to 1e-5
# of the first, so that the accuracy rule asks for 1e-8.
pca_job <- function(x, over_sklearn = 2, over_prcomp = 2, checked = FALSE) {
  force(x)
  truth <- if (checked && with_truth) svd(scale(x), 0, 0)$d / sqrt(nrow(x) - 1)
  compare(
    function() mv_pca(x, scale. = TRUE)$sdev,
    "scikit-learn" = peer(python("pca", x), over_sklearn),
    prcomp = peer(function() prcomp(x, scale. = TRUE), over_prcomp),
    measure = if (!is.null(truth)) {
      function(sdev) max(abs(sdev - truth) / pmax(truth, 1e-5 * truth[1]))
    }
  )
}

# Standard deviations that fall over ten powers of ten, so the data takes the second pass.
# scikit-learn's fast route loses those digits, so it is no peer here.
steep_job <- function(n, p) {
  k <- min(n, p)
  set.seed(1)
  x <- matrix(rnorm(n * k), n) %*% (10^seq(0, -10, length.out = k) * matrix(rnorm(k * p), k))
  pca_job(x, NA, checked = TRUE)
}

cor_job <- function(x, over_rfast = 2, over_cor = 2) {
  mapped <- file_backed(x)
  compare(
    function() mv_cor(x),
    "Rfast::cora" = peer(function() Rfast::cora(x), over_rfast, "Rfast"),
    cor = peer(function() cor(x), over_cor),
    bigstatsr = peer(function() bigstatsr::big_cor(mapped), 2, "bigstatsr")
  )
}

fa_job <- function(r, k, over_factanal = 10, over_fad = 2, nstart = 1) {
  force(r)
  objective <- function(fit) {
    ratio <- solve(tcrossprod(unclass(fit$loadings)) + diag(fit$uniquenesses), r)
    sum(diag(ratio)) - c(determinant(ratio)$modulus) - nrow(r)
  }
  fad <- function() fad::fad(covmat = r, factors = k, n.obs = 2000)
  compare(
    function() suppressWarnings(mv_fa(covmat = r, factors = k, n.obs = 2000, nstart = nstart)),
    factanal = peer(
      function() factanal(covmat = r, factors = k, n.obs = 2000), over_factanal,
      measure = objective
    ),
    fad = peer(fad, over_fad, "fad", objective),
    measure = objective
  )
}

cca_job <- function(n, p, q, over_cancor = 2) {
  data <- synthetic(n, p + q)
  x <- data[, seq_len(p)]
  y <- data[, -seq_len(p)]
  compare(function() mv_cca(x, y), cancor = peer(function() cancor(x, y), over_cancor))
}

core_jobs <- list(
  "PCA, King County" = function() pca_job(king_county(), 5, 10),
  "PCA, King County, no scores" = function() {
    x <- king_county()
    compare(
      function() mv_pca(x, FALSE, scale. = TRUE),
      prcomp = peer(function() prcomp(x, FALSE, scale. = TRUE))
    )
  },
  "PCA, 1e6 x 50" = function() pca_job(synthetic(1e6, 50), 4, 50),
  "PCA, 1e6 x 50, data frame" = function() pca_job(as.data.frame(synthetic(1e6, 50)), 4, 50),
  "PCA, 700,001 x 37" = function() pca_job(synthetic(700001, 37)),
  "PCA, 2e6 x 7" = function() pca_job(synthetic(2e6, 7)),
  "PCA, 2e5 x 129" = function() pca_job(synthetic(2e5, 129)),
  "PCA, 1e5 x 500" = function() pca_job(synthetic(1e5, 500), 2, 12, TRUE),
  "PCA, 500 x 20,000" = function() pca_job(synthetic(500, 20000), 4, 6, TRUE),
  "PCA, 4,000 x 2,000" = function() pca_job(synthetic(4000, 2000), 2, 3, TRUE),
  "PCA, 1e5 x 500, steep" = function() steep_job(1e5, 500),
  "PCA, 500 x 20,000, steep" = function() steep_job(500, 20000),
  "PCA, 4,000 x 2,000, steep" = function() steep_job(4000, 2000),
  "Correlation, 1e6 x 50" = function() cor_job(synthetic(1e6, 50), 12, 30),
  "Correlation, 3e5 x 83" = function() cor_job(synthetic(3e5, 83)),
  "ML factors, p = 15, k = 3" = function() fa_job(cor(king_county()), 3),
  "ML factors, p = 15, k = 3, default starts" = function() {
    fa_job(cor(king_county()), 3, 1, NA, nstart = NULL)
  },
  "ML factors, p = 24, k = 5" = function() fa_job(Harman74.cor$cov, 5, 2),
  "ML factors, p = 60, k = 6 of 4 planted" = function() fa_job(cor(synthetic(2000, 60, 4)), 6, 2),
  "ML factors, p = 100, k = 8" = function() fa_job(cor(synthetic(2000, 100, 8)), 8),
  "ML factors, p = 500, k = 10" = function() fa_job(cor(synthetic(2000, 500, 10)), 10, 60, 3),
  "CCA, 1e6 x (25 + 25)" = function() cca_job(1e6, 25, 25, 40),
  "CCA, 3e5 x (9 + 61)" = function() cca_job(3e5, 9, 61),
  "PCA, 50 x 7" = function() {
    x <- mv_example("us_crime")
    compare(
      function() mv_pca(x, scale. = TRUE),
      prcomp = peer(function() prcomp(x, scale. = TRUE), 1)
    )
  },
  "ML factors, 50 x 7, default starts" = function() {
    x <- mv_example("us_crime")
    compare(function() mv_fa(x, 2), factanal = peer(function() factanal(x, 2), 1))
  },
  "CCA, 50 x 7" = function() {
    x <- mv_example("us_crime")[1:3]
    y <- mv_example("us_crime")[4:7]
    compare(function() mv_cca(x, y), cancor = peer(function() cancor(x, y), 1))
  },
  "CCA, 50 x 7, matrices" = function() cca_job(50, 3, 4, 1)
)
