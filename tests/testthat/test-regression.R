cars <- transform(mtcars, gear = factor(gear))

test_that("ISLR's printed shares come out", {
  skip_if_not_installed("ISLR")
  fit <- mv_pcr(Salary ~ ., data = ISLR::Hitters, scale = TRUE)
  expect_near(fit$explained[, 1:3], rbind(c(38.31, 60.16, 70.84), c(40.63, 41.58, 42.17)), 0.005)
})

test_that("coefficients and held-out errors are those of pls, tall or wide", {
  skip_if_not_installed("pls")
  wide <- as.data.frame(planted(25, 60))
  cases <- list(
    list(mpg ~ ., cars), list(cbind(mpg, qsec) ~ . - hp + log(hp), cars), list(v1 ~ ., wide),
    list(cbind(v1, v2) ~ ., wide)
  )
  fitters <- list(mv_pcr, mv_pls)
  methods <- c("svdpc", "kernelpls")
  for (case in cases) {
    folds <- unname(split(seq_len(nrow(case[[2]])), rep_len(1:5, nrow(case[[2]]))))
    for (i in 1:2) {
      for (scaled in c(TRUE, FALSE)) {
        ours <- quietly(fitters[[i]](case[[1]], 4, case[[2]], scale. = scaled, segments = folds))
        peer <- pls::mvr(
          case[[1]], 4,
          data = case[[2]], scale = scaled, method = methods[i], validation = "CV", segments = folds
        )
        expect_near(coef(ours), drop(coef(peer)) / (peer$scale %||% 1), 1e-8)
        expect_near(fitted(ours, 2), peer$fitted.values[, , 2], 1e-8)
        expect_near(predict(ours, case[[2]][3:1, ]), predict(peer, case[[2]][3:1, ], 4), 1e-8)
        expect_near(ours$held_out_predictions, peer$validation$pred[, , 4], 1e-8)
        errors <- sqrt(t(peer$validation$PRESS) / nrow(case[[2]]))
        expect_near(ours$cv$rmse[ours$cv$ncomp > 0], errors, 1e-8)
      }
    }
  }
})

test_that("all the components give least squares, with weights and counts", {
  model <- mpg ~ wt + hp + gear
  for (fitter in list(mv_pcr, mv_pls)) {
    fit <- fitter(model, 4, cars, scale. = TRUE, weights = qsec, validation = "LOO")
    truth <- lm(model, cars, weights = qsec)
    expect_near(coef(fit, intercept = TRUE), coef(truth))
    expect_near(cars$mpg - fit$held_out_predictions, residuals(truth) / (1 - hatvalues(truth)))
    folds <- rep_len(1:4, 32)
    rows <- rep(1:32, cars$carb)
    counted <- fitter(model, 2, cars, scale. = TRUE, counts = carb, segments = folds)
    repeated <- fitter(model, 2, cars[rows, ], scale. = TRUE, segments = folds[rows])
    expect_equal(counted[c("cv", "explained")], repeated[c("cv", "explained")])
  }
})

test_that("noise predicts nothing, and a planted component is found", {
  withr::local_seed(1)
  for (shape in list(c(300, 20), c(40, 200))) {
    fits <- replicate(20, simplify = FALSE, {
      mv_pls(matrix(rnorm(prod(shape)), shape[1]), y = rnorm(shape[1]), scale. = TRUE)
    })
    expect_gte(mean(vapply(fits, `[[`, 0, "ncomp") == 0), 0.85)
    expect_near(mean(vapply(fits, function(fit) generics::glance(fit)$r.squared, 0)), 0, 0.06)
  }
  none <- Find(function(fit) fit$ncomp == 0, fits)
  expect_match(printed(none), "uses no component")
  expect_near(fitted(none), none$Ymeans)
  x <- planted(500, 12, 2)
  expect_identical(mv_pcr(x, y = rowSums(prcomp(x)$x[, 1:2]) + rnorm(500))$ncomp, 2L)
})

test_that("a column that one fold holds alone, or a dependent one, does no harm", {
  data <- transform(cars[c("mpg", "wt", "hp")], lone = as.numeric(1:32 == 5), twice = 2 * wt)
  fit <- quietly(mv_pls(mpg ~ ., 3, data, scale. = TRUE, validation = "LOO"))
  expect_near(fit$held_out_predictions[5], predict(lm(mpg ~ wt + hp, data[-5, ]), data[5, ]))
  expect_fault(quietly(mv_pls(mpg ~ ., 4, data)), "argument", "at most 3")
  expect_fault(mv_pcr(mpg ~ ., transform(cars, mpg = 1)), "constant", "`mpg`")
  expect_fault(mv_pcr(mpg ~ ., cars, segments = rep(1, 32)), "argument", "folds")
  expect_fault(mv_pcr(cars[1:3]), "argument")
})

test_that("results stay beside their rows, and the plots draw them", {
  local_null_device()
  withr::local_seed(1)
  fit <- mv_pls(Ozone ~ ., airquality, scale. = TRUE, na.action = na.exclude, segments = "Month")
  expect_identical(fit$folds, 5L)
  expect_equal(unname(fitted(fit) + residuals(fit))[1:7], c(41, 36, 12, 18, NA, NA, 23))
  expect_equal(generics::augment(fit, airquality[153:1, ])$.fitted, unname(rev(fitted(fit))))
  expect_equal(plot(fit)$data$y, fit$cv$rmse)
  expect_equal(plot(fit, "predictions")$data$x, c(na.omit(unname(fit$held_out_predictions))))
  expect_setequal(plot(fit, "coefficients")$data$x, generics::tidy(fit)$standardised[-1])
  expect_near(print(mv_plot_scores(fit))$data$x, c(na.omit(fit$scores[, 1])))
})

test_that("folds, responses and new rows may come as they do for pls", {
  truth <- mv_pls(mpg ~ wt + qsec, cars, segments = cars$cyl)$cv
  expect_equal(mv_pls(mpg ~ wt + qsec, cars, segments = split(1:32, cars$cyl))$cv, truth)
  expect_equal(mv_pls(mpg ~ wt + qsec, cars, segments = cyl)$cv, truth)
  spectra <- data.frame(y = cars$mpg, m = I(planted(32, 40)))
  fit <- mv_pls(y ~ m, 2, spectra)
  expect_equal(predict(fit, unclass(spectra$m)), predict(fit, spectra))
  expect_match(gsub("\n", " ", printed(fit)), "More were not tried.*`coef\\(\\)`")
  expect_fault(mv_pls(Species ~ ., iris), "argument", "`mv_lda\\(\\)`")
})

test_that("partial least squares keeps its scores apart long after a wide response is fitted", {
  withr::local_seed(1)
  x <- planted(40, 300)
  y <- rnorm(40)
  fit <- mv_pls(x, y = y, ncomp = 35, validation = "none")
  expect_near(cor(fit$scores), diag(35), 1e-8)
  expect_near(drop(predict(fit, x)), y, 1e-8)
})
