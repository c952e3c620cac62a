# The parts of mv_report(). Each runs its code and adds what the page shows.
utils::globalVariables(c(
  ".", "data", "ids", "numbers", "pca", "retained", "items", "suggested", "factors", "scales",
  "mixed",
  "scores", "choice", "clusters", "profile", "outliers", "model"
))

need_numbers_for <- function(run, least) {
  if (length(run$numbers) < least) {
    fail(
      "too_few_columns", paste("It needs at least", count_of(least, "numeric column"), "that vary.")
    )
  }
}

# `first` titles a column of the row names. `digits` may be given for each row.
show_table <- function(run, table, first = NULL, digits = 3) {
  table <- as.data.frame(table)
  if (!is.null(first)) table <- cbind(setNames(data.frame(rownames(table)), first), table)
  add_block(run, "table", table, digits = digits)
}

report_descriptives <- function(run) {
  need_numbers_for(run, 1)
  shown <- c("mean", "sd", "min", "median", "max", "skew")
  table <- record(run, mv_describe(numbers)[.(shown)])
  table <- cbind(table, values = vapply(run$fits$numbers, function(x) length(unique(x)), 0))
  skewed <- table[order(-table$skew), ]
  skewed <- skewed[abs(skewed$skew) > 2, ]
  sizes <- skewed$min > 0 & skewed$skew > 0 & skewed$values > 10
  say(
    run, if (nrow(skewed) == 0) "No variable is strongly skewed.",
    listed("Strongly skewed, so that a few rows can steer the results", rownames(skewed)),
    listed("Positive sizes, which a logarithm would even out", rownames(skewed)[sizes])
  )
  # Enough digits to tell a value from one a standard deviation away.
  digits <- telling_digits(table$mean, table$mean + table$sd / 10, 3)
  table[c("sd", "skew")] <- list(signif(table$sd, 3), round(table$skew, 1))
  show_table(run, table[shown], "variable", digits)
}

report_correlations <- function(run) {
  need_numbers_for(run, 2)
  r <- mv_cor(run$fits$numbers)
  pairs <- which(upper.tri(r), arr.ind = TRUE)
  top <- pairs[utils::head(order(-abs(r[pairs])), 3), , drop = FALSE]
  strongest <- paste0(
    apply(top, 1, function(pair) quoted(rownames(r)[pair])), " (", two_decimals(r[top]), ")"
  )
  say(
    run, paste0("Most strongly related: ", paste(strongest, collapse = "; "), "."),
    "Beyond 0.5 in size:", sum(abs(r[pairs]) > 0.5), "of",
    paste0(count_of(nrow(pairs), "pair"), ".")
  )
  record(
    run, mv_plot_cor(numbers, order = "cluster"), min(3 + nrow(r) / 5, 6), "Correlation matrix"
  )
}

# `defining` has each axis's correlations with the variables that define it.
axis_sentences <- function(defining, shares) {
  vapply(seq_len(min(length(shares), 12)), function(j) {
    r <- defining[[j]]
    sides <- c(
      if (any(r > 0)) paste("rises with", quoted(names(r)[r > 0], 5)),
      if (any(r < 0)) paste("falls with", quoted(names(r)[r < 0], 5))
    )
    paste0(
      names(defining)[j], " (", percent(shares[j]), ") ", paste(sides, collapse = ", and "), "."
    )
  }, "")
}

colour_column <- function(run) {
  few <- Filter(function(column) count_levels(column) <= 8, run$fits$data[run$categories])
  Find(Negate(is.null), list(run$colour, run$target, if (length(few) > 0) names(few)[1]))
}

report_components <- function(run) {
  need_numbers_for(run, 2)
  pca <- record(run, pca <- mv_pca(numbers, scale. = TRUE))
  retained <- record(run, retained <- mv_retain(pca))
  run$k <- retained$recommended
  shares <- variance_share(pca)[seq_len(run$k)]
  sentences <- axis_sentences(summary(pca)$defining, shares)
  if (run$k == 0) {
    conclude(run, "The numeric variables share no more than chance would give.")
  } else {
    conclude(
      run, "Of the variance of the", length(run$numbers), "numeric variables,",
      percent(sum(shares)),
      "lies in", paste0(count_of(run$k, "component"), "."), sentences[1]
    )
  }
  add_block(run, "list", sentences[-1])
  say(run, retained$reason)
  show_table(run, record(run, na.omit(retained$rules)))
  record(run, mv_plot_scree(pca), 4, "Scree plot")
  record(run, mv_plot_variables(pca), 5.2, "Correlation circle")
  record(
    run, mv_plot_scores(pca, colour = .(colour_column(run)), data = data), 4.6, "Component scores"
  )
}

