#' Each fit's usual plot
#'
#' `ggplot2::autoplot()` draws a PCA's biplot, a factor analysis's loadings, a CCA's first pair
#' of variates, the scores of clusters and discriminants, a tree's dendrogram, a quadratic rule's
#' posteriors and a regression's held-out error. A PCA without
#' scores gets its correlation circle. Scripts written for ggfortify keep working: given one of its
#' arguments, such as `loadings = TRUE`, the call goes to ggfortify if that is loaded.
#'
#' @section Size and themes:
#' Every plot is a ggplot, and takes themes, facets and patchwork. Text follows the theme's size,
#' and a theme from [ggplot2::theme_set()] replaces ours in the plots that are made after it. Text
#' that does not fit when the plot is drawn shrinks to 5 points. Past that, titles wrap, names are
#' cut or thinned, and the numbers in cells go.
#'
#' @param object A fit.
#' @param ... Arguments of the `mv_plot_` function that draws it.
#' @return A ggplot.
#' @family plots
#' @examples
#' ggplot2::autoplot(mv_pca(iris, scale. = TRUE), colour = "Species")
#' @name mv_autoplot
NULL

meant_for_ggfortify <- function(plot, ...) {
  given <- ...names() %||% character(...length())
  isNamespaceLoaded("ggfortify") && !all(given %in% c("", names(formals(plot))))
}

#' @rdname mv_autoplot
#' @method autoplot mv_pca
#' @rawNamespace S3method(ggplot2::autoplot, mv_pca)
autoplot.mv_pca <- function(object, ...) {
  if (meant_for_ggfortify(mv_plot_biplot, ...)) {
    NextMethod()
  } else if (ncol(as_mv_pca(object, "object")$rotation) == 1) {
    mv_plot_loadings(object, ...)
  } else if (is.null(object[["x"]]) && !"data" %in% ...names()) {
    mv_plot_variables(object, ...)
  } else {
    mv_plot_biplot(object, ...)
  }
}

#' @rdname mv_autoplot
#' @method autoplot mv_fa
#' @rawNamespace S3method(ggplot2::autoplot, mv_fa)
autoplot.mv_fa <- function(object, ...) {
  if (meant_for_ggfortify(mv_plot_loadings, ...)) NextMethod() else mv_plot_loadings(object, ...)
}

#' @rdname mv_autoplot
#' @method autoplot mv_cca
#' @rawNamespace S3method(ggplot2::autoplot, mv_cca)
autoplot.mv_cca <- function(object, ...) mv_plot_scores(object, ...)

#' @rdname mv_autoplot
#' @method autoplot mv_kmeans
#' @rawNamespace S3method(ggplot2::autoplot, mv_kmeans)
autoplot.mv_kmeans <- function(object, ...) {
  if (meant_for_ggfortify(mv_plot_scores, ...)) NextMethod() else mv_plot_scores(object, ...)
}

#' @rdname mv_autoplot
#' @method autoplot mv_lda
#' @rawNamespace S3method(ggplot2::autoplot, mv_lda)
autoplot.mv_lda <- function(object, ...) mv_plot_scores(object, ...)

#' @rdname mv_autoplot
#' @method autoplot hclust
#' @rawNamespace S3method(ggplot2::autoplot, hclust)
autoplot.hclust <- function(object, ...) mv_plot_dendrogram(object, ...)

#' @export
plot.mv_fa <- function(x, ...) print(mv_plot_loadings(x, ...))

#' @export
plot.mv_cca <- function(x, ...) print(mv_plot_scores(x, ...))

#' @export
plot.mv_kmeans <- plot.mv_cca
