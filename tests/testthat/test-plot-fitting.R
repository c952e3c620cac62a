# Each string that a plot finally draws on a page of this many millimetres, with its size.
written <- function(plot, width = 85, height = 75) {
  grDevices::pdf(NULL, width / 25.4, height / 25.4)
  on.exit(grDevices::dev.off())
  print(plot)
  grid::grid.force()
  strings <- function(grob) {
    if (inherits(grob, "text") && length(grob$label) > 0) {
      return(data.frame(label = as.character(grob$label), size = grob$gp$fontsize))
    }
    do.call(rbind, unname(lapply(grob$children, strings)))
  }
  strings(grid::grid.grab(warn = 0))
}

fit <- mv_pca(kc_columns(), scale. = TRUE, subset = 1:2000)

test_that("text shrinks, thins or goes with the room, and never falls under 5 points", {
  cells <- function(...) with(written(mv_plot_loadings(fit), ...), size[grepl("^-?0[.]..$", label)])
  expect_length(cells(), 120)
  expect_lt(max(cells()), min(cells(180, 150)))
  expect_length(cells(50, 50), 0)
  tree <- mv_plot_dendrogram(mv_hclust(USArrests, scale. = TRUE))
  expect_length(intersect(written(tree, 180)$label, state.name), 50)
  flipped <- written(tree + ggplot2::coord_flip(), 120, 150)
  expect_length(intersect(flipped$label, state.name), 50)
  expect_lte(length(intersect(written(tree)$label, state.name)), 25)
  for (plot in list(tree, mv_plot_scree(fit), mv_plot_biplot(mv_pca(USArrests, scale. = TRUE)))) {
    expect_gte(min(written(plot)$size), 5 - 1e-9)
  }
})

test_that("a long title wraps to its room with every word", {
  title <- paste(rep("several words", 7), collapse = " ")
  found <- written(mv_plot_scree(fit) + ggplot2::xlab(title))
  found <- found[startsWith(found$label, "several"), ]
  expect_identical(gsub("\n", " ", found$label), title)
  local_null_device()
  expect_lte(string_widths(found$label, grid::gpar(fontsize = found$size)), 85)
})

test_that("text follows the theme, and a theme that is set is kept", {
  size <- function(plot) with(written(plot, 300, 200), size[label == "lat"])
  plain <- mv_plot_variables(fit)
  expect_equal(size(plain + ggplot2::theme_bw(22)), 2 * size(plain))
  old <- ggplot2::theme_set(ggplot2::theme_dark(22))
  withr::defer(ggplot2::theme_set(old))
  expect_equal(size(mv_plot_variables(fit)), 2 * size(plain))
  expect_null(mv_plot_scree(fit)$theme$panel.background)
  cube <- function(theme) written(mv_plot_scores(fit, 1:3) + theme, 200, 200)$label
  expect_setequal(cube(ggplot2::theme_bw()), cube(NULL))
})

test_that("each panel of a pair has its own two titles, also in a patchwork", {
  panels <- mv_plot_scores(fit, 1:4)
  titles <- fit_axes(fit)$titles[1:4]
  expect_setequal(grep("^PC", written(panels, 180)$label, value = TRUE), titles)
  skip_if_not_installed("patchwork")
  both <- patchwork::wrap_plots(panels, mv_plot_scree(fit))
  expect_true(all(titles %in% written(both, 250)$label))
})
