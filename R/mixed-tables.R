# What an FAMD, MCA or CA says of its variables, categories and rows.

is_mixed <- function(fit) inherits(fit, c("mv_famd", "mv_ca"))

# `divisor` is what the variances were divided by.
mixed_tables <- function(fit, moments, divisor) {
  indicators <- moments$indicators
  numbers <- number_names(moments$names, indicators)
  levels <- length(numbers) + seq_along(indicators$level)
  sdev <- fit$sdev[seq_len(ncol(fit$rotation))]
  variable <- c(numbers, indicators$variable)
  contrib <- rowsum(100 * fit$rotation^2, variable, reorder = FALSE)
  ratio <- per_column(contrib, divisor * sdev^2 / 100)
  freedom <- c(rep(1, length(numbers)), lengths(indicator_levels(indicators)) - 1)
  variables <- list(coord = ratio, contrib = contrib, cos2 = ratio^2 / pmax(freedom, 1))

  # The mean of a level's rows is its indicator's covariances over its share.
  share <- fit$center[levels]
  rotation <- fit$rotation[levels, , drop = FALSE]
  means <- per_column(rotation, sdev^2) * (fit$scale[levels] / share)
  squares <- crossprod(moments$correlation^2, fit$column_sd^2)[levels] *
    (moments$sd[levels] / share)^2
  varying <- ifelse(moments$sd[levels] > 0, 1, NA)
  list(variables = variables, categories = c(indicators, list(
    share = share, coord = means, contrib = 100 * rotation^2, cos2 = varying * means^2 / squares,
    v.test = if (moments$plain) {
      varying * per_column(means, 1 / sdev) * sqrt(share * (moments$n - 1) / abs(1 - share))
    }
  )))
}

# The shares are those of Greenacre (2017, chapter 19), for `q` variables.
with_mca_figures <- function(fit, q) {
  fit$categories$coord <- per_column(fit$categories$coord, 1 / kept_sdev(fit))
  fit$categories$cos2 <- variable_correlations(fit)^2
  values <- fit$sdev^2
  beyond <- sum(values^2) - fit$dimensions / q^2
  if (q > 1 && beyond > least_eigenvalue) {
    fit$adjusted <- q / (q - 1) * pmax(values - 1 / q, 0)^2 / beyond
  }
  fit
}

kept_sdev <- function(fit) fit$sdev[seq_len(ncol(fit$rotation))]

# What turns the `coord` of categories into the means of their rows.
row_means_of <- function(coord, fit) {
  if (!is.null(coord) && inherits(fit, "mv_mca")) per_column(coord, kept_sdev(fit)) else coord
}

row_figures <- function(fit) {
  scores <- predict(fit)
  mass <- (fit$weights %||% 1) / fit$n.obs
  list(
    coord = scores, contrib = per_column(100 * mass * scores^2, 1 / kept_sdev(fit)^2),
    cos2 = scores^2 / (fit$row_squares %||% rowSums(scores^2))
  )
}

#' @export
axes_of.mv_famd <- function(fit, data) {
  rows <- if (is.null(data)) fit else score_new_mixed(fit, data, "data")
  mixed_axes(fit, rows)
}

#' @export
axes_of.mv_ca <- function(fit, data) {
  rows <- if (is.null(data)) fit else score_rows(fit, row_profiles(fit, data), fit$rotation)
  mixed_axes(fit, rows)
}

mixed_axes <- function(fit, rows) {
  axes <- pca_axes(fit, rows)
  if (!is.null(fit$adjusted)) {
    axes$titles <- sprintf(
      "%s (%s, adjusted %s)", axes$names, percent(axes$share),
      percent(fit$adjusted[seq_along(axes$names)])
    )
  }
  c(axes, list(
    numbers = nrow(fit$rotation) - nrow(fit$categories$coord), categories = fit$categories,
    category_means = row_means_of(fit$categories$coord, fit), ratios = fit$variables$coord,
    category_note = paste("Triangles are", if (inherits(fit, "mv_ca")) {
      "the columns. Compare rows with rows, and columns with columns."
    } else {
      "categories, at the means of their rows."
    })
  ))
}

#' @rdname mv_tidy
#' @method tidy mv_famd
#' @rawNamespace S3method(generics::tidy, mv_famd)
tidy.mv_famd <- function(x, matrix = "scores", ...) {
  check_no_dots(...)
  x <- checked_fit(x)
  own <- c("rows", "categories", if (!is.null(x$variables)) "variables")
  table <- check_choice(matrix, union(own, names(pca_tables)), "matrix")
  if (!table %in% own) {
    result <- tidy.mv_pca(x, table)
    if ("cumulative" %in% names(result)) result$adjusted <- x$adjusted
    return(result)
  }
  figures <- if (table == "rows") row_figures(x) else x[[table]]
  keys <- long_form(figures$coord, if (table == "rows") "row" else "column", "PC")
  if (table == "categories") {
    keys <- c(
      lapply(list(column = figures$variable, level = figures$level), rep, each = ncol(x$rotation)),
      keys["PC"]
    )
  }
  figures <- figures[c("coord", "cos2", "contrib", "v.test")]
  names(figures) <- c("coordinate", "cos2", "contribution", "v.test")
  as_tidy(c(keys, lapply(figures[lengths(figures) > 0], by_row)))
}

#' @rdname mv_tidy
#' @method tidy mv_ca
#' @rawNamespace S3method(generics::tidy, mv_ca)
tidy.mv_ca <- tidy.mv_famd

#' @rdname mv_tidy
#' @method glance mv_famd
#' @rawNamespace S3method(generics::glance, mv_famd)
glance.mv_famd <- function(x, ...) {
  check_no_dots(...)
  result <- glance.mv_pca(x)
  result$n.variables <- nrow(x$variables$coord)
  result$n.levels <- nrow(x$categories$coord)
  result
}

#' @rdname mv_tidy
#' @method glance mv_ca
#' @rawNamespace S3method(generics::glance, mv_ca)
glance.mv_ca <- function(x, ...) {
  check_no_dots(...)
  as_tidy(c(
    as.list(glance.mv_pca(x))[-1], list(inertia = sum(x$sdev^2)),
    x$test[c("statistic", "df", "p.value")]
  ))
}
