# Every function on every kind of input, against the plain matrix's answer.

x <- round(planted(120, 6, seed = 3), 3)
group <- rep(c("a", "b", "c"), 40)
x[group == "a", 1:2] <- x[group == "a", 1:2] + 3
frame <- data.frame(x, group)
counts <- rep_len(c(1, 3, 2), 120)
columns <- ~ v1 + v2 + v3 + v4 + v5 + v6

seeded <- function(code) withr::with_seed(1, code)

# `call` takes the data and any options; `kinds` is what it takes besides rows.
from_moments <- c("covariance", "fit", "moments")
methods <- list(
  pca = list(kinds = from_moments, call = function(...) mv_pca(..., scale. = TRUE)$sdev),
  fa = list(kinds = from_moments, call = function(...) mv_fa(..., factors = 1)$uniquenesses),
  cor = list(kinds = from_moments, call = function(...) mv_cor(...)),
  adequacy = list(kinds = from_moments, call = function(...) mv_adequacy(...)$kmo_by_variable),
  retain = list(kinds = from_moments, call = function(...) {
    mv_retain(..., draws = 2)$eigenvalues$map
  }),
  plot_cor = list(kinds = from_moments, call = function(...) mv_plot_cor(...)$data$correlation),
  moments = list(kinds = "moments", call = function(...) mv_pca(mv_moments(...))$sdev),
  kmeans = list(kinds = "scores", call = function(...) {
    seeded(mv_kmeans(..., centers = 3))$withinss
  }),
  hclust = list(
    kinds = c("scores", "distances"),
    call = function(...) utils::tail(mv_hclust(..., method = "ward")$height, 20)
  ),
  choose_k = list(
    kinds = c("scores", "distances"),
    call = function(...) unlist(mv_choose_k(..., k = 2:4, method = "ward")$table)
  ),
  describe = list(call = function(...) mv_describe(...)$skew, options = c("subset", "na.action")),
  heatmap = list(call = function(...) mv_plot_heatmap(...)$data$value, options = "subset"),
  pairs = list(call = function(...) mv_plot_pairs(...)$data$x, options = "subset")
)

inputs <- list(
  rows = list(
    frame = list(frame), before = list(columns, frame), after = list(frame, columns),
    named = list(columns, data = frame), dot = list(~., x), list = list(columns, as.list(frame)),
    dense = if (requireNamespace("Matrix", quietly = TRUE)) list(Matrix::Matrix(x, sparse = FALSE))
  ),
  covariance = list(
    matrix = list(cov(x)), frame = list(as.data.frame(cor(x))), list = list(cov.wt(x)),
    triangle = list(data.frame(name = colnames(x), replace(cor(x), upper.tri(diag(6)), NA))),
    formula = list(columns, cov(cbind(x, extra = x[, 1]^2)))
  ),
  fit = list(pca = list(mv_pca(x, scale. = TRUE)), factors = list(mv_fa(x, 1))),
  moments = list(
    plain = list(mv_moments(x)), chunks = list(split(frame, 1:4)),
    formula = list(mv_moments(cbind(x, extra = x[, 1]^2)), columns),
    dot = list(~ . - extra, split(cbind(frame, extra = NA_real_), 1:4))
  ),
  scores = list(pca = list(mv_pca(x)), prcomp = list(prcomp(x)), formula = list(~., mv_pca(x))),
  distances = list(
    dist = list(dist(x)), matrix = list(as.matrix(dist(x))),
    frame = list(as.data.frame(as.matrix(dist(x))))
  )
)

expect_forms <- function(name, kind, truth) {
  method <- methods[[name]]
  forms <- names(Filter(length, inputs[[kind]]))
  for (form in setdiff(forms, if (name == "moments" && kind == "rows") "list")) {
    run <- function() quietly(do.call(method$call, inputs[[kind]][[form]]))
    if (kind %in% c("rows", method$kinds)) {
      expect_equal(unname(run()), truth, tolerance = 1e-6, info = paste(name, kind, form))
    } else {
      expect_error(run(), class = "loadstone_error_argument", info = paste(name, kind, form))
    }
  }
}

