#include "methods/pca.h"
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
SEXP cpp_eigen(SEXP covariance) {
  const Spectrum spectrum = covariance_components(matrix_from(covariance));
  return named_list({{"values", to_r(spectrum.values)}, {"vectors", to_r(spectrum.vectors)}});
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
