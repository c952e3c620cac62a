#' Heat map clustered both ways
#'
#' Rows and columns are each put in the order of their own dendrogram, drawn at the left and on top.
#' Past 1,000 rows, neighbours in that order are averaged into bands. Missing cells are grey, and
#' for the trees they count as their column's mean, or their row's if rows are scaled.
#'
#' @param x Numeric matrix, data frame or formula (see [mv_input]) of at most 2,000 columns; or a
#'   PCA, whose scores are drawn.
#' @param scale. Flag: whether to standardise the columns first; or `"row"`, for the rows. Colours
#'   then stop at 3 standard deviations.
#' @param side Character vector: up to four columns to draw as bars beside the rows, each with at
#'   most twelve groups. Or a vector with a value for each row, or a k-means fit. Numbers go by
#'   quartile.
#' @param method String: a linkage of [mv_hclust()].
#' @inheritParams mv_hclust
#' @return A ggplot whose data has the columns `x`, `y`, `row`, `column` and `value`.
#' @family plots
#' @examples
#' mv_plot_heatmap(mtcars)
#' mv_plot_heatmap(mv_example("penguins"), side = c("species", "sex"))
#' @export
mv_plot_heatmap <- function(x, scale. = TRUE, method = "ward", metric = "euclidean",
                            na.action = NULL, ..., data = NULL, subset = NULL, side = NULL) {
  if (opens_with_formula_and_data()) {
    return(call_with_data())
  }
  check_no_dots(...)
  input <- read_input(x, data, {{ subset }}, na.action %||% na.pass, accepts = "scores")
  check_width(input$p, 2000, "A heat map")
  if (input$p < 2) {
    fail(
      "limit", "A heat map needs at least 2 columns.",
      x = paste0("There is only ", tick(column_names(input)), ".")
    )
  }
  by_row <- identical(scale., "row")
  scale. <- by_row || check_flag(scale., "scale.")
  shown <- heat_values(input, scale., by_row)
  values <- shown$filled
  bars <- side_bars(side, legend_title(side, substitute(side)), input)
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
  values <- shown$values[rows$order, columns$order]
  present <- if (anyNA(values)) rowsum(1 - is.na(values), band) else tabulate(band)
  cells <- rowsum(values, band, na.rm = TRUE) / present
  row_names <- (leaf_labels(input) %||% input$rows %||% seq_len(n))[rows$order]
  data <- data.frame(
    x = c(col(cells)), y = (c(row(cells)) - 0.5) * n / bands + 0.5,
    row = row_names[!duplicated(band)],
    column = rep(column_names(input)[columns$order], each = bands), value = c(cells)
  )
  beside <- margin_tree(rows, 0.5 - side_width * p * length(bars), -0.18 * p)
  names(beside) <- c("y", "x", "yend", "xend")
  branches <- rbind(beside, margin_tree(columns, n + 0.5, 0.15 * n))
  tiles <- if (scale.) {
    clipped <- ggplot2::aes(fill = pmin(pmax(.data$value, -3), 3))
    list(ggplot2::geom_raster(clipped), diverging_fill("Standard\nscore", 3))
  } else {
    unclipped <- ggplot2::aes(fill = .data$value)
    list(ggplot2::geom_raster(unclipped), gradient_scale(data$value, "Value", "fill"))
  }
  name_rows <- n <= 80
  name_columns <- seq(1, p, by = ceiling(p / 100))
  ggplot2::ggplot(data, ggplot2::aes(.data$x, .data$y)) +
    tiles +
    side_layers(lapply(bars, `[`, rows$order), p) +
    ggplot2::geom_segment(branch_mapping(), branches, colour = ink$guide, linewidth = 0.25) +
    ggplot2::scale_x_continuous(
      NULL,
      breaks = name_columns, labels = short_names(column_names(input)[columns$order][name_columns]),
      expand = c(0.005, 0), guide = slanted(p)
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
      panel.grid.major = blank(), axis.text.x = many_names(p), axis.text.y = many_names(1.25 * n),
      axis.text.y.right = ggplot2::element_text(hjust = 0)
    )
}

