#' Cut a tree into clusters
#'
#' Stands in for [cutree()], with the same cluster numbers, and gives a fit that predicts, plots,
#' summarises and tidies as one from [mv_kmeans()] does.
#'
#' `predict()` gives a new row the nearest centre, in the tree's scaling. A tree's clusters need not
#' be round, so a fitted row can be nearer to the centre of another cluster than to its own.
#'
#' @param tree A tree from [mv_hclust()] or [hclust()].
#' @param k Whole number: how many clusters.
#' @param data Numeric matrix or data frame, or the fit whose scores were clustered: what the tree
#'   was made from. It may have been sorted since, unless the tree is of distances without names. It
#'   can be left out after `mv_hclust(x)`, where `x` is a plain name that still holds it.
#' @param ... Must be empty.
#' @param h Number: the height at which to cut, in place of `k`.
#' @return A list of class `c("mv_cut", "mv_kmeans", "kmeans")`, with the fields of [mv_kmeans()]
#'   and the tree's `linkage` and `metric`. `cluster` has a value for each leaf. Under a correlation
#'   distance the centres and sums of squares are of the standardised rows.
#' @seealso [mv_profile()], [predict.mv_kmeans()]
#' @examples
#' tree <- mv_hclust(USArrests, "ward", scale. = TRUE)
#' groups <- mv_cut(tree, 4)
#' groups
#' predict(groups, data.frame(Murder = 12, Assault = 250, UrbanPop = 60, Rape = 20))
#' @export
mv_cut <- function(tree, k = NULL, data = NULL, ..., h = NULL) {
  check_no_dots(...)
  check_tree(tree)
  n <- length(tree$order)
  if (is.null(k) == is.null(h)) fail("argument", "Give one of `k` and `h`.")
  if (!is.null(h) && is.unsorted(tree$height)) {
    fail("argument", "This tree's heights go down in places.", i = "Cut it by `k`.")
  }
  k <- check_count(k %||% (n - sum(tree$height <= check_number(h, "h"))), "k", 1, n)
  data <- data %||% named_in_call(tree$call, parent.frame())
  if (gives_scores(data)) data <- scores_frame(data, pca_of_tree(tree))
  if (length(dim(data)) != 2) fail_argument("data", "a data frame or a matrix", data)
  rows <- tree_rows(tree)
  positions <- locate_rows(rows, data, tree$labels, n, tree_keys(rows))
  variables <- rownames(rows$keys$rotation)
  input <- if (is.null(rows$keys)) {
    read_columns(data, "data", quiet = TRUE)
  } else {
    read_new(rows, data, variables, nrow(rows$keys$rotation), "data")
  }
  input <- located_input(input, positions, data)
  input <- with_fields(input, terms = rows$terms, pca = rows[["pca"]], weights = rows$sizes)
  metric <- if (isTRUE(tree$dist.method %in% metrics)) tree$dist.method else "euclidean"
  # Trees of formats 1 and 2 do not record their scale.
  scale. <- rows[["scale"]] %||% isTRUE(tree$call$scale.)
  if (is.null(rows$keys) && isFALSE(scale.)) scale. <- scaled_by_heights(tree, input)
  raw <- input
  input <- for_metric(input, metric)
  moments <- suppressMessages(cluster_moments(input, scale., input$p <= min(100, input$n)))
  fit <- new_kmeans(
    described_partition(input, moments, cut_tree(tree, k)$leaves, k), input, moments,
    !isFALSE(scale.)
  )
  if (metric == "correlation") {
    moments <- row_moments(raw, correlation = FALSE)
    fit <- with_fields(
      fit,
      keys = row_keys(raw, moments), probe = order_probe(raw), prescaled = prescaled(raw, moments)
    )
  }
  fit <- with_fields(fit, linkage = check_linkage(tree$method %||% "complete"), metric = metric)
  structure(fit, class = c("mv_cut", class(fit)))
}

# A tree of distances keeps no rows, but two leaves merge at their distance, or at its square. Gives
# whether the rows must be scaled for that to hold.
scaled_by_heights <- function(tree, input) {
  pairs <- which(tree$merge[, 1] < 0 & tree$merge[, 2] < 0)
  known <- isTRUE(
    tree$dist.method %in% c("euclidean", "manhattan", "maximum", "canberra", "binary")
  )
  if (!known || !is.null(input$weights)) {
    return(FALSE)
  }
  pairs <- pairs[spaced(length(pairs), 50)]
  values <- input_values(input)
  for (scaled in c(FALSE, TRUE)) {
    if (scaled) values <- scale(values)
    apart <- vapply(
      pairs, function(i) c(dist(values[-tree$merge[i, ], , drop = FALSE], tree$dist.method)), 0
    )
    if (any(vapply(1:2, function(power) isTRUE(all.equal(apart^power, tree$height[pairs])), NA))) {
      return(scaled)
    }
  }
  fail(
    "rows", "The distances in `data` are not those of the tree.",
    i = "Pass the rows and columns that it was made from, in their order."
  )
}

named_in_call <- function(call, caller) {
  name <- call[["data"]] %||% call[["x"]] %||% call[["d"]]
  found <- if (is.name(name)) get0(as.character(name), caller)
  if (is.data.frame(found) || is.matrix(found) || gives_scores(found)) {
    return(found)
  }
  fail("no_data", "A tree does not hold its rows.", i = "Pass what it was made from as `data`.")
}

pca_of_tree <- function(tree) attr(tree, "input")[["pca"]]

# A fit's scores beside its labels, for something that was made on the scores of `origin`.
scores_frame <- function(fit, origin) {
  fit <- scored_fit(fit, "data")
  same <- function(field) identical(fit[[field]], origin[[field]])
  if (!is.null(origin) && !(same("rotation") && same("loadings"))) {
    fail("argument", "`data` is not the fit whose scores were clustered.")
  }
  frame <- as.data.frame(predict(fit))
  frame[names(fit$labels)] <- fit$labels
  frame
}

# The input with only the rows at `positions`, in that order.
located_input <- function(input, positions, data) {
  if (is.data.frame(data)) {
    others <- Filter(function(x) is.atomic(x) && is.null(dim(x)), as.list(data))
    input$labels <- label_frame(others[!names(others) %in% input$names], input$height)
  }
  if (identical(positions, seq_len(input$n))) {
    return(input)
  }
  with_fields(
    keep_rows(input, positions, relabel = TRUE),
    subset = list(rows = positions, of = input$height)
  )
}

# As partition_rows(), for clusters that are given.
described_partition <- function(input, moments, cluster, k) {
  scale <- moments$scale * moments$unit
  sums <- cpp_group_sums(input, moments$center, scale, cluster, k, NULL)
  means <- sums$values / sums$sizes
  list(
    cluster = cluster, centers = t(t(means) * scale + moments$center), size = sums$sizes[, 1],
    withinss = pmax(rowSums(sums$squares - sums$values * means), 0) * moments$unit^2, passes = 0L
  )
}
