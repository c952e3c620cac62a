# What is drawn in place of too many rows: a thinned sample, bins, or an ellipse.

group_shares <- function(groups) {
  if (is.factor(groups)) tabulate(groups, nlevels(groups)) / length(groups)
}

# Whether each row is in a group so small that the others would bury it.
is_rare <- function(groups, n) {
  shares <- group_shares(groups)
  if (is.null(shares) || n < 200) {
    return(logical(n))
  }
  (shares < max(shares) / 20 & shares < 0.03)[groups] %in% TRUE
}

grid_cells <- function(x, y, size) {
  cell <- function(v) {
    least <- min(v)
    span <- max(v) - least
    as.integer((v - least) * if (span > 0) (size - 1e-6) / span else 0)
  }
  cell(x) + size * cell(y) + 1L
}

stands_alone <- function(points) {
  cells <- grid_cells(points$x, points$y, 60L)
  tabulate(cells)[cells] <= 2
}

# An even share of the rows, and a larger one where rows are sparse or their group is rare. The
# golden-ratio sequence stands in for random numbers, so the user's own are left alone.
thinned_rows <- function(points, most) {
  n <- nrow(points)
  if (n <= most) {
    return(seq_len(n))
  }
  cells <- grid_cells(points$x, points$y, as.integer(min(sqrt(most / 8), 60)))
  chance <- pmax(most / 2 / n, 2 / tabulate(cells))[cells]
  rare <- which(is_rare(points$colour, n))
  chance[rare] <- pmax(chance[rare], most / 4 / length(rare))
  turns <- seq_len(n) * 0.6180339887498949
  which(turns - floor(turns) < chance)
}

# Cells of a grid, with the count of rows in each and the mean of a graded colour. They overlap a
# little, or rounding to pixels would leave seams.
binned_points <- function(points, size = 110L) {
  cells <- grid_cells(points$x, points$y, size)
  counts <- tabulate(cells)
  used <- which(counts > 0)
  step <- pmax(c(diff(range(points$x)), diff(range(points$y))) / size, 1e-300)
  bins <- data.frame(
    x = min(points$x) + ((used - 1) %% size + 0.5) * step[1],
    y = min(points$y) + ((used - 1) %/% size + 0.5) * step[2],
    width = 1.1 * step[1], height = 1.1 * step[2], rows = counts[used], panel = points$panel[1]
  )
  if (!is.null(points$colour)) {
    sums <- rowsum(cbind(as.double(points$colour), !is.na(points$colour)), cells, na.rm = TRUE)
    bins$colour <- sums[, 1] / sums[, 2]
    class(bins$colour) <- oldClass(points$colour)
  }
  bins
}

# The outline that holds `level` of normal data with this mean and covariance.
ellipse_path <- function(x, y, level) {
  moments <- row_moments(new_input(list(x, y), length(x), 2L))
  spectrum <- eigen(moments$correlation * tcrossprod(moments$sd), symmetric = TRUE)
  angle <- seq(0, 2 * pi, length.out = 73)
  radii <- sqrt(pmax(spectrum$values, 0) * qchisq(level, 2))
  path <- cbind(cos(angle), sin(angle)) %*% (radii * t(spectrum$vectors))
  data.frame(x = moments$center[1] + path[, 1], y = moments$center[2] + path[, 2])
}
