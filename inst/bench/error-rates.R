# How often tests and advice are wrong on true models and on noise, under each estimator, with
# weights and with gaps; the power of the factor test beside lavaan's; and the coverage of
# intervals:
#
#   Rscript inst/bench/error-rates.R [results.csv] [pattern of groups]
library(loadstone)
options(loadstone.threads = 1, cli.progress_show_after = Inf)

correlations <- function(pattern, between) {
  k <- ncol(pattern)
  `diag<-`(pattern %*% ((1 - between) * diag(k) + between) %*% t(pattern), 1)
}
models <- list(
  even = correlations(kronecker(diag(2), matrix(0.7, 5)), 0.3),
  uneven = correlations(kronecker(diag(3), c(0.85, 0.65, 0.5)), 0.3),
  close = correlations(kronecker(diag(2), matrix(0.7, 4)), 0.85),
  noise = diag(6)
)
normal_rows <- function(n, model) {
  `colnames<-`(matrix(rnorm(n * nrow(model)), n) %*% chol(model), letters[seq_len(nrow(model))])
}

settings <- list(
  "Pearson" = list(), "Weights" = list(weights = "random"),
  "Informative weights" = list(weights = "informative"), "Pairwise" = list(use = "pairwise"),
  "Pairwise, weights" = list(use = "pairwise", weights = "random"), "EM" = list(use = "em"),
  "EM, weights" = list(use = "em", weights = "random"), "Spearman" = list(cor = "spearman"),
  "Spearman, weights, gaps" = list(cor = "spearman", use = "pairwise", weights = "random"),
  "Kendall" = list(cor = "kendall"), "Tetrachoric" = list(cor = "polychoric", cuts = 0.5),
  "Polychoric" = list(cor = "polychoric", cuts = c(0, 0.7, 1.3)),
  "Polychoric, weights, gaps" =
    list(cor = "polychoric", cuts = c(-1, 0, 1), use = "pairwise", weights = "random"),
  "Polyserial" = list(cor = "polychoric", cuts = c(0, 0.7, 1.3), measured = 1)
)

# The rows `x` and the `options` that go with them. Gaps take a fifth of the cells. Informative
# weights undo a survey that favoured rows with a high first column.
survey <- function(n, model, setting) {
  x <- normal_rows(n, model)
  weights <- if (identical(setting$weights, "random")) rlnorm(n, 0, 0.6)
  if (identical(setting$weights, "informative")) {
    x <- normal_rows(4 * n, model)
    chance <- 0.2 + 0.8 * pnorm(x[, 1])
    taken <- which(runif(4 * n) < chance)[seq_len(n)]
    x <- x[taken, ]
    weights <- 1 / chance[taken]
  }
  rated <- if (!is.null(setting$cuts)) setdiff(seq_len(ncol(x)), setting$measured)
  x[, rated] <- findInterval(x[, rated], setting$cuts)
  if (!is.null(setting$use)) x[runif(length(x)) < 0.2] <- NA
  list(
    x = x, options = c(setting[intersect(c("cor", "use"), names(setting))], list(weights = weights))
  )
}

run <- function(analyse, data, ...) do.call(analyse, c(list(data$x, ...), data$options))
factor_rejects <- function(data, k, ...) {
  run(mv_fa, data, k, rotation = "none", nstart = 2, ...)$PVAL < 0.05
}

sizes <- list(
  "ML factors" = function(n, setting) factor_rejects(survey(n, models$even, setting), 2),
  "Minres factors" = function(n, setting) {
    factor_rejects(survey(n, models$uneven, setting), 3, method = "minres")
  },
  "No correlation" = function(n, setting) {
    run(mv_adequacy, survey(n, models$noise, setting))$bartlett[["p.value"]] < 0.05
  },
  "CCA" = function(n, setting) {
    fit <- run(mv_cca, survey(n, models$noise, setting), y = c("a", "b", "c"), retx = FALSE)
    summary(fit)$tests$p.value[1] < 0.05
  },
  "Parallel analysis" = function(n, setting) {
    run(mv_retain, survey(n, models$noise, setting))$recommended > 0
  }
)

lavaan_rejects <- function(data, setting) {
  fit <- lavaan::cfa(
    paste("common =~", paste(colnames(data$x), collapse = " + ")),
    data.frame(cbind(data$x, w = data$options$weights)),
    ordered = if (!is.null(setting$cuts)) colnames(data$x),
    sampling.weights = if (!is.null(setting$weights)) "w",
    missing = if (is.null(setting$use)) "listwise" else "ml"
  )
  fit@test[[length(fit@test)]]$pvalue < 0.05
}

