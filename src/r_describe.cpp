#include "methods/describe.h"
#include "methods/retention.h"
#include "r_glue.h"

using namespace loadstone;

// [[Rcpp::export(rng = false)]]
SEXP cpp_describe(SEXP table, double trim, SEXP probabilities) {
  return to_r(describe(table_from(table), trim, vector_from(probabilities)));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_null_eigenvalues(double n, int p, int draws, int seed, bool reduced) {
  return to_r(null_eigenvalues(static_cast<Index>(n), p, draws, seed, reduced));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_retention_values(SEXP r_correlation) {
  const Matrix correlation = matrix_from(r_correlation);
  const Spectrum spectrum = symmetric_eigen(correlation);
  return named_list({{"values", to_r(spectrum.values)},
                     {"partials", to_r(average_partials(correlation, spectrum))},
                     {"reduced", to_r(reduced_eigenvalues(correlation))}});
}
