#' Plot the variables' loading ranks
#'
#' Draws [mv_importance()]: each variable's mean rank as a bar, or all its ranks as a box plot.
#'
#' @inheritParams mv_importance
#' @inheritParams mv_plot_variables
#' @param type String: `"bars"` or `"boxes"`.
#' @return A ggplot whose data has the columns `variable` and `rank`.
#' @family plots
#' @examples
#' fit <- mv_pca(mtcars, scale. = TRUE)
#' mv_plot_importance(fit, k = 3)
#' mv_plot_importance(fit, type = "boxes")
#' @export
mv_plot_importance <- function(fit, k = NULL, type = c("bars", "boxes"), top = 40, ...) {
  check_no_dots(...)
  if (is.character(type)) type <- sub("^boxplots?$", "boxes", type)
  bars <- check_choice(type, c("bars", "boxes"), "type") == "bars"
  table <- mv_importance(fit, k)
  axes <- fit_axes(fit)
  k <- ncol(table) - 3
  kept <- strongest(-table$mean_rank, top, "best ranked")
  table <- table[kept$shown, ]
  ranks <- if (bars) table$mean_rank else unlist(table[-(1:3)], use.names = FALSE)
  data <- data.frame(variable = top_down(table$variable), rank = ranks)
  layer <- if (bars) {
    ggplot2::geom_col(fill = ink$main, width = 0.7)
  } else {
    ggplot2::geom_boxplot(fill = "#B7D3E8", colour = ink$main, outlier.size = 0.8, width = 0.65)
  }
  ggplot2::ggplot(data, ggplot2::aes(.data$rank, .data$variable)) +
    layer +
    ggplot2::scale_x_continuous(breaks = function(limits) unique(round(pretty(limits)))) +
    ggplot2::scale_y_discrete(labels = short_names) +
    ggplot2::labs(
      x = sprintf(
        "%s over %s (%s of the variance)", if (bars) "Mean rank" else "Rank",
        count_of(k, axes$noun), percent(sum(axes$share[seq_len(k)]))
      ),
      y = NULL,
      caption = caption(
        "Rank 1 is the largest absolute loading, so lower means more weight.", kept$note
      )
    ) +
    plot_theme(panel.grid.major.y = blank(), axis.text.y = many_names(nrow(table)))
}
