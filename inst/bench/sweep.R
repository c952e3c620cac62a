# Every function at its defaults, on shapes and kinds of table that no other benchmark covers.
# Prints the slowest first, beside one pass of cross-products over that table, which is about the
# machine's limit. A call is stopped after `longest` seconds.
#
#   Rscript inst/bench/sweep.R [pattern] [results.csv]
#
# `pattern` chooses among "<call> <rows> x <columns> <kind>".
library(loadstone)
options(cli.progress_show_after = Inf, width = 110, warn = -1)
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])
source(file.path(dirname(script), "harness.R"))
arguments <- commandArgs(TRUE)
longest <- as.double(Sys.getenv("LOADSTONE_LONGEST", "30"))

with_gaps <- function(x) replace(x, sample(length(x), nrow(x) / 3), NA)
in_levels <- function(x, levels) as.data.frame(lapply(as.data.frame(x), cut, levels))

# Each gives the table, then any further arguments.
kinds <- list(
  numbers = function(x) list(x),
  frame = function(x) list(as.data.frame(x)),
  formula = function(x) list(~., data = as.data.frame(x)),
  dummies = function(x) list((x > 4) + 0L),
  counts = function(x) list(array(rpois(length(x), exp(x / 4)), dim(x), dimnames(x))),
  weights = function(x) list(x, weights = rexp(nrow(x))),
  omitted = function(x) list(with_gaps(x), na.action = na.omit),
  pairwise = function(x) list(with_gaps(x), use = "pairwise"),
  categories = function(x) list(in_levels(x, 4))
)

# `...` stands for those arguments.
calls <- alist(
  mv_cor(...), mv_cor(..., method = "spearman"), mv_describe(...), mv_adequacy(...),
  mv_moments(...), mv_pca(...), mv_pca(..., robust = TRUE), mv_retain(...), mv_outliers(...),
  mv_fa(..., factors = 5), mv_fa(..., factors = 20), mv_reliability(...),
  mv_kmeans(..., centers = 2), mv_kmeans(..., centers = 1000), mv_choose_k(...),
  mv_hclust(...), mv_hclust(..., method = "ward"), mv_hclust(..., method = "single"),
  mv_cca(..., y = other), mv_pcr(..., y = other[, 1]), mv_pls(..., y = other[, 1]),
  mv_lda(..., grouping = two), mv_lda(..., grouping = many), mv_qda(..., grouping = two),
  mv_lda(..., grouping = two, shrinkage = TRUE), mv_profile(two, ...), mv_profile(many, ...),
  mv_famd(...), mv_mca(...), mv_ca(...)
)

# NA if the call does not take such a table.
limited <- function(call, given, data) {
  run <- as.function(c(alist(... = ), call), data) # nolint: spaces_inside_linter.
  start <- Sys.time()
  spent <- function() as.double(Sys.time() - start, units = "secs")
  setTimeLimit(elapsed = longest)
  on.exit(setTimeLimit())
  tryCatch(
    {
      suppressMessages(do.call(run, given))
      spent()
    },
    loadstone_error = function(error) if (spent() > 1) spent() else NA,
    error = function(error) if (spent() >= longest) Inf else stop(error),
    interrupt = function(signal) if (spent() >= longest) Inf else stop("Interrupted.")
  )
}

time_table <- function(n, p, kind) {
  names <- vapply(calls, deparse1, "")
  chosen <- grepl(c(arguments, "")[1], paste(names, n, "x", p, kind))
  if (!any(chosen)) {
    return(NULL)
  }
  x <- synthetic(n, p, 10)
  given <- kinds[[kind]](x)
  other <- matrix(rnorm(2 * n), n) + x[, 1]
  data <- list2env(list(other = other, two = gl(2, 1, n), many = gl(min(1000, n / 10), 1, n)))
  limit <- signif(system.time(mv_cor(x))[["elapsed"]], 3)
  times <- vapply(calls[chosen], limited, 0, given, data)
  na.omit(data.frame(call = names[chosen], n, p, kind, seconds = signif(times, 3), limit))
}

cases <- rbind(
  data.frame(n = c(2e5, 5000, 1000), p = c(2, 500, 2000), kind = "numbers"),
  data.frame(n = 20000, p = 60, kind = names(kinds)),
  data.frame(n = 3000, p = 400, kind = c("dummies", "weights", "pairwise", "categories"))
)
results <- do.call(rbind, Map(time_table, cases$n, cases$p, cases$kind))
results <- results[order(results$limit - results$seconds), ]
print(head(results, 70), row.names = FALSE)
if (length(arguments) > 1) write.csv(results, arguments[2], row.names = FALSE)
