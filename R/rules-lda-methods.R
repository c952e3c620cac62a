#' Use a discriminant rule
#'
#' @section Tests:
#' Wilks' lambda tests that a discriminant and all later ones separate nothing, as in
#' [mv_cca_tests]. It takes the groups' covariances to be equal. Box's M tests that. Its usual
#' chi-square needs normal data, so if the rows' kurtosis is higher than that, or clearly lower, the
#' reference has the mean and variance that their own fourth moments give. It uses at most 20,000
#' rows and 200 columns. There are no tests under sampling weights or shrinkage, and no Box's M from
#' moments.
#'
#' @param object,x A fit from [mv_lda()] or [mv_qda()]; for `print()`, also its summary.
#' @param newdata Numeric matrix or data frame with the fit's columns; see [mv_input]. If left out,
#'   the rows that were fitted are classified. For a linear rule, a lazy table gives a lazy table of
#'   scores.
#' @param prior Numeric vector: other probabilities for the groups.
#' @param dimen Whole number: how many discriminants to use.
#' @param digits Whole number: significant digits to print.
#' @param method String: `"plug-in"`, the only one.
#' @param ... Given any, `plot()` of a linear rule hands over to the method in MASS; otherwise it
#'   draws [mv_plot_scores()].
#' @param costs Numeric matrix: the cost of putting a row of each actual group (rows) into each
#'   group (columns). Or a vector: the cost of getting a row of each group wrong. Names are matched.
#' @return `predict()` gives a list of `class` (the first most probable group, or that of least
#'   expected cost), `posterior` and, for a linear rule, `x` (the scores). `summary()` adds to the
#'   fit:
#' \describe{
#'   \item{`confusion`, `accuracy`, `errors`}{The table, the share that is right and each group's
#'     share that is wrong, when rows are held out. Past 20,000 rows they are of a sample of that
#'     many.}
#'   \item{`chance`}{The largest group's share.}
#'   \item{`box`}{Box's M, with its `statistic`, `df` and `p.value`, or why it is `lacking`.}
#'   \item{`tests`, `standardised`, `fitted_accuracy`}{For a linear rule: Wilks' tests, the weights
#'     of columns of unit variance within groups, and the accuracy on the rule's own rows.}
#' }
#' @examples
#' fit <- mv_lda(Species ~ ., iris)
#' predict(fit, iris[c(1, 71, 150), ])
#' summary(fit)
#' table(predict(fit, costs = c(setosa = 1, versicolor = 10, virginica = 1))$class)
#' @export
predict.mv_lda <- function(object, newdata = NULL, prior = object$prior, dimen = NULL,
                           method = "plug-in", ..., costs = NULL) {
  check_no_dots(...)
  check_choice(method, "plug-in", "method")
  checked_fit(object)
  prior <- check_prior(prior, names(object$prior), object$lev)
  k <- min(check_count(dimen %||% ncol(object$scaling), "dimen"), ncol(object$scaling))
  scaling <- leading(object$scaling, k)
  center <- drop(prior %*% object$means)
  scores <- if (is.null(newdata)) {
    own <- leading(stored_scores(object$scores, "its rows"), k)
    shift <- drop((center - drop(object$prior %*% object$means)) %*% scaling)
    if (all(abs(shift) < 1e-13)) own else own - rep(shift, each = nrow(own))
  } else {
    project_new(object, newdata, center, scaling)
  }
  costs <- check_costs(costs, names(prior))
  if (!is.null(costs) && (is_lazy(scores) || !posteriors_fit(nrow(scores), length(prior)))) {
    fail("argument", "`costs` needs the posteriors, and so rows in memory, a batch at a time.")
  }
  if (is_lazy(scores)) {
    return(scores)
  }
  centroids <- sweep(object$means, 2, center) %*% scaling
  if (!posteriors_fit(nrow(scores), length(prior))) {
    warn("limit", posterior_size(nrow(scores), length(prior)), "They are left out.")
    class <- likeliest_groups(scores, centroids, prior)
    return(
      list(class = group_factor(class, names(prior), object$lev), posterior = NULL, x = scores)
    )
  }
  found <- cpp_classify(
    read_columns(scores, quiet = TRUE), centroids, prior, list(rownames(scores), names(prior))
  )
  c(assigned_groups(found, costs, object$lev), list(x = scores))
}