test_that("each kind of input gives the matrix's answer, or is refused", {
  for (name in names(methods)) {
    method <- methods[[name]]
    truth <- unname(quietly(method$call(x)))
    # These three take a PCA as its scores, which are other columns.
    kinds <- setdiff(names(inputs), c(
      if (!"scores" %in% method$kinds) "scores", if (!any(from_moments %in% method$kinds)) "fit"
    ))
    for (kind in kinds) {
      expect_forms(name, kind, truth)
    }
  }
})

test_that("subset, na.action, weights and counts mean the same everywhere", {
  gappy <- cbind(frame, w = counts)
  gappy$v2[c(4, 77)] <- NA
  for (name in names(methods)) {
    call <- function(...) unname(quietly(methods[[name]]$call(...)))
    options <- methods[[name]]$options %||% c("subset", "na.action", "weights")
    forms <- list(function(data, ...) call(data, ...), function(data, ...) call(data, ~., ...))
    if ("moments" %in% methods[[name]]$kinds) {
      forms <- c(forms, function(data, ...) call(split(data, 1:2), ...))
    }
    for (form in forms) {
      expect_equal(
        form(frame, subset = v1 > -1 & group != "b"), call(x[x[, 1] > -1 & group != "b", ])
      )
      if ("na.action" %in% options) {
        expect_equal(form(gappy[1:7], na.action = na.omit), call(x[-c(4, 77), ]), info = name)
      }
      if ("weights" %in% options) {
        repeated <- call(x[rep(1:120, counts), ])
        expect_equal(
          form(cbind(frame, w = counts), counts = w), repeated, tolerance = 1e-6, info = name
        )
        expect_equal(form(cbind(frame, w = counts), counts = "w"), repeated, tolerance = 1e-6)
      }
    }
  }
  for (method in methods[c("hclust", "choose_k")]) {
    expect_equal(method$call(dist(x), subset = 100:21), method$call(x[100:21, ]))
  }
  relative <- cbind(frame, w = counts / 7 + (1:120 > 60))
  expect_equal(
    quietly(mv_fa(split(relative, 1:3), 2, weights = w)$loadings),
    quietly(mv_fa(relative, 2, weights = w)$loadings)
  )
})

test_that("cor and use mean the same everywhere", {
  gappy <- replace(x, c(5, 140, 300), NA)
  for (kind in c("pearson", "spearman", "kendall")) {
    r <- cor(gappy, method = kind, use = "pairwise")
    for (method in methods[c("pca", "fa", "adequacy", "retain", "plot_cor")]) {
      expect_equal(
        method$call(gappy, cor = kind, use = "pairwise"), method$call(r), tolerance = 1e-6
      )
    }
    expect_equal(
      mv_cca(gappy[, 1:2], gappy[, 3:6], cor = kind, use = "pairwise")$cor,
      mv_cca(r, y = c("v1", "v2"))$cor
    )
  }
})

test_that("canonical correlation takes every kind of input", {
  left <- c("v1", "v2")
  right <- paste0("v", 3:6)
  both <- v3 + v4 + v5 + v6 ~ v1 + v2
  truth <- cancor(x[, left], x[, right])
  fits <- quietly(list(
    mv_cca(frame[left], frame[right]), mv_cca(both, frame), mv_cca(frame, both),
    mv_cca(frame, x = left, y = right), mv_cca(x, left, right), mv_cca(frame, y = right),
    mv_cca(x = left, y = right, data = frame), mv_cca(mv_moments(x), x = left),
    mv_cca(split(frame, 1:3), . ~ v1 + v2), mv_cca(both, covmat = cov.wt(x)),
    mv_cca(x = left, y = right, covmat = cov(x), n.obs = 120),
    mv_cca(left, right, covmat = cov(x), n.obs = 120)
  ))
  for (fit in fits) {
    expect_equal(fit$cor, truth$cor)
    expect_columns(fit$xcoef, truth$xcoef)
    expect_equal(summary(fit)$tests, summary(fits[[1]])$tests)
  }
  published <- mv_cca(cor(x), x = left, y = right)
  expect_equal(coef(published), coef(mv_cca(scale(x[, left]), scale(x[, right]))))
  expect_null(summary(published)$tests)
  expect_fault(predict(published, frame), "no_center")
  on_scores <- mv_cca(mv_pca(x[, left]), mv_pca(x[, right]))
  expect_equal(on_scores$cor, truth$cor)
  expect_equal(predict(on_scores, frame), predict(on_scores))
  expect_fault(mv_cca(cor(x), x = left, y = c("v2", "v3")), "argument", "In both: `v2`")
})

