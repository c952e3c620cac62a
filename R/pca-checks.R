pca_classes <- c("prcomp", "mv_truncated")

is_pca <- function(x) inherits(x, pca_classes)

keeps_all <- function(fit) identical(ncol(fit$rotation), length(fit$sdev)) && is.null(fit$total_sd)

as_mv_pca <- function(fit, arg = "fit") {
  check_class(fit, pca_classes, "a fit from `mv_pca()` or `prcomp()`", arg)
  checked_fit(fit)
}

#' @export
checked_fit.mv_pca <- function(fit) {
  k <- NCOL(fit$rotation)
  need_numbers(fit$rotation, c(NA, k))
  need_numbers(fit$sdev, max(k, length(fit$sdev)))
  need_numbers(fit[["x"]], c(NA, k), optional = TRUE)
  need_numbers(fit$row_squares, NROW(fit[["x"]]), optional = TRUE)
  need_numbers(fit$total_sd, 1, optional = !inherits(fit, "mv_truncated"))
  need_numbers(fit$column_sd, nrow(fit$rotation))
  if (!is.logical(fit[["regular"]] %||% NA)) fail_damaged()
  # In format 1, whole-number weights were counts.
  if (identical(fit$format_version, 1L) && is.numeric(fit$weights) &&
    all(fit$weights %% 1 == 0, na.rm = TRUE)) {
    fit$row_counts <- fit$weights
  }
  fit
}

# A plain prcomp() fit gets the fields that ours add, as far as they can be recovered.
#' @export
checked_fit.prcomp <- function(fit) {
  p <- NROW(fit$rotation)
  fit$column_sd <- rep(NA_real_, p)
  class(fit) <- c("mv_pca", "prcomp")
  checked_fit(fit)
  if (keeps_all(fit)) {
    fit$column_sd <- sqrt(drop(fit$rotation^2 %*% fit$sdev^2))
  } else if (!isFALSE(fit$scale) && abs(sum(fit$sdev^2) - p) < 1e-8 * p) {
    fit$column_sd <- rep(1, p)
  }
  fit$n.obs <- if (is.null(fit[["x"]])) NA else sum(!is.na(fit$x[, 1]))
  fit
}

# How many directions the analysed columns can span.
dimensions_of <- function(fit) fit$dimensions %||% nrow(fit$rotation)
