#' Scree plot
#'
#' The eigenvalues with their shares of the variance, and the cumulative share. The dashed lines are
#' Kaiser's rule, at the mean eigenvalue (1 for scaled data), and the threshold.
#'
#' @param fit A PCA or factor analysis, from loadstone or `stats`. For a factor analysis the
#'   eigenvalues are those of the correlation matrix.
#' @param threshold Number: the share of the variance to mark.
#' @param k Whole number: the most components to draw.
#' @param ... Must be empty.
#' @return A ggplot.
#' @family plots
#' @examples
#' mv_plot_scree(mv_pca(mtcars, scale. = TRUE), threshold = 0.95)
#' @export
mv_plot_scree <- function(fit, threshold = 0.7, k = 20, ...) {
  check_no_dots(...)
  threshold <- check_number(threshold, "threshold", 0, 1)
  check_class(fit, c(pca_classes, "factanal"), "a PCA or factor analysis")
  fit <- if (is_pca(fit)) as_mv_pca(fit) else mv_pca(covmat = fit_correlation(fit))
  share <- variance_share(fit)
  values <- fit$sdev^2
  kaiser <- values[1] / share[1] / dimensions_of(fit)
  shown <- seq_len(min(check_count(k, "k"), length(values)))
  kaiser_count <- sum(values > kaiser * (1 + 1e-12))
  adjusted <- fit[["adjusted"]]
  if (!is.null(adjusted)) share <- adjusted
  panels <- gl(2, 1, labels = c("Eigenvalue and its share of the variance", "Cumulative share (%)"))
  data <- data.frame(
    component = shown, value = c(values[shown], 100 * cumsum(share)[shown]), share = share[shown],
    panel = rep(panels, each = length(shown))
  )
  reached <- components_for(threshold, cumsum(share))
  guides <- data.frame(
    panel = panels, value = c(kaiser, 100 * threshold), component = max(shown) + 0.5,
    text = c(
      paste("Kaiser:", kaiser_count, "above", signif(kaiser, 3)),
      paste0(
        100 * threshold, "% ",
        if (is.na(reached)) "not reached" else paste("with", count_of(reached, "component"))
      )
    )
  )
  bars <- data[data$panel == panels[1], ]
  shares <- utils::head(bars, 20)
  shares$text <- percent(shares$share, as.integer(length(shown) <= 15))
  each <- function(share, lines) c(rep_len(lines, 2), rep(share, nrow(shares)))
  curve <- data[data$panel == panels[2], ]
  ggplot2::ggplot(data, ggplot2::aes(.data$component, .data$value)) +
    ggplot2::geom_col(data = bars, fill = ink$main, width = 0.75) +
    ggplot2::geom_hline(
      ggplot2::aes(yintercept = .data$value), guides,
      colour = ink$accent, linetype = 2
    ) +
    (if (length(shown) > 1) ggplot2::geom_line(data = curve, colour = ink$main)) +
    ggplot2::geom_point(data = curve, colour = ink$main) +
    backed_text(
      ggplot2::aes(label = .data$text), rbind(guides, shares[names(guides)]),
      hjust = each(0.5, 1), vjust = each(-0.15, c(-0.9, 1.3)), size = each(2.6, 3.2),
      colour = each("black", ink$accent), width = each(1, Inf), height = Inf
    ) +
    ggplot2::facet_wrap("panel", ncol = 1, scales = "free_y") +
    ggplot2::scale_x_continuous(breaks = whole_breaks(shown)) +
    ggplot2::scale_y_continuous(limits = c(0, NA), expand = ggplot2::expansion(c(0, 0.18))) +
    ggplot2::labs(x = "Component", y = NULL, caption = caption(
      if (!is.null(adjusted)) "Shares are Greenacre's adjusted ones.",
      first_of(shown, length(values))
    )) +
    plot_theme(panel.grid.major.x = blank())
}
