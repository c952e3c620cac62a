expect_tree <- function(ours, theirs) {
  expect_identical(ours$merge, theirs$merge)
  expect_equal(ours$height, theirs$height, tolerance = 1e-10)
  expect_identical(ours$order, theirs$order)
}

# Whether every merge joined a closest pair, whichever way ties went.
is_greedy <- function(tree, x, between) {
  clusters <- as.list(seq_len(nrow(x)))
  names(clusters) <- -seq_len(nrow(x))
  d <- as.matrix(dist(x))
  gaps <- d + diag(Inf, nrow(x))
  dimnames(gaps) <- list(names(clusters), names(clusters))
  for (step in seq_along(tree$height)) {
    pair <- as.character(tree$merge[step, ])
    if (max(abs(c(gaps[pair[1], pair[2]], min(gaps)) - tree$height[step])) > 1e-9) {
      return(FALSE)
    }
    joined <- unlist(clusters[pair])
    clusters[pair] <- NULL
    new <- vapply(clusters, between, 0, joined, x, d)
    gaps <- rbind(cbind(gaps[names(new), names(new), drop = FALSE], new), c(new, Inf))
    clusters[[as.character(step)]] <- joined
    dimnames(gaps) <- list(names(clusters), names(clusters))
  }
  TRUE
}

test_that("all eight linkages equal hclust(), from distances and from data", {
  for (shape in list(c(2, 1), c(3, 2), c(40, 3), c(333, 9), c(1100, 2))) {
    x <- planted(shape[1], shape[2])
    for (method in linkages) {
      geometric <- method %in% c("median", "centroid")
      for (metric in c("euclidean", if (!geometric) "manhattan")) {
        d <- dist(x, metric)
        truth <- hclust(d, method)
        expect_tree(quietly(mv_hclust(d, method)), truth)
        if (geometric) {
          truth <- hclust(d^2, method)
          truth$height <- sqrt(truth$height)
        }
        expect_tree(quietly(mv_hclust(x, method, metric = metric)), truth)
      }
    }
  }
})

test_that("linkage from points equals hclust() in many dimensions", {
  for (p in c(60, 61)) {
    x <- planted(900, p, 1)
    x <- x * seq(0.2, 2, length.out = 900)
    for (method in c("ward.D2", "single")) {
      expect_tree(mv_hclust(x, method), hclust(dist(x), method))
    }
  }
})

test_that("many rows of a huge fill value leave Ward's other heights alone", {
  plain <- planted(100, 2)
  tree <- mv_hclust(rbind(plain, matrix(2^70, 9900, 2)), "ward")
  expect_near(tree$height[9900:9998], hclust(dist(plain), "ward.D2")$height)
})

test_that("the object is exactly an hclust", {
  ours <- mv_hclust(dist(USArrests), "ave")
  theirs <- hclust(dist(USArrests), "ave")
  expect_identical(class(ours), "hclust")
  expect_named(ours, names(theirs))
  expect_identical(ours[c(4, 5, 7)], theirs[c(4, 5, 7)])
  expect_equal(mv_hclust(USArrests, "average")[-6], ours[-6])
  expect_identical(mv_hclust(USArrests, "ward")$method, "ward.D2")
  pca <- mv_pca(USArrests, scale. = TRUE, rank. = 2)
  expect_tree(mv_hclust(pca, "ward"), hclust(dist(pca$x), "ward.D2"))
  expect_tree(mv_hclust(dist(pca$x), "average", 1:50), hclust(dist(pca$x), "average", 1:50))
})

test_that("ties and duplicate rows give a valid tree", {
  rules <- list(
    single = function(a, b, x, d) min(d[a, b]), complete = function(a, b, x, d) max(d[a, b]),
    average = function(a, b, x, d) mean(d[a, b]),
    ward = function(a, b, x, d) {
      gap <- colMeans(x[a, , drop = FALSE]) - colMeans(x[b, , drop = FALSE])
      sqrt(2 * sum(gap^2) / (1 / length(a) + 1 / length(b)))
    }
  )
  for (x in list(round(planted(210, 2)), cbind(1:205), matrix(1, 203, 2))) {
    for (method in names(rules)) expect_true(is_greedy(mv_hclust(x, method), x, rules[[method]]))
  }
})

test_that("Ward's heights account for the sum of squares, in any unit and spacing", {
  for (x in list(planted(5000, 4), cbind(1:5000), cbind((1:5000)^2), round(planted(5000, 2)))) {
    tree <- mv_hclust(x, "ward")
    expect_equal(sum(tree$height^2) / 2, sum(scale(x, scale = FALSE)^2))
    expect_false(is.unsorted(tree$height))
  }
  x <- round(planted(300, 3) * 2^20) / 2^20
  for (method in c("ward", "single", "centroid")) {
    truth <- mv_hclust(x, method)
    expect_tree(mv_hclust(x + 1e9, method), truth)
    expect_equal(mv_hclust(x * 1e-170, method)$height * 1e170, truth$height)
  }
})

