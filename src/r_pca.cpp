#include "linalg/dense.h"
#include "methods/components/held_out.h"
#include "methods/components/pca.h"
#include "r_glue.h"

using namespace loadstone;

// `names` holds the names of the variables, of the rows and of all the components.
// [[Rcpp::export(rng = false)]]
SEXP cpp_pca(SEXP table, SEXP moments, SEXP scale, int rank, double tol, bool with_scores,
             bool with_squares, const Rcpp::List& names) {
  const Table data = table_from(table);
  const Pca pca(data, moments_from(moments), vector_from(scale), rank);
  const Vector sdev = pca.sdev();
  const Index k = std::min<Index>(rank, (sdev.array() > tol * sdev[0]).count());
  const Rcpp::RObject components = Rf_xlengthgets(names[2], k);

  const Rcpp::RObject rotation =
      new_matrix(data.cols(), k, Rcpp::List::create(names[0], components));
  Rcpp::RObject scores;
  Rcpp::RObject row_squares;
  if (with_scores) scores = new_matrix(data.rows, k, Rcpp::List::create(names[1], components));
  if (with_squares && k < sdev.size()) row_squares = new_vector(REALSXP, data.rows);
  pca.components(matrix_from(rotation), output(matrix_from(scores)),
                 row_squares.isNULL() ? nullptr : REAL(row_squares));
  return named_list(
      {{"sdev", to_r(sdev)}, {"rotation", rotation}, {"x", scores}, {"row_squares", row_squares}});
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_moment_components(SEXP correlation, SEXP sd, int wanted) {
  const MomentComponents found =
      moment_components(matrix_from(correlation), vector_from(sd), wanted);
  return named_list({{"sdev", to_r(found.sdev)},
                     {"rotation", to_r(found.rotation)},
                     {"unit_variances", to_r(found.unit_variances)}});
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_eigen(SEXP symmetric) {
  const Spectrum spectrum = symmetric_eigen(matrix_from(symmetric));
  return named_list({{"values", to_r(spectrum.values)}, {"vectors", to_r(spectrum.vectors)}});
}

// What to multiply each column by, for its largest entry to be positive.
// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_signs(SEXP matrix) {
  std::vector<double> signs;
  const auto columns = matrix_from(matrix);
  for (const auto& column : columns.colwise()) signs.push_back(sign_of_largest(column));
  return signs;
}

// Scores on components that came from elsewhere, and each scaled row's sum of squares.
// [[Rcpp::export(rng = false)]]
SEXP cpp_scores(SEXP table, SEXP center, SEXP scale, SEXP rotation, SEXP dimnames) {
  const Table data = table_from(table);
  const Scaling scaling{vector_from(center), vector_from(scale).cwiseInverse()};
  const Rcpp::RObject scores = new_matrix(data.rows, Rf_ncols(rotation), dimnames);
  const Rcpp::RObject row_squares = new_vector(REALSXP, data.rows);
  project(rows_of(data, scaling), matrix_from(rotation), output(matrix_from(scores)),
          REAL(row_squares));
  return named_list({{"x", scores}, {"row_squares", row_squares}});
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_held_out_distances(SEXP squares, SEXP values, SEXP pull, int k) {
  return to_r(held_out_distances(matrix_from(squares), vector_from(values), vector_from(pull), k));
}

// For each component, the correlations that are at least 3/4 of its strongest, from that one down.
// [[Rcpp::export(rng = false)]]
SEXP cpp_defining_variables(SEXP r_correlations, const Rcpp::CharacterVector& names) {
  const auto correlations = matrix_from(r_correlations);
  Rcpp::List result(correlations.cols());
  for (Index j = 0; j < correlations.cols(); ++j) {
    const Vector size =
        correlations.col(j).unaryExpr([](double r) { return std::isnan(r) ? 0 : std::abs(r); });
    const double least = 0.75 * size.maxCoeff();
    std::vector<std::pair<double, Index>> strong;
    for (Index i = 0; i < size.size(); ++i) {
      if (size[i] > 0 && size[i] >= least) strong.emplace_back(-size[i], i);
    }
    std::sort(strong.begin(), strong.end());
    Rcpp::NumericVector values(strong.size());
    Rcpp::CharacterVector labels(strong.size());
    for (Index at = 0; at < values.size(); ++at) {
      values[at] = correlations(strong[at].second, j);
      labels[at] = names[strong[at].second];
    }
    values.names() = labels;
    result[j] = values;
  }
  return result;
}
