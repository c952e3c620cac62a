#' Use a discriminant rule
#'
#' @param object,x A fit from [mv_lda()]; for `print()`, also its summary.
#' @param newdata Numeric matrix or data frame with the fit's columns; see [mv_input]. If left out,
#'   the rows that were fitted are classified. A lazy table gives a lazy table of scores.
#' @param prior Numeric vector: other probabilities for the groups.
#' @param dimen Whole number: how many discriminants to use.
#' @param digits Whole number: significant digits to print.
#' @param method String: `"plug-in"`, the only one.
#' @param ... Given any, `plot()` hands over to the method in MASS; otherwise it draws
#'   [mv_plot_scores()].
#' @return `predict()` gives a list of `class` (the first most probable group), `posterior` and `x`
#'   (the scores). `summary()` adds to the fit its `confusion` table and `accuracy` when each row is
#'   left out in turn, and `chance`, the largest group's share. Past 20,000 rows they are of a
#'   sample of that many. `fitted_accuracy` is that of the rule on all its own rows.
#' @examples
#' fit <- mv_lda(Species ~ ., iris)
#' predict(fit, iris[c(1, 71, 150), ])
#' summary(fit)$confusion
#' @export
predict.mv_lda <- function(object, newdata = NULL, prior = object$prior, dimen = NULL,
                           method = "plug-in", ...) {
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
  if (anyNA(found$class)) found$posterior[is.na(found$class), ] <- NA
  list(
    class = group_factor(found$class, names(prior), object$lev), posterior = found$posterior,
    x = scores
  )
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
  result <- unclass(object)
  result[c("scores", "grouping", "weights", "row_counts", "labels", "held_out")] <- NULL
  if (!is.null(object$scores)) {
    centroids <- sweep(object$means, 2, drop(object$prior %*% object$means)) %*% object$scaling
    class <- likeliest_groups(object$scores, centroids, object$prior)
    weights <- object$weights %||% rep(1, length(class))
    result$fitted_accuracy <- weighted.mean(
      class == as.integer(object$grouping), weights, na.rm = TRUE
    )
  }
  held <- object$held_out
  if (!is.null(held)) {
    assigned <- group_factor(held$class, names(object$prior), object$lev)
    result$confusion <- confusion_table(
      object$grouping[held$rows], assigned, object$lev, object$weights[held$rows]
    )
    result$accuracy <- sum(diag(result$confusion)) / sum(result$confusion)
    result$sampled <- if (length(held$rows) < sum(!is.na(object$grouping))) length(held$rows)
  }
  result$chance <- max(object$counts) / sum(object$counts)
  structure(result, class = "summary.mv_lda")
}

#' @rdname predict.mv_lda
#' @export
print.mv_lda <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  if (inherits(x, "mv_lda")) checked_fit(x)
  cat_heading("Linear discriminants", nrow(x$scaling), x, n = x$N)
  cat("\nGroups:\n")
  groups <- cbind(rows = x$counts, prior = x$prior, x$means)
  if (!is_plain(x)) colnames(groups)[1] <- "weight"
  print_corner(groups, digits, "means")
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
  if (!is.null(x$accuracy)) {
    cat_wrapped(c("", paste0(
      "Left out in turn, ", percent(x$accuracy), " of ",
      if (is.null(x$sampled)) "the rows" else count_of(x$sampled, "sampled row"),
      if (!is_plain(x)) ", by weight,",
      " are assigned right. Always naming the largest group gets ", percent(x$chance), "."
    )))
    print_corner(zapsmall(x$confusion, digits), field = "confusion")
  }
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
  if (!all(names(fit$prior) %in% fit$lev)) fail_damaged()
  if (!is.null(fit$pca)) scored_fit(fit$pca)
  fit
}
