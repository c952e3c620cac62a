#' Hierarchical clustering
#'
#' Stands in for [hclust()], and also works straight from data. Without ties, `merge`, `height` and
#' `order` are those of `hclust()`.
#'
#' `"ward"` means Ward's criterion, `"ward.D2"`. From data, centroid and median linkage are
#' geometric: heights are distances between centres. From a `dist` they and `"ward.D"` use the
#' distances as given, as `hclust()` does, and warn if those do not seem to be squared. Centroid and
#' median heights can decrease, so cut such a tree by `k` and not by height.
#'
#' @section Memory:
#' From data, Euclidean Ward, complete, average and single linkage take any number of rows. They
#' hold up to 2 GB of distances where that is faster, and otherwise work from the rows;
#' `options(loadstone.max_gb)` can lower that. All else, and single linkage of correlations, holds
#' 4 n^2 bytes of distances, and is refused past the limit in [mv_limits]. With many columns,
#' distances come from products, and any that could lose its twelfth digit is measured again.
#'
#' @section Ties:
#' A cluster is numbered by its first row. Of equally near clusters it takes the lowest numbered as
#' its neighbour, and clusters merge when they are each other's neighbours. Identical rows join at
#' height 0. Every merge is of a closest pair, and the result is the same for any number of threads;
#' but where ties allow several trees, it need not be the one that `hclust()` gives.
#'
#' @param x A `dist` object or a square table of distances; a numeric matrix, data frame or
#'   one-sided formula; or a PCA or factor fit, whose scores are clustered. See [mv_input].
#' @param method String: `"complete"`, `"ward"`, `"ward.D2"`, `"ward.D"`, `"single"`, `"average"`,
#'   `"mcquitty"`, `"median"` or `"centroid"`.
#' @param members Numeric vector or `NULL`: the number of observations that each row stands for, in
#'   place of `counts`. The tree is that of the repeated rows, except
#'   for `"ward.D"` and Manhattan Ward, which take the distances as between clusters of that size.
#' @param metric String, for data: `"euclidean"`, `"manhattan"`, or `"correlation"` for 1 less the
#'   correlation of two rows, which groups rows by their shape whatever their level. With that,
#'   `"ward.D"` is Ward's criterion on the standardised rows.
#' @param d The name that `hclust()` has for `x`.
#' @param scale. Flag, or a numeric vector with a value to divide each column by.
#' @inheritParams mv_cor
#' @return A list of class `"hclust"`. Its leaves are the rows used, so rows dropped for missing
#'   values are only listed in `na.action`. The attribute `input` lets `augment()` recognise them.
#' @seealso [mv_plot_dendrogram()], [mv_choose_k()], [mv_cut()]
#' @examples
#' crime <- scale(mv_example("us_crime"))
#' tree <- mv_hclust(crime, "ward")
#' table(cutree(tree, 6))
#' mv_hclust(dist(crime), "average")
#' @export
mv_hclust <- function(x = d, method = "complete", members = NULL, metric = "euclidean", data = NULL,
                      na.action = NULL, d = NULL, scale. = FALSE, ..., subset = NULL,
                      weights = NULL, counts = NULL) {
  if (opens_with_formula_and_data()) {
    return(call_with_data())
  }
  check_no_dots(...)
  if (!missing(x) && !is.null(d)) fail("argument", "Give `x` or `d`, not both.")
  method <- check_linkage(method)
  input <- read_input(
    x, data, {{ subset }}, na.action, {{ weights }},
    counts = {{ counts }}, accepts = c("scores", "distances")
  )
  if (!is.null(members)) input$weights <- check_members(members, input)
  moments <- distance_moments(input, scale., !missing(metric), check_metric(metric))
  tree <- c(
    link(input, moments, method, check_metric(metric)),
    list(
      labels = leaf_labels(input), method = method, call = match.call(),
      dist.method = if (is.null(moments)) attr(input$distances, "method") else check_metric(metric)
    )
  )
  tree$na.action <- input$na.action
  structure(tree, class = "hclust", input = tree_input(input, moments, !isFALSE(scale.)))
}

