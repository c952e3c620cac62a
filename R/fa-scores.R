#' Factor scores
#'
#' With standardised data Z, correlations R, loadings L and uniquenesses Psi, regression scores are
#' `Z R^-1 L Phi` and Bartlett's are `Z Psi^-1 L (L' Psi^-1 L)^-1`. Ten Berge's are the
#' scores nearest the regression ones whose correlations are exactly `Phi`. New rows are
#' standardised with the fit's means and standard deviations.
#'
#' Under another correlation than Pearson's, or with gaps, Z holds the values that [mv_input]
#' describes and R is the fitted matrix. A regression score is then the factor's expected value
#' given the items that were answered. Ten Berge's scores correlate as `Phi` only so far as those
#' values correlate as R.
#'
#' @param object A fit from [mv_fa()], or components rotated by [mv_rotate()].
#' @param type String: `"regression"`, `"Bartlett"` or `"tenBerge"`. The default is the fit's own
#'   kind, or else regression.
#' @inheritParams predict.mv_pca
#' @return A numeric matrix with a column for each factor.
#' @examples
#' fit <- mv_fa(mtcars[1:28, ], 2)
#' predict(fit, mtcars[29:32, ])
#' predict(fit, mtcars[29:32, ], type = "Bartlett")
#' @export
predict.mv_fa <- function(object, newdata = NULL, type = NULL, ...) {
  check_no_dots(...)
  object <- as_mv_fa(object, "object")
  own <- object$score_method %||% "regression"
  type <- check_choice(type %||% own, score_types, "type")
  if (is.null(newdata)) {
    return(stored_scores(if (type == own) object$scores, paste0("`scores = \"", type, "\"`")))
  }
  center <- known_center(object)
  scale <- known_scale(object, nrow(object$loadings))
  project_new(object, newdata, center, score_weights(object, type) / scale)
}

score_types <- c("regression", "Bartlett", "tenBerge")

score_weights <- function(fit, type) {
  loadings <- unclass_loadings(fit$loadings)
  exact <- row_labels(loadings)[which(fit$uniquenesses < 1e-10 * variable_sd(fit)^2)]
  if (type == "Bartlett" && length(exact) > 0) {
    fail(
      "no_scores", "Bartlett scores need every uniqueness to be above zero.",
      x = paste0("It is zero for ", name_list(exact), "."),
      i = "Use regression scores, or fewer factors.", columns = exact
    )
  }
  weights <- with_error_kind(
    "no_scores", "Can't compute scores: some factor has no loadings of its own.",
    switch(type,
      regression = regression_weights(fit, loadings),
      Bartlett = bartlett_weights(fit, loadings),
      tenBerge = ten_berge_weights(fit, loadings)
    )
  )
  dimnames(weights) <- dimnames(loadings)
  weights
}

bartlett_weights <- function(fit, loadings) {
  weighted <- loadings / fit$uniquenesses
  weighted %*% solve(crossprod(loadings, weighted))
}

# Regression scores have covariance W'L Phi. The square root of Phi turns that into Phi.
ten_berge_weights <- function(fit, loadings) {
  regression <- regression_weights(fit, loadings)
  half <- matrix_power(fit$Phi, 1 / 2)
  covariance <- solve(half, crossprod(regression, loadings) %*% half)
  regression %*% solve(half, matrix_power(covariance, -1 / 2)) %*% half
}

matrix_power <- function(x, power) {
  spectrum <- eigen((x + t(x)) / 2, symmetric = TRUE)
  if (spectrum$values[nrow(x)] < 1e-12 * spectrum$values[1]) stop("It is singular.")
  spectrum$vectors %*% (spectrum$values^power * t(spectrum$vectors))
}

# R^-1 L Phi. Where L is made of eigenvectors, this has a closed form that needs no inverse of R.
regression_weights <- function(fit, loadings) {
  if (fit$method == "pc") {
    parts <- svd(loadings)
    return(parts$u %*% (t(parts$v) / parts$d))
  }
  # Maximum likelihood gives the same by the fitted matrix, which always has an inverse.
  precision <- if (fit$method != "mle" && is.null(fit$latent)) cpp_precision(fit$correlation)
  if (is.null(precision)) {
    weighted <- loadings / fit$uniquenesses
    return(weighted %*% solve(solve(fit$Phi) + crossprod(loadings, weighted)))
  }
  precision$inverse %*% loadings %*% fit$Phi
}

determinacy <- function(fit) {
  loadings <- unclass_loadings(fit$loadings)
  weights <- regression_weights(fit, loadings)
  if (is.null(fit$latent) || fit$method == "pc") {
    return(sqrt(colSums(weights * (loadings %*% fit$Phi))))
  }
  drawn <- rows_from_fit(fit, loadings)
  scores <- project_rows(latent_rows(drawn$rows, fit$latent), fit$center, weights / fit$scale)
  setNames(diag(cor(scores, drawn$factors, "complete.obs")), colnames(loadings))
}

# Normal `factors`, and `rows` made from them with the data's margins and shares of gaps.
rows_from_fit <- function(fit, loadings) {
  latent <- fit$latent
  p <- nrow(loadings)
  n <- min(10000, 500 + 2e5 %/% p)
  draw <- function(columns, stream) matrix(cpp_uniforms(n * columns, stream), n)
  # A rank correlation understates that of the normal variables behind it.
  common <- switch(fit$estimator %||% "pearson",
    spearman = 2 * sin(pi * fit$communalities / 6),
    kendall = sin(pi * fit$communalities / 2),
    fit$communalities
  )
  factors <- qnorm(draw(ncol(loadings), 1)) %*% chol(fit$Phi)
  z <- tcrossprod(factors, loadings * sqrt(common / pmax(fit$communalities, 1e-300))) +
    qnorm(draw(p, 2)) * rep(sqrt(1 - common), each = n)
  values <- z * rep(latent$sd, each = n) + rep(latent$center, each = n)
  values <- manifest_values(values, with_fields(latent, ratings = TRUE))
  values[draw(p, 3) > rep(latent$answered, each = n)] <- NA
  list(factors = factors, rows = read_columns(values, quiet = TRUE))
}
