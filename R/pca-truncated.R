#' Truncated and sparse PCA
#'
#' `mv_pca(x, rank. = k, truncate = TRUE)` finds only the first `k` components, by a block Krylov
#' method that centres and scales inside its products. It pays when rows and columns both number
#' thousands. A sparse matrix always takes this route, and is never made dense.
#'
#' Iteration stops when each component's residual is under 1e-7 of its variance, which leaves the
#' variance right to about the square of that. The fit's `residual` is the largest, and `converged`
#' says whether it passed. A component whose standard deviation is under 1e-3 of the first has an
#' error of up to 1e-7 of the first; use the exact method for those. The start comes from a private
#' fixed seed.
#'
#' `sdev` has only `k` values, and `total_sd` is the root of the total variance, so all of
#' loadstone's tables and plots show true shares. Other packages would divide by `sum(sdev^2)`. The
#' class is therefore `c("mv_pca", "mv_truncated")`, without `"prcomp"`, and they refuse it.
#' [screeplot()] and [biplot()] work.
#'
#' @examples
#' set.seed(1)
#' x <- matrix(rnorm(500 * 300), 500) + rnorm(500)
#' summary(mv_pca(x, rank. = 2, truncate = TRUE))$importance
#' @name mv_truncated
NULL

is_sparse <- function(x) isS4(x) && inherits(x, "sparseMatrix")

# The core trusts the slots, so a damaged matrix must not reach it.
as_compressed <- function(x) {
  need_package("Matrix", "for sparse matrices")
  with_error_kind(
    "argument", "The sparse matrix is not valid.", methods::validObject(x, complete = TRUE)
  )
  if (inherits(x, "dgCMatrix")) {
    x
  } else {
    Reduce(methods::as, c("CsparseMatrix", "generalMatrix", "dMatrix"), x)
  }
}

truncated_input <- function(x, subset, na.action, weights, others) {
  if (any(lengths(others) > 0) || is_summary(x)) {
    fail(
      "argument", "A truncated PCA takes complete rows, and no `covmat`, `cor` or moments.",
      x = paste0(
        "It can't use this ",
        name_list(c(names(others)[lengths(others) > 0], if (is_summary(x)) "x")), "."
      )
    )
  }
  if (!is_sparse(x)) {
    return(as_table(x, subset, na.action, weights))
  }
  if (!is.null(subset) || !is.null(na.action) || !is.null(weights)) {
    fail(
      "argument", "A sparse matrix takes no `subset`, `na.action` or `weights`.",
      i = "Choose its rows first."
    )
  }
  x <- as_compressed(x)
  table <- new_table(NULL, nrow(x), colnames(x), ncol(x), rownames(x))
  table$sparse <- x
  table
}

check_sparse_finite <- function(x, names) {
  lost <- which(!is.finite(x@x))
  if (length(lost) > 0) {
    names <- names[unique(findInterval(lost - 1, x@p))]
    fail(
      if (anyNA(x@x)) "missing" else "infinite",
      "The sparse matrix has values that are not finite.",
      x = paste0("They are in ", name_list(names), "."), columns = names
    )
  }
}

sparse_moments <- function(table, center) {
  need_rows(table, 2)
  moments <- cpp_sparse_moments(table$sparse, center)
  if (!all(is.finite(moments$spread))) check_sparse_finite(table$sparse, column_names(table))
  if (!all(in_range(moments$spread))) fail_range(column_names(table)[!in_range(moments$spread)])
  c(moments, list(n = table$n, names = table$names))
}

truncated_pca <- function(table, center, scale., keep) {
  if (keep$rank == .Machine$integer.max || keep$tol >= 0) {
    fail("argument", "A truncated or sparse PCA needs `rank.`, and takes no `tol`.")
  }
  if (table$p == 0) fail_no_numbers(table, "x")
  k <- min(keep$rank, max(table$n, 1), table$p)
  if (k > 1000) {
    fail(
      "limit", "A truncated PCA finds at most 1,000 components.",
      x = paste0("`rank.` is ", keep$rank, ".")
    )
  }
  about <- check_center(center, "center", table)
  moments <- if (is.null(table$sparse)) {
    table_moments(table, about, FALSE)
  } else {
    sparse_moments(table, about)
  }
  scale <- pca_scale(scale., moments, table)
  names <- list(table$names, used_row_names(table), paste0("PC", seq_len(k)))
  found <- with_progress(
    "Components", cpp_truncated_pca(table$sparse %||% table, moments, scale, keep$scores, names)
  )
  if (!found$converged) {
    warn(
      "convergence", paste0("The components' residual is still ", signif(found$residual, 2), ".")
    )
  }
  column_sd <- moments$spread / scale
  fit <- new_pca(
    found, if (!isFALSE(center)) moments$center, if (!isFALSE(scale.)) scale, column_sd, moments$n,
    table
  )
  total_sd <- max(column_sd) * sqrt(sum((column_sd / max(column_sd))^2))
  c(fit, list(total_sd = total_sd, residual = found$residual, converged = found$converged))
}

sparse_scores <- function(x, center, weights) {
  x <- as_compressed(x)
  chosen <- matching_table(
    new_table(NULL, nrow(x), colnames(x), ncol(x)), rownames(weights), nrow(weights)
  )
  if (!is.null(chosen$columns)) x <- x[, chosen$columns, drop = FALSE]
  check_sparse_finite(x, column_names(chosen))
  cpp_sparse_project(x, center, weights, list(rownames(x), colnames(weights)))
}

#' @export
biplot.mv_truncated <- function(x, ...) biplot(structure(x, class = "prcomp"), ...)

#' @export
plot.mv_truncated <- function(x, main = deparse1(substitute(x)), ...) screeplot(x, main = main, ...)
