# From the levels that a table has to those that are analysed.

rare_share <- 0.02
overbearing_contribution <- 25 # Percent of an axis.

# The moments without empty levels, and with rare ones pooled. `coding` gives, for each variable and
# by the name of each level, the position of its indicator.
level_moments <- function(input, pool = 0) {
  moments <- input$moments %||% row_moments(input)
  numbers <- seq_along(number_names(moments$names, moments$indicators))
  if (length(numbers) > 0) inform_doubts(input, choose_moments(moments, numbers), FALSE)
  indicators <- moments$indicators %||% list(variable = character(), level = character())
  share <- moments$center[length(numbers) + seq_along(indicators$level)]
  absent <- indicators$level == missing_level & share > 0
  if (input$refuses_gaps && any(absent)) {
    fail_missing_counts(setNames(round(share * moments$n), indicators$variable)[absent])
  }
  used <- share > 0
  indicators <- lapply(indicators, `[`, used)
  if (!all(used)) moments <- choose_moments(moments, c(numbers, length(numbers) + which(used)))
  inform_near_twins(indicators)

  variable <- factor(indicators$variable, unique(indicators$variable))
  pooled <- as.logical(
    unlist(lapply(split(setNames(share[used], indicators$level), variable), pooled_levels, pool))
  )
  inform_all_pooled(names(Filter(all, split(pooled, variable))))
  analysed <- with_fields(indicators, level = replace(indicators$level, pooled, "(other)"))
  keys <- indicator_keys(analysed)
  position <- length(numbers) + match(keys, unique(keys))
  analysed <- lapply(analysed, `[`, !duplicated(keys))
  if (any(pooled)) moments <- summed_columns(moments, c(numbers, position))
  with_fields(
    moments,
    names = mixed_names(moments$names[numbers], analysed), indicators = analysed,
    coding = split(setNames(position, indicators$level), variable)
  )
}

# The rarest levels, as far as the last that is under `least` and until they reach it together.
pooled_levels <- function(share, least) {
  # Rounding error must not decide for a level that has just the share asked for.
  share <- signif(share, 10)
  least <- least * (1 - 1e-9)
  sorted <- sort(share)
  if (sorted[1] >= least) {
    return(logical(length(share)))
  }
  count <- max(sum(sorted < least), sum(cumsum(sorted) < least) + 1)
  order(order(share, names(share), method = "radix")) <= count
}

# The moments of the sums of the columns that share a `position`.
summed_columns <- function(moments, position) {
  # Numbers stay apart, and in units of their own standard deviations.
  unit <- ifelse(position %in% position[duplicated(position)], moments$sd, moments$sd > 0)
  sums <- rowsum(t(rowsum(moments$correlation * tcrossprod(unit), position)), position)
  found <- cpp_covmat_moments(unname(sums))
  center <- as.vector(rowsum(moments$center, position))
  joined <- tabulate(position) > 1
  sd <- ifelse(joined, found$sd * (center < 1 - 1e-12), moments$sd[!duplicated(position)])
  with_fields(moments, p = length(sd), center = center, sd = sd, correlation = found$correlation)
}

inform_all_pooled <- function(names) {
  if (length(names) > 0) {
    text <- paste0("Pooled into one level, and so without effect: ", name_list(names), ".")
    inform("all_pooled", text, names)
  }
}

inform_near_twins <- function(indicators) {
  plain <- tolower(gsub("[[:space:]]+", " ", trimws(short_names(indicators$level, Inf))))
  keys <- indicator_keys(with_fields(indicators, level = plain))
  twins <- keys %in% keys[duplicated(keys)]
  if (any(twins)) {
    variables <- unique(indicators$variable[twins])
    inform("near_twins", paste0(
      "Kept apart, though they differ only in case or spaces: ",
      enumerate(quote_text(indicators$level[twins], "\"")), " in ", name_list(variables), "."
    ), variables)
  }
}

inform_rare_levels <- function(fit) {
  categories <- fit$categories
  rare <- categories$share < rare_share
  contributions <- categories$contrib[rare, , drop = FALSE]
  taken <- colSums(contributions * (contributions > 5)) > overbearing_contribution
  guilty <- which(rare)[rowSums(contributions[, taken, drop = FALSE] > 5) > 0]
  if (length(guilty) > 0) {
    inform("rare_levels", paste0(
      "Rare levels make much of ", enumerate(colnames(contributions)[taken]), ": ",
      name_list(rownames(categories$contrib)[guilty]), ". `pool = ", rare_share, "` joins them."
    ), unique(categories$variable[guilty]))
  }
}
