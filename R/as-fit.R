# Fits from `stats`, and saved fits of ours, checked and brought to one shape.

pca_classes <- c("prcomp", "mv_truncated")

is_pca <- function(x) inherits(x, pca_classes)

keeps_all <- function(fit) identical(ncol(fit$rotation), length(fit$sdev)) && is.null(fit$total_sd)

# A plain prcomp() fit, with the fields that ours add as far as they can be recovered.
as_mv_pca <- function(fit, arg = "fit") {
  check_fit(fit, pca_classes, "a fit from `mv_pca()` or `prcomp()`", arg)
  k <- ncol(fit$rotation)
  if (!is.matrix(fit$rotation) || !is.double(fit$rotation) || !is.double(fit$sdev) ||
    length(fit$sdev) < k || (!is.null(fit[["x"]]) && !identical(ncol(fit[["x"]]), k))) {
    fail_damaged()
  }
  if (!inherits(fit, "mv_pca")) {
    p <- nrow(fit$rotation)
    fit$column_sd <- if (k == length(fit$sdev)) {
      sqrt(drop(fit$rotation^2 %*% fit$sdev^2))
    } else {
      rep(if (!isFALSE(fit$scale) && abs(sum(fit$sdev^2) - p) < 1e-8 * p) 1 else NA_real_, p)
    }
    fit$n.obs <- if (is.null(fit[["x"]])) NA else sum(!is.na(fit$x[, 1]))
    class(fit) <- c("mv_pca", "prcomp")
  }
  if (length(fit$column_sd) != nrow(fit$rotation)) fail_damaged()
  fit
}

# A plain factanal() fit. Its `rotmat` ignores the final order and signs before R 4.5, so the
# rotation is recovered from the unrotated loadings, which the uniquenesses determine.
as_mv_fa <- function(fit, arg = "fit") {
  check_fit(fit, "factanal", "a fit from `mv_fa()` or `factanal()`", arg)
  loadings <- unclass_loadings(fit$loadings)
  if (!is.matrix(loadings) || !is.double(loadings) || length(fit$uniquenesses) != nrow(loadings)) {
    fail_damaged()
  }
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
  if (!identical(dim(fit$Phi), c(k, k))) fail_damaged()
  fit
}
