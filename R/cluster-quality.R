# How well a partition holds: silhouettes, and stability under resampling.

most_judged_rows <- 5000

#' The cluster of each row of `data`, or `NA` for a row that the fit did not use
#' @param fit A fit from `mv_kmeans()`, `mv_cut()` or `kmeans()`.
#' @param data Data frame or matrix.
#' @return A list of the fit's `scale`, and its `cluster`, `weights` and `counts` for those rows.
#' @noRd
clusters_in <- function(fit, data) {
  fit <- checked_fit(fit)
  keys <- function(rows) cluster_keys(fit, rows)
  positions <- locate_rows(fit, data, names(fit$cluster), length(fit$cluster), keys)
  own <- match(seq_len(nrow(data)), positions)
  list(
    scale = if (inherits(fit, "mv_kmeans")) {
      fit[["scale"]]
    } else {
      scale_by_centers(fit, data, positions)
    },
    cluster = cluster_factor(fit$cluster[own], length(fit$size)), counts = fit$row_counts[own],
    weights = if (!is.null(fit$weights)) (fit$weights / (fit$row_counts %||% 1))[own]
  )
}

# kmeans() keeps no rows, but its centres must be the means of its clusters, raw or after scale().
scale_by_centers <- function(fit, data, positions) {
  names <- colnames(fit$centers)
  if (if (is.null(names)) NCOL(data) != ncol(fit$centers) else !all(names %in% colnames(data))) {
    return(NULL)
  }
  values <- input_values(
    keep_rows(read_new(NULL, data, names, ncol(fit$centers), "data"), positions)
  )
  for (version in list(values, scale(values))) {
    means <- rowsum(version, fit$cluster) / fit$size[fit$size > 0]
    if (isTRUE(all.equal(c(means), c(fit$centers[fit$size > 0, ])))) {
      return(attr(version, "scaled:scale"))
    }
  }
  fail(
    "rows", "The clusters' means in `data` are not the fit's centres.",
    i = "Pass the table as it was clustered. `mv_kmeans()` can find its rows in a sorted one.",
    i = "If the order is right, `mv_profile()` takes `fit$cluster`."
  )
}

# At most `most` of the clustered observations: their `points` in the fit's scaling, and `cluster`.
clustered_points <- function(fit, data, most = most_judged_rows) {
  if (is.null(data)) fail("no_data", "A fit does not hold its rows.", i = "Pass them as `data`.")
  if (gives_scores(data)) data <- scores_frame(data, fit$pca)
  if (length(dim(data)) != 2) fail_argument("data", "a data frame or a matrix", data)
  found <- clusters_in(fit, data)
  used <- which(!is.na(found$cluster))
  weights <- rep_len((found$weights %||% 1) * (found$counts %||% 1), nrow(data))[used]
  n <- sum(rep_len(found$counts %||% 1, nrow(data))[used])
  rows <- used[findInterval(surveyed_rows(n, most) - 0.5, cumsum(weights) * (n / sum(weights))) + 1]
  input <- keep_rows(read_new(fit, data, colnames(fit$centers), ncol(fit$centers), "data"), rows)
  points <- input_values(for_metric(input, fit$metric))
  if (!all(is.finite(points))) fail_not_finite(input)
  list(
    points = per_column(points, 1 / (found$scale %||% 1)), cluster = found$cluster[rows],
    row = rows, of = n
  )
}

silhouette_widths <- function(sample, fit) {
  cpp_silhouettes(
    sample$points, cbind(as.integer(sample$cluster)), fit$metric %||% "euclidean"
  )[1, ]
}

