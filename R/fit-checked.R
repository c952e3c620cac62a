# Fits from `stats`, and saved fits of ours, checked and brought to one shape.

# Each kind of fit has a method beside it, which returns the fit.
checked_fit <- function(fit) {
  check_format(fit)
  UseMethod("checked_fit")
}

#' @export
checked_fit.default <- function(fit) fail_damaged()

check_format <- function(fit) {
  if (!is.list(fit)) fail_damaged()
  version <- fit[["format_version"]]
  if (is_number(version) && version > format_version) {
    fail(
      "format", "The fit was saved by a later version of loadstone.",
      x = paste0(
        "It is in format ", version, ", and this version reads up to ", format_version, "."
      ),
      i = "Update loadstone, or fit it again."
    )
  }
  for (name in c("prescaled", "probe", "items", "keys", "subset", "latent", "test", "held_out")) {
    if (!is.list(fit[[name]] %||% list())) fail_damaged()
  }
}

#' The core trusts the shapes that it is given
#' @param x A field of a fit.
#' @param shape Numeric vector: a length, or rows and columns with `NA` for any.
#' @param optional Flag: whether the field may be absent.
#' @noRd
need_numbers <- function(x, shape, optional = FALSE) {
  if (optional && is.null(x)) {
    return()
  }
  actual <- if (length(shape) == 1) length(x) else dim(x)
  if (!is.double(x) || length(actual) != length(shape) || !all(actual == shape, na.rm = TRUE)) {
    fail_damaged()
  }
}

fail_damaged <- function() {
  fail("damaged", "The fit is damaged: its fields are missing or disagree.", i = "Fit it again.")
}
