peer_data <- function(name) {
  skip_if_not_installed("FactoMineR")
  get(utils::data(list = name, package = "FactoMineR", envir = environment()))
}

credit <- na.omit(mv_example("credit"))

# The definition, on the dense matrix of indicators.
dense_famd <- function(data, weights = rep(1, nrow(data))) {
  w <- weights / sum(weights)
  z <- do.call(cbind, lapply(data, function(column) {
    x <- if (is.numeric(column)) cbind(column) else outer(column, unique(column), "==") + 0
    means <- colSums(w * x)
    x <- sweep(x, 2, means)
    sweep(x, 2, sqrt(if (is.numeric(column)) colSums(w * x^2) else means), "/")
  }))
  found <- svd(sqrt(w) * z)
  list(sdev = found$d, x = z %*% found$v, row_squares = rowSums(z^2))
}

test_that("FAMD agrees with FactoMineR", {
  for (data in list(peer_data("wine"), credit, mv_example("ames_homes"))) {
    weights <- if (nrow(data) < 100) rep_len(1:3, nrow(data))
    peer <- FactoMineR::FAMD(data, row.w = weights, graph = FALSE)
    fit <- quietly(mv_famd(data, counts = weights))
    expect_near(fit$sdev[1:5]^2, peer$eig[, 1], 1e-8)
    expect_near(100 * variance_share(fit)[1:5], peer$eig[, 2], 1e-8)
    rows <- summary(fit)$rows
    expect_columns(rows$coord, peer$ind$coord, 1e-8)
    expect_columns(fit$categories$coord, peer$quali.var$coord, 1e-8)
    for (figure in c("cos2", "contrib")) {
      expect_near(rows[[figure]], peer$ind[[figure]], 1e-8)
      expect_near(fit$categories[[figure]], peer$quali.var[[figure]], 1e-8)
    }
    for (figure in c("coord", "cos2", "contrib")) {
      expect_near(fit$variables[[figure]][rownames(peer$var$coord), ], peer$var[[figure]], 1e-8)
    }
    if (is.null(weights)) expect_columns(fit$categories$v.test, peer$quali.var$v.test, 1e-8)
  }
})

test_that("MCA agrees with FactoMineR, with supplementary columns", {
  tea <- peer_data("tea")
  peer <- FactoMineR::MCA(tea, quanti.sup = 19, quali.sup = 20:36, graph = FALSE)
  fit <- quietly(mv_mca(tea, supplementary = names(tea)[19:36]))
  expect_near(fit$sdev^2, peer$eig[, 1], 1e-8)
  rows <- summary(fit)$rows
  for (figure in c("coord", "cos2", "contrib")) {
    expect_columns(rows[[figure]], peer$ind[[figure]], 1e-8)
    expect_columns(fit$categories[[figure]], peer$var[[figure]], 1e-8)
  }
  expect_columns(fit$categories$v.test, peer$var$v.test, 1e-8)
  expect_near(fit$variables$coord, peer$var$eta2, 1e-8)
  expect_columns(fit$supplementary$categories, peer$quali.sup$coord, 1e-8)
  expect_columns(fit$supplementary$v.test, peer$quali.sup$v.test, 1e-8)
  expect_columns(fit$supplementary$variables, peer$quanti.sup$coord, 1e-8)

  # The peer too gives gaps a level, and puts it first.
  answers <- peer_data("poison")[5:15]
  answers[3:9, 2] <- NA
  expect_columns(
    quietly(mv_mca(answers))$x, FactoMineR::MCA(answers, graph = FALSE)$ind$coord, 1e-8
  )
})

test_that("the adjusted shares of two variables are those of their table", {
  people <- as.data.frame(margin.table(HairEyeColor, 1:2))
  inertias <- mv_ca(margin.table(HairEyeColor, 1:2))$sdev^2
  expect_near(mv_mca(people, counts = "Freq")$adjusted, c(inertias / sum(inertias), 0, 0, 0))
})

