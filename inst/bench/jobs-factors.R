# Rotation, wide factor analysis, polychoric correlations and the bootstrap.

# Twenty factors with a noisy simple structure, turned at random.
turned_loadings <- function() {
  set.seed(1)
  simple <- kronecker(diag(20), runif(50, 0.4, 0.8)) + rnorm(20000, sd = 0.1)
  simple %*% qr.Q(qr(matrix(rnorm(400), 20)))
}

varimax_value <- function(fit) {
  squares <- unclass(fit$loadings)^2 / rowSums(unclass(fit$loadings)^2)
  sum(colSums(squares)^2) / nrow(squares) - sum(squares^2)
}

oblimin_value <- function(fit) {
  squares <- unclass(fit$loadings)^2
  sum(squares * (rowSums(squares) - squares)) / 4
}

# EFAtools rotates only inside a whole analysis, so its rotation engines are called directly.
efatools <- function(name) get(name, asNamespace("EFAtools"))

factor_jobs <- list(
  "Varimax, 1,000 x 20" = function() {
    x <- turned_loadings()
    theirs <- function() {
      efatools(".rotate_cf_orth")(x, kappa = 1 / 1000, normalize = TRUE, random_starts = 0L)
    }
    compare(
      function() mv_rotate(x, nstart = 1),
      varimax = peer(function() varimax(x), 3, measure = varimax_value),
      EFAtools = peer(theirs, 2, "EFAtools", varimax_value),
      measure = varimax_value
    )
  },
  "Oblimin, 1,000 x 20" = function() {
    x <- turned_loadings()
    theirs <- function() efatools(".rotate_oblimin")(x, normalize = FALSE, random_starts = 0L)
    compare(
      function() mv_rotate(x, "oblimin", nstart = 1),
      GPArotation = peer(function() GPArotation::oblimin(x), 5, "GPArotation", oblimin_value),
      EFAtools = peer(theirs, 2, "EFAtools", oblimin_value),
      measure = oblimin_value
    )
  },
  "ML factors, 200 x 5,000, k = 5" = function() {
    x <- synthetic(200, 5000)
    z <- scale(x) / sqrt(199)
    objective <- function(fit) {
      weighted <- unclass(fit$loadings) / fit$uniquenesses
      inner <- diag(5) + crossprod(weighted, unclass(fit$loadings))
      sum(log(fit$uniquenesses) + 1 / fit$uniquenesses) +
        log(det(inner)) - sum(diag(solve(inner, crossprod(z %*% weighted))))
    }
    compare(
      function() mv_fa(x, 5, nstart = 1),
      fad = peer(function() fad::fad(x, 5), 3, "fad", objective),
      measure = objective
    )
  },
  "Polychoric correlations, 2,436 x 25" = function() {
    x <- na.omit(mv_example("personality"))
    compare(
      function() mv_cor(x, method = "polychoric"),
      EFAtools = peer(function() efatools(".polychoric")(as.matrix(x)), 2, "EFAtools"),
      lavaan = peer(function() lavaan::lavCor(x, ordered = names(x)), 2, "lavaan")
    )
  },
  "Ordinal factors with a test, 2,436 x 25, k = 5" = function() {
    x <- na.omit(mv_example("personality"))
    compare(
      function() mv_fa(x, 5, cor = "polychoric", rotation = "oblimin"),
      lavaan = peer(function() lavaan::efa(x, 5, ordered = names(x)), 20, "lavaan")
    )
  },
  "Bootstrap of 5 oblimin factors, 2,436 x 25, 200 draws" = function() {
    x <- na.omit(mv_example("personality"))
    theirs <- function() {
      suppressMessages(
        EFAtools::EFA(x, 5, method = "ML", rotation = "oblimin", se = "np-boot", b_boot = 200)
      )
    }
    compare(
      function() confint(mv_fa(x, 5, rotation = "oblimin"), draws = 200),
      EFAtools = peer(theirs, 2, "EFAtools"),
      psych = peer(function() psych::fa(x, 5, fm = "ml", n.iter = 200), 2, "psych")
    )
  }
)
