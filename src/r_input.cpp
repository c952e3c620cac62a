// Scans of the user's columns, for the R code that checks them.
#include <cmath>

#include "methods/correlations/describe.h"
#include "r_glue.h"

using namespace loadstone;

// [[Rcpp::export(rng = false)]]
SEXP cpp_rough_extremes(SEXP table, SEXP sd) {
  return to_r(rough_extremes(table_from(table), vector_from(sd)));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_incomplete_rows(SEXP table) {
  const std::vector<Index> rows = incomplete_rows(table_from(table));
  Rcpp::RObject result = new_vector(INTSXP, static_cast<Index>(rows.size()));
  std::transform(rows.begin(), rows.end(), INTEGER(result),
                 [](Index row) { return static_cast<int>(row + 1); });
  return result;
}

// The rows of a double matrix whose first entry is not finite.
// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_not_finite_rows(SEXP matrix) {
  const auto values = matrix_from(matrix);
  std::vector<int> rows;
  for (int i = 0; i < values.rows(); ++i) {
    if (!std::isfinite(values(i, 0))) rows.push_back(i + 1);
  }
  return rows;
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_values(SEXP table, SEXP dimnames) {
  const Table data = table_from(table);
  Rcpp::RObject values = new_matrix(data.rows, data.cols(), dimnames);
  for (Index j = 0; j < data.cols(); ++j) data.read(j, 0, data.rows, REAL(values) + j * data.rows);
  return values;
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_matrix_columns(SEXP matrix) {
  const auto values = matrix_from(matrix);
  Rcpp::List columns(values.cols());
  for (Index j = 0; j < values.cols(); ++j) {
    const Rcpp::RObject column = new_vector(REALSXP, values.rows());
    vector_from(column) = values.col(j);
    columns[j] = column;
  }
  return columns;
}
