# Scores on three axes, as a still view of a cube.

# A parallel projection of the cube [-1, 1]^3, seen from above one corner.
seen_from_corner <- function(x, y, z) {
  turn <- 0.6
  tilt <- 0.38
  away <- x * sin(turn) + y * cos(turn)
  data.frame(
    x = x * cos(turn) - y * sin(turn), y = z * cos(tilt) + away * sin(tilt),
    depth = away * cos(tilt) - z * sin(tilt)
  )
}

# The far walls, the floor, and ticks and titles along three edges.
cube_layers <- function(limits, titles) {
  ticks <- lapply(limits, function(range) {
    Filter(function(tick) tick >= range[1] && tick <= range[2], pretty(range, 4))
  })
  at <- Map(to_cube, ticks, limits)
  line <- function(...) {
    ends <- Map(rep_len, list(...), max(lengths(list(...))))
    cbind(
      do.call(seen_from_corner, ends[1:3])[1:2],
      end = do.call(seen_from_corner, ends[4:6])[1:2]
    )
  }
  walls <- function(u, v, w) {
    rbind(
      line(u, -1, -1, u, 1, -1), line(u, 1, -1, u, 1, 1), line(-1, v, -1, 1, v, -1),
      line(1, v, -1, 1, v, 1), line(-1, 1, w, 1, 1, w), line(1, -1, w, 1, 1, w)
    )
  }
  segments <- function(lines, colour) {
    mapping <- ggplot2::aes(.data$x, .data$y, xend = .data$end.x, yend = .data$end.y)
    ggplot2::geom_segment(mapping, lines, colour = colour, linewidth = 0.3, inherit.aes = FALSE)
  }
  text <- function(places, label, ...) {
    mapping <- ggplot2::aes(.data$x, .data$y, label = .data$label)
    backed_text(mapping, cbind(places, label), ..., fill = NA, inherit.aes = FALSE)
  }
  tick_places <- rbind(
    seen_from_corner(at[[1]], -1.15, -1.03), seen_from_corner(-1.15, at[[2]], -1.03),
    seen_from_corner(-1.1, 1.1, at[[3]])
  )
  title_places <- seen_from_corner(c(0, -1.42, -1.24), c(-1.42, 0, 1.24), c(-1.08, -1.08, 0))
  list(
    segments(do.call(walls, at), "#E6E6E6"),
    segments(walls(c(-1, 1), c(-1, 1), c(-1, 1)), ink$muted),
    text(tick_places, unlist(lapply(ticks, format, trim = TRUE)), size = 2.7, colour = ink$guide),
    text(title_places, titles, size = 3.6, angle = c(14.2, -28.5, 90))
  )
}

to_cube <- function(values, range) 2 * (values - range[1]) / diff(range) - 1

padded_range <- function(values) {
  range <- range(values)
  range + c(-1, 1) * if (diff(range) > 0) 0.04 * diff(range) else 1
}

cube_scores <- function(view) {
  set <- view$sets[[1]]
  points <- view_points(view, set)
  limits <- lapply(unname(points[c("x", "y", "z")]), padded_range)
  seen <- do.call(seen_from_corner, unname(Map(to_cube, points[c("x", "y", "z")], limits)))
  points[c("x", "y", "z")] <- seen
  points <- points[order(-seen$depth), ]
  cloud <- cloud_plot(list(points), view$titles, cube_layers(limits, view$axes$titles[set]))
  cloud$plot + row_name_layer(list(points)) + ggplot2::coord_equal(clip = "off") +
    ggplot2::scale_x_continuous(NULL, breaks = NULL) +
    ggplot2::scale_y_continuous(NULL, breaks = NULL) +
    ggplot2::labs(caption = caption(cloud$note)) + plot_theme(axis.line = blank())
}
