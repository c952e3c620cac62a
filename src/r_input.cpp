// Tables, and quick looks at the user's columns for the R code that validates them.
#include <cmath>

#include "r_glue.h"

using namespace loadstone;

namespace {

double cell(SEXP column, Index i) {
  if (TYPEOF(column) == REALSXP) return REAL_ELT(column, i);
  const int value = TYPEOF(column) == INTSXP ? INTEGER_ELT(column, i) : LOGICAL_ELT(column, i);
  return value == NA_INTEGER ? NA_REAL : value;
}

bool is_bare_numeric(SEXP x) {
  return (TYPEOF(x) == REALSXP || TYPEOF(x) == INTSXP || TYPEOF(x) == LGLSXP) && !Rf_isObject(x);
}

bool are_distinct_names(SEXP names) {
  for (Index j = 0; j < Rf_xlength(names); ++j) {
    if (STRING_ELT(names, j) == NA_STRING || STRING_ELT(names, j) == R_BlankString) return false;
  }
  return Rf_any_duplicated(names, FALSE) == 0;
}

bool is_plain(SEXP column, Index height) {
  if (!is_bare_numeric(column) || Rf_isArray(column) || Rf_xlength(column) != height) return false;
  if (height == 0) return true;
  const double first = cell(column, 0);
  const bool may_count_rows = cell(column, height - 1) - first == static_cast<double>(height - 1);
  return !std::isnan(first) && !may_count_rows;
}

}  // namespace

// R/input.R says what the fields mean. The mark is no class, which would cost a method search at
// every `$`.
// [[Rcpp::export(rng = false)]]
SEXP cpp_table(SEXP parts, SEXP height, SEXP names, SEXP p, SEXP row_names, SEXP labels) {
  const char* fields[] = {"parts",     "height",  "n",       "p",    "names",
                          "row_names", "labels",  "columns", "rows", "na.action",
                          "terms",     "weights", ""};
  const Rcpp::Shield<SEXP> table(Rf_mkNamed(VECSXP, fields));
  Index at = 0;
  for (SEXP value : {parts, height, height, p, names, row_names, labels})
    SET_VECTOR_ELT(table, at++, value);
  Rf_setAttrib(table, Rf_install("loadstone_table"), Rf_ScalarLogical(1));
  return table;
}

// The table of a matrix that gives R's checks nothing to do, or else NULL.
// [[Rcpp::export(rng = false)]]
SEXP cpp_plain_matrix(SEXP x) {
  if (!is_bare_numeric(x) || !Rf_isMatrix(x) || Rf_xlength(x) == 0) return R_NilValue;
  for (Index first = 0; first < Rf_xlength(x); first += Rf_nrows(x)) {
    if (std::isnan(cell(x, first))) return R_NilValue;
  }
  SEXP dimnames = Rf_getAttrib(x, R_DimNamesSymbol);
  SEXP names = Rf_GetColNames(dimnames);
  if (!Rf_isNull(names) && !are_distinct_names(names)) return R_NilValue;
  using Held = Rcpp::Shield<SEXP>;
  const Held parts(Rf_allocVector(VECSXP, 1));
  SET_VECTOR_ELT(parts, 0, x);
  return cpp_table(parts, Held(Rf_ScalarInteger(Rf_nrows(x))), names,
                   Held(Rf_ScalarInteger(Rf_ncols(x))), Rf_GetRowNames(dimnames), R_NilValue);
}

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
