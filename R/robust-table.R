# The MCD on tables as they come. It wants columns that vary smoothly and evenly, so those that are
# mostly one value, exact relations and skewed sizes are each dealt with first.

most_mcd_columns <- 100
most_surveyed_rows <- 2000
rule_breakers <- 0.025 # An exact relation is a rule if no more of the rows break it.
tie_limit <- 5 # Scales from the middle of a tied column's other values.

suits_mcd <- function(input) input$p <= most_mcd_columns && input$n >= max(3 * input$p, 10)

#' What is usual in a table
#' @param input List from `new_input()`, with a row for each observation.
#' @return A list of `ties`, from `new_tie()`; the positions of the `free` columns that the MCD
#'   takes, with their `origins` (`NA` unless they are logged) and the `shifts` that go with each
#'   tie; and the result of `reweighted_mcd()`.
#' @noRd
table_model <- function(input) {
  rows <- surveyed_rows(input$n)
  values <- input_values(keep_rows(input, rows))
  middle <- column_quantiles(values, (nrow(values) %/% 2) / (nrow(values) - 1))[, 1]
  tied_share <- colMeans(abs(values - rep(middle, each = nrow(values))) <= 1e-12 * abs(values))
  tied <- tied_share >= 0.5
  model <- list(ties = list(), free = which(!tied))
  for (j in which(tied)) {
    model$ties <- c(model$ties, list(new_tie(replace(numeric(input$p), j, 1), j, input)))
  }
  model <- with_rules(model, input, keep_rows(input, rows), which(tied_share < 0.75))
  model$origins <- rep(NA_real_, input$p)
  model$shifts <- tie_shifts(model, keep_rows(input, rows))
  origins <- rep(NA_real_, input$p)
  origins[model$free] <- vapply(model$free, function(j) log_origin(values[, j]), 0)
  if (!all(is.na(origins))) {
    # Logarithms would hide the exact relations.
    model <- with_fields(with_mcd(model, keep_rows(input, rows), input), origins = origins)
    model$shifts <- tie_shifts(model, keep_rows(input, rows))
  }
  with_mcd(model, input, input)
}

# One from each of many equal stretches, so that no period in the table's order shows.
surveyed_rows <- function(n, most = most_surveyed_rows) {
  if (n <= most) seq_len(n) else ceiling((seq_len(most) - cpp_uniforms(most, 7)) * (n / most))
}

#' A column, or a sum of columns, that mostly takes one value
#' @param weights Numeric vector: the coefficients of the sum.
#' @param column Integer: the column to blame.
#' @param input List from `new_input()`.
#' @return A list of those two, the usual `value` and its `slack`, and the `middle` and `scale` of
#'   the other values.
#' @noRd
new_tie <- function(weights, column, input) {
  tie <- list(weights = weights / weights[column], column = column, value = 0, slack = 0)
  sums <- tie_values(tie, input)
  tie$value <- quantile(sums, 0.5, names = FALSE, type = 1)
  if (sum(weights != 0) > 1) {
    some <- input_values(spaced_rows(input, 200))
    size <- abs(tie$weights) * apply(some, 2, function(x) mad(x) + 1e-4 * median(abs(x)))
    tie$slack <- 1e-6 * sum(size)
  }
  others <- sums[is_untied(tie, sums, input)]
  tie$middle <- if (length(others) > 0) median(others) else tie$value
  tie$scale <- max(mad(others), abs(tie$middle - tie$value), na.rm = TRUE)
  tie$rule <- sum(weights != 0) > 1 && length(others) <= max(rule_breakers * input$n, 1)
  tie
}

tie_values <- function(tie, input) {
  used <- which(tie$weights != 0)
  cpp_project(choose_columns(input, used), 0 * used, cbind(tie$weights[used]), NULL)[, 1]
}

# The coefficients of a sum have an error, which grows with the values.
is_untied <- function(tie, sums, input) {
  untied <- abs(sums - tie$value) > tie$slack
  if (tie$slack > 0 && any(untied)) {
    size <- abs(input_values(keep_rows(input, which(untied)))) %*% abs(tie$weights)
    untied[untied] <- abs(sums[untied] - tie$value) > 1e-9 * size
  }
  untied
}

# Each relation becomes a tie, in place of the last free column that it has.
with_relations <- function(model, relations, columns, input, rules_only = FALSE) {
  for (relation in matrix_columns(relations, NULL)) {
    involved <- columns[relation != 0]
    spare <- intersect(involved, model$free)
    if (length(spare) == 0) next
    weights <- replace(numeric(input$p), columns, relation)
    tie <- new_tie(weights, involved[total_term(weights[involved])], input)
    if (tie$rule || !rules_only) {
      model$ties <- c(model$ties, list(tie))
      model$free <- setdiff(model$free, max(spare))
    }
  }
  model
}

with_rules <- function(model, input, sample, columns) {
  size <- floor(0.8 * sample$n)
  if (length(columns) < 2 || size < length(columns) + 5) {
    return(model)
  }
  sample <- choose_columns(sample, columns)
  relations <- exact_relations(subset_moments(sample, cpp_tightest_rows(sample, size)))
  with_relations(model, relations, columns, input, rules_only = TRUE)
}

