# Scores, tables and the picture of a scale.

# `input` has the fit's items, in the order in which they first appear.
scale_scores <- function(fit, input, row_names) {
  values <- input_values(input)
  if (any(is.infinite(values))) fail_not_finite(input, allow_missing = TRUE)
  scores <- vapply(fit$scales$scale, function(scale) {
    own <- fit$items[fit$items$scale == scale, ]
    limits <- fit$limits[[scale]]
    if (any(own$key < 0) && is.null(limits)) {
      fail(
        "argument", "Reversing an item needs the `limits` of the answers.", i = "Fit it with them."
      )
    }
    answers <- values[, match(own$item, unique(fit$items$item)), drop = FALSE]
    answers <- plus_row(per_column(answers, own$key), (own$key < 0) * sum(limits))
    count <- rowSums(!is.na(answers))
    ifelse(
      count >= max(fit$answered * nrow(own) - 1e-9, 1), rowMeans(answers, na.rm = TRUE), NA_real_
    )
  }, numeric(input$n))
  matrix(scores, input$n, nrow(fit$scales), dimnames = list(row_names, fit$scales$scale))
}

#' @rdname mv_reliability
#' @param object A result of `mv_reliability()`.
#' @param newdata Data frame or matrix with the items, or `NULL` for the fitted rows.
#' @export
predict.mv_reliability <- function(object, newdata = NULL, ...) {
  check_no_dots(...)
  fit <- checked_fit(object)
  if (is.null(newdata)) {
    return(stored_scores(fit$scores, "its items"))
  }
  if (is.matrix(newdata) && is.null(colnames(newdata))) newdata <- as.data.frame(newdata)
  input <- read_new(
    list(terms = fit$terms, items = fit$item_levels), newdata, unique(fit$items$item)
  )
  if (isTRUE(fit$given_limits)) answer_limits(input, fit$limits[[1]])
  scale_scores(fit, input, input$row_names)
}

#' @export
checked_fit.mv_reliability <- function(fit) {
  sound <- is.data.frame(fit$scales) && is.data.frame(fit$items) && all(
    is.numeric(fit$scales$std_alpha), is.numeric(fit$items$item_rest), is.list(fit$limits),
    is_number(fit$answered)
  )
  if (!sound) fail_damaged()
  fit
}

#' @export
print.mv_reliability <- function(x, digits = 2, ...) {
  print_scales(checked_fit(x), digits, nrow(x$scales) == 1)
  invisible(x)
}

print_scales <- function(x, digits, with_items) {
  cat_heading("Reliability", length(unique(x$items$item)), with_fields(x, estimator = NULL))
  decimals <- function(x) ifelse(is.na(x), "", sprintf("%.*f", digits, x))
  scales <- x$scales
  table <- cbind(
    items = scales$items, alpha = decimals(scales$alpha),
    interval = ifelse(
      is.na(scales$lower), "", paste(decimals(scales$lower), "to", decimals(scales$upper))
    ),
    "std. alpha" = decimals(scales$std_alpha), omega = decimals(scales$omega),
    "omega h" = decimals(scales$omega_h)
  )
  colnames(table)[3] <- paste0(100 * x$level, "% interval")
  rownames(table) <- scales$scale
  cat("\n")
  print_corner(
    table[, colSums(table != "") > 0, drop = FALSE], field = "scales", quote = FALSE, right = TRUE
  )
  reversed <- unique(x$items$item[x$items$key < 0])
  cat_wrapped(c(
    if (!is.null(x$estimator)) {
      paste0("Standardised alpha and omega are from ", estimator_names[[x$estimator]], ".")
    },
    if (length(reversed) > 0) {
      paste0("Reversed: ", name_list(reversed, 30), ".")
    } else {
      "No item is reversed."
    }
  ))
  if (with_items) {
    figures <- cbind("item-rest r" = x$items$item_rest, "alpha without" = x$items$alpha_without)
    rownames(figures) <- paste0(if (nrow(scales) > 1) paste0(x$items$scale, ": "), x$items$item)
    cat("\n")
    print_decimals(figures[, !is.na(figures[1, ]), drop = FALSE], digits, "items")
  }
}

#' @export
summary.mv_reliability <- function(object, ...) {
  check_no_dots(...)
  structure(unclass(checked_fit(object)), class = "summary.mv_reliability")
}

#' @export
print.summary.mv_reliability <- function(x, digits = 2, ...) {
  print_scales(x, digits, TRUE)
  invisible(x)
}

#' @method tidy mv_reliability
#' @rawNamespace S3method(generics::tidy, mv_reliability)
tidy.mv_reliability <- function(x, ...) {
  check_no_dots(...)
  as_tidy(checked_fit(x)$items)
}

#' @method glance mv_reliability
#' @rawNamespace S3method(generics::glance, mv_reliability)
glance.mv_reliability <- function(x, ...) {
  check_no_dots(...)
  as_tidy(checked_fit(x)$scales)
}

#' @method augment mv_reliability
#' @rawNamespace S3method(generics::augment, mv_reliability)
augment.mv_reliability <- function(x, data = NULL, newdata = NULL, ...) {
  check_no_dots(...)
  results <- function(rows) {
    scores <- predict(x, rows)
    found <- score_results(scores, paste0(".", colnames(scores)))
    # A row without one score is still known by its others.
    with_fields(found, keys = replace(scores, is.na(scores), pi))
  }
  augmented(x, data, newdata, results, !is.null(x$scores))
}

#' @method autoplot mv_reliability
#' @rawNamespace S3method(ggplot2::autoplot, mv_reliability)
autoplot.mv_reliability <- function(object, ...) {
  check_no_dots(...)
  items <- checked_fit(object)$items
  alpha <- ifelse(is.na(object$scales$alpha), object$scales$std_alpha, object$scales$alpha)
  titles <- sprintf("%s\nalpha %.2f", short_names(object$scales$scale), alpha)
  data <- data.frame(
    x = items$item_rest, y = top_down(paste0(items$item, ifelse(items$key < 0, " (R)", ""))),
    panel = factor(items$scale, object$scales$scale, make.unique(titles))
  )
  ggplot2::ggplot(data, ggplot2::aes(.data$x, .data$y, fill = .data$x < 0)) +
    ggplot2::geom_col(width = 0.75, show.legend = FALSE) +
    ggplot2::geom_vline(xintercept = 0, colour = ink$guide, linewidth = 0.3) +
    sign_fill() +
    ggplot2::scale_y_discrete(NULL, labels = short_names) +
    ggplot2::facet_wrap("panel", scales = "free_y") +
    ggplot2::labs(
      x = "Correlation with the sum of the other items",
      caption = if (any(items$key < 0)) "(R) marks a reversed item."
    ) +
    plot_theme(panel.grid.major.y = blank())
}

#' @export
plot.mv_reliability <- function(x, ...) print(autoplot.mv_reliability(x, ...))
