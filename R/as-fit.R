# Fits from `stats`, and saved fits of ours, checked and brought to one shape.

pca_classes <- c("prcomp", "mv_truncated")

is_pca <- function(x) inherits(x, pca_classes)

keeps_all <- function(fit) identical(ncol(fit$rotation), length(fit$sdev)) && is.null(fit$total_sd)

# A plain prcomp() fit, with the fields that ours add as far as they can be recovered.
as_mv_pca <- function(fit, arg = "fit") {
  check_fit(fit, pca_classes, "a fit from `mv_pca()` or `prcomp()`", arg)
  classes <- oldClass(fit)
  # `$` on a classed list first searches for a method, which takes longer than the checks.
  fit <- unclass(fit)
  k <- NCOL(fit$rotation)
  need_numbers(fit$rotation, c(NA, k))
  need_numbers(fit$sdev, max(k, length(fit$sdev)))
  need_numbers(fit[["x"]], c(NA, k), optional = TRUE)
  need_numbers(fit$row_squares, NROW(fit[["x"]]), optional = TRUE)
  need_numbers(fit$total_sd, 1, optional = !any(classes == "mv_truncated"))
  p <- nrow(fit$rotation)
  if (!any(classes == "mv_pca")) {
    fit$column_sd <- if (k == length(fit$sdev)) {
      sqrt(drop(fit$rotation^2 %*% fit$sdev^2))
    } else {
      rep(if (!isFALSE(fit$scale) && abs(sum(fit$sdev^2) - p) < 1e-8 * p) 1 else NA_real_, p)
    }
    fit$n.obs <- if (is.null(fit[["x"]])) NA else sum(!is.na(fit$x[, 1]))
    classes <- c("mv_pca", "prcomp")
  }
  need_numbers(fit$column_sd, p)
  oldClass(fit) <- classes
  fit
}

# A plain factanal() fit. Its `rotmat` ignores the final order and signs before R 4.5, so the
# rotation is recovered from the unrotated loadings, which the uniquenesses determine.
as_mv_fa <- function(fit, arg = "fit") {
  check_fit(fit, "factanal", "a fit from `mv_fa()` or `factanal()`", arg)
  loadings <- unclass_loadings(fit$loadings)
  need_numbers(loadings, c(NA, NA))
  need_numbers(fit$uniquenesses, nrow(loadings))
  need_numbers(fit$column_sd, nrow(loadings), optional = TRUE)
  need_numbers(fit$scores, c(NA, ncol(loadings)), optional = TRUE)
  need_numbers(fit$correlation, rep(nrow(loadings), 2), optional = inherits(fit, "mv_fa"))
  k <- ncol(loadings)
  if (!inherits(fit, "mv_fa")) {
    root <- sqrt(fit$uniquenesses)
    spectrum <- cpp_eigen(fit$correlation / tcrossprod(root))
    strength <- sqrt(pmax(spectrum$values - 1, 0))
    unrotated <- root * pca_loadings(list(rotation = spectrum$vectors, sdev = strength), k)
    unrotated <- arrange_factors(unrotated)
    fit$Phi <- diag(k)
    if (!is.null(fit$rotmat)) {
      fit$rotmat <- unname(qr.solve(unrotated, loadings))
      fit$Phi <- solve(crossprod(fit$rotmat))
    }
    dimnames(fit$Phi) <- rep(list(colnames(loadings)), 2)
    fit$communalities <- rowSums((loadings %*% fit$Phi) * loadings)
    class(fit) <- c("mv_fa", "factanal")
  }
  need_numbers(fit$Phi, c(k, k))
  need_numbers(fit$rotmat, c(k, k), optional = TRUE)
  fit
}

check_cca <- function(fit) {
  pairs <- max(length(fit$cor), 1)
  need_numbers(fit$cor, pairs)
  if (!is_number(fit$n.obs)) fail_damaged()
  for (side in c("x", "y")) {
    field <- function(name) fit[[paste0(side, name)]]
    need_numbers(field("coef"), c(NA, max(NCOL(field("coef")), pairs)))
    need_numbers(field("structure"), c(nrow(field("coef")), pairs))
    need_numbers(field("scores"), c(NROW(fit$xscores), pairs), optional = is.null(fit$xscores))
  }
}

check_kmeans <- function(fit) {
  need_numbers(fit$centers, c(length(fit$size), NA))
  if (!is.numeric(fit$cluster) || length(fit$centers) == 0 || !all(is.finite(fit$centers))) {
    fail_damaged()
  }
  if (!is.null(fit$pca)) as_mv_pca(fit$pca)
  fit
}

check_lda <- function(fit) {
  check_fit(fit, "mv_lda", "a fit from `mv_lda()`", "object")
  k <- max(length(fit$svd), 1)
  need_numbers(fit$svd, k)
  need_numbers(fit$scaling, c(NA, k))
  need_numbers(fit$structure, dim(fit$scaling))
  need_numbers(fit$means, c(length(fit$prior), nrow(fit$scaling)))
  need_numbers(fit$scores, c(length(fit$grouping), k), optional = TRUE)
  if (!all(names(fit$prior) %in% fit$lev)) fail_damaged()
  if (!is.null(fit$pca)) as_mv_pca(fit$pca)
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
