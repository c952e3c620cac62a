# Scores on three axes: a still view of a cube, and the plotly widget.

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
    ggplot2::annotate("text", places$x, places$y, label = label, ...)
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
    ggplot2::labs(x = NULL, y = NULL, caption = caption(cloud$note)) +
    plot_theme(panel.grid.major = blank(), axis.text = blank())
}

# plotly reads its labels as HTML.
as_plain_text <- function(x) htmltools::htmlEscape(short_names(x, 60))

animation_frames <- function(values) {
  if (is_date(values)) values <- format(values, "%Y-%m-%d")
  if (!is.numeric(values) && all(matches("^\\d{4}-\\d\\d-\\d\\d", na.omit(values)))) {
    for (width in c(10, 7, 4)) {
      if (length(unique(values)) > 60) values <- substr(values, 1, width)
    }
  }
  frames <- factor(values)
  if (nlevels(frames) > 200) {
    fail(
      "limit", "`frame` may have at most 200 values.",
      x = paste0("It has ", count_of(nlevels(frames), "value"), "."), i = "Group them first."
    )
  }
  levels(frames) <- as_plain_text(levels(frames))
  frames
}

interactive_scores <- function(view, frame) {
  need_package("plotly", "for interactive plots")
  if (length(view$sets) > 1) fail("argument", "An interactive plot takes two or three axes.")
  set <- view$sets[[1]]
  points <- view_points(view, set)
  total <- nrow(points)
  points <- points[thinned_rows(points, most_points), ]
  names <- row_identities(rownames(view$axes$scores), view$axes$labels, nrow(view$axes$scores))
  trace <- list(
    x = points$x, y = points$y, type = if (length(set) == 3) "scatter3d" else "scatter",
    mode = "markers", text = as_plain_text(points$name %||% names[points$row]),
    marker = list(size = if (length(set) == 3) 3 else 6, opacity = 0.8)
  )
  trace$z <- points$z
  if (is.factor(points$colour)) {
    trace$colors <- unname(level_colours(points$colour))
    trace$color <- `levels<-`(points$colour, as_plain_text(levels(points$colour)))
  } else {
    trace$color <- if (is.null(points$colour)) I(ink$main) else as.double(points$colour)
  }
  if (!is.null(points$shape)) {
    trace$symbol <- `levels<-`(points$shape, as_plain_text(levels(points$shape)))
  }
  if (!is.null(frame)) trace$frame <- animation_frames(frame[points$row])

  # Fixed ranges keep the frames of an animation comparable.
  sides <- Map(
    function(title, values) list(title = title, range = padded_range(values)),
    axis_titles(view$axes, set), points[intersect(c("x", "y", "z"), names(points))]
  )
  names(sides) <- paste0(c("x", "y", "z")[seq_along(sides)], "axis")
  layout <- if (length(set) == 3) list(scene = c(sides, aspectmode = "cube")) else sides
  layout$legend <- list(
    title = list(text = as_plain_text(view$titles$colour)), itemsizing = "constant"
  )
  if (nrow(points) < total) {
    layout$title <- paste("Thinned to", nrow(points), "of", count_of(total, "row"))
  }
  widget <- do.call(plotly::layout, c(list(do.call(plotly::plot_ly, trace)), layout))
  if (is.null(frame)) {
    return(widget)
  }
  widget <- plotly::animation_opts(widget, frame = 800, transition = 0, redraw = TRUE)
  plotly::animation_slider(widget, currentvalue = list(prefix = ""))
}