# A relation that half of the rows keep would be all that the MCD saw.
with_mcd <- function(model, rows, input) {
  while (length(model$free) > 0) {
    found <- reweighted_mcd(evened_columns(model, rows))
    if (is.null(found$relations)) {
      return(replace(model, names(found), found))
    }
    # A relation among logarithms has no form as a sum of the columns, so its last just goes.
    raw <- colSums(found$relations != 0 & !is.na(model$origins[model$free])) == 0
    last <- model$free[max.col(t(found$relations != 0), "last")]
    model <- with_relations(model, found$relations[, raw, drop = FALSE], model$free, input)
    model$free <- setdiff(model$free, last)
  }
  with_fields(model, regular = seq_len(rows$n), shape = NULL, squares = numeric(rows$n))
}

outer_quantiles <- function(x) quantile(x, c(0.1, 0.5, 0.9), names = FALSE)

# A far group of outliers skews the deciles too, but leaves a gap where a long tail would begin.
# Kelly's measure of skewness has a standard error of about 1.1 / sqrt(n) in normal data.
is_skewed <- function(x) {
  q <- outer_quantiles(x)
  z <- (x - q[2]) / mad(x)
  kelly <- (q[1] + q[3] - 2 * q[2]) / (q[3] - q[1])
  # A very long tail is thin everywhere, but then the lower half is skewed too.
  smooth <- 5 * sum(z > 1.5 & z <= 3) > sum(z > 3) ||
    (q[2] > 5 * q[1] && 3 * quantile(x, 0.3, names = FALSE) < 2 * q[1] + q[2])
  isTRUE(kelly > max(0.1, 2.5 / sqrt(length(x))) && smooth)
}

# For a skewed size, the c for which log(x - c) has its median midway between its outer deciles.
# That is never stronger than a plain logarithm, and leaves room for zeros. Otherwise NA.
log_origin <- function(x) {
  q <- if (length(x) >= 20) outer_quantiles(x)
  if (is.null(q) || q[1] < 0 || !is_skewed(x)) {
    return(NA_real_)
  }
  q <- q / q[3]
  origin <- (q[1] - q[2]^2) / (q[1] + 1 - 2 * q[2]) * outer_quantiles(x)[3]
  min(origin, if (any(x == 0)) -min(x[x > 0]) / 2 else 0)
}

# A value at or under the origin is as far out as one a million times the median.
logged <- function(x, origin) {
  x <- x - origin
  log(pmax(x, 1e-6 * median(x[spaced(length(x), 101)], na.rm = TRUE), 1e-300))
}

# The free columns, logged where skewed, and less the shifts of the rows that are off each tie.
evened_columns <- function(model, input) {
  free <- choose_columns(input, model$free)
  skewed <- which(!is.na(model$origins[model$free]))
  shifting <- which(lengths(model$shifts) > 0)
  if (length(skewed) + length(shifting) == 0) {
    return(free)
  }
  values <- input_values(free)
  for (j in skewed) values[, j] <- logged(values[, j], model$origins[model$free[j]])
  for (i in shifting) {
    off <- which(is_untied(model$ties[[i]], tie_values(model$ties[[i]], input), input))
    values[off, ] <- values[off, ] - rep(model$shifts[[i]][model$free], each = length(off))
  }
  with_values(free, values)
}

# Rows off a tie, such as those with a 1 in a 0/1 column, may be a group with a level of its own in
# other columns. For each tie, the clear differences of medians, or NULL.
tie_shifts <- function(model, sample) {
  model$shifts <- vector("list", length(model$ties))
  if (length(model$ties) == 0 || length(model$free) == 0) {
    return(model$shifts)
  }
  values <- input_values(evened_columns(model, sample))
  for (i in seq_along(model$ties)) {
    off <- is_untied(model$ties[[i]], tie_values(model$ties[[i]], sample), sample)
    if (model$ties[[i]]$rule || min(sum(off), sum(!off)) < 8) next
    sides <- lapply(list(off, !off), function(rows) {
      column_statistics(read_columns(values[rows, , drop = FALSE], quiet = TRUE))
    })
    shift <- sides[[1]]$median - sides[[2]]$median
    error <- 1.25 * sqrt(sides[[1]]$mad^2 / sum(off) + sides[[2]]$mad^2 / sum(!off))
    shift <- shift * (abs(shift) > 3 * error & error > 0)
    values[off, ] <- values[off, ] - rep(shift, each = sum(off))
    if (any(shift != 0)) model$shifts[[i]] <- replace(numeric(sample$p), model$free, shift)
  }
  model$shifts
}

