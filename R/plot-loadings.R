#' Plot loadings
#'
#' For a factor analysis these are the pattern loadings. For a PCA or CCA they are the correlations
#' of the variables with the axes, unless `weights` is true.
#'
#' @inheritParams mv_plot_variables
#' @param axes Numbers or names of axes. The default is the first eight, or five for bars.
#' @param type String: `"heatmap"` or `"bars"`.
#' @param sort Flag: whether to group the variables by the axis that they load on most.
#' @param weights Flag: whether to draw a PCA's unit-length weights.
#' @param intervals The result of [confint.mv_fa()] for this fit, to draw over bars. For a PCA
#'   the bars are then its weights.
#' @return A ggplot whose data has the columns `variable`, `axis` and `value`.
#' @family plots
#' @examples
#' fit <- mv_fa(factors = 4, covmat = Harman74.cor)
#' mv_plot_loadings(fit)
#' mv_plot_loadings(fit, type = "bars")
#' @export
mv_plot_loadings <- function(fit, axes = NULL, type = c("heatmap", "bars"), sort = TRUE,
                             weights = FALSE, top = 40, intervals = NULL, ...) {
  check_no_dots(...)
  type <- check_choice(if (is.null(intervals)) type else "bars", c("heatmap", "bars"), "type")
  all_axes <- fit_axes(fit)
  chosen <- check_axes(
    axes %||% seq_len(min(length(all_axes$names), if (type == "bars") 5 else 8)), all_axes
  )
  weights <- check_flag(weights, "weights") || !is.null(intervals)
  values <- if (weights) all_axes$arrows else all_axes$pattern %||% all_axes$correlations
  noun <- if (weights || !is.null(all_axes$pattern)) all_axes$arrow_noun else "Correlation"
  size <- abs(values[, chosen, drop = FALSE])
  size[is.na(size)] <- 0
  largest <- max.col(size, "first")
  peak <- size[cbind(seq_along(largest), largest)]
  kept <- strongest(peak, top)
  rows <- kept$shown
  if (check_flag(sort, "sort")) rows <- rows[order(largest[rows], -peak[rows])]
  titles <- sub(" (", "\n(", sub(", adjusted.*", ")", all_axes$titles[chosen]), fixed = TRUE)
  data <- data.frame(
    variable = top_down(rownames(all_axes$correlations)[rows]),
    axis = factor(rep(titles, each = length(rows)), titles), value = c(values[rows, chosen])
  )
  plot <- if (type == "bars") loading_bars(data, noun) else loading_tiles(data, noun)
  if (!is.null(intervals)) {
    plot <- plot + interval_layer(
      intervals, data, rownames(all_axes$correlations)[rows], all_axes$names[chosen]
    )
  }
  plot + ggplot2::scale_y_discrete(labels = short_names) +
    ggplot2::labs(y = NULL, caption = caption(
      kept$note, if (is.null(axes)) first_of(chosen, length(all_axes$names), all_axes$noun)
    )) +
    ggplot2::theme(axis.text.y = many_names(length(rows)))
}

loading_tiles <- function(data, noun) {
  limit <- max(1, abs(data$value), na.rm = TRUE)
  ggplot2::ggplot(data, ggplot2::aes(.data$axis, .data$variable, fill = .data$value)) +
    ggplot2::geom_tile(colour = "white") +
    cell_text(ggplot2::aes(label = two_decimals(.data$value)), abs(data$value) > 0.7 * limit) +
    diverging_fill(noun, limit) +
    ggplot2::scale_x_discrete(position = "top") +
    ggplot2::labs(x = NULL) +
    key_below(panel.grid.major = blank())
}

loading_bars <- function(data, noun) {
  ggplot2::ggplot(data, ggplot2::aes(.data$value, .data$variable)) +
    ggplot2::geom_col(
      ggplot2::aes(fill = .data$value < 0),
      width = 0.75, show.legend = FALSE, na.rm = TRUE
    ) +
    ggplot2::geom_vline(xintercept = 0, colour = ink$guide, linewidth = 0.3) +
    sign_fill() +
    ggplot2::scale_x_continuous(n.breaks = 4, labels = as.character) +
    ggplot2::facet_wrap("axis", nrow = 1) +
    ggplot2::labs(x = noun) +
    plot_theme(panel.grid.major.y = blank(), panel.spacing.x = grid::unit(10, "pt"))
}

interval_layer <- function(intervals, data, variables, axes) {
  check_class(intervals, "mv_confint", "the result of `confint()`", "intervals")
  rows <- match(paste0(rep(axes, each = length(variables)), ":", variables), rownames(intervals))
  if (!isTRUE(all(abs(attr(intervals, "estimate")[rows] - data$value) < 1e-6))) {
    fail(
      "argument", "`intervals` must cover the loadings of this very fit.",
      x = if (anyNA(rows)) "Some loadings have no interval." else "Their estimates differ.",
      i = "Pass `confint(fit)`, and draw only the `axes` that it holds."
    )
  }
  data[c("low", "high")] <- list(intervals[rows, 1], intervals[rows, 2])
  ggplot2::geom_linerange(
    ggplot2::aes(xmin = .data$low, xmax = .data$high), data,
    colour = ink$text, linewidth = 0.45
  )
}
