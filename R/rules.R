# What the linear and quadratic rules share: their groups and priors, and judging them on rows that
# they have not seen.

shrinkage_hint <- "Set `shrinkage = TRUE`, or try `mv_lda(mv_pca(x, rank. = 5), grouping)`."

# These give an accuracy to a third of a point, and cost a large fit little.
most_held_out_rows <- 20000

rule_settings <- function(method, CV, shrinkage) {
  list(
    mle = check_choice(method, c("moment", "mle"), "method") == "mle", CV = check_flag(CV, "CV"),
    shrinkage = if (isTRUE(shrinkage)) TRUE else if (isFALSE(shrinkage)) 0 else check_number(
      shrinkage, "shrinkage", 0, 1
    )
  )
}

#' A fit or, with `CV`, its results on rows that are left out
#' @param input List from `read_input()`.
#' @param prior Numeric vector or `NULL`, as the user gave it.
#' @param settings List from `rule_settings()`.
#' @param rule Function of an input, a function from its moments to the prior, and the settings. It
#'   gives a list of the `prior` and three functions: `fit(lev)`, and `classify(rows)` and
#'   `leave_out(rows, dimnames)`, which give each row's `class` and `posterior`.
#' @noRd
fitted_rule <- function(input, prior, settings, rule) {
  lev <- levels(input$groups) %||% names(input$moments$sizes)
  input <- with_present_groups(input)
  chosen <- function(moments) {
    check_prior(prior %||% (moments$sizes / moments$n), names(moments$sizes), lev)
  }
  made <- rule(input, chosen, settings)
  hold_out <- function(rows, names = NULL) {
    names <- list(names, base::names(made$prior))
    if (identical(settings$shrinkage, 0)) {
      made$leave_out(rows, names)
    } else {
      refitted_classes(rows, made$prior, settings, rule, names)
    }
  }
  if (settings$CV) {
    return(cross_validated(input, hold_out, made$prior, lev))
  }
  fit <- made$fit(lev)
  fit$held_out <- held_out_classes(input, hold_out, length(made$prior))
  fit
}

# With `wide`, they have no correlations.
rule_moments <- function(input, wide = FALSE) {
  moments <- if (wide) wide_group_moments(input) else input_moments(input)
  check_within(moments, moments$sd <= 1e-14 * apply(abs(moments$means), 2, max))
  moments
}

# The fields that follow those of the rule itself.
rule_fields <- function(input, moments) {
  fields <- list()
  fields$grouping <- unname(pad_rows(input$groups, input))
  if (!is.null(input$terms)) {
    fields$xlevels <- attr(input$terms, "xlevels") %||% list()
    fields$contrasts <- attr(input$terms, "contrasts")
  }
  c(fields, fit_fields(input, moments))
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
  if (all(is.numeric(prior), length(prior) == length(lev), length(lev) > length(present))) {
    prior <- prior[lev %in% present]
  }
  shaped <- is.numeric(prior) && length(prior) == length(present) && !anyNA(given)
  if (!shaped || any(prior < 0, abs(sum(given) - 1) > 1e-5, sum(prior) == 0)) {
    fail(
      "argument", paste("`prior` must be", length(present), "probabilities that sum to 1."),
      x = if (is.numeric(given)) {
        paste0("It has ", length(given), ", which sum to ", signif(sum(given), 6), ".")
      }
    )
  }
  setNames(as.double(prior / sum(prior)), present)
}

# The `rows` of the results that summary() judges the rule by, and the `class` of each when held
# out.
held_out_classes <- function(input, hold_out, groups) {
  if (has_rows(input) && groups <= most_confused_groups) {
    rows <- surveyed_rows(input$n, most_held_out_rows)
    class <- hold_out(keep_rows(input, rows))$class
    if (!is.null(class)) list(rows = result_positions(input, rows), class = class)
  }
}

cross_validated <- function(input, hold_out, prior, lev) {
  if (!has_rows(input)) {
    fail("argument", "`CV = TRUE` needs rows, and only moments are known.", i = "Pass the rows.")
  }
  if (!posteriors_fit(input$n, length(prior))) {
    fail(
      "limit", posterior_size(input$n, length(prior)),
      i = "Hold some rows out and `predict()` them."
    )
  }
  found <- hold_out(input, used_row_names(input)) %||% fail(
    "too_few_rows", "A shrunk rule can't be cross-validated on so few rows.",
    i = "Every group needs 3 rows, and some column must vary in more than one row."
  )
  class <- group_factor(found$class, names(prior), lev)
  result <- list(
    class = unname(pad_rows(class, input)), posterior = pad_rows(found$posterior, input),
    confusion = confusion_table(input$groups, class, lev, input$weights)
  )
  result$na.action <- input$na.action
  structure(result, class = "mv_held_out")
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
