# Exact linear dependencies among columns, put into words.

#' Dependencies as equations in the data's units
#' @param null_vectors Numeric matrix: each column b has Z b = 0 for standardised data Z.
#' @param moments List of moments for the same variables.
#' @param names Character vector: their names.
#' @noRd
format_dependencies <- function(null_vectors, moments, names) {
  vapply(seq_len(min(ncol(null_vectors), 5)), function(j) {
    involved <- which(abs(null_vectors[, j]) > 1e-5)
    if (length(involved) == 1) {
      return(paste(tick(names[involved]), "is constant."))
    }
    if (isTRUE(moments$estimator %in% ordinal_estimators)) {
      return(paste0(
        "The order of ", name_list(names[involved]), " gives them exactly dependent correlations."
      ))
    }
    b <- null_vectors[involved, j] / moments$sd[involved]
    left <- total_term(b)
    terms <- signif(-b[-left] / b[left], 4)
    text <- paste0(
      ifelse(terms < 0, " - ", " + "), ifelse(abs(terms) == 1, "", paste0(abs(terms), " * ")),
      tick(names[involved[-left]])
    )
    if (length(text) > 8) text <- c(text[1:7], paste(" +", length(text) - 7, "more terms"))
    offset <- sum(b * moments$center[involved], na.rm = TRUE) / b[left]
    if (abs(offset) > 1e-5 * moments$sd[involved[left]]) {
      text <- c(text, paste(if (offset < 0) " -" else " +", signif(abs(offset), 6)))
    }
    paste0(tick(names[involved[left]]), " =", sub("^ \\+", "", paste(text, collapse = "")), ".")
  }, "")
}

# A total is the only term of its sign. Failing one, the last term stands in.
total_term <- function(b) {
  alone <- which(vapply(sign(b), function(s) sum(sign(b) == s) == 1, NA))
  if (length(alone) > 0) max(alone) else length(b)
}

# Warns of the columns that a fit gave no weight, and returns their names.
warn_dependent <- function(null_vectors, weights, moments, names) {
  if (length(null_vectors) == 0) {
    return(character())
  }
  dependent <- names[rowSums(weights != 0) == 0]
  warn(
    "rank", paste0("These columns add nothing and get no weight: ", name_list(dependent), "."),
    format_dependencies(null_vectors, moments, names),
    columns = dependent
  )
  dependent
}

check_semidefinite <- function(values, moments, fatal = TRUE) {
  least <- values[length(values)]
  if (least < -1e-10 * length(values) * values[1]) {
    (if (fatal) fail else warn)(
      "indefinite",
      "The matrix is not positive definite, so no complete data could have produced it.",
      x = paste0("Its smallest eigenvalue is ", signif(least, 3), "."),
      i = "Entries estimated pair by pair can disagree, as can mistyped or rounded ones.",
      i = switch(moments$estimator %||% "given",
        pairwise = "`use = \"em\"` gives a proper matrix.",
        given = NULL,
        "Spearman correlations of complete rows give a proper matrix."
      ),
      i = if (fatal) "`mv_fa(method = \"minres\")` can do without one."
    )
  }
}

# Why a correlation matrix has no inverse: `equations`, their `count` and the `columns` in them.
dependencies <- function(moments) {
  names <- moment_names(moments)
  spectrum <- cpp_eigen(moments$correlation)
  check_semidefinite(spectrum$values, moments)
  null_vectors <- cpp_null_vectors(moments$correlation)
  if (ncol(null_vectors) == 0) null_vectors <- spectrum$vectors[, length(names), drop = FALSE]
  involved <- abs(null_vectors) > 1e-5
  list(
    equations = format_dependencies(null_vectors, moments, names), count = ncol(null_vectors),
    columns = names[rowSums(involved) > 0], redundant = unique(names[max.col(t(involved), "last")])
  )
}

fail_singular <- function(moments) {
  found <- dependencies(moments)
  fail(
    "singular", "The correlation matrix is singular.", faults(found$equations, found$count),
    i = paste0("Drop one of these columns", if (found$count > 1) " from each equation", "."),
    columns = found$columns
  )
}
