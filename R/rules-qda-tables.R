# A quadratic rule's tidy tables and picture.

#' @rdname mv_tidy_groups
#' @method tidy mv_qda
#' @rawNamespace S3method(generics::tidy, mv_qda)
tidy.mv_qda <- function(x, ...) {
  check_no_dots(...)
  p <- ncol(checked_fit(x)$means)
  sd <- apply(x$scaling, 3, function(root) sqrt(colSums(backsolve(root, diag(p))^2)))
  new_tidy(
    group = rep(names(x$prior), each = p), column = rep(row_labels(t(x$means)), length(x$prior)),
    mean = by_row(x$means), sd = c(sd)
  )
}

#' @rdname mv_tidy_groups
#' @method glance mv_qda
#' @rawNamespace S3method(generics::glance, mv_qda)
glance.mv_qda <- function(x, ...) {
  check_no_dots(...)
  details <- summary(x)
  new_tidy(
    n.groups = length(x$prior), accuracy = details$accuracy %||% NA_real_, chance = details$chance,
    nobs = x$N
  )
}

#' @rdname mv_tidy_groups
#' @method augment mv_qda
#' @rawNamespace S3method(generics::augment, mv_qda)
augment.mv_qda <- function(x, data = NULL, newdata = NULL, ...) {
  check_no_dots(...)
  results <- function(rows) {
    found <- predict(x, rows)
    keys <- project_rows(qda_rows(x, rows), x$means[1, ], matrix(x$scaling[, , 1], ncol(x$means)))
    list(columns = class_columns(found), row_names = rownames(found$posterior), keys = keys)
  }
  augmented(x, data, newdata, results, !is.null(x[["rows"]]))
}

#' @rdname mv_autoplot
#' @method autoplot mv_qda
#' @rawNamespace S3method(ggplot2::autoplot, mv_qda)
autoplot.mv_qda <- function(object, ...) {
  check_no_dots(...)
  found <- predict(object)
  actual <- object$grouping
  if (!is.factor(actual) || length(actual) != length(found$class)) fail_damaged()
  verdicts <- c("Assigned to it", "Assigned to another")
  data <- na.omit(data.frame(
    x = found$posterior[cbind(seq_along(actual), as.integer(actual))], group = actual,
    verdict = factor(verdicts[1 + (as.character(found$class) != actual)], verdicts)
  ))
  shown <- utils::head(levels(actual), 12)
  ggplot2::ggplot(data[data$group %in% shown, ], ggplot2::aes(.data$x, fill = .data$verdict)) +
    ggplot2::geom_histogram(breaks = seq(0, 1, 0.05)) +
    ggplot2::scale_fill_manual(NULL, values = setNames(c(ink$main, ink$accent), verdicts)) +
    ggplot2::facet_wrap("group", scales = "free_y", labeller = ggplot2::as_labeller(short_names)) +
    ggplot2::scale_x_continuous(breaks = 0:2 / 2, labels = axis_numbers) +
    ggplot2::labs(x = "Posterior probability of a row's own group", y = "Rows", caption = caption(
      "These rows were fitted; `summary()` has the errors on rows held out.",
      first_of(shown, nlevels(actual), "group")
    )) +
    plot_theme(legend.position = "bottom", panel.spacing.x = grid::unit(14, "pt"))
}

#' @export
plot.mv_qda <- function(x, ...) print(autoplot.mv_qda(x, ...))
