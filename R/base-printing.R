# Pieces that the print methods share.

cat_wrapped <- function(text, ...) cat(strwrap(text, getOption("width") + 1, ...), sep = "\n")

percent <- function(share, digits = 1) sprintf("%.*f%%", digits, 100 * share)

cat_heading <- function(title, p, fit, detail = NULL, n = fit$n.obs) {
  dropped <- length(fit$na.action)
  cat_wrapped(paste0(
    title, " of ",
    if (p == 0) "distances" else count_of(p, paste(c(detail, "variable"), collapse = " ")),
    if (length(n) == 1 && !is.na(n)) paste0(" on ", count_of(round(n), "row")),
    if (dropped > 0) paste0(" (", dropped, " more left out)"),
    if (!is.null(fit$estimator)) paste0(", from ", estimator_names[[fit$estimator]]),
    if (is.logical(fit[["regular"]])) {
      paste(" that leave out", count_of(sum(!fit$regular, na.rm = TRUE), "odd row"))
    },
    if (!is.null(fit$imputed)) paste0(", with ", count_of(fit$imputed, "missing value"), " imputed")
  ))
}

# A fit of 20,000 genes should not fill the console.
print_corner <- function(x, digits = NULL, field = NULL, ..., rows = 50, columns = 20,
                         where = paste0("`$", field, "`")) {
  if (is.null(dim(x))) {
    print(utils::head(x, rows), digits = digits, ...)
    if (length(x) > rows) cat("... and", length(x) - rows, "more\n")
    return(invisible())
  }
  columns <- min(columns, 400 %/% min(max(nrow(x), 1), rows))
  corner <- x[seq_len(min(nrow(x), rows)), seq_len(min(ncol(x), columns)), drop = FALSE]
  print(corner, digits = digits, ...)
  if (nrow(x) > rows || ncol(x) > columns) {
    cat("... cut from ", nrow(x), " x ", ncol(x), "; the rest is in ", where, "\n", sep = "")
  }
}

two_decimals <- function(x) ifelse(is.na(x), "", sprintf("%.2f", round(x, 2) + 0))

# Fixed decimals, with entries below `cutoff` left blank.
print_decimals <- function(x, digits, field, cutoff = 0) {
  x <- as.matrix(unclass_loadings(x))
  text <- formatC(round(x, digits) + 0, digits = digits, format = "f")
  text[abs(x) < cutoff] <- ""
  print_corner(text, field = field, quote = FALSE, right = TRUE)
}

unclass_loadings <- function(x) {
  if (inherits(x, "loadings")) attributes(x) <- list(dim = dim(x), dimnames = dimnames(x))
  x
}

# A number as one would say it. What may be a year keeps its digits, and gets no comma.
plain_number <- function(x, digits = 3) {
  digits <- ifelse(abs(x) >= 1000 & abs(x) < 2500, pmax(digits, 4), digits)
  as.character(Map(function(x, digits) {
    if (!is.finite(x)) {
      return(if (is.na(x)) "" else format(x))
    }
    mark <- if (abs(x) < 1e4) "" else thousands_mark()
    extreme <- abs(x) >= 1e15 || (x != 0 && abs(x) < 1e-5)
    format(signif(x, digits), digits = digits, big.mark = mark, scientific = extreme)
  }, x, digits))
}

# The digits that show how two numbers differ.
telling_digits <- function(a, b, least = 2) {
  digits <- ceiling(log10(pmax(abs(a), abs(b)) / abs(a - b))) + 1
  pmin(pmax(replace(digits, !is.finite(digits), least), least), 10)
}
