# A formula and its data may open a call in either order, so that `df |> mv_pca(~ a + b)` works.

# For a generic: the formula, or the column names, that its first arguments hold; or else NULL.
dispatched_on <- function(x, ...) {
  selects <- function(value) inherits(value, "formula") || is_names(value)
  if (!missing(x) && selects(x)) {
    return(x)
  }
  names <- ...names() %||% character(...length())
  for (i in c(which(names %in% c("formula", "y")), utils::head(which(names %in% c("", NA)), 1))) {
    if (selects(...elt(i))) {
      return(...elt(i))
    }
  }
}

is_names <- function(x) is.character(x) && is.null(dim(x))

# A method's call as the user would write it again: by the generic's name, formula first.
generic_call <- function(call, generic, data = NULL) {
  if (!is.call(call[[1]])) call[[1]] <- as.name(generic)
  if (inherits(data, "formula")) call[c("formula", "data")] <- call[c("data", "formula")]
  call
}

# The other functions keep the argument order of their counterparts, where `data` is not second.
# If this is true of the calling function, it returns call_with_data().
opens_with_formula_and_data <- function() {
  given <- opening_arguments(sys.parent(), parent.frame(2))
  inherits(given$second, "formula") ||
    (inherits(given$first, "formula") && !(is.atomic(given$second) && is.null(dim(given$second))))
}

# Calls the calling function again with its second argument named `data`. The first two arguments
# are not evaluated twice.
call_with_data <- function() {
  given <- opening_arguments(sys.parent(), parent.frame(2))
  method <- sys.function(sys.parent())
  call <- again <- given$call
  names(call)[3] <- names(again)[3] <- "data"
  again[1:3] <- list(method, quote(.first), quote(.second))
  result <- eval(again, list(.first = given$first, .second = given$second), parent.frame(2))
  if (!is.data.frame(result) && !is.null(result[["call"]])) result$call <- match.call(method, call)
  result
}

# The call of a frame and the values of its first two arguments, if they are given by position.
opening_arguments <- function(frame, caller) {
  call <- match.call(function(...) NULL, sys.call(frame), envir = caller)
  names(call) <- names <- rlang::names2(call)
  if (length(call) < 3 || any(names[2:3] != "") || any(c("x", "data") %in% names)) {
    return(NULL)
  }
  marked <- replace(call, 3, list(quote(.second)))
  marked <- as.list(match.call(sys.function(frame), marked, envir = caller))
  second <- names(marked)[vapply(marked, identical, NA, quote(.second))]
  values <- sys.frame(frame)
  list(call = call, first = values$x, second = if (nzchar(second)) values[[second]])
}
