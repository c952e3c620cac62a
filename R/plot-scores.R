#' Plot the rows of a fit
#'
#' Draws component scores, factor scores, canonical variates, discriminant scores by group, or
#' k-means clusters on their principal components.
#'
#' Rare groups are drawn on top. Past twelve groups the colours repeat and groups are named where
#' they lie. Past 50,000 rows the points are binned, or thinned if they are grouped, and the caption
#' says so. Labelled columns, and whole numbers with up to twelve values, are groups. A skewed
#' colour, such as a price, is on a logarithmic scale.
#'
#' @param fit A fit from loadstone, [prcomp()] or [factanal()].
#' @param axes Numbers or names of axes. Two give one plot; three a 3-D view; more, panels of
#'   successive pairs; and a list of pairs, those panels. For a CCA, each number gives a panel of
#'   that x variate against its y variate.
#' @param colour,color,shape The name of a label that the fit kept or of a column of `data`, or a
#'   vector with a value for each row, or a k-means fit. For a PCA, `colour = "cos2"` shows how much
#'   of each row the drawn axes capture.
#' @param ellipse Flag, or a probability: whether to outline each colour group as normal data.
#' @param label Flag, label name or vector: the rows' names. By default up to 60 named rows are.
#' @param data Numeric matrix or data frame: rows to draw in place of the fit's own.
#' @param interactive Flag: whether to return a plotly widget that can be turned and zoomed.
#' @param frame The name of a label, or a vector: what to animate an interactive plot over. More
#'   than 60 dates are grouped into months, or years.
#' @param ... Must be empty.
#' @param zoom Flag: whether a few rows, so far out that the rest would fill under half of an axis,
#'   are drawn as crosses at the edge. Their `x` and `y` are then those of the edge.
#' @return A ggplot whose data has the columns `x`, `y`, `panel`, `row` (its position in the scores)
#'   and, if used, `far`, `colour` and `shape`; or a plotly widget. The data also has up to 50 of
#'   the rows' labels, to facet by.
#' @family plots
#' @examples
#' fit <- mv_pca(iris, scale. = TRUE)
#' mv_plot_scores(fit, colour = "Species", ellipse = TRUE)
#' mv_plot_scores(fit, axes = 1:4, colour = "cos2")
#' mv_plot_scores(fit, axes = 1:3, colour = "Species")
#' @export
mv_plot_scores <- function(fit, axes = NULL, colour = NULL, shape = NULL, ellipse = FALSE,
                           label = NULL, data = NULL, interactive = FALSE, frame = NULL,
                           color = NULL, ..., zoom = TRUE) {
  check_no_dots(...)
  titles <- list(
    colour = legend_title(colour %||% color, substitute(colour) %||% substitute(color)),
    shape = legend_title(shape, substitute(shape))
  )
  view <- score_view(fit_axes(fit, data), axes, colour %||% color, shape, label, titles)
  if (check_flag(interactive, "interactive") || !is.null(frame)) {
    return(interactive_scores(view, row_values(frame, "frame", view$axes)))
  }
  ellipse <- check_ellipse(ellipse)
  if (all(length(view$sets[[1]]) == 1, !is.null(view$axes$groups), is.factor(view$rows$colour))) {
    return(score_histograms(view))
  }
  if (length(view$sets[[1]]) == 3) {
    return(cube_scores(view))
  }
  panels <- lapply(view$sets, view_points, view = view)
  cloud <- cloud_plot(panels, view$titles, ellipse = ellipse, zoom = check_flag(zoom, "zoom"))
  plot <- cloud$plot + row_name_layer(cloud$panels) + plot_theme() +
    ggplot2::labs(caption = caption(cloud$note))
  if (length(panels) > 1) {
    titles <- lapply(view$sets, axis_titles, axes = view$axes)
    return(
      plot + titled_panels(titles, lapply(view$sets, pair_note, axes = view$axes)) +
        ggplot2::labs(x = NULL, y = NULL) + ggplot2::theme(legend.position = "bottom")
    )
  }
  sides <- axis_titles(view$axes, view$sets[[1]])
  plot + category_layers(if (is.null(data)) extra_categories(fit, view$sets[[1]])) +
    ggplot2::labs(x = sides[1], y = sides[2], subtitle = pair_note(view$axes, view$sets[[1]]))
}

# Two groups have only one discriminant.
score_histograms <- function(view) {
  points <- view_points(view, view$sets[[1]])
  ggplot2::ggplot(points, ggplot2::aes(.data$x, fill = .data$colour)) +
    ggplot2::geom_histogram(bins = min(ceiling(2 * sqrt(nrow(points))), 60), show.legend = FALSE) +
    ggplot2::scale_fill_manual(values = level_colours(points$colour)) +
    ggplot2::facet_wrap(
      "colour",
      ncol = 1, scales = "free_y",
      labeller = ggplot2::as_labeller(function(x) paste(view$titles$colour, short_names(x)))
    ) +
    ggplot2::labs(x = view$axes$titles[view$sets[[1]]], y = "Rows") +
    plot_theme()
}

check_ellipse <- function(ellipse) {
  if (!is.logical(ellipse)) {
    return(check_number(ellipse, "ellipse", 0, 1, open = TRUE))
  }
  if (check_flag(ellipse, "ellipse")) 0.95
}

