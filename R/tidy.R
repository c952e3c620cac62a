#' Fits as tidy tables
#'
#' `tidy()`, `glance()` and `augment()` work on every fit, with the column names that broom uses.
#' Call them as `generics::tidy()` and so on, or attach broom.
#'
#' \describe{
#'   \item{PCA}{`tidy()` gives the table that `matrix` names: `"scores"` (`row`, `PC`, `value`),
#'     `"rotation"` (`column`, `PC`, `value`), `"eigenvalues"` (`PC`, `std.dev`, `percent`,
#'     `cumulative`) or `"correlations"` (`column`, `PC`, `correlation`, `cos2`, `contribution`).
#'     `augment()` adds `.fittedPC1` and so on.}
#'   \item{Factors}{`tidy()` gives `variable`, `uniqueness`, `fl1` and so on. `augment()` adds
#'     `.fs1` and so on.}
#'   \item{CCA}{`tidy()` gives `block`, `column`, `CV`, `weight` and `correlation`. `augment()` adds
#'     `.xCV1`, `.yCV1` and so on.}
#' }
#'
#' @param x A fit.
#' @param matrix String: which table of a PCA. broom's other names for them work too.
#' @param data Data frame or `NULL`: the data that was fitted, to put beside the results. If both
#'   it and the fit have row names, rows are matched by them. The default is the fit's labels.
#' @param newdata Data frame or `NULL`: other rows to score.
#' @param ... Not used.
#' @return A tibble, or a data frame if the package tibble is not installed.
#' @examples
#' fit <- mv_pca(iris, scale. = TRUE)
#' generics::tidy(fit, "eigenvalues")
#' generics::glance(fit)
#' generics::augment(fit, iris)
#' @name mv_tidy
NULL

# The methods are registered when generics loads, which R CMD check does not count as using it.
tidy_generic <- function() generics::tidy

new_tidy <- function(..., indices = NULL) as_tidy(c(list(...), indices))

as_tidy <- function(columns) {
  columns <- lapply(columns, function(column) if (is.null(dim(column))) unname(column) else column)
  frame <- structure(columns, row.names = .set_row_names(NROW(columns[[1]])), class = "data.frame")
  if (requireNamespace("tibble", quietly = TRUE)) tibble::new_tibble(frame) else frame
}

matrix_columns <- function(x, names = colnames(x)) {
  if (!is.matrix(x) || !is.double(x)) fail_damaged()
  setNames(cpp_matrix_columns(x), names)
}

# Row by row, as broom lays a matrix out.
long_form <- function(x, key, axis) {
  rows <- rownames(x) %||% seq_len(nrow(x))
  setNames(list(rep(rows, each = ncol(x)), rep(seq_len(ncol(x)) + 0, nrow(x))), c(key, axis))
}

by_row <- function(x) as.vector(t(x))

#' @param fit A fit.
#' @param added Named list of columns.
#' @param row_names Character vector or `NULL`: their row names.
#' @param data,newdata Data frames, matrices or `NULL`.
#' @param numbered Flag: whether rows that have no names get their numbers, as in broom.
#' @noRd
augmented <- function(fit, added, row_names, data, newdata, numbered = TRUE) {
  n <- length(added[[1]])
  beside <- newdata %||% data %||% fit$labels
  if (!is.null(beside)) beside <- as.data.frame(beside)
  if (is.null(newdata) && !is.null(data)) beside <- rows_beside(fit, beside, row_names, n)
  if (numbered) row_names <- row_names %||% as.character(seq_len(n))
  beside <- as.list(beside)[!names(beside) %in% c(".rownames", names(added))]
  as_tidy(c(if (!is.null(row_names)) list(.rownames = row_names), beside, added))
}

# The rows of `data` that were fitted, in the fit's order: by name if both sides have names.
rows_beside <- function(fit, data, row_names, n) {
  positions <- fitted_positions(fit, nrow(data), n)
  if (length(positions) != n) {
    fail(
      "rows", paste0("`data` has ", count_of(nrow(data), "row"), " and the fit has ", n, "."),
      i = "Pass other rows as `newdata`."
    )
  }
  if (!is.null(row_names) && .row_names_info(data) > 0) {
    by_name <- match(row_names, row.names(data))
    if (!anyNA(by_name) && !anyDuplicated(by_name)) positions <- by_name
  }
  if (identical(positions, seq_len(nrow(data)))) data else data[positions, , drop = FALSE]
}

