# Panels that each have their own two axis titles, which no facet of ggplot2 gives.

#' @param titles List of character vectors: each panel's titles, across and up.
#' @param notes List of strings or `NULL`s: what to write above each panel.
#' @noRd
titled_panels <- function(titles, notes) {
  noted <- any(lengths(notes) > 0)
  labeller <- function(panels) list(if (noted) unlist(notes)[panels[[1]]] else panels[[1]])
  plain <- ggplot2::facet_wrap("panel", scales = "free", labeller = labeller)
  ggplot2::ggproto(
    NULL, plain,
    draw_panels = function(self, panels, layout, x_scales, y_scales, ranges, coord, data, theme,
                           params) {
      if (!noted) {
        theme <- theme + ggplot2::theme(strip.text.x = blank(), strip.text.x.top = blank())
      }
      table <- ggplot2::ggproto_parent(plain, self)$draw_panels(
        panels, layout, x_scales, y_scales, ranges, coord, data, theme, params
      )
      with_panel_titles(table, layout, titles[as.integer(layout$panel)], theme)
    }
  )
}

# Each title shares a cell with its axis, so the table keeps the rows and columns that patchwork
# counts on.
with_panel_titles <- function(table, layout, titles, theme) {
  cells <- table$layout[startsWith(table$layout$name, "panel"), ]
  rows <- sort(unique(cells$t))[layout$ROW]
  columns <- sort(unique(cells$l))[layout$COL]
  title <- function(element, side, label) {
    element <- ggplot2::calc_element(element, theme)
    if (!is.null(element$size)) element$size <- 0.85 * element$size
    ggplot2::element_grob(element, label, margin_x = side == 2, margin_y = side == 1)
  }
  across <- lapply(titles, function(titles) title("axis.title.x.bottom", 1, titles[1]))
  up <- lapply(titles, function(titles) title("axis.title.y.left", 2, titles[2]))
  height <- grid::grobHeight(across[[1]])
  width <- grid::grobWidth(up[[1]])
  for (i in unique(rows) + 1) table$heights[i] <- table$heights[i] + height
  for (j in unique(columns) - 1) table$widths[j] <- table$widths[j] + width
  placed <- function(grobs, ...) lapply(grobs, grid::grobTree, vp = grid::viewport(...))
  table <- gtable::gtable_add_grob(
    table, placed(across, y = 0, height = height, just = "bottom"), rows + 1, columns,
    clip = "off", name = paste0("xlab-panel-", seq_along(rows))
  )
  gtable::gtable_add_grob(
    table, placed(up, x = 0, width = width, just = "left"), rows, columns - 1,
    clip = "off", name = paste0("ylab-panel-", seq_along(rows))
  )
}
