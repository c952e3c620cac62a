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
#' From data, single linkage and Euclidean Ward need memory in proportion to the rows. All else
#' holds 4 n^2 bytes of distances, and is refused past the limit in [mv_limits].
#'
#' @section Ties:
#' A cluster is numbered by its first row. Of equally near clusters it takes the lowest numbered as
#' its neighbour, and clusters merge when they are each other's neighbours. Identical rows join at
#' height 0. Every merge is of a closest pair, and the result is the same for any number of threads;
#' but where ties allow several trees, it need not be the one that `hclust()` gives.
#'
#' @param x A `dist` object; a numeric matrix, data frame or one-sided formula (see [mv_input]); or
#'   a PCA, whose scores are clustered. Columns are not scaled.
#' @param method String: `"complete"`, `"ward"`, `"ward.D2"`, `"ward.D"`, `"single"`, `"average"`,
#'   `"mcquitty"`, `"median"` or `"centroid"`.
#' @param members Numeric vector or `NULL`: the number of observations that each row stands for.
#'   For a weighted PCA the default is its weights. The tree is that of the repeated rows, except
#'   for `"ward.D"` and Manhattan Ward, which take the distances as between clusters of that size.
#' @param metric String: `"euclidean"` or `"manhattan"`, for data.
#' @param d The name that `hclust()` has for `x`.
#' @inheritParams mv_cor
#' @return A list of class `"hclust"`. Its leaves are the rows used, so rows dropped for missing
#'   values are only listed in `na.action`.
#' @seealso [mv_plot_dendrogram()], [mv_choose_k()], [cutree()]
#' @examples
#' crime <- scale(mv_example("us_crime"))
#' tree <- mv_hclust(crime, "ward")
#' table(cutree(tree, 6))
#' mv_hclust(dist(crime), "average")
#' @export
mv_hclust <- function(x = d, method = "complete", members = NULL, metric = "euclidean", data = NULL,
                      na.action = NULL, d = NULL) {
  method <- check_linkage(method)
  tree <- if (inherits(x, "dist")) {
    if (!missing(metric)) {
      fail("argument", "`metric` is for data; a `dist` already has one.", i = "Leave it out.")
    }
    link_distances(x, method, members)
  } else {
    check_not_distances(x)
    link_table(scores_or_table(x, data, na.action), method, members, check_metric(metric))
  }
  result <- c(
    tree[1:3],
    list(labels = tree$labels, method = method, call = match.call(), dist.method = tree$metric)
  )
  result$na.action <- tree$na.action
  class(result) <- "hclust"
  result
}

linkages <- c(
  "ward.D", "ward.D2", "single", "complete", "average", "mcquitty", "median", "centroid"
)

check_linkage <- function(method, others = NULL) {
  method <- check_choice(method, c(others, linkages, "ward"), "method")
  if (method == "ward") "ward.D2" else method
}

check_metric <- function(metric) check_choice(metric, c("euclidean", "manhattan"), "metric")

check_members <- function(members, n) {
  if (is.null(members)) {
    return(rep(1, n))
  }
  if (!is.numeric(members) || length(members) != n || !all(is.finite(members) & members > 0)) {
    fail_argument("members", count_of(n, "positive number"), members)
  }
  as.double(members)
}

check_not_distances <- function(x) {
  square <- is.matrix(x) && is.numeric(x) && nrow(x) == ncol(x) && nrow(x) > 2
  if (square && isTRUE(all(diag(x) == 0) && any(x != 0)) && isSymmetric(unname(x))) {
    fail(
      "argument", "`x` looks like a matrix of distances, not of data.",
      i = "Pass `as.dist(x)`; or `as.data.frame(x)` if it is data."
    )
  }
}

