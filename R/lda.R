#' Linear discriminant analysis
#'
#' Finds the directions that best separate known groups, and a rule that assigns rows to them.
#' Stands in for `MASS::lda()`.
#'
#' Results do not depend on the columns' units. A column that is constant within groups is an error.
#' One that is a linear function of earlier columns within groups gets no weight, with a warning
#' that states the dependency. Each discriminant's largest standardised weight is positive.
#'
#' @param x Numeric matrix or data frame (see [mv_input]); a PCA, whose scores are used; or moments
#'   made with `by`, or a source that [mv_moments()] takes.
#' @param grouping Factor or vector with each row's group, or the name of a column of `x`.
#' @param prior Numeric vector of the groups' probabilities, in the order of the levels or named by
#'   them. The default is their shares of the rows.
#' @param tol Number: a column counts as dependent if less than this share of its spread within
#'   groups is its own, and a discriminant weaker than this share of the first is left out.
#' @param method String: `"moment"` divides the pooled sums of squares by n minus the number of
#'   groups, and `"mle"` by n.
#' @param CV Flag: whether to return, in place of a fit, each row's class and posterior under the
#'   rule fitted to all the other rows, with the priors held fixed. It has a closed form.
#' @param formula Formula such as `group ~ a + b`. Factors on the right become indicator columns.
#' @inheritParams mv_pca
#' @return A list of class `c("mv_lda", "lda")` with the fields of `MASS::lda()`: `prior`, `counts`,
#'   `means`, `scaling`, `lev`, `svd`, `N` and `call`. It adds each row's `scores` and `grouping`,
#'   and `structure`, the within-group correlations of the variables with the discriminants.
#'
#'   With `CV = TRUE`, a list of `class`, `posterior` and `confusion`.
#' @seealso [predict.mv_lda()] for posteriors and the confusion table.
#' @examples
#' fit <- mv_lda(Species ~ ., iris)
#' summary(fit)
#' mv_lda(iris[1:4], iris$Species, CV = TRUE)$confusion
#' @export
mv_lda <- function(x, ...) UseMethod("mv_lda")

#' @rdname mv_lda
#' @export
mv_lda.default <- function(x, grouping, prior = NULL, tol = 1e-10, method = c("moment", "mle"),
                           CV = FALSE, ..., subset = NULL, na.action = NULL, weights = NULL) {
  check_no_dots(...)
  if (missing(grouping)) grouping <- NULL
  mle <- check_choice(method, c("moment", "mle"), "method") == "mle"
  tol <- check_number(tol, "tol", 0, 0.5)
  input <- if (is_summary(x)) {
    check_no_rows(subset, weights, if (!isFALSE(CV)) CV)
    summarised_groups(x, grouping, na.action)
  } else {
    lda_input(x, grouping, subset, na.action, weights)
  }
  table <- input$table
  moments <- lda_moments(input)
  n <- sum(moments$sizes)
  prior <- check_prior(
    prior %||% (moments$sizes / n), levels(input$groups) %||% input$lev, input$lev
  )
  freedom <- n - if (mle) 0 else length(prior)
  between <- n * prior / (length(prior) - !mle)
  found <- cpp_discriminants(
    moments, freedom, between, tol, if (is_table(table)) table, input$groups
  )
  if (length(found$svd) == 0) check_within(moments, TRUE, table)
  within <- list(spread = moments$spread / sqrt(freedom))
  warn_dependent(found$relations, found$whitening, within, column_names(table))

  fit <- if (check_flag(CV, "CV")) {
    cross_validated(table, input, moments, found$whitening, freedom, prior)
  } else {
    new_lda(found, moments, within$spread, prior, tol, input)
  }
  fit$call <- generic_call(match.call(), "mv_lda")
  fit
}

