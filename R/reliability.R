#' Reliability and scores of a scale
#'
#' Says how consistently a set of items measures one thing, and scores each row. It stands in for
#' psych's `alpha()`, `omega()` and `scoreItems()`.
#'
#' Alpha is from the items' covariances, each on the rows that have both items. Its interval is made
#' on the scale of log(1 - alpha), with the larger of the normal-theory standard error and that from
#' the rows' own influences. So it allows for skewed ratings, gaps and sampling weights. Moments
#' with sampling weights give none.
#'
#' Standardised alpha and the omegas are from the correlations. With `cor = "polychoric"` they are
#' the ordinal versions: the reliability of the normal variables behind the ratings, which is higher
#' than that of the scores. Omega total is the share of the sum's variance that `factors` minres
#' factors explain. Omega hierarchical is the share of the one factor behind those, by the
#' transformation of Schmid and Leiman after an oblimin rotation. It means little unless the scale
#' does have facets.
#'
#' No item is reversed unless `keys` says so; a message names any that runs against the rest. For a
#' factor fit, each item joins the factor on which it loads most, if that is at least 0.3, and is
#' reversed if the loading's sign is not that of most of the factor's items. The printout lists
#' those.
#'
#' @param x Numeric matrix, data frame or one-sided formula of the items, in which ordered factors
#'   count from 1 unless their levels are numbers; a covariance matrix, moments or their source (see
#'   [mv_input]); or a fit from [mv_fa()].
#' @param keys Character vector: the items to reverse. Or a numeric vector of 1 and -1, one for each
#'   item. Or, for several scales, a named list of item names, in which a leading `-` reverses one;
#'   or a matrix of 1, -1 and 0 with a column for each scale.
#' @param data Data frame: the variables of a formula, or the items behind a factor fit. Without it
#'   such a fit gives no scores, and only the figures that come from its correlations.
#' @param ... Must be empty.
#' @param cor String: the correlations behind standardised alpha and the omegas, as in [mv_cor()].
#'   The default is Pearson's, or a factor fit's own.
#' @param factors Whole number: the factors for the omegas. The default is 3, as in psych, for a
#'   scale of at least 9 items, and otherwise 1, which has no omega hierarchical.
#' @param level Number: the confidence level.
#' @param limits Two numbers: the lowest and highest possible answer. A reversed item is their sum
#'   less the answer. The default is the range of all the scale's items.
#' @param answered Number: the least share of a scale's items that a row must have for a score,
#'   which is the mean of those that it has.
#' @inheritParams mv_pca
#' @return A list of class `"mv_reliability"`:
#' \describe{
#'   \item{`alpha`, `omega`}{Raw alpha and omega total, named by scale.}
#'   \item{`scales`}{A data frame of those, with `items`, `lower`, `upper`, `std_alpha` and
#'     `omega_h`. `glance()` gives it.}
#'   \item{`items`}{A data frame with each `scale` and `item`, its `key`, its correlation
#'     `item_rest` with the sum of the others, and `alpha_without` it. `tidy()` gives it, and
#'     `plot()` draws it.}
#'   \item{`scores`}{A matrix with a column for each scale. `predict()` and `augment()` score rows
#'     too.}
#' }
#' @references McDonald, R. P. (1999). *Test Theory: A Unified Treatment*. Erlbaum.
#' @seealso [mv_congruence()]
#' @examples
#' items <- mv_example("personality")
#' mv_reliability(items[1:5], keys = "A1")
#'
#' scales <- mv_reliability(mv_fa(items, 5, use = "pairwise"), data = items)
#' scales
#' head(scales$scores)
#' @export
mv_reliability <- function(x = NULL, keys = NULL, data = NULL, ..., cor = NULL, factors = NULL,
                           level = 0.95, limits = NULL, answered = 0.5, subset = NULL,
                           na.action = NULL, weights = NULL, counts = NULL, covmat = NULL,
                           n.obs = NA) {
  if (opens_with_formula_and_data()) {
    return(call_with_data())
  }
  check_no_dots(...)
  settings <- list(
    level = check_number(level, "level", 0, 1, open = TRUE), limits = check_limits(limits),
    answered = check_number(answered, "answered", 0, 1),
    factors = if (!is.null(factors)) check_count(factors, "factors")
  )
  origin <- if (inherits(x, "factanal")) as_mv_fa(x, "x")
  if (!is.null(origin)) {
    data <- rows_in_place_of(keys) %||% data
    keys <- factor_keys(origin)
    if (isTRUE(origin$estimator %in% ordinal_estimators)) cor <- cor %||% origin$estimator
    x <- data %||% x
    data <- NULL
  }
  cor <- check_correlation(cor %||% "pearson", "cor")
  in_rows <- holds_rows(x)
  # An ordinal estimator has ordered factors read as items, and a source none.
  input <- read_input(
    x, data, {{ subset }}, na.action, {{ weights }},
    if (in_rows) "spearman" else if (is.null(origin)) cor else "pearson",
    if (in_rows && is.null(na.action)) "pairwise" else "everything", covmat, n.obs,
    counts = {{ counts }}, accepts = c(moment_kinds, "fit")
  )
  if (in_rows && cor == "mcd") fail_argument("cor", "of ranks, ratings or Pearson's", cor)
  keys <- check_keys(keys, column_names(input))
  scales <- lapply(keys, scale_reliability, input, cor, settings)
  new_reliability(scales, keys, input, cor, settings)
}

