# Formulas: on rows, on new data, and as lists of names where there are no rows.

in_formula <- function(code) with_error_kind("formula", "Can't evaluate the formula.", code)

# The formulas of the block `x` and, if the left side is a block, of `y`.
formula_sides <- function(formula, left) {
  example <- c(
    none = "~ a + b + c", block = "y1 + y2 ~ x1 + x2", groups = "group ~ a + b",
    response = "y ~ a + b"
  )[[left]]
  if (length(formula) != 2 + (left != "none")) {
    need <- if (left == "none") "no left side" else "two sides"
    fail(
      "formula", paste0("The formula must have ", need, "."),
      i = paste0("Write it as `", example, "`.")
    )
  }
  if (left %in% c("none", "groups")) {
    return(list(x = formula))
  }
  sides <- list(x = formula[-2], y = formula[-3])
  if (rlang::is_call(formula[[2]], "cbind")) {
    sides$y[[2]] <- added(lapply(as.list(formula[[2]])[-1], as_term))
  } else if (left == "response") {
    sides$y[[2]] <- as_term(formula[[2]])
  }
  if (has_dot(sides$x) && has_dot(sides$y)) {
    fail("formula", "Only one side of the formula can have a dot.")
  }
  sides
}

added <- function(terms) Reduce(function(a, b) call("+", a, b), terms)

has_dot <- function(formula) "." %in% all.vars(formula)

# Inside cbind(), `a / b` is arithmetic; in a formula it would be nesting.
as_term <- function(expression) {
  arithmetic <- rlang::is_call(expression, c("+", "-", "*", "/", "^", ":", "("))
  if (arithmetic) call("I", expression) else expression
}

formula_data <- function(data) {
  if (is.matrix(data) || inherits(data, "denseMatrix")) {
    return(as.data.frame(as.matrix(data)))
  }
  if (!is.null(data) && ((!is.list(data) && !is.environment(data)) || is_source(data))) {
    fail_argument("data", "a data frame", data)
  }
  data
}

# A list of one input for each block. A dot takes in no column of `aside` or of the other side.
formula_blocks <- function(request, data, aside) {
  pca <- if (gives_scores(data)) data
  if (!is.null(pca)) {
    data <- as.data.frame(predict(pca))
    data[names(pca$labels)] <- pca$labels
  }
  data <- formula_data(data)
  sides <- formula_sides(request$formula, request$left)
  lapply(names(sides), function(side) {
    others <- unlist(lapply(sides[names(sides) != side], all.vars))
    # A factor that a block names is meant as a variable; one that its dot takes in is a label.
    indicators <- (request$left %in% c("groups", "response") && side == "x") ||
      (request$left == "block" && !has_dot(sides[[side]]))
    terms <- formula_terms(sides[[side]], data, c(aside, others, names(pca$labels)))
    if (request$left == "response" && side == "y") check_numeric_response(terms, data)
    input <- formula_columns(terms, data, indicators, request$ordinal, request$mixed)
    on_scores(input, pca)
  })
}

check_numeric_response <- function(terms, data) {
  groups <- names(Filter(is.factor, in_formula(model.frame(terms, data, na.action = na.pass))))
  if (length(groups) > 0) {
    fail(
      "argument", paste0("A response must be a number, and ", tick(groups[1]), " is a factor."),
      i = "`mv_lda()` predicts groups.", columns = groups
    )
  }
}

formula_terms <- function(formula, data, aside) {
  names <- if (has_dot(formula)) names(data)[!names(data) %in% setdiff(aside, all.vars(formula))]
  unreadable <- names[!validEnc(names %||% character())]
  if (length(unreadable) > 0) {
    fail(
      "formula",
      paste0("A formula can't hold these names in this encoding: ", name_list(unreadable), "."),
      i = "Read the file with `fileEncoding = \"latin1\"`, or pass the table itself.",
      columns = unreadable
    )
  }
  template <- if (length(names) > 0) list2DF(setNames(rep(list(0), length(names)), names))
  terms <- in_formula(terms(formula, data = template))
  if (length(attr(terms, "factors")) == 0) fail("formula", "The formula names no variable.")
  # `~ . - id` still lists `id` as a variable, which new data would then have to supply.
  factors <- attr(delete.response(terms), "factors")
  if (any(rowSums(factors) == 0)) terms[seq_len(ncol(factors))] else terms
}

