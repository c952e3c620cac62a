# Tables and plots.

view_jobs <- list(
  "Descriptive table, King County" = function() {
    x <- king_county()
    compare(
      function() mv_describe(x),
      "psych::describe" = peer(function() psych::describe(x), 10, "psych")
    )
  },
  "Parallel analysis, King County, 100 draws" = function() {
    x <- king_county()
    theirs <- function() {
      capture.output(psych::fa.parallel(x, fa = "pc", n.iter = 100, plot = FALSE))
    }
    compare(function() mv_retain(x), "psych::fa.parallel" = peer(theirs, 30, "psych"))
  },
  "Drawing scores, King County" = function() {
    fit <- mv_pca(king_county(), scale. = TRUE)
    theirs <- drawing(function() factoextra::fviz_pca_ind(fit, geom = "point"))
    compare(drawing(function() mv_plot_scores(fit)), factoextra = peer(theirs, 2, "factoextra"))
  },
  "Drawing a biplot, King County" = function() {
    fit <- mv_pca(king_county(), scale. = TRUE)
    theirs <- drawing(function() factoextra::fviz_pca_biplot(fit, geom.ind = "point", repel = TRUE))
    compare(drawing(function() mv_plot_biplot(fit)), factoextra = peer(theirs, 2, "factoextra"))
  },
  "Drawing scores, 1e6 rows in 5 groups" = function() {
    fit <- mv_pca(synthetic(1e6, 5))
    groups <- sample(letters[1:5], 1e6, TRUE)
    within_limit(seconds(drawing(function() mv_plot_scores(fit, colour = groups))), 5)
  }
)
