# Figures printed in the source reports.

test_that("King County: eigenvalues and cumulative shares", {
  fit <- mv_pca(kc_columns(), scale. = TRUE)
  expect_equal(round(fit$sdev[1:6]^2, 2), c(5.07, 1.80, 1.61, 1.13, 0.99, 0.92))
  cumulative <- 100 * summary(fit)$importance[3, 1:6]
  expect_near(cumulative, c(33.8, 45.9, 56.6, 64.1, 70.7, 76.8), 0.05)
  strongest <- abs(summary(fit)$correlations[cbind(c(10, 7, 12, 6), 3:6)])
  expect_near(strongest, c(0.65, 0.58, 0.78, 0.69), 0.005)
})

test_that("King County: unrotated maximum-likelihood factors", {
  table <- matrix(ncol = 5, byrow = TRUE, c(
    0.55883, -0.15265, 0.07445, 0.34113, 0.65887,
    0.79375, -0.02780, -0.19392, 0.66842, 0.33158,
    0.96651, -0.09158, 0.12178, 0.95735, 0.04265,
    0.20237, 0.70680, 0.34456, 0.65924, 0.34076,
    0.44769, 0.04178, -0.40362, 0.36508, 0.63492,
    0.25868, -0.07790, 0.20287, 0.11414, 0.88586,
    -0.12287, -0.13611, 0.35158, 0.15723, 0.84277,
    0.81087, -0.01928, -0.12201, 0.67276, 0.32724,
    0.91148, 0.01681, -0.03767, 0.83250, 0.16750,
    0.44815, 0.31103, -0.73885, 0.84349, 0.15651,
    0.02671, -0.10956, 0.22350, 0.06267, 0.93733,
    0.02987, -0.18343, 0.10518, 0.04560, 0.95440,
    0.31057, 0.34648, -0.19701, 0.25531, 0.74469,
    0.78495, 0.00154, 0.02757, 0.61691, 0.38309,
    0.21755, 0.77327, 0.36204, 0.77636, 0.22364
  ))
  houses <- kc_columns()
  fit <- mv_fa(scale(houses), 3, rotation = "none", covmat = cor(houses))
  expect_near(summary(fit)$table, table, 5e-4)
  expect_equal(round(fit$criteria[["objective"]], 4), 0.8359)
  expect_equal(fit$dof, 63)
})

test_that("King County: varimax of the principal-component factors", {
  table <- matrix(ncol = 5, byrow = TRUE, c(
    -0.61134, 0.03136, 0.11973, 0.38905, 0.61095,
    -0.83614, 0.00919, -0.15679, 0.72379, 0.27621,
    -0.92984, -0.11484, 0.07912, 0.88406, 0.11594,
    -0.09249, -0.87172, 0.06940, 0.77327, 0.22673,
    -0.52304, 0.15048, -0.46084, 0.50859, 0.49141,
    -0.35013, -0.04313, 0.45171, 0.32849, 0.67151,
    0.11667, -0.05102, 0.55278, 0.32178, 0.67822,
    -0.85887, -0.02546, -0.08761, 0.74598, 0.25402,
    -0.89007, -0.14289, -0.14137, 0.83263, 0.16737,
    -0.42826, -0.07540, -0.75519, 0.75940, 0.24060,
    -0.09013, 0.04652, 0.35763, 0.13819, 0.86181,
    -0.11471, 0.27775, 0.23687, 0.14641, 0.85359,
    -0.24514, -0.44732, -0.43842, 0.45240, 0.54760,
    -0.81460, -0.15947, 0.01333, 0.68918, 0.31082,
    -0.10388, -0.88124, 0.06149, 0.79115, 0.20885
  ))
  expect_columns(summary(mv_fa(kc_columns(), 3, method = "pc"))$table, table, 5e-4)
  rotated <- mv_rotate(mv_pca(kc_columns(), scale. = TRUE), k = 3)
  expect_columns(summary(rotated)$table, table, 5e-4)
})

test_that("King County: canonical correlations and weights", {
  fit <- mv_cca(kc_columns()[c(2, 8)], kc_columns()[c(3, 9, 14)])
  expect_equal(round(fit$cor, 7), c(0.8477228, 0.2736026))
  expect_near(coef(fit)$x[, 1], c(0.5898, 0.5433), 5e-5)
  expect_near(coef(fit)$y[, 1], c(6.386e-4, 3.408e-4, 2.799e-4), 5e-8)
})

