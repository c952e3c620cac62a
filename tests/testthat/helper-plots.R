# Draws the plot, which is when ggplot2 finds faults, and returns it.
drawn <- function(plot) {
  local_null_device()
  testthat::expect_s3_class(plot, "ggplot")
  testthat::expect_warning(print(plot), NA)
  plot
}

# What the `which`th layer of that geom finally draws.
layer_of <- function(plot, geom, which = 1) {
  found <- which(vapply(plot$layers, function(layer) inherits(layer$geom, geom), NA))
  ggplot2::layer_data(plot, found[which])
}
