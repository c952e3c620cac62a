# Each function through each form of input, on shapes that nothing was tuned to, beside its
# counterpart in stats, MASS or broom. Prints the worst ratios first.
#
#   Rscript inst/bench/interfaces.R [results.csv]
library(loadstone)
options(cli.progress_show_after = Inf, warn = -1)
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])
source(file.path(dirname(script), "harness.R"))
invisible(loadNamespace("broom"))

quick <- function(call, data) {
  timed <- function() {
    start <- Sys.time()
    eval(call, data)
    as.double(Sys.time() - start, units = "secs")
  }
  first <- tryCatch(timed(), error = function(error) NA)
  if (is.na(first) || first > 0.3) {
    first
  } else {
    median(replicate(min(ceiling(0.1 / first), 30) + 1, timed()))
  }
}

on_data <- alist(
  mv_pca(x, scale. = TRUE), prcomp(x, scale. = TRUE), mv_cor(x), cor(x),
  mv_cor(x, method = "spearman"), cor(x, method = "spearman"),
  mv_fa(x, 1, scores = "regression", nstart = 1), factanal(x, 1, scores = "regression"),
  mv_cca(left, right), cancor(left, right), mv_lda(x, g), MASS::lda(x, g),
  mv_kmeans(x, 4, nstart = 1), kmeans(x, 4, 100), predict(pca, x), predict(their_pca, x),
  predict(lda, x), predict(their_lda, x)
)
on_formula <- alist(
  mv_pca(~., x), prcomp(~., x), mv_lda(g ~ ., x), MASS::lda(g ~ ., x),
  mv_fa(~., 1, x, nstart = 1), factanal(~., 1, x), summary(pca), summary(their_pca),
  generics::tidy(pca), generics::tidy(their_pca), generics::augment(pca, x),
  generics::augment(their_pca, x)
)
on_small <- alist(mv_hclust(x, "ward"), hclust(dist(x), "ward.D2"), mv_hclust(x), hclust(dist(x)))

shapes <- list(
  c(50, 2), c(50, 3), c(50, 17), c(2000, 3), c(2e4, 2), c(2e4, 17), c(2e4, 129), c(1e6, 3)
)
results <- do.call(rbind, lapply(shapes, function(shape) {
  values <- synthetic(shape[1], shape[2], 1)
  whole <- round(100 * values)
  storage.mode(whole) <- "integer"
  g <- gl(3, 1, shape[1])
  fits <- list(
    g = g, pca = mv_pca(values), their_pca = prcomp(values), lda = mv_lda(values, g),
    their_lda = MASS::lda(values, g)
  )
  forms <- list(matrix = values, integers = whole, frame = as.data.frame(values))
  do.call(rbind, Map(function(x, form) {
    half <- seq_len(ncol(x) %/% 2)
    data <- c(fits, list(x = x, left = x[, half, drop = FALSE], right = x[, -half, drop = FALSE]))
    calls <- c(on_data, if (form == "frame") on_formula, if (shape[1] <= 2000) on_small)
    times <- matrix(vapply(calls, quick, 0, data), 2)
    data.frame(
      call = vapply(calls[c(TRUE, FALSE)], deparse1, ""), form = form, n = shape[1], p = shape[2],
      ours = signif(times[1, ], 3), theirs = signif(times[2, ], 3),
      ratio = round(times[2, ] / times[1, ], 2)
    )
  }, forms, names(forms)))
}))
results <- na.omit(results[order(results$ratio), ])
print(head(results, 40), row.names = FALSE)
if (length(commandArgs(TRUE)) > 0) write.csv(results, commandArgs(TRUE)[1], row.names = FALSE)
