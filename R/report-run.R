# A report as it is made. Its code runs in `run$fits`, and each part adds `blocks` to its section: a
# `kind` of text, list, code, table or figure, and its `content`. A page or a document shows those.

#' @param data Data frame.
#' @param columns Character vector or `NULL`, as the user gave it.
#' @param roles Named list of strings or `NULL`s: the `id`, `colour` and `target` columns.
#' @param groups Whole number or `NULL`.
#' @noRd
new_run <- function(data, columns, roles, groups) {
  blank <- which(is_blank(names(data)))
  names(data)[blank] <- paste0("V", blank)
  distinct_names(names(data))
  for (role in names(Filter(Negate(is.null), roles))) {
    need_columns(check_string(roles[[role]], role), names(data), paste(tick(role), "names"))
  }
  if (!is.null(columns)) {
    if (!is_names(columns)) fail_argument("columns", "names of columns", columns)
    need_columns(columns, names(data), "`columns` names")
    data <- data[names(data) %in% c(columns, unlist(roles))]
  }
  run <- list2env(roles)
  run$groups <- if (!is.null(groups)) check_count(groups, "groups", 2, 50)
  run$fits <- list2env(list(data = data), parent = environment(mv_report))
  run
}

add_block <- function(run, kind, content, ...) {
  if (length(content) > 0) {
    run$blocks <- c(run$blocks, list(list(kind = kind, content = content, ...)))
  }
}

# Messages put names in backticks, and a page in quotes.
as_prose <- function(text) gsub("`", "\"", short_names(text, Inf))

say <- function(run, ...) {
  if (length(c(...)) > 0) add_block(run, "text", paste(c(...), collapse = " "))
}

# A sentence that also opens the report.
conclude <- function(run, ...) {
  run$findings <- c(run$findings, paste(c(...), collapse = " "))
  say(run, ...)
}

quoted <- function(names, most = 6) enumerate(paste0("\"", short_names(names, 60), "\""), most)

listed <- function(start, names) if (length(names) > 0) paste0(start, ": ", quoted(names, 12), ".")

# Runs an expression and records it, so the code on the page is the code that made the page. Values
# enter through bquote()'s .(), as constants or names: no text of the user's is ever parsed.
record <- function(run, expression, height = NULL, description = NULL) {
  expression <- do.call(bquote, list(substitute(expression), parent.frame()))
  value <- eval(expression, run$fits)
  code <- trimws(deparse(expression, 70, control = c("keepNA", "niceNames")), "right")
  add_block(run, "code", code, height = height)
  if (!is.null(height)) {
    add_block(run, "figure", list(value), height = height, description = description)
  }
  value
}

report_section <- function(step, run) {
  run$blocks <- list()
  quiet <- function(code) {
    suppressWarnings(suppressMessages(code, "loadstone_message"), "loadstone_warning")
  }
  tryCatch(quiet(step(run)), loadstone_error = function(error) {
    lines <- strsplit(cli::ansi_strip(conditionMessage(error)), "\n")[[1]]
    # The advice is for the arguments of another function.
    facts <- sub("^(x|\u2716) ", "", lines[!grepl("^(i|\u2139) ", lines)])
    say(run, "This part can't be computed.", as_prose(facts))
  })
  run$blocks
}

report_sections <- function(run) {
  suppressMessages(prepare_data(run), "loadstone_message")
  preparation <- run$blocks
  sections <- c(list(Data = preparation), lapply(report_steps, report_section, run))
  run$blocks <- list()
  add_block(run, "list", run$findings)
  say(
    run,
    if (length(run$problems) > 0) {
      "To know about the data:"
    } else {
      "No gaps, IDs or codes were found in the data."
    }
  )
  add_block(run, "list", run$problems)
  c(list(Findings = run$blocks), sections[lengths(sections) > 0])
}
