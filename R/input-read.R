# The one way in for data: it is classified once, and what does not apply to its kind is refused.

row_options <- c(
  "formula", "subset", "na.action", "weights", "counts", "cor", "use", "supplementary"
)
no_rows <- "Only moments are known here. Pass the rows that they came from."

# For each kind: what errors call it, the options that apply, and what to do if it is refused.
input_kinds <- list(
  rows = list(noun = "a table of rows", options = row_options),
  scores = list(noun = "the scores of a fit", options = row_options),
  scored = list(
    noun = "rows beside `covmat`, which are only scored",
    options = c("formula", "subset", "na.action", "supplementary", "covmat", "n.obs")
  ),
  covariance = list(
    noun = "a covariance or correlation matrix", options = c("formula", "n.obs"),
    hint = c(no_rows, "If the table does hold rows of data, wrap it in `I()`.")
  ),
  fit = list(noun = "a fit", options = "formula", hint = no_rows),
  mixed = list(noun = "a fit with categories", hint = "Pass its coordinates, `predict(fit)`."),
  moments = list(noun = "moments", options = "formula", hint = no_rows),
  source = list(
    noun = "a source that is read in pieces",
    options = c("formula", "subset", "na.action", "weights", "counts"),
    hint = "Bring its rows into one data frame, as `dplyr::collect()` or `rbind()` does."
  ),
  sparse = list(
    noun = "a sparse matrix", options = "subset", hint = "Make it dense with `as.matrix()`."
  ),
  distances = list(
    noun = "a table of distances", options = c("subset", "weights", "counts"),
    hint = "Pass the rows that were measured or, to analyse distances as data, `I(as.matrix(x))`."
  )
)

# What a method can take if it needs only moments.
moment_kinds <- c("covariance", "moments", "source")

#' Read a method's data
#'
#' The first ten arguments are the user's, as `?mv_input` describes them. Pass `subset`,
#' `weights` and `counts` inside double braces, since they may name columns.
#' @param y Table or `NULL`: a second block of columns.
#' @param groups Vector, the name of a column, or `NULL`.
#' @param supplementary Character vector or `NULL`: columns to keep as labels.
#' @param accepts Character vector: the names in `input_kinds` that the method takes besides rows,
#'   and `"impute"` if it takes that `use`.
#' @param left String: whether a formula's left side is `"none"`, a `"block"`, the `"response"` or
#'   the `"groups"`.
#' @param separate Flag: whether each group's own moments are wanted.
#' @param folds Whole number or `NULL`: groups to deal a source's rows into, if `groups` names none.
#' @param mixed List from `mixed_plan()`, or `NULL` if categories are only labels.
#' @param robust List of further arguments for `regular_rows()`.
#' @return A list from `new_input()`.
#' @noRd
read_input <- function(x, data = NULL, subset = NULL, na.action = NULL, weights = NULL,
                       cor = "pearson", use = "everything", covmat = NULL, n.obs = NA,
                       counts = NULL, y = NULL,
                       groups = NULL, supplementary = NULL, accepts = NULL, left = "none",
                       mixed = NULL, robust = NULL, separate = FALSE, folds = NULL) {
  given <- formula_and_data(if (!missing(x)) x, data)
  request <- c(
    list(
      formula = given$formula, subset = rlang::enquo(subset), weights = rlang::enquo(weights),
      counts = rlang::enquo(counts),
      covmat = if (!is.null(given$x)) covmat, n.obs = if (!identical(n.obs, NA)) n.obs, y = y,
      groups = groups, supplementary = check_supplementary(supplementary), left = left,
      mixed = mixed, separate = separate, folds = if (is.null(groups)) folds
    ),
    estimation_plan(cor, use, na.action, intersect("impute", accepts))
  )
  x <- given$x %||% covmat
  if (is.null(x %||% request$formula)) fail("argument", "No data is given.")
  if (isS4(x) && inherits(x, "denseMatrix")) x <- as.matrix(x)
  kind <- input_kind(x, request$formula, accepts, is_covmat = is.null(given$x) && !is.null(x))
  if (kind == "rows" && !is.null(covmat)) kind <- "scored"
  check_request(kind, request, accepts)
  input <- read_kind(x, kind, request, covmat)
  input$separate <- separate
  if (input$estimator == "mcd") input$regular <- do.call(regular_rows, c(list(input), robust))
  input
}

