# Regression on components, and quadratic rules.

regression_job <- function(ours, method, n, p, ncomp, target = 2) {
  x <- synthetic(n, p)
  y <- drop(x %*% rnorm(p)) + rnorm(n)
  compare(
    function() ours(x, ncomp, y = y),
    pls = peer(function() pls::mvr(y ~ x, ncomp, method = method, validation = "CV"), target, "pls")
  )
}

qda_job <- function(n, p, k, posteriors = FALSE, target = 2) {
  x <- grouped(n, p, k, 0.5)
  groups <- attr(x, "groups")
  fit <- mv_qda(x, groups)
  compare(
    if (posteriors) function() predict(fit, x) else function() mv_qda(x, groups),
    "scikit-learn" = peer(python(if (posteriors) "posteriors" else "qda", cbind(x, groups)), target)
  )
}

prediction_jobs <- list(
  "PCR, 1e5 x 100, 20 components" = function() regression_job(mv_pcr, "svdpc", 1e5, 100, 20, 100),
  "PLS, 1e5 x 100, 20 components" = function() {
    regression_job(mv_pls, "kernelpls", 1e5, 100, 20, 100)
  },
  "PLS, 3e5 x 10, 5 components" = function() regression_job(mv_pls, "kernelpls", 3e5, 10, 5),
  "PLS, 5,000 x 700, 20 components" = function() regression_job(mv_pls, "kernelpls", 5000, 700, 20),
  "PLS, 200 x 5,000, 10 components" = function() regression_job(mv_pls, "kernelpls", 200, 5000, 10),
  "PCR, 200 x 5,000, 10 components" = function() regression_job(mv_pcr, "svdpc", 200, 5000, 10),
  "QDA, 1e6 x 50, 10 groups" = function() qda_job(1e6, 50, 10, target = 10),
  "QDA posteriors, 1e6 x 50, 10 groups" = function() qda_job(1e6, 50, 10, TRUE, 10),
  "QDA, 1e5 x 300, 3 groups" = function() qda_job(1e5, 300, 3),
  "QDA posteriors, 5e5 x 5, 40 groups" = function() qda_job(5e5, 5, 40, TRUE)
)
