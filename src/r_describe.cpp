#include "methods/components/retention.h"
#include "methods/correlations/describe.h"
#include "r_glue.h"

using namespace loadstone;

// [[Rcpp::export(rng = false)]]
SEXP cpp_describe(SEXP table, double trim, SEXP probabilities) {
  return to_r(describe(table_from(table), trim, vector_from(probabilities)));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_null_eigenvalues(double n, int p, int first, int draws, bool reduced) {
  return to_r(null_eigenvalues(static_cast<Index>(n), p, first, draws, reduced));
}

// The eigenvalues of a correlation matrix, and then those of its common part or NaNs.
// [[Rcpp::export(rng = false)]]
SEXP cpp_both_eigenvalues(SEXP r_correlation) {
  const Matrix correlation = matrix_from(r_correlation);
  const Vector reduced = reduced_eigenvalues(correlation);
  Vector both = Vector::Constant(2 * correlation.rows(), std::nan(""));
  both.head(correlation.rows()) = symmetric_eigenvalues(correlation);
  both.tail(reduced.size()) = reduced;
  return to_r(both);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_retention_values(SEXP r_correlation) {
  const Matrix correlation = matrix_from(r_correlation);
  const Spectrum spectrum = symmetric_eigen(correlation);
  return named_list({{"values", to_r(spectrum.values)},
                     {"partials", to_r(average_partials(correlation, spectrum))},
                     {"reduced", to_r(reduced_eigenvalues(correlation))}});
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_group_sums(SEXP table, SEXP center, SEXP scale, SEXP groups, int count, SEXP own) {
  const Scaling scaling{vector_from(center), vector_from(scale).cwiseInverse()};
  const GroupSums sums = group_sums(table_from(table), scaling, labels_from(groups).data(), count,
                                    Rf_isNull(own) == TRUE ? nullptr : REAL(own));
  return named_list({{"sizes", to_r(sums.sizes)},
                     {"square_sizes", to_r(sums.square_sizes)},
                     {"values", to_r(sums.values)},
                     {"squares", to_r(sums.squares)}});
}
