# What the plots and tables need from any fit, in one shape:
#   names, share   each axis's name and share of the variance
#   scores         rows x axes, or NULL
#   correlations   variables x axes
#   arrows         variables x axes: scores times arrows approximate the analysed data
#   noun           what an axis is called

#' @param fit A fit of any kind that has axes.
#' @param data Matrix, data frame or `NULL`: rows to score in place of the fit's own.
#' @noRd
fit_axes <- function(fit, data = NULL) {
  axes <- if (is_pca(fit)) {
    pca_axes(as_mv_pca(fit), data)
  } else if (inherits(fit, "factanal")) {
    fa_axes(as_mv_fa(fit), data)
  } else if (inherits(fit, "mv_cca")) {
    cca_axes(fit, data)
  } else if (inherits(fit, "mv_lda")) {
    lda_axes(fit, data)
  } else if (inherits(fit, "kmeans")) {
    kmeans_axes(fit, data)
  } else {
    fail_argument("fit", "a fit from loadstone, `prcomp()` or `factanal()`", fit)
  }
  axes$titles <- axes$titles %||% sprintf("%s (%s)", axes$names, percent(axes$share))
  if (!is.null(axes$correlations)) rownames(axes$correlations) <- row_labels(axes$correlations)
  axes$labels <- labels_of(fit, data)
  if (is.null(data)) axes$chosen <- unclass(fit)[intersect(c("subset", "na.action"), names(fit))]
  axes
}

labels_of <- function(fit, data) if (is.null(data)) fit$labels else if (is.data.frame(data)) data

# The kept components whose variance is more than rounding error.
usable_components <- function(fit) min(ncol(fit$rotation), sum(fit$sdev > 1e-12 * fit$sdev[1]))

pca_axes <- function(fit, data) {
  rows <- if (is.null(data)) fit else score_rows(fit, data, fit$rotation)
  complete <- keeps_all(fit)
  list(
    names = colnames(fit$rotation), share = variance_share(fit)[seq_len(ncol(fit$rotation))],
    scores = rows[["x"]], correlations = variable_correlations(fit), arrows = fit$rotation,
    noun = "component", arrow_noun = "Weight",
    row_squares = function() rows$row_squares %||% if (complete) rowSums(rows$x^2)
  )
}

# Scores on orthonormal `directions`, with each standardised row's sum of squares.
score_rows <- function(fit, data, directions) {
  table <- matching_table(data, rownames(directions), nrow(directions), fit$terms, "data")
  center <- known_center(fit)
  scale <- if (isFALSE(fit$scale)) 1 else fit$scale
  names <- list(table$row_names, colnames(directions))
  cpp_scores(table, rep_len(center + 0, table$p), rep_len(scale + 0, table$p), directions, names)
}

# factanal() forgets the means and spreads, so the data's own stand in.
with_standardisation <- function(fit, data) {
  if (is.null(fit$center)) {
    table <- matching_table(data, rownames(fit$loadings), nrow(fit$loadings), NULL, "data")
    moments <- table_moments(choose_rows(table, NULL, na.omit), correlation = FALSE)
    fit[c("center", "scale")] <- moments[c("center", "spread")]
  }
  fit
}

fa_axes <- function(fit, data) {
  list(
    names = colnames(fit$loadings), share = factor_variance(fit) / total_variance(fit),
    scores = if (is.null(data)) fit$scores else predict(with_standardisation(fit, data), data),
    correlations = factor_structure(fit), arrows = unclass_loadings(fit$loadings),
    pattern = unclass_loadings(fit$loadings) / variable_sd(fit), oblique = is_oblique(fit$Phi),
    noun = "factor", arrow_noun = "Loading"
  )
}

