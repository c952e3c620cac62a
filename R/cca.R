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
#' @param x,y Numeric matrices or data frames with the same rows; see [mv_input]. To fit from
#'   moments, or from a source that [mv_moments()] takes, give that first and then the column names
#'   of each block, as the examples there do.
#' @param xcenter,ycenter Flags, or numeric vectors with a value to subtract from each column.
#' @param formula Formula with the y variables on the left and the x variables on the right, as in
#'   `y1 + y2 ~ x1 + x2` or `cbind(y1, y2) ~ x1 + x2`. A factor that it names becomes indicator
#'   columns.
#' @param retx Flag: whether to compute the variates.
#' @param weights Numeric vector with a weight for each row; see [mv_input].
#' @param permutations Whole number: how many permutations to test the correlations with; see
#'   [mv_cca_tests].
#' @param ridge For blocks that are wide or collinear: one or two numbers to add to the diagonals of
#'   their correlation matrices, or `"cv"` to choose them by five-fold cross-validation of the first
#'   correlation, which follows [set.seed()]. `cor` then holds the variates' correlations on the
#'   rows fitted, which flatter them; the field `ridge` has the `penalty`, the `criterion` that
#'   orders the pairs and, after a search, the `held_out` correlations.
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
#' @export
mv_cca <- function(x, ...) UseMethod("mv_cca")

#' @rdname mv_cca
#' @export
mv_cca.default <- function(x, y, xcenter = TRUE, ycenter = TRUE, ..., retx = TRUE, subset = NULL,
                           na.action = NULL, weights = NULL, use = "everything", permutations = 0,
                           ridge = NULL) {
  check_no_dots(...)
  if (missing(x) || missing(y)) fail("argument", "Both `x` and `y` must be given.")
  plan <- estimation_plan("pearson", use)
  na.action <- plan$na.action %||% na.action
  if (is_summary(x) || is_summary(xcenter)) {
    check_no_rows(subset, weights, if (plan$estimator != "pearson") use)
    input <- summarised_blocks(list(x, y, xcenter), na.action)
    xcenter <- TRUE
  } else {
    input <- cca_input(x, y, subset, na.action, weights)
  }
  table <- input$table
  center <- c(check_center(xcenter, "xcenter", input$x), check_center(ycenter, "ycenter", input$y))
  plain <- !is.null(table) && plan$estimator == "pearson"
  if ((!plain || !is.null(ridge)) && !all(is.na(center))) {
    fail("argument", "`xcenter` and `ycenter` apply only to an ordinary fit on complete data.")
  }
  if (is.null(ridge)) {
    need_rows(
      table %||% input$moments, length(center) + anyNA(center),
      paste("Without `ridge`, relating", input$x$p, "columns to", input$y$p)
    )
    moments <- input$moments %||%
      if (plain) table_moments(table, center) else estimated_moments(table, plan$estimator)
    if (!plain) check_semidefinite(cpp_eigen(moments$correlation)$values)
    found <- cpp_cca(if (plain) table, moments, moments$n, input$x$p)
    if (length(found$cor) == 0) check_varying(moments, "Each block needs a column that varies.")
  } else {
    check_unweighted(plain, table, "`ridge`")
    moments <- table_moments(table, center, correlation = FALSE)
    found <- ridge_cca(table, moments, input$x$p, ridge)
  }
  fit <- new_cca(found, input, moments, check_flag(retx, "retx") && !is.null(table))
  if (!missing(permutations) && check_count(permutations, "permutations", 0, 1e7) > 0) {
    check_unweighted(plain && is.null(ridge) && all(is.na(center)), table, "A permutation test")
    fit$permutation <- cca_permutations(fit, table, permutations)
  }
  fit
}

check_unweighted <- function(plain, table, what) {
  if (!plain || !is.null(table$weights)) {
    fail("argument", paste(what, "needs complete, unweighted rows and an otherwise ordinary fit."))
  }
}

cca_input <- function(x, y, subset, na.action, weights) {
  x <- as_block(x, "x")
  y <- as_block(y, "y")
  if (is.character(weights)) fail_argument("weights", "a numeric vector", weights)
  list(x = x, y = y, table = choose_rows(join_tables(x, y), subset, na.action, weights))
}

