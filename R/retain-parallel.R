# Parallel analysis (Horn 1965; Buja and Eyuboglu 1992).

# A call is close if an eigenvalue lies within this many of the draws' standard deviations of its
# cut-off.
close_call <- 0.7
thorough_draws <- 1000

# Among many variables, so few draws settle a call whose eigenvalues all lie so many standard
# deviations from them.
many_variables <- 200
first_draws <- 6
clear_call <- 12

#' @param input,found Lists from `read_input()` and `correlation_spectrum()`.
#' @param draws,level As for `mv_retain()`.
#' @param factors Flag: whether the recommendation is for common factors.
#' @param may_stop Flag: whether a clear call may rest on fewer draws.
#' @return A list of the cut-offs for the eigenvalues, `values`, and for those of the common part,
#'   `reduced`; `n`, the plain rows that would be as noisy; and the `rival` number in a close call.
#' @noRd
parallel_analysis <- function(input, found, draws, level, factors, may_stop) {
  many <- found$p > many_variables
  common <- all(length(found$reduced) > 0, isTRUE(found$n > found$p + 1), factors || !many)
  draw <- if (is.null(input$mixed)) null_drawer(input, found, common) else found$draw
  made <- if (many && may_stop) first_draws else draws
  null <- if (!is.null(draw)) draw(seq_len(made))
  if (is.null(null)) {
    return(list(values = NA_real_, n = NA_real_))
  }
  common <- common && mean(is.na(null$reduced)) < 0.5
  deciding <- if (factors && common) "reduced" else "values"
  more <- further_draws(found[[deciding]], null[[deciding]], found$p, made, draws, level)
  if (length(more) > 0) null <- Map(cbind, null, draw(more) %||% list(NULL))
  null_summary(null, found, level, common, deciding)
}

# Few draws place the cut-off roughly, so more are made wherever they might change the answer.
further_draws <- function(values, null, p, made, draws, level) {
  wanted <- if (p <= 100) thorough_draws else draws
  slack <- if (made < draws) clear_call else 1
  if (made < wanted && !is.null(rival_count(values, null, level, slack))) seq(made + 1, wanted)
}

null_summary <- function(null, found, level, common, deciding) {
  cutoffs <- function(draws) column_quantiles(t(draws), level)[, 1]
  # The squared eigenvalues add up to p and the squared correlations, each of which is 1 / (n - 1).
  noise <- (mean(colSums(null$values^2)) - found$p) / (found$p * (found$p - 1))
  list(
    values = cutoffs(null$values), reduced = if (common) cutoffs(null$reduced),
    n = if (found$plain) found$n else 1 + 1 / noise,
    rival = rival_count(found[[deciding]], null[[deciding]], level, close_call)
  )
}

# A function from the numbers of some draws to their `values` and `reduced`, with a column for each.
null_drawer <- function(input, found, common) {
  p <- found$p
  rows <- if (!found$plain || has_heavy_tails(input)) redrawable(input)
  if (!is.null(rows)) {
    function(draws) {
      both <- redraw(rows, "shuffled", draws, cpp_both_eigenvalues)
      if (!is.null(both)) {
        list(values = both[seq_len(p), , drop = FALSE], reduced = both[-seq_len(p), , drop = FALSE])
      }
    }
  } else if (found$plain && !is.na(found$n)) {
    function(draws) {
      wishart <- function(reduced) {
        cpp_null_eigenvalues(round(found$n), p, draws[1], length(draws), reduced)
      }
      with_progress(
        "Parallel analysis", list(values = wishart(FALSE), reduced = if (common) wishart(TRUE))
      )
    }
  }
}

# The correlation of independent columns of kurtosis K has an excess kurtosis near K^2 / n.
has_heavy_tails <- function(input) {
  if (!has_rows(input) || input$n > 20000 || input$p > min(input$n, 200)) {
    return(FALSE)
  }
  kurtosis <- mean(column_statistics(input)$kurtosis) + 3
  isTRUE(kurtosis > 4.5 && kurtosis^2 > 0.1 * observations(input))
}

# The other number that a cut-off moved by `slack` standard deviations would keep, or NULL.
rival_count <- function(values, draws, level, slack) {
  statistics <- column_statistics(read_columns(t(draws), quiet = TRUE), 0, level)
  counts <- vapply(c(0, -slack, slack), function(by) {
    leading_run(values > pmax(statistics$quantiles[, 1] + by * statistics$sd, 0)[seq_along(values)])
  }, 0L)
  if (any(counts != counts[1], na.rm = TRUE)) counts[counts != counts[1]][1]
}
