#' Tests under weights, gaps and ratings
#'
#' Normal theory holds for Pearson correlations of complete rows without sampling weights. There the
#' tests are the classical ones. Anywhere else the reference distribution comes from your own rows,
#' and the printout says what it allows for.
#'
#' | Test | Plain rows | Otherwise |
#' |---|---|---|
#' | Factors, `"ml"` | Likelihood ratio, as in [factanal()] | Adjusted residual test |
#' | Factors, `"minres"` and `"pa"` | Browne's residual test | Adjusted residual test |
#' | [mv_adequacy()] | Bartlett's test | Adjusted sum of squared correlations |
#' | [mv_cca()] | See [mv_cca_tests] | Adjusted Pillai's trace |
#'
#' An adjusted test draws the correlations' sampling error 200 times, as the sum of the rows'
#' influences with random signs. The statistic is compared with a scaled, shifted chi-square that
#' has the mean and variance of its draws, and reported as the chi-square on the usual degrees of
#' freedom that has the same p-value. A test of no correlation uses the matching F distribution. The
#' draws are the same on every run, and use at most 50,000 rows. There is no adjusted test on fewer
#' than 25 rows, or on weights so uneven that the rows are worth fewer: the squared sum of the
#' weights over the sum of their squares.
#'
#' Under `cor = "mcd"` the draws are of the regular rows, enlarged by what trimming adds to the
#' errors of normal data.
#'
#' Factors with `use = "em"` and no sampling weights have the full-information likelihood ratio. For
#' maximum likelihood that is `n.obs` times the objective, as lavaan reports it. The test applies
#' Bartlett's correction, as it does on complete rows.
#'
#' Moments or a fit hold no rows, so if they were weighted or ordinal there is no test. A bare
#' correlation matrix with `n.obs` is taken to be Pearson's. Rows are taken to be independent: there
#' is no allowance for strata or clusters. `vignette("speed")` has the measured error rates.
#'
#' @examples
#' items <- mv_example("personality")[1:10]
#' mv_fa(items, 2, cor = "polychoric", use = "pairwise")
#' @name mv_tests
NULL
