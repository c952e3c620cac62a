# Tells labels from numbers that arrived as text. Nothing is parsed here: "1,234" has two readings,
# so the user gets the cells and the likely cure.

matches <- function(pattern, x) grepl(pattern, x, perl = TRUE, useBytes = TRUE, ignore.case = TRUE)

is_clean_number <- function(x) matches("^\\s*[-+]?(\\d+\\.?\\d*|\\.\\d+)(e[-+]?\\d+)?\\s*$", x)

# Digits with separators and at most a sign, a currency or a percent mark. Currency signs and
# no-break spaces are runs of non-ASCII bytes in any encoding; a dotted date has no such grouping.
is_dressed_number <- function(x) {
  mark <- "[-+(<>$%)\\s\\x80-\\xff]"
  grouped <- "\\d{1,3}((?:[,.' ]|\\xc2?\\xa0|\\xe2\\x80\\xaf)\\d{2,3})*"
  digits <- paste0("(", grouped, "[,.' \\xa0]\\d{3}|", "\\d*)([.,]\\d+)?(e[-+]?\\d+)?")
  letters_of_a_script <- "[\\xc3-\\xdf\\xe3-\\xef][\\x80-\\xbf]"
  matches(paste0("^", mark, "{0,6}(?=[.,]?\\d)", digits, mark, "{0,6}$"), x) &
    !matches(letters_of_a_script, x) |
    matches("^\\s*[-+]?\\d{1,3}((\\xc2?\\xa0|\\xe2\\x80\\xaf)\\d{3})+([.,]\\d+)?\\s*$", x)
}

# Only decimals, since "4 door" is a label.
has_unit <- function(x) {
  matches("^\\s*([a-z]{1,3}[ $]\\s*)?-?\\d+[.,]\\d+\\s*[a-z*/\\x80-\\xff]{0,6}\\s*$", x)
}

is_missing_marker <- function(x) {
  matches("^\\s*(#?n\\.?/?[ad]\\.?|nan|null|none|missing|[-?.*_]+|#[a-z/0]+[!?])\\s*$", x)
}

some_cells <- function(x, size = 100) as.character(x[spaced(length(x), size)])

holds_numbers <- function(column) {
  if ((!is.character(column) && !is.factor(column)) || is.ordered(column)) {
    return(FALSE)
  }
  if (is.factor(column) && !any(matches("\\d", some_cells(levels(column))))) {
    return(FALSE)
  }
  mostly_numbers(column) && (is.character(column) || factor_holds_numbers(levels(column)))
}

mostly_numbers <- function(column) {
  cells <- some_cells(column)
  if (sum(is_blank(cells)) > length(cells) / 2) cells <- some_cells(column[!is_blank(column)])
  cells <- cells[!is_blank(cells)]
  # A reader would have made numbers of zero-padded digits, so someone kept them as codes.
  codes <- any(matches("^0\\d", cells)) && all(matches("^\\d+$", cells))
  cells <- cells[!is_missing_marker(cells)]
  length(cells) > 0 && !codes && mean(is_dressed_number(cells) | has_unit(cells)) > 0.5
}

# factor() on codes is deliberate. Measurements give many levels that are not all whole numbers,
# or a reader's leftovers.
factor_holds_numbers <- function(levels) {
  levels <- some_cells(levels[!is_blank(levels)], 1e4)
  odd <- levels[!is_clean_number(levels)]
  leftovers <- length(odd) > 0 && all(is_missing_marker(odd) | matches("^-?\\d+,\\d+$", odd))
  leftovers || (length(levels) > 12 && !all(matches("^\\s*[-<>]?\\d+\\+?\\s*$", levels)))
}

check_text_columns <- function(columns, names, other_columns) {
  if (length(columns) == 1 && other_columns == 0) check_not_unsplit(columns[[1]], names)
  guilty <- which(vapply(columns, holds_numbers, NA))
  if (length(guilty) == 0) {
    return()
  }
  shown <- utils::head(guilty, 3)
  found <- Map(diagnose_text, columns[shown], names[shown])
  cures <- leading_rows_cure(found, names[guilty]) %||% unique(unlist(lapply(found, `[[`, "cure")))
  fail(
    "text", "Some numbers are stored as text.",
    faults(vapply(found, `[[`, "", "line"), length(guilty)), tips(utils::head(cures, 4)),
    columns = names[guilty]
  )
}