report_factors <- function(run) {
  need_numbers_for(run, 3)
  if (nrow(run$fits$numbers) < 2 * length(run$numbers)) {
    fail("too_few_rows", "It needs twice as many rows as variables.")
  }
  adequacy <- mv_adequacy(run$fits$numbers)
  kept <- names(adequacy$kmo_by_variable)
  note_problem(run, as_prose(sprintf("One column follows from others: %s", adequacy$dependencies)))
  record(run, items <- numbers[.(kept)])
  record(run, mv_adequacy(items)$kmo)
  say(
    run, listed("Left out here, as following from others", adequacy$redundant),
    sprintf("The Kaiser-Meyer-Olkin measure is %.2f,", adequacy$kmo),
    if (isTRUE(adequacy$kmo >= 0.6)) {
      "enough to look for common factors."
    } else {
      "too low for common factors, so none are fitted."
    }
  )
  if (isTRUE(adequacy$kmo >= 0.6)) {
    suggested <- record(run, suggested <- mv_retain(items, model = "factors"))
    say(run, suggested$reason)
    show_table(run, record(run, na.omit(suggested$rules)))
    k <- min(suggested$recommended, most_factors(length(kept)))
    if (k < suggested$recommended) {
      say(run, length(kept), "variables can determine only", paste0(k, "."))
    }
    if (k > 0) report_factor_fit(run, k, kept)
  }
}

report_factor_fit <- function(run, k, names) {
  fit <- record(run, factors <- mv_fa(items, .(k)))
  shares <- factor_variance(fit) / total_variance(fit)
  say(
    run, "Maximum likelihood with", count_of(k, "factor"), if (k > 1) "and varimax rotation",
    "explains", percent(sum(shares)), "of the variance.",
    listed("Under 20% explained", names[fit$communalities < 0.2]),
    listed(
      "Fitted with almost no variance of their own, a sign that the model is strained",
      names[fit$uniquenesses <= 0.005]
    ),
    if (!fit$converged) "The fit did not converge."
  )
  add_block(run, "list", axis_sentences(defining_variables(factor_structure(fit)), shares))
  height <- 2.4 + min(length(names), 40) / 6
  record(run, mv_plot_loadings(factors, seq_len(.(min(k, 12)))), height, "Factor loadings")
  answers <- unique(unlist(lapply(run$fits$items, unique)))
  if (length(answers) <= 11 && all(answers == round(answers))) {
    scales <- record(run, scales <- mv_reliability(factors, data = items))
    say(run, "As ratings, the items that load most on a factor make a scale with this reliability.")
    show_table(
      run, record(run, scales$scales[c("scale", "items", "alpha", "lower", "upper", "omega")])
    )
  }
}

report_categories <- function(run) {
  if (length(run$categories) == 0) {
    return()
  }
  columns <- c(run$numbers, run$categories)
  fit <- record(run, mixed <- mv_famd(data[.(columns)], na.action = na.omit, pool = 0.02))
  say(
    run, "A factor analysis of mixed data gives each number and each category an equal say; levels",
    "with under 2% of the rows are pooled. On", paste0(count_of(fit$n.obs, "row"), ","),
    "each axis carries these shares of the variables:"
  )
  ratios <- leading(fit_axes(fit)$ratios, min(ncol(fit$rotation), 3))
  add_block(run, "list", vapply(seq_len(ncol(ratios)), function(j) {
    top <- utils::head(sort(ratios[, j], decreasing = TRUE), 4)
    top <- top[top >= min(0.1, top[1])]
    paste0(
      "PC", j, ": ", enumerate(paste0(vapply(names(top), quoted, ""), " (", percent(top, 0), ")")),
      "."
    )
  }, ""))
  record(run, mv_plot_biplot(mixed), 5.6, "Rows, numbers and categories")
}

report_groups <- function(run) {
  need_numbers_for(run, 2)
  rank <- min(max(run$k, 2), length(run$numbers))
  scores <- record(run, scores <- mv_pca(numbers, scale. = TRUE, rank. = .(rank)))
  distinct <- distinct_rows(read_columns(scores$x, quiet = TRUE), 8)
  most <- min(8, nrow(scores$x) %/% 3, max(distinct, 2))
  choice <- record(run, choice <- mv_choose_k(scores, k = 1:.(most)))
  k <- run$groups %||% choice$recommended
  conclude(run, if (choice$recommended == 1) {
    c(
      "There are no distinct groups of rows.",
      if (k > 1) paste("The", k, "that were asked for are slices of one cloud.")
    )
  } else {
    overlap <- max(choice$table$silhouette, na.rm = TRUE) < 0.5
    c(
      paste0(
        "The rows divide best into ", choice$recommended, " groups", if (overlap) ", which overlap",
        "."
      ),
      if (k != choice$recommended) paste("As asked,", k, "are made.")
    )
  })
  say(
    run, paste0("That is by k-means on the first ", count_of(rank, "component"), "."),
    choose_k_note(choice)
  )
  record(run, ggplot2::autoplot(choice), 3.2, "Choice of the number of groups")
  if (k > 1) {
    record(run, clusters <- mv_kmeans(scores, .(k)))
    columns <- unique(c(run$numbers, run$categories, run$target))
    profile <- record(run, profile <- mv_profile(clusters, data[.(columns)]))
    say(run, "Each against all the rows:")
    add_block(run, "list", as_prose(attr(profile, "groups")$sentence))
    record(
      run, ggplot2::autoplot(profile), 2.4 + min(nrow(profile) / k, 20) / 6,
      "Profiles of the groups"
    )
    record(run, mv_plot_scores(clusters), 4.6, "The groups")
  }
}

