#' Correspondence analysis
#'
#' Maps the rows and columns of a table of counts, so that rows with like profiles lie together. The
#' figures are those of FactoMineR's `CA()`, up to the sign of each axis. Rows and columns that are
#' wholly 0 are left out.
#'
#' The test of independence is Pearson's. If a fifth of the expected counts are under 5, or any is
#' under 1, it is referred to a scaled chi-square with the statistic's exact mean and variance given
#' the margins. There is no test for sampling weights, or for cells that are not whole numbers.
#'
#' @param x Two-way table, or a matrix or data frame of counts. Or two categorical columns, which
#'   are cross-tabulated: as a formula such as `~ a + b`, or a data frame, source or moments that
#'   has just those. Missing categories are treated as in [mv_mca()].
#' @param y Vector or `NULL`: with a vector as `x`, the second of the two columns.
#' @param weights,counts For two categorical columns, as in [mv_pca()].
#' @param supplementary Character vector: columns of a table of counts that take no part in the fit
#'   but are placed on its axes. For such rows, use [predict()][predict.mv_ca].
#' @inheritParams mv_famd
#' @return A list of class `c("mv_ca", "mv_pca", "prcomp")`: a PCA of the rows' profiles, in which
#'   `sdev^2` are the principal inertias and `x` the rows' principal coordinates. `categories` has
#'   the columns' `coord`, `contrib` and `cos2`, and `test` the `statistic`, `df` and `p.value`.
#'   `table` holds the cells.
#' @seealso [summary.mv_ca()]
#' @examples
#' fit <- mv_ca(margin.table(HairEyeColor, 1:2))
#' fit
#' mv_plot_biplot(fit)
#' mv_ca(~ cyl + gear, mtcars)
#' @export
mv_ca <- function(x, rank. = 5, ..., y = NULL, data = NULL, subset = NULL, na.action = NULL,
                  weights = NULL, counts = NULL, supplementary = NULL) {
  if (opens_with_formula_and_data()) {
    return(call_with_data())
  }
  check_no_dots(...)
  if (all(is.null(y), is.null(dim(x)), is.atomic(rank.), length(rank.) > 1)) {
    y <- rank.
    rank. <- 5
  }
  input <- read_counts(
    x, y, data, {{ subset }}, na.action, {{ weights }}, {{ counts }}, supplementary
  )
  fit <- ca_fit(input, kept_components(TRUE, NULL, rank.))
  if (length(supplementary) == 0) fit else with_extra_columns(fit, supplementary)
}

# A table of counts as it is given, or made from two categorical columns.
read_counts <- function(x, y, data, subset, na.action, weights, counts, supplementary) {
  if (!is.null(y)) x <- paired_vectors(x, y)
  formula <- formula_and_data(x, data)$formula
  crossed <- !is.null(y %||% formula) || !holds_counts(x, {{ weights }}, {{ counts }})
  named <- if (!is.null(y)) names(x) else if (!is.null(formula)) formula_columns_named(formula)
  input <- read_input(
    if (crossed) x else I(plain_table(x)), data, {{ subset }}, na.action, {{ weights }},
    counts = {{ counts }}, supplementary = supplementary, accepts = c("moments", "source"),
    mixed = if (crossed) mixed_plan(named, numbers = FALSE)
  )
  if (crossed) {
    if (!is.null(supplementary)) {
      fail("argument", "`supplementary` goes only with a table of counts.")
    }
    return(cross_tabulated(input))
  }
  if (!is.null(input$weights)) {
    fail("argument", "`weights` and `counts` go only with two categorical columns.")
  }
  input
}

paired_vectors <- function(x, y) {
  if (!is.atomic(x) || !is.atomic(y) || !is.null(dim(x)) || length(x) != length(y)) {
    fail("argument", "With `y`, `x` and `y` must be vectors of one length.")
  }
  list2DF(list(x = x, y = y))
}

formula_columns_named <- function(formula) {
  if (!has_dot(formula)) {
    vapply(as.list(attr(in_formula(terms(formula)), "variables"))[-1], deparse1, "")
  }
}

# A frame of counts has several numeric columns, besides any that hold weights.
holds_counts <- function(x, weights, counts) {
  if (!is.data.frame(x)) {
    return(is.numeric(x) || inherits(x, "Matrix"))
  }
  request <- list(weights = rlang::enquo(weights), counts = rlang::enquo(counts), left = "none")
  numbers <- names(Filter(function(column) is.numeric(column) && !holds_categories(column), x))
  length(setdiff(numbers, row_arguments(x, request)$columns)) > 1
}

