# A k-means fit's axes and tidy tables.

# Clusters are drawn on the principal components of what was clustered.
#' @export
axes_of.kmeans <- function(fit, data) {
  centers <- fit$centers
  cluster <- fit$cluster
  view <- fit$view
  if (!is.null(data)) {
    cluster <- predict.mv_kmeans(fit, data)
    input <- choose_rows(read_new(fit, data, colnames(centers), ncol(centers), "data"), na.exclude)
    view <- suppressMessages(
      exact_pca(
        for_metric(input, fit$metric), TRUE, fit$scale %||% FALSE, kept_components(rank. = 3)
      )
    )
  }
  if (is.null(view)) fail("no_scores", "The fit holds no view of its rows.", i = "Pass `data`.")
  axes <- axes_of(as_mv_pca(view), NULL)
  if (!is.null(fit$pca)) axes <- in_original_variables(axes, view, fit)
  c(axes, list(groups = cluster_factor(cluster, nrow(centers)), group_noun = "Cluster"))
}

# What a unit of each score adds to each standardised variable: the variables' regression on them.
score_slopes <- function(origin) {
  if (is_pca(origin)) {
    return(origin$rotation)
  }
  weights <- score_weights(origin, origin$score_method %||% "regression")
  loadings <- unclass_loadings(origin$loadings)
  common <- loadings %*% origin$Phi %*% crossprod(loadings, weights)
  covariances <- common + (origin$method != "pc") * origin$uniquenesses * weights
  covariances %*% pseudo_inverse(crossprod(weights, covariances))
}

# Those slopes for the scores that were clustered, or NULL if other columns were too.
clustered_slopes <- function(fit) {
  origin <- scored_fit(fit$pca)
  at <- match(colnames(fit$centers), score_names(origin))
  if (!anyNA(at)) score_slopes(origin)[, at, drop = FALSE]
}

# The axes of a view of scores, told by the variables behind those.
in_original_variables <- function(axes, view, fit) {
  slopes <- clustered_slopes(fit)
  if (is.null(slopes)) {
    return(axes)
  }
  origin <- scored_fit(fit$pca)
  sd <- variable_sd(origin)
  axes$arrows <- slopes %*% (view$rotation * (fit[["scale"]] %||% 1))
  axes$correlations <- per_column(axes$arrows, kept_sdev(view)) / ifelse(sd > 0, sd, NA)
  axes$share <- colSums((axes$correlations * sd)^2, na.rm = TRUE) / sum(sd^2)
  axes
}

# The centres in the units of the variables behind the scores, as far as those scores show them.
original_centers <- function(fit) {
  slopes <- if (!is.null(fit$pca)) clustered_slopes(fit)
  origin <- fit$pca
  if (!is.null(slopes) && !anyNA(origin$center) && !is.null(origin$center)) {
    back <- slopes * known_scale(origin, nrow(slopes))
    centers <- t(tcrossprod(back, fit$centers) + origin$center)
    levels <- seq_len(ncol(centers)) > ncol(centers) - length(origin$categories$level)
    centers[, levels] <- pmin(pmax(centers[, levels], 0), 1)
    manifest_values(`colnames<-`(centers, row_labels(slopes)), origin$latent)
  }
}

#' @rdname mv_tidy_groups
#' @method tidy mv_kmeans
#' @rawNamespace S3method(generics::tidy, mv_kmeans)
tidy.mv_kmeans <- function(x, ...) {
  check_no_dots(...)
  centers <- checked_fit(x)$centers
  as_tidy(c(
    matrix_columns(centers, colnames(centers) %||% paste0("x", seq_len(ncol(centers)))),
    list(size = x$size, withinss = x$withinss, cluster = factor(seq_along(x$size)))
  ))
}

#' @rdname mv_tidy_groups
#' @method glance mv_kmeans
#' @rawNamespace S3method(generics::glance, mv_kmeans)
glance.mv_kmeans <- function(x, ...) {
  check_no_dots(...)
  as_tidy(unclass(checked_fit(x))[c("totss", "tot.withinss", "betweenss", "iter")])
}

cluster_factor <- function(cluster, k) {
  structure(as.vector(cluster), levels = as.character(seq_len(k)), class = "factor")
}

#' @rdname mv_tidy_groups
#' @method augment mv_kmeans
#' @rawNamespace S3method(generics::augment, mv_kmeans)
augment.mv_kmeans <- function(x, data = NULL, newdata = NULL, ...) {
  check_no_dots(...)
  checked_fit(x)
  results <- function(rows) {
    located <- !is.null(rows) && is.null(newdata)
    cluster <- predict(x, if (!located) rows)
    list(
      columns = list(.cluster = cluster_factor(cluster, length(x$size))),
      row_names = names(cluster), keys = if (is.null(newdata)) cluster_keys(x, rows)
    )
  }
  augmented(x, data, newdata, results, numbered = FALSE)
}

# As `keys` in locate_rows().
cluster_keys <- function(fit, data) {
  view <- fit[["keys"]] %||% fit$view
  keys <- if (is.null(data) || is.null(view)) {
    view[["x"]]
  } else {
    project_new(
      fit, data, view$center, view$rotation / if (is.numeric(view$scale)) view$scale else 1
    )
  }
  if (is.null(keys) || inherits(fit, "mv_cut")) keys else cbind(keys, predict(fit, data))
}