# The sets of axes to draw, and what each row looks like.
score_view <- function(axes, chosen, colour, shape, label, titles, sets = axis_sets(chosen, axes)) {
  n <- nrow(axes_scores(axes))
  if (is.null(colour) && !is.null(axes$groups)) {
    colour <- axes$groups
    titles$colour <- axes$group_noun
  }
  cos2 <- identical(colour, "cos2") && !"cos2" %in% names(axes$labels)
  rows <- list(
    colour = if (!cos2) as_grouping(row_values(colour, "colour", axes)),
    shape = as_grouping(row_values(shape, "shape", axes), always = TRUE)
  )
  if (nlevels(rows$shape) > length(group_shapes)) {
    fail(
      "argument", paste0("`shape` can tell at most ", length(group_shapes), " groups apart."),
      x = paste0("It has ", count_of(nlevels(rows$shape), "value"), "."), i = "Use `colour`."
    )
  }
  rows$name <- point_names(label, axes, n)
  row_squares <- if (cos2) {
    if (is.null(axes$row_squares)) fail("argument", "`colour = \"cos2\"` needs a PCA.")
    axes$row_squares() %||% fail_needs_data()
  }
  list(
    axes = axes, sets = sets, rows = rows[lengths(rows) > 0], titles = titles,
    row_squares = row_squares
  )
}

point_names <- function(label, axes, n) {
  if (!is.null(label) && !(is.logical(label) && length(label) == 1)) {
    return(row_values(label, "label", axes))
  }
  wanted <- check_flag(label %||% (n <= 60), "label")
  names <- if (wanted) row_identities(rownames(axes$scores), axes$labels, n)
  if (isTRUE(label) || !all(is_clean_number(names))) names
}

axis_sets <- function(chosen, axes) {
  if (is.list(chosen) && length(chosen) > 0) {
    return(lapply(chosen, check_axes, axes, 2))
  }
  if (!is.null(axes$partners)) {
    return(as.list(check_axes(chosen %||% 1, axes)))
  }
  chosen <- check_axes(chosen %||% seq_len(min(2, length(axes$names))), axes)
  if (length(chosen) <= 3) {
    return(list(chosen))
  }
  lapply(pmin(seq(1, length(chosen), 2), length(chosen) - 1), function(i) chosen[i + 0:1])
}

# One axis is drawn against its partner if it has one, and otherwise against the row number.
axis_titles <- function(axes, set) {
  c(axes$titles[set], if (length(set) == 1) axes$partner_titles[set] %||% "Row")
}

pair_note <- function(axes, set) {
  if (length(set) == 1 && !is.null(axes$partners)) {
    sprintf("%s correlation %.3f", if (axes$held_out) "Held-out" else "Canonical", axes$cor[set])
  }
}

view_points <- function(view, set) {
  scores <- view$axes$scores
  columns <- lapply(set, function(j) unname(scores[, j]))
  if (!is.null(view$row_squares)) {
    view$rows$colour <- Reduce(`+`, lapply(columns, `^`, 2)) / unname(view$row_squares)
  }
  if (length(set) == 1) columns[[2]] <- unname(view$axes$partners[, set]) %||% seq_len(nrow(scores))
  names(columns) <- c("x", "y", "z")[seq_along(columns)]
  sides <- axis_titles(view$axes, set)
  title <- paste(sides[2], "against", sides[1])
  panel <- structure(rep(1L, nrow(scores)), levels = title, class = "factor")
  own <- c(columns, list(panel = panel, row = seq_len(nrow(scores))), view$rows)
  points <- list2DF(c(own, carried_labels(view$axes$labels, nrow(scores))))
  drawable <- is.finite(points$x + points$y)
  if (!any(drawable)) fail("too_few_rows", "There is no complete row to draw.")
  if (all(drawable)) points else points[drawable, ]
}

plot_columns <- c(
  "x", "y", "z", "panel", "row", "colour", "shape", "name", "far", "rare", "alone", "size", "alpha",
  "text", "rows", "width", "height"
)

# Those that a plot can be faceted by. One named like a column of ours gains a dot.
carried_labels <- function(labels, n) {
  labels <- Filter(function(x) is.atomic(x) && is.null(dim(x)) && length(x) == n, as.list(labels))
  labels <- labels[utils::head(order(vapply(labels, is.double, NA)), 50)]
  labels <- lapply(labels, function(x) if (inherits(x, "haven_labelled")) as_grouping(x) else x)
  taken <- names(labels) %in% plot_columns
  names(labels)[taken] <- paste0(names(labels)[taken], ".")
  labels[nzchar(names(labels)) & !duplicated(names(labels))]
}

# A plot has no room for many names, so only the outermost are written.
row_name_layer <- function(panels, colour = ink$text) {
  if (is.null(panels[[1]][["name"]])) {
    return(NULL)
  }
  named <- do.call(rbind, lapply(panels, function(points) {
    rows <- order(-rowSums(scale(cbind(points$x, points$y))^2))
    points[utils::head(rows[!is_blank(as.character(points$name[rows]))], 100), ]
  }))
  name_layer(named, "name", colour = colour, fill = NA, size = 2.7)
}