plain_table <- function(x) {
  if (is.data.frame(x)) {
    return(x)
  }
  if (length(dim(x)) != 2) {
    fail(
      "argument", "`x` must be a two-way table.",
      x = paste0("It has ", count_of(max(length(dim(x)), 1), "dimension"), "."),
      i = "Keep two with `margin.table()`, or use `mv_mca(as.data.frame(x), counts = \"Freq\")`."
    )
  }
  x <- as.matrix(x)
  matrix(as.double(x), nrow(x), dimnames = dimnames(x))
}

# An input of the counts of two categorical columns.
cross_tabulated <- function(input) {
  moments <- level_moments(input)
  coding <- moments$coding
  if (length(coding) != 2) {
    fail(
      "argument", "Correspondence analysis needs a table of counts, or two categorical columns.",
      x = paste0("The categorical ones are ", name_list(names(coding)), "."),
      i = "Choose two, as in `~ a + b`, or use `mv_mca()`.", columns = names(coding)
    )
  }
  both <- function(x) outer(x[coding[[1]]], x[coding[[2]]])
  table <- moments$n * both(moments$center) +
    (moments$n - 1) * both(moments$sd) * moments$correlation[coding[[1]], coding[[2]]]
  table <- if (moments$plain) round(table) else table * (table > 1e-12 * moments$n)
  dimnames(table) <- lapply(coding, names)
  with_fields(read_columns(table), sampled = !moments$plain, crossed = names(coding))
}

# The cells, which must be counts or other amounts.
table_cells <- function(input) {
  cells <- input_values(input)
  if (!all(is.finite(cells))) fail_not_finite(input)
  negative <- column_names(input)[colSums(cells < 0) > 0]
  if (length(negative) > 0) {
    fail(
      "negative", "Correspondence analysis needs counts, which are not negative.",
      x = paste0("There are negative values in ", name_list(negative), "."), columns = negative
    )
  }
  cells
}

ca_fit <- function(input, keep) {
  cells <- table_cells(input)
  filled <- colSums(cells) > 0
  inform_empty_columns(column_names(input)[!filled])
  input <- with_fields(input, names = column_names(input), weights = rowSums(cells))
  input <- choose_columns(input, which(filled))
  input <- without_empty_rows(input)
  cells <- input_values(input)
  if (min(dim(cells)) < 2) {
    fail("too_few_rows", "The table needs 2 rows and 2 columns that are not wholly 0.")
  }
  check_no_margins(cells)
  total <- sum(cells)
  mass <- colSums(cells) / total
  if (max(abs(cells / input$weights - rep(mass, each = input$n))) < 1e-13) {
    fail(
      "constant", "Every row of the table has the same profile, so there is no map.",
      i = if (!is.null(input$crossed)) "If a column counts the rows, name it in `counts`."
    )
  }
  inform_codes_as_counts(cells, input)
  profiles <- with_fields(
    with_values(input, cells / input$weights),
    weights = input$weights * (input$n / total), is_frame = FALSE
  )
  fit <- suppressMessages(exact_pca(profiles, unname(mass), unname(sqrt(mass)), keep))
  dimensions <- min(dim(cells)) - 1
  sdev <- fit$sdev[seq_len(dimensions)] * sqrt(1 - 1 / input$n)
  k <- min(ncol(fit$rotation), sum(sdev > 1e-12 * sdev[1]))
  fit <- with_fields(
    fit,
    sdev = sdev, rotation = leading(fit$rotation, k), x = leading(fit$x, k), n.obs = total,
    column_sd = fit$column_sd * sqrt(1 - 1 / input$n), dimensions = dimensions,
    weights = unname(pad_rows(input$weights, input)), crossed = input$crossed,
    table = `rownames<-`(cells, leaf_names(input)),
    test = if (!input$sampled && all(cells == round(cells))) independence_test(cells, sum(sdev^2))
  )
  fit[c("plain", "probe", "prescaled")] <- NULL
  fit$categories <- list(
    variable = rep(input$crossed[2] %||% "column", input$p), level = input$names, share = mass,
    coord = pca_loadings(fit) / sqrt(mass), contrib = 100 * fit$rotation^2,
    cos2 = variable_correlations(fit)^2
  )
  structure(fit, class = c("mv_ca", class(fit)))
}

