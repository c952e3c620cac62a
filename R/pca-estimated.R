# PCA of what stands in for complete data: imputed values, or moments.

imputed_pca <- function(input, center, scale., keep) {
  most <- min(input$n - 2, input$p - 1)
  if (keep$rank > most || !isTRUE(center) || !is.logical(scale.)) {
    fail(
      "argument",
      paste0(
        "Imputing needs `rank.`, at most ", max(most, 0), ", and the data's own centre and scale."
      ),
      i = "`mv_retain(x, use = \"pairwise\")` suggests how many components."
    )
  }
  columns <- column_statistics(input)
  check_no_infinite(columns, input)
  sd <- replace(columns$sd, is.na(columns$sd), 0)
  available <- new_moments(input$n, input$names, columns$mean, sd)
  check_varying(available, input)
  found <- cpp_impute(input, keep$rank, check_flag(scale., "scale."))
  if (!found$converged) {
    warn("convergence", "The imputation did not converge.", "Try a lower `rank.`.")
  }
  filled <- with_fields(with_values(input, found$values), estimator = "pearson", gaps = FALSE)
  fit <- exact_pca(filled, center, scale., keep)
  fit$prescaled <- prescaled(input, available)
  gaps <- sum(input$n - columns$n)
  sdev <- with_unseen_variance(fit, gaps / input$n / input$p, input$n, scale.)
  with_fields(fit, sdev = sdev, imputed = gaps, converged = found$converged)
}

# Imputed cells lie on the components, and lack the residual variance that observed ones show. That
# is given back, equally in all directions.
with_unseen_variance <- function(fit, share_missing, n, scaled) {
  p <- nrow(fit$rotation)
  kept <- seq_len(ncol(fit$rotation))
  variances <- (fit$sdev / fit$sdev[1])^2
  freedom <- max(n * p * (1 - share_missing) - p - length(kept) * (n + p - length(kept) - 1), 1)
  unseen <- sum(variances[-kept]) * n * p * share_missing / freedom
  whole <- variances + unseen / p
  whole[-kept] <- whole[-kept] + unseen * (1 - length(whole) / p) / length(whole[-kept])
  fit$sdev[1] * sqrt(
    sort(whole, decreasing = TRUE) * if (scaled) sum(variances) / sum(whole) else 1
  )
}

pca_of_moments <- function(input, center, scale., keep) {
  if (!isTRUE(center)) fail_argument("center", "TRUE when the fit is made from moments", center)
  moments <- pca_moments(input, TRUE, scale., TRUE)
  if (moments$standardised && !isTRUE(scale.)) moments$scale <- moments$scale * moments$sd
  found <- cpp_moment_components(
    moments$correlation, moments$sd / moments$scale, min(keep$rank, moments$p)
  )
  check_semidefinite(found$unit_variances, moments)
  k <- min(keep$rank, sum(found$sdev > keep$tol * found$sdev[1]))
  names <- component_names(input, k)
  found$rotation <- `dimnames<-`(leading(found$rotation, k), list(moments$names, names[[3]]))
  input$latent <- latent_model(input, moments)
  if (has_rows(input) && keep$scores) {
    found <- c(
      found,
      cpp_scores(
        latent_rows(input, input$latent), moments$center, moments$scale, found$rotation, names[-1]
      )
    )
  }
  new_pca(found, input, moments, TRUE, !isFALSE(scale.) || any(abs(moments$scale - 1) > 1e-8))
}
