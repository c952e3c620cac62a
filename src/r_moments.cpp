#include "linalg/passes.h"
#include "r_glue.h"

using namespace loadstone;

// [[Rcpp::export(rng = false)]]
SEXP cpp_moments(SEXP table, SEXP center, bool with_correlation) {
  const Moments result =
      (with_correlation ? moments : column_moments)(table_from(table), vector_from(center));
  return named_list({{"center", to_r(result.center)},
                     {"spread", to_r(result.spread)},
                     {"correlation", to_r(result.correlation)}});
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_project(SEXP table, SEXP center, SEXP weights, SEXP dimnames) {
  const Table data = table_from(table);
  const Scaling scaling{vector_from(center), Vector::Ones(data.cols())};
  Rcpp::RObject scores = new_matrix(data.rows, Rf_ncols(weights), dimnames);
  project(rows_of(data, scaling), matrix_from(weights), output(matrix_from(scores)));
  return scores;
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_cross(SEXP a, SEXP b) { return to_r(cross(matrix_from(a), matrix_from(b))); }

// `faulty` lists the columns that keep the matrix from being a covariance matrix.
// [[Rcpp::export(rng = false)]]
SEXP cpp_covmat_moments(SEXP covariance) {
  const auto given = matrix_from(covariance);
  Matrix correlation = given / 2 + given.transpose() / 2;
  const Vector spread = to_cosines(correlation);
  std::vector<int> faulty;
  for (int j = 0; j < given.cols(); ++j) {
    const Vector error =
        (given.col(j) - spread[j] * spread.cwiseProduct(correlation.col(j))).cwiseAbs();
    if (!(error.array() <= 1e-7 * spread[j] * spread.array()).all()) faulty.push_back(j + 1);
  }
  return named_list({{"spread", to_r(spread)},
                     {"correlation", to_r(correlation)},
                     {"faulty", Rcpp::wrap(faulty)}});
}