read_kind <- function(x, kind, request, covmat) {
  if (!is.null(request$formula) && !isTRUE(attr(request$formula, "by_name"))) {
    request$na.action <- request$na.action %||% getOption("na.action")
  }
  input <- switch(kind,
    rows = ,
    scores = read_rows(x, request),
    scored = beside_covmat(read_rows(x, request), covmat_moments(covmat, request$n.obs)),
    mixed = new_input(NULL, 0L, 0L, mixed = checked_fit(x)),
    sparse = read_sparse(x, request),
    distances = read_distances(x, request),
    read_moments(x, kind, request)
  )
  input$refuses_gaps <- !is.null(request$na.action) && check_na_action(request$na.action) == "fail"
  input
}

check_supplementary <- function(x) {
  if (!is.null(x) && !is_names(x)) fail_argument("supplementary", "names of columns", x)
  x
}

formula_and_data <- function(x, data) {
  if (inherits(x, "formula")) {
    list(formula = x, x = data)
  } else if (inherits(data, "formula")) {
    list(formula = data, x = x)
  } else if (is.null(data)) {
    list(x = x)
  } else {
    fail("argument", "`data` goes only with a formula.", i = "Pass one table, as `x`.")
  }
}

input_kind <- function(x, formula, accepts, is_covmat = FALSE) {
  if (inherits(x, "mv_moments")) {
    "moments"
  } else if (is_covmat || is_covariance_list(x)) {
    "covariance"
  } else if (inherits(x, c(pca_classes, "factanal"))) {
    if ("scores" %in% accepts) "scores" else if (is_mixed(x)) "mixed" else "fit"
  } else if (is_sparse(x)) {
    "sparse"
  } else if (is_source(x) || (is_chunk_list(x) && !any(all.vars(formula) %in% names(x)))) {
    "source"
  } else {
    square_kind(x) %||% "rows"
  }
}

is_covariance_list <- function(x) is.list(x) && !is.object(x) && is.matrix(x[["cov"]])

check_request <- function(kind, request, accepts, arg = "x") {
  about <- input_kinds[[kind]]
  if (kind == "scored" && !"scored" %in% accepts) {
    fail("argument", "Give `x` or `covmat`, not both.")
  }
  if (!kind %in% c("rows", accepts)) {
    fail(
      "argument", paste0(tick(arg), " is ", about$noun, ", and this needs rows."), tips(about$hint)
    )
  }
  options <- c(row_options, "covmat", "n.obs", if (!kind %in% c("rows", "scores")) "y")
  refused <- names(Filter(is_given, request[options[!options %in% about$options]]))
  if (length(refused) > 0) {
    refused[refused == "na.action"] <- request$dropped_by
    refused <- replace(tick(refused), refused == "cor", "A correlation other than Pearson's")
    fail(
      "argument", paste0(enumerate(unique(refused)), " can't be used with ", about$noun, "."),
      i = "Leave that out.", tips(if (!"`n.obs`" %in% refused) about$hint[1])
    )
  }
}

is_given <- function(value) {
  if (rlang::is_quosure(value)) value <- tryCatch(rlang::eval_tidy(value), error = identity)
  !is.null(value)
}

read_rows <- function(x, request) {
  pca <- if (gives_scores(x)) scored_fit(x, "x")
  by_row <- row_arguments(pca %||% x, request)
  aside <- c(request$supplementary, by_row$columns, grouping_columns(x))
  blocks <- if (is.null(request$formula)) {
    c(
      list(read_table(pca %||% x, "x", aside, request$ordinal, request$mixed)),
      if (!is.null(request$y)) list(read_table(request$y, "y", aside, request$ordinal))
    )
  } else {
    formula_blocks(request, pca %||% x, aside)
  }
  input <- with_fields(
    Reduce(join_blocks, blocks), estimator = request$estimator, gaps = request$gaps
  )
  need_columns(request$supplementary, names(input$labels), "`supplementary` names")
  na.action <- request$na.action %||% if (any(vapply(blocks, holds_padding, NA))) na.exclude
  input <- with_total_weights(choose_rows(input, na.action, by_row, pca))
  if (input$estimator %in% c("pairwise", "em") && length(incomplete_rows(input)) == 0) {
    input$estimator <- "pearson"
  }
  if (is.null(pca)) input else within_fitted_rows(input, pca)
}

