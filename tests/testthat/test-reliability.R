items <- mv_example("personality")

test_that("alpha, the items' figures and the scores are those of psych", {
  skip_if_not_installed("psych")
  ours <- mv_reliability(items[1:5], keys = "A1", answered = 0)
  peer <- psych::alpha(items[1:5], keys = "A1")
  expect_near(unlist(ours$scales[c("alpha", "std_alpha")]), unlist(peer$total[1:2]), 1e-3)
  whole <- na.omit(items[1:5])
  expect_near(ours$scores, peer$scores)
  ours <- mv_reliability(whole, keys = c(-1, 1, 1, 1, 1))
  peer <- psych::alpha(whole, keys = "A1")
  expect_near(unlist(ours$scales[c("alpha", "std_alpha")]), unlist(peer$total[1:2]))
  expect_near(ours$items$item_rest, peer$item.stats$r.drop)
  expect_near(ours$items$alpha_without, peer$alpha.drop$raw_alpha)
  ordinal <- mv_reliability(whole, keys = "A1", cor = "polychoric")
  r <- psych::polychoric(whole, correct = 0)$rho * tcrossprod(c(-1, 1, 1, 1, 1))
  expect_near(ordinal$scales$std_alpha, psych::alpha(r)$total$std.alpha, 1e-3)
})

test_that("the omegas are those of a planted hierarchy, and near psych's", {
  first <- kronecker(diag(3), c(0.8, 0.7, 0.6))
  general <- first %*% c(0.9, 0.8, 0.7)
  common <- tcrossprod(general) + first %*% diag(1 - c(0.9, 0.8, 0.7)^2) %*% t(first)
  r <- `diag<-`(common, 1)
  found <- mv_reliability(covmat = r, n.obs = 500)$scales
  expect_near(c(found$omega, found$omega_h), c(sum(common), sum(general)^2) / sum(r), 1e-4)
  skip_if_not_installed("psych")
  skip_if_not_installed("GPArotation")
  r <- Harman74.cor$cov
  peer <- suppressMessages(psych::omega(r, plot = FALSE))
  found <- mv_reliability(covmat = r, n.obs = 145)$scales
  expect_near(c(found$omega, found$omega_h), c(peer$omega.tot, peer$omega_h), 0.01)
})

test_that("a reversed item is named, and flipped only when asked", {
  expect_message(
    plain <- mv_reliability(items[1:5]), "`A1`",
    class = "loadstone_message_reversed"
  )
  expect_lt(plain$alpha, 0.5)
  flipped <- expect_silent(mv_reliability(transform(items[1:5], A1 = 7 - A1)))
  keyed <- mv_reliability(items, list(scale = c("-A1", "A2", "A3", "A4", "A5")))
  expect_equal(keyed[c("scales", "scores")], flipped[c("scales", "scores")])
  new <- data.frame(A1 = c(1, 1), A2 = c(4, NA), A3 = c(5, NA), A4 = NA_real_, A5 = c(NA, 3))
  expect_equal(c(predict(keyed, new)), c(5, NA))
  expect_fault(mv_reliability(items[1:5], "Z9"), "columns", "`Z9`")
  expect_fault(mv_reliability(items[1:5], "A1", limits = c(1, 5)), "argument", "outside")
})

test_that("a factor fit gives a scale for each factor", {
  fit <- mv_fa(items, 5, use = "pairwise", draws = 0)
  scales <- mv_reliability(fit, data = items)
  traits <- tapply(substr(scales$items$item, 1, 1), scales$items$scale, unique)
  expect_setequal(traits, c("A", "C", "E", "N", "O"))
  expect_near(scales$alpha[traits == "N"], mv_reliability(items[16:20])$alpha)
  expect_near(mv_reliability(fit)$scales$std_alpha, scales$scales$std_alpha)
  expect_equal(generics::augment(scales, items[2800:1, ])$.Factor1, unname(rev(scales$scores[, 1])))
  local_null_device()
  expect_equal(plot(scales)$data$x, scales$items$item_rest)
})

test_that("the interval covers the true alpha of skewed items with gaps", {
  withr::local_seed(1)
  covers <- replicate(200, {
    x <- rexp(150) + matrix(rexp(750), 150)
    found <- quietly(mv_reliability(replace(x, sample(750, 60), NA)))$scales
    found$lower < 5 / 6 && 5 / 6 < found$upper
  })
  expect_near(mean(covers), 0.95, 0.04)
})

test_that("congruence is the cosine, with variables matched by name", {
  skip_if_not_installed("psych")
  whole <- na.omit(items)
  a <- mv_fa(whole[1:1000, ], 3)
  b <- mv_fa(whole[-(1:1000), ], 2)
  expect_near(mv_congruence(a, b), psych::factor.congruence(a$loadings, b$loadings, 12))
  expect_near(mv_congruence(a, b$loadings[25:1, ]), mv_congruence(a, b))
  expect_fault(mv_congruence(a, b$loadings[-1, ]), "names", "`A1`")
})

test_that("keys, gaps and rating labels are read as they are meant", {
  truth <- mv_reliability(items[1:5], "A1", limits = c(1, 6))
  covariance <- cov(transform(items[1:5], A1 = -A1), use = "pairwise")
  expect_near(truth$alpha, 5 / 4 * (1 - sum(diag(covariance)) / sum(covariance)))
  for (keys in list(c("-A1", "A2", "A3", "A4", "A5"), cbind(scale = c(-1, 1, 1, 1, 1, 0)))) {
    expect_equal(mv_reliability(items[1:6], keys)$scores, truth$scores)
  }
  expect_fault(predict(truth, transform(items, A2 = 99)), "argument", "`A2`")
  numbers <- transform(items[1:5], A2 = pmax(A2, 2))
  words <- data.frame(lapply(numbers, function(x) ordered(letters[x])))
  expect_equal(mv_reliability(words, "A1")$scores, mv_reliability(numbers, "A1")$scores)
})
