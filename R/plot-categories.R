# Categories on the plots of a fit.

# The `top` categories that contribute most to these axes, at `positions`; and a note on the rest.
category_data <- function(axes, positions, pair, top) {
  categories <- axes$categories
  # A level is enough of a name if it says something, and no other variable has it.
  level <- categories$level
  vague <- level %in% level[duplicated(level)] | is_clean_number(level) |
    nchar(level, "bytes") < 3 |
    matches("^(yes|no|true|false|none|other|\\(.*\\))$", level)
  data <- arrow_data(positions, pair, ifelse(vague, rownames(categories$coord), level))
  data$column <- factor(categories$variable, unique(categories$variable))
  strength <- drop(categories$contrib[, pair, drop = FALSE] %*% axes$share[pair])
  chosen <- strongest(strength, top, "most telling", "categories")
  list(data = na.omit(data[chosen$shown, ]), note = chosen$note)
}

category_marks <- function(data, fill = ink$category, shape = 24) {
  if (NROW(data) > 0) {
    ggplot2::geom_point(
      ggplot2::aes(.data$x, .data$y), data,
      shape = shape, size = 2.4, fill = fill, colour = ink$text, stroke = 0.3, inherit.aes = FALSE
    )
  }
}

# Supplementary categories, among the rows.
extra_categories <- function(fit, pair, among_rows = TRUE) {
  means <- fit[["supplementary"]]$categories
  if (!is.null(means) && length(pair) == 2) {
    if (among_rows) means <- row_means_of(means, fit)
    utils::head(na.omit(arrow_data(means, pair, rownames(means))), 60)
  }
}

category_layers <- function(points) {
  if (!is.null(points)) {
    list(category_marks(points, "white", 22), name_layer(points, "variable", fontface = 2))
  }
}

# The map of an MCA's or CA's categories, coloured by their variables.
category_map <- function(fit, axes, pair, top) {
  chosen <- category_data(axes, axes$categories$coord, pair, top)
  data <- droplevels(chosen$data)
  extra <- extra_categories(fit, pair, FALSE)
  keyed <- nlevels(data$column) %in% seq(2, length(group_colours))
  limits <- balanced_limits(1.15 * c(data$x, extra$x), 1.1 * c(data$y, extra$y))
  ggplot2::ggplot(data, ggplot2::aes(.data$x, .data$y, colour = .data$column)) +
    origin_lines() +
    ggplot2::geom_point(shape = 17, size = 2.4, show.legend = keyed) +
    category_marks(extra, "white", 22) +
    name_layer(
      rbind(data[c("variable", "x", "y")], extra), "variable", colour = ink$text, fill = NA
    ) +
    ggplot2::scale_colour_manual(
      NULL,
      values = if (keyed) group_colours else rep(ink$main, nlevels(data$column)),
      labels = short_names
    ) +
    ggplot2::coord_equal(xlim = limits$x, ylim = limits$y) +
    ggplot2::labs(x = axes$titles[pair[1]], y = axes$titles[pair[2]], caption = caption(
      chosen$note, if (!is.null(extra)) "Squares are supplementary."
    )) +
    plot_theme()
}

# Numbers and categorical variables on one scale.
relationship_square <- function(axes, pair, top) {
  squares <- axes$ratios %||% axes$correlations^2
  data <- arrow_data(squares, pair, rownames(squares))
  kinds <- c("Number", "Categorical")
  data$kind <- factor(kinds[1 + (seq_len(nrow(data)) > (axes$numbers %||% Inf))], kinds)
  chosen <- strongest(data$x + data$y, top, "best explained")
  data <- data[chosen$shown, ]
  titles <- paste("Share carried by", axes$names[pair])
  ggplot2::ggplot(data, ggplot2::aes(.data$x, .data$y, colour = .data$kind, shape = .data$kind)) +
    ggplot2::geom_point(size = 2.4, show.legend = length(unique(data$kind)) > 1) +
    name_layer(data, "variable", colour = ink$text, fill = NA) +
    ggplot2::scale_colour_manual(NULL, values = setNames(c(ink$main, ink$accent), kinds)) +
    ggplot2::scale_shape_manual(NULL, values = setNames(16:17, kinds)) +
    ggplot2::coord_equal(xlim = c(-0.05, 1), ylim = c(-0.05, 1)) +
    ggplot2::labs(x = titles[1], y = titles[2], caption = caption(
      "Squared correlations, or correlation ratios, of the variables with the axes.", chosen$note
    )) +
    plot_theme()
}
