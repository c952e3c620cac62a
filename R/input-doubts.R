# Columns that are analysed as they stand but may not mean what they seem to. The moments and a
# sample of the cells pick the few that get a closer look.

most_suspects <- 100
dominant_share <- 0.9
missing_codes <- c(
  outer(c(9, 66, 77, 88, 96:99, 666, 777, 888, 996:999, 9996:9999, 10^(5:10) - 1), c(1, -1)),
  -8, -7, -1
)

inform_doubts <- function(input, moments, unscaled) {
  for (doubt in column_doubts(input, moments, unscaled)) {
    inform(doubt$kind, doubt$text, doubt$columns)
  }
}

#' @param input,moments Lists from `new_input()` and `new_moments()`.
#' @param unscaled Flag: whether the method depends on the columns' units.
#' @return A list with the `kind`, `columns` and `text` of each doubt.
#' @noRd
column_doubts <- function(input, moments, unscaled) {
  if (!is.null(input$pca)) {
    return(list())
  }
  doubts <- list()
  if (has_rows(input) && input$n >= 10) {
    extremes <- cpp_rough_extremes(input, moments$sd)
    doubts <- list(id_doubt(input, extremes), code_doubt(input, extremes))
  }
  if (unscaled && !moments$standardised) {
    doubts <- c(doubts, list(dominance_doubt(moments, unlist(lapply(doubts, `[[`, "columns")))))
  }
  doubts[lengths(doubts) > 0]
}

named_like_id <- function(names) {
  matches("(?-i)(^|[^[:alpha:]])(id|Id)$|[a-z](Id|ID)$|(^|[^[:alpha:]])ID$", names)
}

# n whole numbers drawn from a range r tie in about n^2 / 2r pairs. Measurements do, and IDs don't.
id_doubt <- function(input, extremes) {
  n <- input$n
  names <- column_names(input)
  whole <- which(rowSums(extremes == round(extremes)) == 2 & extremes[, 2] - extremes[, 1] >= n / 2)
  is_id <- function(j) looks_like_id(input, j, names[j], extremes[j, 1], extremes[j, 2])
  ids <- names[Filter(is_id, utils::head(whole, most_suspects))]
  # Where every column has that look, the table is one of ranks.
  if (length(ids) > 0 && length(ids) < max(min(input$p, most_suspects), 2)) {
    list(kind = "row_counter", columns = ids, text = paste0(
      "Analysed, but with the look of an ID or row number: ", name_list(ids),
      ". Drop it unless it is a measurement."
    ))
  }
}

looks_like_id <- function(input, j, name, least, most) {
  n <- input$n
  range <- most - least
  named <- named_like_id(name)
  dense <- range <= min(20 * n, n^2 / 40)
  counts <- least %in% 0:2 && range <= 1.5 * n
  if (!any(named, dense, counts)) {
    return(FALSE)
  }
  values <- input_values(spaced_rows(input, if (named) 1000 else 7 * sqrt(range) + 40), j)[, 1]
  if (!isTRUE(all(values == round(values)))) {
    FALSE
  } else if (named) {
    mean(duplicated(values)) < 0.1
  } else {
    !anyDuplicated(values) && (dense || !is.unsorted(values))
  }
}

code_doubt <- function(input, extremes) {
  suspects <- which(extremes[, 1] %in% missing_codes | extremes[, 2] %in% missing_codes)
  suspects <- utils::head(suspects, most_suspects)
  values <- if (length(suspects) > 0) input_values(spaced_rows(input, 500), suspects)
  codes <- lapply(seq_along(suspects), function(i) {
    stray_codes(values[, i], extremes[suspects[i], ])
  })
  coded <- column_names(input)[suspects[lengths(codes) > 0]]
  if (length(coded) > 0) {
    list(kind = "missing_code", columns = coded, codes = codes[lengths(codes) > 0], text = paste0(
      "Far from the other values of ", name_list(coded), ": ",
      enumerate(sort(unique(unlist(codes)))),
      ". If that is a code for no answer, set it to NA; it is analysed as a number."
    ))
  }
}

# The usual codes that lie well outside the other values of a column.
stray_codes <- function(values, extremes) {
  values <- values[!is.na(values)]
  rest <- values[!values %in% missing_codes]
  if (length(rest) < length(values) / 2 || length(unique(rest)) < 2) {
    return(NULL)
  }
  codes <- intersect(c(extremes, values), missing_codes)
  width <- diff(range(rest))
  gap <- pmax(codes - max(rest), min(rest) - codes)
  ratings <- width <= 10 && min(rest) >= 0 && all(rest == round(rest))
  # A count thins out towards a lone 9; a scale of ratings is still in use at its top.
  scale <- ratings && mean(rest == max(rest)) > 0.03
  codes[ifelse(abs(codes) > 9, gap > 2 * width, ratings & gap >= 2 & (scale | codes < 0))]
}

dominance_doubt <- function(moments, explained) {
  top <- which.max(moments$sd)
  share <- 1 / sum((moments$sd / moments$sd[top])^2)
  name <- moment_names(moments)[top]
  if (sum(moments$sd > 0) > 1 && share > dominant_share && !name %in% explained) {
    list(kind = "dominant_column", columns = name, text = paste0(
      tick(name), " has ", percent(min(share, 0.999)), if (share > 0.999) " or more",
      " of the variance, so it decides the result. If units differ, use `scale. = TRUE`."
    ))
  }
}