check_triangle <- function(n, method) {
  if (n < 2e3) {
    return()
  }
  limit <- check_number(getOption("loadstone.max_gb", 8), "options(loadstone.max_gb)", 0)
  needed <- 4 * n * (n - 1) / 1e9
  if (needed > limit) {
    fail(
      "limit",
      sprintf(
        "Linkage \"%s\" on %s needs %.3g GB for the distances.", method, count_of(n, "row"), needed
      ),
      x = paste("The limit is", limit, "GB."),
      i = "From data, \"ward\" and \"single\" need none. Or raise `options(loadstone.max_gb)`."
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
  rows <- unique(round(seq(1, n, length.out = 30)))
  i <- rep(rows, each = length(rows))
  j <- rep(rows, length(rows))
  low <- pmin(i, j)
  some <- matrix(
    (i != j) * d[pmax(n * (low - 1) - low * (low - 1) / 2 + abs(i - j), 1)], length(rows)
  )
  broken <- function(k) any(some > (1 + 1e-9) * outer(some[, k], some[, k], "+"))
  n > 2 && !any(vapply(seq_along(rows), broken, NA))
}

link_distances <- function(d, method, members) {
  n <- attr(d, "Size")
  if (!is.numeric(d) || !is_number(n) || length(d) != n * (n - 1) / 2) {
    fail(
      "argument", "The `dist` object is damaged: its length does not fit its size.",
      i = "Make it again with `dist()` or `as.dist()`."
    )
  }
  if (n < 2) {
    fail("too_few_rows", "Clustering needs at least 2 rows.", x = paste0("`x` has ", n, "."))
  }
  check_triangle(n, method)
  if (!is.double(d)) storage.mode(d) <- "double"
  members <- check_members(members, n)
  tree <- with_progress("Clustering", cpp_link_distances(d, members, match(method, linkages)))
  if (is.null(tree)) fail_distances(d, n)
  if (method %in% c("ward.D", "median", "centroid") && looks_unsquared(d, n)) warn_unsquared(method)
  c(tree, list(labels = attr(d, "Labels"), metric = attr(d, "method")))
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

link_table <- function(table, method, members, metric) {
  manhattan <- metric == "manhattan"
  if (manhattan && method %in% c("median", "centroid")) {
    fail(
      "argument", paste0("Linkage \"", method, "\" is defined only for Euclidean distances."),
      i = "Leave out `metric`, or use \"average\"."
    )
  }
  all_pairs <- table$n <= 200 || !(method == "single" || (method == "ward.D2" && !manhattan))
  if (all_pairs) check_triangle(table$n, method)
  moments <- table_moments(table, correlation = FALSE)
  members <- members %||% table$weights
  if (length(members) > table$n && !is.null(table$rows)) members <- members[table$rows]
  if (!is.null(members) && method == "ward.D2" && !manhattan) all_pairs <- FALSE
  members <- check_members(members, table$n)
  # Ward's means keep their digits if taken near 0. Other linkages use the values as they are,
  # except that a constant column might overflow in the unit of the rest.
  shift <- if (!all_pairs && method == "ward.D2") {
    round_to_spread(moments)
  } else {
    moments$center * (moments$spread == 0)
  }
  tree <- with_progress("Clustering", cpp_link_rows(
    table, shift, max(moments$spread), members, match(method, linkages), manhattan, all_pairs
  ))
  if (method == "ward.D") warn_unsquared(method)
  c(tree, list(labels = leaf_labels(table), metric = metric, na.action = table$na.action))
}

# A shift with few digits leaves whole numbers whole, and so leaves their ties exact.
round_to_spread <- function(moments) {
  step <- 2^ceiling(log2(moments$spread) + 2)
  ifelse(step > 0, round(moments$center / step) * step, moments$center)
}

leaf_labels <- function(table) {
  if (is.null(table$labels) && !pads_rows(table)) {
    return(table$row_names)
  }
  names <- row_identities(table$row_names, table$labels, table$height * pads_rows(table))
  if (length(names) > 0) as.character(if (pads_rows(table)) names[-table$na.action] else names)
}