#' @rdname mv_lda
#' @export
mv_lda.formula <- function(formula, data = NULL, ..., subset = NULL,
                           na.action = getOption("na.action"), weights = NULL) {
  if (length(formula) != 3) {
    fail("formula", "The formula must have two sides.", i = "Write it as `group ~ a + b`.")
  }
  if (is_summary(data)) {
    check_no_rows(substitute(subset), substitute(weights))
    by <- formula_names(formula[-3], data)
    return(mv_lda.default(mv_moments(data, formula_names(formula, data), by, na.action), ...))
  }
  data <- formula_data(data)
  model <- without_weights(formula, substitute(weights), data)
  table <- formula_columns(model, data, indicators = TRUE)
  fit <- mv_lda.default(
    table, formula_value(formula[[2]], data, formula), ...,
    subset = formula_value(substitute(subset), data, formula), na.action = na.action,
    weights = formula_weights(substitute(weights), data, formula)
  )
  fit$xlevels <- attr(table$terms, "xlevels") %||% list()
  fit$contrasts <- attr(table$terms, "contrasts")
  fit$call <- generic_call(match.call(), "mv_lda")
  fit
}

# The groups ride along as a last column while rows are chosen, so a missing group drops its row.
lda_input <- function(x, grouping, subset, na.action, weights) {
  pca <- if (is_pca(x)) as_mv_pca(x, "x")
  if (is.character(grouping) && length(grouping) == 1 && grouping %in% names(pca$labels %||% x)) {
    name <- grouping
    grouping <- (pca$labels %||% x)[[name]]
    if (is.null(pca)) x <- x[names(x) != name]
  }
  table <- as_block(if (is.null(pca)) x else predict(pca), "x")
  if (!is.null(pca)) {
    table$pca <- without_rows(pca)
    table["labels"] <- list(pca$labels)
    weights <- weights %||% pca$weights
    if (pads_rows(pca)) na.action <- na.action %||% na.exclude
    grouping <- grouping[fitted_positions(pca, length(grouping), table$n)]
  }
  if (is.character(grouping) && length(grouping) == 1 && table$n > 1) {
    fail(
      "columns", "`grouping` names no column.",
      x = paste0("Not found: ", tick(grouping), "."),
      i = "Name a column of a data frame, or pass the groups as a vector.", columns = grouping
    )
  }
  if (!is.atomic(grouping) || length(grouping) != table$n) {
    fail_argument("grouping", paste("a vector of", count_of(table$n, "group label")), grouping)
  }
  groups <- as_groups(grouping)
  codes <- new_table(list(as.integer(groups)), table$height, "(grouping)", 1L)
  if (!is.null(weights)) table <- with_weights(table, weights)
  joined <- choose_rows(join_tables(table, codes), subset, na.action, table$weights)
  kept <- c("subset", "weights", "rows", "n", "row_names", "labels", "na.action")
  table[kept] <- joined[kept]
  if (!is.null(table$rows)) groups <- groups[table$rows]
  if (anyNA(groups)) fail_not_finite(joined, joined$p)
  present <- tabulate(groups, nlevels(groups)) > 0
  if (sum(present) < 2) {
    fail(
      "groups", "Discriminating needs rows from at least 2 groups.",
      x = if (any(present)) paste0("Every row is in ", tick(levels(groups)[present]), ".")
    )
  }
  if (!all(present)) {
    warn("empty_groups", paste0("No rows in: ", name_list(levels(groups)[!present]), "."))
  }
  list(
    table = table, groups = if (all(present)) groups else droplevels(groups), lev = levels(groups)
  )
}

# factor() turns numbers into text one by one, which would take longer than the fit.
as_groups <- function(x) {
  if (is.factor(x)) {
    blank <- is_blank(levels(x))
    return(if (any(blank)) factor(x, levels(x)[!blank]) else x)
  }
  if (inherits(x, c("Date", "POSIXt", "integer64"))) {
    return(factor(as.character(x), as.character(sort(unique(x)))))
  }
  if (is.object(x)) x <- replace(as.vector(unclass(x)), is.na(x), NA)
  values <- sort(unique(x))
  if (is.character(values)) values <- values[!is_blank(values)]
  structure(match(x, values), levels = make.unique(as.character(values)), class = "factor")
}

