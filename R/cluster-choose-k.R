#' How many clusters
#'
#' Clusters the data at each `k` and reports two measures. R-squared, the share of the sum of
#' squares that lies between clusters, rises with `k`; look for where it levels off. The mean
#' silhouette width compares each row's distance to its own cluster with that to the next nearest.
#'
#' Any cloud can be sliced, so the rows are first tested for distinct groups: clusters are made on
#' half of them, and a dip in density between neighbouring clusters is sought in the other half. A
#' normal, long, skewed or uniform cloud passes for groups in under 5% of samples. Without a dip,
#' one cluster is recommended, if `k` has 1. Otherwise it is the `k` with the widest silhouette, and
#' any that are within 0.02 of it are mentioned. Groups need about 20 rows each to show.
#'
#' @inheritParams mv_kmeans
#' @param x As for [mv_kmeans()] or, with a linkage, [mv_hclust()].
#' @param k Whole numbers: the counts of clusters to try. The default stops short of the number of
#'   distinct rows.
#' @param method String: `"kmeans"`, or a linkage of [mv_hclust()].
#' @param metric String: `"euclidean"` or, for a linkage, `"manhattan"`.
#' @param nstart Whole number: the starts of k-means for each `k`. The default is 10, or 3 past
#'   100,000 rows, where each start is already the best of ten runs on a sample.
#' @param sample Whole number: silhouettes are computed on at most this many rows, drawn at random.
#'   Weighted rows are repeated or drawn in proportion to their weights.
#' @return A list of class `"mv_choose_k"` with `recommended`, `distinct` (whether a dip was found),
#'   `table` (a data frame of `k`, `r.squared` and `silhouette`) and `clusters` (a matrix with a
#'   column for each `k`). `plot()` and `autoplot()` draw it.
#' @examples
#' set.seed(1)
#' choice <- mv_choose_k(scale(faithful), k = 1:6)
#' choice
#' plot(choice)
#' @export
mv_choose_k <- function(x, k = 1:10, method = "kmeans", metric = "euclidean", nstart = NULL,
                        sample = 5000, data = NULL, na.action = NULL, weights = NULL,
                        scale. = FALSE, ..., subset = NULL, counts = NULL) {
  if (opens_with_formula_and_data()) {
    return(call_with_data())
  }
  check_no_dots(...)
  method <- check_linkage(method, "kmeans")
  metric_given <- !missing(metric)
  metric <- check_metric(metric)
  check_clustering(method, metric, !missing(nstart))
  sample <- check_count(sample, "sample", 3)
  input <- read_input(
    x, data, {{ subset }}, na.action, {{ weights }},
    counts = {{ counts }}, accepts = c("scores", "distances")
  )
  nstart <- check_count(nstart %||% if (input$n > 1e5) 3 else 10, "nstart", 1, 1e6)
  if (has_rows(input) && isFALSE(scale.)) input <- for_metric(input, metric)
  moments <- distance_moments(input, scale., metric_given, metric)
  if (!is.null(moments)) {
    check_some_variance(moments)
  } else if (method == "kmeans") {
    fail(
      "argument", "k-means needs rows, not distances.",
      i = "Choose a linkage: `method = \"average\"`."
    )
  }
  if (missing(k)) k <- k[k < max(distinct_rows(input, max(k) + 1), 3)]
  if (length(k) == 0 || !is.numeric(k)) fail_argument("k", "one or more whole numbers", k)
  k <- sort(unique(vapply(k, check_count, 0L, "k", 1, input$n)))

  clusters <- partitions(input, moments, k, method, metric, nstart)
  n <- observations(input)
  rows <- silhouette_rows(input$weights, n, sample)
  table <- if (is.null(moments)) {
    judge_by_distances(distances_among(input$distances, rows), clusters[rows, , drop = FALSE])
  } else {
    judge_by_rows(input, moments, clusters, rows, metric)
  }
  table$silhouette[k == 1] <- NA
  distinct <- has_distinct_groups(input, moments, sample)
  dimnames(clusters) <- list(used_row_names(input), k)
  result <- list(
    recommended = c(k[k == 1 & !distinct], k[which.max(table$silhouette)], 1L)[1],
    distinct = distinct, table = data.frame(k = k, table),
    clusters = pad_rows(clusters, input), method = method, sampled = length(rows), p = input$p,
    n.obs = n, na.action = input$na.action
  )
  structure(result, class = "mv_choose_k")
}

check_clustering <- function(method, metric, starts_given) {
  if (method == "kmeans" && metric != "euclidean") {
    fail_argument("metric", "\"euclidean\" for k-means", metric)
  }
  if (method != "kmeans" && starts_given) fail("argument", "`nstart` is for k-means only.")
}

