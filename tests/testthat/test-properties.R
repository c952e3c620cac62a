# What must hold for every method, whatever the input.

# Each gives numbers that do not depend on the order of rows or columns, or on shifts.
invariants <- list(
  pca = function(x, g) mv_pca(x, scale. = TRUE)$sdev,
  truncated = function(x, g) mv_pca(x, scale. = TRUE, rank. = 1, truncate = TRUE)$sdev,
  ml = function(x, g) sort(unname(mv_fa(x, 1)$uniquenesses)),
  minres = function(x, g) sort(unname(mv_fa(x, 1, method = "minres")$uniquenesses)),
  cca = function(x, g) {
    mv_cca(x[, colnames(x) == "v1", drop = FALSE], x[, colnames(x) != "v1", drop = FALSE])$cor
  },
  spearman = function(x, g) sort(mv_cor(x, method = "spearman")),
  em = function(x, g) sort(mv_cor(x, use = "em")),
  moments = function(x, g) sort(mv_cor(mv_moments(x))),
  describe = function(x, g) sort(mv_describe(x)$skew),
  adequacy = function(x, g) mv_adequacy(x)$kmo,
  lda = function(x, g) mv_lda(x, g)$svd,
  qda = function(x, g) diff(mv_qda(x, g > 1)$ldet),
  pls = function(x, g) mv_pls(x, y = g, scale. = TRUE, segments = g)$cv$rmse,
  alpha = function(x, g) mv_reliability(x)$scales$std_alpha,
  ward = function(x, g) mv_hclust(x, "ward")$height,
  single = function(x, g) mv_hclust(x, "single")$height,
  average = function(x, g) mv_hclust(x, "average")$height,
  kmeans = function(x, g) mv_kmeans(x, 2, nstart = 30)$tot.withinss
)
needs_units <- c("ward", "single", "average", "kmeans")

test_that("order, shifts and units change nothing, on either side of each block and vector width", {
  withr::local_seed(1)
  rows <- c(15, 31, 33, 101, 127, 129, 191, 193, 201, 255, 257, 383, 385, 511, 513, 1023, 1025)
  for (case in seq_along(rows)) {
    n <- rows[case]
    p <- c(3, 4, 5, 7, 8, 9)[case %% 6 + 1]
    groups <- rep_len(1:3, n)
    x <- planted(n, p, 1, case) + 6 * (groups == 1)
    order <- sample(n)
    moved <- x[order, sample(p)] + rep(rnorm(p, sd = 1e3), each = n)
    for (name in names(invariants)) {
      units <- if (name %in% needs_units) 1 else rep(10^runif(p, -60, 60), each = n)
      ours <- quietly(invariants[[name]](moved * units, groups[order]))
      expect_equal(
        ours, quietly(invariants[[name]](x, groups)),
        tolerance = 1e-7, info = paste(name, n, p)
      )
    }
  }
})

test_that("repeating every row changes no correlation, and no input is changed in place", {
  x <- planted(40, 4)
  copy <- x + 0
  for (name in c("pca", "ml", "minres", "cca", "spearman", "em", "adequacy")) {
    expect_equal(
      quietly(invariants[[name]](rbind(x, x))), quietly(invariants[[name]](x)),
      tolerance = 1e-7
    )
  }
  for (method in invariants) quietly(method(x, rep(1:2, 20)))
  mv_rotate(x)
  expect_identical(x, copy)
  x[3] <- copy[3] <- NA
  mv_pca(x, rank. = 1, use = "impute")
  expect_identical(x, copy)
})

# A result, or an error of our own class.
outcome <- function(code) {
  tryCatch(
    if (is.null(quietly(code))) "NULL",
    loadstone_error = function(e) NULL,
    error = conditionMessage, warning = conditionMessage
  )
}

test_that("no rows, no columns, one or two give a result or a classed error", {
  for (n in 0:3) {
    for (p in 0:3) {
      x <- planted(4, 4)[seq_len(n), seq_len(p), drop = FALSE]
      for (form in list(x, as.data.frame(x), 0 * x)) {
        found <- unlist(lapply(invariants, function(method) outcome(method(form, rep_len(1:2, n)))))
        expect_null(found, info = paste(n, p))
      }
    }
  }
})

