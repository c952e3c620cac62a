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
#' @param grouping Factor or vector with each row's group, or the name of a column of `x`. A
#'   labelled column's groups take the names of its labels.
#' @param prior Numeric vector of the groups' probabilities, in the order of the levels or named by
#'   them. The default is their shares of the rows.
#' @param tol Number: a column counts as dependent if less than this share of its spread within
#'   groups is its own, and a discriminant weaker than this share of the first is left out.
#' @param method String: `"moment"` divides the pooled sums of squares by n minus the number of
#'   groups, and `"mle"` by n.
#' @param CV Flag: whether to return, in place of a fit, each row's class and posterior under the
#'   rule fitted to all the other rows, with the priors held fixed. It has a closed form. A row
#'   leaves with its whole sampling weight, but as one of its `counts`.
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
mv_lda <- function(x, ...) UseMethod("mv_lda", dispatched_on(x, ...))

#' @rdname mv_lda
#' @export
mv_lda.default <- function(x, grouping, prior = NULL, tol = 1e-10, method = c("moment", "mle"),
                           CV = FALSE, ..., data = NULL, subset = NULL, na.action = NULL,
                           weights = NULL, counts = NULL) {
  check_no_dots(...)
  mle <- check_choice(method, c("moment", "mle"), "method") == "mle"
  tol <- check_number(tol, "tol", 0, 0.5)
  CV <- check_flag(CV, "CV")
  input <- read_input(
    x, data, {{ subset }}, na.action, {{ weights }},
    counts = {{ counts }}, groups = if (!missing(grouping)) grouping,
    accepts = c("moments", "source", "scores"),
    left = "groups"
  )
  lev <- levels(input$groups) %||% names(input$moments$sizes)
  input <- with_present_groups(input)
  moments <- lda_moments(input)
  n <- moments$n
  prior <- check_prior(prior %||% (moments$sizes / n), names(moments$sizes), lev)
  freedom <- n - if (mle) 0 else length(prior)
  found <- cpp_discriminants(
    moments, freedom, n * prior / (length(prior) - !mle), tol, if (has_rows(input)) input,
    input$groups
  )
  if (length(found$svd) == 0) check_within(moments, TRUE)
  within <- list(sd = moments$sd * sqrt((n - 1) / freedom))
  warn_dependent(found$relations, found$whitening, within, moment_names(moments))

  fit <- if (CV) {
    cross_validated(input, moments, found$whitening, freedom, prior, lev)
  } else {
    new_lda(found, input, moments, within$sd, prior, tol, lev)
  }
  if (!CV) fit$held_out <- held_out_classes(input, moments, found$whitening, freedom, prior)
  fit$call <- generic_call(match.call(), "mv_lda")
  fit
}

#' @rdname mv_lda
#' @export
mv_lda.formula <- function(formula, data = NULL, ...) {
  fit <- mv_lda.default(formula, ..., data = data)
  fit$call <- generic_call(match.call(), "mv_lda", data)
  fit
}

with_present_groups <- function(input) {
  groups <- input$groups %||% factor()
  sizes <- input$moments$sizes %||% setNames(tabulate(groups, nlevels(groups)), levels(groups))
  if (length(sizes) == 0 && !isTRUE(input$n == 0)) {
    fail(
      "groups", "Discriminating needs groups.",
      i = "Give `grouping`. Moments must be made with `by`, as in `mv_moments(x, by = \"group\")`."
    )
  }
  if (sum(sizes > 0) < 2) {
    fail(
      "groups", "Discriminating needs rows from at least 2 groups.",
      x = if (any(sizes > 0)) paste0("Every row is in ", tick(names(sizes)[sizes > 0]), ".")
    )
  }
  if (any(sizes == 0)) {
    warn("empty_groups", paste0("No rows in: ", name_list(names(sizes)[sizes == 0]), "."))
    input$groups <- droplevels(input$groups)
  }
  input
}

lda_moments <- function(input) {
  check_order(input$p)
  count <- max(nlevels(input$groups), length(input$moments$sizes))
  need_rows(
    input, input$p + count, paste("Separating", count, "groups on", count_of(input$p, "column")),
    "Use a few components in their place, as in `mv_lda(mv_pca(x, rank. = 5), grouping)`."
  )
  moments <- input_moments(input)
  largest <- apply(abs(moments$means), 2, max)
  check_within(moments, moments$sd <= 1e-14 * largest)
  moments
}