new_cca <- function(found, input, moments, retx) {
  table <- input$table
  variates <- sprintf("CV%d", seq_along(found$cor))
  x <- cca_block(found$x, input$x$names, seq_len(input$x$p), table, moments, variates, retx)
  y <- cca_block(
    found$y, input$y$names, input$x$p + seq_len(input$y$p), table, moments, variates, retx
  )
  fit <- list(
    cor = found$cor, xcoef = x$coef, ycoef = y$coef, xcenter = x$center, ycenter = y$center,
    xscores = x$scores, yscores = y$scores, xstructure = x$structure, ystructure = y$structure,
    dependent = list(x = x$dependent, y = y$dependent), n.obs = moments$n
  )
  fit$ridge <- found$ridge
  fit$estimator <- moments$estimator
  if (!is.null(input$x$terms)) table$terms <- list(x = input$x$terms, y = input$y$terms)
  fit <- c(fit, table_fields(table))
  class(fit) <- "mv_cca"
  fit
}

as_block <- function(x, arg) if (is_table(x)) x else read_columns(x, arg)

#' @rdname mv_cca
#' @export
mv_cca.formula <- function(formula, data = NULL, subset = NULL,
                           na.action = getOption("na.action"), ..., weights = NULL) {
  if (length(formula) != 3) {
    fail("formula", "The formula must have two sides.", i = "Write it as `y1 + y2 ~ x1 + x2`.")
  }
  left <- formula[-3]
  if (is.call(left[[2]]) && identical(left[[2]][[1]], quote(cbind))) {
    left[[2]] <- Reduce(function(a, b) call("+", a, b), lapply(as.list(left[[2]])[-1], as_term))
  }
  if (is_summary(data)) {
    check_no_rows(substitute(subset), substitute(weights))
    y <- formula_names(left, data)
    return(
      mv_cca.default(data, setdiff(formula_names(formula, data), y), y, ..., na.action = na.action)
    )
  }
  data <- formula_data(data)
  left <- without_weights(left, substitute(weights), data)
  if ("." %in% all.vars(left)) {
    if ("." %in% all.vars(formula[-2])) {
      fail("formula", "Only one side of the formula can have a dot.")
    }
    for (name in intersect(all.vars(formula[-2]), names(data))) {
      left[[2]] <- call("-", left[[2]], as.name(name))
    }
  }
  # A factor that is named is meant as a variable; one that a dot takes in is a label.
  block <- function(side) formula_columns(side, data, !"." %in% all.vars(side), response = FALSE)
  fit <- mv_cca.default(
    block(without_weights(formula, substitute(weights), data)), block(left), ...,
    subset = formula_value(substitute(subset), data, formula), na.action = na.action,
    weights = formula_weights(substitute(weights), data, formula)
  )
  fit$call <- generic_call(match.call(), "mv_cca")
  fit
}

# Inside cbind(), `a / b` is arithmetic; in a formula it would be nesting.
as_term <- function(expression) {
  operators <- c("+", "-", "*", "/", "^", ":", "(")
  arithmetic <- is.call(expression) && deparse(expression[[1]])[1] %in% operators
  if (arithmetic) call("I", expression) else expression
}

cca_block <- function(found, names, positions, table, moments, variates, retx) {
  center <- moments$center[positions]
  names(center) <- names
  coef <- found$weights
  structure <- leading(found$structure, length(variates))
  if (!is.null(names)) dimnames(coef) <- list(names, NULL)
  dimnames(structure) <- list(names, variates)
  dependent <- character()
  if (length(found$relations) > 0) {
    own <- list(spread = moments$spread[positions], center = center)
    dependent <- warn_dependent(found$relations, coef, own, moments$names[positions])
    structure[is_constant(own), ] <- NA
  }
  scores <- if (retx) {
    weights <- unit_variance_weights(coef, variates, moments$n)
    project_table(choose_columns(table, positions), center, weights)
  }
  list(coef = coef, center = center, structure = structure, dependent = dependent, scores = scores)
}

unit_variance_weights <- function(coef, variates, n) {
  weights <- leading(coef, length(variates)) * sqrt(n - 1)
  dimnames(weights) <- list(dimnames(coef)[[1]], variates)
  weights
}
