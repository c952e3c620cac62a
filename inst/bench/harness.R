# Times one job beside its peers.

bench_folder <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1]))

# Without peers a run takes minutes, which suits other settings of BLAS or instruction set.
with_peers <- !nzchar(Sys.getenv("LOADSTONE_NO_PEERS"))

# The exact answers that accuracy is judged by take many minutes on the reference BLAS.
blas <- if (grepl("openblas", extSoftVersion()[["BLAS"]])) "OpenBLAS" else "reference"
with_truth <- with_peers && blas == "OpenBLAS"

# bigstatsr gets its data ready mapped, outside the timing.
file_backed <- function(x) if (requireNamespace("bigstatsr", quietly = TRUE)) bigstatsr::as_FBM(x)

# A few factors plus unit noise.
synthetic <- function(n, p, k = 5) {
  set.seed(n + p)
  x <- matrix(rnorm(n * p), n) + matrix(rnorm(n * k), n) %*% matrix(rnorm(k * p), k)
  colnames(x) <- paste0("v", seq_len(p))
  x
}

# Rows around `k` centres, with their groups as the attribute "groups".
grouped <- function(n, p, k, apart) {
  x <- synthetic(n, p)
  groups <- sample(k, n, TRUE)
  structure(x + matrix(rnorm(k * p, sd = apart), k)[groups, ], groups = factor(groups))
}

king_county <- function() {
  houses <- mv_example("kc_house")
  houses[setdiff(names(houses), c("date", "price", "waterfront", "sqft_basement", "zipcode"))]
}

# The median time of a call, or the lesser of two if it is `slow`. Calls start from a clean heap, so
# that none pays for the garbage of the one before; those under a millisecond are timed in batches.
seconds <- function(run, slow_repeats = 3, slow = 1.5) {
  timed <- function(calls) {
    start <- Sys.time()
    for (i in seq_len(calls)) run()
    as.double(Sys.time() - start, units = "secs") / calls
  }
  gc()
  first <- timed(1)
  if (first > 4) {
    return(first)
  }
  gc()
  once <- timed(1)
  if (once > slow) {
    return(min(first, once))
  }
  if (once < 0.01) {
    return(median(replicate(99, timed(ceiling(5e-4 / once)))))
  }
  median(replicate(if (once > 0.5) slow_repeats else 9, {
    gc()
    timed(1)
  }))
}

# A peer that peers.py runs and times on the same numbers.
python <- function(job, x, ...) {
  structure(class = "python_peer", function() {
    file <- tempfile()
    on.exit(unlink(file))
    writeBin(as.double(as.matrix(x)), file)
    arguments <- c(shQuote(file.path(bench_folder, "peers.py")), job, shQuote(file), dim(x), ...)
    output <- suppressWarnings(system2(Sys.getenv("LOADSTONE_PYTHON", "python3"), arguments, TRUE))
    as.double(strsplit(c(output, "NA")[1], " ")[[1]])
  })
}

# `run` is the call, `target` the speed-up wanted over it, `package` what it needs, and `measure`
# turns its result into the figure of quality that is shown beside the time.
peer <- function(run, target = 2, package = "stats", measure = NULL) {
  list(run = run, target = target, package = package, measure = measure)
}

time_peer <- function(peer, ...) {
  if (inherits(peer$run, "python_peer")) {
    return(c(peer$run(), NA)[1:2])
  }
  if (!requireNamespace(peer$package, quietly = TRUE)) {
    return(c(NA, NA))
  }
  if (is.null(peer$measure)) {
    return(c(seconds(peer$run, ...), NA))
  }
  results <- list()
  time <- seconds(
    function() results <<- c(list(peer$run()), results[seq_len(min(length(results), 8))]), ...
  )
  c(time, median(vapply(results, peer$measure, 0)))
}

compare <- function(ours, ..., measure = NULL) {
  peers <- Filter(function(peer) !is.na(peer$target), list(...))
  # Our k-means takes twice as long or half as the start varies, so three calls are too few.
  own <- time_peer(peer(ours, measure = measure), slow_repeats = 7, slow = 2.5)
  theirs <- vapply(peers, if (with_peers) time_peer else function(peer) c(NA, NA), numeric(2))
  data.frame(
    peer = names(peers), ours = own[1], theirs = theirs[1, ], ratio = theirs[1, ] / own[1],
    target = vapply(peers, `[[`, 0, "target"), quality = own[2], peer_quality = theirs[2, ],
    row.names = NULL
  )
}

# A row for a figure that must stay under a limit, where there is no peer.
within_limit <- function(figure, limit) {
  data.frame(
    peer = "limit", ours = figure, theirs = limit, ratio = limit / max(figure, 0), target = 1,
    quality = NA, peer_quality = NA
  )
}

# The plot is made and drawn to a bitmap of ordinary size.
drawing <- function(make) {
  function() {
    png(tempfile(), 700, 500)
    on.exit(dev.off())
    suppressWarnings(print(make()))
  }
}
