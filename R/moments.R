#' Moments of data too large for memory
#'
#' Counts, means and co-moments are all that PCA, factor analysis, CCA and discriminant analysis
#' need, and those of two sets of rows merge exactly. `mv_moments()` makes them and `c()` merges
#' them. The fits take moments in place of data, and take a source directly too.
#'
#' \describe{
#'   \item{A data frame or matrix}{See [mv_input].}
#'   \item{Chunks}{A list of such tables, a result of `DBI::dbSendQuery()`, or a function that
#'     returns the next table at each call. Columns are matched by name. The function ends by
#'     returning `NULL`, or as `DBI::dbFetch()` does: 100 empty tables in a row count as the end.}
#'   \item{Arrow}{A dataset (Parquet or CSV), table, query or record batch reader, streamed a batch
#'     at a time. Parquet files that all have the dataset's flat columns take constant memory.
#'     Anything else goes through Arrow's scanner, which may read ahead.}
#'   \item{A lazy dplyr table}{SQLite, DuckDB, PostgreSQL, MariaDB, MySQL and Spark do the sums
#'     themselves, so that only the result travels. They read the table once for the means, and once
#'     for every 1,000 centred products, which is once for up to 42 columns. From any other engine
#'     the rows are fetched in chunks.}
#' }
#' A source gives the result that its collected table would. `NULL` and `NaN` count as `NA`, and
#' groups that differ in case stay apart whatever the engine's collation. If a table of more than 42
#' columns gives other rows from one query to the next, as a sample does, that is an error.
#'
#' A fit from moments has no scores; use `predict()`. Nor can it look at the rows again, so
#' components with a standard deviation under 1e-3 of the first have an error of up to 1e-7 of the
#' first, and a column counts as dependent when under 1e-6 of it is its own.
#'
#' @param source One of the above, or moments to choose columns from.
#' @param columns Character vector: the columns to use. The default is all that are numeric. A
#'   formula such as `~ a + b` or `group ~ .` works too, before or after the source.
#' @param by String: a column of groups, for [mv_lda()].
#' @param na.action Function: [na.omit()] to drop incomplete rows.
#' @param ... For `c()`, moments of the same columns. Otherwise it must be empty.
#' @param data The source, beside a formula.
#' @param subset Logical expression in the source's columns: the rows to use. R judges each row, so
#'   a lazy table's rows are then fetched; `dplyr::filter()` keeps the work in the engine.
#' @param weights,counts The name of a column of sampling weights, or of counts; see [mv_input].
#'   Fits from moments with sampling weights have no tests, which need the rows.
#' @param categories Flag: whether to count the categorical columns too, for [mv_famd()], [mv_mca()]
#'   and [mv_ca()]. Or a character vector, of numeric columns that are categories as well. An engine
#'   is asked for each column's levels, and then for a cross-table of every few columns. In chunks,
#'   a column must hold a category in the first chunk, or be named here.
#' @return A list of class `"mv_moments"` with `n`, `means` and `comoments`, the sums of centred
#'   products. With `by`, `groups` has the same for each group. With `weights` or `counts`, `n` is
#'   the total weight and `rows` the number of observations. With `categories`, the last columns
#'   are the levels' 0/1 indicators, and `indicators` has the `variable` and `level` of each.
#' @examples
#' moments <- c(mv_moments(mtcars[1:20, ]), mv_moments(mtcars[21:32, ]))
#' moments
#' mv_pca(moments, scale. = TRUE, rank. = 2)
#' mv_cca(moments, x = c("wt", "hp"), y = c("mpg", "qsec"))
#' mv_lda(mv_moments(split(iris, 1:3), by = "Species"))
#' @export
mv_moments <- function(source, columns = NULL, by = NULL, na.action = NULL, ..., data = NULL,
                       subset = NULL, weights = NULL, counts = NULL, categories = FALSE) {
  check_no_dots(...)
  if (is.null(data) && (inherits(source, "formula") || inherits(columns, "formula"))) {
    data <- columns
    columns <- NULL
  }
  given <- formula_and_data(source, data)
  formula <- given$formula
  request <- list(
    formula = formula, left = if (length(formula) == 3) "groups" else "none",
    na.action = na.action %||% if (!is.null(formula)) getOption("na.action"),
    subset = rlang::enquo(subset), weights = rlang::enquo(weights), counts = rlang::enquo(counts),
    dropped_by = "na.action",
    mixed = if (!isFALSE(categories)) mixed_plan(if (!isTRUE(categories)) categories %||% NA)
  )
  wanted <- columns_to_sum(request, columns, by)
  kind <- input_kind(given$x, NULL, NULL)
  check_request(kind, with_fields(request, na.action = na.action), c("moments", "source"), "source")
  source_sums(given$x, wanted, request)
}