pattern <- kronecker(diag(c(0.8, 0.6)), rep(1, 4))
planted <- `dimnames<-`(correlations(pattern, 0.3), list(letters[1:8], letters[1:8]))
left <- c("a", "b", "e", "f")
covered <- function(n, setting) {
  data <- survey(n, planted, setting)
  limits <- function(fit, parm = NULL) confint(fit, parm, data = data$x, draws = 200)
  holds <- function(limits, truth) limits[, 1] <= truth & truth <= limits[, 2]
  factors <- run(mv_fa, data, 2, rotation = "oblimin", nstart = 2, draws = 0)
  first <- which.max(factors$loadings[1, ])
  factors <- holds(limits(factors), c(pattern[, c(first, 3 - first)], 0.3))
  component <- limits(run(mv_pca, data, scale. = TRUE, rank. = 1))
  pairs <- limits(run(mv_cca, data, x = left, retx = FALSE), c("cor:CV1", "cor:CV2"))
  c(
    "Loadings" = mean(factors[1:16]), "Factor correlation" = factors[[17]],
    "First component" = mean(holds(component, abs(eigen(planted)$vectors[, 1]))),
    "Canonical correlations" = mean(holds(pairs, mv_cca(planted, x = left)$cor[1:2]))
  )
}

clouds <- list(
  "Normal" = function(n) normal_rows(n, diag(2)),
  "Long" = function(n) normal_rows(n, diag(c(100, 1, 1))),
  "Skewed" = function(n) exp(normal_rows(n, diag(3))),
  "Uniform" = function(n) matrix(runif(2 * n), n)
)

cell <- function(group, measure, setting, n, samples, trial) {
  list(group = group, measure = measure, setting = setting, n = n, samples = samples, trial = trial)
}
each <- function(names, make) do.call(c, lapply(names, make))
cells <- c(
  each(names(settings), function(name) {
    each(names(sizes), function(measure) {
      large <- name != "Polyserial" &&
        (measure == "Minres factors" || name %in% c("Weights", "Pairwise"))
      lapply(c(200, if (large) 1000), function(n) {
        cell("Size", measure, name, n, 400, function() sizes[[measure]](n, settings[[name]]))
      })
    })
  }),
  lapply(c("Weights", "EM", "Polychoric"), function(name) {
    cell("Power", NA, name, 300, 100, function() {
      data <- survey(300, models$close, settings[[name]])
      c(
        loadstone = unname(factor_rejects(data, 1)), lavaan = lavaan_rejects(data, settings[[name]])
      )
    })
  }),
  each(c("Pearson", "Weights", "Pairwise", "Polychoric"), function(name) {
    lapply(c(200, 1000), function(n) {
      cell("Coverage", NA, name, n, if (name == "Polychoric") 100 else 200, function() {
        covered(n, settings[[name]])
      })
    })
  }),
  lapply(names(clouds), function(name) {
    cell("One cloud", "Split", name, 300, 100, function() {
      mv_choose_k(clouds[[name]](300), 1:3, nstart = 1)$recommended > 1
    })
  }),
  lapply(list(c(40, 100), c(100, 24), c(1000, 24)), function(shape) {
    cell("Outliers", "Clean new rows flagged", paste(
      shape[2], "columns"
    ), shape[1], 100, function() {
      model <- correlations(kronecker(diag(2), matrix(0.7, shape[2] / 2)), 0.3)
      draw <- function(n) matrix(rnorm(n * shape[2]), n) %*% chol(model)
      mean(mv_outliers(mv_pca(draw(shape[1]), scale. = TRUE), data = draw(300))$outlier)
    })
  })
)

# Each trial gives the share of the rows that `mv_outliers()` flags: all of them in clean data, and
# else the planted ones, which lie twice as far out as the cut-off.
flagged_cell <- function(shape, planted) {
  group <- if (planted == 0) "Robust, clean" else "Robust, planted"
  measure <- if (planted == 0) "Flagged" else paste0(100 * planted, "% planted")
  cell(group, measure, paste(shape[2], "columns"), shape[1], max(2e4 %/% shape[1], 20), function() {
    x <- matrix(rnorm(prod(shape)), shape[1])
    odd <- seq_len(planted * shape[1])
    x[odd, ] <- x[odd, ] + 2 * sqrt(qchisq(0.975, shape[2]) / shape[2])
    mean(mv_outliers(x)$outlier[if (planted == 0) TRUE else odd])
  })
}