posteriors_fit <- function(rows, groups) 8 * rows * groups / 1e9 <= most_gigabytes()

posterior_size <- function(rows, groups) {
  sprintf(
    "Posteriors of %s for %s need %.3g GB, past `options(loadstone.max_gb)`.",
    count_of(groups, "group"), count_of(rows, "row"), 8 * rows * groups / 1e9
  )
}

# The least of |score - centroid|^2 - 2 log(prior) is a distance in one more dimension.
likeliest_groups <- function(scores, centroids, prior) {
  possible <- which(prior > 0)
  points <- cbind(centroids, sqrt(2 * log(max(prior) / prior)))[possible, , drop = FALSE]
  rows <- new_input(list(scores, integer(nrow(scores))), nrow(scores), ncol(points))
  unname(possible)[cpp_nearest_centers(rows, points, rep(1, ncol(points)))]
}

#' @rdname predict.mv_lda
#' @export
summary.mv_lda <- function(object, ...) {
  check_no_dots(...)
  checked_fit(object)
  result <- rule_summary(object)
  result$tests <- discriminant_tests(object)
  if (!is.null(object$within_sd)) result$standardised <- object$scaling * object$within_sd
  if (!is.null(object$scores)) {
    centroids <- sweep(object$means, 2, drop(object$prior %*% object$means)) %*% object$scaling
    class <- likeliest_groups(object$scores, centroids, object$prior)
    weights <- object$weights %||% rep(1, length(class))
    result$fitted_accuracy <- weighted.mean(
      class == as.integer(object$grouping), weights, na.rm = TRUE
    )
  }
  structure(result, class = "summary.mv_lda")
}

#' @rdname predict.mv_lda
#' @export
print.mv_lda <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  if (inherits(x, "mv_lda")) checked_fit(x)
  cat_heading("Linear discriminants", nrow(x$scaling), x, n = x$N)
  print_groups(x, digits)
  cat("\nWeights:\n")
  print_corner(x$scaling, digits, "scaling")
  if (length(x$svd) > 1) {
    cat("\nShare of the separation:\n")
    print_corner(setNames(round(x$svd^2 / sum(x$svd^2), 4), colnames(x$scaling)))
  }
  invisible(x)
}

#' @rdname predict.mv_lda
#' @export
print.summary.mv_lda <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  print.mv_lda(x, digits)
  if (!is.null(x$standardised)) {
    cat("\nStandardised weights:\n")
    print_corner(x$standardised, digits, "standardised")
  }
  if (!is.null(x$tests)) {
    cat("\nTests that a discriminant and all later ones separate nothing:\n")
    print_corner(
      replace(x$tests, "p.value", list(format.pval(x$tests$p.value, 3))), digits, "tests"
    )
  }
  print_judgement(x, digits)
  invisible(x)
}

#' @rdname predict.mv_lda
#' @export
plot.mv_lda <- function(x, ...) {
  if (...length() == 0) {
    return(print(mv_plot_scores(x)))
  }
  need_package("MASS", "for its arguments to `plot()`")
  NextMethod()
}

#' @export
checked_fit.mv_lda <- function(fit) {
  k <- max(length(fit$svd), 1)
  need_numbers(fit$svd, k)
  need_numbers(fit$scaling, c(NA, k))
  need_numbers(fit$structure, dim(fit$scaling))
  need_numbers(fit$means, c(length(fit$prior), nrow(fit$scaling)))
  need_numbers(fit$scores, c(length(fit$grouping), k), optional = TRUE)
  need_numbers(fit$within_sd, nrow(fit$scaling), optional = TRUE)
  if (!all(names(fit$prior) %in% fit$lev)) fail_damaged()
  if (!is.null(fit$pca)) scored_fit(fit$pca)
  fit
}
