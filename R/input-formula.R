# Formulas, for fitting and again for new data.

#' @param formula One-sided formula.
#' @param data Data frame, matrix, list or `NULL`.
#' @param subset Unevaluated expression, or `NULL`.
#' @param na.action Function or its name.
#' @noRd
formula_table <- function(formula, data, subset, na.action) {
  if (length(formula) != 2) {
    fail("formula", "The formula must have no left side.", i = "Write it as `~ a + b + c`.")
  }
  data <- formula_data(data)
  choose_rows(formula_columns(formula, data), formula_value(subset, data, formula), na.action)
}

formula_data <- function(data) {
  if (is.matrix(data)) {
    return(as.data.frame(data))
  }
  if (!is.null(data) && !is.list(data) && !is.environment(data)) {
    fail_argument("data", "a data frame", data)
  }
  data
}

formula_value <- function(expression, data, formula) {
  if (!is.null(expression)) in_formula(eval(expression, data, environment(formula)))
}

in_formula <- function(code) with_error_kind("formula", "Can't evaluate the formula.", code)

formula_columns <- function(formula, data) {
  terms <- in_formula(delete.response(terms(formula, data = data, simplify = FALSE)))
  factors <- attr(terms, "factors")
  if (length(factors) == 0) fail("formula", "The formula names no variable.")
  # `~ . - id` still lists `id` as a variable, which new data would then have to supply.
  if (any(rowSums(factors) == 0)) terms <- terms[seq_len(ncol(factors))]
  frame <- in_formula(model.frame(terms, data, na.action = na.pass))
  terms <- attr(frame, "terms")

  table <- read_columns(term_columns(frame), "data")
  table$row_names <- as.character(attr(frame, "row.names"))
  aside <- !names(frame) %in% table$names & !vapply(frame, is.matrix, NA)
  if (any(aside) && all(attr(terms, "order") == 1)) terms <- terms[which(!aside)]
  attr(terms, "per_row") <- per_row_variables(terms, data, table$height)
  table$terms <- terms
  table
}

term_columns <- function(frame) {
  terms <- attr(frame, "terms")
  if (all(attr(terms, "order") == 1)) {
    return(frame)
  }
  text <- names(frame)[!vapply(frame, is.numeric, NA)]
  if (length(text) > 0) {
    fail(
      "formula", "A formula with interactions takes only numeric variables.",
      x = paste0("Not numeric: ", name_list(text), "."), columns = text
    )
  }
  attr(terms, "intercept") <- 0L
  model.matrix(terms, frame)
}

# The variables that new data must hold. Others, such as the 2 in `I(x^power)`, are constants.
per_row_variables <- function(terms, data, height) {
  variables <- all.vars(terms)
  outside <- variables[!variables %in% names(data)]
  constant <- vapply(outside, function(name) NROW(get0(name, environment(terms))) != height, NA)
  setdiff(variables, outside[constant])
}

formula_new_data <- function(terms, newdata) {
  newdata <- formula_data(newdata)
  need_columns(attr(terms, "per_row"), names(newdata))
  term_columns(in_formula(model.frame(terms, newdata, na.action = na.pass)))
}

# For functions that are not generic: `x` may be a formula, with its variables in `data`.
any_table <- function(x, data, na.action) {
  if (inherits(x, "formula")) {
    return(formula_table(x, data, NULL, na.action %||% getOption("na.action")))
  }
  if (!is.null(data)) fail("argument", "`data` goes only with a formula.")
  as_table(x, NULL, na.action)
}
