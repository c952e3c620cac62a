# Alpha's interval, the omegas, and the congruence of two fits.

# With T the trace of the covariances S and V their sum, log(1 - alpha) is a function of kT / V - 1,
# and its gradient in S is `slope`. In normal data its variance is 2 tr((slope S)^2) / n (van Zyl,
# Neudecker and Nel 2000).
alpha_interval <- function(alpha, covariance, items, keys, moments, level) {
  k <- length(keys)
  total <- sum(covariance)
  rows <- if (!is.null(items)) redrawable(items)
  if (!isTRUE(all(alpha < 1, total > 0, moments$n > 3)) || (is.null(rows) && !moments$plain)) {
    return(c(lower = NA_real_, upper = NA_real_))
  }
  slope <- k / (k - 1) / (1 - alpha) * (diag(k) - sum(diag(covariance)) / total) / total
  turned <- slope %*% covariance
  n <- if (is.null(rows)) moments$n else min(effective_rows(items), moments$n)
  variance <- 2 * sum(turned * t(turned)) / (n - 2)
  freedom <- n - 2
  if (!is.null(rows)) {
    answers <- centred_answers(rows, moments)
    each <- slope / pmax(answers$sizes, 1e-300)
    form <- function(x, middle) rowSums(cpp_product(x, middle) * x)
    influence <- answers$weights *
      (form(per_column(answers$z, keys), each) - form(answers$given, each * covariance))
    variance <- max(variance, sum(influence^2) * rows$shrink^2 * n / max(n - 3, 1))
    # Satterthwaite's count: a variance that rests on a few rows is itself uncertain.
    squares <- influence^2
    freedom <- min(freedom, 2 * sum(squares)^2 / sum((squares - mean(squares))^2), na.rm = TRUE)
  }
  reach <- qt((1 + level) / 2, max(freedom, 1)) * sqrt(variance)
  c(lower = 1 - (1 - alpha) * exp(reach), upper = 1 - (1 - alpha) * exp(-reach))
}

omegas <- function(r, factors) {
  k <- nrow(r)
  factors <- factors %||% if (k >= 9) 3 else 1
  if (k < 3 || !(sum(r) > 0)) {
    return(c(omega = NA_real_, omega_h = NA_real_))
  }
  if (factor_dof(k, factors) < 0) fail_argument("factors", paste("fewer, for", k, "items"), factors)
  minres <- function(r, factors, ...) {
    suppressWarnings(
      mv_fa(covmat = unname(r), factors = factors, method = "minres", ...), "loadstone_warning"
    )
  }
  fit <- minres(r, factors, rotation = if (factors > 1) "oblimin" else "none")
  general <- if (factors == 2) {
    sqrt(abs(fit$Phi[2])) * c(1, sign(fit$Phi[2]))
  } else if (factors > 2) {
    unclass_loadings(minres(fit$Phi, 1)$loadings)
  }
  c(
    omega = 1 - sum(fit$uniquenesses) / sum(r),
    omega_h = if (factors > 1) sum(unclass_loadings(fit$loadings) %*% general)^2 / sum(r) else NA
  )
}

#' Congruence of the factors of two fits
#'
#' Tucker's coefficient is the cosine between two columns of loadings. From 0.85 two factors are
#' fairly alike, and from 0.95 they can be taken as the same (Lorenzo-Seva and ten Berge 2006). A
#' negative one is the same factor, mirrored. To compare two groups, fit each in the same way.
#'
#' @param x,y Factor fits, PCAs, or numeric matrices of loadings. Variables are matched by name.
#' @param ... Must be empty.
#' @return A matrix with a row for each factor of `x` and a column for each of `y`.
#' @references Lorenzo-Seva, U. and ten Berge, J. M. F. (2006). Tucker's congruence coefficient as a
#'   meaningful index of factor similarity. *Methodology*, 2, 57-64.
#' @examples
#' items <- na.omit(mv_example("personality"))
#' round(mv_congruence(mv_fa(items[1:1200, ], 5), mv_fa(items[-(1:1200), ], 5)), 2)
#' @export
mv_congruence <- function(x, y, ...) {
  check_no_dots(...)
  unit_columns <- function(x, arg) {
    if (inherits(x, "psych")) x <- x$loadings
    x <- if (gives_scores(x)) fit_axes(x)$arrows else unclass_loadings(x)
    if (!is.matrix(x) || !is.numeric(x) || !all(is.finite(x)) || !all(colSums(x != 0) > 0)) {
      fail_argument(arg, "a fit, or a matrix of loadings with no column of zeros", x)
    }
    x <- per_column(x, 1 / apply(abs(x), 2, max))
    per_column(x, 1 / sqrt(colSums(x^2)))
  }
  x <- unit_columns(x, "x")
  y <- unit_columns(y, "y")
  rows <- match_names(rownames(y), rownames(x), "y", "variables of `x`") %||% TRUE
  if (nrow(x) != nrow(y)) {
    fail(
      "columns", "Both fits must have the same variables.",
      x = paste0("`x` has ", nrow(x), " and `y` has ", nrow(y), ".")
    )
  }
  crossprod(x, y[rows, , drop = FALSE])
}