test_that("a discriminant rule takes every kind of input", {
  truth <- mv_lda(x, group)
  pca <- quietly(mv_pca(frame))
  fits <- quietly(list(
    mv_lda(frame, "group"), mv_lda(group ~ ., frame), mv_lda(frame, group ~ .),
    mv_lda(pca, "group"),
    mv_lda(group ~ ., pca), mv_lda(mv_moments(group ~ ., frame)),
    mv_lda(split(frame, 1:2), "group"),
    mv_lda(group ~ ., split(frame, 1:2))
  ))
  for (fit in fits) {
    expect_equal(predict(fit, frame)$posterior, predict(truth, frame)$posterior, ignore_attr = TRUE)
  }
  expect_equal(
    mv_lda(pca, "group", subset = 21:120, counts = counts)$svd,
    mv_lda(x[rep(21:120, counts[21:120]), ], group[rep(21:120, counts[21:120])])$svd
  )
})

test_that("arguments after a formula and its data keep their places, and the data is read once", {
  reads <- 0
  read <- function() {
    reads <<- reads + 1
    frame
  }
  fit <- read() |> mv_fa(columns, 2, rotation = "none") |> quietly()
  expect_identical(reads, 1)
  expect_equal(fit$loadings, quietly(mv_fa(x, 2, rotation = "none"))$loadings)
  expect_equal(update(fit, factors = 1)$loadings, mv_fa(x, 1)$loadings)
  expect_equal(mv_hclust(columns, frame, "average")$height, hclust(dist(x), "average")$height)
  expect_equal(lapply(list(frame), mv_describe, ~v1)[[1]]$mean, mean(x[, 1]))
  forward <- function(data, weights) mv_pca(columns, data, weights = weights)
  expect_equal(forward(frame, counts)$sdev, mv_pca(x, weights = counts)$sdev)
})

test_that("an option that can't apply is refused", {
  pca <- mv_pca(x)
  expect_fault(mv_kmeans(pca, 3, data = frame), "argument", "`data`")
  expect_fault(mv_kmeans(pca, 3, na.action = "junk"), "argument", "`na.action`")
  expect_fault(mv_pca(cor(x), subset = 1:3), "argument", "`subset`")
  expect_fault(mv_fa(mv_moments(x), 1, cor = "spearman"), "argument", "Pearson")
  expect_fault(mv_cor(split(frame, 1:2), use = "em"), "argument", "`use`")
  expect_fault(mv_cor(split(frame, 1:2), subset = 1:3), "argument", "condition")
  expect_fault(mv_pca(x, use = "pairwise", na.action = na.omit), "argument", "`use")
  expect_fault(mv_fa(covmat = Harman74.cor, factors = 2, n.obs = 10), "argument", "145")
  expect_fault(mv_hclust(dist(x), scale. = TRUE), "argument", "`scale.`")
  expect_fault(mv_hclust(dist(x), na.action = na.omit), "argument", "`na.action`")
  expect_fault(mv_cor(x, covmat = diag(6)), "argument", "not both")
  expect_fault(generics::augment(pca, x, x), "argument", "not both")
  expect_fault(mv_fa(x, 1, method = "pc", nstart = 3), "argument", "starts")
  expect_fault(mv_cor(split(frame, 1:2), subset = v1 > mean(v1)), "argument", "by itself")
  expect_fault(mv_rotate(pca, "varimax", m = 3), "argument", "promax")
})

test_that("an unknown argument is answered with ours", {
  expect_fault(mv_kmeans(x, k = 2), "argument", "use `centers`")
  expect_fault(mv_pca(x, ncp = 2), "argument", "use `rank.`")
  expect_fault(mv_pca(~., frame, scale.unit = TRUE), "argument", "use `scale.`")
  expect_fault(mv_fa(x, nfactors = 2), "argument", "use `factors`")
  expect_fault(mv_fa(x, 2, rotate = "oblimin"), "argument", "use `rotation`")
  expect_fault(mv_hclust(x, wieghts = counts), "argument", "use `weights`")
  expect_fault(generics::tidy(mv_pca(x), type = "eigenvalues"), "argument", "use `matrix`")
})