check_within <- function(moments, constant) {
  if (any(constant)) {
    names <- moment_names(moments)[constant]
    fail(
      "constant", "Every column must vary within the groups.",
      x = paste0("Constant within groups: ", name_list(names), "."),
      i = "Drop them. A column that restates the groups needs no rule.", columns = names
    )
  }
}

check_prior <- function(prior, present, lev = present) {
  given <- prior
  if (is.numeric(prior) && !is.null(names(prior))) {
    prior <- prior[match_names(names(prior), present, "prior", "groups") %||% TRUE]
  }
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

new_lda <- function(found, input, moments, within_sd, prior, tol, lev) {
  if (found$svd[1] < 1e-12) {
    fail("groups", "The groups have the same means, so nothing separates them.")
  }
  k <- sum(found$svd > max(tol, 1e-13) * found$svd[1])
  scaling <- leading(found$scaling, k)
  dimnames(scaling) <- list(moments$names, paste0("LD", seq_len(k)))
  dimnames(moments$means) <- list(names(prior), moments$names)
  fit <- list(
    prior = prior, counts = setNames(as_counts(moments$sizes), names(prior)), means = moments$means,
    scaling = scaling, lev = lev, svd = found$svd[seq_len(k)],
    N = as_counts(sum(moments$sizes)), call = NA,
    structure = moments$correlation %*% (within_sd * scaling)
  )
  dimnames(fit$structure) <- dimnames(scaling)
  if (!is.null(input$groups)) {
    fit$scores <- project_rows(input, drop(prior %*% moments$means), scaling)
    fit$grouping <- unname(pad_rows(input$groups, input))
  }
  if (!is.null(input$terms)) {
    fit$xlevels <- attr(input$terms, "xlevels") %||% list()
    fit$contrasts <- attr(input$terms, "contrasts")
  }
  fit <- c(fit, fit_fields(input, moments))
  class(fit) <- c("mv_lda", "lda")
  fit
}

# A row leaves with its whole sampling weight, but as one of its counts.
leave_one_out <- function(input, moments, whitening, freedom, prior, row_names = NULL) {
  names <- list(row_names, names(prior))
  cpp_leave_one_out(
    input, input$groups, moments, whitening, freedom, prior, own_weights(input), names
  )
}

# These give an accuracy to a third of a point, and cost a large fit little.
most_held_out_rows <- 20000

# The `rows` of the results that summary() judges the rule by, and the `class` of each when left
# out.
held_out_classes <- function(input, moments, whitening, freedom, prior) {
  if (has_rows(input) && length(prior) <= most_confused_groups) {
    rows <- seq_len(input$n)
    if (input$n > most_held_out_rows) {
      rows <- sort(ceiling(input$n * cpp_uniforms(most_held_out_rows, 0)))
    }
    class <- leave_one_out(keep_rows(input, rows), moments, whitening, freedom, prior)$class
    list(rows = result_positions(input, rows), class = class)
  }
}

cross_validated <- function(input, moments, whitening, freedom, prior, lev) {
  if (!has_rows(input)) {
    fail("argument", "`CV = TRUE` needs rows, and only moments are known.", i = "Pass the rows.")
  }
  if (!posteriors_fit(input$n, length(prior))) {
    fail(
      "limit", posterior_size(input$n, length(prior)),
      i = "Hold some rows out and `predict()` them."
    )
  }
  found <- leave_one_out(input, moments, whitening, freedom, prior, used_row_names(input))
  class <- group_factor(found$class, names(prior), lev)
  result <- list(
    class = unname(pad_rows(class, input)), posterior = pad_rows(found$posterior, input),
    confusion = confusion_table(input$groups, class, lev, input$weights)
  )
  result$na.action <- input$na.action
  result
}

group_factor <- function(codes, present, lev) {
  if (length(present) < length(lev)) codes <- match(present, lev)[codes]
  structure(codes, levels = lev, class = "factor")
}

most_confused_groups <- 1000

confusion_table <- function(actual, predicted, lev, weights = NULL) {
  if (length(lev) > most_confused_groups) {
    return(NULL)
  }
  cells <- match(levels(actual), lev)[actual] + length(lev) * (as.integer(predicted) - 1L)
  counts <- tabulate(cells, length(lev)^2)
  if (!is.null(weights)) counts[counts > 0] <- rowsum(weights[!is.na(cells)], cells[!is.na(cells)])
  as.table(matrix(counts, length(lev), dimnames = list(actual = lev, predicted = lev)))
}
