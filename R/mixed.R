#' Components of mixed and of categorical tables
#'
#' `mv_famd()` is factor analysis of mixed data: a PCA in which numbers and categories take part on
#' equal terms. `mv_mca()` is multiple correspondence analysis, of categories alone. Their figures
#' are those of FactoMineR's `FAMD()` and `MCA()`, up to the sign of each axis, and their fits go
#' where a PCA goes: to the plots, [mv_retain()], [mv_kmeans()], [mv_hclust()], [mv_lda()],
#' [mv_outliers()] and the tidiers.
#'
#' Each number is standardised, and each level's 0/1 indicator is centred and divided by the root of
#' its share of the rows. Variances use the divisor n. An MCA's are also divided by the number of
#' variables. The fit is made from counts and group sums, so no indicator is ever stored, and it
#' runs on chunks, files and databases; see [mv_moments()], also for its accuracy. An eigenvalue
#' under 1e-12 of the first is given as 0.
#'
#' @section Which columns are categories:
#' Factors, text, logicals, fully labelled columns from haven, and those named in `categories`. The
#' order of an ordered factor plays no part. A column with more distinct values than half its rows,
#' and over ten, is a label. `mv_mca()` sets other numbers aside. There may be 5,000 levels in all.
#'
#' A missing or blank category is a level of its own, `"(missing)"`, unless `na.action` drops the
#' row, as it does by default beside a formula. Missing numbers always need `na.action`.
#'
#' A rare level lies far from the centre, and can take an axis to itself. A message names those
#' under 2% of the rows that do. `pool` joins each variable's rare levels as `"(other)"`, together
#' with its next rarest if that is still too small.
#'
#' @param x Data frame or one-sided formula, a source, or moments that were made with `categories`.
#' @param rank. Whole number: keep at most this many components.
#' @param ... Must be empty.
#' @param categories Character vector: numeric or date columns to take as categories.
#' @param pool Number: the least share of the rows that a level must have to stay apart.
#' @param supplementary Character vector: columns that take no part in the fit but are placed on its
#'   components, as in [mv_pca()]. They need rows in memory. Under sampling weights their `v.test`
#'   allows for those, where FactoMineR's counts them as rows.
#' @inheritParams mv_pca
#' @return A list of class `c("mv_famd", "mv_pca", "prcomp")`, with `"mv_mca"` in front for an MCA.
#'   Its fields are those of [mv_pca()]: `sdev^2` are the eigenvalues, and `x` holds row
#'   coordinates, and `rotation` has a row for each number and level. It adds:
#' \describe{
#'   \item{`variables`}{Matrices with a row for each column of the data: `coord`, a number's squared
#'     correlation or a category's squared correlation ratio, and `contrib` (in percent) and
#'     `cos2`.}
#'   \item{`categories`}{The same three and `v.test` for each level, with its `variable`, `level`
#'     and `share`. In an FAMD `coord` is the mean of the level's rows, and in an MCA that mean over
#'     `sdev`; so are the `supplementary` categories.}
#'   \item{`adjusted`}{For an MCA, Greenacre's adjusted shares. The raw shares count each variable's
#'     table against itself as something to explain, and so are far too low.}
#' }
#' @references Pagès, J. (2004). Analyse factorielle de données mixtes. *Revue de Statistique
#'   Appliquée*, 52(4), 93-111.
#'
#'   Greenacre, M. (2017). *Correspondence Analysis in Practice*, 3rd edition. CRC Press.
#' @seealso [summary.mv_famd()], [mv_ca()]
#' @examples
#' fit <- mv_famd(mv_example("penguins"), na.action = na.omit)
#' fit
#' mv_plot_biplot(fit, colour = "species")
#'
#' passengers <- as.data.frame(Titanic)
#' summary(mv_mca(passengers, counts = "Freq", supplementary = "Survived"))
#' @export
mv_famd <- function(x, rank. = 5, ..., data = NULL, subset = NULL, na.action = NULL, weights = NULL,
                    counts = NULL, categories = NULL, supplementary = NULL, pool = 0, retx = TRUE) {
  if (opens_with_formula_and_data()) {
    return(call_with_data())
  }
  check_no_dots(...)
  input <- read_input(
    x, data, {{ subset }}, na.action, {{ weights }},
    counts = {{ counts }}, supplementary = supplementary, accepts = c("moments", "source"),
    mixed = mixed_plan(categories)
  )
  mixed_fit(input, kept_components(retx, NULL, rank.), pool, supplementary, "mv_famd")
}

