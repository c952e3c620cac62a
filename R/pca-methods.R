#' Describe a principal component analysis
#'
#' `print()` shows the standard deviations and weights. `summary()` adds the variance shares and
#' says how the variables relate to the components.
#'
#' @param object,x A fit from [mv_pca()]; for `print()`, also its summary.
#' @param digits Whole number: significant digits to print.
#' @param ... Must be empty.
#' @return `summary()` gives the fit as a `summary.prcomp` object, with these fields added:
#' \describe{
#'   \item{`importance`}{Standard deviations and shares of the total variance.}
#'   \item{`correlations`}{Of each variable with each kept component, whether or not the fit was
#'     scaled. For an uncentred fit these are cosines about the origin.}
#'   \item{`cos2`}{Their squares: the share of a variable's variance that a component carries.}
#'   \item{`contributions`}{The percentage of a component that is due to a variable.}
#'   \item{`defining`}{For each component, the correlations that are at least three quarters of
#'     its strongest.}
#'   \item{`orthogonality_error`}{The largest entry of `crossprod(rotation)` minus the identity.}
#' }
#' @examples
#' details <- summary(mv_pca(USArrests, scale. = TRUE))
#' details
#' round(details$correlations, 2)
#' round(details$contributions, 1)
#' @export
summary.mv_pca <- function(object, ...) {
  check_no_dots(...)
  object <- unclass(as_mv_pca(object, "object"))
  share <- variance_share(object)
  object$importance <- rbind(
    "Standard deviation" = object$sdev,
    "Proportion of Variance" = round(share, 5),
    "Cumulative Proportion" = round(cumsum(share), 5)
  )
  colnames(object$importance) <- paste0("PC", seq_along(share))
  object$correlations <- variable_correlations(object)
  object$cos2 <- object$correlations^2
  object$contributions <- 100 * object$rotation^2
  object$defining <- defining_variables(object$correlations)
  gram <- cpp_cross(object$rotation, object$rotation)
  object$orthogonality_error <- max(abs(gram - diag(nrow(gram))))
  class(object) <- c("summary.mv_pca", "summary.prcomp")
  object
}

variance_share <- function(fit) {
  if (!is.null(fit$total_sd)) {
    return((fit$sdev / fit$total_sd)^2)
  }
  relative <- (fit$sdev / fit$sdev[1])^2
  relative / sum(relative)
}

# Weights times standard deviations: covariances of the variables with unit-variance components.
pca_loadings <- function(fit, k = ncol(fit$rotation)) {
  per_column(leading(fit$rotation, k), fit$sdev[seq_len(k)])
}

variable_correlations <- function(fit, k = ncol(fit$rotation)) {
  pca_loadings(fit, k) / ifelse(fit$column_sd > 0, fit$column_sd, NA)
}

leading <- function(x, k) if (k == dim(x)[2]) x else x[, seq_len(k), drop = FALSE]

# As rep(row, each = nrow(x)), in a third of the time.
down_columns <- function(x, row) rep.int(row, rep.int(nrow(x), length(row)))

per_column <- function(x, by) x * down_columns(x, by)

row_labels <- function(x, stem = "V") rownames(x) %||% paste0(stem, seq_len(nrow(x)))

defining_variables <- function(correlations) {
  found <- cpp_defining_variables(correlations, row_labels(correlations))
  names(found) <- dimnames(correlations)[[2]]
  found
}

#' @rdname summary.mv_pca
#' @export
print.mv_pca <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  checked_fit(x)
  scaled <- if (isFALSE(x$scale)) "unscaled" else "scaled"
  if (isFALSE(x$center)) scaled <- paste("uncentred,", scaled)
  cat_heading(
    if (is.null(x$total_sd)) "Principal components" else "Leading principal components",
    nrow(x$rotation), x, scaled
  )
  cat("\nStandard deviations:\n")
  print_corner(setNames(x$sdev, paste0("PC", seq_along(x$sdev))), digits)
  cat("\nRotation:\n")
  print_corner(zapsmall(x$rotation, digits), digits, "rotation")
  invisible(x)
}

#' @rdname summary.mv_pca
#' @export
print.summary.mv_pca <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  cat("Importance of components:\n")
  print_corner(x$importance, digits, "importance")
  cat("\nVariables that define each component, with their correlations:\n")
  for (component in utils::head(names(x$defining), 10)) {
    r <- x$defining[[component]]
    terms <- paste0(encodeString(names(r)), " (", sprintf("%.2f", r), ")", recycle0 = TRUE)
    cat_wrapped(paste0(component, ": ", enumerate(terms)), indent = 2, exdent = 4)
  }
  cat("\nOrthogonality error: ", format(x$orthogonality_error, digits = 2), "\n", sep = "")
  invisible(x)
}

