# Formulas, for fitting and again for new data.

#' @param formula One-sided formula.
#' @param data Data frame, matrix, list or `NULL`.
#' @param subset,weights Unevaluated expressions, or `NULL`.
#' @param na.action Function or its name.
#' @noRd
formula_table <- function(formula, data, subset, na.action, weights = NULL) {
  check_one_sided(formula)
  data <- formula_data(data)
  choose_rows(
    formula_columns(without_weights(formula, weights, data), data),
    formula_value(subset, data, formula), na.action,
    formula_weights(weights, data, formula)
  )
}

check_one_sided <- function(formula) {
  if (length(formula) != 2) {
    fail("formula", "The formula must have no left side.", i = "Write it as `~ a + b + c`.")
  }
}

formula_data <- function(data) {
  if (is.matrix(data)) {
    return(as.data.frame(data))
  }
  if (!is.null(data) && ((!is.list(data) && !is.environment(data)) || is_summary(data))) {
    fail_argument("data", "a data frame", data)
  }
  data
}

formula_value <- function(expression, data, formula) {
  if (!is.null(expression)) in_formula(eval(expression, data, environment(formula)))
}

weights_column <- function(expression, data) {
  named <- is.name(expression) || (is.character(expression) && length(expression) == 1)
  if (named && as.character(expression) %in% names(data)) as.name(expression)
}

formula_weights <- function(expression, data, formula) {
  formula_value(weights_column(expression, data) %||% expression, data, formula)
}

# A dot must not take in the column of weights.
without_weights <- function(formula, expression, data) {
  column <- weights_column(expression, data)
  right <- length(formula)
  if (!is.null(column) && "." %in% all.vars(formula)) {
    formula[[right]] <- call("-", formula[[right]], column)
  }
  formula
}

in_formula <- function(code) with_error_kind("formula", "Can't evaluate the formula.", code)

#' The columns of a formula's right side
#' @param formula Formula.
#' @param data Data frame, list or `NULL`.
#' @param indicators Flag: whether factors become indicator columns, or else are labels.
#' @param response Flag: whether the table's terms keep the left side.
#' @noRd
formula_columns <- function(formula, data, indicators = FALSE, response = indicators) {
  unreadable <- names(data)[!validEnc(names(data) %||% character())]
  if (length(unreadable) > 0 && "." %in% all.vars(formula)) {
    fail(
      "formula",
      paste0("A formula can't hold these names in this encoding: ", name_list(unreadable), "."),
      i = "Read the file with `fileEncoding = \"latin1\"`, or pass the table itself.",
      columns = unreadable
    )
  }
  terms <- in_formula(terms(formula, data = data))
  if (length(attr(terms, "factors")) == 0) fail("formula", "The formula names no variable.")
  # `~ . - id` still lists `id` as a variable, which new data would then have to supply.
  factors <- attr(delete.response(terms), "factors")
  if (any(rowSums(factors) == 0)) terms <- terms[seq_len(ncol(factors))]
  frame <- in_formula(
    model.frame(if (response) terms else delete.response(terms), data, na.action = na.pass)
  )
  terms <- attr(frame, "terms")
  row_names <- as.character(attr(frame, "row.names"))
  if (response) frame[[1]] <- NULL
  if (indicators) attr(terms, "xlevels") <- predictor_levels(frame)

  columns <- term_columns(frame, terms)
  table <- read_columns(columns, "data")
  table$row_names <- row_names
  used <- names(frame) %in% table$names | vapply(frame, NCOL, 0L) > 1
  if (is.data.frame(columns) && !all(used)) terms <- terms[which(used)]
  attr(terms, "contrasts") <- attr(columns, "contrasts")
  attr(terms, "per_row") <- per_row_variables(delete.response(terms), data, table$height)
  table$terms <- terms
  table
}

predictor_levels <- function(frame) {
  text <- Filter(function(column) is.character(column) || is.factor(column), frame)
  check_text_columns(text, names(text), 1)
  levels <- lapply(text, function(column) levels(factor(column)))
  ids <- names(text)[lengths(levels) > max(nrow(frame) / 2, 10) | lengths(levels) > 2000]
  if (length(ids) > 0) {
    fail(
      "formula", "Some variables have too many distinct values for indicator columns.",
      x = paste0("Too many in: ", name_list(ids), "."),
      i = "Leave identifiers out, as in `group ~ . - id`.", columns = ids
    )
  }
  levels
}

term_columns <- function(frame, terms) {
  levels <- attr(terms, "xlevels")
  if (all(attr(terms, "order") == 1) && length(levels) == 0) {
    return(frame)
  }
  for (name in names(levels)) frame[[name]] <- with_levels(frame[[name]], levels[[name]], name)
  others <- setdiff(names(frame), names(levels))
  text <- others[!vapply(frame[others], function(x) is.numeric(x) || is.logical(x), NA)]
  if (length(text) > 0) {
    fail(
      "formula", "These terms need numeric variables.",
      x = paste0("Not numeric: ", name_list(text), "."), i = "Convert them, or leave them out.",
      columns = text
    )
  }
  frame[others] <- lapply(frame[others], function(column) as_numbers(column) + 0)
  attr(frame, "terms") <- right <- delete.response(terms)
  attr(right, "intercept") <- 1L
  design <- in_formula(model.matrix(right, frame, attr(terms, "contrasts")))
  structure(design[, -1, drop = FALSE], contrasts = attr(design, "contrasts"))
}

with_levels <- function(column, levels, name) {
  coded <- factor(column, levels, ordered = is.ordered(column))
  unseen <- unique(as.character(column[is.na(coded) & !is.na(column)]))
  if (length(unseen) > 0) {
    fail(
      "columns", "The data has values that the fit has not seen.",
      x = paste0(tick(name), " has ", name_list(unseen), "."),
      i = "Drop those rows, or recode them to values that were fitted.", columns = name
    )
  }
  coded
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
  term_columns(in_formula(model.frame(delete.response(terms), newdata, na.action = na.pass)), terms)
}

# Beside a formula, the caller's own argument `weights` is left as an expression, to be looked up in
# `data`.
weights_beside <- function(x, weights) {
  if (inherits(x, "formula")) substitute(weights, parent.frame()) else weights
}

# For functions that are not generic: `x` may be a formula, with its variables in `data`.
any_table <- function(x, data, na.action, weights = NULL) {
  if (inherits(x, "formula")) {
    return(formula_table(x, data, NULL, na.action %||% getOption("na.action"), weights))
  }
  if (!is.null(data)) {
    fail("argument", "`data` goes only with a formula.", i = "Pass the table itself as `x`.")
  }
  as_table(x, NULL, na.action, weights)
}
