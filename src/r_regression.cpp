#include "linalg/dense.h"
#include "linalg/svd.h"
#include "methods/prediction/regression.h"
#include "r_glue.h"

using namespace loadstone;

namespace {

// `block` has the columns' `positions`, from 1, and the `factors` that multiply them.
Matrix scaled_block(const MatrixView& rows, const Rcpp::List& block) {
  const Rcpp::IntegerVector positions = block["positions"];
  const auto factors = vector_from(block["factors"]);
  Matrix scaled(rows.rows(), positions.size());
  for (Index j = 0; j < scaled.cols(); ++j) scaled.col(j) = rows.col(positions[j] - 1) * factors[j];
  return scaled;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP cpp_regression(SEXP root, SEXP x, SEXP y, int most, SEXP method) {
  const auto rows = matrix_from(root);
  const Regression fit = regress_on_components(
      scaled_block(rows, x), scaled_block(rows, y), most,
      choice_from<RegressionAxes>(method, {{"pcr", RegressionAxes::kPrincipal},
                                           {"pls", RegressionAxes::kPartialLeastSquares}}));
  return named_list({{"projection", to_r(fit.projection)},
                     {"loadings", to_r(fit.loadings)},
                     {"responses", to_r(fit.responses)},
                     {"squares", to_r(fit.squares)}});
}

// Rows with these cross-products.
// [[Rcpp::export(rng = false)]]
SEXP cpp_square_root(SEXP products) {
  const Matrix a = matrix_from(products);
  const auto upper = cholesky(a);
  return to_r(upper ? *upper : square_root(a));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_product(SEXP a, SEXP b) { return to_r(product(matrix_from(a), matrix_from(b))); }