test_that("the fit is the SVD of the indicators, for any kind of column and of weight", {
  withr::local_seed(1)
  for (n in c(9, 60, 20001)) {
    data <- data.frame(
      a = rnorm(n) + 1e6, text = sample(c("x", "y y", "z"), n, TRUE), flag = seq_len(n) %% 3 == 0,
      whole = rpois(n, 4), tier = ordered(rep_len(1:4, n), 0:5)
    )
    weights <- runif(n)
    fit <- quietly(mv_famd(data, 3, weights = weights))
    truth <- dense_famd(data, weights)
    expect_near(fit$sdev, truth$sdev[seq_along(fit$sdev)], 1e-7)
    expect_columns(fit$x, truth$x[, 1:3], 1e-7)
    expect_near(fit$row_squares, truth$row_squares, 1e-7)
    expect_near(predict(fit, data[n:1, 5:1]), fit$x[n:1, ])
  }
  expect_near(mv_famd(USArrests)$sdev, prcomp(USArrests, scale. = TRUE)$sdev)
})

test_that("counts, subsets and formulas give the fit of the rows that they stand for", {
  cells <- as.data.frame(Titanic)
  people <- cells[rep(1:32, cells$Freq), 1:4]
  expect_equal(mv_mca(cells, counts = Freq)$categories, mv_mca(people)$categories)
  adults <- mv_mca(people, subset = Age == "Adult")
  expect_equal(adults$sdev, mv_mca(people[people$Age == "Adult", -3])$sdev)
  cars <- mv_famd(~ log(hp) + factor(cyl) + am, mtcars, categories = "am")
  plain <- with(mtcars, data.frame(log(hp), factor(cyl), am == 1))
  expect_near(cars$x, mv_famd(plain)$x)
  expect_near(predict(cars, mtcars[3:4, ]), cars$x[3:4, ])
})

test_that("a missing category is a level, or drops its row", {
  data <- data.frame(iris[c(1, 3)], kind = replace(as.character(iris$Species), 1:9, c(NA, "", " ")))
  spelled <- replace(data, "kind", list(replace(data$kind, 1:9, "unknown")))
  expect_near(mv_famd(data)$x, mv_famd(spelled)$x)
  expect_near(mv_famd(data, na.action = na.omit)$x, mv_famd(data[-(1:9), ])$x)
  expect_equal(sum(is.na(mv_famd(data, na.action = na.exclude)$x[, 1])), 9)
  expect_fault(mv_famd(data, na.action = na.fail), "missing", "`kind` has 9")
  expect_fault(mv_famd(replace(data, cbind(20, 1), NA)), "missing", "Sepal.Length")
  expect_identical(
    unname(is.na(predict(mv_famd(data[-(1:9), ]), data[9:10, ])[, 1])), c(TRUE, FALSE)
  )
  two <- data.frame(a = c(NA, "x", "x", "y", "y"), b = c(NA, "u", "v", "v", "v"))
  expect_message(expect_equal(mv_mca(two)$n.obs, 4), "1 empty row")
})

test_that("rare levels are named, and can be pooled", {
  data <- credit[c("Home", "Job", "Marital")]
  expect_message(mv_mca(data), "Home: ignore", class = "loadstone_message_rare_levels")
  pooled <- expect_silent(mv_mca(data, pool = 0.02))
  # `ignore` alone is under 2%, so the next rarest joins it.
  levels(data$Home)[levels(data$Home) %in% c("ignore", "priv")] <- "rest"
  levels(data$Marital)[levels(data$Marital) %in% c("divorced", "widow")] <- "rest"
  expect_near(pooled$x, mv_mca(data)$x)
  expect_near(predict(pooled, credit), pooled$x)
  expect_identical(pooled_levels(c(a = 0.98, b = 0.01 - 1e-17, c = 0.01), 0.01), logical(3))
  expect_message(mv_mca(data.frame(iris[5], rare = 1:150 == 1), pool = 0.02), "without effect")
})

