# Clouds of rows: how they are coloured and drawn.

most_points <- 50000

#' One value for each row of scores
#' @param value String naming a label, a vector, or `NULL`.
#' @param arg String: the argument's name.
#' @param axes List from `fit_axes()`.
#' @noRd
row_values <- function(value, arg, axes) {
  n <- nrow(axes$scores)
  if (is.character(value) && length(value) == 1 && n > 1) {
    if (!value %in% names(axes$labels)) {
      fail(
        "argument", paste0(tick(arg), " names no label of the fit."),
        x = if (length(axes$labels) == 0) {
          paste0("It is ", tick(value), ", and the fit kept no labels.")
        } else {
          paste0(tick(value), " is not among: ", name_list(names(axes$labels)), ".")
        },
        i = "Pass the column itself, or the rows as `data`."
      )
    }
    return(axes$labels[[value]])
  }
  shared <- NULL
  if (inherits(value, "kmeans")) {
    shared <- shared_identifier(axes$labels, value$labels)
    value <- setNames(factor(value$cluster), shared$y %||% real_names(names(value$cluster), value))
  }
  value <- unname(beside_rows(value, axes$chosen, shared$x %||% rownames(axes$scores), n, arg))
  if (!is.null(value) && (!is.atomic(value) || length(value) != n)) {
    fail_argument(arg, paste("a label's name or a vector of", count_of(n, "value")), value)
  }
  value
}

legend_title <- function(value, expression) {
  if (is.character(value) && length(value) == 1) {
    return(short_names(value))
  }
  if (inherits(value, "kmeans")) {
    return("Cluster")
  }
  text <- if (is.language(expression)) deparse(expression)[1] else "group"
  short_names(sub("^[[:alnum:]._]+\\$", "", text))
}

# Numbers and dates run along a gradient, unless they take just two values or are cluster numbers.
as_grouping <- function(value, always = FALSE) {
  if (is.null(value)) {
    return(NULL)
  }
  if (inherits(value, "haven_labelled")) {
    named <- all(is.na(value) | unclass(value) %in% attr(value, "labels"))
    value <- if (named || always) as_groups(value) else as_numbers(value)
  }
  graded <- is.numeric(value) || is_date(value)
  numbered <- is.integer(value) && max(value, 0, na.rm = TRUE) <= 12 &&
    setequal(na.omit(value), seq_len(max(value, 0, na.rm = TRUE)))
  if (graded && !always && !numbered && length(unique(value[!is.na(value)])) > 2) {
    return(if (inherits(value, "POSIXt")) as.Date(format(value)) else value)
  }
  if (is.factor(value)) droplevels(value) else factor(value)
}

by_group <- function(points, summarise) {
  grouped <- is.factor(points$colour)
  members <- split(seq_len(nrow(points)), if (grouped) points$colour else 1L)
  do.call(rbind, lapply(members[lengths(members) > 0], function(rows) {
    result <- summarise(points$x[rows], points$y[rows])
    if (!is.null(result)) result$panel <- points$panel[1]
    if (!is.null(result) && grouped) result$colour <- points$colour[rows[1]]
    result
  }))
}

colour_scale <- function(values, title, aesthetic = "colour", colours = NULL) {
  if (!is.factor(values)) {
    trans <- if (inherits(values, "Date")) "date" else "identity"
    return(
      ggplot2::scale_colour_viridis_c(title, end = 0.92, aesthetics = aesthetic, trans = trans)
    )
  }
  ggplot2::scale_colour_manual(
    title,
    values = colours %||% level_colours(values), labels = short_names, na.value = "#CCCCCC",
    drop = FALSE,
    guide = if (nlevels(values) > length(group_colours)) "none" else full_strength_legend()
  )
}

full_strength_legend <- function() ggplot2::guide_legend(override.aes = list(alpha = 1, size = 2.2))

# A group that is nearly everything becomes the grey ground for the others.
level_colours <- function(groups) {
  colours <- palette_for(nlevels(groups))
  ground <- group_shares(groups) > 0.9 & nlevels(groups) > 1
  if (any(ground)) colours <- append(colours, ink$muted, which(ground) - 1)[seq_along(colours)]
  setNames(colours, levels(groups))
}