test_that("a square table is data only when asked", {
  r <- cor(mtcars[1:6])
  expect_equal(mv_pca(r)$sdev^2, eigen(r)$values)
  expect_equal(mv_pca(I(r))$sdev, prcomp(r)$sdev)
  expect_fault(mv_pca(replace(r, 2, -0.58)), "covmat", "`mpg` and `cyl`")
  roads <- read.csv(text = capture.output(write.csv(as.matrix(eurodist))))
  expect_equal(mv_hclust(roads, "average")[1:4], hclust(eurodist, "average")[1:4])
  expect_near(
    mv_choose_k(roads, 2:5, "average")$table$silhouette, c(0.452, 0.483, 0.421, 0.342), 5e-4
  )
  full <- as.matrix(eurodist)
  expect_equal(mv_hclust(full * lower.tri(full))$height, hclust(eurodist)$height)
  expect_fault(mv_hclust(replace(full, 2, 3333)), "argument", "`Barcelona` and `Athens`")
  expect_equal(mv_pca(`diag<-`(r, NA))$sdev^2, eigen(r)$values)
  expect_fault(mv_pca(list(r)), "argument", "correlation")
  expect_equal(mv_pca(mv_pca(mtcars[1:6], scale. = TRUE))$sdev^2, eigen(r)$values)
  expect_fault(mv_choose_k(eurodist), "argument", "linkage")
  expect_fault(mv_cca(x[1:6, 1], r), "argument", "`y`")
  expect_fault(mv_report(r, tempfile()), "argument", "correlation")
})

test_that("ordered factors are items under ordinal correlations", {
  numbers <- na.omit(mv_example("personality")[1:300, 1:10])
  words <- c("never", "rarely", "seldom", "often", "mostly", "always")
  items <- numbers
  items[1:4] <- lapply(numbers[1:4], function(item) ordered(words[item], words))
  for (kind in c("polychoric", "spearman", "kendall")) {
    truth <- mv_fa(numbers, 2, cor = kind, scores = "regression")
    for (fit in list(mv_fa(items, 2, cor = kind), mv_fa(~., items, 2, cor = kind))) {
      expect_equal(fit$loadings, truth$loadings)
      expect_equal(predict(fit, droplevels(items[1:3, ])), truth$scores[1:3, ])
    }
  }
  expect_equal(
    mv_cca(A1 + A2 ~ A3 + C1, items, cor = "spearman")$cor,
    mv_cca(numbers[c("A3", "C1")], numbers[1:2], cor = "spearman")$cor
  )
  expect_equal(mv_cor(items$A1, items$A2, method = "kendall"), cor(numbers[1:2], method = "k")[2])
  expect_message(mv_pca(items, scale. = TRUE), "polychoric")
  expect_fault(mv_pca(items[1:4]), "no_numbers", "polychoric")
  expect_fault(predict(fit, transform(items, A1 = "who knows")), "columns", "who knows")
})

test_that("grouping columns and a formula's other columns are labels", {
  fit <- mv_pca(~ log(mpg) + wt, mtcars, subset = am == 0)
  expect_equal(fit$labels, mtcars[mtcars$am == 0, -6], ignore_attr = "row.names")
  for (package in c("dplyr", "haven")) skip_if_not_installed(package)
  grouped <- dplyr::group_by(mtcars[1:4], cyl)
  for (fit in quietly(list(mv_pca(grouped), mv_pca(~., grouped), mv_pca(mv_moments(grouped))))) {
    expect_equal(fit$sdev, prcomp(mtcars[c(1, 3, 4)])$sdev)
  }
  coded <- haven::labelled(as.integer(iris$Species) * 10, c(S = 10, Ve = 20, Vi = 30))
  expect_identical(mv_lda(iris[1:4], coded)$lev, c("S", "Ve", "Vi"))
  plot <- mv_plot_scores(mv_pca(iris[1:4]), colour = coded)
  expect_identical(levels(plot$data$colour), c("S", "Ve", "Vi"))
})

test_that("a sparse matrix takes a subset", {
  skip_if_not_installed("Matrix")
  sparse <- Matrix::Matrix(x * (x > 0), sparse = TRUE)
  expect_equal(
    mv_pca(sparse, rank. = 2, subset = 11:90)$sdev, prcomp(pmax(x, 0)[11:90, ])$sdev[1:2]
  )
  expect_fault(mv_kmeans(sparse, 2), "argument", "as.matrix")
})
