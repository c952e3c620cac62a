#' Heat map clustered both ways
#'
#' Rows and columns are each put in the order of their own dendrogram, drawn at the left and on top.
#' Past 1,000 rows, neighbours in that order are averaged into bands.
#'
#' @param x Numeric matrix, data frame or formula (see [mv_input]) of at most 2,000 columns; or a
#'   PCA, whose scores are drawn.
#' @param scale. Flag: whether to standardise the columns first. Colours then stop at 3 standard
#'   deviations.
#' @param method String: a linkage of [mv_hclust()].
#' @inheritParams mv_hclust
#' @return A ggplot whose data has the columns `x`, `y`, `row`, `column` and `value`.
#' @family plots
#' @examples
#' mv_plot_heatmap(mtcars)
#' @export
mv_plot_heatmap <- function(x, scale. = TRUE, method = "ward", metric = "euclidean",
                            na.action = NULL, ..., data = NULL, subset = NULL) {
  if (opens_with_formula_and_data()) {
    return(call_with_data())
  }
  check_no_dots(...)
  input <- read_input(x, data, {{ subset }}, na.action, accepts = "scores")
  check_width(input$p, 2000, "A heat map")
  if (input$p < 2) {
    fail(
      "limit", "A heat map needs at least 2 columns.",
      x = paste0("There is only ", tick(column_names(input)), ".")
    )
  }
  moments <- cluster_moments(input, check_flag(scale., "scale."))
  values <- input_values(input)
  if (scale.) values <- scale(values, moments$center, moments$scale)
  tree_of <- function(x) {
    rows <- read_columns(x)
    link(
      rows, suppressMessages(cluster_moments(rows, FALSE)), check_linkage(method),
      check_metric(metric)
    )
  }
  rows <- tree_of(values)
  columns <- tree_of(t(values))
  n <- input$n
  p <- input$p

  bands <- min(n, 1000)
  band <- ceiling(seq_len(n) * bands / n)
  cells <- rowsum(values[rows$order, columns$order], band) / tabulate(band)
  row_names <- (leaf_labels(input) %||% input$rows %||% seq_len(n))[rows$order]
  data <- data.frame(
    x = c(col(cells)), y = (c(row(cells)) - 0.5) * n / bands + 0.5,
    row = row_names[!duplicated(band)],
    column = rep(column_names(input)[columns$order], each = bands), value = c(cells)
  )
  beside <- margin_tree(rows, 0.5, -0.18 * p)
  names(beside) <- c("y", "x", "yend", "xend")
  branches <- rbind(beside, margin_tree(columns, n + 0.5, 0.15 * n))
  tiles <- if (scale.) {
    clipped <- ggplot2::aes(fill = pmin(pmax(.data$value, -3), 3))
    list(ggplot2::geom_raster(clipped), diverging_fill("Standard\nscore", 3))
  } else {
    unclipped <- ggplot2::aes(fill = .data$value)
    list(ggplot2::geom_raster(unclipped), ggplot2::scale_fill_viridis_c("Value"))
  }
  name_rows <- n <= 80
  name_columns <- seq(1, p, by = ceiling(p / 100))
  ggplot2::ggplot(data, ggplot2::aes(.data$x, .data$y)) +
    tiles +
    ggplot2::geom_segment(branch_mapping(), branches, colour = ink$guide, linewidth = 0.25) +
    ggplot2::scale_x_continuous(
      NULL,
      breaks = name_columns, labels = short_names(column_names(input)[columns$order][name_columns]),
      expand = c(0.005, 0)
    ) +
    ggplot2::scale_y_continuous(
      if (!name_rows) count_of(n, "row"),
      breaks = if (name_rows) seq_len(n), labels = if (name_rows) short_names(row_names),
      position = "right", expand = c(0.005, 0)
    ) +
    ggplot2::labs(
      caption = if (bands < n) paste("Neighbouring rows are averaged into", bands, "bands.")
    ) +
    plot_theme(
      panel.grid.major = blank(),
      axis.text.x = slanted(axis_text_size(length(name_columns)), if (p > 25) 90 else 45),
      axis.text.y = ggplot2::element_text(size = axis_text_size(1.25 * n))
    )
}

# A tree whose heights run from `edge` over `depth`.
margin_tree <- function(tree, edge, depth) {
  branches <- tree_branches(tree)
  heights <- c("y", "yend")
  branches[heights] <- edge + depth * branches[heights] / max(tree$height, 1e-300)
  branches
}
