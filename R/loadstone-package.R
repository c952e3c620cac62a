#' @section Conditions:
#' Errors inherit from `loadstone_error`, warnings from `loadstone_warning` and messages from
#' `loadstone_message`. Each also has a class for its cause, such as `loadstone_error_missing`, and
#' the columns concerned in its `columns` field.
#' @seealso [mv_input] for the data that every function takes, and [mv_info()] for threads.
#' @useDynLib loadstone, .registration = TRUE
#' @importFrom Rcpp evalCpp
#' @importFrom rlang .data
#' @import stats
#' @keywords internal
"_PACKAGE"

# Written into every fit, so that a later release can tell which fields to expect.
format_version <- 3L

# Resampling follows set.seed(): the core's streams start from one draw of R's generator.
draw_seed <- function() sample.int(.Machine$integer.max, 1)

# rlang's makes one more call, and a small fit uses it dozens of times.
`%||%` <- function(x, y) if (is.null(x)) y else x
