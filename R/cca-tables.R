# A CCA's axes and tidy tables.

# Variables of both blocks are placed by their correlations with the x variates.
#' @export
axes_of.mv_cca <- function(fit, data) {
  details <- summary(fit)
  variates <- if (is.null(data)) list(x = fit$xscores, y = fit$yscores) else predict(fit, data)
  # With a ridge, cross-correlations are no multiple of these, so each block keeps its own.
  correlations <- rbind(details$structure$x, (details$cross %||% details$structure)$y)
  rownames(correlations) <- cca_variables(fit)
  share <- colMeans(details$structure$x^2, na.rm = TRUE)
  names <- names(details$cor)
  list(
    names = names, share = share, scores = variates$x, partners = variates$y,
    cor = headline_cor(fit), held_out = !is.null(fit$ridge),
    titles = paste(names, "of x"), partner_titles = paste(names, "of y"),
    correlations = correlations, arrows = correlations, noun = "variate", arrow_noun = "Correlation"
  )
}

#' @rdname mv_tidy
#' @method tidy mv_cca
#' @rawNamespace S3method(generics::tidy, mv_cca)
tidy.mv_cca <- function(x, ...) {
  check_no_dots(...)
  weights <- coef(x)
  both <- rbind(weights$x, weights$y)
  rownames(both) <- c(row_labels(weights$x, "x"), row_labels(weights$y, "y"))
  as_tidy(c(
    list(block = rep(c("x", "y"), lengths(weights))), long_form(both, "column", "CV"),
    list(weight = by_row(both), correlation = by_row(rbind(x$xstructure, x$ystructure)))
  ))
}

#' @rdname mv_tidy
#' @method glance mv_cca
#' @rawNamespace S3method(generics::glance, mv_cca)
glance.mv_cca <- function(x, ...) {
  check_no_dots(...)
  wilks <- if (is.null(x$ridge)) prod(1 - x$cor^2) else NA_real_
  new_tidy(n.pairs = ncol(coef(x)$x), cor = headline_cor(x)[1], wilks = wilks, nobs = x$n.obs)
}

#' @rdname mv_tidy
#' @method augment mv_cca
#' @rawNamespace S3method(generics::augment, mv_cca)
augment.mv_cca <- function(x, data = NULL, newdata = NULL, ...) {
  check_no_dots(...)
  results <- function(rows) {
    variates <- Filter(Negate(is.null), predict(x, rows))
    names <- lapply(names(variates), function(side) paste0(".", side, colnames(variates[[side]])))
    score_results(`colnames<-`(do.call(cbind, variates), NULL), unlist(names))
  }
  augmented(x, data, newdata, results, !is.null(x$xscores))
}
