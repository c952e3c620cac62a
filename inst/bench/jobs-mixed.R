# Tables with categories. A fit's quality is its first eigenvalue, which should be the peer's.

# Columns with a few factors behind them, of which the last `cut` are cut into levels.
mixed_table <- function(n, numbers, cut, levels = 5) {
  x <- as.data.frame(synthetic(n, numbers + cut))
  for (j in numbers + seq_len(cut)) {
    x[[j]] <- factor(ceiling(rank(x[[j]]) / n * levels), labels = paste0("l", seq_len(levels)))
  }
  x
}

first_eigenvalue <- function(fit) fit$sdev[1]^2

mca_job <- function(x, target = 20) {
  force(x)
  compare(
    function() suppressMessages(mv_mca(x)),
    MASS = peer(function() MASS::mca(x, 5), target, "MASS", function(fit) fit$d[1]^2),
    measure = first_eigenvalue
  )
}

famd_job <- function(x, target = 30) {
  force(x)
  theirs <- function() ade4::dudi.hillsmith(x, scannf = FALSE, nf = 5)
  compare(
    function() suppressMessages(mv_famd(x)),
    ade4 = peer(theirs, target, "ade4", function(fit) fit$eig[1]), measure = first_eigenvalue
  )
}

mixed_jobs <- list(
  "MCA, 1e5 x 20 of 5 levels" = function() mca_job(mixed_table(1e5, 0, 20)),
  "MCA, 2e4 x 60 of 3 levels" = function() mca_job(mixed_table(2e4, 0, 60, 3), 2),
  "MCA, 3e5 x 6 of 12 levels" = function() mca_job(mixed_table(3e5, 0, 6, 12), 2),
  "MCA, 5,000 x 4 of 500 levels" = function() mca_job(mixed_table(5000, 0, 4, 500), 2),
  "FAMD, 1e5 x (10 + 10 of 5 levels)" = function() famd_job(mixed_table(1e5, 10, 10)),
  "FAMD, 5e4 x (60 + 4 of 20 levels)" = function() famd_job(mixed_table(5e4, 60, 4, 20), 2)
)
