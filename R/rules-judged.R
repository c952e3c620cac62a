# How good a discriminant rule is: its tests, its errors and their costs.

discriminant_tests <- function(fit) {
  if (is.null(fit[["rank"]]) || !is_plain(fit) || any(fit$prior == 0)) {
    return(NULL)
  }
  # The discriminants span the means whatever the prior, and the test weighs those by their rows.
  centroids <- sweep(fit$means, 2, drop(fit$counts %*% fit$means) / fit$N) %*% fit$scaling
  ratios <- svd(sqrt(fit$counts) * centroids, 0, 0)$d^2 / fit$freedom
  tests <- canonical_tests(
    sqrt(ratios / (1 + ratios)), fit$rank, length(fit$prior) - 1, fit$N, 1 / (1 + ratios)
  )
  `rownames<-`(tests[1:6], colnames(fit$scaling))
}

most_box_columns <- 200

#' What Box's M needs of the rows
#' @param input,moments Lists from `read_input()` and `rule_moments()`.
#' @return A list of the `sizes` and `log_determinants` of the groups and the `pooled` one, and the
#'   `kurtosis` and `dispersion` of the rows; or of why the test is `lacking`.
#' @noRd
box_evidence <- function(input, moments) {
  p <- moments$p
  lacking <- if (!has_rows(input) || !moments$plain) {
    "it needs the rows themselves, without sampling weights"
  } else if (p > most_box_columns || length(moments$sizes) * p > most_held_out_rows / 2) {
    "there are too many columns or groups"
  }
  if (!is.null(lacking)) {
    return(list(lacking = lacking))
  }
  rows <- surveyed_rows(moments$n, most_held_out_rows)
  if (!is.null(input$counts)) rows <- findInterval(rows - 0.5, cumsum(input$counts)) + 1
  rows <- with_fields(keep_rows(input, rows), weights = NULL, counts = NULL)
  rows <- with_values(rows, input_values(rows))
  k <- length(moments$sizes)
  found <- if (all(tabulate(rows$groups, k) > p + 1)) cpp_group_moments(rows, rows$groups, k, TRUE)
  roots <- lapply(seq_along(found$sizes), function(g) {
    group_whitening(found$parts[, (g - 1) * p + seq_len(p), drop = FALSE] / (found$sizes[g] - 1))
  })
  if (length(roots) == 0 || any(lengths(roots) == 0)) {
    return(list(lacking = "some group's own covariance matrix is singular"))
  }
  pooled <- cpp_whitening(found$correlation / (rows$n - k))
  c(
    list(
      sizes = found$sizes, log_determinants = vapply(roots, log_determinant_of, 0),
      pooled = log_determinant_of(pooled), p = p, sampled = rows$n < moments$n
    ),
    fourth_moments(rows, found, pooled / (found$sd * sqrt(rows$n - 1)))
  )
}

# As cpp_whitening(), for a covariance matrix in units of the pooled one.
group_whitening <- function(covariance) {
  root <- cpp_whitening(covariance)
  size <- pmax(diag(covariance), 1e-6 * max(diag(covariance)))
  if (!is.null(root) && all(diag(root)^2 * size < 1e12)) root
}

log_determinant_of <- function(whitening) -2 * sum(log(diag(whitening)))

# For whitened residuals z, let G be the covariance of zz'. Its trace is the `kurtosis` of Mardia
# (1970) less p, and `dispersion` is the trace of its square over that of its trace.
fourth_moments <- function(rows, found, whitening) {
  p <- rows$p
  squares <- unlist(Map(function(members, g) {
    cpp_squared_distances(keep_rows(rows, members), list(
      center = found$means[g, ], scale = rep(1, p), vectors = whitening, values = rep(1, p),
      rest = 0
    ))
  }, split(seq_len(rows$n), rows$groups), seq_along(found$sizes)), use.names = FALSE)
  some <- keep_rows(rows, surveyed_rows(rows$n, 200))
  z <- cpp_product(input_values(some) - found$means[some$groups, , drop = FALSE], whitening)
  products <- cpp_cross(t(z), t(z))^2
  products <- products - rowMeans(products)
  products <- t(products) - colMeans(products)
  own <- diag(products)
  list(
    kurtosis = mean(squares^2) * (p / mean(squares))^2,
    dispersion = (sum(products^2) - sum(own^2)) / (some$n * (some$n - 1)) / mean(own)^2
  )
}

# Box (1949). In general M is a sum of chi-squares weighted by half the eigenvalues of G.
box_test <- function(evidence) {
  if (is.null(evidence$sizes)) {
    return(evidence)
  }
  p <- evidence$p
  freedom <- evidence$sizes - 1
  n <- sum(freedom)
  others <- length(freedom) - 1
  m <- max(n * evidence$pooled - sum(freedom * evidence$log_determinants), 0)
  df <- others * p * (p + 1) / 2
  statistic <- m * (1 - (sum(1 / freedom) - 1 / n) * (2 * p^2 + 3 * p - 1) / (6 * (p + 1) * others))
  normal <- p * (p + 2) * n / (n + 2)
  excess <- (evidence$kurtosis - normal) / sqrt(8 * p * (p + 2) / n)
  # Few rows understate long tails, and those are what makes the test reject too often.
  adjusted <- excess > 0 || excess < -1.96
  ratio <- if (adjusted) max((evidence$kurtosis - p) / (normal - p), 1e-6) else 1
  shape <- if (adjusted) min(others / max(evidence$dispersion, 0, na.rm = TRUE), df) else df
  list(
    M = m, statistic = statistic, df = df, adjusted = adjusted, sampled = evidence$sampled,
    p.value = pchisq(statistic / ratio * shape / df, shape, lower.tail = FALSE)
  )
}

