#' Tests of canonical correlations
#'
#' `summary(fit)$tests` has a row for each pair of an [mv_cca()] fit, testing that it and all later
#' pairs have no correlation. Read down until a test is not significant.
#'
#' \describe{
#'   \item{`wilks`, `F`, `df1`, `df2`, `p.value`}{Wilks' lambda with Rao's F approximation.}
#'   \item{`pillai`, `p.pillai`, `hotelling`, `p.hotelling`}{The Pillai-Bartlett and
#'     Hotelling-Lawley traces, with the F approximations that the package CCP uses.}
#'   \item{`p.permutation`}{If `permutations` was given. The test of each pair first removes the
#'     earlier pairs, which keeps it valid beyond the first (Winkler et al. 2020). It does not
#'     assume normal data, and follows [set.seed()].}
#' }
#' With sampling weights, gaps or an ordinal correlation, the test is of Pillai's trace as
#' [mv_tests] describes. `F` is then a chi-square over `df1`, and the three p-values are one. A
#' ridge fit has no tests.
#'
#' @references Winkler, A. M., Renaud, O., Smith, S. M. and Nichols, T. E. (2020). Permutation
#'   inference for canonical correlation analysis. *NeuroImage*, 220, 117065.
#' @examples
#' set.seed(1)
#' summary(mv_cca(mpg + qsec ~ wt + hp + disp, mtcars, permutations = 999))$tests
#' @name mv_cca_tests
NULL

cca_tests <- function(fit) {
  if (!is.null(fit$ridge) || is.na(fit$n.obs) || (!is_plain(fit) && is.null(fit$test$p.value))) {
    return(NULL)
  }
  tests <- canonical_tests(fit$cor, ncol(fit$xcoef), ncol(fit$ycoef), fit$n.obs)
  rownames(tests) <- colnames(fit$xstructure)
  if (!is_plain(fit)) {
    tests[c("F", "df2")] <- list(fit$test$statistic / tests$df1, Inf)
    tests[c("p.value", "p.pillai", "p.hotelling")] <- list(fit$test$p.value)
  }
  tests$p.permutation <- fit$permutation
  tests
}

# For the canonical correlations of blocks of rank p and q, on n rows. `unexplained` is 1 less their
# squares.
canonical_tests <- function(cor, p, q, n, unexplained = 1 - cor^2) {
  onwards <- function(x) rev(cumsum(rev(x)))
  s <- length(cor)
  p <- p - seq_len(s) + 1
  q <- q - seq_len(s) + 1
  df1 <- p * q
  power <- ifelse(p^2 + q^2 > 5, sqrt(abs((df1^2 - 4) / (p^2 + q^2 - 5))), 1)
  df2 <- (n - 1.5 - (p[1] + q[1]) / 2) * power - df1 / 2 + 1
  wilks <- exp(onwards(log(unexplained)))
  pillai <- onwards(cor^2)
  hotelling <- onwards(cor^2 / unexplained)
  above <- function(ratio, df2) {
    pf(ratio * df2 / df1, df1, ifelse(df2 > 0, df2, NA), lower.tail = FALSE)
  }
  data.frame(
    cor = cor, wilks = wilks, F = (wilks^(-1 / power) - 1) * df2 / df1, df1 = df1, df2 = df2,
    p.value = above(wilks^(-1 / power) - 1, df2),
    pillai = pillai, p.pillai = above(pillai / (s - pillai), s * (n - 1 + s - p - q)),
    hotelling = hotelling, p.hotelling = above(hotelling / s, s * (n - 2 - p - q) + 2)
  )
}

# In the coordinates of the variates, the trace from pair k on is the sum of squares of the
# cross-correlations from row and column k on.
redrawn_cca_tests <- function(found, input, moments) {
  positions <- lapply(input$blocks, `[[`, "positions")
  weights <- Map(function(side, positions) {
    side$weights * moments$sd[positions] * sqrt(scaling_rows(moments$n) - 1)
  }, found[c("x", "y")], positions)
  pairs <- seq_along(found$cor)
  traces <- function(d) {
    squares <- crossprod(weights$x, d[positions$x, positions$y, drop = FALSE] %*% weights$y)^2
    rev(cumsum(rev(c(rowsum(c(squares), c(pmin(row(squares), col(squares))))))))
  }
  df <- (ncol(weights$x) - pairs + 1) * (ncol(weights$y) - pairs + 1)
  tests <- redrawn_tests(input, traces, moments$correlation, df)
  if (!is.null(tests$lacking)) {
    return(tests)
  }
  list(
    name = paste("Pillai's trace,", adjusted_for(input)), statistic = tests$statistic,
    p.value = tests$p.value
  )
}

cca_permutations <- function(fit, blocks, permutations) {
  variates <- list(
    cpp_project(blocks$x, fit$xcenter, fit$xcoef, NULL),
    cpp_project(blocks$y, fit$ycenter, fit$ycoef, NULL)
  )
  with_progress(
    "Permuting", cpp_cca_permutations(variates[[1]], variates[[2]], permutations, draw_seed())
  )
}
