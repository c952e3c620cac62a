# A report's sections as an R Markdown document. Its code prints the tables and draws the figures.

markdown_page <- function(title, sections, data_file) {
  setup <- c(
    "library(loadstone)", "knitr::opts_chunk$set(message = FALSE, warning = FALSE, fig.width = 7)",
    deparse(bquote(data <- readRDS(.(data_file))), 500)
  )
  c(
    "---", paste0("title: '", gsub("'", "''", markdown_text(title)), "'"), "output:",
    "  html_document: default",
    "  word_document: default", "---", "",
    "<!-- The sentences describe the first run. Revise them if the data or code changes. -->",
    "", "```{r, include = FALSE}", setup, "```",
    unlist(Map(function(heading, blocks) {
      c("", paste("##", heading), unlist(lapply(joined_code(blocks), markdown_block)))
    }, names(sections), sections), use.names = FALSE)
  )
}

# Whatever pandoc, knitr or YAML could read as markup is written as a numbered character.
markdown_text <- function(text) {
  text <- gsub("[[:cntrl:]]+", " ", short_names(text, Inf))
  marks <- gregexpr(
    "[][\\\\`*{}<>#$|~^@&]|(?<![[:alnum:]])_|_(?![[:alnum:]])|^[^[:alnum:]\"]|:(?=/)|-(?=-)", text,
    perl = TRUE
  )
  regmatches(text, marks) <- lapply(regmatches(text, marks), function(found) {
    sprintf("&#%d;", vapply(found, utf8ToInt, 0L))
  })
  text
}

# Successive lines of code make one chunk, which a figure ends.
joined_code <- function(blocks) {
  Reduce(function(done, block) {
    last <- if (length(done) > 0) done[[length(done)]]
    if (block$kind == "code" && identical(last$kind, "code") && is.null(last$height)) {
      block$content <- c(last$content, block$content)
      done[[length(done)]] <- NULL
    }
    c(done, list(block))
  }, blocks, list())
}

markdown_block <- function(block) {
  height <- if (!is.null(block$height)) paste(", fig.height =", round(block$height, 1))
  switch(block$kind,
    text = c("", markdown_text(block$content)),
    list = c("", paste("-", markdown_text(block$content))),
    code = c("", paste0("```{r", height, "}"), block$content, "```")
  )
}
