#include "methods/components/truncated.h"
#include "r_glue.h"

using namespace loadstone;

namespace {

// R has checked that this is a valid dgCMatrix. Its slots are read without Matrix's C interface.
SparseTable sparse_from(SEXP matrix) {
  const auto slot = [&](const char* name) { return R_do_slot(matrix, Rf_install(name)); };
  const int* size = INTEGER(slot("Dim"));
  return {size[0], size[1], INTEGER(slot("p")), INTEGER(slot("i")), REAL(slot("x"))};
}

template <class Data>
Rcpp::List truncated(const Data& data, SEXP moments, SEXP scale, bool with_scores,
                     const Rcpp::List& names) {
  const Index k = Rf_xlength(names[2]);
  const Rcpp::RObject rotation =
      new_matrix(Rf_xlength(scale), k, Rcpp::List::create(names[0], names[2]));
  Rcpp::RObject scores;
  Rcpp::RObject row_squares;
  if (with_scores) scores = new_matrix(data.rows, k, Rcpp::List::create(names[1], names[2]));
  if (with_scores) row_squares = new_vector(REALSXP, data.rows);
  const Truncation found = truncated_pca(data, moments_from(moments), vector_from(scale),
                                         {matrix_from(rotation), output(matrix_from(scores)),
                                          with_scores ? REAL(row_squares) : nullptr});
  return named_list({{"sdev", to_r(found.sdev)},
                     {"rotation", rotation},
                     {"x", scores},
                     {"row_squares", row_squares},
                     {"residual", Rf_ScalarReal(found.residual)},
                     {"converged", Rf_ScalarLogical(static_cast<int>(found.converged))}});
}

}  // namespace

// `data` is a table or a dgCMatrix, and `names` is as for cpp_pca().
// [[Rcpp::export(rng = false)]]
SEXP cpp_truncated_pca(SEXP data, SEXP moments, SEXP scale, bool with_scores,
                       const Rcpp::List& names) {
  return Rf_isS4(data) ? truncated(sparse_from(data), moments, scale, with_scores, names)
                       : truncated(table_from(data), moments, scale, with_scores, names);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_sparse_moments(SEXP matrix, SEXP center) {
  const Moments found = sparse_moments(sparse_from(matrix), vector_from(center));
  return named_list(
      {{"center", to_r(found.center)}, {"sd", to_r(found.sd)}, {"correlation", R_NilValue}});
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_sparse_project(SEXP matrix, SEXP center, SEXP weights, SEXP dimnames) {
  const SparseTable data = sparse_from(matrix);
  const Scaling scaling{vector_from(center), Vector::Ones(data.cols)};
  Rcpp::RObject scores = new_matrix(data.rows, Rf_ncols(weights), dimnames);
  SparseRows(data, scaling).project(matrix_from(weights), output(matrix_from(scores)), nullptr);
  return scores;
}
