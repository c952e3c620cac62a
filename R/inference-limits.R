# From a fit and its rows to intervals.

# An axis is determined if nineteen draws in twenty are at least this congruent with it.
least_congruence <- 0.9

#' @param fit,input The fit, and its rows from `checked_rows()`.
#' @param model List for `cpp_bootstrap()`.
#' @param loadings Numeric matrix.
#' @param further Named numeric vector or `NULL`: the values that each draw gives after its
#'   loadings.
#' @param level,draws As for `confint()`.
#' @return A list of the `estimate`, the `draws`, their `limits` and the `tails` that those are at,
#'   and whether each axis is `loose`.
#' @noRd
bootstrap_limits <- function(fit, input, model, loadings, further, level, draws) {
  level <- check_number(level, "level", 0, 1, open = TRUE)
  draws <- check_count(draws, "draws", 10, 1e6)
  if (as.double(draws) * length(loadings) > 2e8) {
    fail(
      "limit", "Draws times loadings must be at most 2e8.",
      x = paste0("There are ", count_of(draws, "draw"), " of ", length(loadings), " loadings."),
      i = "Lower `draws`, or fit fewer axes."
    )
  }
  estimate <- c(loadings, further)
  names(estimate) <- c(
    paste0(colnames(loadings)[col(loadings)], ":", row_labels(loadings)),
    paste0("cor:", names(further), recycle0 = TRUE)
  )
  counts <- input$counts %||% rep(1, input$n)
  found <- with_progress(
    "Bootstrap",
    cpp_bootstrap(input, input$estimator, counts, model, length(estimate), draws, draw_seed())
  )
  found <- found[!is.na(found[, 1]), , drop = FALSE]
  failed <- draws - nrow(found)
  if (failed > draws / 20) {
    (if (failed > draws / 2) fail else warn)(
      "convergence", paste(failed, "of", draws, "draws could not be fitted."),
      i = "Fit fewer axes, or drop columns that vary in only a few rows."
    )
  }
  tails <- widened_tails(level, effective_rows(input))
  limits <- column_quantiles(found, tails)
  dimnames(limits) <- list(
    names(estimate), paste(format(50 + c(-50, 50) * level, trim = TRUE, digits = 3), "%")
  )
  loose <- loose_axes(found, loadings)
  reach <- rep_len(if (inherits(fit, "mv_fa")) variable_sd(fit) else 1, length(loadings))
  reach <- pmax(reach, abs(c(loadings)))
  cells <- which(loose[col(loadings)])
  limits[cells, ] <- outer(reach[cells], c(-1, 1))
  list(estimate = estimate, draws = found, limits = limits, tails = tails, loose = loose)
}

# Percentiles of few rows are too near each other, as z is beside t (Hesterberg 2015). Correlations
# rest on fourth moments, which the rows tell about a fifth as well as they tell a mean.
widened_tails <- function(level, rows) {
  rows <- max(rows / 5, 3)
  pnorm(c(-1, 1) * sqrt((rows + 1) / (rows - 1)) * qt((1 + level) / 2, rows - 1))
}

loose_axes <- function(draws, loadings) {
  loose <- vapply(seq_len(ncol(loadings)), function(j) {
    drawn <- draws[, which(col(loadings) == j), drop = FALSE]
    congruence <- drawn %*% loadings[, j] / sqrt(rowSums(drawn^2) * sum(loadings[, j]^2))
    !isTRUE(quantile(congruence, 0.05, na.rm = TRUE) >= least_congruence)
  }, NA)
  setNames(loose, colnames(loadings))
}

# Only the first `count` values are on offer, or all if it is NULL.
new_confint <- function(found, count, parm) {
  names <- names(found$estimate)[seq_len(count %||% length(found$estimate))]
  axes <- sub(":.*", "", names)
  rows <- if (is.character(parm)) {
    which(names %in% parm | axes %in% parm)
  } else if (is.null(parm) || (is.numeric(parm) && all(parm %in% seq_along(names)))) {
    parm %||% seq_along(names)
  }
  if (length(rows) == 0) {
    fail_argument("parm", "names of axes, or names or positions of loadings", parm)
  }
  shown <- c(axes[rows], unlist(strsplit(sub("^cor:", "", names[rows][axes[rows] == "cor"]), "~")))
  loose <- intersect(names(which(found$loose)), shown)
  if (length(loose) > 0) inform("undetermined", loose_note(loose))
  structure(
    found$limits[rows, , drop = FALSE],
    estimate = unname(found$estimate[rows]), draws = nrow(found$draws), undetermined = loose,
    class = c("mv_confint", "matrix", "array")
  )
}

loose_note <- function(axes) {
  paste0("The data does not determine ", enumerate(axes), ", so any loadings are possible there.")
}

#' @export
print.mv_confint <- function(x, digits = 3, ...) {
  cat("Bootstrap intervals from ", count_of(attr(x, "draws"), "draw"), ":\n", sep = "")
  table <- round(cbind(estimate = attr(x, "estimate"), x[, 1:2, drop = FALSE]), digits)
  print_corner(table, rows = 60, where = "`x[, ]`")
  if (length(attr(x, "undetermined")) > 0) cat_wrapped(loose_note(attr(x, "undetermined")))
  invisible(x)
}
