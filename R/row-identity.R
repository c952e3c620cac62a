# Finding a fit's rows in a table that may have been sorted, filtered or transformed since.

#' The position in `data` of each of the fit's rows
#'
#' Rows are known by their values where the table holds those that were fitted, and else by name.
#' Position decides only if nothing in the table speaks against it.
#' @param fit A fit, or a list with the fields of `fit_fields()`.
#' @param data Data frame or matrix.
#' @param row_names Character vector or `NULL`: the names of the fit's rows.
#' @param n Integer: their number.
#' @param keys Function: from a table, or `NULL` for the fit's own rows, to a numeric matrix whose
#'   rows differ where the data's do; or to `NULL`.
#' @return Integer vector, `NA` for a row without results that `data` has no place for.
#' @noRd
locate_rows <- function(fit, data, row_names, n, keys) {
  by_name <- named_positions(fit, as.data.frame(data), row_names, n)
  likely <- by_name %||% fitted_positions(fit, nrow(data), n)
  own <- mixed_keys(keys(NULL))
  moved <- FALSE
  for (version in if (!is.null(own)) list(identity, function(data) rescaled(data, fit))) {
    found <- tryCatch(
      suppressWarnings(mixed_keys(keys(version(data))), "loadstone_warning"),
      loadstone_error = function(error) NULL
    )
    if (!identical(ncol(found), ncol(own))) next
    same <- if (length(likely) == n) same_keys(own, found[likely, , drop = FALSE]) else FALSE
    if (all(same, na.rm = TRUE) && any(same, na.rm = TRUE)) {
      return(likely)
    }
    by_value <- match_keys(own, found)
    if (!anyNA(by_value[!is.na(own[, 1])])) {
      spare <- setdiff(seq_len(nrow(data)), by_value)
      return(if (nrow(data) == n) replace(by_value, is.na(by_value), spare) else by_value)
    }
    moved <- moved || any(!same & !is.na(by_value), na.rm = TRUE)
  }
  if (length(likely) != n) {
    fail(
      "rows", paste0("`data` has ", count_of(nrow(data), "row"), " and the fit has ", n, "."),
      i = "Pass the table that was fitted or, to score other rows, pass them as `newdata`."
    )
  }
  if (is.null(by_name)) check_same_order(fit, as.data.frame(data), likely, moved)
  likely
}

# By row names, or by a column that names every row.
named_positions <- function(fit, data, row_names, n) {
  own <- c(list(real_names(row_names, fit)), Filter(is_identifier, fit$labels))
  given <- c(if (.row_names_info(data) > 0) list(row.names(data)), Filter(is_identifier, data))
  for (names in own[lengths(own) == n]) {
    for (column in given) {
      positions <- match(names, column)
      if (!anyNA(positions) && !anyDuplicated(positions)) {
        return(positions)
      }
    }
  }
}

# `augment(fit, x)` is usual after a fit of `scale(x)`.
rescaled <- function(data, fit) {
  records <- list(fit$prescaled, fit$pca$prescaled, fit$prescaled[["x"]], fit$prescaled[["y"]])
  records <- Filter(function(known) !is.null(names(known$mean)), records)
  if (length(records) == 0) fail("scale", "The fit was not made from scaled columns.")
  data <- as.data.frame(data)
  for (known in records) {
    values <- input_values(read_new(NULL, data, names(known$mean)))
    values <- scale(values, known$center %||% TRUE, known$scale %||% TRUE)
    data[colnames(values)] <- matrix_columns(values)
  }
  data
}

# Two mixtures with no simple relation among their weights tell rows apart as all the columns do.
key_weights <- function(p) cos(outer(seq_len(p), c(1, sqrt(2))))

mixed_keys <- function(x) {
  if (!is.null(x)) {
    cpp_project(read_columns(x, quiet = TRUE), numeric(ncol(x)), key_weights(ncol(x)), NULL)
  }
}

# For a fit whose results do not tell its rows apart: the fields of a small PCA that does.
row_keys <- function(input, moments) {
  rotation <- key_weights(input$p) / ifelse(moments$sd > 0, moments$sd, Inf)
  rownames(rotation) <- input$names
  list(
    center = moments$center, rotation = rotation,
    x = unname(project_rows(input, moments$center, rotation))
  )
}

# Keys made again differ by rounding error.
key_slack <- function(keys) {
  size <- abs(keys)
  usual <- size[spaced(length(size), 1000)]
  1e-8 * (size + c(na.omit(median(usual[usual > 0], na.rm = TRUE)), 0)[1])
}

same_keys <- function(a, b) rowSums(abs(a - b) > key_slack(a)) == 0

# Each row of `own` among the rows of `found`, with equal rows taken in order.
match_keys <- function(own, found) {
  keys <- rbind(own, found)
  runs <- apply(keys, 2, function(key) {
    order <- order(key)
    sorted <- key[order]
    replace(order, order, cumsum(c(TRUE, diff(sorted) > key_slack(sorted)[-1])))
  })
  id <- runs[, 1] * (nrow(keys) + 1) + runs[, 2]
  id <- match(id, unique(id), incomparables = NA)
  with_turn <- function(id) {
    order <- order(id)
    turn <- seq_along(id) - match(id[order], id[order])
    id + nrow(keys) * as.double(replace(turn, order, turn))
  }
  first <- seq_len(nrow(own))
  match(with_turn(id[first]), with_turn(id[-first]), incomparables = NA)
}

# Whether each of a few columns rises or falls between a few rows. A logarithm, a change of unit or
# reversed coding keeps that pattern, and sorting does not.
order_probe <- function(input) {
  if (!is.null(input$pca)) {
    return(
      if (input$n + pads_rows(input) * length(input$na.action) == input$height) input$pca$probe
    )
  }
  if (has_rows(input) && !is.null(input$names)) {
    rows <- spaced(input$n, 40)
    values <- input_values(keep_rows(input, rows), seq_len(min(input$p, 12)))
    if (pads_rows(input)) rows <- which(!is.na(pad_rows(seq_len(input$n), input)))[rows]
    list(rows = unname(rows), signs = sign(diff(values)))
  }
}

check_same_order <- function(fit, data, positions, moved) {
  probe <- if (is.list(fit$probe)) fit$probe
  columns <- Filter(is.numeric, named_columns(data, colnames(probe$signs)))
  kept <- vapply(names(columns), function(name) {
    steps <- sign(diff(as_numbers(columns[[name]][positions[probe$rows]]))) * probe$signs[, name]
    abs(mean(steps[steps != 0], na.rm = TRUE)) == 1
  }, NA)
  labels <- named_columns(data, names(fit$labels))
  shuffled <- vapply(names(labels), function(name) {
    own <- as.character(fit$labels[[name]])
    given <- as.character(labels[[name]][positions])
    !identical(own, given) && setequal(own, given)
  }, NA)
  shuffled <- c(
    names(labels)[shuffled], if (isTRUE(mean(kept, na.rm = TRUE) <= 0.5)) names(which(!kept))
  )
  if (moved || length(shuffled) > 0) {
    fail(
      "rows", "Can't tell which rows of `data` are the fit's.",
      x = if (length(shuffled) > 0) paste0("Not in the fitted order: ", name_list(shuffled), "."),
      x = if (length(shuffled) == 0) "Some rows have moved, and some values have changed.",
      i = "Pass the table that was fitted, or give both tables the same row names.",
      i = "If the order is right, leave out `data` and `cbind()` the result to it.",
      columns = shuffled
    )
  }
}