test_that("the shipped tables are the reports' own", {
  expect_equal(kc_columns(), kc_columns(reference_table("kc_house_data.csv")))
  expect_equal(mv_example("us_crime"), reference_table("us_crime_1977.csv", row.names = 1))
})

test_that("Boston: eigenvalues and importance", {
  fit <- mv_pca(boston_columns(), center = TRUE, scale = TRUE)
  expect_near(fit$sdev^2, tolerance = 5e-9, c(
    6.40307267, 1.47929098, 1.33275143, 0.84222164, 0.67286378, 0.53787365, 0.44836594,
    0.36141387, 0.27422943, 0.24708642, 0.18628796, 0.15130026, 0.06324197
  ))
  importance <- summary(fit)$importance
  expect_near(importance[, 1:3], tolerance = 5.1e-5, rbind(
    c(2.5304, 1.2163, 1.1544), c(0.4925, 0.1138, 0.1025), c(0.4925, 0.6063, 0.7089)
  ))
  expect_near(importance[, -c(1:3, 8)], tolerance = 5e-6, rbind(
    c(0.91773, 0.82028, 0.73340, 0.66960, 0.52367, 0.49708, 0.43161, 0.38897, 0.25148),
    c(0.06479, 0.05176, 0.04137, 0.03449, 0.02109, 0.01901, 0.01433, 0.01164, 0.00486),
    c(0.77364, 0.82540, 0.86677, 0.90126, 0.95016, 0.96917, 0.98350, 0.99514, 1)
  ))
  expect_near(importance[, 8], c(0.6012, 0.0278, 0.9291), 5.1e-5)
})

test_that("Stockton: the rotation, with two columns scaled in place", {
  homes <- mv_example("stockton")
  homes$price <- scale(homes$price)
  homes$sqft <- scale(homes$sqft)
  fit <- mv_pca(homes[1:7])
  expect_identical(rownames(fit$rotation), names(homes))
  expect_columns(fit$rotation, tolerance = 5e-8, matrix(ncol = 7, byrow = TRUE, c(
    -0.0116038, 0.5923804, -0.6313033, -0.0899107, 0.1673657, 0.4621263, -0.0274037,
    -0.0100850, 0.6470531, 0.0817893, -0.0869739, 0.0381653, -0.7411454, 0.1273320,
    -0.0102876, 0.2997648, 0.6344413, 0.2532264, 0.5788865, 0.3164490, -0.0902569,
    -0.0137342, 0.3274115, 0.3151956, -0.0907707, -0.6713654, 0.2039462, -0.5410175,
    0.9997290, 0.0211650, 0.0053504, -0.0030552, -0.0012183, 0.0047949, -0.0056213,
    -0.0022367, 0.1646639, 0.2487109, -0.0553828, -0.3692521, 0.3005285, 0.8254041,
    -0.0024843, -0.0760811, 0.1761160, -0.9533688, 0.2198691, 0.0711921, -0.0294257
  )))
})

test_that("crime: standard deviations and loadings, without Mississippi", {
  crime <- mv_example("us_crime")[c(1, 2, 4, 3, 5:7)]
  expect_equal(round(mv_pca(crime, scale. = TRUE)$sdev[1], 7), 2.0285363)
  fit <- mv_pca(crime, scale. = TRUE, subset = rownames(crime) != "Mississippi")
  expect_near(fit$sdev[1:5], c(2.0436891, 1.0763811, 0.8621946, 0.5664485, 0.50353374), 5e-8)
  # The lecture leaves loadings under 0.1 blank.
  shown <- rbind(
    c(0.329, 0.588, 0.190, -0.217, 0.521, -0.377, 0.223),
    c(0.429, 0.182, -0.221, 0, 0.299, 0.746, -0.285),
    c(0.392, 0, 0.489, -0.590, -0.467, 0.190, 0),
    c(0.395, 0.355, 0, 0.606, -0.543, 0, 0.217),
    c(0.435, -0.219, -0.228, 0, 0, -0.505, -0.673),
    c(0.355, -0.380, -0.572, -0.227, 0, 0, 0.589),
    c(0.287, -0.546, 0.543, 0.424, 0.352, 0, 0.145)
  )
  expect_columns(fit$rotation * (abs(fit$rotation) >= 0.1), shown, 5e-4)
})
