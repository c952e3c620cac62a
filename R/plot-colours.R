# What a row's label looks like: groups and their colours, or a gradient.

#' One value for each row of scores
#' @param value String naming a label, a vector, or `NULL`.
#' @param arg String: the argument's name.
#' @param axes List from `fit_axes()`.
#' @noRd
row_values <- function(value, arg, axes) {
  n <- nrow(axes$scores)
  if (is.character(value) && length(value) == 1 && n > 1) {
    return(label_named(value, arg, axes$labels))
  }
  shared <- NULL
  if (inherits(value, "kmeans")) {
    shared <- shared_identifier(axes$labels, value$labels)
    value <- setNames(factor(value$cluster), shared$y %||% real_names(names(value$cluster), value))
  }
  value <- unname(beside_rows(value, axes$chosen, shared$x %||% rownames(axes$scores), n, arg))
  if (!is.null(value) && (!is.atomic(value) || length(value) != n)) {
    fail_argument(arg, paste("a label's name or a vector of", count_of(n, "value")), value)
  }
  value
}

label_named <- function(name, arg, labels) {
  if (!name %in% names(labels)) {
    fail(
      "argument", paste0(tick(arg), " names no label of the fit."),
      x = if (length(labels) == 0) {
        paste0("It is ", tick(name), ", and the fit kept no labels.")
      } else {
        paste0(tick(name), " is not among: ", name_list(names(labels)), ".")
      },
      i = "Pass the column itself, or the rows as `data`."
    )
  }
  labels[[name]]
}

legend_title <- function(value, expression) {
  if (is.character(value) && length(value) == 1) {
    return(short_names(value))
  }
  if (inherits(value, "kmeans")) {
    return("Cluster")
  }
  text <- if (is.language(expression)) deparse(expression)[1] else "group"
  short_names(sub("^[[:alnum:]._]+\\$", "", text))
}

# Numbers and dates run along a gradient, unless they take just two values or look like codes.
as_grouping <- function(value, always = FALSE) {
  if (is.null(value)) {
    return(NULL)
  }
  if (inherits(value, "haven_labelled")) {
    value <- if (holds_categories(value) || always) as_groups(value) else as_numbers(value)
  }
  if (is.factor(value)) {
    return(with_used_levels(value))
  }
  if (!always && any(is.numeric(value), is_date(value))) {
    return(codes_or_gradient(value))
  }
  factor(value, sort(unique(value), method = if (length(value) > 1000) "radix" else "auto"))
}

# Codes that count from 0 or 1 may be clusters. Others, such as 4, 6 and 8 cylinders, are in order.
codes_or_gradient <- function(value) {
  values <- sort(unique(value))
  k <- length(values)
  whole <- is.numeric(value) && k <= length(group_colours) && all(values == round(values))
  counting <- whole && all(values[1] %in% 0:1, diff(values) == 1)
  if (any(k <= 2, counting, whole && k <= length(value) / 2)) {
    factor(value, ordered = k > 2 && !counting)
  } else if (inherits(value, "POSIXt")) {
    as.Date(format(value))
  } else {
    value
  }
}

# Higher is darker, on every plot.
gradient_scale <- function(values, title, aesthetic = "colour") {
  scale <- function(...) {
    ggplot2::scale_colour_viridis_c(
      title,
      begin = 0.92, end = 0, aesthetics = aesthetic, na.value = missing_colour, ...
    )
  }
  if (inherits(values, "Date")) {
    return(scale(trans = "date"))
  }
  if (!needs_log_colours(values)) {
    return(scale(labels = axis_numbers))
  }
  # Zeros take the colour of the least size.
  limits <- range(values[values > 0], finite = TRUE)
  rounded <- unique(signif(exp(seq(log(limits[1]), log(limits[2]), length.out = 6)[2:5]), 1))
  scale(
    trans = "log10", limits = limits, breaks = rounded, labels = axis_numbers,
    oob = function(x, range) pmax(x, range[1])
  )
}

needs_log_colours <- function(values) {
  values <- values[is.finite(values)]
  some <- values[spaced(length(values), 2000)]
  some <- some[some > 0]
  length(some) >= 20 && min(values) >= 0 && median(some) -
    min(some) < 0.2 * (max(values) - min(some))
}

missing_colour <- "#CCCCCC"

has_legend <- function(groups) nlevels(groups) <= length(group_colours)

colour_scale <- function(values, title, colours = NULL) {
  if (!is.factor(values)) {
    return(gradient_scale(values, title))
  }
  ggplot2::scale_colour_manual(
    title,
    values = colours %||% level_colours(values), labels = legend_names, na.value = missing_colour,
    drop = FALSE, guide = full_strength_legend()
  )
}

legend_names <- function(levels) short_names(replace(levels, is.na(levels), missing_level))

full_strength_legend <- function() ggplot2::guide_legend(override.aes = list(alpha = 1, size = 2.2))

# A group that is nearly everything becomes the grey ground for the others.
level_colours <- function(groups) {
  colours <- (if (is.ordered(groups)) ordered_palette else palette_for)(nlevels(groups))
  ground <- group_shares(groups) > 0.9 & nlevels(groups) > 1
  if (any(ground)) colours <- append(colours, ink$muted, which(ground) - 1)[seq_along(colours)]
  setNames(colours, levels(groups))
}
