#include "methods/rotation.h"
#include "r_glue.h"

using namespace loadstone;

// [[Rcpp::export(rng = false)]]
SEXP cpp_rotate(SEXP loadings, bool oblique, bool normalise, int starts, double power) {
  const Matrix unrotated = matrix_from(loadings);
  Rotation rotation = varimax(unrotated, normalise, starts);
  if (oblique) rotation = promax(unrotated, rotation, power);
  return named_list({{"rotmat", to_r(rotation.transform)},
                     {"converged", Rf_ScalarLogical(static_cast<int>(rotation.converged))}});
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_arrange(SEXP loadings, SEXP rotmat, bool by_squares) {
  const RotatedLoadings result = arrange(matrix_from(loadings), matrix_from(rotmat), by_squares);
  return named_list({{"loadings", to_r(result.loadings)},
                     {"rotmat", to_r(result.transform)},
                     {"Phi", to_r(result.phi)}});
}
