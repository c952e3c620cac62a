#' Describe a factor analysis
#'
#' `print()` shows the loadings with each variable's communality and uniqueness, the variance
#' explained, the factor correlations and the test. `summary()` returns those tables.
#'
#' Under an oblique rotation a factor explains its entry in the diagonal of `Phi L'L`, so that the
#' entries add up to the total communality.
#'
#' @param object,x A fit from [mv_fa()]; for `print()`, also its summary.
#' @param digits Whole number: decimals to print.
#' @param cutoff Number: loadings smaller than this are left blank.
#' @param sort Flag: whether to group the variables by their strongest factor.
#' @param ... Must be empty.
#' @return `summary()` gives a list with:
#' \describe{
#'   \item{`table`}{A data frame of loadings (the pattern), `communality` and `uniqueness`.}
#'   \item{`structure`}{The correlations of the variables with the factors.}
#'   \item{`variance`}{The variance that each factor explains, and its share of the total.}
#'   \item{`Phi`}{The factor correlations.}
#'   \item{`indices`}{Measures of fit; see [residuals.mv_fa()].}
#'   \item{`determinacy`}{The correlation of each factor with its regression scores. Under ranks,
#'     ratings or gaps it comes from scoring rows drawn from the fit, with the data's margins and
#'     shares of gaps.}
#' }
#' @examples
#' fit <- mv_fa(factors = 2, covmat = ability.cov, rotation = "promax")
#' print(fit, cutoff = 0.3, sort = TRUE)
#' summary(fit)$structure
#' @export
summary.mv_fa <- function(object, ...) {
  check_no_dots(...)
  object <- as_mv_fa(object, "object")
  explained <- factor_variance(object)
  share <- explained / total_variance(object)
  result <- list(
    table = as.data.frame(loadings_table(object)),
    structure = factor_structure(object),
    variance = rbind("Variance" = explained, "Proportion" = share, "Cumulative" = cumsum(share)),
    Phi = object$Phi, indices = fit_indices(object), determinacy = determinacy(object),
    fit = object[setdiff(names(object), c("scores", "x", "labels", "correlation", "latent"))]
  )
  class(result) <- "summary.mv_fa"
  result
}

loadings_table <- function(fit) {
  cbind(
    unclass_loadings(fit$loadings),
    communality = fit$communalities, uniqueness = fit$uniquenesses
  )
}

factor_variance <- function(fit) rowSums(fit$Phi * crossprod(unclass_loadings(fit$loadings)))

# Only rotated components of unscaled data have variances other than 1.
variable_sd <- function(fit) fit$column_sd %||% rep(1, nrow(fit$loadings))

total_variance <- function(fit) sum(variable_sd(fit)^2)

factor_structure <- function(fit) {
  sd <- variable_sd(fit)
  unclass_loadings(fit$loadings) %*% fit$Phi / ifelse(sd > 0, sd, NA)
}

is_oblique <- function(Phi) any(abs(Phi - diag(nrow(Phi))) > 1e-8)

#' @rdname summary.mv_fa
#' @export
print.mv_fa <- function(x, digits = 3, cutoff = 0.1, sort = FALSE, ...) {
  print(summary(x), digits = digits, cutoff = cutoff, sort = sort)
  invisible(x)
}

#' @rdname summary.mv_fa
#' @export
print.summary.mv_fa <- function(x, digits = 3, cutoff = 0, sort = FALSE, ...) {
  digits <- check_count(digits, "digits", 0, 15)
  fit <- x$fit
  k <- fit$factors
  title <- c(
    mle = "Maximum-likelihood", minres = "Minimum-residual", pa = "Principal-axis",
    pc = "Principal-component"
  )
  title <- paste(title[fit$method], "factors")
  cat_heading(title, nrow(x$table), fit)
  cat_wrapped(paste0("Rotation: ", fit$rotated_by %||% "none"))
  table <- as.matrix(x$table)
  if (check_flag(sort, "sort")) {
    size <- abs(leading(table, k))
    table <- table[order(max.col(size, "first"), -apply(size, 1, max)), , drop = FALSE]
  }
  cat("\n")
  print_decimals(table, digits, "loadings", check_number(cutoff, "cutoff", 0) * (col(table) <= k))
  cat("\n")
  print_decimals(x$variance, digits, "variance")
  if (is_oblique(x$Phi)) {
    cat("\nFactor correlations:\n")
    print_decimals(x$Phi, digits, "Phi")
  }
  cat_factor_test(fit)
  cat_indices(x$indices)
  invisible(x)
}
