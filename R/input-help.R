#' Data that loadstone takes
#'
#' Every function reads its data in the same way. What can't apply to a kind of data is refused, and
#' so is an unknown argument. Your data is never changed.
#'
#' | Data | Taken by | Options |
#' |---|---|---|
#' | Numeric matrix (also a dense Matrix) or data frame | Every function | All |
#' | A PCA, FAMD or factor fit, as its scores | Clustering, rules, CCA, [mv_describe()] | All |
#' | A PCA or factor fit, as its correlations | PCA, factors, correlations, retention, adequacy | |
#' | Covariance or correlation matrix, as `x` or `covmat` | Those, CCA and reliability | `n.obs` |
#' | [mv_moments()] | Those, discriminant rules and regressions | |
#' | A source: chunks, Arrow, a lazy table | The same | `subset`, `na.action`, `weights`, `counts` |
#' | Sparse matrix | [mv_pca()] | `subset` |
#' | Distances | [mv_hclust()], [mv_choose_k()] | `subset`, `weights`, `counts` |
#'
#' @section Formulas:
#' A formula chooses columns from any of these but the last two. It may stand before the data or
#' after it, as in `df |> mv_pca(~ a + b)`, or the data may be named `data`. On rows it may
#' transform columns, and the other columns become labels.
#'
#' `subset`, `weights` and `counts` may refer to columns. Beside a formula a name is first looked
#' for among the columns; otherwise a variable of your own comes first.
#'
#' @section Columns:
#' Double, integer and logical columns are analysed, and so are matrix columns such as [scale()]
#' leaves. Text, factor and date columns are set aside with a message and kept in the fit's
#' `labels` field for plots. So are a grouped tibble's grouping columns.
#'
#' Ordered factors are analysed as items under a polychoric, Spearman or Kendall correlation, and
#' are labels otherwise. A labelled column from haven is numbers, except as groups or colours, where
#' it takes the names of its labels.
#'
#' Text that mostly holds numbers is an error that shows the cells in the way, since setting it
#' aside would drop a variable. Wrap whole-number codes in [factor()] to use them as labels.
#' Duplicate column names are an error, because new data is matched by name. So is a data frame
#' whose last row is the sum of the others.
#'
#' @section Columns in doubt:
#' These are analysed as they stand, with a message that names them:
#' * whole numbers that look like an ID, by their name or because they never repeat;
#' * a usual code for no answer, such as 99 or -9, far from a column's other values;
#' * without `scale.`, one column with over 90% of the variance.
#'
#' A large table is judged by a sample of its cells, and a source by its first rows.
#'
#' @section Square tables:
#' A symmetric matrix or data frame holds covariances or correlations if its diagonal is positive,
#' and distances if that is zero. One triangle is enough, and the row names may be its first column.
#' To analyse such a table as rows of data, wrap it in [I()].
#'
#' @section Missing values:
#' Infinite values are errors that name the columns. So are `NA` and `NaN`, unless `na.action`
#' removes their rows. [na.omit()] drops them, and [na.exclude()] also pads the scores with `NA` so
#' that they line up with the input. A formula follows `getOption("na.action")`, as in `stats`. A
#' missing label drops no row.
#'
#' Wholly empty columns are dropped with a message. So are wholly empty rows, which get `NA` scores.
#'
#' @section Estimating around missing values:
#' Where a function has `use`, it can keep incomplete rows:
#' \describe{
#'   \item{`"pairwise.complete.obs"`}{Each correlation uses the rows that have both values, and the
#'     number of rows is the mean over pairs. The matrix may then not be positive definite, which is
#'     reported and never mended.}
#'   \item{`"em"`}{Means and covariances by maximum likelihood for normal data that is missing at
#'     random. These are the unrestricted full-information estimates.}
#'   \item{`"impute"`, for a PCA}{Regularised iterative PCA (Josse and Husson 2012) fills the gaps
#'     from `rank.` components. Filled cells lack residual variance, which is added back to `sdev`.}
#' }
#'
#' @section Scores under `cor` and `use`:
#' Rows are scored as the variables whose correlations were analysed. Under Spearman and Kendall
#' correlations those are ranks among the fitted rows. Under polychoric ones each rating becomes the
#' expected value of the normal variable behind it; for common factors, given the whole row. A gap
#' gets its expected value given the rest of its row, so any row with an answer gets a score.
#'
#' @section Weights and counts:
#' `weights` are sampling weights: multiplying them by a constant changes nothing, and the number of
#' rows stays the number of rows. Tests, intervals, cross-validation and parallel analysis allow for
#' them; see [mv_tests]. `counts` say how many times each row was observed, and give the result of
#' repeating it. A table may have both.
#'
#' A row with a weight or count of 0 is left out like one with missing values: it gets `NA` scores,
#' or none beside rows that `na.omit()` drops. A fit made from the scores of another takes its
#' weights and counts.
#'
#' @section Which row is which:
#' Groups, weights, colours and a second table are matched to the rows by name if both sides have
#' names, and priors, centres and scales to their groups and columns. A text column that two tables
#' share names their rows if it never repeats. Names that don't match are an error. Without names
#' they go by position.
#'
#' `augment(fit, data)` finds the fitted rows in `data` by their values, so the table may have been
#' sorted since. If it does not hold the values that were fitted, row names or a column of unique
#' labels decide. Failing those, the table's columns must rise and fall with the fitted ones. With
#' nothing to check, rows go by position, with a message; any sign of another order is an error.
#'
#' @section New data:
#' `predict()` matches columns by name, ignores the others and evaluates a formula's terms afresh.
#' Columns are matched by position only if neither the fit nor the new data has names. A row with a
#' missing value gets `NA`, unless the fit was made with `cor` or `use`.
#'
#' A fit with `scale. = TRUE` takes raw rows. A fit made from `scale(x)` takes scaled ones, and rows
#' that plainly are the other kind are an error; it is a warning if `scale()`'s attributes were lost
#' before the fit.
#'
#' @seealso [mv_limits]
#' @name mv_input
#' @examples
#' fit <- mv_pca(iris, scale. = TRUE)
#' head(fit$labels)
#'
#' mtcars |> mv_pca(~ mpg + log(hp) + wt, subset = cyl > 4, scale. = TRUE)
#'
#' try(mv_pca(airquality))
#' mv_pca(airquality, scale. = TRUE, na.action = na.exclude)
NULL
