# Vectors and tables that the user passes beside rows: by name where both sides have names, and
# otherwise by position.

# The rows of the data behind a fit that has `own` rows of results.
input_height <- function(fit, own) {
  fit$subset$of %||% (own + inherits(fit$na.action, "omit") * length(fit$na.action))
}

#' Where a fit's rows lie in something that is in the order of its data
#' @param fit A fit, a list with its `subset` and `na.action`, or `NULL`.
#' @param given Integer: the rows of what was passed, which may be the whole input.
#' @param own Integer: the rows of the fit's results.
#' @noRd
fitted_positions <- function(fit, given, own) {
  positions <- if (identical(fit$subset$of, as.integer(given))) fit$subset$rows else seq_len(given)
  omitted <- if (inherits(fit$na.action, "omit")) fit$na.action
  if (length(omitted) > 0 && length(positions) == own + length(omitted)) {
    positions[-omitted]
  } else {
    positions
  }
}

# NULL for names that only number the rows of the data, as formulas and dropped rows leave. They
# say nothing about a table with numbers of its own.
real_names <- function(names, fit = NULL) {
  n <- length(names)
  some <- spaced(n, 100)
  if (!isTRUE(all(names[some] == fitted_positions(fit, input_height(fit, n), n)[some]))) names
}

#' The positions of `wanted` among `given`
#' @param given,wanted Character vectors or `NULL`.
#' @param arg,noun Strings: whose names are given, and what they should name.
#' @return `NULL` if names do not decide: one side has none, they agree already, or those given
#'   repeat and name something else.
#' @noRd
match_names <- function(given, wanted, arg, noun) {
  if (any(is.null(given), is.null(wanted), identical(given, wanted))) {
    return(NULL)
  }
  positions <- match(wanted, given)
  repeated <- anyDuplicated(given) > 0
  if (repeated && all(is.na(positions))) {
    return(NULL)
  }
  if (repeated || anyNA(positions)) {
    fail(
      "names", paste0("The names of ", tick(arg), " do not match those of the ", noun, "."),
      x = if (repeated) "They come in another order, and some repeat.",
      x = if (!repeated) paste0("It lacks ", name_list(wanted[is.na(positions)], 4), "."),
      i = "Correct them or, to pair by position, remove them."
    )
  }
  positions
}

#' One value for each row of a fit or input
#' @param values Vector. Anything else is returned for the caller to refuse.
#' @param fit As for `fitted_positions()`.
#' @param row_names,n Character vector or `NULL`, and integer: the rows.
#' @param arg String: the argument's name.
#' @noRd
beside_rows <- function(values, fit, row_names, n, arg) {
  if (!is.atomic(values) || length(values) < n) {
    return(values)
  }
  positions <- fitted_positions(fit, length(values), n)
  given <- real_names(names(values))
  if (!is.null(given) && !identical(given[positions], row_names)) {
    positions <- match_names(given, real_names(row_names, fit), arg, "rows") %||% positions
  }
  if (identical(positions, seq_along(values))) values else values[positions]
}

# The order that puts the rows of a second block beside those of the first; NULL if they are so.
paired_rows <- function(x, y) {
  names <- shared_identifier(x$labels, y$labels) %||%
    list(x = real_names(x$row_names), y = real_names(y$row_names))
  lone <- names[lengths(names) > 0]
  if (length(lone) == 1 && all(is_clean_number(utils::head(lone[[1]]))) &&
    setequal(lone[[1]], seq_along(lone[[1]]))) {
    inform("row_order", paste0(
      "Rows are paired by position, but only those of ", tick(names(lone)),
      " are numbered out of order, as if that table alone was sorted."
    ))
  }
  match_names(names$y, names$x, "y", "rows of `x`")
}

# A label that both sides have under one name, and that tells every row apart; or NULL.
shared_identifier <- function(x, y) {
  name <- Find(
    function(name) is_identifier(x[[name]]) && is_identifier(y[[name]]),
    intersect(names(x), names(y))
  )
  if (!is.null(name)) list(x = as.character(x[[name]]), y = as.character(y[[name]]))
}

is_date <- function(x) inherits(x, c("Date", "POSIXt"))

is_identifier <- function(label) {
  (is.character(label) || is.factor(label)) && !anyDuplicated(utils::head(label, 1000)) &&
    !anyDuplicated(label)
}

# Row names, or else a text label that tells every row apart.
row_identities <- function(names, labels, n) {
  numbered <- is.null(names) || all(is_clean_number(utils::head(names)))
  label <- if (numbered) Find(is_identifier, labels)
  if (is.null(label)) names %||% seq_len(n) else as.character(label)
}
