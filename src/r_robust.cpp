// Robust estimates and odd rows.
#include "methods/correlations/robust.h"
#include "r_glue.h"

using namespace loadstone;

namespace {

// `shape` is a list of the columns' `center` and `scale`, and the fields of a InverseShape.
Scaling scaling_of_shape(const Rcpp::List& shape) {
  return {vector_from(shape["center"]), vector_from(shape["scale"]).cwiseInverse()};
}

InverseShape precision_of_shape(const Rcpp::List& shape) {
  return {matrix_from(shape["vectors"]), vector_from(shape["values"]),
          Rcpp::as<double>(shape["rest"])};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP cpp_minimum_determinant(SEXP table, int size) {
  const Concentration found = minimum_determinant(table_from(table), size);
  return named_list({{"rows", Rcpp::wrap(found.rows)}, {"rounding", to_r(found.rounding)}});
}

// [[Rcpp::export(rng = false)]]
std::vector<int> cpp_tightest_rows(SEXP table, int size) {
  return tightest_rows(table_from(table), size);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_outlyingness(SEXP table, const Rcpp::List& shape) {
  const Table data = table_from(table);
  const Scaling scaling = scaling_of_shape(shape);
  return to_r(outlyingness(rows_of(data, scaling)));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_squared_distances(SEXP table, const Rcpp::List& shape) {
  const Table data = table_from(table);
  const Scaling scaling = scaling_of_shape(shape);
  return to_r(squared_distances(rows_of(data, scaling), precision_of_shape(shape)));
}

// The residuals are in the columns' own units.
// [[Rcpp::export(rng = false)]]
SEXP cpp_blame(SEXP table, const Rcpp::List& shape) {
  const Table data = table_from(table);
  const Scaling scaling = scaling_of_shape(shape);
  Blame blame = blame_cells(rows_of(data, scaling), precision_of_shape(shape));
  for (Index i = 0; i < data.rows; ++i) {
    if (blame.columns[i] >= 0) blame.residuals[i] /= scaling.multiplier[blame.columns[i]];
  }
  return named_list({{"column", labels_to_r(blame.columns)}, {"residual", to_r(blame.residuals)}});
}

// For each row, its value in the column that `columns` gives; NA where that is.
// [[Rcpp::export(rng = false)]]
SEXP cpp_cells(SEXP table, SEXP columns) {
  const Table data = table_from(table);
  const int* chosen = INTEGER(columns);
  return to_r(Vector(Vector::NullaryExpr(
      data.rows, [&](Index i) { return chosen[i] < 1 ? NA_REAL : data.at(i, chosen[i] - 1); })));
}