#' How odd each row of a table is
#' @param input List from `new_input()`.
#' @param level Number: the share of normal rows that have a `severity` under 1.
#' @param with_cells Flag: whether to add the fields of `blamed_cells()`.
#' @return A list of each row's `severity`, `distance` and `kind`, the `cutoff` for distances, the
#'   `model`, and the `dimensions` that were trimmed.
#' @noRd
table_oddness <- function(input, level = regular_share, with_cells = FALSE) {
  taken <- observation_rows(input)
  model <- table_model(
    with_fields(if (is.null(taken)) input else keep_rows(input, taken), weights = NULL)
  )
  p <- length(model$free)
  evened <- if (p > 0) evened_columns(model, input)
  squares <- model$squares
  if (!is.null(taken)) {
    squares <- if (p > 0) cpp_squared_distances(evened, model$shape) else numeric(input$n)
    squares[taken] <- model$squares
  }
  if (p > 0 && any(lengths(model$shifts) > 0)) {
    # A row that is only just off a tie may lack the level of the others that are.
    plain <- evened_columns(with_fields(model, shifts = NULL), input)
    own <- cpp_squared_distances(plain, model$shape)
    nearer <- which(own < cpp_squared_distances(evened, model$shape))
    squares[nearer] <- own[nearer]
    values <- input_values(evened)
    values[nearer, ] <- input_values(plain)[nearer, ]
    evened <- with_values(evened, values)
  }
  cutoff <- if (p > 0) sqrt(tail_limit(level, p, model$squares[model$regular])) else Inf
  found <- list(
    distance = sqrt(squares), cutoff = cutoff, model = model, dimensions = p, rules = character()
  )
  found$severity <- found$distance / cutoff
  if (with_cells) found <- c(found, free_cells(model, input, evened))
  for (tie in model$ties) found <- with_tie_judged(found, tie, input, with_cells)
  found
}

# With counts, a row for each observation, or for a million of them. Otherwise NULL.
observation_rows <- function(input) {
  if (!is.null(input$counts)) {
    findInterval(spaced(observations(input), 1e6) - 0.5, cumsum(input$counts)) + 1L
  }
}

free_cells <- function(model, input, evened) {
  if (is.null(evened)) {
    none <- rep(NA_real_, input$n)
    return(list(column = as.integer(none), value = none, expected = none))
  }
  blame <- cpp_blame(evened, model$shape)
  column <- model$free[blame$column]
  value <- cpp_cells(input, column)
  expected <- value - blame$residual
  for (j in intersect(which(!is.na(model$origins)), model$free)) {
    rows <- which(column == j)
    own <- logged(input_values(input, j)[, 1], model$origins[j])[rows]
    expected[rows] <- exp(own - blame$residual[rows]) + model$origins[j]
  }
  # A regression can reach past what the column ever holds. If far past, the rest of the row is odd
  # too, and no guide.
  ranges <- column_statistics(keep_rows(input, surveyed_rows(input$n)))
  within <- pmin(pmax(expected, ranges$min[column]), ranges$max[column])
  serves <- function(other) ((other - value) / (expected - value) > 0.5) %in% TRUE
  wild <- abs(expected - within) > ranges$mad[column] & ranges$mad[column] > 0
  wild <- which(wild & serves(ranges$median[column]))
  within[wild] <- ranges$median[column[wild]]
  expected <- ifelse(serves(within), within, expected)
  expected[which(expected < 0 & ranges$min[column] >= 0)] <- 0
  list(column = column, value = value, expected = expected)
}

with_tie_judged <- function(found, tie, input, with_cells) {
  sums <- tie_values(tie, input)
  rows <- which(is_untied(tie, sums, input))
  severity <- if (tie$rule) Inf else abs(sums[rows] - tie$middle) / (tie_limit * tie$scale)
  worse <- severity > pmax(found$severity[rows], 1)
  rows <- rows[worse]
  found$severity[rows] <- rep_len(severity, length(worse))[worse]
  if (with_cells && length(rows) > 0) {
    some <- keep_rows(input, rows)
    gaps <- sums[rows] - tie$value
    column <- if (tie$rule) mistyped_terms(tie, found$model, some, gaps) else tie$column
    found$column[rows] <- column
    found$value[rows] <- cpp_cells(some, found$column[rows])
    found$expected[rows] <- found$value[rows] - gaps / tie$weights[column]
    if (tie$rule) found$rules[as.character(result_positions(input, rows))] <- rule_text(tie, input)
  }
  found
}

# Any term could mend a broken sum. The total is blamed, unless mending another leaves a row that is
# clearly more usual.
mistyped_terms <- function(tie, model, rows, gaps) {
  terms <- union(tie$column, which(tie$weights != 0))
  if (length(model$free) == 0) {
    return(tie$column)
  }
  squares <- vapply(terms, function(j) {
    values <- input_values(rows)
    values[, j] <- values[, j] - gaps / tie$weights[j]
    mended <- evened_columns(model, with_values(rows, values))
    cpp_squared_distances(mended, model$shape) + qchisq(0.99, 1) * (j != tie$column)
  }, gaps)
  terms[max.col(-matrix(squares, rows$n), "first")]
}

rule_text <- function(tie, input) {
  about <- list(
    sd = 1 / abs(tie$weights), center = replace(numeric(input$p), tie$column, tie$value)
  )
  sub("[.]$", "", format_dependencies(cbind(sign(tie$weights)), about, column_names(input)))
}