robust_shapes <- list(
  c(15, 5), c(20, 5), c(30, 10), c(50, 5), c(100, 2), c(100, 20), c(300, 100), c(2000, 10),
  c(20, 10), c(60, 1000), c(400, 150)
)
cells <- c(
  cells, lapply(robust_shapes, flagged_cell, 0), lapply(robust_shapes[-1], flagged_cell, 0.2),
  lapply(robust_shapes[-1], flagged_cell, 0.4),
  lapply(c(100, 500), function(n) {
    cell("Robust tests", NA, "12 columns with outliers", n, 400, function() {
      draw <- function(model) {
        x <- matrix(rnorm(n * 12), n) %*% chol(model)
        x + 8 * (seq_len(n) <= n / 10) * rep(c(1, -1), each = n)
      }
      noise <- draw(diag(12))
      two <- draw(correlations(kronecker(diag(2), matrix(0.7, 6)), 0.3))
      c(
        Factors = mv_fa(two, 2, cor = "mcd")$PVAL[[1]] < 0.05,
        Sphericity = mv_adequacy(noise, cor = "mcd")$bartlett[["p.value"]] < 0.05,
        CCA = summary(mv_cca(noise[, 1:6], noise[, 7:12], cor = "mcd"))$tests$p.value[1] < 0.05,
        "Parallel analysis" = mv_retain(noise, cor = "mcd")$recommended > 0
      )
    })
  }),
  lapply(c(100, 1000), function(n) {
    cell("Categories", NA, "Uneven levels, a skewed number", n, 400, function() {
      shares <- c(30, 10, 5, 2, 1)
      noise <- data.frame(replicate(5, sample(letters[1:5], n, TRUE, shares)), size = rlnorm(n))
      tied <- replace(noise, 2, ifelse(noise[[1]] == "a", "a", sub("a", "b", noise[[2]])))
      c(
        "FAMD finds a dimension" = mv_retain(mv_famd(noise))$recommended > 0,
        "MCA finds a dimension" = mv_retain(mv_mca(noise[1:5]))$recommended > 0,
        "CA finds one too many" = mv_retain(mv_ca(tied[1:2]))$recommended > 1,
        "CA rejects" = mv_ca(noise[1:2])$test$p.value < 0.05,
        "Profile finds a trait" = !all(grepl(
          "nothing", attr(mv_profile(rep_len(1:4, n), noise), "groups")$sentence
        ))
      )
    })
  })
)

margins <- list(
  Normal = rnorm, "Long tails" = function(n) rt(n, 5) / sqrt(5 / 3), Skewed = rexp,
  Ratings = function(n) rbinom(n, 4, 0.5)
)
cells <- c(cells, each(names(margins), function(name) {
  lapply(c(45, 600), function(n) {
    cell("Rules and scales", NA, name, n, 400, function() {
      x <- matrix(margins[[name]](5 * n), n)
      tests <- summary(mv_lda(x, rep_len(c(1, 1, 2, 3), n)))
      scale <- mv_reliability(x + margins[[name]](n))$scales
      c(
        Wilks = tests$tests$p.value[1] < 0.05, "Box's M" = isTRUE(tests$box$p.value < 0.05),
        "PLS finds a component" = mv_pls(x, y = margins[[name]](n))$ncomp > 0,
        "Alpha's interval misses" = scale$lower > 5 / 6 || scale$upper < 5 / 6
      )
    })
  })
}))

# A sample that is refused, as an indefinite matrix is, counts in `refused` and not in the rate.
measure_cell <- function(number) {
  cell <- cells[[number]]
  set.seed(number)
  outcomes <- do.call(rbind, lapply(seq_len(cell$samples), function(i) {
    tryCatch(
      suppressMessages(suppressWarnings(cell$trial())), loadstone_error = function(error) NULL
    )
  }))
  if (is.null(outcomes)) stop("Every sample was refused: ", toString(cell[1:4]))
  data.frame(
    cell["group"],
    measure = if (is.na(cell$measure)) colnames(outcomes) else cell$measure,
    cell[c("setting", "n", "samples")],
    refused = cell$samples - nrow(outcomes), percent = round(100 * colMeans(outcomes), 1),
    row.names = NULL
  )
}

pattern <- c(commandArgs(TRUE), "", "")[2]
chosen <- grep(pattern, vapply(cells, `[[`, "", "group"))
cores <- if (parallelly::supportsMulticore()) parallelly::availableCores() else 1
results <- parallel::mclapply(
  chosen, measure_cell, mc.cores = cores, mc.preschedule = FALSE
)
for (failure in Filter(Negate(is.data.frame), results)) stop(failure)
results <- do.call(rbind, results)
print(results, right = FALSE, row.names = FALSE)
if (length(commandArgs(TRUE)) > 0) write.csv(results, commandArgs(TRUE)[1], row.names = FALSE)
