# The eigenvalues beside what the rules of mv_retain() compare them with.

#' @method autoplot mv_retain
#' @rawNamespace S3method(ggplot2::autoplot, mv_retain)
autoplot.mv_retain <- function(object, ...) {
  table <- object$eigenvalues
  shown <- seq_len(min(nrow(table), max(20, object$recommended + 5, na.rm = TRUE)))
  lines <- if (object$model == "factors" && !anyNA(table$reduced)) {
    c(reduced = "Data, common variance", reduced_parallel = "Parallel analysis")
  } else {
    c(eigenvalue = "Data", parallel = "Parallel analysis", broken_stick = "Broken stick")
  }
  data <- na.omit(data.frame(
    component = shown, value = unlist(table[shown, names(lines)], use.names = FALSE),
    line = factor(rep(lines, each = length(shown)), lines)
  ))
  ggplot2::ggplot(data, ggplot2::aes(.data$component, .data$value, colour = .data$line)) +
    ggplot2::annotate(
      "rect",
      xmin = 0.5, xmax = object$recommended + 0.5, ymin = -Inf, ymax = Inf, fill = ink$main,
      alpha = 0.07
    ) +
    ggplot2::geom_hline(
      yintercept = if (length(lines) == 3) 1 else 0, colour = ink$muted, linetype = 3
    ) +
    ggplot2::geom_line(ggplot2::aes(linetype = .data$line)) +
    ggplot2::geom_point(
      data = data[startsWith(as.character(data$line), "Data"), ], show.legend = FALSE
    ) +
    ggplot2::scale_colour_manual(NULL, values = group_colours) +
    ggplot2::scale_linetype_manual(NULL, values = setNames(1 + !startsWith(lines, "Data"), lines)) +
    ggplot2::scale_x_continuous(breaks = whole_breaks(shown)) +
    ggplot2::labs(
      x = if (length(lines) == 3) "Component" else "Factor", y = "Eigenvalue",
      subtitle = paste("Recommended:", object$recommended),
      caption = caption(
        object$reason, if (length(lines) == 3) "The dotted line is Kaiser's rule.",
        first_of(shown, nrow(table))
      )
    ) +
    plot_theme(legend.position = "top")
}

#' @export
plot.mv_retain <- function(x, ...) print(autoplot.mv_retain(x))
