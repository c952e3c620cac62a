# Every error, warning and message leaves through this file. Text is pasted, never interpolated,
# so braces or markup in a user's column name stay text.

#' @param kind String: the cause, which becomes the class `loadstone_error_<kind>`.
#' @param ... Strings: a headline, then lines named `x` (what is wrong) or `i` (what to do).
#' @param columns Character vector or `NULL`: the columns concerned.
#' @noRd
fail <- function(kind, ..., columns = NULL) {
  rlang::abort(
    c(...),
    class = condition_class("error", kind), columns = columns, call = user_call()
  )
}

warn <- function(kind, ..., columns = NULL) {
  class <- c(condition_class("warning", kind), "warning", "condition")
  text <- paste(c(...), collapse = "\n")
  warning(structure(list(message = text, call = NULL, columns = columns), class = class))
}

inform <- function(kind, text, columns = NULL) {
  class <- c(condition_class("message", kind), "message", "condition")
  text <- paste0(text, "\n")
  message(structure(list(message = text, call = NULL, columns = columns), class = class))
}

condition_class <- function(type, kind) paste0("loadstone_", type, c(paste0("_", kind), ""))

# The function that the user typed: the nearest public one, or the outermost of its public callers.
# The first search goes by the stack, since a handler or a function that C++ calls has no parent.
user_call <- function() {
  parents <- sys.parents()
  found <- NULL
  frame <- sys.nframe()
  while (frame > 0) {
    found <- public_name(frame) %||% found
    frame <- if (is.null(found)) frame - 1 else if (parents[frame] < frame) parents[frame] else 0
  }
  if (!is.null(found)) call(found)
}

# Found from the function itself, since lapply() calls it `FUN` and do.call() gives it no name.
public_name <- function(frame) {
  running <- sys.function(frame)
  package <- environment(public_name)
  if (identical(environment(running), package)) {
    get0(".Generic", sys.frame(frame), inherits = FALSE) %||%
      Find(function(name) identical(package[[name]], running), getNamespaceExports(package))
  }
}

# Other packages' errors about the user's input get our class too.
with_error_kind <- function(kind, headline, code) {
  withCallingHandlers(code, error = function(error) {
    if (!inherits(error, "loadstone_error")) fail(kind, headline, x = conditionMessage(error))
  })
}

# Users' text in a message, cut to a readable length.
quote_text <- function(text, quote) {
  text <- encodeString(as.character(text))
  long <- nchar(text, "bytes") > 48
  text[long] <- paste0(strtrim(text[long], 40), "...")
  paste0(quote, text, quote, recycle0 = TRUE)
}

tick <- function(names) quote_text(names, "`")

tips <- function(lines) setNames(as.character(lines), rep("i", length(lines)))

# "a, b and c", or "a, b and 7 more".
enumerate <- function(items, most = 6, last = "and") {
  if (length(items) > most) {
    items <- c(items[seq_len(most - 1)], paste(length(items) - most + 1, "more"))
  }
  n <- length(items)
  if (n <= 1) paste(items) else paste(paste(items[-n], collapse = ", "), last, items[n])
}

name_list <- function(names, most = 6) enumerate(tick(names), most)

thousands_mark <- function() if (identical(getOption("OutDec"), ",")) " " else ","

whole_number <- function(n) format(n, big.mark = thousands_mark(), scientific = FALSE, trim = TRUE)

count_of <- function(n, noun) {
  paste(if (n < 1000) n else whole_number(n), if (n == 1) noun else paste0(noun, "s"))
}

# Lines that say what is wrong, cut to a readable number.
faults <- function(lines, total = length(lines), most = 5) {
  lines <- utils::head(lines, most)
  if (total > length(lines)) lines <- c(lines, paste0("And ", total - length(lines), " more."))
  setNames(lines, rep("x", length(lines)))
}

describe_value <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (is.atomic(x) && length(x) == 1 && !is.object(x)) {
    if (is.character(x)) quote_text(x, "\"") else format(x)
  } else if (is.matrix(x)) {
    paste("a", nrow(x), "x", ncol(x), typeof(x), "matrix")
  } else {
    paste0("an object of class ", tick(class(x)[1]), " and length ", length(x))
  }
}