holds_rows <- function(x) {
  !is.null(x) && (inherits(x, "formula") || input_kind(x, NULL, NULL) == "rows")
}

# After a factor fit, the second argument can only be its table.
rows_in_place_of <- function(keys) {
  if (!any(is.null(keys), is.data.frame(keys), is.matrix(keys))) {
    fail("argument", "A factor fit sets its own `keys`.")
  }
  keys
}

check_limits <- function(limits) {
  if (!is.null(limits) && !(is.numeric(limits) && length(limits) == 2 && all(is.finite(limits)))) {
    fail_argument("limits", "two numbers", limits)
  }
  limits
}

least_loading <- 0.3

factor_keys <- function(fit) {
  pattern <- unclass_loadings(fit$loadings) / variable_sd(fit)
  factor <- max.col(abs(pattern), "first")
  loading <- pattern[cbind(seq_along(factor), factor)]
  names <- row_labels(pattern)
  used <- abs(loading) >= least_loading
  used <- used & tabulate(factor[used], ncol(pattern))[factor] > 1
  if (!any(used)) fail("argument", "No factor has two items that load 0.3 on it.")
  if (!all(used)) {
    inform("unused_items", paste0("In no scale: ", name_list(names[!used]), "."), names[!used])
  }
  rows <- split(
    which(used), factor(factor[used], seq_len(ncol(pattern)), colnames(pattern)), drop = TRUE
  )
  lapply(rows, function(rows) {
    signs <- sign(loading[rows])
    setNames(signs * if (sum(signs) < 0) -1 else 1, names[rows])
  })
}

# A named list of 1 and -1, named by item, for each scale.
check_keys <- function(keys, names) {
  if (is.matrix(keys) && is.numeric(keys)) {
    keys <- apply(
      keys, 2, function(key) setNames(key, rownames(keys) %||% names)[key != 0], simplify = FALSE
    )
  }
  # Signs on only some names make them one scale, as in a list.
  if (is_names(keys) && length(unique(keys %in% names)) == 2) keys <- list(scale = keys)
  keys <- keys_by_scale(keys, names)
  for (scale in keys) {
    if (length(scale) < 2 || anyDuplicated(names(scale))) {
      fail("argument", "A scale needs at least two different items.", columns = names(scale))
    }
  }
  keys
}

keys_by_scale <- function(keys, names) {
  if (is.list(keys) && length(keys) > 0) {
    scales <- make.unique(
      ifelse(rlang::have_name(keys), names(keys), paste0("scale", seq_along(keys)))
    )
    setNames(lapply(keys, listed_keys, names), scales)
  } else if (is.numeric(keys) && all(length(keys) == length(names), keys %in% c(-1, 1))) {
    list(
      scale = setNames(keys[match_names(names(keys), names, "keys", "items") %||% TRUE], names)
    )
  } else if (is.null(keys) || (is_names(keys) && length(keys) > 0)) {
    reversed <- names(listed_keys(keys %||% character(), names))
    list(scale = setNames(1 - 2 * names %in% reversed, names))
  } else {
    fail_argument("keys", "names of items, 1 or -1 for each, or a list of scales", keys)
  }
}

listed_keys <- function(keys, names) {
  if (is_names(keys)) {
    reversed <- !keys %in% names & startsWith(keys, "-") %in% TRUE
    keys <- setNames(1 - 2 * reversed, ifelse(reversed, substring(keys, 2), keys))
  }
  if (!is.numeric(keys) || is.null(names(keys)) && length(keys) > 0) {
    fail_argument("keys", "names of items", keys)
  }
  need_columns(names(keys), names, "`keys` names")
  keys
}

