# Moments are a list of `n`, `names`, `center`, `spread` (standard deviations about `center`) and
# `correlation`. They come from a table or from a `covmat` argument.

# Past this, one p x p matrix takes 3.2 GB and a fit needs several.
most_variables <- 20000L

check_order <- function(size, what = "variables") {
  if (size > most_variables) {
    fail(
      "limit", paste0("This needs a square matrix over ", count_of(size, sub("s$", "", what)), "."),
      x = paste0("The limit is ", format(most_variables, big.mark = ","), ".")
    )
  }
}

#' @param table The data, from `as_table()`.
#' @param center Numeric vector, `NA` where a column's mean is wanted.
#' @param correlation Flag: whether to compute the p x p matrix.
#' @noRd
table_moments <- function(table, center = rep(NA_real_, table$p), correlation = TRUE) {
  need_rows(table, 2)
  if (correlation) check_order(table$p)
  moments <- cpp_moments(table, center, correlation)
  check_spreads(moments$spread, table)
  c(moments, list(n = if (is.null(table$weights)) table$n else sum(table$weights), names = table$names))
}

check_spreads <- function(spread, table) {
  sound <- is.finite(spread) & spread < 1e290 & (spread > 1e-290 | spread == 0)
  if (!all(sound)) fail_not_finite(table, which(!sound))
}

# TRUE, FALSE or numbers, as table_moments() takes them.
check_center <- function(center, arg, table) {
  if (is.logical(center)) {
    rep(if (check_flag(center, arg)) NA_real_ else 0, table$p)
  } else {
    check_per_column(center, arg, table)
  }
}

# A column that varies only in its last bit, as 0.3 and 0.1 + 0.2 do, is constant too.
is_constant <- function(moments) {
  moments$spread <= .Machine$double.eps * abs(moments$center %||% 0)
}

check_varying <- function(moments, hint = "Drop them.") {
  constant <- is_constant(moments)
  if (any(constant)) {
    names <- (moments$names %||% paste0("V", seq_along(constant)))[constant]
    fail(
      "constant", "Constant columns can't be scaled to unit variance.",
      x = paste0("Constant: ", name_list(names), "."), i = hint, columns = names
    )
  }
}

#' @param covmat Covariance matrix, or a list as `cov.wt()` gives.
#' @noRd
covmat_moments <- function(covmat) {
  given <- if (is.list(covmat) && !is.data.frame(covmat)) covmat else list(cov = covmat)
  cov <- given[["cov"]]
  if (is.data.frame(cov)) cov <- as.matrix(cov)
  if (!is.numeric(cov) || !is.matrix(cov) || nrow(cov) != ncol(cov) || nrow(cov) == 0) {
    fail_argument("covmat", "a square numeric matrix, or a list with one in `cov`", cov)
  }
  names <- colnames(cov) %||% rownames(cov)
  if (anyDuplicated(names)) fail_duplicate_names(names)
  moments <- cpp_covmat_moments(cov + 0)
  if (length(moments$faulty) > 0) {
    faulty <- (names %||% paste0("V", seq_len(nrow(cov))))[moments$faulty]
    fail(
      "covmat", "`covmat` must be finite and symmetric, with correlations between -1 and 1.",
      x = paste0("It is not, for ", name_list(faulty), "."), columns = faulty
    )
  }
  center <- given[["center"]]
  # Lists such as `Harman74.cor` hold correlations and a centre of zeros that describes no data.
  is_correlation <- all(abs(moments$spread - 1) < 1e-8)
  if (!is.numeric(center) || length(center) != nrow(cov) || (is_correlation && all(center == 0))) {
    center <- NULL
  }
  list(
    center = if (!is.null(center)) as.double(center), spread = moments$spread,
    correlation = moments$correlation, n = check_n_obs(given[["n.obs"]] %||% NA), names = names,
    is_correlation = is_correlation
  )
}

check_n_obs <- function(n.obs) {
  if (!(is.atomic(n.obs) && length(n.obs) == 1 && is.na(n.obs))) check_number(n.obs, "n.obs", 2)
  n.obs
}

