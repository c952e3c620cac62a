#' Scatterplot matrix
#'
#' Below the diagonal, each pair of variables with its data ellipse, whose axes are drawn if there
#' are just two variables; on it, histograms; above it,
#' correlations. The rows farthest from the centre by Mahalanobis distance, over the variables
#' drawn, are marked in every panel and named in the legend if they pass the 97.5% chi-square
#' cut-off.
#'
#' @param x Numeric matrix, data frame or formula (see [mv_input]); or a fit, whose scores are
#'   drawn.
#' @param columns Names or positions of the numeric columns to draw, 2 to 15 of them. The default
#'   is the first eight.
#' @param outliers Whole number: the most outliers to name, up to 7.
#' @param ellipse Flag, or the probability that the ellipses hold.
#' @inheritParams mv_plot_cor
#' @return A ggplot whose data has the columns `x`, `y`, `across` and `up`.
#' @family plots
#' @examples
#' mv_plot_pairs(mv_example("us_crime"), columns = 1:4)
#' @export
mv_plot_pairs <- function(x, columns = NULL, outliers = 5, ellipse = TRUE, na.action = NULL, ...,
                          data = NULL, subset = NULL) {
  if (opens_with_formula_and_data()) {
    return(call_with_data())
  }
  check_no_dots(...)
  outliers <- check_count(outliers, "outliers", 0, 7)
  ellipse <- check_ellipse(ellipse)
  if (is_model(x) && is.null(data)) {
    x <- titled_scores(fit_axes(x))
    na.action <- na.action %||% na.omit
  }
  input <- read_input(x, data, {{ subset }}, na.action, accepts = "scores")
  everything <- list(names = column_names(input), noun = "numeric column")
  chosen <- check_axes(columns %||% seq_len(min(input$p, 8)), everything, 2:15, "columns")
  input <- choose_columns(input, chosen)
  r <- named_correlation(input)
  values <- input_values(input)
  names <- make.unique(short_names(everything$names[chosen], 22))
  names <- factor(names, names)
  far <- farthest_rows(input, outliers)

  pairs <- which(lower.tri(r), arr.ind = TRUE)
  per_pair <- function(make) {
    do.call(rbind, Map(function(up, across) {
      part <- make(values[, across], values[, up])
      if (nrow(part) > 0) cbind(part, across = names[across], up = names[up])
    }, pairs[, 1], pairs[, 2]))
  }
  most <- max(60000 %/% nrow(pairs), 1000)
  points <- per_pair(function(x, y) {
    cloud <- list2DF(list(x = x, y = y))
    cloud[thinned_rows(cloud, most), ]
  })
  marked <- per_pair(function(x, y) {
    data.frame(x = x[far$rows], y = y[far$rows], outlier = far$names)
  })
  outlines <- if (!is.null(ellipse)) {
    paths <- per_pair(function(x, y) ellipse_path(x, y, ellipse))
    list(
      ggplot2::geom_path(data = paths, colour = ink$main, linewidth = 0.4),
      if (nrow(pairs) == 1) ellipse_axes(paths)
    )
  }
  drawn <- nrow(points) / nrow(pairs)

  ggplot2::ggplot(points, ggplot2::aes(.data$x, .data$y)) +
    ggplot2::geom_point(
      colour = "#777777", shape = 16, stroke = 0, size = if (drawn > 300) 0.7 else 1.3,
      alpha = if (drawn > 300) 0.4 else 0.8
    ) +
    outlines +
    outlier_marks(marked) +
    pairs_margins(values, r, names) +
    ggplot2::facet_grid(up ~ across, scales = "free", labeller = ggplot2::as_labeller(wrap_name)) +
    ggplot2::scale_x_continuous(NULL, n.breaks = 4, labels = axis_numbers) +
    ggplot2::scale_y_continuous(NULL, n.breaks = 4, labels = axis_numbers) +
    ggplot2::labs(caption = caption(
      if (!is.null(ellipse)) ellipse_note(ellipse),
      if (is.null(columns)) first_of(chosen, length(everything$names), "column"),
      if (input$n > most) paste0("Panels are thinned from ", count_of(input$n, "row"), ".")
    )) +
    pairs_theme(length(chosen))
}

