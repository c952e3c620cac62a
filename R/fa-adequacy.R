#' Whether variables suit factor analysis
#'
#' The Kaiser-Meyer-Olkin measure compares correlations with partial correlations. It nears 1 when
#' common factors explain them; under about 0.6, factor analysis has little to work with. Bartlett's
#' test asks only whether the variables are correlated at all; see [mv_tests].
#'
#' Exact dependencies are reported by name. Both measures then leave out the last column of each,
#' since neither exists for a singular matrix.
#'
#' @inheritParams mv_fa
#' @param ... Must be empty.
#' @return A list of class `"mv_adequacy"` with `kmo`; `kmo_by_variable`; `bartlett`, a vector of
#'   `statistic`, `df` and `p.value`; `dependencies`, the first few as text; and `redundant`, the
#'   columns left out. `plot()` and `autoplot()` draw it.
#' @examples
#' mv_adequacy(mtcars)
#' @export
mv_adequacy <- function(x = NULL, data = NULL, covmat = NULL, n.obs = NA, na.action = NULL,
                        cor = "pearson", use = "everything", weights = NULL, ...,
                        subset = NULL, counts = NULL) {
  check_no_dots(...)
  input <- read_input(
    x, data, {{ subset }}, na.action, {{ weights }}, cor, use, covmat, n.obs,
    counts = {{ counts }}, accepts = c(moment_kinds, "fit")
  )
  moments <- input_moments(input)
  check_varying(moments, input)
  names <- moment_names(moments)
  n <- moments$n
  need_rows(moments, moments$p + 1)
  precision <- cpp_precision(moments$correlation)
  found <- if (is.null(precision)) dependencies(moments)
  kept <- !names %in% found$redundant
  p <- sum(kept)
  if (p < 2) {
    fail(
      "too_few_columns", "Judging correlations needs at least 2 distinct columns.",
      faults(c(paste0("There is only ", tick(names[kept]), "."), found$equations)),
      columns = names
    )
  }
  r <- moments$correlation[kept, kept]
  precision <- precision %||% cpp_precision(r) %||% fail_singular(moments)

  plain <- colSums(r^2) - 1
  partial <- colSums(cov2cor(precision$inverse)^2) - 1
  df <- p * (p - 1) / 2
  test <- if (moments$plain) {
    list(statistic = -bartlett_rows(n, p) * precision$log_determinant)
  } else {
    squares <- function(d) sum(d^2) / 2
    redrawn_tests(choose_columns(input, which(kept)), squares, r - diag(p), df)
  }
  statistic <- test$statistic %||% NA_real_
  result <- list(
    kmo = sum(plain) / sum(plain + partial),
    kmo_by_variable = setNames(plain / (plain + partial), names[kept]),
    bartlett = c(
      statistic = statistic, df = df, p.value = pchisq(statistic, df, lower.tail = FALSE)
    ),
    dependencies = as.character(found$equations), redundant = names[!kept], n.obs = n,
    estimator = moments$estimator, lacking = test$lacking,
    adjusted = if (!moments$plain && !is.na(statistic)) adjusted_for(input)
  )
  structure(result, class = "mv_adequacy")
}

#' @export
print.mv_adequacy <- function(x, ...) {
  cat_heading("Sampling adequacy", length(x$kmo_by_variable), x)
  if (length(x$redundant) > 0) {
    cat_wrapped(c("", x$dependencies, paste0("Left out: ", name_list(x$redundant), ".")))
  }
  cat(sprintf("\nKMO: %.2f overall, and by variable, lowest first:\n", x$kmo))
  print_corner(round(sort(x$kmo_by_variable), 2))
  if (!is.na(x$bartlett[["statistic"]])) {
    cat_wrapped(c("", sprintf(
      "%s: chi-square %.1f on %s of freedom, p-value %s.",
      if (is.null(x$adjusted)) {
        "Bartlett's test"
      } else {
        paste0("Test of no correlation (", x$adjusted, ")")
      },
      x$bartlett[["statistic"]], count_of(x$bartlett[["df"]], "degree"),
      format.pval(x$bartlett[["p.value"]], digits = 3)
    )))
  } else if (!is.na(x$n.obs)) {
    cat_wrapped(c("", paste0("There is no test: ", x$lacking %||% needs_rows_note, ".")))
  }
  invisible(x)
}

#' @method autoplot mv_adequacy
#' @rawNamespace S3method(ggplot2::autoplot, mv_adequacy)
autoplot.mv_adequacy <- function(object, top = 40, ...) {
  kmo <- sort(object$kmo_by_variable)
  kept <- strongest(-kmo, top, "lowest")
  data <- data.frame(variable = top_down(names(kmo)[kept$shown]), kmo = unname(kmo[kept$shown]))
  ggplot2::ggplot(data, ggplot2::aes(.data$kmo, .data$variable)) +
    ggplot2::geom_vline(xintercept = 0.6, colour = ink$accent, linetype = 2) +
    ggplot2::geom_point(colour = ink$main, size = 2) +
    ggplot2::expand_limits(x = c(0.5, 1)) +
    ggplot2::scale_y_discrete(labels = short_names) +
    ggplot2::labs(
      x = sprintf("KMO (%.2f overall)", object$kmo), y = NULL,
      caption = caption("Variables left of the dashed line share little with the rest.", kept$note)
    ) +
    plot_theme(axis.text.y = many_names(nrow(data)))
}

#' @export
plot.mv_adequacy <- function(x, ...) print(autoplot.mv_adequacy(x, ...))