# The `values` to draw, and the same with their gaps `filled`.
heat_values <- function(input, scaled, by_row) {
  values <- input_values(input)
  if (any(is.infinite(values))) fail_not_finite(input, allow_missing = TRUE)
  gaps <- which(is.na(values), arr.ind = TRUE)
  filled <- function(values) {
    means <- if (by_row) rowMeans(values, TRUE)[gaps[, 1]] else colMeans(values, TRUE)[gaps[, 2]]
    replace(values, gaps, replace(means, is.na(means), 0))
  }
  cluster_moments(with_values(input, filled(values)), scaled && !by_row)
  if (scaled) {
    known <- column_statistics(read_columns(if (by_row) t(values) else values, quiet = TRUE))
    sd <- ifelse((known$sd > 0) %in% TRUE, known$sd, 1)
    values <- if (by_row) {
      (values - known$mean) / sd
    } else {
      per_column(plus_row(values, -known$mean), 1 / sd)
    }
  }
  list(values = values, filled = filled(values))
}

side_width <- 0.045 # Of the cells' width.

# A named list of factors, with a value for each row that is drawn.
side_bars <- function(side, title, input) {
  axes <- list(
    scores = pad_rows(matrix(0, input$n, 0, dimnames = list(used_row_names(input), NULL)), input),
    labels = as.list(input$labels), chosen = input[c("subset", "na.action")]
  )
  named <- is.character(side) && length(side) <= 4 && length(side) < input$n
  for (j in if (named) which(input$names %in% side)) {
    axes$labels[[input$names[j]]] <- pad_rows(input_values(input, j)[, 1], input)
  }
  bars <- if (named) {
    setNames(as.list(side), side)
  } else {
    if (!is.null(side)) setNames(list(side), title)
  }
  lapply(bars, function(value) {
    groups <- as_grouping(
      row_values(value, "side", axes)
    )[result_positions(input, seq_len(input$n))]
    if (!is.factor(groups)) {
      edges <- unique(quantile(as.double(groups), na.rm = TRUE))
      groups <- cut(
        as.double(groups), edges, paste("to", plain_number(edges[-1])), TRUE, ordered_result = TRUE
      )
    }
    if (!has_legend(groups)) fail_argument("side", "a label with at most 12 groups", groups)
    groups
  })
}

# The cells have taken the fill scale, so the bars' legend is that of points which are not drawn.
side_layers <- function(bars, p) {
  used <- cumsum(c(0, vapply(bars, nlevels, 0L)))
  runs <- do.call(rbind, Map(function(groups, name, i) {
    colours <- if (is.ordered(groups)) {
      level_colours(groups)
    } else {
      utils::tail(palette_for(used[i + 1]), nlevels(groups))
    }
    groups <- with_missing_level(groups)
    run <- rle(as.integer(groups))
    keys <- paste0(short_names(name, 14), ": ", short_names(levels(groups), 20))
    data.frame(
      x = 0.5 - (i - 0.4) * side_width * p, y = cumsum(run$lengths) + 0.5 - run$lengths / 2,
      height = run$lengths, key = factor(run$values, seq_along(keys), make.unique(keys)),
      colour = c(unname(colours), missing_colour)[run$values]
    )
  }, bars, names(bars), seq_along(bars)))
  if (!is.null(runs)) {
    keys <- runs[!duplicated(runs$key), ]
    list(
      ggplot2::geom_tile(
        ggplot2::aes(height = .data$height), runs,
        fill = runs$colour, width = 0.8 * side_width * p
      ),
      ggplot2::geom_point(ggplot2::aes(colour = .data$key), keys, alpha = 0, shape = 15),
      ggplot2::scale_colour_manual(
        NULL,
        values = setNames(keys$colour, keys$key), guide = full_strength_legend()
      )
    )
  }
}

# A tree whose heights run from `edge` over `depth`.
margin_tree <- function(tree, edge, depth) {
  branches <- tree_branches(tree)
  heights <- c("y", "yend")
  branches[heights] <- edge + depth * branches[heights] / max(tree$height, 1e-300)
  branches
}
