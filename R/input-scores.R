# Clustering and discriminant rules also take a PCA, and then work on its scores.

# A table of scores keeps the PCA that made them, less its rows, in `pca`.
scores_or_table <- function(x, data, na.action, weights = NULL) {
  if (!is_pca(x)) {
    return(any_table(x, data, na.action, weights))
  }
  pca <- as_mv_pca(x, "x")
  table <- read_columns(predict(pca), quiet = TRUE)
  table["labels"] <- list(pca$labels)
  table <- choose_rows(table, NULL, na.exclude, weights %||% pca$weights)
  table$subset <- pca$subset
  if (is.null(table$na.action)) table["na.action"] <- list(pca$na.action)
  table$pca <- without_rows(pca)
  table
}

without_rows <- function(pca) {
  pca[c("x", "row_squares", "labels", "na.action", "subset", "weights")] <- NULL
  pca
}

# New rows for a fit that was made on scores may be scores, which have names such as PC1, or data.
through_pca <- function(newdata, pca) {
  if (is.null(pca) || all(colnames(pca$rotation) %in% colnames(newdata))) {
    return(newdata)
  }
  if (is.null(colnames(newdata)) && identical(ncol(newdata), ncol(pca$rotation))) {
    fail(
      "columns", "Without column names, `newdata` could be data or scores.",
      i = "Name scores PC1, PC2 and so on, or pass data as a data frame."
    )
  }
  predict(pca, newdata)
}
