# Robust estimates and profiles. The MCD's quality is the log determinant of its tightest half.

# A tenth of the rows are moved far away.
contaminated <- function(n, p) {
  x <- synthetic(n, p)
  x + 6 * outer(seq_len(n) %% 10 == 0, rep_len(c(1, -1), p))
}

mcd_job <- function(x, target = 2) {
  force(x)
  volume <- function(rows) determinant(cov(x[rows, ]))$modulus[[1]]
  half <- function(result) {
    input <- loadstone:::read_columns(x)
    volume(loadstone:::cpp_minimum_determinant(input, (sum(dim(x)) + 1) %/% 2)$rows)
  }
  compare(
    function() mv_cor(x, method = "mcd"),
    covMcd = peer(
      function() robustbase::covMcd(x), target, "robustbase", function(fit) volume(fit$best)
    ),
    measure = half
  )
}

robust_pca_job <- function(x, k, target = 2) {
  force(x)
  compare(
    function() mv_pca(x, rank. = k, robust = TRUE),
    PcaHubert = peer(function() rrcov::PcaHubert(x, k), target, "rrcov")
  )
}

profile_job <- function(data, k, target = 2) {
  set.seed(1)
  groups <- factor(mv_kmeans(Filter(is.numeric, data), k, nstart = 1, scale. = TRUE)$cluster)
  both <- cbind(groups, data)
  compare(
    function() mv_profile(groups, data),
    catdes = peer(function() FactoMineR::catdes(both, 1), target, "FactoMineR")
  )
}

robust_jobs <- list(
  "MCD, 1e5 x 20" = function() mcd_job(contaminated(1e5, 20), 5),
  "MCD, 3e5 x 5" = function() mcd_job(contaminated(3e5, 5)),
  "MCD, 5,000 x 60" = function() mcd_job(contaminated(5000, 60)),
  "Robust PCA, 1e5 x 20, k = 3" = function() robust_pca_job(contaminated(1e5, 20), 3, 50),
  "Robust PCA, 2,000 x 500, k = 5" = function() robust_pca_job(contaminated(2000, 500), 5, 3),
  "Robust PCA, 200 x 5,000, k = 5" = function() robust_pca_job(contaminated(200, 5000), 5),
  "Profiles of 6 groups, King County" = function() profile_job(king_county(), 6, 20),
  "Profiles of 20 groups, 1e5 x (10 + 10 of 5 levels)" = function() {
    profile_job(mixed_table(1e5, 10, 10), 20)
  }
)