# NULL for an input of distances, which can be neither scaled nor measured again.
distance_moments <- function(input, scale., metric_given, metric = "euclidean") {
  if (is.null(input$distances)) {
    if (metric == "correlation" && !isFALSE(scale.)) {
      fail("argument", "A correlation distance takes no `scale.`.", i = "Pass `scale(x)` instead.")
    }
    mute <- if (metric == "correlation") "loadstone_message_dominant_column" else "none"
    return(suppressMessages(cluster_moments(input, scale.), classes = mute))
  }
  if (metric_given || !isFALSE(scale.)) {
    fail(
      "argument",
      paste(if (metric_given) "`metric`" else "`scale.`", "is for rows, not distances."),
      i = "Leave it out."
    )
  }
}

link <- function(input, moments, method, metric) {
  sizes <- input$weights %||% rep(1, input$n)
  if (is.null(moments)) {
    link_distances(input$distances, method, sizes)
  } else if (metric == "correlation") {
    same <- list(center = numeric(input$p), sd = 1, scale = rep(1, input$p), unit = 1)
    link_rows(for_metric(input, metric), same, method, sizes, metric)
  } else {
    link_rows(input, moments, method, sizes, metric)
  }
}

# Rows of mean 0 and squared length 1/2 are apart by a squared distance of 1 less their correlation.
for_metric <- function(input, metric) {
  if (!identical(metric, "correlation")) {
    return(input)
  }
  values <- input_values(input)
  centred <- values - rowMeans(values)
  largest <- function(x) x[cbind(seq_len(nrow(x)), max.col(x, "first"))]
  size <- largest(abs(centred))
  flat <- which(size <= 1e-14 * largest(abs(values)) & is.finite(size))
  if (length(flat) > 0) {
    fail(
      "constant", "A row that is the same in every column has no correlation with another.",
      x = paste0("The first is row ", keep_rows(input, flat)$rows[1], "."), i = "Drop such rows."
    )
  }
  centred <- centred / size
  with_values(input, centred / sqrt(2 * rowSums(centred^2)))
}

# What augment() and mv_cut() need to find the leaves in a table. A tree has no padded rows.
tree_input <- function(input, moments, scaled) {
  input <- with_fields(input, row_names = NULL)
  if (pads_rows(input)) class(input$na.action) <- "omit"
  fields <- fit_fields(input, moments)
  fields[c("labels", "weights", "row_counts", "na.action")] <- NULL
  if (has_rows(input)) fields$keys <- row_keys(input, moments)
  fields$sizes <- input$weights
  if (scaled) fields$scale <- setNames(moments$scale, input$names)
  if (length(fields) > 1) fields
}

linkages <- c(
  "ward.D", "ward.D2", "single", "complete", "average", "mcquitty", "median", "centroid"
)

check_linkage <- function(method, others = NULL) {
  method <- check_choice(method, c(others, linkages, "ward"), "method")
  if (method == "ward") "ward.D2" else method
}

metrics <- c("euclidean", "manhattan", "correlation")

check_metric <- function(metric) check_choice(metric, metrics, "metric")

check_members <- function(members, input) {
  if (!is.null(input$weights) && is.null(input$pca)) {
    fail("argument", "Give `members`, or `weights` and `counts`, not both.")
  }
  tree <- list(
    subset = input$subset, na.action = structure(c(input$na.action, integer()), class = "omit")
  )
  members <- beside_rows(members, tree, leaf_names(input), input$n, "members")
  if (!is.numeric(members) || length(members) != input$n ||
    !all(is.finite(members) & members > 0)) {
    fail_argument("members", count_of(input$n, "positive number"), members)
  }
  as.double(members)
}

check_triangle <- function(n, method) {
  if (n < 2e3) {
    return()
  }
  limit <- most_gigabytes()
  needed <- 4 * n * (n - 1) / 1e9
  if (needed > limit) {
    fail(
      "limit",
      sprintf(
        "Linkage \"%s\" on %s needs %.3g GB for the distances.", method, count_of(n, "row"), needed
      ),
      x = paste("The limit is", limit, "GB."),
      i = "From data, \"ward\", \"complete\", \"average\" and \"single\" take any number of rows.",
      i = "Or raise `options(loadstone.max_gb)`."
    )
  }
}