#' A ggplot of one or more clouds
#' @param panels List of data frames with `x`, `y`, `panel` and perhaps `colour`, `shape` and
#'   `name`.
#' @param titles List with the legend titles `colour` and `shape`, and perhaps a fixed `palette`.
#' @param under List of layers to draw first.
#' @param ellipse Number or `NULL`: the level of data ellipses.
#' @param plain String: the colour of points that have none.
#' @return A list of the `plot` and a `note` for its caption.
#' @noRd
cloud_plot <- function(panels, titles, under = origin_lines(), ellipse = NULL, plain = ink$main) {
  first <- panels[[1]]
  n <- nrow(first)
  most <- max(most_points / max(length(panels) / 3, 1), 5000)
  binned <- n > most && !is.factor(first$colour) && is.null(first$shape)
  cloud <- if (binned) {
    bin_layer(panels, titles, under)
  } else {
    point_layer(panels, titles, under, most, plain)
  }
  grouped <- is.factor(first$colour)
  if (!is.null(ellipse)) {
    outline <- function(x, y) if (length(x) > 2) ellipse_path(x, y, ellipse)
    paths <- do.call(rbind, lapply(panels, by_group, outline))
    mapping <- ggplot2::aes(.data$x, .data$y, colour = .data$colour)
    if (!is.null(paths)) {
      cloud$plot <- cloud$plot + ggplot2::geom_path(
        mapping[c("x", "y", if (grouped) "colour")], paths,
        linewidth = 0.6, inherit.aes = FALSE, show.legend = FALSE
      )
    }
    cloud$note <- c(cloud$note, ellipse_note(ellipse))
  }
  if (grouped && nlevels(first$colour) > length(group_colours)) {
    cloud <- name_groups(cloud, panels, titles)
  }
  cloud
}

ellipse_note <- function(level) paste0("Ellipses hold ", 100 * level, "% of normal data.")

# Colours repeat past twelve groups, so groups are named where they lie, as far as there is room.
name_groups <- function(cloud, panels, titles) {
  colours <- level_colours(panels[[1]]$colour)
  middle <- function(x, y) data.frame(x = median(x), y = median(y), rows = length(x))
  centres <- do.call(rbind, lapply(panels, function(points) {
    centres <- by_group(points, middle)
    centres <- centres[order(-centres$rows), ]
    cells <- grid_cells(c(range(points$x), centres$x), c(range(points$y), centres$y), 16L)[-(1:2)]
    utils::head(centres[!duplicated(cells), ], 60 %/% length(panels))
  }))
  cloud$plot <- cloud$plot +
    ggplot2::geom_point(
      ggplot2::aes(.data$x, .data$y), centres,
      shape = 21, size = 2, fill = colours[as.integer(centres$colour)], colour = "white",
      inherit.aes = FALSE
    ) +
    name_layer(centres, "colour", colour = ink$text, size = 2.8)
  cloud$note <- c(cloud$note, paste(
    "Colours repeat; names mark the middle of", length(unique(centres$colour)), "of the",
    length(colours), paste0("groups of ", titles$colour, ".")
  ))
  cloud
}

bin_layer <- function(panels, titles, under) {
  bins <- do.call(rbind, lapply(panels, binned_points))
  graded <- !is.null(bins$colour)
  fill <- if (graded) "colour" else "rows"
  plot <- ggplot2::ggplot(bins, ggplot2::aes(.data$x, .data$y)) +
    under +
    ggplot2::geom_tile(
      ggplot2::aes(fill = .data[[fill]], width = .data$width, height = .data$height)
    ) +
    if (graded) {
      colour_scale(bins$colour, titles$colour, "fill")
    } else {
      ggplot2::scale_fill_gradient("Rows", low = "#A9D3EE", high = "#03294A", trans = "log10")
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
  mapping <- ggplot2::aes(.data$x, .data$y, colour = .data$colour, shape = .data$shape)
  plot <- ggplot2::ggplot(points, mapping[c("x", "y", mapped)]) +
    under +
    do.call(ggplot2::geom_point, settings)
  if (!is.null(points$colour)) {
    plot <- plot + colour_scale(panels[[1]]$colour, titles$colour, colours = titles$palette)
  }
  if (!is.null(points$shape)) {
    plot <- plot + ggplot2::scale_shape_manual(
      titles$shape,
      values = group_shapes, labels = short_names, na.value = 1,
      guide = if (identical(points$shape, points$colour)) "legend" else full_strength_legend()
    )
  }
  note <- if (n < total) {
    paste0(
      "Thinned to ", format(round(n), big.mark = ","), " of ", count_of(total, "row"),
      ", favouring isolated rows and rare groups."
    )
  }
  list(plot = plot, note = note)
}