test_that("identifiers, unseen levels and doubtful columns are named", {
  data <- data.frame(iris, id = paste0("plant", 1:150))
  expect_message(fit <- mv_famd(data), "nearly unique: `id`")
  expect_near(fit$x, mv_famd(iris)$x)
  expect_fault(predict(fit, replace(iris[1:2, ], 5, c("setosa", "rose"))), "columns", "`rose`")
  expect_fault(predict(fit, iris[1:4]), "columns", "`Species`")
  codes <- data.frame(zip = paste0("z", rep(1:6000, 3)), kind = gl(2, 9000))
  expect_fault(mv_mca(codes), "limit", "`zip` has 6,000")
  coded <- list2DF(lapply(mtcars[8:11], as.character))
  expect_near(mv_mca(coded)$x, mv_mca(mtcars[8:11], categories = names(coded))$x)
  flagged <- mv_famd(data.frame(mtcars[1:2], am = mtcars$am == 1))
  expect_near(predict(flagged, mtcars), flagged$x)
  expect_fault(quietly(mv_ca(as.data.frame(margin.table(Titanic, 1:2)))), "constant", "`counts`")
  expect_fault(mv_mca(mtcars), "no_categories", "`categories`")
  expect_message(mv_mca(iris), "being numbers")
  typed <- data.frame(iris[1], kind = rep(c("Yes", "yes ", "no"), 50))
  expect_message(mv_famd(typed), "case or spaces")
  expect_message(mv_pca(iris), "mv_famd")
  for (use in list(mv_rotate, confint, mv_pca, mv_plot_cor)) expect_fault(use(fit), "argument")
})

test_that("a fit goes where a PCA goes", {
  local_null_device()
  withr::local_seed(1)
  penguins <- na.omit(mv_example("penguins"))
  fit <- mv_famd(penguins, 3, supplementary = "species")
  groups <- mv_kmeans(fit, 4)
  expect_identical(predict(groups, penguins), groups$cluster)
  expect_near(mv_hclust(fit, "ward")$height, hclust(dist(fit$x), "ward.D2")$height)
  expect_gt(mean(predict(mv_lda(fit, "species"), penguins)$class == penguins$species), 0.9)
  expect_near(mean(mv_outliers(fit, level = 0.9)$kind %in% c("extreme", "both")), 0.1, 0.005)
  expect_identical(mv_importance(fit, 1)$variable[1], "flipper_length_mm")
  sorted <- order(penguins$body_mass_g)
  expect_near(generics::augment(fit, penguins[sorted, ])$.fittedPC1, fit$x[sorted, 1])
  expect_near(expect_silent(generics::tidy(fit))$value, t(fit$x))
  levels <- generics::tidy(fit, "categories")
  expect_near(
    levels$coordinate[levels$level == "Dream"], colMeans(fit$x[penguins$island == "Dream", ])
  )
  answers <- mv_mca(credit[c("Home", "Job", "Status")], supplementary = "Status", pool = 0.02)
  for (each in list(fit, answers, mv_ca(~ Home + Job, credit))) {
    for (draw in list(mv_plot_biplot, mv_plot_variables)) {
      plot <- draw(each)
      print(plot)
      names <- unlist(lapply(plot$layers, function(layer) layer$data[["text"]]))
      expect_true(all(each$categories$level %in% sub(".*: ", "", names)))
    }
    expect_near(mv_plot_scores(each)$data$x, each$x[, 1])
    expect_equal(mv_plot_scree(each)$data$value[1], each$sdev[1]^2)
    expect_match(printed(summary(each)), "PC1 high")
  }
  expect_near(mv_plot_variables(fit, squared = TRUE)$data$y, fit$variables$coord[, 2])
})

