# Clouds of rows: how they are drawn.

most_points <- 50000

#' A ggplot of one or more clouds
#' @param panels List of data frames with `x`, `y`, `panel` and perhaps `colour`, `shape` and
#'   `name`.
#' @param titles List with the legend titles `colour` and `shape`, and perhaps a fixed `palette`.
#' @param under List of layers to draw first.
#' @param ellipse Number or `NULL`: the level of data ellipses.
#' @param plain String: the colour of points that have none.
#' @param zoom Flag: whether to draw a few far rows at the edge of the rest.
#' @return A list of the `plot`, the `panels` as drawn, and a `note` for its caption.
#' @noRd
cloud_plot <- function(panels, titles, under = origin_lines(), ellipse = NULL, plain = ink$main,
                       zoom = FALSE) {
  outlines <- if (!is.null(ellipse)) ellipse_layer(do.call(rbind, panels), ellipse)
  if (zoom) panels <- lapply(panels, far_rows_at_edge)
  first <- panels[[1]]
  most <- max(most_points / max(length(panels) / 3, 1), 5000)
  binned <- nrow(first) > most && !is.factor(first$colour) && is.null(first$shape)
  cloud <- if (binned) {
    bin_layer(panels, titles, under)
  } else {
    point_layer(panels, titles, under, most, plain)
  }
  far <- length(unique(unlist(lapply(panels, function(points) points$row[points[["far"]]]))))
  # As labels, the titles outlast a scale that the user adds.
  keys <- ggplot2::labs(
    !!!titles[intersect(c("colour", "shape"), intersect(names(titles), names(first)))]
  )
  cloud$plot <- cloud$plot + keys + outlines + if (far > 0) far_layer(panels)
  lacking <- sum(is.na(first$colour))
  cloud$note <- c(
    cloud$note, if (!is.null(ellipse)) ellipse_note(ellipse),
    if (lacking > 0) {
      paste0("Grey marks ", count_of(lacking, "row"), " with no ", titles$colour, ".")
    },
    if (far > 0) paste0("Crosses mark ", count_of(far, "far row"), " moved in to the edge.")
  )
  if (is.factor(first$colour) && !has_legend(first$colour)) {
    cloud <- name_groups(cloud, panels, titles)
  }
  c(cloud, list(panels = panels))
}

far_layer <- function(panels) {
  far <- do.call(rbind, lapply(panels, function(points) points[points$far, ]))
  ggplot2::geom_point(
    ggplot2::aes(.data$x, .data$y), far[thinned_rows(far, 1000), ],
    shape = 4, size = 1.8, colour = ink$text, inherit.aes = FALSE
  )
}

ellipse_note <- function(level) paste0("Ellipses hold ", 100 * level, "% of normal data.")

most_marked_groups <- 60

in_largest_groups <- function(points, most = most_marked_groups) {
  points[as.integer(points$colour) %in% utils::head(order(-tabulate(points$colour)), most), ]
}

# A statistic, so that each facet gets the ellipses of its own rows.
ellipse_layer <- function(points, level) {
  stat <- ggplot2::ggproto(
    NULL, ggplot2::Stat,
    required_aes = c("x", "y"),
    compute_group = function(data, scales) {
      if (nrow(data) > 2) ellipse_path(data$x, data$y, level) else data.frame()
    }
  )
  mapping <- ggplot2::aes(.data$x, .data$y)
  if (is.factor(points$colour)) {
    mapping <- c(mapping, colour_mapping(points$colour), ggplot2::aes(group = .data$colour))
    points <- in_largest_groups(points)
  }
  ggplot2::geom_path(
    ggplot2::aes(!!!mapping), points, stat,
    linewidth = 0.6, inherit.aes = FALSE, show.legend = FALSE
  )
}

# A scale is slow with thousands of levels, so groups that get no legend have their colours looked
# up.
colour_mapping <- function(values) {
  if (has_legend(values)) {
    return(ggplot2::aes(colour = .data$colour))
  }
  colours <- c(unname(level_colours(values)), missing_colour)
  look_up <- function(groups) colours[replace(as.integer(groups), is.na(groups), length(colours))]
  ggplot2::aes(colour = I(look_up(.data$colour)))
}

