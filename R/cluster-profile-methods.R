# A profile in words and as a picture.

most_traits <- 4

group_sentences <- function(table, about, noun) {
  chance <- qnorm(0.025 / nrow(table), lower.tail = FALSE)
  traits <- vapply(split(seq_len(nrow(table)), table$group), function(rows) {
    rows <- rows[abs(table$v.test[rows]) > chance]
    # A category is best told by a level that the group has.
    rows <- rows[order(
      !is.na(table$level[rows]) & table$v.test[rows] < 0, -abs(table$v.test[rows])
    )]
    rows <- rows[!duplicated(table$variable[rows])]
    rows <- utils::head(rows[order(-abs(table$v.test[rows]))], most_traits)
    if (length(rows) == 0) {
      return("nothing beyond chance sets it apart")
    }
    paste(vapply(rows, trait_phrase, "", table), collapse = "; ")
  }, "")
  paste0(
    quote_text(noun, ""), " ", quote_text(about$group, ""), " (",
    vapply(round(about$size), count_of, "", "row"), ", ", share_text(about$size / sum(about$size)),
    "): ", traits, "."
  )
}

# Never 0% or 100% unless it is so.
share_text <- function(share) {
  ifelse(share > 0 & share < 0.005, "under 1%", ifelse(
    share >= 0.995 & share < 1 - 1e-12, "over 99%", percent(share, 0)
  ))
}

trait_phrase <- function(i, table) {
  both <- c(table$mean[i], table$overall[i])
  if (is.na(table$level[i])) {
    digits <- telling_digits(both[1], both[2], 3)
    text <- plain_number(both, digits)
    side <- if (both[1] > both[2]) "higher " else "lower "
    return(paste0(side, tick(table$variable[i]), " (mean ", text[1], " against ", text[2], ")"))
  }
  text <- share_text(both)
  if (text[1] == text[2]) {
    text <- paste0(plain_number(100 * both, telling_digits(both[1], both[2])), "%")
  }
  paste0(
    tick(table$variable[i]), if (both[1] > both[2]) " more" else " less", " often ",
    quote_text(table$level[i], ""), " (", text[1], " against ", text[2], ")"
  )
}

profile_columns <- c("group", "variable", "level", "mean", "overall", "v.test")

#' @export
`[.mv_profile` <- function(x, ...) {
  class(x) <- "data.frame"
  x[...]
}

#' @export
print.mv_profile <- function(x, ...) {
  if (!is_whole(x, profile_columns)) {
    return(NextMethod())
  }
  about <- attr(x, "groups")
  cat("Each group against all the rows\n")
  shown <- seq_len(min(nrow(about), 12))
  for (i in shown) {
    cat("\n")
    typical <- enumerate(quote_text(about$typical[[i]], ""))
    cat_wrapped(paste0(about$sentence[i], " Typical rows: ", typical, "."), exdent = 2)
  }
  cat("\n")
  cat_wrapped(paste(
    c(first_of(shown, nrow(about), "group"), "`as.data.frame()` shows every figure."),
    collapse = " "
  ))
  invisible(x)
}

#' @rdname mv_profile
#' @param object A profile.
#' @param top Whole number: the most columns and levels to draw.
#' @method autoplot mv_profile
#' @rawNamespace S3method(ggplot2::autoplot, mv_profile)
autoplot.mv_profile <- function(object, top = 20, ...) {
  check_no_dots(...)
  if (!is_whole(object, profile_columns) || is.null(attr(object, "sd"))) fail_damaged()
  data <- object[profile_columns]
  about <- attr(object, "groups")
  sd <- attr(object, "sd")
  data$position <- seq_along(sd)
  data$difference <- (data$mean - data$overall) / ifelse(sd > 0, sd, Inf)
  chosen <- strongest(
    rowSums(matrix(data$v.test^2, length(sd))), top, "most telling", "columns and levels"
  )
  largest <- sort(utils::head(order(-about$size), 12))
  data <- data[data$position %in% chosen$shown & as.integer(data$group) %in% largest, ]
  all <- data[!duplicated(data$position), ]
  all[c("mean", "difference")] <- list(all$overall, 0)
  heads <- paste0(
    c(short_names(about$group[largest], 14), "All"), "\n",
    whole_number(round(c(about$size[largest], sum(about$size))))
  )
  data$column <- match(as.integer(data$group), largest)
  data <- rbind(data, cbind(all, column = length(heads)))
  names <- ifelse(is.na(all$level), all$variable, paste0(all$variable, ": ", all$level))
  digits <- ave(pmax(abs(data$mean), 0, na.rm = TRUE), data$position, FUN = max)
  digits <- pmin(pmax(ceiling(log10(digits / sd[data$position])) + 1, 3, na.rm = TRUE), 7)
  data$text <- ifelse(
    is.na(data$level), plain_number(data$mean, digits),
    sub("under ", "<", sub("over ", ">", share_text(data$mean)))
  )
  data$variable <- factor(data$position, rev(all$position))
  ggplot2::ggplot(data, ggplot2::aes(factor(.data$column), .data$variable)) +
    ggplot2::geom_tile(ggplot2::aes(fill = pmin(pmax(.data$difference, -2), 2)), colour = "white") +
    cell_text(ggplot2::aes(label = .data$text), abs(data$difference) > 1.4) +
    diverging_fill("Standard deviations from all", 2) +
    ggplot2::scale_x_discrete(
      paste(short_names(attr(object, "noun")), "and its rows"), labels = heads, position = "top"
    ) +
    ggplot2::scale_y_discrete(NULL, labels = rev(short_names(names))) +
    ggplot2::labs(caption = caption(
      "Cells hold means, and shares of categories.", chosen$note,
      if (length(largest) < nrow(about)) {
        paste("The 12 largest of", nrow(about), "groups are shown.")
      }
    )) +
    key_below(panel.grid.major = blank())
}

#' @export
plot.mv_profile <- function(x, ...) print(autoplot.mv_profile(x, ...))
