#include "methods/canonical/cca.h"
#include "methods/canonical/cca_resample.h"
#include "r_glue.h"

using namespace loadstone;

// [[Rcpp::export(rng = false)]]
SEXP cpp_cca(SEXP table, SEXP moments, double rows, int x_columns) {
  const Table data = Rf_isNull(table) ? Table() : table_from(table);
  const Cca fit = cca(moments_from(moments), rows, x_columns, Rf_isNull(table) ? nullptr : &data);
  const auto block_to_r = [](const CanonicalBlock& block) {
    return Rcpp::RObject(named_list({{"weights", to_r(block.weights)},
                                     {"structure", to_r(block.structure)},
                                     {"null_vectors", to_r(block.null_vectors)}}));
  };
  return named_list(
      {{"cor", to_r(fit.correlations)}, {"x", block_to_r(fit.x)}, {"y", block_to_r(fit.y)}});
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_cca_permutations(SEXP x_variates, SEXP y_variates, int permutations, int seed) {
  return to_r(
      permutation_p_values(matrix_from(x_variates), matrix_from(y_variates), permutations, seed));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_ridge_pairs(SEXP x, SEXP y, SEXP ridge) {
  const RidgeProblem problem(matrix_from(x), matrix_from(y));
  const RidgePairs found = problem.solve(vector_from(ridge)[0], vector_from(ridge)[1]);
  return named_list(
      {{"x", to_r(found.x)}, {"y", to_r(found.y)}, {"criterion", to_r(found.criterion)}});
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_ridge_held_out(SEXP x, SEXP y, SEXP new_x, SEXP new_y, SEXP grid) {
  const RidgeProblem problem(matrix_from(x), matrix_from(y));
  return to_r(problem.held_out(matrix_from(new_x), matrix_from(new_y), vector_from(grid)));
}
