# PCA of what stands in for complete data: imputed values, or moments.

imputed_pca <- function(table, center, scale., keep) {
  most <- min(table$n - 2, table$p - 1)
  if (keep$rank > most || !isTRUE(center) || !is.logical(scale.)) {
    fail(
      "argument",
      paste0(
        "Imputing needs `rank.`, at most ", max(most, 0), ", and the data's own centre and scale."
      ),
      i = "`mv_retain(x, use = \"pairwise\")` suggests how many components."
    )
  }
  columns <- column_statistics(table)
  check_no_infinite(columns, table)
  spread <- replace(columns$sd, is.na(columns$sd), 0)
  check_varying(
    list(center = replace(columns$mean, spread == 0, 0), spread = spread, names = table$names)
  )
  gaps <- sum(table$n - columns$n)
  found <- cpp_impute(table, keep$rank, check_flag(scale., "scale."))
  if (!found$converged) {
    warn("convergence", "The imputation did not converge.", "Try a lower `rank.`.")
  }
  table[c("parts", "height", "rows", "columns")] <- list(list(found$values), table$n, NULL, NULL)
  c(pca_of_table(table, center, scale., keep), list(imputed = gaps, converged = found$converged))
}

pca_of_moments <- function(moments, table, center, scale., keep) {
  if (!isTRUE(center)) fail_argument("center", "TRUE when the fit is made from moments", center)
  p <- length(moments$spread)
  scale <- pca_scale(scale., moments, list(p = p, names = moments$names))
  column_sd <- moments$spread / scale
  unit <- max(column_sd)
  spectrum <- cpp_eigen(moments$correlation * tcrossprod(column_sd / unit))
  check_semidefinite(spectrum$values)
  sdev <- unit * sqrt(pmax(spectrum$values, 0))
  kept <- seq_len(min(keep$rank, sum(sdev > keep$tol * sdev[1])))
  found <- list(sdev = sdev, rotation = spectrum$vectors[, kept, drop = FALSE])
  dimnames(found$rotation) <- list(moments$names, paste0("PC", kept))

  standardise <- moments$is_correlation && !is.null(table)
  if (standardise) scale <- scale * moments$own_spread
  if (!is.null(table) && keep$scores) {
    names <- list(used_row_names(table), colnames(found$rotation))
    found <- c(found, cpp_scores(table, moments$center, scale, found$rotation, names))
  }
  center <- moments$center %||% rep(NA_real_, p)
  fit <- new_pca(
    found, center, if (standardise || !isFALSE(scale.)) scale, column_sd, moments$n, table
  )
  fit$estimator <- moments$estimator
  fit
}