columns_to_sum <- function(request, columns, by) {
  wanted <- wanted_names(request)
  if (!is.null(by)) wanted$by <- check_string(by, "by")
  if (!is.null(wanted$by) && !is.null(request$mixed)) {
    fail("argument", "Give groups or `categories`, not both.")
  }
  if (!is.null(columns)) {
    named <- is_names(columns) && length(columns) > 0 && !anyNA(columns)
    if (!named || !is.null(request$formula)) {
      fail_argument("columns", "column names", columns)
    }
    wanted$blocks$x <- setdiff(columns, by)
  }
  wanted
}

is_source <- function(x) is.function(x) || is_lazy(x) || is_arrow(x) || inherits(x, "DBIResult")

is_chunk_list <- function(x) {
  is.list(x) && !is.object(x) && all(vapply(x, function(x) is.null(x) || !is.null(dim(x)), NA))
}

#' What `mv_moments()` returns
#' @param source A source, a table, or such moments.
#' @param wanted List from `wanted_names()`.
#' @param request List with `subset`, `weights` and `na.action`, as `read_input()` makes it.
#' @noRd
source_sums <- function(source, wanted, request) {
  columns <- if (all(lengths(wanted$blocks) > 0)) unique(unlist(wanted$blocks, use.names = FALSE))
  if (inherits(source, "mv_moments")) {
    checked_fit(source)
    columns <- columns %||% setdiff(sums_variables(source), wanted$aside)
    need_columns(columns, sums_variables(source))
    return(chosen_sums(source, usable_variables(source, columns, request$mixed), wanted$by))
  }
  request <- with_fields(request, columns = columns, aside = wanted$aside, by = wanted$by)
  found <- (if (is_lazy(source)) lazy_sums else streamed_sums)(source, request)
  sums <- new_sums(found$groups, wanted$by %||% if (!is.null(request$folds)) "fold", found$values)
  if (is.null(sums$indicators)) sums else without_unique(sums, request$mixed$named)
}

# Moments hold squares, which halves the range of exponents.
moments_range <- "1e-153 to 1e150"

#' @param groups Named list of `n`, `means` and `comoments`.
#' @param by String or `NULL`.
#' @param values Vector or `NULL`: the groups as the source holds them, which sets their order.
#' @noRd
new_sums <- function(groups, by, values = NULL) {
  if (length(groups) == 0) fail("too_few_rows", "The source has no complete row.")
  if (!is.null(values)) groups <- groups[order(match(names(groups), levels(as_groups(values))))]
  all <- Reduce(merge_sums, groups)
  overflowed <- names(all$means)[!is.finite(diag(all$comoments))]
  if (length(overflowed) > 0) fail_range(overflowed, moments_range)
  fields <- list(
    by = by, groups = if (!is.null(by)) groups, by_values = values, format_version = format_version
  )
  structure(c(all, fields), class = "mv_moments")
}

# Chan, Golub and LeVeque (1979).
merge_sums <- function(a, b) {
  indicators <- if (!is.null(a$indicators)) merge_indicators(a$indicators, b$indicators)
  a <- with_indicators(a, indicators)
  b <- with_indicators(b, indicators)
  n <- a$n + b$n
  apart <- b$means - a$means
  merged <- list(
    n = n, means = a$means + apart * (b$n / n),
    comoments = a$comoments + b$comoments + tcrossprod(apart) * (a$n / n * b$n)
  )
  merged$indicators <- indicators
  if (!is.null(a$rows %||% b$rows)) {
    merged$rows <- (a$rows %||% a$n) + (b$rows %||% b$n)
    merged$sampled <- isTRUE(a$sampled) || isTRUE(b$sampled)
  }
  merged
}

merge_groups <- function(a, b) {
  known <- match(names(b), names(a))
  a[known[!is.na(known)]] <- Map(merge_sums, a[known[!is.na(known)]], b[!is.na(known)])
  c(a, b[is.na(known)])
}

# The distinct values of a column that came in two pieces.
merge_values <- function(a, b) {
  if (is.null(a) || is.null(b)) {
    return(a %||% b)
  }
  both <- if (is.factor(a) == is.factor(b)) c(a, b) else c(as.character(a), as.character(b))
  both[!duplicated(both)]
}

groups_of <- function(sums) {
  own <- intersect(c("n", "means", "comoments", "rows", "sampled", "indicators"), names(sums))
  sums$groups %||% list(all = unclass(sums)[own])
}

