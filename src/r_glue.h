// Conversions between R's objects and the core's, shared by the r_*.cpp files.
#pragma once

#include <Rcpp/Light>

#include "linalg/categories.h"
#include "linalg/moments.h"
#include "linalg/table.h"
#include "methods/correlations/correlation.h"

namespace loadstone {

// These point into the R object, which must outlive them. `table` comes from new_input() in R.
Table table_from(SEXP table);
Categories categories_from(SEXP table);
Eigen::Map<Matrix> matrix_from(SEXP matrix);
Eigen::Map<Vector> vector_from(SEXP vector);
Moments moments_from(const Rcpp::List& moments);  // From new_moments() in R.

// Uninitialised. They throw std::bad_alloc if R has no room.
Rcpp::RObject new_vector(SEXPTYPE type, Index length);
Rcpp::RObject new_matrix(Index rows, Index cols, SEXP dimnames = R_NilValue);

Rcpp::RObject to_r(const Matrix& matrix);
Rcpp::RObject to_r(const Vector& vector);
Rcpp::RObject to_r(const Moments& moments);

// Labels that count from 0, as R's that count from 1; -1 becomes NA.
Rcpp::RObject labels_to_r(const std::vector<int>& labels);
std::vector<int> labels_from(SEXP labels);

// The choice that an R string names.
template <class Choice>
Choice choice_from(SEXP name, std::initializer_list<std::pair<const char*, Choice>> choices) {
  const auto wanted = Rcpp::as<std::string>(name);
  for (const auto& [known, choice] : choices) {
    if (wanted == known) return choice;
  }
  Rcpp::stop("The core has no choice called " + wanted + ".");
}
Estimator estimator_from(SEXP name);

using Fields = std::initializer_list<std::pair<const char*, Rcpp::RObject>>;
Rcpp::List named_list(Fields fields);

}  // namespace loadstone
