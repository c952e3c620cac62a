# Coverage of the bootstrap intervals and size of the CCA tests on planted models, and factor
# analysis at every feasible number of factors on example matrices:
#
#   Rscript inst/bench/simulate.R [results.csv]
library(loadstone)
set.seed(1)

pattern <- kronecker(diag(c(0.8, 0.6)), rep(1, 4))
model <- pattern %*% matrix(c(1, 0.3, 0.3, 1), 2) %*% t(pattern)
diag(model) <- 1
left <- c(1, 2, 5, 6)
sample_of <- function(n) `colnames<-`(matrix(rnorm(n * 8), n) %*% chol(model), letters[1:8])
covers <- function(intervals, truth) mean(intervals[, 1] <= truth & truth <= intervals[, 2])
exact <- scale(svd(scale(matrix(rnorm(800), 100)))$u) %*% chol(model)
population <- mv_cca(exact[, left], exact[, -left])

coverage <- rowMeans(replicate(300, {
  x <- sample_of(500)
  factors <- mv_fa(x, 2, rotation = "oblimin")
  c(
    max(abs(factors$loadings - pattern)),
    covers(confint(factors, data = x, draws = 500), c(pattern)),
    covers(confint(mv_pca(x, scale. = TRUE), "PC1", draws = 500), abs(eigen(model)$vectors[, 1])),
    covers(
      confint(mv_cca(x[, left], x[, -left]), "CV1", data = x, draws = 500),
      c(population$xstructure[, 1], population$ystructure[, 1])
    )
  )
}))

size <- function(strength, pair) {
  rowMeans(replicate(2000, {
    shared <- strength * rnorm(100)
    fit <- mv_cca(
      matrix(rnorm(300), 100) + shared, matrix(rnorm(400), 100) + shared,
      permutations = 199
    )
    unlist(
      summary(fit)$tests[pair, c("p.value", "p.pillai", "p.hotelling", "p.permutation")]
    ) <= 0.05
  }))
}

matrices <- c(
  lapply(list(ability.cov, Harman23.cor, Harman74.cor), `[[`, "cov"),
  lapply(list(mtcars, attitude, swiss, USJudgeRatings, state.x77, longley, LifeCycleSavings), cor),
  list(cor(na.omit(mv_example("personality")))),
  if (requireNamespace("psych")) {
    names <- c(
      "Thurstone", "Thurstone.33", "Holzinger", "Holzinger.9", "Bechtoldt", "Bechtoldt.1",
      "Bechtoldt.2", "Reise", "Harman.8", "Gorsuch", "Tucker"
    )
    lapply(names, function(name) as.matrix(getExportedValue("psych", name)))
  }
)
# Maximum likelihood does not exist for the others.
matrices <- Filter(function(r) min(eigen(r, TRUE, TRUE)$values) > 1e-10, matrices)
fits <- do.call(rbind, lapply(matrices, function(r) {
  feasible <- which((ncol(r) - seq_len(ncol(r)))^2 >= ncol(r) + seq_len(ncol(r)))
  t(vapply(feasible, function(k) {
    ours <- suppressWarnings(mv_fa(covmat = r, factors = k))
    theirs <- tryCatch(factanal(covmat = r, factors = k)$criteria[[1]], error = function(error) Inf)
    c(
      failed = !ours$converged, worse = ours$criteria[[1]] > theirs + 1e-8,
      better = ours$criteria[[1]] < theirs - 1e-5
    ) + 0
  }, numeric(3)))
}))

tests <- c("Wilks", "Pillai", "Hotelling-Lawley", "permutation")
results <- data.frame(
  measure = c(
    "Largest error of a planted loading, mean over 300 samples of 500",
    paste(
      "Coverage of 95% intervals:", c("oblimin loadings", "first component", "first canonical pair")
    ),
    paste("Size at 5%, first pair, 2,000 samples of 100:", tests),
    paste("Size at 5%, second pair after a true first:", tests),
    "Factor models fitted to example matrices", "Of those, not converged",
    "Of those, objective worse than factanal's", "Of those, better, or factanal fails"
  ),
  value = signif(c(coverage, size(0, 1), size(2, 2), nrow(fits), colSums(fits)), 3)
)
print(results, right = FALSE, row.names = FALSE)
if (length(commandArgs(TRUE)) > 0) write.csv(results, commandArgs(TRUE)[1], row.names = FALSE)