# Each row's cluster, with a column for each k.
partitions <- function(input, moments, k, method, metric, nstart) {
  tree <- if (method != "kmeans") link(input, moments, method, metric)
  with_progress("Choosing k", vapply(k, function(k) {
    if (is.null(tree)) {
      partition_rows(input, moments, k, nstart)$cluster
    } else {
      cut_tree(tree, k)$leaves
    }
  }, integer(input$n)))
}

has_distinct_groups <- function(input, moments, most) {
  n <- observations(input)
  rows <- silhouette_rows(input$counts, n, if (is.null(moments)) min(most, 1000) else most)
  points <- if (is.null(moments)) {
    points_of(distances_among(input$distances, rows))
  } else {
    scale(input_values(keep_rows(input, rows)), moments$center, moments$scale * moments$unit)
  }
  length(rows) > 3 && dip_evidence(points, own_weights(input)[rows]) > dip_threshold
}

judge_by_rows <- function(input, moments, clusters, rows, metric) {
  scale <- moments$scale * moments$unit
  between <- apply(clusters, 2, function(cluster) {
    cpp_between_squares(input, cluster, max(cluster), moments$center, scale)
  })
  points <- input_values(keep_rows(input, rows)) / rep(moments$scale, each = length(rows))
  list(
    r.squared = between / sum((moments$sd / scale)^2) / (moments$n - 1),
    silhouette = rowMeans(cpp_silhouettes(points, clusters[rows, , drop = FALSE], metric))
  )
}

# A set's sum of squares is half the sum of its squared distances, over its size.
judge_by_distances <- function(distances, clusters) {
  squares <- (distances / max(distances))^2
  within <- apply(clusters, 2, function(cluster) {
    sum(diag(rowsum(t(rowsum(squares, cluster)), cluster)) / c(table(cluster)))
  })
  list(
    r.squared = 1 - within / (sum(squares) / nrow(squares)),
    silhouette = rowMeans(cpp_distance_silhouettes(distances, clusters))
  )
}

# At most `most` of the `n` observations that the rows stand for.
silhouette_rows <- function(weights, n, most) {
  drawn <- if (n > most) sort(sample.int(n, most)) else seq_len(n)
  if (is.null(weights)) drawn else findInterval(drawn - 0.5, cumsum(weights)) + 1L
}

choose_k_note <- function(x) {
  widths <- x$table$silhouette
  best <- which.max(widths)
  rivals <- x$table$k[setdiff(which(widths > widths[best] - 0.02), best)]
  c(
    if (isFALSE(x$distinct)) {
      paste0(
        "No dip beyond chance separates any clusters, so the rows are one cloud",
        if (x$n.obs < 60) paste(", as far as", x$n.obs, "rows can show"),
        ", and clusters only slice it."
      )
    },
    sprintf(
      "The silhouette is widest, %.2f, with %s.", widths[best],
      vapply(x$table$k[best], count_of, "", "cluster")
    ),
    if (length(rivals) > 0) paste0("It is nearly as wide with ", enumerate(rivals), "."),
    if (!isFALSE(x$distinct) && any(widths[best] < 0.25)) "That is weak: the clusters overlap.",
    if (x$sampled < x$n.obs) paste0("Silhouettes are of ", count_of(x$sampled, "sampled row"), ".")
  )
}

#' @export
print.mv_choose_k <- function(x, ...) {
  cat_heading(paste0("Clusters (", x$method, ")"), x$p, x)
  cat("\n")
  print_corner(round(x$table, 3), field = "table", row.names = FALSE)
  cat("\n")
  cat_wrapped(
    paste(c(paste0("Recommended: ", x$recommended, "."), choose_k_note(x)), collapse = " ")
  )
  invisible(x)
}

#' @method autoplot mv_choose_k
#' @rawNamespace S3method(ggplot2::autoplot, mv_choose_k)
autoplot.mv_choose_k <- function(object, ...) {
  table <- object$table
  data <- na.omit(data.frame(
    k = table$k, value = c(table$r.squared, table$silhouette),
    measure = gl(2, nrow(table), labels = c("R-squared", "Mean silhouette width"))
  ))
  ggplot2::ggplot(data, ggplot2::aes(.data$k, .data$value)) +
    ggplot2::geom_vline(xintercept = object$recommended, colour = ink$accent, linetype = 2) +
    (if (nrow(table) > 2) ggplot2::geom_line(colour = ink$main)) +
    ggplot2::geom_point(colour = ink$main) +
    ggplot2::expand_limits(y = 0) +
    ggplot2::facet_wrap("measure", scales = "free_y") +
    ggplot2::scale_x_continuous(breaks = whole_breaks(table$k)) +
    ggplot2::labs(
      x = paste0("Clusters (", object$method, ")"), y = NULL,
      caption = caption(choose_k_note(object))
    ) +
    plot_theme()
}

#' @export
plot.mv_choose_k <- function(x, ...) print(autoplot.mv_choose_k(x))
