# What is drawn in place of too many rows: a thinned sample, bins or an ellipse; and of far ones.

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

# Rows that would leave the rest under half of an axis are moved to its edge, and marked as `far`.
far_rows_at_edge <- function(points) {
  n <- nrow(points)
  points$far <- logical(n)
  for (axis in if (n >= 30) c("x", "y")) {
    values <- points[[axis]]
    some <- sort(values[surveyed_rows(n, 1e4)])
    few <- ceiling(0.005 * length(some))
    bulk <- some[c(1 + few, length(some) - few)]
    edges <- bulk + c(-1, 1) * 0.25 * diff(bulk)
    frame <- c(max(edges[1], min(values)), min(edges[2], max(values)))
    if (diff(bulk) > 0 && diff(range(values)) > 2 * diff(frame)) {
      points[[axis]] <- pmin(pmax(values, frame[1]), frame[2])
      points$far <- points$far | points[[axis]] != values
    }
  }
  points
}

# Cells of a grid, with the count of rows in each and the mean of a graded colour. They overlap a
# little, or rounding to pixels would leave seams. Each value of the `labels` has cells of its own.
binned_points <- function(points, labels = NULL, size = 110L) {
  place <- cells <- grid_cells(points$x, points$y, size)
  labels <- setdiff(intersect(labels, names(points)), "panel")
  for (label in points[labels]) {
    cells <- cells + max(cells) * (match(label, unique(label)) - 1)
    cells <- match(cells, unique(cells))
  }
  counts <- tabulate(cells)
  used <- which(counts > 0)
  first <- if (length(labels) > 0) match(used, cells)
  place <- if (is.null(first)) used else place[first]
  step <- pmax(c(diff(range(points$x)), diff(range(points$y))) / size, 1e-300)
  bins <- data.frame(
    x = min(points$x) + ((place - 1) %% size + 0.5) * step[1],
    y = min(points$y) + ((place - 1) %/% size + 0.5) * step[2],
    width = 1.1 * step[1], height = 1.1 * step[2], rows = counts[used], panel = points$panel[1]
  )
  bins[labels] <- lapply(points[labels], `[`, first)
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
