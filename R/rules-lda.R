#' Linear discriminant analysis
#'
#' Finds the directions that best separate known groups, and a rule that assigns rows to them.
#' Stands in for `MASS::lda()`.
#'
#' Results do not depend on the columns' units. A column that is constant within groups is an error.
#' One that is a linear function of earlier columns within groups gets no weight, with a warning
#' that states the dependency. Each discriminant's largest standardised weight is positive.
#'
#' When a row is held out, a column that is constant or dependent without it, such as a level seen
#' once, takes no part in assigning it.
#'
#' @param x Numeric matrix or data frame (see [mv_input]); a PCA, whose scores are used; or moments
#'   made with `by`, or a source that [mv_moments()] takes.
#' @param grouping Factor or vector with each row's group, or the name of a column of `x`. A
#'   labelled column's groups take the names of its labels.
#' @param prior Numeric vector of the groups' probabilities, in the order of the levels or named by
#'   them. The default is their shares of the rows.
#' @param tol Number: a column counts as dependent if less than this share of its standard
#'   deviation within groups is its own, and a discriminant weaker than this share of the first is
#'   left out.
#' @param method String: `"moment"` divides the pooled sums of squares by n minus the number of
#'   groups, and `"mle"` by n.
#' @param CV Flag: whether to return, in place of a fit, each row's class and posterior under the
#'   rule fitted to all the other rows, with the priors held fixed. It has a closed form. A row
#'   leaves with its whole sampling weight, but as one of its `counts`.
#' @param shrinkage Number from 0 to 1: how far to pull the correlations within groups towards 0. It
#'   gives a rule when columns outnumber rows, and often a better one when they nearly do. `TRUE`
#'   estimates it (Chen et al. 2010). Rows are then held out in ten fixed folds, and not one by one.
#' @param formula Formula such as `group ~ a + b`. Factors on the right become indicator columns.
#' @inheritParams mv_pca
#' @return A list of class `c("mv_lda", "lda")` with the fields of `MASS::lda()`: `prior`, `counts`,
#'   `means`, `scaling`, `lev`, `svd`, `N` and `call`. It adds each row's `scores` and `grouping`,
#'   and `structure`, the within-group correlations of the variables with the discriminants.
#'
#'   With `CV = TRUE`, a list of `class`, `posterior` and `confusion`, which prints the last.
#' @references Chen, Y., Wiesel, A., Eldar, Y. C. and Hero, A. O. (2010). Shrinkage algorithms for
#'   MMSE covariance estimation. *IEEE Transactions on Signal Processing*, 58, 5016-5029.
#' @seealso [predict.mv_lda()] for posteriors, tests and the confusion table; [mv_qda()].
#' @examples
#' fit <- mv_lda(Species ~ ., iris)
#' summary(fit)
#' mv_lda(iris[1:4], iris$Species, CV = TRUE)$confusion
#' @export
mv_lda <- function(x, ...) UseMethod("mv_lda", dispatched_on(x, ...))

#' @rdname mv_lda
#' @export
mv_lda.default <- function(x, grouping, prior = NULL, tol = 1e-10, method = c("moment", "mle"),
                           CV = FALSE, ..., data = NULL, subset = NULL, na.action = NULL,
                           weights = NULL, counts = NULL, shrinkage = 0) {
  check_no_dots(...)
  settings <- rule_settings(method, CV, shrinkage)
  settings$tol <- check_number(tol, "tol", 0, 0.5)
  input <- read_input(
    x, data, {{ subset }}, na.action, {{ weights }},
    counts = {{ counts }}, groups = if (!missing(grouping)) grouping,
    accepts = c("moments", "source", "scores"),
    left = "groups"
  )
  fit <- fitted_rule(input, prior, settings, linear_rule)
  fit$call <- generic_call(match.call(), "mv_lda")
  fit
}

#' @rdname mv_lda
#' @export
mv_lda.formula <- function(formula, data = NULL, ...) {
  fit <- mv_lda.default(formula, ..., data = data)
  fit$call <- generic_call(match.call(), "mv_lda", data)
  fit
}

# As `rule` in fitted_rule().
linear_rule <- function(input, prior, settings) {
  count <- max(nlevels(input$groups), length(input$moments$sizes))
  shrunk <- !identical(settings$shrinkage, 0)
  purpose <- paste("Separating", count, "groups on", count_of(input$p, "column"))
  need_rows(input, if (shrunk) count + 2 else input$p + count, purpose, if (!shrunk) shrinkage_hint)
  moments <- rule_moments(input, shrunk && has_rows(input) && input$p > input$n)
  prior <- prior(moments)
  n <- moments$n
  freedom <- n - if (settings$mle) 0 else count
  between <- n * prior / (count - !settings$mle)
  within_sd <- moments$sd * sqrt((n - 1) / freedom)
  if (shrunk) {
    found <- shrunk_discriminants(input, moments, within_sd, between, settings$shrinkage)
  } else {
    rows <- if (has_rows(input)) input
    found <- cpp_discriminants(moments, freedom, between, settings$tol, rows, input$groups)
    if (length(found$svd) == 0) check_within(moments, TRUE)
    warn_dependent(found$null_vectors, found$whitening, list(sd = within_sd), moment_names(moments))
  }
  list(
    prior = prior,
    fit = function(lev) {
      fit <- new_lda(found, input, moments, within_sd, prior, settings$tol, lev)
      if (shrunk) {
        return(with_fields(fit, shrinkage = found$shrinkage))
      }
      with_fields(
        fit,
        rank = ncol(found$whitening), freedom = freedom,
        box = box_evidence(input, moments)
      )
    },
    classify = function(rows) {
      center <- drop(prior %*% moments$means)
      scores <- read_columns(cpp_project(rows, center, found$scaling, NULL), quiet = TRUE)
      cpp_classify(scores, sweep(moments$means, 2, center) %*% found$scaling, prior, NULL)
    },
    leave_out = function(rows, names) {
      weights <- own_weights(rows)
      cpp_leave_one_out(rows, rows$groups, moments, found$whitening, freedom, prior, weights, names)
    }
  )
}

new_lda <- function(found, input, moments, within_sd, prior, tol, lev) {
  if (found$svd[1] < 1e-12) {
    fail("groups", "The groups have the same means, so nothing separates them.")
  }
  k <- sum(found$svd > max(tol, 1e-13) * found$svd[1])
  scaling <- leading(found$scaling, k)
  dimnames(scaling) <- list(moments$names, paste0("LD", seq_len(k)))
  dimnames(moments$means) <- list(names(prior), moments$names)
  fit <- list(
    prior = prior, counts = setNames(as_counts(moments$sizes), names(prior)), means = moments$means,
    scaling = scaling, lev = lev, svd = found$svd[seq_len(k)],
    N = as_counts(sum(moments$sizes)), call = NA,
    structure = leading(
      found$structure %||% (moments$correlation %*% (within_sd * found$scaling)), k
    ),
    within_sd = within_sd
  )
  dimnames(fit$structure) <- dimnames(scaling)
  if (has_rows(input)) fit$scores <- project_rows(input, drop(prior %*% moments$means), scaling)
  structure(c(fit, rule_fields(input, moments)), class = c("mv_lda", "lda"))
}