inform_codes_as_counts <- function(cells, input) {
  if (input$is_frame && ncol(cells) == 2 && length(unique(c(cells))) < nrow(cells) / 3) {
    inform("codes", paste0(
      "Analysed as counts: ", name_list(input$names), ". If they are codes, write a formula."
    ), input$names)
  }
}

# Rows of weight 0 join those that were dropped.
without_empty_rows <- function(input) {
  empty <- which(input$weights == 0)
  if (length(empty) == 0) {
    return(input)
  }
  inform("empty_rows", paste0("Dropped ", count_of(length(empty), "row"), " of zeros."))
  before <- input$na.action
  all <- seq_len(input$n + length(before))
  dropped <- sort(c(before, all[!all %in% before][empty]))
  kind <- oldClass(before) %||% "exclude"
  input <- keep_rows(input, seq_len(input$n)[-empty], kind == "omit")
  with_fields(input, na.action = structure(dropped, class = kind))
}

# A margin leaves the map as it is, but would halve the contributions and double the test's count.
check_no_margins <- function(cells) {
  is_margin <- function(x) nrow(x) > 2 && all(abs(2 * x[nrow(x), ] / colSums(x) - 1) < 1e-9)
  side <- c("row", "column")[c(is_margin(cells), is_margin(t(cells)))]
  if (length(side) > 0) {
    fail(
      "total_row", paste0("The last ", enumerate(side), " of the table holds the totals."),
      i = "Leave the totals out."
    )
  }
}

# The exact mean and variance are those of Haldane (1940), in the form of Dawson (1954).
independence_test <- function(cells, inertia) {
  n <- sum(cells)
  margins <- list(rowSums(cells), colSums(cells))
  size <- dim(cells)
  expected <- outer(margins[[1]], margins[[2]]) / n
  test <- list(statistic = n * inertia, df = prod(size - 1))
  test$sparse <- mean(expected < 5) > 0.2 || min(expected) < 1
  mean <- test$df
  variance <- 2 * mean
  if (test$sparse) {
    even <- (size - 1) * (n - size) / (n - 1)
    uneven <- (n * vapply(margins, function(x) sum(1 / x), 0) - size^2) / (n - 2)
    mean <- mean * n / (n - 1)
    variance <- 2 * n / (n - 3) * prod(even - uneven) + n^2 / (n - 1) * prod(uneven)
  }
  p <- if (isTRUE(variance > 1e-9 && n > 3)) {
    pchisq(2 * mean * test$statistic / variance, 2 * mean^2 / variance, lower.tail = FALSE)
  }
  c(test, list(p.value = p %||% 1))
}

with_extra_columns <- function(fit, names) {
  scored <- !is.na(fit$x[, 1])
  cells <- table_cells(keep_rows(read_columns(fit$labels[unique(names)]), which(scored)))
  means <- crossprod(cells, fit$x[scored, , drop = FALSE]) / colSums(cells)
  with_fields(fit, supplementary = list(categories = per_column(means, 1 / kept_sdev(fit))))
}

cat_ca_heading <- function(fit) {
  cat_wrapped(paste0(
    "Correspondence analysis of ", count_of(sum(!is.na(fit$x[, 1])), "row"), " by ",
    count_of(nrow(fit$rotation), "column"),
    if (!is.null(fit$crossed)) paste0(" (", paste(tick(fit$crossed), collapse = " by "), ")"),
    ", with a total of ", whole_number(fit$n.obs)
  ))
  test <- fit$test
  cat_wrapped(if (is.null(test)) {
    "There is no test of independence, since the cells are not counts of a simple sample."
  } else {
    paste0(
      "Test of independence: chi-square ", format(test$statistic, digits = 5), " on ", test$df,
      " df, p-value ", format.pval(test$p.value, 3),
      if (test$sparse) " (adjusted for small expected counts)"
    )
  })
}

#' @rdname summary.mv_famd
#' @export
predict.mv_ca <- function(object, newdata = NULL, ...) {
  check_no_dots(...)
  predict.mv_pca(object, if (!is.null(newdata)) row_profiles(checked_fit(object), newdata))
}

row_profiles <- function(fit, newdata) {
  if (is.matrix(newdata) && is.null(colnames(newdata))) {
    colnames(newdata) <- sprintf("V%d", seq_len(ncol(newdata)))
  }
  input <- read_new(NULL, newdata, rownames(fit$rotation))
  complete <- setdiff(seq_len(input$n), incomplete_rows(input))
  table_cells(keep_rows(input, complete))
  cells <- input_values(input)
  `rownames<-`(cells / rowSums(cells), input$row_names)
}
