# A discriminant rule's axes and tidy tables.

#' @export
axes_of.mv_lda <- function(fit, data) {
  found <- if (is.null(data)) list(x = fit$scores, class = fit$grouping) else predict(fit, data)
  share <- fit$svd^2 / sum(fit$svd^2)
  list(
    names = colnames(fit$scaling), share = share, scores = found$x,
    titles = sprintf("%s (%s of the separation)", colnames(fit$scaling), percent(share)),
    correlations = fit$structure, arrows = fit$structure, groups = found$class,
    group_noun = if (is.null(data)) "Group" else "Assigned to", noun = "discriminant",
    arrow_noun = "Correlation"
  )
}

#' @rdname mv_tidy_groups
#' @method tidy mv_lda
#' @rawNamespace S3method(generics::tidy, mv_lda)
tidy.mv_lda <- function(x, ...) {
  check_no_dots(...)
  checked_fit(x)
  as_tidy(c(
    long_form(x$scaling, "column", "LD"),
    list(weight = by_row(x$scaling), correlation = by_row(x$structure))
  ))
}

#' @rdname mv_tidy_groups
#' @method glance mv_lda
#' @rawNamespace S3method(generics::glance, mv_lda)
glance.mv_lda <- function(x, ...) {
  check_no_dots(...)
  details <- summary(x)
  new_tidy(
    n.groups = length(x$prior), n.discriminants = length(x$svd),
    accuracy = details$accuracy %||% NA_real_, chance = details$chance, nobs = x$N
  )
}

#' @rdname mv_tidy_groups
#' @method augment mv_lda
#' @rawNamespace S3method(generics::augment, mv_lda)
augment.mv_lda <- function(x, data = NULL, newdata = NULL, ...) {
  check_no_dots(...)
  results <- function(rows) {
    found <- predict(x, rows)
    scores <- score_results(found$x, paste0(".fitted", colnames(found$x)))
    with_fields(scores, columns = c(class_columns(found), scores$columns))
  }
  augmented(x, data, newdata, results, !is.null(x$scores))
}