#' @param keys Numeric vector of 1 and -1, named by item.
#' @param input List from `read_input()`.
#' @return A list of the `scale`'s figures, those of its `items`, and the `limits` of its answers.
#' @noRd
scale_reliability <- function(keys, input, cor, settings) {
  positions <- match(names(keys), column_names(input))
  estimated <- function(estimator) {
    if (!has_rows(input)) {
      return(choose_moments(input$moments, positions))
    }
    row_moments(with_fields(items, estimator = estimator))
  }
  items <- if (has_rows(input)) choose_columns(input, positions)
  gaps <- has_rows(input) && input$gaps && length(incomplete_rows(items)) > 0
  moments <- estimated(if (gaps) "pairwise" else "pearson")
  check_varying(moments, items)
  if (has_rows(input)) inform_doubts(items, moments, FALSE)
  r <- (if (cor == "pearson") moments else estimated(cor))$correlation * tcrossprod(keys)
  covariance <- moments$correlation * tcrossprod(keys * moments$sd / max(moments$sd))
  if (gaps) covariance <- pairwise_covariances(items, moments) * tcrossprod(keys)
  raw <- !moments$standardised
  own <- if (raw) covariance else r
  rest <- rowSums(own) - diag(own)
  others <- sum(own) - 2 * rest - diag(own)
  k <- length(keys)
  without <- (k - 1) / (k - 2) * (1 - (sum(diag(own)) - diag(own)) / others)
  inform_reversed(names(keys), r)
  alpha <- if (raw) alpha_of(covariance) else NA_real_
  list(
    scale = c(
      items = k, alpha = alpha,
      alpha_interval(alpha, covariance, items, keys, moments, settings$level),
      std_alpha = alpha_of(r), omegas(r, settings$factors)
    ),
    items = data.frame(
      item = names(keys), key = unname(keys), item_rest = rest / sqrt(diag(own) * others),
      alpha_without = if (k > 2) without else NA_real_, row.names = NULL
    ),
    limits = if (has_rows(input)) answer_limits(items, settings$limits) else settings$limits
  )
}

# Each on the rows that have both items, about their means there, in units of the largest deviation.
pairwise_covariances <- function(items, moments) {
  answers <- centred_answers(items, moments)
  weighted <- answers$z * answers$weights
  sums <- cpp_cross(weighted, answers$given)
  (cpp_cross(weighted, answers$z) - sums * t(sums) / answers$sizes) / (answers$sizes - 1)
}

# Answers in a common unit with 0 for a gap, which were `given`, and the weight behind each pair.
centred_answers <- function(items, moments) {
  z <- plus_row(input_values(items), -moments$center) / max(moments$sd)
  given <- 1 * !is.na(z)
  weights <- items$weights %||% 1
  list(
    z = replace(z, is.na(z), 0), given = given, weights = weights,
    sizes = cpp_cross(given * weights, given)
  )
}

alpha_of <- function(x) nrow(x) / (nrow(x) - 1) * (1 - sum(diag(x)) / sum(x))

answer_limits <- function(items, limits) {
  found <- column_statistics(items)
  if (is.null(limits)) {
    return(c(min(found$min), max(found$max)))
  }
  outside <- column_names(items)[which(found$min < min(limits) | found$max > max(limits))]
  if (length(outside) > 0) {
    fail(
      "argument", "Some answers lie outside `limits`.",
      x = paste0("They are in ", name_list(outside), "."),
      i = "If they are codes for no answer, set them to NA.", columns = outside
    )
  }
  limits
}

# The smaller side of the first component, so that half of the items can't hide the other half.
inform_reversed <- function(names, r) {
  first <- cpp_eigen(r)$vectors[, 1]
  # The first item breaks a tie.
  against <- names[first * (sum(sign(first)) + sign(first[1]) / 2) < 0]
  if (length(against) > 0) {
    inform("reversed", paste0(
      "Running against the other items: ", name_list(against),
      ". If that is the wording, reverse with `keys`; nothing is reversed unasked."
    ), against)
  }
}

new_reliability <- function(scales, keys, input, cor, settings) {
  table <- data.frame(
    scale = names(keys), do.call(rbind, lapply(scales, `[[`, "scale")), row.names = NULL
  )
  items <- do.call(rbind, unname(lapply(scales, `[[`, "items")))
  fit <- list(
    alpha = setNames(table$alpha, table$scale), omega = setNames(table$omega, table$scale),
    scales = table, items = data.frame(scale = rep(table$scale, lengths(keys)), items),
    limits = lapply(scales, `[[`, "limits"), given_limits = !is.null(settings$limits),
    answered = settings$answered, level = settings$level,
    n.obs = input$moments$n %||% observations(input)
  )
  fit$estimator <- if (cor != "pearson") cor
  if (has_rows(input)) {
    used <- choose_columns(input, match(unique(items$item), column_names(input)))
    fit$scores <- pad_rows(scale_scores(fit, used, used_row_names(input)), input)
  }
  fields <- fit_fields(input, list(center = 1, sd = 1, p = 1))
  # `items` is taken, so the levels of ordered items go by another name.
  names(fields)[names(fields) == "items"] <- "item_levels"
  structure(c(fit, fields[names(fields) != "prescaled"]), class = "mv_reliability")
}
