#' A whole analysis as one web page
#'
#' Writes a self-contained HTML page: what was used and set aside, descriptive statistics,
#' correlations, how many components, PCA, factors if the data suits them, clusters and outliers.
#' Each part has a few sentences computed from its results, and the R code that repeats it.
#'
#' Variables are standardised. Constant columns, row counters and columns that are mostly missing
#' are left out, and then incomplete rows; the page says which. It names the most outlying rows, so
#' read it before you share it. Your random seed is left as it was.
#'
#' @param x Data frame or numeric matrix, with 2 to 500 numeric columns and at least 10 rows; see
#'   [mv_input].
#' @param file String: the path to write.
#' @param title String: the page's title.
#' @param overwrite Flag: whether an existing file may be replaced.
#' @param ... Must be empty.
#' @return `file`, invisibly.
#' @examplesIf requireNamespace("htmltools") && requireNamespace("base64enc")
#' page <- mv_report(iris, tempfile(fileext = ".html"))
#' if (interactive()) browseURL(page)
#' @export
mv_report <- function(x, file, title = "Multivariate analysis", overwrite = FALSE, ...) {
  check_no_dots(...)
  for (package in c("htmltools", "base64enc")) need_package(package, "to write a report")
  if (missing(file)) fail("argument", "`file` must be given: where to write the page.")
  check_string(title, "title")
  overwrite <- check_flag(overwrite, "overwrite")
  check_writable(check_string(file, "file"), overwrite)
  check_request(input_kind(x, NULL, NULL), NULL, NULL)
  if (is.matrix(x) || inherits(x, "denseMatrix")) x <- as.data.frame(as.matrix(x))
  check_class(x, "data.frame", "a data frame or a matrix", "x")

  seed <- globalenv()$.Random.seed
  on.exit(restore_seed(seed))
  run <- new.env(parent = environment(mv_report))
  run$data <- x
  sections <- lapply(report_steps, function(step) {
    run$code <- character()
    content <- suppressMessages(step(run), classes = "loadstone_message")
    list(content = content, code = run$code)
  })
  page <- report_page(title, sections)
  check_writable(file, overwrite)
  with_error_kind("file", "Can't write the report.", writeBin(charToRaw(enc2utf8(page)), file))
  invisible(file)
}

check_writable <- function(file, overwrite) {
  if (dir.exists(file) || !dir.exists(dirname(file))) {
    fail(
      "file", paste0(tick(file), " is not a file in an existing folder."),
      i = if (dir.exists(file)) "Add a file name to this folder." else "Create the folder first."
    )
  }
  if (file.exists(file) && !overwrite) {
    fail(
      "file", paste0(tick(file), " exists."),
      i = "Choose another name, or set `overwrite = TRUE`."
    )
  }
}

restore_seed <- function(seed) {
  if (!is.null(seed)) {
    assign(".Random.seed", seed, globalenv())
  } else if (exists(".Random.seed", globalenv())) {
    rm(".Random.seed", envir = globalenv())
  }
}

# Runs an expression and records it, so the code on the page is the code that made the page. Values
# enter through bquote()'s .(), as constants: no text of the user's is ever parsed.
record <- function(run, expression) {
  expression <- do.call(bquote, list(substitute(expression), parent.frame()))
  run$code <- c(run$code, deparse(expression, 70, control = c("keepNA", "niceNames")))
  eval(expression, run)
}

# htmltools escapes every string that it is given.
as_text <- function(...) htmltools::tags$p(short_names(paste(c(...), collapse = " "), Inf))

as_figure <- function(plot, description, height = 4.6) {
  file <- tempfile(fileext = ".png")
  on.exit(unlink(file))
  ggplot2::ggsave(file, plot, width = 7.6, height = height, dpi = 130)
  htmltools::tags$img(src = base64enc::dataURI(file = file, mime = "image/png"), alt = description)
}

as_html_table <- function(frame, most = 50) {
  tags <- htmltools::tags
  shown <- utils::head(frame, most)
  cells <- lapply(shown, function(column) {
    if (!is.numeric(column)) {
      return(lapply(short_names(column, 60), tags$th, scope = "row"))
    }
    lapply(vapply(column, format, "", digits = 3, big.mark = ",", scientific = 4), tags$td)
  })
  tags$div(class = "table", tags$table(
    if (nrow(frame) > most) tags$caption(paste("The first", most, "of", nrow(frame))),
    tags$thead(tags$tr(lapply(seq_along(shown), function(j) {
      tags$th(names(shown)[j], scope = "col", class = if (!is.numeric(shown[[j]])) "text")
    }))),
    tags$tbody(lapply(seq_len(nrow(shown)), function(i) tags$tr(unname(lapply(cells, `[[`, i)))))
  ))
}

report_page <- function(title, sections) {
  tags <- htmltools::tags
  anchors <- paste0("part-", seq_along(sections))
  body <- Map(function(heading, section, anchor) {
    code <- if (length(section$code) > 0) {
      text <- paste(trimws(section$code, "right"), collapse = "\n")
      tags$details(tags$summary("R code"), tags$pre(tags$code(text, .noWS = "outside")))
    }
    tags$section(id = anchor, tags$h2(heading), section$content, code)
  }, names(sections), sections, anchors)
  links <- Map(
    function(heading, anchor) tags$a(href = paste0("#", anchor), heading), names(sections), anchors
  )
  as.character(htmltools::htmlTemplate(
    system.file("report", "page.html", package = "loadstone"),
    title = title, links = htmltools::tagList(unname(links)),
    body = htmltools::tagList(unname(body)),
    version = mv_info()$version, document_ = FALSE
  ))
}