rule_summary <- function(fit) {
  result <- unclass(fit)
  result[c("scores", "rows", "grouping", "weights", "row_counts", "labels", "held_out")] <- NULL
  held <- fit$held_out
  if (!is.null(held)) {
    assigned <- group_factor(held$class, names(fit$prior), fit$lev)
    result$confusion <- confusion_table(
      fit$grouping[held$rows], assigned, fit$lev, fit$weights[held$rows]
    )
    result[c("accuracy", "errors")] <- confusion_figures(result$confusion)
    result$sampled <- if (length(held$rows) < sum(!is.na(fit$grouping))) length(held$rows)
  }
  result$box <- box_test(fit[["box"]])
  result$chance <- max(fit$counts) / sum(fit$counts)
  result
}

confusion_figures <- function(confusion) {
  list(
    accuracy = sum(diag(confusion)) / sum(confusion),
    errors = 1 - diag(confusion) / rowSums(confusion)
  )
}

print_groups <- function(x, digits) {
  if (!is.null(x$shrinkage)) {
    amounts <- paste(unique(signif(range(x$shrinkage), 2)), collapse = " to ")
    cat("Correlations are shrunk by ", amounts, ".\n", sep = "")
  }
  cat("\nGroups:\n")
  groups <- cbind(rows = x$counts, prior = x$prior, x$means)
  colnames(groups)[-(1:2)] <- column_names(list(names = colnames(x$means), p = ncol(x$means)))
  if (!is_plain(x)) colnames(groups)[1] <- "weight"
  print_corner(groups, digits, "means")
}

print_judgement <- function(x, digits) {
  box <- x[["box"]]
  if (!is.null(box)) {
    cat_wrapped(c("", if (is.null(box$lacking)) {
      sprintf(
        "Box's M, a test of equal covariances%s: chi-square %.1f on %d df, p-value %s%s.",
        if (box$sampled) ", on 20,000 sampled rows" else "", box$statistic, as.integer(box$df),
        format.pval(box$p.value, 3), if (box$adjusted) " (adjusted for kurtosis)" else ""
      )
    } else {
      paste0("There is no Box's M: ", box$lacking, ".")
    }))
  }
  if (!is.null(x$confusion)) {
    cat("\n")
    print_confusion(x$confusion, x$chance, digits, paste0(
      if (is.null(x$sampled)) "the rows" else count_of(x$sampled, "sampled row"),
      if (!is_plain(x)) ", by weight,"
    ))
  }
}

print_confusion <- function(confusion, chance, digits, rows = "the rows") {
  figures <- confusion_figures(confusion)
  cat_wrapped(paste0(
    "When held out, ", percent(figures$accuracy), " of ", rows,
    " are assigned right. Always naming the largest group gets ", percent(chance), "."
  ))
  text <- cbind(format(zapsmall(unclass(confusion), digits)), wrong = percent(figures$errors))
  names(dimnames(text)) <- c("actual", "assigned")
  text <- text[rowSums(confusion) > 0, , drop = FALSE]
  print_corner(text, field = "confusion", quote = FALSE, right = TRUE)
}

#' @export
print.mv_held_out <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  if (!is.null(x$confusion)) {
    print_confusion(x$confusion, max(rowSums(x$confusion)) / sum(x$confusion), digits)
  }
  cat("Each row's results are in `$class` and `$posterior`.\n")
  invisible(x)
}

# As a matrix in the order of the groups.
check_costs <- function(costs, groups) {
  if (is.null(costs)) {
    return(NULL)
  }
  k <- length(groups)
  shaped <- if (is.matrix(costs)) all(dim(costs) == k) else length(costs) == k
  if (!is.numeric(costs) || !shaped || !all(is.finite(costs) & costs >= 0) || all(costs == 0)) {
    fail_argument(
      "costs", paste0(k, " costs that are not negative, or ", k, " x ", k, " of them"), costs
    )
  }
  order <- function(names) match_names(names, groups, "costs", "groups") %||% seq_len(k)
  if (is.matrix(costs)) {
    unname(costs[order(rownames(costs)), order(colnames(costs))] + 0)
  } else {
    as.vector(costs[order(names(costs))]) * (1 - diag(k))
  }
}

# `found` has the `class` and `posterior` that the core gave.
assigned_groups <- function(found, costs, lev) {
  if (anyNA(found$class)) found$posterior[is.na(found$class), ] <- NA
  class <- if (is.null(costs)) {
    found$class
  } else {
    max.col(-cpp_product(found$posterior, costs), "first")
  }
  list(class = group_factor(class, colnames(found$posterior), lev), posterior = found$posterior)
}

class_columns <- function(found) {
  posterior <- found$posterior
  c(
    list(.class = found$class),
    if (!is.null(posterior)) matrix_columns(posterior, paste0(".posterior_", colnames(posterior)))
  )
}
