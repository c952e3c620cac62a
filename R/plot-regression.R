#' Plots of a regression on components
#'
#' [mv_plot_scores()], [mv_plot_loadings()] and [mv_plot_biplot()] draw its components too.
#'
#' @param fit A fit from [mv_pcr()] or [mv_pls()].
#' @param type String: `"error"` draws the held-out error, with a standard error each way, against
#'   the number of components. `"predictions"` draws each row's response against its held-out
#'   prediction. `"coefficients"` draws what a standard deviation of each predictor adds to the
#'   response.
#' @param top Whole number: the most predictors to draw.
#' @param ... Must be empty. For `plot()` and `autoplot()`, the other arguments.
#' @return A ggplot whose data has the columns `x`, `y` and `panel`, the response. At most 12
#'   responses are drawn.
#' @family plots
#' @examples
#' set.seed(1)
#' fit <- mv_pls(price ~ ., mv_example("ames_homes"), scale. = TRUE)
#' mv_plot_validation(fit)
#' plot(fit, "predictions")
#' plot(fit, "coefficients")
#' @export
mv_plot_validation <- function(fit, type = c("error", "predictions", "coefficients"), top = 30,
                               ...) {
  check_no_dots(...)
  check_class(fit, "mv_regression", "a fit from `mv_pcr()` or `mv_pls()`")
  type <- check_choice(type, c("error", "predictions", "coefficients"), "type")
  top <- check_count(top, "top")
  shown <- utils::head(names(checked_fit(fit)$Ymeans), 12)
  if (type != "coefficients" && is.null(fit$cv)) {
    fail("argument", "The fit was not validated.", i = "Leave out `validation = \"none\"`.")
  }
  plot <- switch(type,
    error = error_plot(fit, shown),
    predictions = prediction_plot(fit, shown),
    coefficients = coefficient_plot(fit, shown, top)
  )
  if (length(shown) == 1) {
    return(plot)
  }
  scales <- c(error = "free_y", predictions = "free", coefficients = "free_x")[[type]]
  plot + ggplot2::facet_wrap(
    "panel", scales = scales, labeller = ggplot2::as_labeller(short_names)
  ) +
    ggplot2::theme(panel.spacing.x = grid::unit(16, "pt"))
}

response_title <- function(shown) if (length(shown) == 1) short_names(shown, 40) else "the response"

error_plot <- function(fit, shown) {
  cv <- fit$cv[fit$cv$response %in% shown, ]
  data <- data.frame(x = cv$ncomp, y = cv$rmse, se = cv$se, panel = factor(cv$response, shown))
  ggplot2::ggplot(data, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_vline(xintercept = fit$ncomp, colour = ink$accent, linetype = 2) +
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$y - .data$se, ymax = .data$y + .data$se),
      fill = ink$main, alpha = 0.15
    ) +
    ggplot2::geom_line(colour = ink$main) +
    ggplot2::geom_point(colour = ink$main, size = if (max(data$x) > 40) 0.7 else 1.6) +
    ggplot2::scale_x_continuous("Components", breaks = whole_breaks(unique(data$x))) +
    ggplot2::scale_y_continuous(
      paste("Held-out RMSE of", response_title(shown)), labels = axis_numbers
    ) +
    ggplot2::labs(caption = caption(
      paste0("The dashed line is at the ", fit$ncomp, " in use."),
      "The band is one standard error among the folds."
    )) +
    plot_theme()
}

prediction_plot <- function(fit, shown) {
  predicted <- stored_scores(fit$held_out_predictions, "its rows")
  panels <- lapply(seq_along(shown), function(j) {
    na.omit(
      data.frame(
        x = unname(predicted[, j]), y = unname(fit$observed[, j]), panel = factor(shown[j], shown)
      )
    )
  })
  cloud <- cloud_plot(panels, list(), under = NULL)
  cloud$plot + ggplot2::geom_abline(colour = ink$accent, linetype = 2) +
    ggplot2::scale_x_continuous("Predicted when held out", labels = axis_numbers) +
    ggplot2::scale_y_continuous(
      if (length(shown) == 1) response_title(shown) else "Observed", labels = axis_numbers
    ) +
    ggplot2::labs(caption = caption(
      paste0(
        "With ", count_of(fit$ncomp, "component"), ". The dashed line is a perfect prediction."
      ), cloud$note
    )) +
    plot_theme()
}

coefficient_plot <- function(fit, shown, top) {
  sd <- fit$column_sd * known_scale(fit, nrow(fit$projection))
  effects <- leading(coefficient_matrix(fit, fit$ncomp, FALSE), length(shown)) * sd
  chosen <- strongest(
    rowSums(per_column(abs(effects), 1 / pmax(colSums(abs(effects)), 1e-300))), top
  )
  rows <- chosen$shown[order(-effects[chosen$shown, 1])]
  data <- data.frame(
    x = c(effects[rows, ]), y = top_down(rownames(effects)[rows]),
    panel = gl(length(shown), length(rows), labels = shown)
  )
  ggplot2::ggplot(data, ggplot2::aes(.data$x, .data$y, fill = .data$x < 0)) +
    ggplot2::geom_col(width = 0.75, show.legend = FALSE) +
    ggplot2::geom_vline(xintercept = 0, colour = ink$guide, linewidth = 0.3) +
    sign_fill() +
    ggplot2::scale_x_continuous(
      paste("Change in", response_title(shown), "for one standard deviation"),
      labels = axis_numbers
    ) +
    ggplot2::scale_y_discrete(NULL, labels = short_names) +
    ggplot2::labs(
      caption = caption(paste0("With ", count_of(fit$ncomp, "component"), "."), chosen$note)
    ) +
    plot_theme(panel.grid.major.y = blank())
}

#' @rdname mv_autoplot
#' @method autoplot mv_regression
#' @rawNamespace S3method(ggplot2::autoplot, mv_regression)
autoplot.mv_regression <- function(object, ...) {
  if (...length() == 0 && is.null(object$cv)) {
    mv_plot_validation(object, "coefficients")
  } else {
    mv_plot_validation(object, ...)
  }
}

#' @export
plot.mv_regression <- function(x, ...) print(autoplot.mv_regression(x, ...))

#' @export
biplot.mv_regression <- function(x, ...) print(mv_plot_biplot(x, ...))
