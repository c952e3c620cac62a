#' Canonical correlation analysis
#'
#' Finds the combinations of two sets of columns that correlate most. Stands in for [cancor()].
#'
#' A column that is constant, or a linear function of earlier columns in its block, gets weights of
#' zero and a warning of class `loadstone_warning_rank` that states the dependency. A column counts
#' as dependent only when what is left of it could be rounding error. With no more rows than
#' columns some correlations are 1 whatever the data, so that is an error.
#'
#' Each x variate's strongest correlation with an x variable is positive, and its y partner
#' correlates positively with it.
#'
#' @param x,y Numeric matrices, data frames or PCAs with the same rows, which are paired by name if
#'   both have row names. Or column names of `data` or `covmat`, of which one set may be left out to
#'   take all the others; the table may then come first. See [mv_input].
#' @param xcenter,ycenter Flags, or numeric vectors with a value to subtract from each column.
#' @param formula Formula with the y variables on the left and the x variables on the right, as in
#'   `y1 + y2 ~ x1 + x2` or `cbind(y1, y2) ~ x1 + x2`. A factor that it names becomes indicator
#'   columns.
#' @param retx Flag: whether to compute the variates.
#' @param covmat Covariance or correlation matrix of both blocks, or a list as [cov.wt()] gives.
#'   Without `n.obs` there are no tests, and `xcoef` and `ycoef` give variates of unit variance.
#' @param permutations Whole number: how many permutations to test the correlations with; see
#'   [mv_cca_tests].
#' @param ridge For blocks that are wide or collinear: one or two numbers to add to the diagonals of
#'   their correlation matrices, or `"cv"` to choose them by five-fold cross-validation of the first
#'   correlation, which follows [set.seed()]. `print()`, `summary()` and `glance()` then give
#'   held-out correlations, from five folds that each choose their own penalties. The field `ridge`
#'   has them as `cor`, with the `penalty`, the `criterion` that orders the pairs and, after a
#'   search, each penalty's `held_out` score. The fit's own `cor` is that of its variates on the
#'   rows fitted. A ridge, like `permutations`, needs complete rows without weights or counts.
#' @inheritParams mv_pca
#' @return A list of class `"mv_cca"`:
#' \describe{
#'   \item{`cor`}{The canonical correlations.}
#'   \item{`xcoef`, `ycoef`}{Weights in the scaling of `cancor()`, for variates with a sum of
#'     squares of 1. They have a row for every column, dependent or not.}
#'   \item{`xcenter`, `ycenter`}{What was subtracted.}
#'   \item{`xscores`, `yscores`}{The paired variates, with unit variance.}
#'   \item{`xstructure`, `ystructure`}{Correlations of the variables with their own block's
#'     variates. Multiply a column by its `cor` for those with the other block's.}
#'   \item{`dependent`}{The columns with weights of zero, by block.}
#'   \item{`n.obs`}{The number of rows used.}
#' }
#' @references Bjorck, A. and Golub, G. H. (1973). Numerical methods for computing angles between
#'   linear subspaces. *Mathematics of Computation*, 27, 579-594.
#' @seealso [coef.mv_cca()] for unit-variance weights and new rows.
#' @examples
#' fit <- mv_cca(LifeCycleSavings[c("pop15", "pop75")], LifeCycleSavings[c("sr", "dpi", "ddpi")])
#' fit
#' summary(fit)
#'
#' mv_cca(mpg + qsec ~ wt + hp + disp, data = mtcars)
#' mv_cca(x = c("height", "arm.span"), y = c("weight", "chest.girth"), covmat = Harman23.cor)
#' @export
mv_cca <- function(x, ...) UseMethod("mv_cca", dispatched_on(x, ...))

#' @rdname mv_cca
#' @export
mv_cca.default <- function(x, y, xcenter = TRUE, ycenter = TRUE, ..., data = NULL, covmat = NULL,
                           n.obs = NA, retx = TRUE, subset = NULL, na.action = NULL, weights = NULL,
                           cor = "pearson", use = "everything", permutations = 0, ridge = NULL,
                           counts = NULL) {
  check_no_dots(...)
  retx <- check_flag(retx, "retx")
  permutations <- check_count(permutations, "permutations", 0, 1e7)
  input <- read_input(
    x, data, {{ subset }}, na.action, {{ weights }}, cor, use, covmat, n.obs,
    counts = {{ counts }}, y = if (!missing(y)) y, accepts = c(moment_kinds, "scores", "scored"),
    left = "block"
  )
  if (is.null(input$blocks)) fail("argument", "Both `x` and `y` must be given.")
  blocks <- lapply(input$blocks, block_input, input = input)
  center <- c(
    check_center(xcenter, "xcenter", blocks$x), check_center(ycenter, "ycenter", blocks$y)
  )
  plain <- is.null(input$moments) && input$estimator == "pearson"
  ordinary <- plain && is.null(ridge)
  if (!ordinary && !all(is.na(center))) {
    fail("argument", "`xcenter` and `ycenter` apply only to an ordinary fit on complete data.")
  }
  if (is.null(ridge)) {
    purpose <- paste("Without `ridge`, relating", blocks$x$p, "columns to", blocks$y$p)
    need_rows(input, input$p + anyNA(center), purpose)
    moments <- input_moments(input, center)
    found <- canonical_pairs(if (plain) input, moments, blocks$x$p)
  } else {
    check_unweighted(plain, input, "`ridge`")
    moments <- input_moments(input, center, correlation = FALSE)
    found <- ridge_cca(input, moments, ridge)
  }
  input$blocks <- Map(function(block, own) {
    with_fields(block, latent = latent_model(own, choose_moments(moments, block$positions)))
  }, input$blocks, blocks)
  fit <- new_cca(found, input, moments, retx && has_rows(input))
  if (!moments$plain) fit$test <- redrawn_cca_tests(found, input, moments)
  if (permutations > 0) {
    check_unweighted(ordinary && all(is.na(center)), input, "A permutation test")
    fit$permutation <- cca_permutations(fit, blocks, permutations)
  }
  fit
}

