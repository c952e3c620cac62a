# The boxes and text that a plot's last layer of names draws on a panel of this many inches.
placed_names <- function(plot, inches = 5) {
  grDevices::pdf(NULL, inches, inches)
  on.exit(grDevices::dev.off())
  layer <- max(which(vapply(plot$layers, function(l) inherits(l$geom, "GeomText"), NA)))
  parts <- grid::makeContent(ggplot2::layer_grob(plot, layer)[[1]])$children
  of_class <- function(class) Find(function(part) inherits(part, class), parts)
  ground <- of_class("rect")
  list(
    boxes = sapply(unclass(ground)[c("x", "y", "width", "height")], as.double),
    text = of_class("text"), leaders = of_class("segments")
  )
}

overlaps <- function(boxes) {
  near <- function(middle, size) abs(outer(middle, middle, "-")) < outer(size, size, "+") / 2 - 1e-9
  both <- near(boxes[, "x"], boxes[, "width"]) & near(boxes[, "y"], boxes[, "height"])
  sum(both[upper.tri(both)])
}

test_that("every name is written, inside the panel and clear of the others", {
  fit <- mv_pca(USArrests, scale. = TRUE)
  cases <- list(
    list(mv_plot_biplot(fit), c(names(USArrests), state.name)),
    list(mv_plot_scores(fit), state.name),
    list(mv_plot_variables(mv_pca(planted(50, 25, 1))), paste0("v", 1:25))
  )
  for (case in cases) {
    found <- placed_names(case[[1]])
    expect_setequal(found$text$label, case[[2]])
    expect_identical(overlaps(found$boxes), 0L)
    reach <- abs(found$boxes[, c("x", "y")] - 63.5) + found$boxes[, c("width", "height")] / 2
    expect_lte(max(reach), 63.5 + 1e-9)
  }
})

test_that("a box fits its text, and names of one point spread out with leading lines", {
  data <- data.frame(x = c(rep(0, 12), -1, 1), y = c(rep(0, 12), -1, 1), name = strrep("m", 1:14))
  found <- placed_names(ggplot2::ggplot() + name_layer(data, "name"))
  expect_identical(overlaps(found$boxes), 0L)
  # Helvetica's m is 0.833 of the size, which pdf() rounds to 9 points.
  expect_near(diff(found$boxes[, "width"]), 0.833 * 9 * 25.4 / 72, 1e-6)
  expect_gt(length(found$leaders$x0), 5)
  expect_near(as.double(found$leaders$x0), 63.5)
})

test_that("a lone arrow's name lies straight on from its tip", {
  for (way in c(-1, 1)) {
    plot <- ggplot2::ggplot() +
      name_layer(data.frame(x = way, y = 0, name = "tip"), "name", TRUE) +
      ggplot2::coord_cartesian(c(-2, 2), c(-2, 2), expand = FALSE)
    box <- placed_names(plot)$boxes
    expect_near(box[c("x", "y")], c(63.5 + way * (31.75 + 0.9 + box[["width"]] / 2), 63.5))
  }
})

test_that("names fall in the same places each time, and leave random numbers alone", {
  withr::local_seed(1)
  before <- .Random.seed
  plot <- mv_plot_biplot(mv_pca(mtcars, scale. = TRUE))
  expect_identical(placed_names(plot)$boxes, placed_names(plot)$boxes)
  expect_identical(.Random.seed, before)
})

test_that("a zoom keeps only the names of the points that it shows", {
  fit <- mv_pca(USArrests, scale. = TRUE)
  zoom <- function(x) mv_plot_scores(fit) + ggplot2::coord_cartesian(x, c(-9, 9), expand = FALSE)
  expect_setequal(placed_names(zoom(c(1, 9)))$text$label, state.name[fit$x[, 1] > 1])
  expect_null(placed_names(drawn(zoom(c(20, 30))))$text)
})

test_that("an arrow that leaves a zoomed panel keeps its name", {
  plot <- mv_plot_variables(mv_pca(USArrests, scale. = TRUE))
  zoom <- ggplot2::coord_cartesian(xlim = c(-0.2, 0.2), ylim = c(-0.2, 0.2))
  found <- placed_names(suppressMessages(plot + zoom))
  expect_setequal(found$text$label, names(USArrests))
  expect_identical(overlaps(found$boxes), 0L)
})

test_that("a name of two lines gets twice the room, and rows' names hide no point", {
  fit <- mv_pca(USArrests[1:4, ])
  found <- placed_names(mv_plot_scores(fit, label = c("a", "b\nb", "c", "d")))
  heights <- setNames(found$boxes[, "height"], found$text$label)
  expect_equal(heights[["b\nb"]], 2 * heights[["a"]])
  expect_true(all(is.na(layer_of(mv_plot_scores(fit), "GeomText")$fill)))
})

test_that("plotly keeps the text", {
  skip_if_not_installed("plotly")
  local_null_device()
  traces <- plotly::ggplotly(mv_plot_scree(mv_pca(USArrests, scale. = TRUE)))$x$data
  expect_true("62.0%" %in% unlist(lapply(traces, `[[`, "text")))
})
