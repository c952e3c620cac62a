#' Describe each group by the real columns
#'
#' Sets each group's means, and its shares of each category, beside those of all the rows, and
#' prints a sentence for each group. It stands in for FactoMineR's `catdes()`.
#'
#' The test value of a number is the group's mean as a standard normal deviate, among the means of
#' as many rows drawn at random. That of a category comes from the hypergeometric mid-p-value, as in
#' `catdes()`, or under sampling weights is that of its 0/1 indicator. They rank what sets a group
#' apart. They are no test for columns that formed the groups, and so no p-value is given.
#'
#' A sentence names the columns with the largest test values, among those past what chance would
#' reach once in 20 whole tables. A column with gaps is described by the values that it has. Dates
#' and nearly unique text are left out. Typical rows are those nearest to their group's means.
#'
#' @param groups A fit from [mv_kmeans()], [mv_cut()] or [kmeans()]; one from [mv_lda()] or
#'   [mv_qda()], for the classes that it assigns; the result of [mv_outliers()]; a vector with a
#'   value for each row; or the name of a column.
#' @param data Data frame or matrix: the columns to describe, which may include any that were not
#'   clustered. It may have been sorted since the fit.
#' @param ... Must be empty.
#' @param weights,counts As in [mv_pca()]. The default is those of the clusters.
#' @param categories Character vector: numeric columns to take as categories.
#' @return A data frame of class `"mv_profile"` with a row for each `group` and `variable` and, for
#'   a category, `level`. `mean` is the group's mean or share, `overall` that of all the groups, and
#'   `v.test` the test value. The attribute `groups` has each one's `size`, `typical` rows and
#'   `sentence`. Any subset is a plain data frame. `plot()` and `autoplot()` draw the `top` columns.
#' @references Lebart, L., Morineau, A. and Piron, M. (1995). *Statistique exploratoire
#'   multidimensionnelle*. Dunod.
#' @examples
#' homes <- mv_example("ames_homes")
#' set.seed(1)
#' profile <- mv_profile(mv_kmeans(homes[2:7], 4, scale. = TRUE), homes)
#' profile
#' plot(profile)
#' subset(mv_profile("Species", iris), group == "setosa")
#' @export
mv_profile <- function(groups, data, ..., weights = NULL, counts = NULL, categories = NULL) {
  check_no_dots(...)
  if (missing(data)) fail("no_data", "`data` must be given: the table to describe the groups by.")
  if (is.matrix(data)) data <- as.data.frame(data)
  check_class(data, "data.frame", "a data frame or a matrix", "data")
  found <- groups_in(groups, data)
  own <- function(given, fitted) {
    if (is_given(given) || is.null(fitted)) given else rlang::quo(!!fitted)
  }
  weights <- own(rlang::enquo(weights), found$weights)
  counts <- own(rlang::enquo(counts), found$counts)
  used <- if (anyNA(found$cluster)) !is.na(found$cluster)
  input <- suppressMessages(classes = "loadstone_message_labels", read_input(
    data,
    subset = !!used, na.action = na.pass, weights = !!weights, counts = !!counts,
    supplementary = found$column, mixed = mixed_plan(categories)
  ))
  need_rows(input, 2)
  groups <- with_used_levels(found$cluster[input$rows %||% TRUE])
  check_profile_size(groups, input)
  numbers <- number_profile(input, groups)
  parts <- c(
    list(numbers),
    Map(category_profile, input$categories, names(input$categories), list(input), list(groups))
  )
  new_profile(Filter(Negate(is.null), parts), input, groups, found$noun)
}

# As clusters_in(), with the `noun` for a group and the `column` that held them.
groups_in <- function(groups, data) {
  if (inherits(groups, "kmeans")) {
    return(c(clusters_in(groups, data), noun = "Cluster"))
  }
  if (inherits(groups, "hclust")) {
    fail("argument", "`groups` is a tree.", i = "Cut it first, with `mv_cut()`.")
  }
  if (inherits(groups, "mv_outliers")) {
    return(list(cluster = odd_rows_in(groups, data), noun = "Rows that are"))
  }
  if (inherits(groups, c("mv_lda", "mv_qda"))) {
    return(list(cluster = predict(groups, data)$class, noun = "Assigned to"))
  }
  if (rlang::is_string(groups)) {
    need_columns(groups, names(data), "`groups` names")
    return(list(cluster = as_groups(data[[groups]]), column = groups, noun = groups))
  }
  names <- if (.row_names_info(data) > 0) row.names(data)
  groups <- beside_rows(groups, NULL, names, nrow(data), "groups")
  if (!is.atomic(groups) || length(groups) != nrow(data)) {
    need <- paste("a fit, a column's name or", count_of(nrow(data), "group label"))
    fail_argument("groups", need, groups)
  }
  same <- names(Filter(function(column) identical(column, groups), data))
  list(cluster = as_groups(groups), column = if (length(same) > 0) same, noun = c(same, "Group")[1])
}

check_profile_size <- function(groups, input) {
  if (nlevels(groups) < 2) fail("argument", "A profile needs at least two groups.")
  columns <- input$p + sum(vapply(input$categories, nlevels, 0L))
  if (nlevels(groups) * as.double(columns) > 1e7) {
    fail(
      "limit", "A profile may have 10,000,000 rows.",
      x = paste0("There are ", count_of(nlevels(groups), "group"), " and ", columns, " columns.")
    )
  }
}

