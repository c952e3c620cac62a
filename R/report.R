#' A whole analysis as one page
#'
#' Writes a self-contained web page, or a document to edit and knit. It opens with the findings and
#' the data's problems. Then come descriptive statistics, correlations, components, factors,
#' categories, groups, odd rows and, given a `target`, a validated prediction. Each part has
#' sentences computed from its results and the R code that repeats it, or says why it can't be
#' computed.
#'
#' Numbers are standardised, and ordered factors count as their ranks. Text and factors with 2 to 20
#' values are categories: they have a part of their own, describe the groups and help to predict.
#' IDs, postal codes, constant columns and those with too many gaps are left out, codes such as 999
#' count as missing, and rows that still lack a number are dropped. The page lists all of that.
#'
#' It names the oddest rows, so read it before you share it. Your random seed is left as it was. If
#' the file can't be written whole, that is an error, and any old file stays.
#'
#' @section R Markdown:
#' A `file` that ends in `.Rmd` can be knitted to HTML or Word. Its tables and plots are computed
#' when it is knitted, and its sentences are plain text for you to edit. The chosen columns are
#' saved beside it, with `-data.rds` in place of `.Rmd`.
#'
#' @param x Data frame or numeric matrix, with at least 10 rows and at most 500 numeric columns; see
#'   [mv_input].
#' @param file String: the path to write.
#' @param title String: the page's title.
#' @param overwrite Flag: whether existing files may be replaced.
#' @param ... Must be empty.
#' @param columns Character vector: the columns to analyse. The default is all.
#' @param id String: the column that names the rows. The default is the row names, or else a text
#'   column that is nearly unique.
#' @param colour,color String: a column to colour the rows by, and not to analyse.
#' @param groups Whole number: how many groups to make. By default they are made only if distinct.
#' @param target String: a column to predict from the others. A number gets [mv_pls()], and a
#'   category, or a number with two values, [mv_lda()]. It defines no component or group.
#' @return `file`, invisibly.
#' @examplesIf requireNamespace("htmltools") && requireNamespace("base64enc")
#' page <- mv_report(iris, tempfile(fileext = ".html"), target = "Species")
#' if (interactive()) browseURL(page)
#' @export
mv_report <- function(x, file, title = "Multivariate analysis", overwrite = FALSE, ...,
                      columns = NULL, id = NULL, colour = color, groups = NULL, target = NULL,
                      color = NULL) {
  check_no_dots(...)
  if (missing(file)) fail("argument", "`file` must be given: where to write the page.")
  check_string(title, "title")
  overwrite <- check_flag(overwrite, "overwrite")
  editable <- matches("[.]rmd$", check_string(file, "file"))
  files <- c(file, if (editable) sub("[.]...$", "-data.rds", file))
  for (path in files) check_writable(path, overwrite)
  if (!editable) {
    for (package in c("htmltools", "base64enc")) need_package(package, "to write a page")
  }
  check_request(input_kind(x, NULL, NULL), NULL, NULL)
  if (is.matrix(x) || inherits(x, "denseMatrix")) {
    x <- as.matrix(x)
  } else {
    check_class(x, "data.frame", "a data frame or a matrix", "x")
  }

  restore <- report_settings()
  on.exit(restore())
  run <- new_run(as.data.frame(x), columns, list(id = id, colour = colour, target = target), groups)
  data <- run$fits$data
  sections <- report_sections(run)
  contents <- if (editable) {
    list(utf8_bytes(markdown_page(title, sections, basename(files[2]))), serialize(data, NULL))
  } else {
    list(utf8_bytes(html_page(title, sections)))
  }
  for (path in files) check_writable(path, overwrite)
  write_whole(contents, files)
  invisible(file)
}

# A page is in English and UTF-8, and has a seed of its own. Gives the function that undoes that.
report_settings <- function() {
  seed <- globalenv()$.Random.seed
  marks <- options(OutDec = ".")
  locale <- Sys.getlocale("LC_CTYPE")
  if (locale == "C") suppressWarnings(Sys.setlocale("LC_CTYPE", "C.UTF-8"))
  function() {
    options(marks)
    if (locale == "C") Sys.setlocale("LC_CTYPE", locale)
    restore_seed(seed)
  }
}

restore_seed <- function(seed) {
  if (!is.null(seed)) {
    assign(".Random.seed", seed, globalenv())
  } else if (exists(".Random.seed", globalenv())) {
    rm(".Random.seed", envir = globalenv())
  }
}

utf8_bytes <- function(lines) charToRaw(paste0(enc2utf8(lines), "\n", collapse = ""))

check_writable <- function(file, overwrite) {
  if (dir.exists(file) || !dir.exists(dirname(file))) {
    fail(
      "file", paste0(tick(file), " is not a file in an existing folder."),
      i = if (dir.exists(file)) "Add a file name to this folder." else "Create the folder first."
    )
  }
  if (file.exists(file) && !overwrite) {
    fail(
      "file", paste0(tick(basename(file)), " exists."),
      i = "Choose another name, or set `overwrite = TRUE`."
    )
  }
}

# Each is written beside its place, and moved there once all are whole. R only warns of a full disk.
write_whole <- function(contents, files) {
  old <- file.exists(files)
  files[old] <- normalizePath(files[old])
  drafts <- tempfile(rep("report", length(files)), dirname(files))
  on.exit(unlink(drafts))
  problem <- tryCatch(
    {
      Map(writeBin, contents, drafts)
      if (any(file.size(drafts) != lengths(contents))) stop("The disk took only part of it.")
      Sys.chmod(drafts[old], file.mode(files[old]), use_umask = FALSE)
      file.rename(drafts, files)
    },
    warning = identity, error = identity
  )
  if (inherits(problem, "condition")) {
    fail("file", "Can't write the report.", x = conditionMessage(problem))
  }
}
