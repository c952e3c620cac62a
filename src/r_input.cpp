// Quick looks at the user's columns, for the R code that validates them.
#include <cmath>

#include "r_glue.h"

using namespace loadstone;

namespace {

double cell(SEXP column, Index i) {
  if (TYPEOF(column) == REALSXP) return REAL_ELT(column, i);
  const int value = TYPEOF(column) == INTSXP ? INTEGER_ELT(column, i) : LOGICAL_ELT(column, i);
  return value == NA_INTEGER ? NA_REAL : value;
}

bool is_plain(SEXP column, Index height) {
  const bool numeric =
      TYPEOF(column) == REALSXP || TYPEOF(column) == INTSXP || TYPEOF(column) == LGLSXP;
  if (!numeric || Rf_isObject(column) || Rf_isArray(column) || Rf_xlength(column) != height) {
    return false;
  }
  if (height == 0) return true;
  const double first = cell(column, 0);
  const bool may_count_rows = cell(column, height - 1) - first == static_cast<double>(height - 1);
  return !std::isnan(first) && !may_count_rows;
}

}  // namespace

// Whether each column is a bare numeric vector that is neither empty nor a row counter.
// [[Rcpp::export(rng = false)]]
SEXP cpp_plain_columns(SEXP columns, int height) {
  Rcpp::RObject plain = new_vector(LGLSXP, Rf_xlength(columns));
  for (Index j = 0; j < Rf_xlength(columns); ++j) {
    LOGICAL(plain)[j] = static_cast<int>(is_plain(VECTOR_ELT(columns, j), height));
  }
  return plain;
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
