#' Moments of data too large for memory
#'
#' Counts, means and co-moments are all that PCA, factor analysis, CCA and discriminant analysis
#' need, and those of two sets of rows merge exactly. `mv_moments()` makes them and `c()` merges
#' them. The fits take moments in place of data, and take a source directly too.
#'
#' \describe{
#'   \item{A data frame or matrix}{See [mv_input].}
#'   \item{Chunks}{A list of such tables, or a function that returns the next one at each call and
#'     `NULL` at the end. Columns are matched by name.}
#'   \item{Arrow}{A dataset (Parquet or CSV), table, query or record batch reader, streamed a batch
#'     at a time. Parquet files take constant memory. Queries, CSV files and partition columns go
#'     through Arrow's scanner, which may read ahead.}
#'   \item{A lazy dplyr table}{Summed inside the engine, so that only the result travels. Tested on
#'     DuckDB, PostgreSQL and Spark. The table is read once for the means, and once for every 500
#'     centred products.}
#' }
#' `NULL` and `NaN` in an engine count as `NA`.
#'
#' A fit from moments has no scores; use `predict()`. Nor can it look at the rows again, so
#' components with a standard deviation under 1e-3 of the first have an error of up to 1e-7 of the
#' first, and a column counts as dependent when under 1e-6 of it is its own.
#'
#' @param source One of the above, or moments to choose columns from.
#' @param columns Character vector: the columns to use. The default is all that are numeric.
#' @param by String: a column of groups, for [mv_lda()].
#' @param na.action Function: [na.omit()] to drop incomplete rows.
#' @param ... Moments of the same columns.
#' @return A list of class `"mv_moments"` with `n`, `means` and `comoments`, the sums of centred
#'   products. With `by`, `groups` has the same for each group.
#' @examples
#' moments <- c(mv_moments(mtcars[1:20, ]), mv_moments(mtcars[21:32, ]))
#' moments
#' mv_pca(moments, scale. = TRUE, rank. = 2)
#' mv_cca(moments, x = c("wt", "hp"), y = c("mpg", "qsec"))
#' mv_lda(mv_moments(split(iris, 1:3), by = "Species"))
#' @export
mv_moments <- function(source, columns = NULL, by = NULL, na.action = NULL) {
  if (!is.null(columns) && (!is.character(columns) || length(columns) == 0 || anyNA(columns))) {
    fail_argument("columns", "column names", columns)
  }
  if (!is.null(by)) check_string(by, "by")
  columns <- if (!is.null(columns)) setdiff(columns, by)
  if (inherits(source, "mv_moments")) {
    return(chosen_moments(source, columns, by))
  }
  groups <- if (is_lazy(source)) {
    lazy_moments(source, columns, by, na.action)
  } else {
    streamed_moments(chunk_reader(source, columns, by), columns, by, na.action)
  }
  new_moments(groups, by)
}

is_summary <- function(x) {
  if (!is.object(x) || is.data.frame(x)) {
    return(is.function(x))
  }
  is.function(x) || inherits(x, "mv_moments") || is_lazy(x) || is_arrow(x)
}

# Moments hold squares, which halves the range of exponents.
moments_range <- "1e-153 to 1e150"

new_moments <- function(groups, by) {
  if (length(groups) == 0) fail("too_few_rows", "The source has no complete row.")
  all <- Reduce(merge_moments, groups)
  overflowed <- names(all$means)[!is.finite(diag(all$comoments))]
  if (length(overflowed) > 0) fail_range(overflowed, moments_range)
  fields <- list(by = by, groups = if (!is.null(by)) groups, format_version = format_version)
  structure(c(all, fields), class = "mv_moments")
}

# Chan, Golub and LeVeque (1979).
merge_moments <- function(a, b) {
  if (is.null(a)) {
    return(b)
  }
  n <- a$n + b$n
  apart <- b$means - a$means
  list(
    n = n, means = a$means + apart * (b$n / n),
    comoments = a$comoments + b$comoments + tcrossprod(apart) * (a$n / n * b$n)
  )
}

merge_groups <- function(a, b) {
  for (name in names(b)) a[[name]] <- merge_moments(a[[name]], b[[name]])
  a
}

groups_of <- function(moments) moments$groups %||% list(all = unclass(moments)[1:3])

chosen_moments <- function(moments, columns, by) {
  sound <- function(part) {
    is.list(part) && is_number(part$n) && is.double(part$means) && !is.null(names(part$means)) &&
      is.double(part$comoments) &&
      identical(dim(part$comoments), rep(length(moments$means), 2)) && !anyNA(part$comoments)
  }
  if (!sound(moments) || !all(vapply(moments$groups, sound, NA))) fail_damaged()
  if (!is.null(by) && !identical(by, moments$by)) {
    fail(
      "argument", paste0("These moments were not made with `by = \"", by, "\"`."),
      x = paste0("Their `by` is ", describe_value(moments$by), "."),
      i = "Make them again from the source."
    )
  }
  if (is.null(columns)) {
    return(moments)
  }
  need_columns(columns, names(moments$means))
  new_moments(lapply(groups_of(moments), function(part) {
    list(
      n = part$n, means = part$means[columns],
      comoments = part$comoments[columns, columns, drop = FALSE]
    )
  }), moments$by)
}