report_outliers <- function(run) {
  need_numbers_for(run, 1)
  found <- record(run, outliers <- mv_outliers(numbers))
  sentences <- as_prose(outlier_sentences(found, worst_outliers(found, 8)))
  count <- sum(found$outlier)
  # A few rows pass the cut-off by chance, and only just.
  conclude(run, if (max(found$severity) > 1.5) {
    c("The oddest row is worth checking.", sentences[1])
  } else {
    "No row lies far from the rest."
  })
  say(
    run, "Judged by a robust estimate,", count_of(count, "row"),
    paste0("(", percent(mean(found$outlier)), ")"),
    if (count == 1) "passes" else "pass", "the cut-off, where about 2.5% of normal data would.",
    if (count > max(nrow(found) / 4, 20)) {
      "So many point to long tails or to mixed kinds of row, and not to errors."
    },
    "Severity is how many times the cut-off a row lies out, and what is expected comes from the",
    "rest of its row."
  )
  add_block(run, "list", sentences)
  record(run, mv_plot_outliers(outliers), 4, "Severity of each row")
}

report_target <- function(run) {
  if (is.null(run$target)) {
    return()
  }
  values <- run$fits$data[[run$target]]
  columns <- c(run$target, run$numbers, run$categories)
  graded <- is.numeric(values) && length(unique(na.omit(values))) > 2 &&
    !(inherits(values, "haven_labelled") && is.factor(as_grouping(values)))
  (if (graded) report_regression else report_rule)(run, as.name(run$target), columns)
}

report_regression <- function(run, target, columns) {
  fit <- record(run, model <- mv_pls(.(target) ~ ., data[.(columns)], scale. = TRUE))
  used <- fit$cv[fit$cv$ncomp == fit$ncomp, ]
  conclude(run, if (fit$ncomp == 0) {
    c("The other columns predict", quoted(run$target), "no better than its mean does.")
  } else {
    c(
      "On rows held out, the other columns predict", percent(used$r.squared, 0),
      "of the variance of",
      paste0(quoted(run$target), "."), "The typical error (RMSE) is",
      paste0(plain_number(used$rmse), ","),
      "where its standard deviation is",
      paste0(plain_number(used$rmse / sqrt(1 - used$r.squared)), ".")
    )
  })
  say(
    run, "That is by partial least squares with", count_of(fit$ncomp, "component"), "on",
    paste0(count_of(fit$n.obs, "row"), ","), "in", fit$folds, "random folds."
  )
  if (fit$ncomp > 0) {
    record(run, mv_plot_validation(model, "predictions"), 4.6, "Observed against predicted")
    height <- 1.6 + min(nrow(fit$projection), 15) / 6
    record(run, mv_plot_validation(model, "coefficients", 15), height, "Coefficients")
  }
}

report_rule <- function(run, target, columns) {
  few_rows <- nrow(run$fits$data) < 5 * length(columns)
  fit <- record(run, model <- mv_lda(.(target) ~ ., data[.(columns)], shrinkage = .(few_rows)))
  details <- summary(fit)
  if (is.null(details$confusion)) {
    fail("too_few_rows", "The groups are too small or too many to validate a rule.")
  }
  conclude(
    run, "On rows held out, a linear rule gets", quoted(run$target), "right",
    percent(details$accuracy),
    "of the time. Always naming its largest group gets", paste0(percent(details$chance), ".")
  )
  confusion <- record(run, summary(model)$confusion)
  say(run, "Each line is an actual group, with where its rows were assigned.")
  if (nrow(confusion) <= 12) {
    table <- data.frame(unclass(confusion), wrong = percent(details$errors), check.names = FALSE)
    show_table(run, table[rowSums(confusion) > 0, ], "actual")
  }
  record(run, mv_plot_scores(model), 4, "Discriminant scores")
}

report_steps <- list(
  "Descriptive statistics" = report_descriptives, "Correlations" = report_correlations,
  "Components" = report_components, "Factors" = report_factors, "Categories" = report_categories,
  "Groups" = report_groups, "Odd rows" = report_outliers, "Prediction" = report_target
)