# Past twelve groups there is no legend, so they are named where they lie, as far as there is room.
name_groups <- function(cloud, panels, titles) {
  colours <- level_colours(panels[[1]]$colour)
  centres <- do.call(rbind, lapply(panels, function(points) {
    large <- in_largest_groups(points, 300)
    members <- split(seq_len(nrow(large)), as.integer(large$colour))
    members <- members[order(-lengths(members))]
    centres <- large[vapply(members, `[`, 0L, 1), c("x", "y", "colour", "panel")]
    for (axis in c("x", "y")) centres[[axis]] <- vapply(
      members, function(i) median(large[[axis]][i]), 0
    )
    cells <- grid_cells(c(range(points$x), centres$x), c(range(points$y), centres$y), 16L)[-(1:2)]
    utils::head(centres[!duplicated(cells), ], most_marked_groups %/% length(panels))
  }))
  cloud$plot <- cloud$plot +
    ggplot2::geom_point(
      ggplot2::aes(.data$x, .data$y, fill = I(unname(colours)[.data$colour])), centres,
      shape = 21, size = 2, colour = "white", inherit.aes = FALSE
    ) +
    name_layer(centres, "colour", colour = ink$text, size = 2.8)
  cloud$note <- c(cloud$note, paste0(
    if (is.ordered(centres$colour)) "Later is darker" else "Colours repeat",
    ". Each name marks the middle of one of the ", count_of(length(colours), "group"), " of ",
    titles$colour, "."
  ))
  cloud
}

bin_layer <- function(panels, titles, under) {
  bins <- function(labels = NULL) do.call(rbind, lapply(panels, binned_points, labels))
  data <- structure(bins(), by_facets = bins)
  graded <- !is.null(data$colour)
  fill <- if (graded) "colour" else "rows"
  plot <- ggplot2::ggplot(data, ggplot2::aes(.data$x, .data$y)) +
    under +
    ggplot2::geom_tile(
      ggplot2::aes(fill = .data[[fill]], width = .data$width, height = .data$height)
    ) +
    if (graded) {
      gradient_scale(data$colour, titles$colour, "fill")
    } else {
      ggplot2::scale_fill_gradient(
        "Rows",
        low = "#A9D3EE", high = "#03294A", trans = "log10", labels = axis_numbers
      )
    }
  list(plot = plot, note = paste0(
    count_of(nrow(panels[[1]]), "row"), " are binned", if (graded) "; colour is each cell's mean",
    "."
  ))
}

point_layer <- function(panels, titles, under, most, plain) {
  total <- nrow(panels[[1]])
  points <- do.call(rbind, lapply(panels, function(points) {
    points$rare <- is_rare(points$colour %||% points$shape, total)
    points$alone <- stands_alone(points)
    if (total > most) points <- points[thinned_rows(points, most), ]
    if (any(points$rare)) points[order(points$rare), ] else points
  }))
  n <- nrow(points) / length(panels)
  size <- max(min(2.2, 7 / n^0.22), 0.7)
  points$size <- pmax(size, 1.6 * points$rare, 1.1 * points$alone)
  points$alpha <- pmax(min(0.9, 2.6 / n^0.2), points$rare, 0.8 * points$alone)
  mapped <- intersect(c("colour", "shape"), names(points))
  settings <- c(
    list(
      ggplot2::aes(size = I(.data$size), alpha = I(.data$alpha)),
      stroke = 0.4 * ("shape" %in% mapped)
    ),
    list(colour = plain, shape = 16)[setdiff(c("colour", "shape"), mapped)]
  )
  mapping <- c(ggplot2::aes(.data$x, .data$y, shape = .data$shape), colour_mapping(points$colour))
  plot <- ggplot2::ggplot(points, ggplot2::aes(!!!mapping[c("x", "y", mapped)])) +
    under +
    do.call(ggplot2::geom_point, settings)
  if (!is.null(points$colour) && has_legend(points$colour)) {
    plot <- plot + colour_scale(panels[[1]]$colour, titles$colour, titles$palette)
  }
  if (!is.null(points$shape)) {
    plot <- plot + ggplot2::scale_shape_manual(
      titles$shape,
      values = group_shapes, labels = legend_names, na.value = 1,
      guide = if (identical(points$shape, points$colour)) "legend" else full_strength_legend()
    )
  }
  note <- if (n < total) {
    paste0(
      "Thinned to ", whole_number(round(n)), " of ", count_of(total, "row"),
      ", favouring isolated rows and rare groups."
    )
  }
  list(plot = plot, note = note)
}
