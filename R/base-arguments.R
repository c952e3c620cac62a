# Checks of single arguments. Each returns the value in the form that the caller computes with.

fail_argument <- function(arg, need, value) {
  fail(
    "argument", paste0(tick(arg), " must be ", need, "."),
    x = paste0("It is ", describe_value(value), ".")
  )
}

is_number <- function(x) is.numeric(x) && length(x) == 1 && !is.na(x)

is_word <- function(x) rlang::is_string(x) && nzchar(x)

is_plain_vector <- function(x) is.atomic(x) && is.null(dim(x))

# A list with a class that is no kind of data.
is_model <- function(x) is.list(x) && is.object(x) && !is.data.frame(x) && !is_source(x)

check_flag <- function(x, arg) {
  if (!(is.logical(x) || is.numeric(x)) || !isTRUE(x %in% 0:1)) {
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
  if (!is_number(x) || any(!is.finite(x), x < least, x > most, open & x %in% c(least, most))) {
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
  if (!is_word(x)) fail_argument(arg, "a string", x)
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

# What other packages call our arguments. The first of ours that the function has is suggested.
other_names <- list(
  list(
    theirs = c(
      "k", "ncp", "ncomp", "nfactors", "nf", "n", "n.comp", "n_components", "num_comp", "rank"
    ),
    ours = c("rank.", "factors", "centers", "k")
  ),
  list(theirs = c("scale.unit", "scale", "scaled", "standardize", "standardise"), ours = "scale."),
  list(theirs = "rotate", ours = c("rotation", "method")),
  list(theirs = c("fm", "linkage", "cor"), ours = "method"),
  list(theirs = c("method", "correlation"), ours = "cor"),
  list(theirs = c("row.w", "w", "wt"), ours = "weights"),
  list(theirs = c("freq", "frequency", "count"), ours = "counts"),
  list(theirs = c("quali.sup", "quanti.sup"), ours = "supplementary"),
  list(theirs = c("na.rm", "missing", "use"), ours = "na.action"),
  list(theirs = c("type", "what"), ours = "matrix"),
  list(theirs = c("col", "col.ind", "habillage"), ours = "colour"),
  list(theirs = c("distance", "dist"), ours = "metric")
)

# An argument that is ignored in silence could change what the user believes was computed.
check_no_dots <- function(...) {
  if (...length() > 0) {
    fail_unknown(...names() %||% character(...length()), names(formals(sys.function(sys.parent()))))
  }
}

fail_unknown <- function(given, known) {
  known <- setdiff(known, "...")
  nearest <- function(name) {
    ours <- unlist(lapply(other_names, function(entry) if (name %in% entry$theirs) entry$ours))
    apart <- utils::adist(name, known, ignore.case = TRUE)
    c(intersect(ours, known), known[apart == min(apart) & apart <= min(2, nchar(name) / 3)])[1]
  }
  named <- !given %in% c("", NA)
  ours <- vapply(given[named], nearest, "")
  ours <- utils::head(ours[!is.na(ours)], 3)
  fail(
    "argument",
    paste0("Unknown argument: ", enumerate(ifelse(named, tick(given), "an unnamed one")), "."),
    tips(paste0("In place of ", tick(names(ours)), ", use ", tick(ours), ".", recycle0 = TRUE))
  )
}

#' One value for each column
#' @param x Numeric vector; matched by name if it has names.
#' @param arg String: the argument's name.
#' @param input List from `new_input()` or `new_moments()`.
#' @noRd
check_per_column <- function(x, arg, input) {
  if (is_number(x)) x <- rep(x[[1]], input$p)
  if (!is.numeric(x) || length(x) != input$p || !all(is.finite(x))) {
    fail_argument(arg, paste("TRUE, FALSE or", count_of(input$p, "finite number")), x)
  }
  as.double(x[match_names(names(x), input$names, arg, "columns") %||% TRUE])
}

check_class <- function(x, classes, need, arg = "fit") {
  if (!inherits(x, classes)) fail_argument(arg, need, x)
}

need_package <- function(package, purpose) {
  if (!requireNamespace(package, quietly = TRUE)) {
    fail(
      "package", paste0("The package ", package, " is needed ", purpose, "."),
      i = paste0("Run `install.packages(\"", package, "\")`.")
    )
  }
}