#' Data given beside `covmat`, and the centre and spread to score it with
#' @param x Matrix, data frame or table.
#' @param moments List from `covmat_moments()`.
#' @param subset,na.action As for `as_table()`.
#' @noRd
beside_covmat <- function(x, moments, subset, na.action) {
  p <- length(moments$spread)
  table <- as_table(x, subset, na.action)
  if (is.null(moments$names) || is.null(table$names)) moments["names"] <- list(table$names)
  table <- matching_table(table, moments$names, p, arg = "x")
  own <- table_moments(table, correlation = FALSE)
  if (moments$is_correlation) check_varying(own)
  moments$own_spread <- own$spread
  moments$center <- moments$center %||% own$center
  list(table = table, moments = moments)
}

#' Dependencies as equations in the data's units
#' @param relations Numeric matrix: each column b has Z b = 0 for standardised data Z.
#' @param moments List of moments for the same variables.
#' @param names Character vector: their names.
#' @noRd
format_relations <- function(relations, moments, names) {
  vapply(seq_len(min(ncol(relations), 5)), function(j) {
    involved <- which(abs(relations[, j]) > 1e-5)
    if (length(involved) == 1) {
      return(paste(tick(names[involved]), "is constant."))
    }
    b <- relations[involved, j] / moments$spread[involved]
    # A total is the only term of its sign, and reads best on the left.
    alone <- which(vapply(sign(b), function(s) sum(sign(b) == s) == 1, NA))
    left <- if (length(alone) > 0) max(alone) else length(b)
    terms <- signif(-b[-left] / b[left], 4)
    text <- paste0(
      ifelse(terms < 0, " - ", " + "), ifelse(abs(terms) == 1, "", paste0(abs(terms), " * ")),
      tick(names[involved[-left]])
    )
    if (length(text) > 8) text <- c(text[1:7], paste(" +", length(text) - 7, "more terms"))
    offset <- sum(b * moments$center[involved]) / b[left]
    if (abs(offset) > 1e-5 * moments$spread[involved[left]]) {
      text <- c(text, paste(if (offset < 0) " -" else " +", signif(abs(offset), 6)))
    }
    paste0(tick(names[involved[left]]), " =", sub("^ \\+", "", paste(text, collapse = "")), ".")
  }, "")
}

# Warns of the columns that a fit gave no weight, and returns their names.
warn_dependent <- function(relations, weights, moments, names) {
  if (length(relations) == 0) {
    return(character())
  }
  dependent <- names[rowSums(weights != 0) == 0]
  warn(
    "rank", paste0("These columns add nothing and get no weight: ", name_list(dependent), "."),
    format_relations(relations, moments, names),
    columns = dependent
  )
  dependent
}

related_columns <- function(relations, names) names[rowSums(abs(relations) > 1e-5) > 0]

check_semidefinite <- function(values) {
  least <- values[length(values)]
  if (least < -1e-10 * length(values) * values[1]) {
    fail(
      "indefinite", "The matrix is not positive definite, so no data could have produced it.",
      x = paste0("Its smallest eigenvalue is ", signif(least, 3), "."),
      i = "Look for a mistyped entry, heavy rounding, or entries computed from different rows."
    )
  }
}

# For a correlation matrix that has no inverse: says why.
fail_singular <- function(moments) {
  names <- moments$names %||% paste0("V", seq_along(moments$spread))
  spectrum <- cpp_eigen(moments$correlation)
  check_semidefinite(spectrum$values)
  relations <- cpp_relations(moments$correlation)
  if (ncol(relations) == 0) relations <- spectrum$vectors[, length(names), drop = FALSE]
  fail(
    "singular", "The correlation matrix is singular.",
    faults(format_relations(relations, moments, names), ncol(relations)),
    i = paste0("Drop one of these columns", if (ncol(relations) > 1) " from each equation", "."),
    columns = related_columns(relations, names)
  )
}