# The fits whose scores can be another method's data. An input calls any of them its `pca`.
gives_scores <- function(x) inherits(x, c(pca_classes, "factanal"))

scored_fit <- function(x, arg = "fit") if (is_pca(x)) as_mv_pca(x, arg) else as_mv_fa(x, arg)

score_names <- function(fit) colnames(if (is_pca(fit)) fit$rotation else fit$loadings)

on_scores <- function(input, pca) {
  weights <- if (!is.null(pca$weights)) pca$weights / (pca$row_counts %||% 1)
  with_fields(input, pca = pca, weights = weights, counts = pca$row_counts)
}

holds_padding <- function(block) pads_rows(block$pca)

# One block of columns: a table, or a fit's scores.
read_table <- function(x, arg, aside, ordinal, mixed = NULL) {
  if (gives_scores(x)) {
    pca <- scored_fit(x, arg)
    scores <- read_columns(predict(pca), quiet = TRUE)
    return(on_scores(with_fields(scores, labels = pca$labels), pca))
  }
  if (arg == "y") check_request(input_kind(x, NULL, NULL), NULL, NULL, arg)
  if (ordinal && is.ordered(x)) x <- coded_items(list(x = x), item_levels(list(x = x)))$x
  aside <- c(aside, grouping_columns(x))
  items <- if (ordinal && is.data.frame(x)) item_levels(x, aside)
  with_fields(read_columns(coded_items(x, items), arg, aside, mixed = mixed), items = items)
}

read_moments <- function(x, kind, request) {
  wanted <- wanted_names(request)
  moments <- switch(kind,
    covariance = covmat_moments(x, request$n.obs),
    fit = fit_moments(x),
    sums_moments(
      source_sums(x, wanted, request), request$left == "groups" || request$separate,
      request$separate
    )
  )
  if (!is.null(request$mixed)) {
    return(new_input(NULL, moments$n, moments$p, moments$names, moments = moments))
  }
  names <- moment_names(moments)
  rest <- setdiff(names, c(wanted$aside, unlist(wanted$blocks)))
  blocks <- lapply(wanted$blocks, function(block) block %||% rest)
  need_columns(unlist(blocks), names)
  if (any(lengths(blocks) == 0) || anyDuplicated(unlist(blocks))) fail_shared_columns(blocks)
  if (!is.null(request$formula)) {
    moments <- choose_moments(with_fields(moments, names = names), match(unlist(blocks), names))
  }
  input <- new_input(NULL, moments$n, moments$p, moments$names, moments = moments)
  if (length(blocks) == 2) {
    input$blocks <- lapply(blocks, function(block) {
      list(positions = match(block, moments$names), names = block)
    })
  }
  input
}

fail_shared_columns <- function(blocks) {
  shared <- unlist(blocks, use.names = FALSE)
  shared <- shared[duplicated(shared)]
  fail(
    "argument", "Each block must have columns of its own.",
    x = if (length(shared) > 0) paste0("In both: ", name_list(shared), "."), columns = shared
  )
}

read_distances <- function(x, request) {
  if (!inherits(x, "dist")) x <- square_distances(x)
  n <- attr(x, "Size")
  if (!is.numeric(x) || !is_number(n) || length(x) != n * (n - 1) / 2) {
    fail(
      "argument", "The `dist` object is damaged: its length does not fit its size.",
      i = "Make it again with `dist()` or `as.dist()`."
    )
  }
  if (!is.double(x)) storage.mode(x) <- "double"
  by_row <- row_arguments(NULL, request)
  input <- new_input(NULL, as.integer(n), 0L, NULL, attr(x, "Labels"))
  input <- with_total_weights(choose_rows(input, na.fail, by_row))
  if (input$n < 2) {
    fail("too_few_rows", "Clustering needs at least 2 rows.", x = paste0("`x` has ", input$n, "."))
  }
  if (!is.null(input$rows)) {
    x <- structure(as.dist(distances_among(x, input$rows)), method = attr(x, "method"))
  }
  with_fields(input, distances = x)
}