test_that("parallel analysis finds planted dimensions, and none in noise", {
  withr::local_seed(1)
  noise <- function(n) {
    data.frame(
      replicate(4, sample(letters[1:4], n, TRUE, c(20, 10, 4, 1))),
      size = rlnorm(n)
    )
  }
  kept <- replicate(100, mv_retain(quietly(mv_famd(noise(100))), draws = 40)$recommended)
  expect_lte(sum(kept > 0), 11)
  planted <- as.data.frame(planted(500, 6, 1) * 3 > 0)
  expect_identical(mv_retain(mv_mca(planted))$recommended, 1L)
  expect_identical(mv_retain(mv_ca(margin.table(HairEyeColor, 1:2)))$recommended, 2L)
})

test_that("CA gives the printed figures for smoking", {
  # Greenacre's staff groups by smoking habit.
  smoke <- matrix(c(4, 2, 3, 2, 4, 3, 7, 4, 25, 10, 12, 4, 18, 24, 33, 13, 10, 6, 7, 2), 5, 4, TRUE)
  fit <- mv_ca(smoke)
  expect_near(fit$sdev^2, c(0.074759, 0.010017, 0.000414), 5e-7)
  expect_columns(fit$x[, 1, drop = FALSE], cbind(c(-66, 259, -381, 233, -201) / 1000), 5e-4)
  expect_columns(fit$categories$coord[, 1, drop = FALSE], cbind(c(-393, 99, 196, 294) / 1000), 5e-4)
  expect_near(fit$test$statistic, 16.442, 5e-4)
  expect_near(predict(fit, 2 * smoke), fit$x)
  expect_near(mv_ca(t(smoke))$sdev, fit$sdev)
  expect_near(quietly(mv_ca(cbind(rbind(0, smoke), 0)))$x[-1, ], fit$x)
  expect_fault(mv_ca(addmargins(smoke)), "total_row", "row and column")
  expect_fault(mv_ca(smoke - 3), "negative", "`V2`")
})

test_that("CA agrees with FactoMineR and chisq.test(), from a table or two columns", {
  children <- peer_data("children")
  peer <- FactoMineR::CA(children, row.sup = 15:18, col.sup = 6:8, graph = FALSE)
  fit <- mv_ca(children[1:14, ], supplementary = names(children)[6:8])
  expect_near(fit$sdev^2, peer$eig[, 1], 1e-8)
  for (figure in c("coord", "cos2", "contrib")) {
    expect_columns(summary(fit)$rows[[figure]], peer$row[[figure]], 1e-8)
    expect_columns(fit$categories[[figure]], peer$col[[figure]], 1e-8)
  }
  expect_columns(fit$supplementary$categories, peer$col.sup$coord, 1e-8)
  expect_columns(predict(fit, children[15:18, ]), peer$row.sup$coord, 1e-8)

  table <- table(credit$Job, credit$Status)
  for (fit in list(mv_ca(table), mv_ca(credit$Job, credit$Status), mv_ca(~ Job + Status, credit))) {
    expect_equal(fit$test[-3], chisq.test(table)[1:3], ignore_attr = TRUE)
    expect_identical(rownames(fit$x), levels(credit$Job))
  }
  expect_null(mv_ca(~ Job + Status, credit, weights = Age)$test)
})

test_that("the test keeps its size on sparse tables", {
  withr::local_seed(1)
  tables <- r2dtable(2000, c(60, 20, 8, 4, 2, 2, 2, 1, 1), c(70, 15, 6, 3, 3, 2, 1))
  tests <- lapply(tables, function(cells) {
    expected <- outer(rowSums(cells), colSums(cells)) / 100
    independence_test(cells, sum((cells - expected)^2 / expected) / 100)
  })
  field <- function(name) vapply(tests, `[[`, 0, name)
  expect_gt(mean(field("statistic") > qchisq(0.95, 48)), 0.1)
  expect_near(mean(field("p.value") < 0.05), 0.05, 0.025)
})
