# Scores as a plotly widget.

# plotly reads its labels as HTML.
as_plain_text <- function(x) htmltools::htmlEscape(short_names(x, 60))

with_missing_level <- function(groups) {
  groups <- addNA(groups, ifany = TRUE)
  `levels<-`(groups, replace(levels(groups), is.na(levels(groups)), missing_level))
}

# plotly has these in two dimensions and in three, and the rest only in two.
widget_shapes <- c(
  "circle", "diamond", "square", "cross", "x", "circle-open", "diamond-open", "square-open"
)
flat_shapes <- c("triangle-up", "triangle-down", "star", "triangle-up-open", "star-open")

widget_markers <- function(points, title, solid) {
  marker <- list(
    size = rep(if (solid) 3 else 7, nrow(points)), opacity = 0.8, line = list(width = 0)
  )
  colour <- points$colour
  if (is.factor(colour)) {
    marker$color <- replace(unname(level_colours(colour))[colour], is.na(colour), missing_colour)
  } else if (!is.null(colour)) {
    values <- as.double(colour)
    logged <- !is_date(colour) && needs_log_colours(values)
    if (logged) values <- log10(pmax(values, min(values[values > 0], na.rm = TRUE)))
    ticks <- seq(min(values, na.rm = TRUE), max(values, na.rm = TRUE), length.out = 5)
    text <- if (is_date(colour)) {
      format(.Date(ticks))
    } else {
      plain_number(if (logged) 10^ticks else ticks)
    }
    marker <- c(marker, list(
      color = values, colorscale = "Viridis", reversescale = TRUE, cmin = ticks[1], cmax = ticks[5],
      colorbar = list(title = title, tickvals = ticks, ticktext = text, len = 0.5, y = 0.25)
    ))
  } else {
    marker$color <- rep(ink$main, nrow(points))
  }
  if (!is.null(points$shape)) {
    shapes <- c(widget_shapes, if (!solid) flat_shapes)
    groups <- with_missing_level(points$shape)
    if (nlevels(groups) > length(shapes)) {
      fail("argument", "In three dimensions `shape` can tell 8 groups apart.", i = "Use `colour`.")
    }
    marker$symbol <- shapes[groups]
    if (!solid) marker$line <- list(width = 0.5, color = "white")
  }
  marker
}

# One entry of the legend for each pair of a colour and a shape.
widget_groups <- function(points) {
  groups <- Filter(function(x) is.factor(x) && has_legend(x), list(points$colour, points$shape))
  groups <- lapply(unique(groups), with_missing_level)
  if (length(groups) == 0) {
    return(gl(1, nrow(points), labels = "Rows"))
  }
  groups <- interaction(groups, drop = TRUE, sep = ", ", lex.order = TRUE)
  `levels<-`(groups, make.unique(as_plain_text(levels(groups))))
}

# A frame draws no more traces than the first has, so a group that a frame lacks gets a row there,
# which is not shown. Gives the `rows` to draw, their `frame`, and which are `hidden`.
padded_frames <- function(groups, frames) {
  lacking <- which(table(groups, frames) == 0, arr.ind = TRUE)
  list(
    rows = c(seq_along(groups), match(lacking[, 1], as.integer(groups))),
    frame = factor(levels(frames)[c(as.integer(frames), lacking[, 2])], levels(frames)),
    hidden = length(groups) + seq_len(nrow(lacking))
  )
}

animation_frames <- function(values) {
  if (is_date(values)) values <- format(values, "%Y-%m-%d")
  if (!is.numeric(values) && all(matches("^\\d{4}-\\d\\d-\\d\\d", na.omit(values)))) {
    for (width in c(10, 7, 4)) {
      if (length(unique(values)) > 60) values <- substr(values, 1, width)
    }
  }
  frames <- with_missing_level(factor(values))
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
  padded <- if (!is.null(frame)) {
    padded_frames(widget_groups(points), animation_frames(frame[points$row]))
  }
  drawn <- points[padded$rows %||% TRUE, ]
  trace <- list(
    x = drawn$x, y = drawn$y, type = if (length(set) == 3) "scatter3d" else "scatter",
    mode = "markers", text = as_plain_text(drawn[["name"]] %||% names[drawn$row]),
    split = widget_groups(drawn), customdata = seq_len(nrow(drawn))
  )
  trace$z <- drawn[["z"]]
  trace$frame <- padded$frame
  marker <- widget_markers(drawn, as_plain_text(view$titles$colour), length(set) == 3)
  marker$size[padded$hidden] <- 0

  # Fixed ranges keep the frames of an animation comparable.
  sides <- Map(
    function(title, values) list(title = as_plain_text(title), range = padded_range(values)),
    axis_titles(view$axes, set), points[intersect(c("x", "y", "z"), names(points))]
  )
  names(sides) <- paste0(c("x", "y", "z")[seq_along(sides)], "axis")
  layout <- if (length(set) == 3) list(scene = c(sides, aspectmode = "cube")) else sides
  keyed <- c(if (is.factor(points$colour)) "colour", if (!is.null(points$shape)) "shape")
  title <- toString(as_plain_text(unique(unlist(view$titles[keyed]))))
  layout$legend <- list(title = list(text = title), itemsizing = "constant")
  layout$showlegend <- nlevels(trace$split) > 1
  if (nrow(points) < total) {
    layout$title <- paste("Thinned to", nrow(points), "of", count_of(total, "row"))
  }
  widget <- do.call(plotly::layout, c(list(do.call(plotly::plot_ly, trace)), layout))
  if (!is.null(frame)) {
    widget <- plotly::animation_opts(widget, frame = 800, transition = 0, redraw = TRUE)
    widget <- plotly::animation_slider(widget, currentvalue = list(prefix = ""))
  }
  with_markers(plotly::plotly_build(widget), marker)
}

# plotly sorts rows into traces, but not a marker's values with them, so those are added afterwards.
with_markers <- function(widget, marker) {
  marked <- function(trace) {
    own <- intersect(c("size", "color", "symbol"), names(marker))
    trace$marker <- replace(marker, own, lapply(marker[own], function(x) I(x[trace$customdata])))
    trace$hoverinfo <- if (all(trace$marker$size == 0)) "skip" else "text+name"
    trace
  }
  widget$x$data <- lapply(widget$x$data, marked)
  for (i in seq_along(widget$x$frames)) {
    widget$x$frames[[i]]$data <- lapply(widget$x$frames[[i]]$data, marked)
  }
  widget
}