# Each cluster's mean Jaccard likeness to its closest match, when the distinct rows of a bootstrap
# sample are clustered afresh (Hennig 2007).
cluster_stability <- function(sample, fit, draws) {
  k <- nlevels(sample$cluster)
  n <- nrow(sample$points)
  likeness <- vapply(seq_len(draws), function(draw) {
    rows <- which(tabulate(sample.int(n, n, TRUE), n) > 0)
    again <- clustered_again(sample$points[rows, , drop = FALSE], fit, k)
    shared <- table(sample$cluster[rows], again)
    either <- outer(rowSums(shared), colSums(shared), "+") - shared
    ifelse(rowSums(shared) > 0, apply(shared / either, 1, max), NA)
  }, numeric(k))
  means <- rowMeans(matrix(likeness, k), na.rm = TRUE)
  replace(means, is.nan(means), NA)
}

clustered_again <- function(points, fit, k) {
  input <- read_columns(points, quiet = TRUE)
  k <- min(k, distinct_rows(input, k))
  if (k == 1) {
    return(rep(1L, input$n))
  }
  moments <- suppressMessages(cluster_moments(input, FALSE))
  if (is.null(fit$linkage)) {
    return(partition_rows(input, moments, k, 10L)$cluster)
  }
  cut_tree(
    suppressWarnings(link(input, moments, fit$linkage, fit$metric), "loadstone_warning"), k
  )$leaves
}

#' Silhouette plot
#'
#' A row's silhouette width sets its mean distance to its own cluster against that to the nearest
#' other. Near 1 it is well placed, near 0 it lies between the two, and under 0 it is nearer to the
#' other. Past 5,000 rows a fixed sample of that many is drawn.
#'
#' @param fit A fit from [mv_kmeans()], [mv_cut()] or [kmeans()].
#' @param data Numeric matrix or data frame, or the fit whose scores were clustered: the rows. They
#'   may have been sorted since.
#' @param ... Must be empty.
#' @return A ggplot whose data has the columns `row` (its position in `data`), `cluster` and
#'   `width`.
#' @references Rousseeuw, P. J. (1987). Silhouettes. *Journal of Computational and Applied
#'   Mathematics*, 20, 53-65.
#' @family plots
#' @examples
#' set.seed(1)
#' mv_plot_silhouette(mv_kmeans(iris[1:4], 3), iris)
#' @export
mv_plot_silhouette <- function(fit, data = NULL, ...) {
  check_no_dots(...)
  check_class(fit, "kmeans", "a fit from `mv_kmeans()` or `mv_cut()`")
  if (length(checked_fit(fit)$size) < 2) fail("argument", "Silhouettes need two clusters.")
  sample <- clustered_points(fit, data)
  rows <- data.frame(
    row = sample$row, cluster = sample$cluster, width = silhouette_widths(sample, fit)
  )
  rows <- droplevels(rows[order(rows$cluster, -rows$width), ])
  rows$position <- seq_len(nrow(rows)) + as.integer(rows$cluster) * nrow(rows) / 80
  by_cluster <- function(x) tapply(x, rows$cluster, mean)
  bars <- rows[rep(seq_len(nrow(rows)), each = 2), ]
  bars$position <- bars$position + c(-0.499, 0.499)
  ggplot2::ggplot(rows, ggplot2::aes(y = .data$position, fill = .data$cluster)) +
    ggplot2::geom_ribbon(
      ggplot2::aes(xmin = 0, xmax = .data$width), bars,
      show.legend = FALSE
    ) +
    ggplot2::geom_vline(xintercept = mean(rows$width), colour = ink$text, linetype = 2) +
    ggplot2::scale_fill_manual(
      values = palette_for(nlevels(sample$cluster))[as.integer(levels(rows$cluster))]
    ) +
    ggplot2::scale_y_reverse(
      "Cluster (mean width)",
      breaks = by_cluster(rows$position),
      labels = sprintf("%s (%s)", levels(rows$cluster), two_decimals(by_cluster(rows$width)))
    ) +
    ggplot2::expand_limits(x = 1) +
    ggplot2::labs(x = "Silhouette width", caption = caption(
      sprintf("The dashed line is the mean, %s.", two_decimals(mean(rows$width))),
      if (nrow(rows) < sample$of) paste0("A sample of ", count_of(nrow(rows), "row"), " is drawn.")
    )) +
    plot_theme(panel.grid.major.y = blank())
}
