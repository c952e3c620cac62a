#include "methods/factor.h"
#include "r_glue.h"

using namespace loadstone;

// [[Rcpp::export(rng = false)]]
SEXP cpp_ml_factors(SEXP correlation, int factors, SEXP starts, int own_starts, double lower,
                    int most_steps) {
  const std::optional<FactorFit> fit = ml_factors(
      matrix_from(correlation), {factors, matrix_from(starts), own_starts, lower, most_steps});
  if (!fit) return R_NilValue;
  return named_list({{"loadings", to_r(fit->loadings)},
                     {"uniquenesses", to_r(fit->uniquenesses)},
                     {"objective", Rf_ScalarReal(fit->objective)},
                     {"evaluations", Rf_ScalarInteger(fit->evaluations)},
                     {"converged", Rf_ScalarLogical(static_cast<int>(fit->converged))},
                     {"by_start", to_r(fit->objective_by_start)}});
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_relations(SEXP correlation) {
  return to_r(correlation_relations(matrix_from(correlation)));
}

// NULL unless the matrix is clearly positive definite.
// [[Rcpp::export(rng = false)]]
SEXP cpp_precision(SEXP correlation) {
  const std::optional<Precision> found = precision_of(matrix_from(correlation));
  if (!found) return R_NilValue;
  return named_list({{"inverse", to_r(found->inverse())},
                     {"log_determinant", Rf_ScalarReal(found->log_determinant)}});
}
