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
  frame <- as.data.frame(data)
  by_name <- named_positions(fit, frame, row_names, n)
  # A table that was sorted since the fit may still carry its old row numbers.
  numbers <- shuffled_numbers(frame)
  orders <- list(by_name %||% fitted_positions(fit, nrow(data), n))
  if (!is.null(numbers)) {
    orders <- c(orders, list(order(numbers)[fitted_positions(fit, nrow(data), n)]))
  }
  orders <- orders[lengths(orders) == n]
  by_value <- valued_positions(fit, data, orders, keys)
  if (!is.null(by_value$positions)) {
    return(by_value$positions)
  }
  if (length(orders) == 0) {
    fail(
      "rows", paste0("`data` has ", count_of(nrow(data), "row"), " and the fit has ", n, "."),
      i = "Pass the table that was fitted or, to score other rows, pass them as `newdata`."
    )
  }
  by_name %||% likely_order(fit, frame, orders, by_value$moved)
}

shuffled_numbers <- function(frame) {
  numbers <- if (.row_names_info(frame) > 0) attr(frame, "row.names")
  if (is.integer(numbers) && is.unsorted(numbers)) numbers
}

# A list of the `positions` if every row is found, and whether some have `moved`.
valued_positions <- function(fit, data, orders, keys) {
  own <- mixed_keys(keys(NULL))
  moved <- FALSE
  for (version in if (!is.null(own)) list(identity, function(data) rescaled(data, fit))) {
    found <- tryCatch(
      suppressWarnings(mixed_keys(keys(version(data))), "loadstone_warning"),
      loadstone_error = function(error) NULL
    )
    if (!identical(ncol(found), ncol(own))) next
    same <- lapply(orders, function(order) same_keys(own, found[order, , drop = FALSE]))
    right <- Position(function(same) all(same, na.rm = TRUE) && any(same, na.rm = TRUE), same)
    if (!is.na(right)) {
      return(list(positions = orders[[right]]))
    }
    positions <- match_keys(own, found)
    if (!anyNA(positions[!is.na(own[, 1])])) {
      if (nrow(found) == nrow(own)) {
        positions[is.na(positions)] <- setdiff(seq_along(positions), positions)
      }
      return(list(positions = positions))
    }
    moved <- moved || any(!Reduce(`|`, same, FALSE) & !is.na(positions), na.rm = TRUE)
  }
  list(moved = moved)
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

# Their number, or at least `enough`. A few evenly spaced rows nearly always settle it.
distinct_rows <- function(input, enough) {
  if (!has_rows(input)) {
    return(input$n)
  }
  count <- function(input) {
    length(unique(cpp_project(input, numeric(input$p), key_weights(input$p), NULL)[, 1]))
  }
  found <- count(spaced_rows(input, 100 * enough))
  if (found >= enough) found else count(input)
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
  if (has_rows(input) && length(input$names) > 0) {
    rows <- spaced(input$n, 100)
    values <- input_values(keep_rows(input, rows), seq_len(min(input$p, 12)))
    list(rows = result_positions(input, rows), signs = sign(diff(values)))
  }
}

# For each column of the probe, how well a column of `data` in this order follows it, from 0 to 1:
# the column of its name or, failing that, any that follows it exactly. NA without evidence.
probe_agreement <- function(probe, data, order) {
  numeric <- Filter(function(column) is.numeric(column) && is.null(dim(column)), as.list(data))
  steps <- lapply(numeric, function(column) sign(diff(as_numbers(column[order[probe$rows]]))))
  vapply(colnames(probe$signs) %||% character(), function(name) {
    follows <- function(steps) {
      both <- na.omit(steps * probe$signs[, name])
      if (sum(both != 0) >= min(10, length(steps))) abs(mean(both[both != 0])) else NA_real_
    }
    if (name %in% names(steps)) {
      follows(steps[[name]])
    } else {
      if (1 %in% vapply(steps, follows, 0)) 1 else NA
    }
  }, 0)
}

# The first of `orders` that the table's columns bear out. The first order of all is by position,
# which stands with a message if there is no sign that the rows have moved.
likely_order <- function(fit, data, orders, moved) {
  labels <- named_columns(data, names(fit$labels))
  against <- lapply(orders, function(order) {
    agreement <- na.omit(probe_agreement(fit$probe, data, order))
    shuffled <- Filter(function(name) {
      own <- as.character(fit$labels[[name]])
      given <- as.character(labels[[name]][order])
      !identical(own, given) && setequal(own, given)
    }, names(labels))
    # By chance, m steps agree to about 1 / sqrt(m).
    chance <- max(3.5 / sqrt(NROW(fit$probe$signs)), 0.3)
    list(
      sure = length(shuffled) == 0 && isTRUE(mean(agreement == 1) > 0.5),
      columns = c(shuffled, if (isTRUE(median(agreement) < chance)) names(agreement))
    )
  })
  sure <- Position(function(found) found$sure, against)
  if (!moved && !is.na(sure)) {
    return(orders[[sure]])
  }
  columns <- against[[1]]$columns
  if (moved || length(columns) > 0 || length(orders) > 1) fail_row_order(columns, moved)
  inform("row_order", "Rows go by position, since `data` lacks the fit's values and row names.")
  orders[[1]]
}

fail_row_order <- function(columns, moved) {
  fail(
    "rows", "Can't tell which rows of `data` are the fit's.",
    x = if (length(columns) > 0) {
      paste0("Sorted or much changed since the fit: ", name_list(columns), ".")
    } else if (moved) {
      "Some rows have moved, and some values have changed."
    } else {
      "Its rows are numbered out of order, as if it was sorted since the fit."
    },
    i = "Give both tables the same row names before fitting.",
    i = "If the order is right, leave out `data` and `cbind()` the result to it.", columns = columns
  )
}