lda_moments <- function(input) {
  table <- input$table
  check_order(table$p)
  count <- length(levels(input$groups) %||% input$lev)
  need_rows(
    table, table$p + count, paste("Separating", count, "groups on", count_of(table$p, "column"))
  )
  moments <- input$moments %||% cpp_group_moments(table, input$groups, count)
  check_spreads(moments$spread, table)
  check_within(moments, moments$spread <= 1e-14 * sqrt(sum(moments$sizes)) * moments$center, table)
  moments
}

check_within <- function(moments, constant, table) {
  if (any(constant)) {
    names <- column_names(table)[constant]
    fail(
      "constant", "Every column must vary within the groups.",
      x = paste0("Constant within groups: ", name_list(names), "."),
      i = "Drop them. A column that restates the groups needs no rule.", columns = names
    )
  }
}

check_prior <- function(prior, present, lev = present) {
  given <- prior
  if (is.numeric(prior) && all(present %in% names(prior))) prior <- prior[present]
  if (is.numeric(prior) && length(prior) == length(lev) && length(lev) > length(present)) {
    prior <- prior[lev %in% present]
  }
  if (!is.numeric(prior) || length(prior) != length(present) || anyNA(prior) || any(prior < 0) ||
    abs(sum(given) - 1) > 1e-5 || sum(prior) == 0) {
    fail(
      "argument", paste("`prior` must be", length(present), "probabilities that sum to 1."),
      x = if (is.numeric(given)) {
        paste0("It has ", length(given), ", which sum to ", signif(sum(given), 6), ".")
      }
    )
  }
  setNames(as.double(prior / sum(prior)), present)
}

new_lda <- function(found, moments, within_sd, prior, tol, input) {
  table <- input$table
  if (found$svd[1] < 1e-12) {
    fail("groups", "The groups have the same means, so nothing separates them.")
  }
  k <- sum(found$svd > max(tol, 1e-13) * found$svd[1])
  scaling <- leading(found$scaling, k)
  dimnames(scaling) <- list(table$names, paste0("LD", seq_len(k)))
  dimnames(moments$means) <- list(names(prior), table$names)
  fit <- list(
    prior = prior, counts = setNames(as_counts(moments$sizes), names(prior)), means = moments$means,
    scaling = scaling, lev = input$lev, svd = found$svd[seq_len(k)],
    N = as_counts(sum(moments$sizes)), call = NA,
    structure = moments$correlation %*% (within_sd * scaling)
  )
  dimnames(fit$structure) <- dimnames(scaling)
  if (!is.null(input$groups)) {
    fit$scores <- project_table(table, drop(prior %*% moments$means), scaling)
    fit$grouping <- unname(pad_rows(input$groups, table))
  }
  fit$pca <- table$pca
  fit <- c(fit, table_fields(table))
  class(fit) <- c("mv_lda", "lda")
  fit
}

cross_validated <- function(table, input, moments, whitening, freedom, prior) {
  if (any(table$weights %% 1 != 0)) {
    fail(
      "argument", "With `CV = TRUE`, `weights` must be counts.",
      x = "Some are not whole numbers, and one observation is left out at a time."
    )
  }
  names <- list(used_row_names(table), names(prior))
  found <- cpp_leave_one_out(table, input$groups, moments, whitening, freedom, prior, names)
  class <- group_factor(found$class, names(prior), input$lev)
  result <- list(
    class = unname(pad_rows(class, table)), posterior = pad_rows(found$posterior, table),
    confusion = confusion_table(input$groups, class, input$lev, table$weights)
  )
  result$na.action <- table$na.action
  result
}

group_factor <- function(codes, present, lev) {
  if (length(present) < length(lev)) codes <- match(present, lev)[codes]
  structure(codes, levels = lev, class = "factor")
}

confusion_table <- function(actual, predicted, lev, weights = NULL) {
  cells <- match(levels(actual), lev)[actual] + length(lev) * (as.integer(predicted) - 1L)
  counts <- tabulate(cells, length(lev)^2)
  if (!is.null(weights)) counts[counts > 0] <- rowsum(weights[!is.na(cells)], cells[!is.na(cells)])
  as.table(matrix(counts, length(lev), dimnames = list(actual = lev, predicted = lev)))
}