#' @rdname mv_cca
#' @export
mv_cca.formula <- function(formula, data = NULL, subset = NULL, na.action = NULL, ...) {
  fit <- mv_cca.default(formula, ..., data = data, subset = {{ subset }}, na.action = na.action)
  fit$call <- generic_call(match.call(), "mv_cca", data)
  fit
}

#' @export
mv_cca.character <- function(x, ...) {
  if (is_names(x)) cca_by_name(x = x, ...) else cca_by_name(x, ...)
}

# Names are a short way to write a formula, except that they drop no incomplete row unasked.
cca_by_name <- function(data = NULL, x = NULL, y = NULL, ...) {
  if (is_names(data) && is.null(y)) {
    return(cca_by_name(NULL, x, data, ...))
  }
  side <- function(names, arg) {
    if (!is.null(names) && (!is_names(names) || length(names) == 0 || any(is_blank(names)))) {
      fail_argument(arg, "column names, as the other block is", names)
    }
    added(lapply(names %||% ".", as.name))
  }
  formula <- as.formula(call("~", side(y, "y"), side(x, "x")), baseenv())
  mv_cca.default(structure(formula, by_name = TRUE), ..., data = data)
}

check_unweighted <- function(plain, input, what) {
  if (!plain || !is.null(input$weights)) {
    fail("argument", paste(what, "needs complete, unweighted rows and an otherwise ordinary fit."))
  }
}

# The rows that the weights are scaled for. Without their number, 2 gives unit variance.
scaling_rows <- function(n) if (is.na(n)) 2 else n

# `input`, if given, is read again where the correlations are ill-conditioned.
canonical_pairs <- function(input, moments, x_columns) {
  if (is.null(input)) check_semidefinite(cpp_eigen(moments$correlation)$values, moments)
  moments$center[is.na(moments$center)] <- 0
  found <- cpp_cca(input, moments, scaling_rows(moments$n), x_columns)
  if (length(found$cor) == 0) {
    check_varying(moments, input, "Each block needs a column that varies.")
  }
  found
}

new_cca <- function(found, input, moments, retx) {
  variates <- sprintf("CV%d", seq_along(found$cor))
  sides <- Map(function(found, block) {
    own <- choose_moments(with_fields(moments, correlation = NULL), block$positions)
    cca_block(found, block_input(input, block), own, variates, retx)
  }, found[c("x", "y")], input$blocks)
  x <- sides$x
  y <- sides$y
  fit <- list(
    cor = found$cor, xcoef = x$coef, ycoef = y$coef, xcenter = x$center, ycenter = y$center,
    xscores = x$scores, yscores = y$scores, xstructure = x$structure, ystructure = y$structure,
    dependent = list(x = x$dependent, y = y$dependent), n.obs = moments$n
  )
  fit$ridge <- found$ridge
  fit$estimator <- moments$estimator
  structure(c(fit, fit_fields(input, moments)), class = "mv_cca")
}

cca_block <- function(found, input, moments, variates, retx) {
  center <- setNames(moments$center, input$names)
  coef <- found$weights
  if (!is.null(input$names)) dimnames(coef) <- list(input$names, NULL)
  structure <- leading(found$structure, length(variates))
  dimnames(structure) <- list(input$names, variates)
  structure[is_constant(moments), ] <- NA
  list(
    coef = coef, center = center, structure = structure,
    dependent = warn_dependent(found$null_vectors, coef, moments, moments$names),
    scores = if (retx) project_rows(
      latent_rows(input, input$latent), center, unit_variance_weights(coef, variates, moments$n)
    )
  )
}

unit_variance_weights <- function(coef, variates, n) {
  weights <- leading(coef, length(variates)) * sqrt(scaling_rows(n) - 1)
  dimnames(weights) <- list(dimnames(coef)[[1]], variates)
  weights
}
