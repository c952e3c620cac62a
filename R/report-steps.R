# The parts of mv_report(). Each runs its code in `run` and returns what the page shows.
utils::globalVariables(c(
  ".", "data", "numbers", "pca", "factors", "choice", "clusters", "outliers", "retained", "scores"
))

quoted <- function(names, most = 6) enumerate(paste0("\"", short_names(names, 60), "\""), most)

listed <- function(start, names) if (length(names) > 0) paste0(start, ": ", quoted(names, 12), ".")

report_data <- function(run) {
  heard <- list()
  table <- withCallingHandlers(read_columns(run$data), loadstone_message = function(message) {
    heard[[class(message)[1]]] <<- c(heard[[class(message)[1]]], message$columns)
  })
  check_width(table$p, 500, "A report")
  need_rows(table, 10, "A report")
  all <- column_statistics(table)
  check_no_infinite(all, table)
  doubts <- column_doubts(table, all, unscaled = FALSE)
  is_id <- vapply(doubts, function(doubt) doubt$kind == "row_counter", NA)
  counters <- unlist(lapply(doubts[is_id], `[[`, "columns"))
  sparse <- setdiff(table$names[all$n < table$n / 2], counters)
  used <- setdiff(table$names, c(sparse, counters))
  complete <- choose_rows(choose_columns(table, match(used, table$names)), na.omit)
  need_rows(complete, 10, "A report")
  constant <- used[is_constant(row_moments(complete, correlation = FALSE))]
  used <- setdiff(used, constant)
  if (length(used) < 2) {
    fail(
      "too_few_columns", "A report needs at least 2 numeric columns that vary.",
      x = if (length(used) == 1) paste0("There is only ", tick(used), "."),
      x = listed("Constant, mostly missing or row numbers", c(constant, sparse, counters))
    )
  }

  run$code <- c("library(loadstone)", "# `data` is the table that was given to mv_report().")
  record(run, set.seed(1))
  left_out <- which(names(run$data) %in% c(counters, sparse, constant))
  if (length(left_out) > 0) record(run, data <- as.data.frame(data)[-.(left_out)])
  record(run, pca <- mv_pca(data, scale. = TRUE, na.action = na.omit)) # nolint: object_usage.
  run$n <- run$pca$n.obs
  run$p <- nrow(run$pca$rotation)
  as_text(
    paste0("The analysis uses ", count_of(run$p, "variable"), " on ", count_of(run$n, "row"), ","),
    "each standardised so that no unit of measurement dominates.",
    listed("Set aside as labels", names(table$labels)),
    listed("Left out as empty", heard$loadstone_message_empty_columns),
    listed("Left out as mostly missing", sparse), listed("Left out as constant", constant),
    listed("Left out as IDs or row numbers", counters),
    gsub("`", "\"", vapply(doubts[!is_id], `[[`, "", "text")),
    if (run$n < table$n) {
      paste0("Left out for missing values: ", count_of(table$n - run$n, "row"), ".")
    }
  )
}

report_descriptives <- function(run) {
  table <- record(run, mv_describe(data))
  skewed <- rownames(table)[order(-abs(table$skew))][seq_len(sum(abs(table$skew) > 2))]
  list(
    as_text(if (length(skewed) == 0) {
      "No variable is strongly skewed."
    } else {
      c(
        listed("Strongly skewed (beyond 2)", skewed),
        "A few rows can steer results that use these; a logarithm often helps."
      )
    }),
    as_html_table(
      cbind(variable = rownames(table), table[c("n", "mean", "sd", "min", "median", "max", "skew")])
    )
  )
}

report_correlations <- function(run) {
  r <- fit_correlation(run$pca)
  pairs <- which(upper.tri(r), arr.ind = TRUE)
  top <- pairs[utils::head(order(-abs(r[pairs])), 3), , drop = FALSE]
  strongest <- apply(
    top, 1, function(pair) sprintf("%s (%.2f)", quoted(rownames(r)[pair]), r[pair[1], pair[2]])
  )
  list(
    as_text(
      paste0("Most strongly related: ", paste(strongest, collapse = "; "), "."),
      paste0(
        "Beyond 0.5 in size: ", sum(abs(r[pairs]) > 0.5), " of ", count_of(nrow(pairs), "pair"), "."
      )
    ),
    as_figure(record(run, mv_plot_cor(pca, order = "cluster")), "Correlation matrix", 6)
  )
}

report_retention <- function(run) {
  record(run, retained <- mv_retain(pca)) # nolint: object_usage.
  run$k <- max(min(run$retained$recommended, length(run$pca$sdev) - 1), 1)
  list(
    as_text(run$retained$reason, if (run$retained$recommended == 0) {
      "The variables share no more than chance would give, so read the rest with care."
    }),
    as_html_table(run$retained$rules),
    as_figure(record(run, mv_plot_scree(pca)), "Scree plot")
  )
}

axis_sentences <- function(defining, shares) {
  htmltools::tags$ul(lapply(seq_len(min(length(shares), 8)), function(j) {
    r <- defining[[j]]
    sides <- c(
      if (any(r > 0)) paste("rises with", quoted(names(r)[r > 0], 5)),
      if (any(r < 0)) paste("falls with", quoted(names(r)[r < 0], 5))
    )
    title <- paste0(names(defining)[j], " (", percent(shares[j]), ") ")
    htmltools::tags$li(paste0(title, paste(sides, collapse = ", and "), "."))
  }))
}

