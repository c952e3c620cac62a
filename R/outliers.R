#' Find odd rows, and the cell to blame
#'
#' Given data, `mv_outliers()` judges each row against the bulk of the others, in a way that a group
#' of outliers can't sway; see [mv_robust]. Given a fit, it judges the rows against its components.
#' Either way it names the cell of each row that lies farthest from what the rest of the row leads
#' one to expect, and prints the worst rows as sentences.
#'
#' @section From data:
#' About `1 - level` of normal rows are flagged. Real tables have heavier tails and more flags, so
#' read from the top by `severity`. A row that breaks a rule, such as a total that is the sum of its
#' parts in nearly every other row, has an infinite severity. Rows get the same verdict whatever
#' their sampling weights.
#'
#' @section From a fit:
#' A row can be extreme within the space of the first `k` components, or lie far off that space.
#' The score distance measures the first, as a Mahalanobis distance, and the orthogonal distance the
#' second. Rows of the second kind hide in a plot of the scores.
#'
#' The cut-offs are those of Hubert, Rousseeuw and Vanden Branden (2005): a chi-square quantile for
#' the score distance, and a normal one, from the median and MAD, for the orthogonal distance to the
#' power 2/3. Each flags about `1 - level` of normal data. Unless the fit is robust, a group of
#' outliers can pull the components along and escape. A robust fit takes both cut-offs from the bulk
#' of its distances. Categories are not normal, so for an FAMD, MCA or CA each cut-off is the
#' `level` quantile of the fitted rows' distances.
#'
#' The median and MAD are those of the fitted rows, with their weights. Components lie nearer to
#' the rows that they were fitted to than to new ones, so if `data` holds any new row, the cut-offs
#' are those that the fitted rows give when each is left out in turn. A fit that needs `data` takes
#' the median and MAD from `data` instead. Its weights apply only if `data` has one row for each.
#'
#' To name cells, a fit needs `data` or all its components. Fits of categories, ranks or ratings
#' name none.
#'
#' @param x Numeric matrix, data frame or one-sided formula (see [mv_input]); or a PCA or factor
#'   analysis, from loadstone or `stats`.
#' @param k Whole number: how many leading components to use. The default is all that the fit kept,
#'   or, if it kept every one, enough for 70% of the variance. Data needs none; with it, data is
#'   judged as a wide table is.
#' @param level Number: the probability for the cut-offs.
#' @param data Numeric matrix or data frame: the variables of a formula, or rows to use in place of
#'   a fit's own. A factor analysis, and a `prcomp()` fit cut by `rank.`, need it.
#' @param ... Must be empty.
#' @param robust Flag, for data: `FALSE` judges the rows against an ordinary scaled PCA.
#' @param fit Another name for `x`.
#' @inheritParams mv_pca
#' @return A data frame of class `"mv_outliers"`, with the rows in their own order:
#' \describe{
#'   \item{`row`}{The row's name or number.}
#'   \item{`distance`, or `score_distance` and `orthogonal_distance`}{The attribute `cutoffs` holds
#'     their cut-offs, and `k` the components used.}
#'   \item{`outlier`, `kind`}{Whether it passes a cut-off, and which: `"regular"`, `"extreme"`,
#'     `"off the space"`, `"both"` or `"breaks a rule"`.}
#'   \item{`severity`}{How many times its cut-off the row lies out. Outliers are over 1.}
#'   \item{`variable`, `value`, `expected`}{The cell most to blame, in the data's units.}
#' }
#' Any subset of it is a plain data frame.
#' @references Hubert, M., Rousseeuw, P. J. and Vanden Branden, K. (2005). ROBPCA: a new approach to
#'   robust principal component analysis. *Technometrics*, 47, 64-79.
#' @seealso [mv_plot_outliers()]
#' @examples
#' mv_outliers(mv_example("ames_homes"))
#'
#' found <- mv_outliers(mv_pca(mv_example("us_crime"), scale. = TRUE), k = 2)
#' found[found$outlier, ]
#' @export
mv_outliers <- function(x = fit, k = NULL, level = 0.975, data = NULL, ..., robust = TRUE,
                        subset = NULL, na.action = NULL, weights = NULL, counts = NULL,
                        fit = NULL) {
  if (opens_with_formula_and_data()) {
    return(call_with_data())
  }
  check_no_dots(...)
  level <- check_number(level, "level", 0, 1, open = TRUE)
  if (gives_scores(x)) {
    given <- c(robust = !missing(robust), vapply(rlang::enquos(
      subset = subset, na.action = na.action, weights = weights, counts = counts
    ), is_given, NA))
    if (any(given)) {
      fail(
        "argument", paste(name_list(names(which(given))), "can't be used with a fit."),
        i = "Give that to the function that makes the fit."
      )
    }
    found <- fit_oddness(x, k, level, data)
    return(
      new_outliers(found, row_identities(found$names, labels_of(x, data), length(found$score)))
    )
  }
  if (is_model(x)) fail_argument("x", "data, a PCA or a factor analysis", x)
  input <- read_input(x, data, {{ subset }}, na.action, {{ weights }}, counts = {{ counts }})
  found <- data_oddness(input, k, level, check_flag(robust, "robust"))
  by_row <- intersect(names(found), c(outlier_distances, "severity", "column", "value", "expected"))
  found[by_row] <- lapply(found[by_row], pad_rows, input)
  new_outliers(found, row_identities(input$row_names, input$labels, length(found$severity)))
}