#' @export
checked_fit.mv_moments <- function(fit) {
  p <- length(fit$means)
  sound <- all(vapply(c(list(fit), fit$groups), holds_sums, NA, p))
  if (!sound || !(is.null(fit$indicators) || describes_levels(fit$indicators, p))) fail_damaged()
  fit
}

holds_sums <- function(part, p) {
  is.list(part) && all(
    is_number(part$n), is.double(part$means), !is.null(names(part$means)),
    is.double(part$comoments),
    identical(dim(part$comoments), c(p, p)), !anyNA(part$comoments)
  )
}

describes_levels <- function(levels, p) {
  is.list(levels) && is.character(levels$level) &&
    length(levels$variable) == length(levels$level) && length(levels$level) <= p
}

chosen_sums <- function(moments, columns, by) {
  checked_fit(moments)
  if (!is.null(by) && !identical(by, moments$by)) {
    fail(
      "argument", paste0("These moments were not made with `by = \"", by, "\"`."),
      x = paste0("Their `by` is ", describe_value(moments$by), "."),
      i = "Make them again from the source."
    )
  }
  need_columns(columns, sums_variables(moments))
  new_sums(lapply(groups_of(moments), chosen_part, columns), moments$by, moments$by_values)
}

chosen_part <- function(part, columns) {
  variables <- sums_variables(part)
  is_level <- variables %in% part$indicators$variable
  at <- order(is_level, match(variables, columns))
  at <- at[variables[at] %in% columns]
  if (identical(at, seq_along(variables))) {
    return(part)
  }
  levels <- at[is_level[at]] - sum(!is_level)
  part$indicators <- if (length(levels) > 0) lapply(part$indicators, `[`, levels)
  with_fields(part, means = part$means[at], comoments = part$comoments[at, at, drop = FALSE])
}

#' @rdname mv_moments
#' @export
c.mv_moments <- function(...) {
  parts <- list(...)
  first <- parts[[1]]
  groups <- lapply(parts, function(part) {
    check_class(part, "mv_moments", "moments", "...")
    need_columns(sums_variables(part), sums_variables(first))
    need_columns(unique(part$indicators$variable), first$indicators$variable %||% character())
    need_columns(unique(first$indicators$variable), part$indicators$variable %||% character())
    if (!identical(part$by, first$by)) {
      fail(
        "argument", "Moments merge only if made with the same `by`.",
        x = paste0("One has ", describe_value(first$by), ", another ", describe_value(part$by), ".")
      )
    }
    groups_of(chosen_sums(part, unique(sums_variables(first)), NULL))
  })
  new_sums(
    Reduce(merge_groups, groups), first$by, Reduce(merge_values, lapply(parts, `[[`, "by_values"))
  )
}

#' @export
print.mv_moments <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  moments <- sums_moments(x)
  cat_heading("Moments", length(unique(sums_variables(x))), list(n.obs = moments$n))
  if (!is.null(x$by)) {
    cat_wrapped(paste0("Groups of ", tick(x$by), ": ", name_list(names(x$groups)), "."))
  }
  cat("\n")
  shown <- x$means != 0 | names(x$means) %in% sums_variables(x)
  print_corner(cbind(mean = x$means, sd = moments$sd)[shown, , drop = FALSE], digits, "means")
  invisible(x)
}

# In the form that the fits use; `grouped` pools them within the groups, and `separate` keeps each
# one's part.
sums_moments <- function(sums, grouped = FALSE, separate = FALSE) {
  checked_fit(sums)
  names <- names(sums$means)
  each <- if (isTRUE(sums$sampled)) sums$rows / sums$n else 1
  n <- sums$rows %||% sums$n
  need_rows(list(n = n, names = names), 2)
  groups <- if (grouped) sums$groups
  comoments <- if (is.null(groups)) {
    sums$comoments
  } else {
    Reduce(`+`, lapply(groups, `[[`, "comoments"))
  }
  found <- cpp_covmat_moments(comoments * (each / (n - 1)))
  moments <- new_moments(
    n, names, unname(sums$means), found$sd, found$correlation,
    plain = !isTRUE(sums$sampled), indicators = sums$indicators
  )
  if (is.null(groups)) {
    return(moments)
  }
  if (separate) {
    inverse <- ifelse(diag(comoments) > 0, 1 / sqrt(diag(comoments)), 0)
    parts <- lapply(groups, function(group) per_column(group$comoments * inverse, inverse))
    moments$parts <- array(unlist(parts, use.names = FALSE), c(dim(comoments), length(groups)))
  }
  means <- do.call(rbind, unname(lapply(groups, `[[`, "means")))
  with_groups(moments, each * vapply(groups, `[[`, 0, "n"), unname(means))
}