wrong <- list(
  junk = "junk", blank = "", negative = -1, na = NA, huge = 1e10, two = c(2.5, 7),
  list = list(1, "a"), none = character(), fun = sum
)
# Those that are right after all, as "argument=value".
sound_values <- c(
  outer(c("center", "xcenter", "ycenter", "h"), c("negative", "huge"), paste, sep = "="),
  "scale.=huge", "scale.=two", "xcenter=two", "ycenter=two", "ridge=huge", "ridge=two", "n.obs=na",
  "n.obs=huge", "subset=negative", "subset=two", "supplementary=none", "subset=none",
  "rotation=fun", "method=fun", "x=two", "x=negative", "x=na", "x=huge", "source=two",
  "costs=two", "side=none",
  paste0("scores=", c("negative", "na", "huge", "two"))
)

test_that("every argument refuses a wrong type, length or range with a classed error", {
  x <- mtcars[1:16, c(1, 3:7)]
  pca <- mv_pca(x, scale. = TRUE)
  calls <- list(
    mv_pca.default = list(x = x), mv_fa = list(x = x, factors = 1),
    mv_rotate = list(x = pca, k = 2),
    mv_cca.default = list(x = x[1:2], y = x[3:4]), mv_cor = list(x = x), mv_describe = list(x = x),
    mv_hclust = list(x = x), mv_kmeans = list(x = x, centers = 2),
    mv_retain = list(x = x, draws = 3),
    mv_lda.default = list(x = x, grouping = gl(2, 8)), mv_adequacy = list(x = x),
    mv_choose_k = list(x = x, k = 2), mv_moments = list(source = x),
    mv_importance = list(fit = pca),
    mv_outliers = list(fit = pca), mv_example = list(), mv_famd = list(x = iris),
    mv_mca = list(x = esoph[1:3]), mv_ca = list(x = x),
    mv_profile = list(groups = gl(2, 8), data = x),
    mv_cut = list(tree = mv_hclust(x), k = 2, data = x), residuals.mv_pca = list(object = pca),
    mv_plot_silhouette = list(fit = mv_kmeans(x, 2), data = x),
    summary.mv_kmeans = list(object = mv_kmeans(x, 2), data = x, draws = 2),
    confint.mv_pca = list(object = pca, draws = 10),
    predict.mv_pca = list(object = pca), fitted.mv_pca = list(object = pca),
    predict.mv_fa = list(object = mv_rotate(pca, k = 2)),
    predict.mv_lda = list(object = mv_lda(x, gl(2, 8))),
    mv_qda.default = list(x = x[2:3], grouping = gl(2, 8)),
    mv_pls = list(formula = mpg ~ ., data = x),
    predict.mv_regression = list(object = mv_pcr(mpg ~ ., x)), mv_reliability = list(x = x[1:3]),
    mv_congruence = list(x = pca, y = pca), mv_plot_validation = list(fit = mv_pcr(mpg ~ ., x)),
    mv_plot_scree = list(fit = pca), mv_plot_scores = list(fit = pca),
    mv_plot_variables = list(fit = pca),
    mv_plot_biplot = list(fit = pca), mv_plot_loadings = list(fit = pca), mv_plot_cor = list(x = x),
    mv_plot_pairs = list(x = x[1:2]), mv_plot_importance = list(fit = pca),
    mv_plot_heatmap = list(x = x),
    mv_plot_outliers = list(fit = pca), mv_plot_dendrogram = list(tree = mv_hclust(x))
  )
  withr::local_seed(1)
  for (name in names(calls)) {
    arguments <- c(setdiff(names(formals(get(name))), "..."), "unheard_of")
    cases <- expand.grid(argument = arguments, value = names(wrong), stringsAsFactors = FALSE)
    found <- unlist(Map(function(argument, value) {
      call <- replace(calls[[name]], argument, wrong[value])
      tryCatch(
        if (!is.null(quietly(do.call(name, call)))) "accepted",
        loadstone_error = function(e) "refused", error = conditionMessage,
        warning = conditionMessage
      )
    }, cases$argument, cases$value))
    tried <- paste0(cases$argument, "=", cases$value)
    expected <- found == "refused" | (found == "accepted" & tried %in% sound_values)
    expect_identical(paste(name, tried, found)[!expected], character())
  }
})
