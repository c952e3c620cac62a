# A fit made from scale(x) must not score raw rows.

# What scale() subtracted from each column and divided it by, or NULL if no column came from it.
scale_attributes <- function(input) {
  marks <- unlist(lapply(lapply(input$parts, attributes), names))
  if (any(c("scaled:center", "scaled:scale") %in% marks)) {
    gather <- function(name, none) {
      values <- lapply(input$parts, function(part) rep_len(attr(part, name) %||% none, NCOL(part)))
      unlist(values, use.names = FALSE)[input$columns %||% TRUE]
    }
    list(center = gather("scaled:center", 0), scale = gather("scaled:scale", 1))
  }
}

# For columns that came from scale(), or have its means and standard deviations: their `mean` and
# `sd` as fitted, and its `center` and `scale` if those are known. Otherwise NULL.
prescaled <- function(input, moments) {
  if (!has_rows(input) || !is.null(input$pca) || input$p == 0) {
    return(NULL)
  }
  if (moments$p > input$p) moments <- choose_moments(moments, seq_len(input$p))
  standard <- isTRUE(all(abs(moments$center) < 1e-8 & moments$sd < 1.05))
  known <- scale_attributes(input)
  if (standard || !is.null(known)) {
    sd <- if (standard) rep(1, input$p) else moments$sd
    c(list(mean = setNames(moments$center, input$names), sd = sd), known)
  }
}

# The other way about: rows from scale() for a fit of raw ones, whose means are `center`.
check_not_scaled <- function(input, center) {
  known <- scale_attributes(input)
  if (!is.null(known) && is.numeric(center)) {
    raw <- pmin(((center - known$center) / known$scale)^2, 25)
    scaled <- pmin(center^2, 25)
    if (isTRUE(sum(scaled - 2 * raw) > 1)) {
      fail(
        "scale", "The new rows come from `scale()`, and the fit was made from raw ones.",
        i = "Pass the raw rows. The fit does its own scaling.",
        columns = column_names(input)[which(scaled > raw)]
      )
    }
  }
}

check_same_scale <- function(input, prescaled, arg) {
  if (!is.list(prescaled) || input$n == 0 || !is.null(scale_attributes(input))) {
    return()
  }
  values <- input_values(spaced_rows(input, max(2e4 %/% input$p, 10)))
  rows <- nrow(values)
  # How far each column's mean, and given enough rows its standard deviation, is from these.
  misfit <- function(mean, sd) {
    z <- scale(values, mean, sd)
    shift <- colMeans(z, na.rm = TRUE)^2
    ratio <- column_statistics(read_columns(z, quiet = TRUE))$sd
    pmin(shift + ifelse(rows >= 10 & ratio > 0 & !is.na(ratio), log(ratio)^2, 0), 25)
  }
  fitted <- misfit(prescaled$mean, prescaled$sd)
  cure <- "Fit the raw table instead, with `scale. = TRUE` where the function has it."
  if (is.null(prescaled$center)) {
    far <- fitted > (2 + 3 / sqrt(rows))^2
    if (isTRUE(mean(far, na.rm = TRUE) > 0.5)) {
      warn(
        "scale",
        paste0("The fit was made from standardised columns; ", tick(arg), " seems not to be."),
        cure,
        columns = column_names(input)[which(far)]
      )
    }
    return()
  }
  raw <- misfit(prescaled$center + prescaled$scale * prescaled$mean, prescaled$scale * prescaled$sd)
  if (sum(fitted - 2 * raw, na.rm = TRUE) > 1 + 10 / rows) {
    names <- column_names(input)[which(fitted > raw)]
    fail(
      "scale", paste0("The fit was made from `scale(x)`, and ", tick(arg), " is in raw units."),
      x = paste0("Not scaled: ", name_list(names), "."), i = cure,
      i = "Or pass the rows through `scale()`, with the `center` and `scale` of the fitted table.",
      columns = names
    )
  }
}
