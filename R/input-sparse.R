# Sparse matrices, which are never made dense.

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

read_sparse <- function(x, request) {
  x <- as_compressed(x)
  input <- new_input(NULL, nrow(x), ncol(x), colnames(x), rownames(x))
  if (input$p == 0) fail_no_numbers(NULL, "x")
  input <- choose_subset(input, row_arguments(NULL, request)$subset)
  with_fields(input, sparse = if (is.null(input$rows)) x else x[input$rows, , drop = FALSE])
}

sparse_scores <- function(x, center, weights, prescaled) {
  x <- as_compressed(x)
  all <- new_input(NULL, nrow(x), ncol(x), colnames(x))
  chosen <- matching_columns(all, rownames(weights), nrow(weights), "newdata")
  if (!identical(chosen$columns %||% seq_len(ncol(x)), seq_len(ncol(x)))) {
    x <- x[, chosen$columns, drop = FALSE]
  }
  check_sparse_finite(x, column_names(chosen))
  if (!is.null(prescaled)) {
    some <- as.matrix(x[spaced(nrow(x), 20), , drop = FALSE])
    check_same_scale(read_columns(some, quiet = TRUE), prescaled, "newdata")
  }
  cpp_sparse_project(x, center, weights, list(rownames(x), colnames(weights)))
}