report_components <- function(run) {
  shares <- variance_share(run$pca)[seq_len(run$k)]
  details <- record(run, summary(pca))
  groups <- Filter(
    function(label) !is_date(label) && length(unique(label)) %in% 2:8,
    run$pca$labels
  )
  list(
    as_text(sprintf(
      "With %s, %s of the variance is kept.", count_of(run$k, "component"), percent(sum(shares))
    )),
    axis_sentences(details$defining, shares),
    as_figure(record(run, mv_plot_variables(pca)), "Correlation circle", 5.2),
    as_figure(
      record(run, mv_plot_scores(pca, colour = .(if (length(groups) > 0) names(groups)[1]))),
      "Component scores"
    )
  )
}

report_factors <- function(run) {
  if (run$p < 3 || run$n < 2 * run$p) {
    return(as_text(
      "Factors are not fitted: that needs 3 variables, and twice as many rows as variables."
    ))
  }
  adequacy <- record(run, mv_adequacy(data, na.action = na.omit))
  verdict <- c(
    if (length(adequacy$redundant) > 0) {
      c(gsub("`", "\"", adequacy$dependencies), listed("Left out here", adequacy$redundant))
    },
    sprintf("The Kaiser-Meyer-Olkin measure is %.2f,", adequacy$kmo)
  )
  kept <- names(adequacy$kmo_by_variable)
  k <- min(run$retained$recommended, most_factors(length(kept)))
  if (!isTRUE(adequacy$kmo >= 0.6) || k == 0) {
    return(
      as_text(verdict, "and the variables share too little for common factors, so none are fitted.")
    )
  }
  record(run, numbers <- mv_cor(data, na.action = na.omit))
  if (length(kept) < run$p) {
    dropped <- match(adequacy$redundant, rownames(run$numbers))
    record(run, numbers <- numbers[-.(dropped), -.(dropped)])
  }
  suppressWarnings(
    record(run, factors <- mv_fa(covmat = numbers, factors = .(k), n.obs = .(run$n))),
    "loadstone_warning"
  )
  fit <- run$factors
  shares <- factor_variance(fit) / total_variance(fit)
  list(
    as_text(
      verdict, "enough to look for common factors.",
      paste0(
        "Maximum likelihood with ", count_of(k, "factor"), if (k > 1) " and varimax rotation",
        " explains"
      ),
      percent(sum(shares)), "of the variance.",
      listed("Under 20% explained", kept[fit$communalities < 0.2]),
      listed(
        "Fitted with almost no variance of their own, a sign that the model is strained",
        kept[fit$uniquenesses <= 0.005]
      ),
      if (!fit$converged) "The fit did not converge."
    ),
    axis_sentences(defining_variables(factor_structure(fit)), shares),
    as_figure(
      record(run, mv_plot_loadings(factors)), "Factor loadings", 2 + min(length(kept), 40) / 6
    )
  )
}

report_clusters <- function(run) {
  k <- min(max(run$k, 2), length(run$pca$sdev))
  record(run, scores <- mv_pca(data, scale. = TRUE, na.action = na.omit, rank. = .(k)))
  distinct <- nrow(unique(round(utils::head(run$scores$x, 5000), 8)))
  most <- min(8, run$n %/% 3, max(distinct, 2))
  record(run, choice <- mv_choose_k(scores, k = 2:.(most)))
  record(run, clusters <- mv_kmeans(scores, .(run$choice$recommended)))
  profile <- run$clusters$centers %*% t(run$scores$rotation)
  extremes <- function(sign) {
    apply(sign * profile, 1, function(z) {
      names <- names(sort(z[z > 0.3], decreasing = TRUE))
      if (length(names) == 0) "" else paste(short_names(utils::head(names, 3), 18), collapse = ", ")
    })
  }
  list(
    as_text(
      paste0("k-means was run on the first ", count_of(k, "component"), "."),
      choose_k_note(run$choice),
      paste0(
        "The clusters account for ", percent(summary(run$clusters)$r.squared),
        " of the variance in those components."
      )
    ),
    as_html_table(data.frame(
      cluster = rownames(profile), high = extremes(1), low = extremes(-1), rows = run$clusters$size
    )),
    as_figure(record(run, ggplot2::autoplot(choice)), "Choice of the number of clusters", 3.2),
    as_figure(record(run, mv_plot_scores(clusters)), "Clusters")
  )
}

report_outliers <- function(run) {
  found <- record(run, outliers <- mv_outliers(pca, k = .(run$k))) # nolint: object_usage.
  worst <- found[worst_outliers(found, 6), ]
  list(
    as_text(
      "Past a cut-off:", count_of(sum(found$outlier), "row"),
      paste0("(", percent(mean(found$outlier)), ")."), "About 5% would be in normal data.",
      "Extreme rows are far out along the components; rows off the space break the usual",
      "relations between variables, and are worth checking for entry errors."
    ),
    if (nrow(worst) > 0) {
      as_html_table(data.frame(
        row = as.character(worst$row), kind = worst$kind, "score distance" = worst$score_distance,
        "orthogonal distance" = worst$orthogonal_distance, check.names = FALSE
      ))
    },
    as_figure(record(run, mv_plot_outliers(pca, k = .(run$k))), "Outlier map")
  )
}

report_steps <- list(
  "Data" = report_data, "Descriptive statistics" = report_descriptives,
  "Correlations" = report_correlations, "How many components" = report_retention,
  "Principal components" = report_components, "Factors" = report_factors,
  "Clusters" = report_clusters, "Outliers" = report_outliers
)