diagnose_text <- function(column, name) {
  cells <- as.character(column)
  bad <- utils::head(which(!is_clean_number(cells) & !is_blank(cells)), 1000)
  if (length(bad) == 0) {
    return(list(
      line = paste(
        tick(name), "holds only numbers, as", if (is.factor(column)) "a factor." else "text."
      ),
      cure = paste0(
        "Convert measurements with `as.numeric(as.character())`; make codes into labels with ",
        if (is.character(column) && !factor_holds_numbers(unique(some_cells(column, 1e4)))) {
          "`factor()`."
        } else {
          "`paste0(\"c\", code)`."
        }
      )
    ))
  }
  first <- utils::head(bad, 3)
  shown <- paste0(quote_text(cells[first], "\""), " (row ", first, ")")
  dressed <- is_dressed_number(cells[bad]) | has_unit(cells[bad])
  marker <- is_missing_marker(cells[bad])
  list(
    line = paste0(tick(name), " has ", enumerate(shown), "."),
    cure = text_cures(cells[bad], dressed, marker), stray = bad[!dressed & !marker]
  )
}

text_cures <- function(cells, dressed, marker) {
  comma <- dressed & matches(",(\\d{1,2}|\\d{4,})\\D*$", cells)
  c(
    if (any(comma)) "For decimal commas, read the file with `read.csv2()` or `dec = \",\"`.",
    if (any(dressed & matches("[^-\\d,\\s]", cells)) || (any(dressed) && !any(comma))) {
      paste(
        "Remove units, currency signs, percent signs and thousands separators, as",
        "`readr::parse_number()` does, once you know which mark is the decimal one."
      )
    },
    if (any(marker)) {
      shown <- quote_text(cells[marker][1], "\"")
      paste0("If ", shown, " means missing, read the file with `na.strings = ", shown, "`.")
    },
    if (any(!dressed & !marker)) {
      "Correct stray cells, and remove rows that repeat a header or title."
    }
  )
}

# Text in the first rows only is a header under a title, if the reader had to make names up, and
# otherwise lines of notes under the header, as survey tools write.
leading_rows_cure <- function(found, names) {
  strays <- lapply(found, `[[`, "stray")
  last <- max(unlist(strays), 0)
  if (last > 10 || !all(vapply(strays, function(rows) last %in% rows, NA))) {
    return(NULL)
  }
  if (any(matches("^(X(\\.\\d+)?|V\\d+|\\.{3}\\d+)$", names))) {
    paste0(
      "Row ", last, " seems to be the header. Read the file with `skip` set to the lines above it."
    )
  } else if (setequal(unlist(strays), seq_len(last))) {
    paste0(
      "Text lies under the header. Drop it with `type.convert(x[-(1:", last, "), ], as.is = TRUE)`."
    )
  }
}

# as.matrix() and t() turn every column into text if one is.
fail_text_matrix <- function(x, arg) {
  corner <- x[seq_len(min(nrow(x), 50)), seq_len(min(ncol(x), 50)), drop = FALSE]
  text <- array(!is_clean_number(corner) & !is_blank(corner), dim(corner))
  turned <- which(rowMeans(text) == 1)
  fail(
    "text", paste0(tick(arg), " is a matrix of text."),
    i = if (length(turned) > 0 && !any(colMeans(text) == 1)) {
      paste0(
        "`t()` turns every column into text if one is. Leave out the text first, as in `t(x[-",
        if (length(turned) == 1) turned else paste0("c(", toString(turned), ")"), "])`."
      )
    } else {
      "`as.matrix()` turns every column into text if one is. Pass the data frame itself."
    }
  )
}

check_not_unsplit <- function(column, name) {
  cells <- some_cells(column)
  for (separator in c(";", "\t", "|", ",")) {
    if (length(cells) > 0 && mean(grepl(separator, cells, fixed = TRUE, useBytes = TRUE)) > 0.5) {
      fail(
        "text", "The whole table seems to have been read into one column.",
        x = paste0("Its first cell is ", quote_text(cells[1], "\""), "."),
        i = paste0("Read the file with `sep = ", encodeString(separator, quote = "\""), "`."),
        columns = name
      )
    }
  }
}