# Each part has the `variable` and `level` of its columns, their `overall` means and `sd`, and
# matrices of `mean` and `v.test` with a row for each group.
number_profile <- function(input, groups) {
  if (input$p == 0) {
    return(NULL)
  }
  rough <- column_statistics(spaced_rows(input, 200))
  center <- replace(rough$median, !is.finite(rough$median), 0)
  unit <- replace(rough$sd, !is.finite(rough$sd) | rough$sd == 0, 1)
  own <- if (input$sampled) own_weights(input)
  sums <- cpp_group_sums(input, center, unit, groups, nlevels(groups), own)
  if (!all(is.finite(sums$squares))) {
    fail_not_finite(input, allow_missing = TRUE)
    fail_range(input$names[!is.finite(colSums(sums$squares))])
  }
  found <- compared_means(sums)
  list(
    variable = input$names, level = rep(NA_character_, input$p),
    mean = t(t(found$mean) * unit + center), overall = found$overall * unit + center,
    sd = found$sd * unit, v.test = found$v.test
  )
}

# `sums` is as cpp_group_sums() gives.
compared_means <- function(sums) {
  all <- lapply(sums, colSums)
  each <- function(x) rep(x, each = nrow(sums$sizes))
  overall <- all$values / all$sizes
  variance <- pmax(all$squares - all$values * overall, 0) /
    (all$sizes - all$square_sizes / all$sizes)
  variance[which(variance * all$sizes < 1e-14 * all$squares)] <- 0
  mean <- sums$values / sums$sizes
  errors <- mean_variance(sums$sizes, sums$square_sizes, each(all$sizes), each(all$square_sizes))
  v <- (mean - each(overall)) / sqrt(errors * each(variance))
  list(mean = mean, overall = overall, sd = sqrt(variance), v.test = replace(v, !is.finite(v), 0))
}

category_profile <- function(column, name, input, groups) {
  k <- nlevels(groups)
  codes <- unclass(column)[input$rows %||% TRUE]
  levels <- c(levels(column), missing_level)
  cell <- unclass(groups) + k * (replace(codes, is.na(codes), length(levels)) - 1L)
  tally <- function(weights) {
    cells <- k * length(levels)
    sums <- if (is.null(weights)) {
      tabulate(cell, cells)
    } else {
      rowsum(c(weights, numeric(cells)), c(cell, seq_len(cells)))
    }
    matrix(sums, k)
  }
  table <- tally(input$weights)
  used <- colSums(table) > 0
  table <- table[, used, drop = FALSE]
  margin <- function(x) matrix(rowSums(x), k, sum(used))
  squares <- if (input$sampled) tally(input$weights * own_weights(input)) else table
  found <- compared_means(list(
    sizes = margin(table), square_sizes = margin(squares), values = table, squares = table
  ))
  if (!input$sampled) found$v.test <- hypergeometric_deviates(table)
  c(list(variable = rep(name, sum(used)), level = levels[used]), found)
}

# The normal deviates of mid-p-values, by logarithms so that large tables do not run out of range.
hypergeometric_deviates <- function(table) {
  with <- rep(colSums(table), each = nrow(table))
  without <- sum(table) - with
  size <- rowSums(table)
  own <- dhyper(table, with, without, size, log = TRUE) - log(2)
  tail <- function(lower) {
    beyond <- phyper(table - lower, with, without, size, lower, log.p = TRUE)
    pmax(own, beyond) + log1p(exp(-abs(own - beyond)))
  }
  sign(table - with * size / sum(table)) * -qnorm(pmin(tail(TRUE), tail(FALSE)), log.p = TRUE)
}

# The three rows of each group that lie nearest to its means, in standard deviations. Rows with gaps
# come last.
typical_rows <- function(parts, input, groups) {
  codes <- as.integer(groups)
  unusual <- numeric(input$n)
  for (part in Filter(function(part) !is.na(part$level[1]), parts)) {
    column <- input$categories[[part$variable[1]]]
    level <- match(levels(column), part$level)[unclass(column)[input$rows %||% TRUE]]
    unusual <- unusual + 1 - part$mean[cbind(
      codes, replace(level, is.na(level), length(part$level))
    )]
  }
  names <- row_identities(input$row_names, input$labels, input$n + length(input$na.action))
  numbers <- parts[[1]]
  Map(function(rows, group) {
    known <- which(is.na(numbers$level) & numbers$sd > 0 & !is.na(numbers$mean[group, ]))
    apart <- unusual[rows]
    if (length(known) > 0) {
      apart <- apart + cpp_scores(
        choose_columns(keep_rows(input, rows), known), numbers$mean[group, known],
        numbers$sd[known], matrix(0, length(known), 1), NULL
      )$row_squares
    }
    as.character(names[result_positions(input, rows[utils::head(order(apart), 3)])])
  }, unname(split(seq_len(input$n), groups)), seq_len(nlevels(groups)))
}

new_profile <- function(parts, input, groups, noun) {
  field <- function(name) unlist(lapply(parts, `[[`, name), use.names = FALSE)
  by_group <- function(name) by_row(matrix(field(name), nlevels(groups)))
  repeated <- function(name) rep(field(name), nlevels(groups))
  table <- list2DF(list(
    group = gl(nlevels(groups), length(field("level")), labels = levels(groups)),
    variable = repeated("variable"), level = repeated("level"), mean = by_group("mean"),
    overall = repeated("overall"), v.test = by_group("v.test")
  ))
  size <- if (is.null(input$weights)) tabulate(groups) else as.vector(rowsum(input$weights, groups))
  about <- list2DF(list(
    group = factor(levels(groups), levels(groups)), size = size,
    typical = typical_rows(parts, input, groups)
  ))
  about$sentence <- group_sentences(table, about, noun)
  structure(
    table,
    groups = about, sd = field("sd"), noun = noun, judged = nrow(table),
    class = c("mv_profile", "data.frame")
  )
}
