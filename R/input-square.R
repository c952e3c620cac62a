# Square tables, which hold covariances, correlations or distances and not rows.

# "distances", "covariance", or NULL for data. No table of real rows is symmetric.
square_kind <- function(x) {
  if (inherits(x, "dist")) {
    return("distances")
  }
  size <- if (!inherits(x, "AsIs")) dim(x)
  if (length(size) != 2 || size[1] < 2 || !(size[2] - size[1]) %in% 0:1) {
    return(NULL)
  }
  corner <- seq_len(min(size[1], 6))
  corner <- square_values(x[corner, seq_len(length(corner) + size[2] - size[1]), drop = FALSE])
  if (is.null(values_kind(corner)) && !is_symmetric(corner)) NULL else values_kind(square_values(x))
}

values_kind <- function(x) {
  if (holds_correlations(x) || (is_symmetric(x) && all(diag(x) > 0))) {
    "covariance"
  } else if (holds_distances(x)) {
    "distances"
  }
}

is_symmetric <- function(x) {
  !is.null(x) && !anyNA(diag(x)) && all(is.na(x) == is.na(t(x))) &&
    all(x == t(x) | abs(x - t(x)) <= 1e-8 * (abs(x) + abs(diag(x))), na.rm = TRUE)
}

# These two hold despite a typing slip, which must then be reported.
holds_distances <- function(x) {
  NROW(x) > 2 && isTRUE(all(diag(x) == 0)) && any(x > 0, na.rm = TRUE) &&
    (is_symmetric(x) || isTRUE(mean((x == t(x))[x != 0], na.rm = TRUE) > 0.8))
}

holds_correlations <- function(x) {
  !is.null(x) && isTRUE(all(diag(x) == 1)) && mean(abs(x) <= 1, na.rm = TRUE) > 0.8 &&
    any(x != round(x), na.rm = TRUE)
}

# A square numeric matrix, or NULL. Files give the row names as a first column, and papers print
# one triangle, or leave the diagonal of correlations blank.
square_values <- function(x) {
  if (is.data.frame(x)) {
    first <- x[[1]]
    named <- ncol(x) == nrow(x) + 1 && (!is.numeric(first) || identical(first, seq_len(nrow(x))))
    x <- as.matrix(if (named) as.data.frame(x)[-1] else x)
    if (named) rownames(x) <- first
  }
  if (is.matrix(x) && is.numeric(x) && nrow(x) == ncol(x)) completed_square(x)
}

# Fills in the triangle, or the diagonal of correlations, that a printed table leaves out.
completed_square <- function(x) {
  for (half in list(upper.tri(x), lower.tri(x))) {
    zeroed <- nrow(x) > 3 && isTRUE(all(diag(x) == 0, x[half] == 0, t(x)[half] > 0))
    if (zeroed || all(is.na(x[half]))) x[half] <- t(x)[half]
  }
  if (all(is.na(diag(x))) && all(abs(x) <= 1, na.rm = TRUE)) diag(x) <- 1
  x
}

#' @param covmat Covariance or correlation matrix, a list as `cov.wt()` gives, or `mv_moments()`.
#' @param n.obs Number or `NULL`.
#' @noRd
covmat_moments <- function(covmat, n.obs = NULL) {
  if (inherits(covmat, "mv_moments")) {
    return(sums_moments(covmat))
  }
  given <- if (is.list(covmat) && !is.data.frame(covmat)) covmat else list(cov = covmat)
  cov <- if (length(given[["cov"]]) > 0) square_values(given[["cov"]])
  if (is.null(cov)) {
    fail_argument("covmat", "a square numeric matrix, or a list with one in `cov`", given[["cov"]])
  }
  found <- cpp_covmat_moments(cov + 0)
  moments <- new_moments(
    covmat_rows(given[["n.obs"]], n.obs), distinct_names(colnames(cov) %||% rownames(cov)),
    rep(NA_real_, nrow(cov)), found$sd, found$correlation,
    standardised = all(abs(found$sd - 1) < 1e-8)
  )
  if (length(found$faulty) > 0) {
    faulty <- moment_names(moments)[found$faulty]
    fail(
      "covmat",
      "A covariance matrix must be finite and symmetric, with correlations between -1 and 1.",
      x = paste0("This one is not, for ", name_list(faulty), "."),
      i = "Correct those entries or, if the table holds rows of data, wrap it in `I()`.",
      columns = faulty
    )
  }
  center <- given[["center"]]
  # Lists such as `Harman74.cor` hold correlations and a centre of zeros that describes no data.
  known <- is.numeric(center) && length(center) == nrow(cov) &&
    !(moments$standardised && isTRUE(all(center == 0)))
  if (known) moments$center <- as.double(center)
  moments
}

covmat_rows <- function(own, given) {
  known <- Filter(function(n) !is.null(n) && !identical(is.na(n), TRUE), list(own, given))
  n <- unique(vapply(known, check_number, 0, "n.obs", 2))
  if (length(n) > 1) {
    fail("argument", paste0("`n.obs` is ", n[2], ", but `covmat` has ", n[1], "."), i = "Give one.")
  }
  if (length(n) == 0) NA else known[[1]]
}

# Data given beside `covmat` is scored, about its own centre if `covmat` has none.
beside_covmat <- function(input, moments) {
  if (is.null(moments$names) || is.null(input$names)) moments["names"] <- list(input$names)
  input <- matching_columns(input, moments$names, moments$p, "x")
  own <- row_moments(input, correlation = FALSE)
  if (moments$standardised) {
    check_varying(own, input)
    moments$sd <- own$sd
  }
  if (anyNA(moments$center)) moments$center <- own$center
  with_fields(input, moments = moments)
}

square_distances <- function(x) {
  x <- square_values(x)
  if (!is_symmetric(x)) {
    pair <- row_labels(x, "")[arrayInd(which.max(abs(x - t(x))), dim(x))]
    fail(
      "argument", "A table of distances must be symmetric.",
      x = paste0("The two entries for ", name_list(pair), " differ."),
      i = "Correct them or, if the table holds rows of data, wrap it in `I()`."
    )
  }
  as.dist(x)
}

# The square matrix of a `dist` between some of its rows. A `dist` holds row 1's distances to the
# later rows, then row 2's, and so on.
distances_among <- function(d, rows) {
  n <- attr(d, "Size")
  column <- function(j) {
    low <- pmin(rows, j) - 1
    (rows != j) * d[pmax(n * low - low * (low + 1) / 2 + abs(rows - j), 1)]
  }
  vapply(rows, column, numeric(length(rows)))
}