#' @rdname mv_famd
#' @export
mv_mca <- function(x, rank. = 5, ..., data = NULL, subset = NULL, na.action = NULL, weights = NULL,
                   counts = NULL, categories = NULL, supplementary = NULL, pool = 0, retx = TRUE) {
  if (opens_with_formula_and_data()) {
    return(call_with_data())
  }
  check_no_dots(...)
  input <- read_input(
    x, data, {{ subset }}, na.action, {{ weights }},
    counts = {{ counts }}, supplementary = supplementary, accepts = c("moments", "source"),
    mixed = mixed_plan(categories, numbers = FALSE)
  )
  mixed_fit(input, kept_components(retx, NULL, rank.), pool, supplementary, c("mv_mca", "mv_famd"))
}

# Cross-products give an eigenvalue to about 1e-14 of the first.
least_eigenvalue <- 1e-12

mixed_fit <- function(input, keep, pool, supplementary, class) {
  moments <- level_moments(input, check_number(pool, "pool", 0, 0.5))
  numbers <- seq_along(number_names(moments$names, moments$indicators))
  check_varying(choose_moments(moments, numbers), input)
  check_some_variance(moments)
  freedom <- c(rep(1, length(numbers)), lengths(indicator_levels(moments$indicators)) - 1)
  divisor <- if ("mv_mca" %in% class) sum(freedom > 0) else 1
  moments$sd <- moments$sd * sqrt(1 - 1 / moments$n)
  moments$scale <- replace(sqrt(abs(moments$center) * divisor), numbers, moments$sd[numbers])

  size <- min(sum(freedom), ceiling(moments$n) - 1)
  found <- cpp_moment_components(
    moments$correlation, moments$sd / moments$scale, min(keep$rank, size)
  )
  sdev <- found$sdev[seq_len(size)]
  found$sdev <- sdev * (sdev^2 > least_eigenvalue * sdev[1]^2)
  k <- min(keep$rank, sum(found$sdev > 0))
  names <- list(moments$names, paste0("PC", seq_len(k)))
  found$rotation <- `dimnames<-`(leading(found$rotation, k), names)
  if (has_rows(input) && keep$scores) {
    axes <- c(found, moments[c("center", "scale", "coding")])
    found <- c(found, mixed_scores(axes, input, used_row_names(input)))
  }
  fit <- new_pca(
    found, input, moments, TRUE, TRUE,
    coding = moments$coding, dimensions = sum(freedom)
  )
  fit <- structure(c(fit, mixed_tables(fit, moments, divisor)), class = c(class, class(fit)))
  if ("mv_mca" %in% class) fit <- with_mca_figures(fit, divisor)
  inform_rare_levels(fit)
  if (length(supplementary) == 0) fit else with_supplementary(fit, supplementary)
}

#' Scores, and each standardised row's sum of squares
#' @param fit List with a fit's `rotation`, `center`, `scale` and `coding`.
#' @param input List from `new_input()`, with the fit's numbers and categories.
#' @param row_names Character vector or `NULL`.
#' @noRd
mixed_scores <- function(fit, input, row_names) {
  numbers <- seq_len(input$p)
  by_level <- Map(function(column, name) {
    in_use <- function() levels(column)[tabulate(column[input$rows %||% TRUE], nlevels(column)) > 0]
    level_scores(fit, name, c(levels(column), missing_level), in_use)
  }, input$categories, names(input$categories))
  cpp_mixed_scores(
    input, fit$center[numbers], fit$scale[numbers], fit$rotation[numbers, , drop = FALSE],
    do.call(rbind, c(list(matrix(0, 0, ncol(fit$rotation) + 1)), by_level)),
    list(row_names, colnames(fit$rotation))
  )
}

# What each of a variable's `levels` adds to a row's scores and, last, to its sum of squares. NA for
# a level that was not fitted, which is an error if it is one of `in_use()`.
level_scores <- function(fit, variable, levels, in_use = function() levels) {
  coding <- fit$coding[[variable]]
  # Some engines have no logicals.
  flags <- c("0" = "FALSE", "1" = "TRUE")
  if (all(names(coding) %in% c(flags, missing_level))) {
    coding <- c(coding, setNames(coding[flags], names(flags))[flags %in% names(coding)])
  }
  if (!all(levels %in% c(names(coding), missing_level))) {
    with_levels(setdiff(in_use(), missing_level), names(coding), variable)
  }
  own <- unique(coding)
  share <- fit$center[own]
  weights <- fit$rotation[own, , drop = FALSE] / fit$scale[own]
  unit <- 1 / fit$scale[own]^2
  scores <- cbind(
    weights - rep(colSums(share * weights), each = length(own)),
    sum(share^2 * unit) + (1 - 2 * share) * unit
  )
  scores[match(coding[match(levels, names(coding))], own), , drop = FALSE]
}
