# Each function through each form of input, on shapes and kinds of data that nothing was tuned to,
# beside its fastest counterpart in R. Prints the worst ratios first.
#
#   Rscript inst/bench/interfaces.R [pattern] [results.csv]
#
# `pattern` chooses among "<call> <form> <rows> x <columns> <kind>".
library(loadstone)
options(cli.progress_show_after = Inf, warn = -1)
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1])
for (file in c("harness.R", "interface-calls.R")) source(file.path(dirname(script), file))
arguments <- commandArgs(TRUE)
invisible(loadNamespace("broom"))

# NA if a peer fails, or loadstone refuses the shape. A slow first call is not repeated.
quick <- function(call, data, excused) {
  timed <- function(calls = 1) {
    start <- Sys.time()
    for (i in seq_len(calls)) eval(call, data)
    as.double(Sys.time() - start, units = "secs") / calls
  }
  first <- tryCatch(timed(), error = function(error) {
    if (inherits(error, excused)) NA else stop(error)
  })
  if (is.na(first) || first > 1) {
    return(first)
  }
  once <- timed()
  if (once > 0.1) {
    min(first, once)
  } else {
    median(replicate(min(0.1 / once, 8) + 1, timed(ceiling(1e-3 / once))))
  }
}

kinds <- list(
  factors = function(n, p) synthetic(n, p, 1),
  "ill-conditioned" = function(n, p) {
    x <- synthetic(n, p, 1)
    x[] <- x %*% (10^seq(0, -5, length.out = p) * qr.Q(qr(matrix(rnorm(p * p), p))))
    x
  },
  overlapping = function(n, p) synthetic(n, p, 1) + matrix(rnorm(3 * p), 3)[gl(3, 1, n), ],
  repeated = function(n, p) synthetic(n, p, 1)[sample(min(n / 2, 300), n, TRUE), ]
)

# Fits are made only if a call needs them.
inputs <- function(values, form) {
  x <- if (form == "frame") as.data.frame(values) else values
  if (form == "integers") x <- array(as.integer(round(100 * x)), dim(x), dimnames(x))
  data <- list2env(list(x = x, g = gl(3, 1, nrow(x)), half = seq_len(ncol(x) %/% 2)))
  for (name in names(prepared)) do.call(delayedAssign, list(name, prepared[[name]], data, data))
  data
}

time_case <- function(n, p, kind, form) {
  case <- list(n = n, p = p, kind = kind, form = form)
  groups <- Filter(function(group) eval(group$when, case), call_groups)
  calls <- do.call(c, lapply(groups, `[[`, "calls"))
  names <- vapply(calls, function(pair) deparse1(pair[[2]]), "")
  chosen <- grepl(c(arguments, "")[1], paste(names, form, n, "x", p, kind))
  if (!any(chosen)) {
    return(NULL)
  }
  data <- inputs(kinds[[kind]](n, p), form)
  do.call(rbind, Map(function(pair, name) {
    try(mget(intersect(all.vars(pair), names(prepared)), data), silent = TRUE)
    ours <- quick(pair[[2]], data, "loadstone_error")
    if (is.na(ours)) {
      return(NULL)
    }
    peers <- as.list(pair)[-(1:2)]
    times <- c(vapply(peers, quick, 0, data, "error"), Inf)
    best <- which.min(times)
    theirs <- if (best <= length(peers)) times[best] else NA
    data.frame(
      call = name, case, peer = if (is.na(theirs)) NA else deparse1(peers[[best]]),
      ours = signif(ours, 3), theirs = signif(theirs, 3), ratio = round(theirs / ours, 2)
    )
  }, calls[chosen], names[chosen]))
}

cases <- expand.grid(
  form = c("matrix", "integers", "frame"), kind = names(kinds), p = c(2, 3, 17, 129),
  n = c(50, 2e4, 1e6), stringsAsFactors = FALSE
)
cases <- cases[cases$kind == "factors" | cases$form == "matrix", ]
results <- do.call(rbind, Map(time_case, cases$n, cases$p, cases$kind, cases$form))
results <- results[order(results$ratio), ]
print(head(results[names(results) != "peer"], 40), row.names = FALSE)
if (length(arguments) > 1) write.csv(results, arguments[2], row.names = FALSE)
