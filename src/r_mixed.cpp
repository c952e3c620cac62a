// Tables with categorical columns.
#include "linalg/categories.h"
#include "methods/components/mixed_null.h"
#include "r_glue.h"

using namespace loadstone;

// [[Rcpp::export(rng = false)]]
SEXP cpp_mixed_moments(SEXP table) {
  return to_r(mixed_moments(table_from(table), categories_from(table)));
}

// As cpp_scores(), with the row of `by_level` for each of a row's levels added.
// [[Rcpp::export(rng = false)]]
SEXP cpp_mixed_scores(SEXP table, SEXP center, SEXP scale, SEXP rotation, SEXP by_level,
                      SEXP dimnames) {
  const Table data = table_from(table);
  const Scaling scaling{vector_from(center), vector_from(scale).cwiseInverse()};
  const Rcpp::RObject scores = new_matrix(data.rows, Rf_ncols(rotation), dimnames);
  const Rcpp::RObject row_squares = new_vector(REALSXP, data.rows);
  const Output out = output(matrix_from(scores));
  if (data.cols() > 0) {
    project(rows_of(data, scaling), matrix_from(rotation), out, REAL(row_squares));
  } else {
    view(out).setZero();
    vector_from(row_squares).setZero();
  }
  add_by_level(data, categories_from(table), matrix_from(by_level), out, REAL(row_squares));
  return named_list({{"x", scores}, {"row_squares", row_squares}});
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_mixed_null_eigenvalues(int numbers, const Rcpp::List& shares, SEXP weights, double shrink,
                                int first, int draws) {
  std::vector<Vector> all;
  for (SEXP own : shares) all.emplace_back(vector_from(own));
  return to_r(mixed_null_eigenvalues(numbers, all, vector_from(weights), shrink, first, draws));
}
