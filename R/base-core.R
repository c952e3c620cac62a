# Every call of the core answers a lack of memory with an error that says what it was making. This
# file must sort after RcppExports.R.

core_products <- c(
  cpp_moments = "the correlations", cpp_estimate = "the correlations",
  cpp_group_moments = "the groups' moments", cpp_covmat_moments = "the correlations",
  cpp_mixed_moments = "the counts of the levels", cpp_mixed_scores = "the scores",
  cpp_pca = "the components", cpp_moment_components = "the components",
  cpp_truncated_pca = "the components", cpp_impute = "the imputed table",
  cpp_project = "the scores", cpp_scores = "the scores", cpp_sparse_project = "the scores",
  cpp_factors = "the factors", cpp_wide_factors = "the factors", cpp_cca = "the canonical pairs",
  cpp_link_rows = "the tree and its distances", cpp_link_distances = "the tree and its distances",
  cpp_kmeans = "the clusters", cpp_discriminants = "the discriminants",
  cpp_classify = "the posteriors", cpp_classify_quadratic = "the posteriors",
  cpp_leave_one_out = "the posteriors",
  cpp_bootstrap = "the resampled fits", cpp_null_eigenvalues = "parallel analysis's draws",
  cpp_eigen = "an eigendecomposition", cpp_precision = "the inverse correlations",
  cpp_values = "a copy of the data", cpp_describe = "the quantiles"
)

fail_memory <- function(product) {
  fail(
    "memory", paste0("There is not enough memory to make ", product, "."),
    i = "Use fewer rows or columns, or free some memory. `?mv_limits` says what each method needs."
  )
}

guard_memory <- function(core, product) {
  body(core) <- bquote(
    withCallingHandlers(.(body(core)), "std::bad_alloc" = function(error) fail_memory(.(product)))
  )
  core
}

for (name in ls(pattern = "^cpp_")) {
  assign(name, guard_memory(get(name), c(na.omit(core_products[name]), "a working matrix")[[1]]))
}
rm(name)