outlier_distances <- c(
  distance = "distance", score_distance = "score", orthogonal_distance = "orthogonal"
)

data_oddness <- function(input, k, level, robust) {
  if (!is.null(k)) k <- check_count(k, "k", 1, input$p)
  if (!robust) {
    rows <- with_fields(input, na.action = NULL, row_names = NULL, terms = NULL)
    pca <- exact_pca(rows, TRUE, TRUE, kept_components())
    return(fit_oddness(pca, k, level, NULL))
  }
  check_robust_input(input)
  inform_doubts(input, row_moments(input, correlation = FALSE), FALSE)
  if (is.null(k) && suits_mcd(with_fields(input, n = observations(input)))) {
    found <- table_oddness(input, level, with_cells = TRUE)
    return(c(found, list(cutoffs = c(distance = found$cutoff), input = input, share = 1 - level)))
  }
  found <- wide_oddness(input, k, TRUE, level)
  pca <- found$pca
  cells <- blamed_cells(input, pca$center, pca$scale, component_space(pca, found$k))
  c(found, cells, list(input = input, share = 1 - level))
}

new_outliers <- function(found, rows) {
  cutoffs <- found$cutoffs
  outlier <- found$severity > 1
  kind <- if (is.null(found$score)) {
    ifelse(found$severity == Inf & found$distance < Inf, 5L, 1L + outlier)
  } else {
    1L + (found$score > cutoffs[[1]]) + 2L * (found$orthogonal > cutoffs[[2]])
  }
  kinds <- c(
    "regular", "extreme", "off the space", "both", if (is.null(found$score)) "breaks a rule"
  )
  kind <- structure(kind, levels = kinds, class = "factor")
  distances <- outlier_distances[outlier_distances %in% names(found)]
  variables <- if (is.null(found$input)) character() else column_names(found$input)
  columns <- c(
    list(row = rows), setNames(found[distances], names(distances)),
    list(
      outlier = outlier, kind = if (is.null(found$score)) factor(kind, kinds[-(3:4)]) else kind,
      severity = found$severity, variable = variables[found$column]
    ),
    found[c("value", "expected")]
  )
  structure(
    list2DF(lapply(columns, as_plain_column)),
    cutoffs = cutoffs, k = found[["k"]], class = c("mv_outliers", "data.frame"),
    judged = length(outlier), normal_share = found$share, rules = found$rules
  )
}

