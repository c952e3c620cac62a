test_that("moments are counts, means and centred products, and merge exactly", {
  parts <- lapply(split(mtcars, rep(1:3, c(1, 11, 20))), mv_moments)
  merged <- c(parts[[1]], parts[[2]], mv_moments(mtcars[13:32, 11:1]))
  expect_equal(
    unclass(merged)[1:3], list(n = 32, means = colMeans(mtcars), comoments = 31 * cov(mtcars))
  )
  expect_equal(mv_moments(unname(split(mtcars, 1:4))), merged)
  expect_fault(c(merged, mv_moments(mtcars[-1])), "columns", "`mpg`")
  expect_match(printed(merged), "11 variables on 32 rows")
  expect_equal(
    mv_cca(merged, x = c("wt", "hp"), y = "mpg")$cor, cancor(mtcars[c("wt", "hp")], mtcars$mpg)$cor
  )
  expect_equal(mv_cca(merged, y = "mpg")$cor, cancor(mtcars[-1], mtcars$mpg)$cor)
  expect_equal(predict(mv_pca(~ wt + hp, merged), mtcars), mv_pca(mtcars[c("wt", "hp")])$x)
  rule <- mv_lda(mv_moments(split(iris, iris$Species), by = "Species"))
  expect_equal(predict(rule, iris), predict(mv_lda(iris, "Species"), iris))
  expect_fault(mv_pca(merged, weights = 1:32), "argument")
})

test_that("a function that yields chunks is a source", {
  data <- source_data()
  chunks <- split(data, rep(1:5, c(1, 999, 0, 1500, 500)))
  next_chunk <- function() {
    on.exit(chunks <<- chunks[-1])
    if (length(chunks) > 0) chunks[[1]]
  }
  fields <- c("counts", "means", "scaling")
  expect_equal(unclass(mv_lda(next_chunk, "group"))[fields], unclass(mv_lda(data, "group"))[fields])
  expect_fault(mv_moments(function() stop("disk on fire")), "source", "disk on fire")
  expect_fault(mv_moments(list()), "too_few_rows")
})

test_that("chunks give the collected table's answer", {
  expect_source(function(data) split(data, ceiling(seq_len(nrow(data)) / 130)))
})

test_that("an empty chunk ends a source only if all later ones are empty", {
  chunks <- list(mtcars[0, ], mtcars[1:9, ], mtcars[0, ], mtcars[0, ], mtcars[10:32, ])
  next_chunk <- function() {
    on.exit(chunks <<- chunks[-1])
    if (length(chunks) > 0) chunks[[1]] else mtcars[0, ]
  }
  expect_message(found <- mv_cor(next_chunk), class = "loadstone_message_source_end")
  expect_equal(found, cor(mtcars))
})

test_that("merged moments keep their groups in the order of the whole table", {
  for (by in list(
    as.character(iris$Species), c(2, 10, 33)[iris$Species],
    factor(iris$Species, levels(iris$Species)[c(2, 3, 1)])
  )) {
    data <- cbind(iris[1:4], by)
    parts <- lapply(rev(split(data, iris$Species)), mv_moments, by = "by")
    expect_equal(mv_lda(do.call(c, parts))$means, mv_lda(data, "by")$means)
  }
})
