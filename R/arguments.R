# Checks of single arguments. Each returns the value in the form that the caller computes with.

fail_argument <- function(arg, need, value) {
  fail(
    "argument", paste0(tick(arg), " must be ", need, "."),
    x = paste0("It is ", describe_value(value), ".")
  )
}

is_number <- function(x) is.numeric(x) && length(x) == 1 && !is.na(x)

check_flag <- function(x, arg) {
  if (!(is.logical(x) || is.numeric(x)) || length(x) != 1 || is.na(x) || !(x == 0 || x == 1)) {
    fail_argument(arg, "TRUE or FALSE", x)
  }
  as.logical(x)
}

check_count <- function(x, arg, least = 1, most = .Machine$integer.max) {
  if (!is_number(x) || x < least || x > most || x != trunc(x)) {
    range <- if (most < .Machine$integer.max) c("from", least, "to", most) else c(">=", least)
    fail_argument(arg, paste(c("a whole number", range), collapse = " "), x)
  }
  as.integer(x)
}

check_number <- function(x, arg, least = -Inf, most = Inf, open = FALSE) {
  if (!is_number(x) || !is.finite(x) || x < least || x > most || (open && x %in% c(least, most))) {
    range <- if (is.finite(most)) {
      c("between", least, "and", most)
    } else {
      c(if (open) ">" else ">=", least)
    }
    fail_argument(arg, paste(c("a number", range), collapse = " "), x)
  }
  as.double(x)
}

check_string <- function(x, arg) {
  if (!is.character(x) || length(x) != 1 || is.na(x) || !nzchar(x)) {
    fail_argument(arg, "a string", x)
  }
  x
}

# Like match.arg(), but blind to case and with a classed error.
check_choice <- function(x, choices, arg) {
  if (identical(x, choices)) {
    return(choices[1])
  }
  found <- NA
  if (is.character(x) && length(x) == 1) {
    found <- match(x, choices)
    if (is.na(found)) found <- pmatch(tolower(x), tolower(choices))
  }
  if (is.na(found)) fail_argument(arg, enumerate(paste0("\"", choices, "\""), 20, "or"), x)
  choices[found]
}

# An argument that is ignored in silence could change what the user believes was computed.
check_no_dots <- function(...) {
  if (...length() > 0) {
    given <- ...names() %||% character(...length())
    given <- ifelse(is.na(given) | given == "", "an unnamed one", tick(given))
    fail("argument", paste0("Unknown argument: ", enumerate(given), "."))
  }
}

#' One value for each column
#' @param x Numeric vector; matched by name if it names every column.
#' @param arg String: the argument's name.
#' @param table The data, from `as_table()`.
#' @noRd
check_per_column <- function(x, arg, table) {
  if (is_number(x)) x <- rep(x[[1]], table$p)
  if (!is.numeric(x) || length(x) != table$p || !all(is.finite(x))) {
    fail_argument(arg, paste("TRUE, FALSE or", count_of(table$p, "finite number")), x)
  }
  if (!is.null(table$names) && all(table$names %in% names(x))) x <- x[table$names]
  as.double(x)
}

check_fit <- function(fit, classes, need, arg = "fit") {
  if (!inherits(fit, classes)) fail_argument(arg, need, fit)
}

need_package <- function(package, purpose) {
  if (!requireNamespace(package, quietly = TRUE)) {
    fail(
      "package", paste0("The package ", package, " is needed ", purpose, "."),
      i = paste0("Run `install.packages(\"", package, "\")`.")
    )
  }
}
