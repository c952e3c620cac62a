# Size of the classical CCA tests, and factor analysis at every feasible number of factors on
# example matrices:
#
#   Rscript inst/bench/simulate.R [results.csv]
library(loadstone)
set.seed(1)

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
    paste("Size at 5%, first pair, 2,000 samples of 100:", tests),
    paste("Size at 5%, second pair after a true first:", tests),
    "Factor models fitted to example matrices", "Of those, not converged",
    "Of those, objective worse than factanal's", "Of those, better, or factanal fails"
  ),
  value = signif(c(size(0, 1), size(2, 2), nrow(fits), colSums(fits)), 3)
)
print(results, right = FALSE, row.names = FALSE)
if (length(commandArgs(TRUE)) > 0) write.csv(results, commandArgs(TRUE)[1], row.names = FALSE)
