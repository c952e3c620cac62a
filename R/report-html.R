# A report's sections as one web page. htmltools escapes every string that it is given.

html_page <- function(title, sections) {
  tags <- htmltools::tags
  anchors <- paste0("part-", seq_along(sections))
  sections$Data <- c(list(list(kind = "code", content = c(
    "library(loadstone)", "# `data` is the table that was given to mv_report(), as a data frame."
  ))), sections$Data)
  body <- Map(function(heading, blocks, anchor) {
    is_code <- vapply(blocks, function(block) block$kind == "code", NA)
    code <- paste(unlist(lapply(blocks[is_code], `[[`, "content")), collapse = "\n")
    tags$section(
      id = anchor, tags$h2(heading), lapply(blocks[!is_code], html_block),
      if (any(is_code)) {
        tags$details(tags$summary("R code"), tags$pre(tags$code(code, .noWS = "outside")))
      }
    )
  }, names(sections), sections, anchors)
  links <- Map(
    function(heading, anchor) tags$a(href = paste0("#", anchor), heading), names(sections), anchors
  )
  as.character(htmltools::htmlTemplate(
    system.file("report", "page.html", package = "loadstone"),
    title = short_names(title, Inf), links = htmltools::tagList(unname(links)),
    body = htmltools::tagList(unname(body)), version = mv_info()$version, document_ = FALSE
  ))
}

html_block <- function(block) {
  tags <- htmltools::tags
  switch(block$kind,
    text = tags$p(block$content),
    list = tags$ul(lapply(unname(block$content), tags$li)),
    table = html_table(block$content, block$digits),
    figure = html_figure(block$content[[1]], block$description, block$height)
  )
}

html_figure <- function(plot, description, height) {
  file <- tempfile(fileext = ".png")
  on.exit(unlink(file))
  ggplot2::ggsave(file, plot, width = 7.6, height = height, dpi = 130)
  htmltools::tags$img(src = base64enc::dataURI(file = file, mime = "image/png"), alt = description)
}

html_table <- function(frame, digits) {
  tags <- htmltools::tags
  figures <- vapply(
    frame, function(column) is.numeric(column) || all(matches("^[0-9.]+%$", column)), NA
  )
  cells <- Map(function(column, figures) {
    text <- if (is.numeric(column)) {
      plain_number(column, ifelse((column == round(column)) %in% TRUE, 15, digits))
    } else {
      short_names(column, Inf)
    }
    text[is.na(column)] <- "\u2013"
    if (figures) lapply(text, tags$td) else lapply(text, tags$th, scope = "row")
  }, frame, figures)
  heads <- Map(
    function(name, figures) tags$th(name, scope = "col", class = if (!figures) "text"),
    names(frame), figures
  )
  tags$div(class = "table", tags$table(
    tags$thead(tags$tr(unname(heads))),
    tags$tbody(lapply(seq_len(nrow(frame)), function(i) tags$tr(unname(lapply(cells, `[[`, i)))))
  ))
}
