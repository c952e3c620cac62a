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
#'   \item{FAMD, MCA and CA}{As a PCA, with three more tables of `coordinate`, `cos2` and
#'     `contribution`: `"rows"`, `"categories"` and, but for a CA, `"variables"`.}
#'   \item{Factors}{`tidy()` gives `variable`, `uniqueness`, `fl1` and so on. `augment()` adds
#'     `.fs1` and so on.}
#'   \item{CCA}{`tidy()` gives `block`, `column`, `CV`, `weight` and `correlation`. `augment()` adds
#'     `.xCV1`, `.yCV1` and so on.}
#' }
#'
#' @param x A fit.
#' @param matrix String: which table of a PCA. broom's other names for them work too.
#' @param data Data frame or `NULL`: the data that was fitted, to put beside the results. It may
#'   have been sorted since, and keeps its order; [mv_input] says how its rows are recognised. The
#'   default is the fit's labels.
#' @param newdata Data frame or `NULL`: other rows to score.
#' @param ... Must be empty.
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

#' A fit's results beside the rows that they belong to
#' @param fit A fit, or a list with the fields of `fit_fields()`.
#' @param data,newdata Data frames, matrices or `NULL`.
#' @param results Function: from a table, or `NULL` for the fit's own rows, to a list of `columns`,
#'   their `row_names`, and `keys` as for `locate_rows()`.
#' @param has_own Flag: whether the fit holds results. If not, `data` is scored afresh.
#' @param numbered Flag: whether rows that have no names get their numbers, as in broom.
#' @noRd
augmented <- function(fit, data, newdata, results, has_own = TRUE, numbered = TRUE) {
  check_augmented(data, newdata)
  if (!has_own) newdata <- newdata %||% data
  found <- results(newdata)
  columns <- found$columns
  row_names <- found$row_names
  n <- length(columns[[1]])
  beside <- as.data.frame(newdata %||% data %||% fit$labels)
  if (is.null(newdata) && !is.null(data)) {
    keys <- function(data) if (is.null(data)) found$keys else results(data)$keys
    positions <- locate_rows(fit, data, row_names, n, keys)
    if (!identical(positions, seq_len(nrow(data)))) {
      order <- order(positions, na.last = NA)
      columns <- lapply(columns, function(column) column[order])
      row_names <- real_names(row_names, fit)[order] %||% row.names(beside)[positions[order]]
      beside <- beside[positions[order], , drop = FALSE]
    } else if (.row_names_info(beside) > 0) {
      row_names <- row.names(beside)
    }
  }
  if (numbered) row_names <- row_names %||% as.character(seq_len(n))
  beside <- as.list(beside)[!names(beside) %in% c(".rownames", names(columns))]
  as_tidy(c(if (!is.null(row_names)) list(.rownames = row_names), beside, columns))
}

check_augmented <- function(data, newdata) {
  given <- Filter(Negate(is.null), list(data = data, newdata = newdata))
  for (arg in names(given)) {
    table <- given[[arg]]
    if (!is.data.frame(table) && !is.matrix(table)) fail_argument(arg, "a data frame", table)
  }
  if (length(given) == 2) fail("argument", "Give `data` or `newdata`, not both.")
}

score_results <- function(scores, names) {
  list(columns = matrix_columns(scores, names), row_names = rownames(scores), keys = scores)
}

#' Clusters and discriminants as tidy tables
#'
#' \describe{
#'   \item{k-means}{`tidy()` gives the centres with `size`, `withinss` and `cluster`. `augment()`
#'     adds `.cluster`.}
#'   \item{Trees}{`tidy()` gives each `step`, what it joined (`left` and `right`, coded as in
#'     `merge`) and its `height`. `augment()` adds `.cluster` for a cut into `k`.}
#'   \item{Discriminants}{`tidy()` gives `column`, `LD`, `weight` and `correlation`. `augment()`
#'     adds `.class`, a `.posterior_` column for each group, and `.fittedLD1` and so on. For a
#'     quadratic rule `tidy()` gives each `group`'s `mean` and `sd` of each `column`, and there are
#'     no scores.}
#' }
#'
#' @inheritParams mv_tidy
#' @param k Whole number: the clusters to cut a tree into.
#' @inherit mv_tidy return
#' @examples
#' set.seed(1)
#' generics::tidy(mv_kmeans(iris[1:4], 3))
#' generics::augment(mv_hclust(USArrests, "ward"), USArrests, k = 3)
#' generics::glance(mv_lda(Species ~ ., iris))
#' @name mv_tidy_groups
NULL
