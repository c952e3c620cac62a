# What interfaces.R times. Each c() holds our call and then its peers, if it has any.

prepared <- alist(
  left = x[, half, drop = FALSE], right = x[, -half, drop = FALSE],
  pca = mv_pca(x), their_pca = structure(unclass(pca)[1:5], class = "prcomp"),
  lda = mv_lda(x, g), their_lda = structure(unclass(lda), class = "lda"),
  fa = mv_fa(x, 1, scores = "regression"), their_fa = structure(unclass(fa), class = "factanal"),
  km = mv_kmeans(x, 4, nstart = 1), their_km = structure(unclass(km)[1:9], class = "kmeans"),
  cca = mv_cca(left, right), tree = mv_hclust(x, "ward"),
  loadings = pca$rotation[, seq_len(min(ncol(x), 4))],
  sides = as.formula(paste(paste(colnames(left), collapse = "+"), "~ ."))
)

drawn <- function(plot) silently(drawing(function() plot)())
silently <- function(code) capture.output(code)

# A peer that would take too long on more cells than this sits out.
up_to <- function(cells, code) {
  if (prod(dim(parent.frame()$x)) <= cells) code else stop("Too large.")
}

call_group <- function(when, ...) {
  list(when = substitute(when), calls = eval(substitute(alist(...))))
}

call_groups <- list(
  call_group(
    n * p < 1e8 | kind %in% c("factors", "ill-conditioned"),
    c(mv_pca(x, scale. = TRUE), prcomp(x, scale. = TRUE)),
    c(mv_cca(left, right), cancor(left, right)),
    c(mv_lda(x, g), up_to(1e8, MASS::lda(x, g)))
  ),
  call_group(
    kind == "factors" | (n * p < 1e8 & kind != "ill-conditioned"),
    c(mv_kmeans(x, 4, nstart = 1), up_to(1e8, kmeans(x, 4, 100)))
  ),
  call_group(
    n <= 2e4 & form == "matrix" & kind != "ill-conditioned" & (n * p < 1e6 | kind == "factors"),
    c(
      mv_hclust(x, "ward"), up_to(1e4, hclust(dist(x), "ward.D2")),
      up_to(1e5, fastcluster::hclust.vector(x, "ward"))
    ),
    c(mv_hclust(x, "single"), up_to(1e4, hclust(dist(x), "single")), quitefastmst::mst_euclid(x)),
    c(mv_hclust(x), up_to(1e4, hclust(dist(x))))
  ),
  call_group(
    kind == "factors" & (n * p < 1e8 | form == "matrix"),
    c(mv_cor(x), cor(x), Rfast::cora(x)),
    c(mv_fa(x, 1, scores = "regression", nstart = 1), factanal(x, 1, scores = "regression")),
    c(predict(pca, x), predict(their_pca, x)),
    c(predict(lda, x), predict(their_lda, x)),
    c(predict(fa, x)), c(predict(km, x)), c(predict(cca, x)),
    c(mv_moments(x), cov.wt(x))
  ),
  call_group(
    kind %in% c("factors", "repeated") & n * p < 1e7,
    c(mv_cor(x, method = "spearman"), cor(x, method = "spearman")),
    c(mv_describe(x), psych::describe(x)),
    c(mv_adequacy(x), psych::KMO(x))
  ),
  call_group(
    form == "frame" & n * p < 1e8,
    c(mv_pca(~., x), prcomp(~., x)),
    c(mv_lda(g ~ ., x), MASS::lda(g ~ ., x)),
    c(mv_fa(~., 1, x, nstart = 1), factanal(~., 1, x)),
    c(mv_cca(sides, x)), c(mv_cor(~., data = x)), c(mv_kmeans(~., 4, nstart = 1, data = x)),
    c(
      mv_retain(x),
      up_to(1e4, silently(psych::fa.parallel(x, fa = "pc", n.iter = 100, plot = FALSE)))
    ),
    c(mv_choose_k(x)), c(mv_outliers(pca)), c(mv_importance(pca)),
    c(mv_rotate(loadings, nstart = 1), varimax(loadings)),
    c(summary(pca), summary(their_pca)),
    c(summary(fa)), c(summary(cca)), c(summary(lda)), c(summary(km)),
    c(generics::tidy(pca), up_to(1e7, generics::tidy(their_pca))),
    c(generics::augment(pca, x), generics::augment(their_pca, x)),
    c(generics::tidy(fa), generics::tidy(their_fa)),
    c(generics::augment(fa, x), generics::augment(their_fa, x)),
    c(generics::tidy(km), generics::tidy(their_km)),
    c(generics::augment(km, x), generics::augment(their_km, x)),
    c(generics::augment(lda, x)), c(generics::augment(cca, x))
  ),
  call_group(
    form == "frame" & p > 2 & n * p < 1e8,
    c(
      drawn(mv_plot_scores(pca)),
      up_to(2.9e6, drawn(factoextra::fviz_pca_ind(their_pca, geom = "point")))
    ),
    c(
      drawn(mv_plot_biplot(pca)),
      up_to(2.9e6, drawn(factoextra::fviz_pca_biplot(their_pca, geom.ind = "point", repel = TRUE)))
    ),
    c(drawn(mv_plot_scree(pca)), drawn(factoextra::fviz_eig(their_pca))),
    c(drawn(mv_plot_variables(pca)), drawn(factoextra::fviz_pca_var(their_pca, repel = TRUE))),
    c(drawn(mv_plot_importance(pca)), drawn(factoextra::fviz_contrib(their_pca, "var"))),
    c(drawn(mv_plot_loadings(pca))), c(drawn(mv_plot_outliers(pca))),
    c(drawn(mv_plot_cor(x)), drawn(corrplot::corrplot(cor(x), order = "hclust")[0])),
    c(
      drawn(mv_plot_pairs(x)),
      up_to(2.9e6, drawn(GGally::ggpairs(x[seq_len(min(ncol(x), 6))], progress = FALSE)))
    )
  ),
  call_group(
    form == "frame" & p > 2 & n <= 2e4,
    c(confint(pca, data = x)), c(mv_report(x, tempfile(fileext = ".html"))),
    c(drawn(mv_plot_scores(pca, 1:3))),
    c(plotly::plotly_build(mv_plot_scores(pca, 1:3, interactive = TRUE))),
    c(drawn(mv_plot_heatmap(x)), up_to(1e4, drawn(pheatmap::pheatmap(x, scale = "column")))),
    c(drawn(mv_plot_dendrogram(tree, k = 3)), up_to(1e4, drawn(factoextra::fviz_dend(tree, 3))))
  )
)
