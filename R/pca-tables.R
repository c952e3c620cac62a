# A PCA's axes and tidy tables.

# The kept components whose variance is more than rounding error.
usable_components <- function(fit) min(ncol(fit$rotation), sum(fit$sdev > 1e-12 * fit$sdev[1]))

#' @export
axes_of.mv_pca <- function(fit, data) {
  pca_axes(fit, if (is.null(data)) fit else score_rows(fit, data, fit$rotation))
}

# `rows` has the scores `x`, and perhaps `row_squares`.
pca_axes <- function(fit, rows) {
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
  input <- read_new(fit, data, rownames(directions), nrow(directions), "data")
  names <- list(input$row_names, colnames(directions))
  center <- rep_len(known_center(fit) + 0, input$p)
  cpp_scores(latent_rows(input, fit$latent), center, known_scale(fit, input$p), directions, names)
}

pca_tables <- c(
  scores = "scores", u = "scores", samples = "scores", x = "scores", rotation = "rotation",
  v = "rotation", loadings = "rotation", variables = "rotation", eigenvalues = "eigenvalues",
  d = "eigenvalues", pcs = "eigenvalues", correlations = "correlations"
)

#' @rdname mv_tidy
#' @method tidy mv_pca
#' @rawNamespace S3method(generics::tidy, mv_pca)
tidy.mv_pca <- function(x, matrix = "scores", ...) {
  check_no_dots(...)
  x <- as_mv_pca(x, "x")
  share <- variance_share(x)
  as_tidy(switch(pca_tables[[check_choice(matrix, names(pca_tables), "matrix")]],
    scores = c(long_form(predict(x), "row", "PC"), list(value = by_row(x$x))),
    rotation = c(long_form(x$rotation, "column", "PC"), list(value = by_row(x$rotation))),
    eigenvalues = list(
      PC = seq_along(share) + 0, std.dev = x$sdev, percent = round(share, 5),
      cumulative = round(cumsum(share), 5)
    ),
    correlations = {
      r <- by_row(variable_correlations(x))
      contribution <- 100 * by_row(x$rotation)^2
      c(
        long_form(x$rotation, "column", "PC"),
        list(correlation = r, cos2 = r^2, contribution = contribution)
      )
    }
  ))
}

#' @rdname mv_tidy
#' @method glance mv_pca
#' @rawNamespace S3method(generics::glance, mv_pca)
glance.mv_pca <- function(x, ...) {
  check_no_dots(...)
  x <- as_mv_pca(x, "x")
  k <- ncol(x$rotation)
  new_tidy(
    n.variables = nrow(x$rotation), n.components = k,
    total.variance = sum(variance_share(x)[seq_len(k)]), nobs = x$n.obs
  )
}

#' @rdname mv_tidy
#' @method augment mv_pca
#' @rawNamespace S3method(generics::augment, mv_pca)
augment.mv_pca <- function(x, data = NULL, newdata = NULL, ...) {
  check_no_dots(...)
  results <- function(rows) {
    scores <- predict(x, rows)
    score_results(scores, paste0(".fitted", colnames(scores)))
  }
  augmented(x, data, newdata, results, !is.null(x[["x"]]))
}