#' @rdname mv_tidy
#' @method tidy mv_pca
#' @rawNamespace S3method(generics::tidy, mv_pca)
tidy.mv_pca <- function(x, matrix = "scores", ...) {
  x <- as_mv_pca(x, "x")
  tables <- c(
    scores = "scores", u = "scores", samples = "scores", x = "scores", rotation = "rotation",
    v = "rotation", loadings = "rotation", variables = "rotation", eigenvalues = "eigenvalues",
    d = "eigenvalues", pcs = "eigenvalues", correlations = "correlations"
  )
  share <- variance_share(x)
  as_tidy(switch(tables[[check_choice(matrix, names(tables), "matrix")]],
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
  x <- as_mv_pca(x, "x")
  k <- ncol(x$rotation)
  new_tidy(
    n.variables = nrow(x$rotation), n.components = k,
    total.variance = sum(variance_share(x)[seq_len(k)]), nobs = x$n.obs
  )
}

# A fit without scores can still score the data that it is given.
rows_to_score <- function(own, data, newdata) newdata %||% if (is.null(own)) data

#' @rdname mv_tidy
#' @method augment mv_pca
#' @rawNamespace S3method(generics::augment, mv_pca)
augment.mv_pca <- function(x, data = NULL, newdata = NULL, ...) {
  scores <- predict(x, rows_to_score(x[["x"]], data, newdata))
  added <- matrix_columns(scores, paste0(".fitted", colnames(scores)))
  augmented(x, added, rownames(scores), data, rows_to_score(x[["x"]], data, newdata))
}

#' @rdname mv_tidy
#' @method tidy mv_fa
#' @rawNamespace S3method(generics::tidy, mv_fa)
tidy.mv_fa <- function(x, ...) {
  loadings <- unclass_loadings(as_mv_fa(x, "x")$loadings)
  as_tidy(c(
    list(variable = row_labels(loadings), uniqueness = x$uniquenesses),
    matrix_columns(loadings, paste0("fl", seq_len(ncol(loadings))))
  ))
}

#' @rdname mv_tidy
#' @method glance mv_fa
#' @rawNamespace S3method(generics::glance, mv_fa)
glance.mv_fa <- function(x, ...) {
  x <- as_mv_fa(x, "x")
  new_tidy(
    n.factors = x$factors, total.variance = sum(factor_variance(x)) / total_variance(x),
    statistic = x$STATISTIC %||% NA_real_, p.value = x$PVAL %||% NA_real_, df = x$dof, n = x$n.obs,
    method = x$method, converged = x$converged, nobs = x$n.obs,
    indices = as.list(fit_indices(x)[c("rmsea", "tli", "cfi", "srmr", "BIC")])
  )
}

#' @rdname mv_tidy
#' @method augment mv_fa
#' @rawNamespace S3method(generics::augment, mv_fa)
augment.mv_fa <- function(x, data = NULL, newdata = NULL, ...) {
  scores <- predict(x, rows_to_score(x$scores, data, newdata))
  added <- matrix_columns(scores, paste0(".fs", seq_len(ncol(scores))))
  augmented(x, added, rownames(scores), data, rows_to_score(x$scores, data, newdata))
}

#' @rdname mv_tidy
#' @method tidy mv_cca
#' @rawNamespace S3method(generics::tidy, mv_cca)
tidy.mv_cca <- function(x, ...) {
  weights <- coef(x)
  both <- rbind(weights$x, weights$y)
  rownames(both) <- c(row_labels(weights$x, "x"), row_labels(weights$y, "y"))
  as_tidy(c(
    list(block = rep(c("x", "y"), lengths(weights))), long_form(both, "column", "CV"),
    list(weight = by_row(both), correlation = by_row(rbind(x$xstructure, x$ystructure)))
  ))
}

#' @rdname mv_tidy
#' @method glance mv_cca
#' @rawNamespace S3method(generics::glance, mv_cca)
glance.mv_cca <- function(x, ...) {
  wilks <- if (is.null(x$ridge)) prod(1 - x$cor^2) else NA_real_
  new_tidy(n.pairs = ncol(coef(x)$x), cor = x$cor[1], wilks = wilks, nobs = x$n.obs)
}

#' @rdname mv_tidy
#' @method augment mv_cca
#' @rawNamespace S3method(generics::augment, mv_cca)
augment.mv_cca <- function(x, data = NULL, newdata = NULL, ...) {
  variates <- Filter(Negate(is.null), predict(x, rows_to_score(x$xscores, data, newdata)))
  added <- lapply(names(variates), function(side) {
    matrix_columns(variates[[side]], paste0(".", side, colnames(variates[[side]])))
  })
  augmented(
    x, do.call(c, added), rownames(variates[[1]]), data, rows_to_score(x$xscores, data, newdata)
  )
}
