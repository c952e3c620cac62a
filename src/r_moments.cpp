#include "methods/correlations/correlation.h"
#include "methods/correlations/latent.h"
#include "methods/correlations/missing.h"
#include "methods/resampling/redraw.h"
#include "r_glue.h"

using namespace loadstone;

// [[Rcpp::export(rng = false)]]
SEXP cpp_moments(SEXP table, SEXP center, bool with_correlation) {
  return to_r(
      (with_correlation ? moments : column_moments)(table_from(table), vector_from(center)));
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
  const Vector sd = to_cosines(correlation);
  std::vector<int> faulty;
  for (int j = 0; j < given.cols(); ++j) {
    const Vector error = (given.col(j) - sd[j] * sd.cwiseProduct(correlation.col(j))).cwiseAbs();
    if (!(error.array() <= 1e-7 * sd[j] * sd.array()).all()) faulty.push_back(j + 1);
  }
  return named_list(
      {{"sd", to_r(sd)}, {"correlation", to_r(correlation)}, {"faulty", Rcpp::wrap(faulty)}});
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_estimate(SEXP table, SEXP estimator) {
  const Estimate found = estimate_moments(table_from(table), estimator_from(estimator));
  return named_list({{"center", to_r(found.moments.center)},
                     {"sd", to_r(found.moments.sd)},
                     {"correlation", to_r(found.moments.correlation)},
                     {"n", Rf_ScalarReal(found.rows)},
                     {"converged", Rf_ScalarLogical(static_cast<int>(found.converged))}});
}

// Whether polychoric estimates take each column as a measurement.
// [[Rcpp::export(rng = false)]]
std::vector<bool> cpp_measured_columns(SEXP table) {
  const Table data = table_from(table);
  std::vector<bool> measured(data.cols());
  for (Index j = 0; j < data.cols(); ++j) measured[j] = encode_column(data, j).levels > kMostLevels;
  return measured;
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_correlation_errors(SEXP table, SEXP estimator, double fitted, int first, int count) {
  return to_r(
      correlation_errors(table_from(table), estimator_from(estimator), fitted, first, count));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_shuffled_correlations(SEXP table, SEXP estimator, int first, int count) {
  return to_r(shuffled_correlations(table_from(table), estimator_from(estimator), first, count));
}

// From a private fixed seed.
// [[Rcpp::export(rng = false)]]
SEXP cpp_uniforms(int count, int stream) {
  Random random(2, stream);
  return to_r(Vector(Vector::NullaryExpr(count, [&] { return random.uniform(); })));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_expected_values(SEXP low, SEXP high, SEXP precision) {
  Rcpp::RObject means = new_matrix(Rf_nrows(low), Rf_ncols(low));
  expected_values(matrix_from(low), matrix_from(high), matrix_from(precision), matrix_from(means));
  return means;
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_impute(SEXP table, int components, bool scale) {
  const Table data = table_from(table);
  const Rcpp::RObject values = new_matrix(data.rows, data.cols());
  for (Index j = 0; j < data.cols(); ++j) data.read(j, 0, data.rows, REAL(values) + j * data.rows);
  const bool converged = impute_by_components(matrix_from(values), data.weights, components, scale);
  return named_list(
      {{"values", values}, {"converged", Rf_ScalarLogical(static_cast<int>(converged))}});
}