#' From data to scores, and back
#'
#' `predict()` scores rows on the components. `fitted()` turns scores back into data in its
#' original units: exactly if every component is used, and otherwise as closely as those
#' components allow. `residuals()` gives the data less that.
#'
#' @param object A fit from [mv_pca()].
#' @param newdata Numeric matrix or data frame with the fit's columns; see [mv_input]. If left
#'   out, the fit's own scores are returned. A sparse matrix works too, and a lazy dplyr table gives
#'   a lazy table of the scores beside the columns that the fit does not use. Its rows are not
#'   read, so an infinite value gives scores that are not finite.
#' @param scores Numeric matrix or data frame of scores on the leading components. The default is
#'   the fit's own.
#' @param data Numeric matrix or data frame: the rows whose residuals are wanted. It can be left
#'   out if the fit kept every component.
#' @param k Whole number: how many leading components to use. The default is all that were kept.
#' @param ... Must be empty.
#' @return A numeric matrix.
#' @examples
#' fit <- mv_pca(USArrests[1:45, ], scale. = TRUE)
#' scores <- predict(fit, USArrests[46:50, ])
#' fitted(fit, scores, k = 2)
#' head(residuals(fit, k = 2))
#' @export
predict.mv_pca <- function(object, newdata = NULL, ...) {
  check_no_dots(...)
  object <- checked_fit(object)
  if (is.null(newdata)) {
    return(stored_scores(object[["x"]], "`retx = TRUE`"))
  }
  project_new(object, newdata, known_center(object), object$rotation / known_scale(object))
}

#' @rdname predict.mv_pca
#' @export
fitted.mv_pca <- function(object, scores = NULL, k = NULL, ...) {
  check_no_dots(...)
  object <- as_mv_pca(object, "object")
  scores <- scores %||% stored_scores(object[["x"]], "`retx = TRUE`")
  if (is.numeric(scores) && is.null(dim(scores))) scores <- t(scores)
  most <- min(NCOL(scores), ncol(object$rotation))
  k <- check_count(k %||% most, "k", 1, most)
  input <- read_columns(scores, "scores", quiet = TRUE)
  input <- if (is.null(input$names)) {
    choose_columns(input, seq_len(k))
  } else {
    matching_columns(input, colnames(object$rotation)[seq_len(k)], k, "scores")
  }
  # A last column of ones carries the centre.
  ones <- with_fields(read_columns(rep(1L, input$n)), row_names = input$row_names)
  back <- cbind(leading(object$rotation, k) * known_scale(object), known_center(object))
  manifest_values(project_rows(join_blocks(input, ones), FALSE, t(back)), object$latent)
}

#' @rdname predict.mv_pca
#' @export
residuals.mv_pca <- function(object, data = NULL, k = NULL, ...) {
  check_no_dots(...)
  fit <- as_mv_pca(object, "object")
  refuse_mixed(fit, "`residuals()`")
  if (is.null(data) && (!keeps_all(fit) || !is.null(fit$latent))) {
    fail("no_data", "The fit's scores do not give its data back.", i = "Pass `data`.")
  }
  values <- if (is.null(data)) {
    fitted(fit)
  } else {
    input_values(read_new(fit, data, rownames(fit$rotation), nrow(fit$rotation), "data"))
  }
  near <- fitted(fit, predict(fit, data), k)
  `dimnames<-`(values - near, dimnames(near))
}

stored_scores <- function(scores, setting) {
  scores %||% fail(
    "no_scores", "The fit holds no scores.",
    i = paste0("Fit it on rows in memory with ", setting, ", or pass the data to `predict()`.")
  )
}

known_center <- function(fit) {
  if (is.null(fit$center) || anyNA(fit$center)) {
    fail(
      "no_center", "The fit does not know the means of its variables.",
      i = "Give the data beside `covmat`, or give `covmat` as a list with a `center`."
    )
  }
  fit$center
}

known_scale <- function(fit, p = nrow(fit$rotation)) {
  if (isFALSE(fit$scale)) {
    return(rep(1, p))
  }
  if (!is.numeric(fit$scale) || length(fit$scale) != p) fail_damaged()
  fit$scale + 0
}