# Variables of both blocks are placed by their correlations with the x variates.
cca_axes <- function(fit, data) {
  details <- summary(fit)
  variates <- if (is.null(data)) list(x = fit$xscores, y = fit$yscores) else predict(fit, data)
  # With a ridge, cross-correlations are no multiple of these, so each block keeps its own.
  correlations <- rbind(details$structure$x, (details$cross %||% details$structure)$y)
  rownames(correlations) <- cca_variables(fit)
  share <- lapply(details$structure, function(r) colMeans(r^2, na.rm = TRUE))
  names <- names(details$cor)
  list(
    names = names, share = share$x, scores = variates$x, partners = variates$y, cor = fit$cor,
    titles = sprintf("%s of x (%s)", names, percent(share$x)),
    partner_titles = sprintf("%s of y (%s)", names, percent(share$y)),
    correlations = correlations, arrows = correlations, noun = "variate", arrow_noun = "Correlation"
  )
}

lda_axes <- function(fit, data) {
  check_lda(fit)
  found <- if (is.null(data)) list(x = fit$scores, class = fit$grouping) else predict(fit, data)
  share <- fit$svd^2 / sum(fit$svd^2)
  list(
    names = colnames(fit$scaling), share = share, scores = found$x,
    titles = sprintf("%s (%s of the separation)", colnames(fit$scaling), percent(share)),
    correlations = fit$structure, arrows = fit$structure, groups = found$class,
    group_noun = if (is.null(data)) "Group" else "Assigned to", noun = "discriminant",
    arrow_noun = "Correlation"
  )
}

# Clusters are drawn on the principal components of what was clustered.
kmeans_axes <- function(fit, data) {
  centers <- check_kmeans(fit)$centers
  cluster <- fit$cluster
  view <- fit$view
  if (!is.null(data)) {
    cluster <- predict.mv_kmeans(fit, data)
    table <- matching_table(
      through_pca(data, fit$pca), colnames(centers), ncol(centers), fit$terms, "data"
    )
    view <- mv_pca(choose_rows(table, NULL, na.exclude), rank. = 3)
  }
  if (is.null(view)) fail("no_scores", "The fit holds no view of its rows.", i = "Pass `data`.")
  axes <- pca_axes(as_mv_pca(view), NULL)
  if (!is.null(fit$pca)) {
    kept <- sum(variance_share(fit$pca)[seq_len(ncol(centers))])
    axes$share <- axes$share * kept
  }
  c(axes, list(groups = cluster_factor(cluster, nrow(centers)), group_noun = "Cluster"))
}

axes_scores <- function(axes) {
  axes$scores %||% fail(
    "no_scores", "The fit holds no scores.",
    i = "Pass the rows as `data`, or fit with `scores = \"regression\"` or `retx = TRUE`."
  )
}

#' @param chosen Numeric or character vector: positions or names of axes.
#' @param axes List from `fit_axes()`.
#' @param lengths Integer vector or `NULL`: how many there may be.
#' @noRd
check_axes <- function(chosen, axes, lengths = NULL, arg = "axes") {
  count <- length(axes$names)
  if (count < min(lengths %||% 1)) {
    fail(
      "argument", paste0("This plot needs 2 ", axes$noun, "s, and there is only 1."),
      i = "Try `mv_plot_loadings()` or `mv_plot_scores()`."
    )
  }
  found <- if (is.character(chosen)) match(chosen, axes$names) else chosen
  if (!is.numeric(found) || length(found) == 0 || !all(found %in% seq_len(count)) ||
    anyDuplicated(found) || !length(found) %in% (lengths %||% length(found))) {
    need <- paste0(
      paste(unique(lengths[c(1, length(lengths))]) %||% "some", collapse = " to "),
      " of the ", count_of(count, axes$noun)
    )
    fail_argument(arg, need, chosen)
  }
  as.integer(found)
}

is_date <- function(x) inherits(x, c("Date", "POSIXt"))

# Row names, or else a text label that tells every row apart.
row_identities <- function(names, labels, n) {
  identifies <- function(label) {
    !is_date(label) && !is.numeric(label) && !anyDuplicated(utils::head(label, 1000)) &&
      !anyDuplicated(label)
  }
  numbered <- is.null(names) || all(is_clean_number(utils::head(names)))
  label <- if (numbered) Find(identifies, labels)
  if (is.null(label)) names %||% seq_len(n) else as.character(label)
}