test_that("unsquared distances and plain matrices do not pass in silence", {
  points <- rbind(c(0, 0), c(1, 0), c(0.5, 0.9))
  expect_equal(mv_hclust(points, "centroid")$height[2], 0.9)
  expect_warning(mv_hclust(dist(points), "centroid"), class = "loadstone_warning_unsquared")
  expect_silent(mv_hclust(dist(USArrests)^2, "ward.D"))
  expect_equal(mv_hclust(as.matrix(eurodist))$height, hclust(eurodist)$height)
  expect_fault(mv_hclust(dist(points) * NA), "missing")
  expect_fault(mv_hclust(airquality), "missing", "`Ozone`")
  expect_fault(mv_hclust(points[1, , drop = FALSE]), "too_few_rows")
  expect_fault(mv_hclust(planted(1e5, 1), "mcquitty"), "limit", "40 GB")
})

test_that("other packages use the tree", {
  local_null_device()
  tree <- mv_hclust(scale(USArrests), "ward")
  truth <- hclust(dist(scale(USArrests)), "ward.D2")
  expect_identical(cutree(tree, h = 5), cutree(truth, h = 5))
  expect_equal(as.dendrogram(tree), as.dendrogram(truth))
  expect_silent(plot(tree))
  for (k in c(1, 2, 7, 50)) {
    expect_identical(as.integer(generics::augment(tree, k = k)$.cluster), unname(cutree(truth, k)))
  }
  expect_identical(generics::tidy(tree)$height, tree$height)
  skip_if_not_installed("pheatmap")
  expect_identical(pheatmap::pheatmap(USArrests, cluster_rows = tree, silent = TRUE)$tree_row, tree)
  skip_if_not_installed("factoextra")
  expect_s3_class(suppressWarnings(factoextra::fviz_dend(tree, 3)), "ggplot")
})

test_that("a distance that is not finite is reported with its rows", {
  for (pair in list(1:2, c(1, 6), c(2, 3), c(5, 6))) {
    square <- as.matrix(dist(c(a = 1, b = 2, c = 4, d = 8, e = 16, f = 32)))
    square[pair[2], pair[1]] <- NA
    rows <- paste0("`", letters[pair], "`", collapse = " and ")
    expect_fault(mv_hclust(as.dist(square)), "missing", rows)
  }
})

test_that("a huge constant column changes no distance", {
  x <- 1e-20 * planted(300, 3)
  for (method in c("single", "ward.D2", "average")) {
    expect_equal(
      1e20 * mv_hclust(cbind(x, 1e300), method)$height, hclust(dist(1e20 * x), method)$height
    )
  }
})

test_that("complete and average linkage need no triangle of all the rows", {
  withr::local_options(loadstone.max_gb = 1e-4)
  tables <- list(
    planted(1500, 8), planted(1200, 2) + 30 * (1:1200 > 900), cbind((1:700)^2 + sin(1:700))
  )
  for (x in tables) {
    for (method in c("complete", "average")) {
      for (metric in c("euclidean", "manhattan")) {
        truth <- hclust(dist(x, metric), method)
        expect_equal(quietly(mv_hclust(x, method, metric = metric))[1:3], truth[1:3])
      }
    }
  }
  x <- tables[[1]][1:500, ]
  counts <- rep_len(1:4, 500)
  truth <- hclust(dist(x), "average", counts)
  expect_equal(mv_hclust(x, "average", counts = counts)[1:3], truth[1:3])
  expect_equal(utils::tail(mv_hclust(x[rep(1:500, counts), ], "average")$height, 499), truth$height)
})

test_that("on a lattice, each merge of the listed linkage is at its clusters' distance", {
  withr::local_options(loadstone.max_gb = 1e-6)
  x <- as.matrix(expand.grid(1:7, 1:7, 1:6))
  d <- as.matrix(dist(x))
  for (method in c("complete", "average")) {
    tree <- mv_hclust(x, method)
    members <- as.list(seq_len(nrow(x)))
    children <- tree_children(tree)
    heights <- apply(children, 1, function(pair) {
      members[[length(members) + 1]] <<- unlist(members[pair])
      (if (method == "average") mean else max)(d[members[[pair[1]]], members[[pair[2]]]])
    })
    expect_near(tree$height, heights)
  }
})

test_that("distances from products keep the digits of near rows, and dummies make the same tree", {
  x <- planted(300, 70)
  x <- rbind(x, x[1:50, ] + 1e-9 * planted(50, 70, seed = 2), x[51:99, ] + 1e7)
  for (method in c("ward.D2", "single", "average")) {
    ours <- mv_hclust(x, method)
    truth <- hclust(dist(x), method)
    expect_identical(ours$merge, truth$merge)
    expect_near(ours$height / truth$height, 1, 1e-9)
  }
  counts <- rep_len(1:3, 300)
  repeated <- hclust(dist(x[rep(1:300, counts), ]), "ward.D2")
  expect_equal(
    mv_hclust(x[1:300, ], "ward", counts = counts)$height, utils::tail(repeated$height, 299)
  )
  dummies <- cbind(diag(12)[rep_len(1:12, 1500), ], planted(1500, 1))
  for (method in c("ward.D2", "single")) {
    expect_equal(quietly(mv_hclust(dummies, method))$height, hclust(dist(dummies), method)$height)
  }
})