#' @param terms A `terms` object.
#' @param data Data frame, list or `NULL`.
#' @param indicators Flag: whether factors become indicator columns, or else are labels.
#' @param ordinal Flag: whether ordered factors are items.
#' @param mixed List from `mixed_plan()`, or `NULL`.
#' @noRd
formula_columns <- function(terms, data, indicators, ordinal, mixed = NULL) {
  frame <- in_formula(model.frame(terms, data, na.action = na.pass))
  terms <- attr(frame, "terms")
  if (attr(terms, "response") > 0) frame[[1]] <- NULL
  items <- if (ordinal) item_levels(frame)
  frame <- coded_items(frame, items)
  if (indicators) attr(terms, "xlevels") <- predictor_levels(frame)

  columns <- term_columns(frame, terms)
  input <- read_columns(columns, "data", mixed = mixed)
  used <- names(frame) %in% c(input$names, names(input$categories)) | vapply(frame, NCOL, 0L) > 1
  if (is.data.frame(columns) && !all(used)) terms <- terms[which(used)]
  attr(terms, "contrasts") <- attr(columns, "contrasts")
  attr(terms, "per_row") <- per_row_variables(delete.response(terms), data, input$height)
  is_label <- function(column) {
    is.atomic(column) && is.null(dim(column)) && length(column) == input$height && !is_empty(column)
  }
  others <- if (is.data.frame(data)) Filter(is_label, as.list(data)[!names(data) %in% input$names])
  with_fields(
    input,
    terms = terms, items = items, row_names = as.character(attr(frame, "row.names")),
    labels = label_frame(c(input$labels, others), input$height)
  )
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

# The variables that new data must hold. Others, such as the 2 in `I(x^power)`, are constants.
per_row_variables <- function(terms, data, height) {
  variables <- all.vars(terms)
  outside <- variables[!variables %in% names(data)]
  constant <- vapply(outside, function(name) NROW(get0(name, environment(terms))) != height, NA)
  setdiff(variables, outside[constant])
}

formula_new_data <- function(terms, newdata, items) {
  newdata <- formula_data(newdata)
  need_columns(attr(terms, "per_row"), names(newdata))
  frame <- in_formula(model.frame(delete.response(terms), newdata, na.action = na.pass))
  term_columns(coded_items(frame, items), terms)
}

#' The columns that a request names, where there are no rows to evaluate a formula on
#' @return A list of `blocks`, each a character vector or `NULL` for all the other columns; `aside`,
#'   those that a dot leaves out; and `by`, the column of groups.
#' @noRd
wanted_names <- function(request) {
  if (is.null(request$formula)) {
    by <- if (!is.null(request$groups)) check_string(request$groups, "grouping")
    return(list(blocks = list(x = NULL), by = by))
  }
  listed <- function(side) {
    terms <- in_formula(terms(side, allowDotAsName = TRUE))
    labels <- lapply(attr(terms, "term.labels"), str2lang)
    if (length(labels) == 0 || !all(vapply(labels, is.name, NA))) {
      fail(
        "formula", "Without rows in memory, a formula can only list columns.",
        i = "Transform them in the source."
      )
    }
    vapply(labels, as.character, "")
  }
  blocks <- lapply(formula_sides(request$formula, request$left), listed)
  by <- if (request$left == "groups") {
    listed(request$formula[-3])
  } else if (!is.null(request$groups)) {
    check_string(request$groups, "segments")
  }
  list(
    blocks = lapply(blocks, function(names) if (!"." %in% names) names),
    aside = setdiff(all.vars(request$formula), c(unlist(blocks), by)), by = by
  )
}