#' @rdname mv_moments
#' @export
c.mv_moments <- function(...) {
  parts <- list(...)
  first <- parts[[1]]
  groups <- lapply(parts, function(part) {
    check_fit(part, "mv_moments", "moments", "...")
    need_columns(names(part$means), names(first$means))
    if (!identical(part$by, first$by)) {
      fail(
        "argument", "Moments merge only if made with the same `by`.",
        x = paste0("One has ", describe_value(first$by), ", another ", describe_value(part$by), ".")
      )
    }
    groups_of(chosen_moments(part, names(first$means), NULL))
  })
  new_moments(Reduce(merge_groups, groups), first$by)
}

#' @export
print.mv_moments <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  moments <- pooled_moments(x)
  cat_heading("Moments", length(x$means), list(n.obs = x$n))
  if (!is.null(x$by)) {
    cat_wrapped(paste0("Groups of ", tick(x$by), ": ", name_list(names(x$groups)), "."))
  }
  cat("\n")
  print_corner(cbind(mean = x$means, sd = moments$spread), digits, "means")
  invisible(x)
}

# In the form that the fits use.
pooled_moments <- function(x) {
  x <- chosen_moments(x, NULL, NULL)
  names <- names(x$means)
  need_rows(list(n = x$n, names = names), 2)
  found <- cpp_covmat_moments(x$comoments / (x$n - 1))
  list(
    center = unname(x$means), spread = found$spread, correlation = found$correlation, n = x$n,
    names = names, is_correlation = FALSE
  )
}

# `given` holds the source and the blocks' names, in the order that the call left them in.
summarised_blocks <- function(given, na.action) {
  source <- Find(is_summary, given)
  blocks <- Filter(is.character, given)
  if (length(blocks) == 0) fail("argument", "With moments, `x` and `y` must be column names.")
  columns <- if (length(blocks) == 2) unique(unlist(blocks))
  moments <- mv_moments(source, columns, na.action = na.action)
  if (length(blocks) == 1) blocks <- list(setdiff(names(moments$means), blocks[[1]]), blocks[[1]])
  if (anyDuplicated(unlist(blocks)) || any(lengths(blocks) == 0)) {
    shared <- intersect(blocks[[1]], blocks[[2]])
    fail(
      "argument", "The two blocks must each name columns of their own.",
      x = if (length(shared) > 0) paste0("In both: ", name_list(shared), "."), columns = shared
    )
  }
  described <- lapply(blocks, function(names) list(names = names, p = length(names)))
  list(
    x = described[[1]], y = described[[2]],
    moments = pooled_moments(mv_moments(moments, unlist(blocks)))
  )
}

summarised_groups <- function(source, by, na.action) {
  moments <- mv_moments(source, by = by, na.action = na.action)
  groups <- moments$groups
  if (length(groups) < 2) {
    fail(
      "groups", "Discriminating needs moments made with `by`, of at least 2 groups.",
      x = paste0("These have ", count_of(length(groups), "group"), "."),
      i = "Name the column of groups, as in `mv_moments(source, by = \"group\")`."
    )
  }
  means <- do.call(rbind, lapply(groups, `[[`, "means"))
  within <- cpp_covmat_moments(Reduce(`+`, lapply(groups, `[[`, "comoments")))
  list(
    table = list(n = moments$n, p = ncol(means), names = colnames(means)), lev = names(groups),
    moments = list(
      sizes = unname(vapply(groups, `[[`, 0, "n")), means = means,
      center = apply(abs(means), 2, max), spread = within$spread, correlation = within$correlation
    )
  )
}

# A formula on a source can only choose columns.
formula_names <- function(formula, source) {
  available <- if (inherits(source, "mv_moments")) {
    c(names(source$means), source$by)
  } else {
    source_names(source)
  }
  template <- list2DF(setNames(rep(list(0), length(available)), available))
  labels <- lapply(attr(in_formula(terms(formula, data = template)), "term.labels"), str2lang)
  if (length(labels) == 0 || !all(vapply(labels, is.name, NA))) {
    fail(
      "formula", "On moments, a formula can only list columns.",
      i = "Transform them in the source."
    )
  }
  vapply(labels, as.character, "")
}

formula_moments <- function(formula, source, na.action) {
  check_one_sided(formula)
  mv_moments(source, formula_names(formula, source), na.action = na.action)
}