as_plain_column <- function(x) if (is.factor(x)) x else as.vector(x)

# The positions of at most `most` outliers, the most severe first.
worst_outliers <- function(found, most) {
  order <- order(-found$severity, -found[[2]])
  utils::head(order, min(most, sum(found$outlier, na.rm = TRUE)))
}

#' @export
`[.mv_outliers` <- function(x, ...) {
  class(x) <- "data.frame"
  x[...]
}

outlier_sentences <- function(found, rows) {
  vapply(rows, function(i) {
    name <- as.character(found$row[i])
    start <- if (is_clean_number(name)) paste("Row", name) else quote_text(name, "")
    severity <- paste0("(severity ", sprintf("%.1f", found$severity[i]), ")")
    if (is.na(found$variable[i])) {
      kind <- sub("both", "extreme and off the space", found$kind[i])
      return(paste0(start, " is ", kind, " ", severity, "."))
    }
    cell <- paste0(start, ": ", tick(found$variable[i]), " is ", plain_number(found$value[i], 7))
    if (found$kind[i] == "breaks a rule") {
      expected <- zapsmall(c(found$expected[i], found$value[i]), 8)[1]
      return(paste0(
        cell, ", but would be ", plain_number(expected, 8),
        " by a rule that nearly every row keeps: ",
        attr(found, "rules")[[as.character(i)]], "."
      ))
    }
    digits <- telling_digits(found$value[i], found$expected[i])
    expected <- plain_number(signif(found$expected[i], digits), digits)
    paste0(cell, ", where about ", expected, " is expected ", severity, ".")
  }, "")
}

# Whether a table of ours still has the rows and columns that it was made with.
is_whole <- function(x, columns) identical(attr(x, "judged"), nrow(x)) && all(columns %in% names(x))

#' @rdname mv_outliers
#' @param n Whole number: the most rows to describe.
#' @export
print.mv_outliers <- function(x, n = 6, ...) {
  if (!is_whole(x, c("row", "outlier", "kind", "severity", "variable", "value", "expected"))) {
    return(NextMethod())
  }
  count <- sum(x$outlier, na.rm = TRUE)
  judged <- sum(!is.na(x$outlier))
  cat_wrapped(paste0(
    "Past a cut-off: ", count_of(count, "row"), " of ", whole_number(judged), " (",
    percent(count / judged), ").",
    if (!is.null(attr(x, "normal_share"))) {
      paste0(" In normal data about ", plain_number(100 * attr(x, "normal_share"), 2), "% are.")
    },
    if (count > judged / 4 && count > 20) {
      " So many may be a group of their own, which `mv_profile()` can describe."
    }
  ))
  rows <- worst_outliers(x, check_count(n, "n", 0))
  if (length(rows) > 0) cat("\n")
  for (sentence in outlier_sentences(x, rows)) cat_wrapped(sentence, exdent = 2)
  cat("\n`as.data.frame()` shows every row.\n")
  invisible(x)
}

# Whether each row of `data` is odd. The blamed cells show that the rows are the ones judged.
odd_rows_in <- function(found, data) {
  if (!is_whole(found, c("row", "outlier", "variable", "value"))) fail_damaged()
  cells <- which(found$variable %in% names(data))
  cells <- cells[spaced(length(cells), 200)]
  names <- c(list(row.names(data), seq_len(nrow(data))), Filter(is_identifier, data))
  for (rows in lapply(names, match, x = found$row)) {
    given <- vapply(cells, function(i) as_numbers(data[[found$variable[i]]][rows[i]]) + 0, 0)
    if (!anyNA(rows) && isTRUE(all.equal(given, found$value[cells]))) {
      return(
        factor(found$outlier, c(FALSE, TRUE), c("regular", "odd"))[match(seq_len(nrow(data)), rows)]
      )
    }
  }
  fail(
    "rows", "`data` does not hold the rows that were judged.", i = "Pass that table, in its order."
  )
}
