#' Size limits
#'
#' Input past a limit is refused at once, with an error of class `loadstone_error_limit`.
#'
#' | What | Limit |
#' |---|---|
#' | Rows in memory | R's own, 2^31 - 1; the number of cells is not limited |
#' | Columns, where a p x p matrix is needed | 20,000; 6,666 for pairwise and EM estimates |
#' | Exact PCA | 20,000 in the smaller of rows and columns |
#' | Truncated or sparse PCA | 1,000 components |
#' | Linkage that holds all distances | 8 GB (44,721 rows), or `options(loadstone.max_gb)` |
#' | Posteriors, rows times groups | 8 GB, or the same option; `predict()` then gives classes only |
#' | QDA, or a regression's folds | 1e8 in groups times columns squared; 10,000 folds |
#' | Confusion table | 1,000 groups; past that only the accuracy |
#' | Bootstrap | 2e8 draws times loadings |
#' | Categories | 5,000 levels in all |
#' | Lazy tables | 1,000 numeric columns |
#' | Correlation plot, heat map, report | 1,000, 2,000 and 500 columns |
#' | Animation | 200 frames |
#'
#' A column's standard deviation must be 0 or lie between 1e-290 and 1e290; for [mv_moments()],
#' which stores squares, between about 1e-153 and 1e150. Those are errors of class
#' `loadstone_error_range`.
#'
#' Beyond its input and result, an exact fit on tall data needs a few p x p matrices and about 64
#' MB, however many threads there are. Ranks, EM, imputation, trees, wide factor analysis and robust
#' fits of skewed columns need a copy of the data, and k-means a few numbers for each row. Running
#' out of memory is an error of class `loadstone_error_memory`, unless the operating system ends R
#' first.
#'
#' Ctrl-C is answered within a second. A database answers it as its driver does.
#'
#' @name mv_limits
NULL

# Past this, one p x p matrix takes 3.2 GB and a fit needs several.
most_variables <- 20000L

most_gigabytes <- function() {
  check_number(getOption("loadstone.max_gb", 8), "options(loadstone.max_gb)", 0)
}

check_order <- function(size, what = "variables") {
  if (size > most_variables) {
    fail(
      "limit", paste0("This needs a square matrix over ", count_of(size, sub("s$", "", what)), "."),
      x = paste0("The limit is ", whole_number(most_variables), ".")
    )
  }
}

check_width <- function(p, most, what) {
  if (p > most) {
    fail(
      "limit", paste0(what, " takes at most ", count_of(most, "numeric column"), "."),
      x = paste0("There are ", whole_number(p), "."), i = "Choose some of them."
    )
  }
}

check_group_matrices <- function(groups, p) {
  if (groups * as.double(p)^2 > 1e8) {
    fail(
      "limit", "The groups' or folds' own covariances may have 100,000,000 entries in all.",
      x = paste0("There are ", whole_number(groups), ", of ", count_of(p, "column"), "."),
      i = "Use fewer of either."
    )
  }
}