pairs_theme <- function(count) {
  plot_theme(
    panel.grid.major = blank(),
    panel.border = ggplot2::element_rect(fill = NA, colour = "#DDDDDD"),
    panel.spacing = grid::unit(if (count > 4) 3 else 7, "pt"),
    axis.text = relative_text(0.6),
    strip.text = relative_text(max(min(0.9, 5.5 / count), 0.5)),
    strip.text.y = ggplot2::element_text(angle = 0, hjust = 0), legend.position = "bottom"
  )
}

# The path starts at the end of its long axis, and reaches another end at each quarter turn.
ellipse_axes <- function(path) {
  ends <- path[1 + (nrow(path) - 1) * c(0, 2, 1, 3) / 4, ]
  ends$axis <- c(1, 1, 2, 2)
  ggplot2::geom_path(ggplot2::aes(group = .data$axis), ends, colour = ink$accent, linewidth = 0.6)
}

wrap_name <- function(names) {
  sub("^(.{4,11})[ ._](.{4,})$|^(.{11})(.{3,})$", "\\1\\3\n\\2\\4", names)
}

# A fit's scores, with the axes' titles as their names and each row's best name.
titled_scores <- function(axes) {
  scores <- axes_scores(axes)
  dimnames(scores) <- list(row_identities(rownames(scores), axes$labels, nrow(scores)), axes$titles)
  scores
}

farthest_rows <- function(input, most) {
  fit <- suppressMessages(exact_pca(input, TRUE, TRUE, kept_components(tol = 1e-7)))
  distance <- drop(fit$x^2 %*% fit$sdev[seq_len(ncol(fit$x))]^-2)
  names <- row_identities(input$row_names, input$labels, length(distance))
  if (is.numeric(names) && !pads_rows(input)) names <- input$rows %||% names
  used <- !is.na(distance)
  distance <- distance[used]
  rows <- utils::head(order(-distance), most)
  rows <- rows[distance[rows] > qchisq(0.975, ncol(fit$x))]
  names <- names[used][rows]
  names <- make.unique(short_names(ifelse(is_clean_number(names), paste("Row", names), names)))
  list(rows = rows, names = factor(names, names))
}

outlier_marks <- function(marked) {
  if (!is.null(marked)) {
    list(
      ggplot2::geom_point(
        ggplot2::aes(colour = .data$outlier, shape = .data$outlier), marked,
        size = if (nlevels(marked$up) > 4) 1.4 else 1.9
      ),
      ggplot2::scale_colour_manual("Outliers", values = group_colours[c(6, 3, 4, 2, 7, 5, 8)]),
      ggplot2::scale_shape_manual("Outliers", values = group_shapes)
    )
  }
}

# Histograms on the diagonal, drawn to the height of their row, and correlations above it.
pairs_margins <- function(values, r, names) {
  limits <- apply(values, 2, range)
  bins <- min(ceiling(sqrt(nrow(values))) + 2, 25)
  bars <- do.call(rbind, lapply(seq_along(names), function(j) {
    edges <- seq(limits[1, j], limits[2, j], length.out = bins + 1)
    counts <- tabulate(findInterval(values[, j], edges, all.inside = TRUE), bins)
    data.frame(
      left = edges[-(bins + 1)], right = edges[-1], bottom = edges[1],
      top = edges[1] + diff(limits[, j]) * counts / max(counts), across = names[j], up = names[j]
    )
  }))
  above <- which(upper.tri(r), arr.ind = TRUE)
  middle <- colMeans(limits)
  numbers <- data.frame(
    x = middle[above[, 2]], y = middle[above[, 1]], r = r[above], across = names[above[, 2]],
    up = names[above[, 1]]
  )
  box <- ggplot2::aes(xmin = .data$left, xmax = .data$right, ymin = .data$bottom, ymax = .data$top)
  list(
    ggplot2::geom_rect(box, bars, fill = "#B7D3E8", inherit.aes = FALSE),
    backed_text(
      ggplot2::aes(label = two_decimals(.data$r)), numbers,
      size = 2.4 + 1.8 * abs(numbers$r), fill = NA
    )
  )
}
