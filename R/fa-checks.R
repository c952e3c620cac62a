as_mv_fa <- function(fit, arg = "fit") {
  check_class(fit, "factanal", "a fit from `mv_fa()` or `factanal()`", arg)
  checked_fit(fit)
}

#' @export
checked_fit.mv_fa <- function(fit) {
  loadings <- unclass_loadings(fit$loadings)
  need_numbers(loadings, c(NA, NA))
  k <- ncol(loadings)
  need_numbers(fit$uniquenesses, nrow(loadings))
  need_numbers(fit$column_sd, nrow(loadings), optional = TRUE)
  need_numbers(fit$scores, c(NA, k), optional = TRUE)
  need_numbers(fit$correlation, rep(nrow(loadings), 2), optional = TRUE)
  need_numbers(fit$Phi, c(k, k))
  need_numbers(fit$rotmat, c(k, k), optional = TRUE)
  # Format 1 numbers the rotation's criterion.
  criterion <- if (is.list(fit$rotated_with)) fit$rotated_with$criterion
  if (is.numeric(criterion)) {
    names <- c("none", "orthomax", "promax", "oblimin", "geomin", "target")
    fit$rotated_with$criterion <- names[criterion]
  }
  fit
}

# A plain factanal() fit. Its `rotmat` ignores the final order and signs before R 4.5, so the
# rotation is recovered from the unrotated loadings, which the uniquenesses determine.
#' @export
checked_fit.factanal <- function(fit) {
  loadings <- unclass_loadings(fit$loadings)
  k <- NCOL(loadings)
  fit$Phi <- diag(k)
  class(fit) <- c("mv_fa", "factanal")
  need_numbers(checked_fit(fit)$correlation, c(NA, NA))
  if (!is.null(fit$rotmat)) {
    root <- sqrt(fit$uniquenesses)
    spectrum <- cpp_eigen(fit$correlation / tcrossprod(root))
    strength <- sqrt(pmax(spectrum$values - 1, 0))
    unrotated <- root * pca_loadings(list(rotation = spectrum$vectors, sdev = strength), k)
    fit$rotmat <- unname(qr.solve(arrange_factors(unrotated)$loadings, loadings))
    fit$Phi <- solve(crossprod(fit$rotmat))
  }
  dimnames(fit$Phi) <- rep(list(colnames(loadings)), 2)
  fit$communalities <- rowSums((loadings %*% fit$Phi) * loadings)
  fit
}