warn_unsquared <- function(method) {
  warn(
    "unsquared",
    paste0("Linkage \"", method, "\" expects squared distances, and these seem not to be."),
    if (method == "ward.D") {
      "Use \"ward\" for Ward's criterion."
    } else {
      "Square them, or pass the data."
    }
  )
}

# Squaring breaks the triangle inequality for some triple, in all but very evenly spread data.
looks_unsquared <- function(d, n) {
  rows <- spaced(n, 30)
  some <- distances_among(d, rows)
  broken <- function(k) any(some > (1 + 1e-9) * outer(some[, k], some[, k], "+"))
  n > 2 && !any(vapply(seq_along(rows), broken, NA))
}

link_distances <- function(d, method, sizes) {
  n <- length(sizes)
  check_triangle(n, method)
  tree <- with_progress("Clustering", cpp_link_distances(d, sizes, method))
  if (is.null(tree)) fail_distances(d, n)
  if (method %in% c("ward.D", "median", "centroid") && looks_unsquared(d, n)) warn_unsquared(method)
  tree
}

fail_distances <- function(d, n) {
  lost <- which(!is.finite(d))
  # A `dist` holds row 1's distances to the later rows, then row 2's, and so on.
  ends <- cumsum(as.double(seq(n - 1, 1)))
  first <- sum(ends < lost[1]) + 1
  pair <- (attr(d, "Labels") %||% seq_len(n))[c(first, n - ends[first] + lost[1])]
  fail(
    if (anyNA(d)) "missing" else "infinite", "Every distance must be finite.",
    x = paste0("That between rows ", name_list(pair), " is ", d[lost[1]], "."),
    x = if (length(lost) > 1) paste0("And ", length(lost) - 1, " more."),
    i = "Drop the rows with missing or infinite values before measuring distances."
  )
}

link_rows <- function(input, moments, method, sizes, metric) {
  euclidean <- metric == "euclidean"
  if (!euclidean && method %in% c("median", "centroid")) {
    fail(
      "argument", paste0("Linkage \"", method, "\" is defined only for Euclidean distances."),
      i = "Leave out `metric`, or use \"average\"."
    )
  }
  held <- held_clusters(input, method, metric)
  # Ward's means keep their digits if taken near 0. Other linkages use the values as they are,
  # except that a constant column might overflow in the unit of the rest.
  shift <- if (held < input$n && method == "ward.D2") {
    rounded_center(moments)
  } else {
    moments$center * (moments$sd == 0)
  }
  tree <- with_progress("Clustering", cpp_link_rows(
    input, shift, moments$scale, moments$unit, sizes, method, metric, held
  ))
  if (method == "ward.D" && metric != "correlation") warn_unsquared(method)
  tree
}

# Gigabytes of distances: the most to hold where that is only faster, and where it ends a large job.
quick_triangle <- 2
last_triangle <- 0.6

# How many clusters' distances to hold: those of all the rows, of the last few, or none.
held_clusters <- function(input, method, metric) {
  fitting <- function(size) floor(sqrt(min(size, most_gigabytes()) * 1e9 / 4))
  by_tree <- if (method == "single") {
    metric != "correlation"
  } else {
    method == "ward.D2" && metric == "euclidean"
  }
  if (by_tree) {
    # A k-d tree prunes little among many columns.
    wide <- all(input$p >= 64, metric == "euclidean", input$n <= fitting(quick_triangle))
    return(if (input$n <= 200 || wide) input$n else 0)
  }
  if (method %in% c("complete", "average") && input$n > fitting(quick_triangle)) {
    return(max(fitting(last_triangle), 1))
  }
  check_triangle(input$n, method)
  input$n
}

# A shift with few digits leaves whole numbers whole, and so leaves their ties exact.
rounded_center <- function(moments) {
  step <- 2^ceiling(log2(moments$sd) + 2)
  ifelse(step > 0, round(moments$center / step) * step, moments$center)
}

leaf_names <- function(input) {
  if (pads_rows(input)) input$row_names[-input$na.action] else input$row_names
}

leaf_labels <- function(input) {
  padded <- pads_rows(input) * (input$n + length(input$na.action))
  names <- row_identities(input$row_names, input$labels, padded)
  if (length(names) > 0) as.character(if (padded > 0) names[-input$na.action] else names)
}
