#' Estimates that resist outliers
#'
#' `cor = "mcd"`, `mv_pca(robust = TRUE)` and [mv_outliers()] on data all find the rows that are
#' regular. A robust fit is the ordinary fit of those rows, with variances corrected for the trimmed
#' tails, and it scores every row. Given ten rows for each column, up to 40% of the rows can be far
#' outliers. Under 50 rows, nearer 4% of normal ones are flagged than 2.5%. `vignette("speed")` has
#' the measured rates. The result is the same on every run, and needs complete rows.
#'
#' @section Tall tables:
#' With at most 100 columns, and at least three rows for each, the method is the minimum covariance
#' determinant (MCD). It looks for the tightest half of the rows, from four of the starts of Hubert,
#' Rousseeuw and Verdonck (2012), the rows nearest the medians, and the least outlying along 250
#' lines. It then takes in every row within the 97.5% ellipsoid of those that it has, until their
#' number settles. Each row is measured from the others, against an F distribution, and the first
#' round has a small-sample factor. On large normal tables this agrees with robustbase's `covMcd()`.
#'
#' Real columns would defeat that, so they are first surveyed on up to 2,000 rows:
#' \describe{
#'   \item{Mostly one value}{A column with half its rows at one value, such as a 0/1 column, stays
#'     out of the MCD, and a rare value is not odd in itself. Its other values are judged among
#'     themselves. Where their rows clearly differ in the other columns, that difference is allowed
#'     for.}
#'   \item{Exact relations}{One that half the rows keep is treated in the same way. One that all but
#'     2.5% keep is a rule, and a row that breaks it is an outlier.}
#'   \item{Skewed sizes}{A column that is not negative and has a long upper tail is
#'     judged on a logarithmic scale. The fit itself uses the columns as they are.}
#'   \item{Long tails}{If the regular rows' distances vary clearly more than normal rows' do, the
#'     ellipsoid widens to match. A smooth tail then counts as regular, and a far group does not.}
#'   \item{Coarse values}{Each variance has that of the rounding added.}
#' }
#'
#' @section Wide tables:
#' Other tables get ROBPCA (Hubert, Rousseeuw and Vanden Branden 2005), with none of those steps.
#' The least outlying half of the rows gives `rank.` components, or up to ten that stand above
#' noise. Twice they are fitted again, to the rows whose score and orthogonal distances pass. Fitted
#' rows are measured as if they were new.
#'
#' @section Tests:
#' Tests and parallel analysis are made on the regular rows, and allow for the trimming; see
#' [mv_tests]. There are no bootstrap intervals.
#'
#' @references Hubert, M., Rousseeuw, P. J. and Verdonck, T. (2012). A deterministic algorithm for
#'   robust location and scatter. *Journal of Computational and Graphical Statistics*, 21, 618-637.
#'
#'   Pison, G., Van Aelst, S. and Willems, G. (2002). Small sample corrections for LTS and MCD.
#'   *Metrika*, 55, 111-123.
#' @examples
#' mv_cor(stackloss, method = "mcd")
#' mv_pca(mv_example("ames_homes"), scale. = TRUE, rank. = 2, robust = TRUE)
#' @name mv_robust
NULL
