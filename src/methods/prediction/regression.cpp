#include "methods/prediction/regression.h"

#include "linalg/dense.h"
#include "linalg/svd.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

Matrix principal_axes(const Matrix& x, Index most) {
  if (x.rows() >= x.cols()) return right_singular(rows_of(x), cross(x, x), most).vectors;
  const Matrix turned = x.transpose();
  Matrix axes(x.cols(), most);
  left_singular(rows_of(turned), right_singular(rows_of(turned), cross(turned, turned), most),
                axes);
  return axes;
}

// The unit vector w that makes |Y'Xw| greatest, or 0.
Vector covarying_axis(const Matrix& x, const Matrix& y) {
  const Matrix covariances = cross(x, y);
  return (covariances * symmetric_eigen(cross(covariances, covariances), 1).vectors.col(0))
      .stableNormalized();
}

}  // namespace

Regression regress_on_components(Matrix x, Matrix y, Index most, RegressionAxes kind) {
  const bool principal = kind == RegressionAxes::kPrincipal;
  most = std::min({most, x.rows(), x.cols()});
  const Vector lengths = x.colwise().norm();
  Regression fit{principal ? principal_axes(x, most) : Matrix(x.cols(), most),
                 Matrix(x.cols(), most), Matrix(y.cols(), most), Vector(most)};
  Index k = 0;
  for (; k < most; ++k) {
    checkpoint();
    Vector axis = principal ? Vector(fit.projection.col(k)) : covarying_axis(x, y);
    axis *= sign_of_largest(axis);
    const Vector score = product(x, axis);
    fit.squares[k] = score.squaredNorm();
    // What is left of an exact dependency is rounding error.
    if (!(score.norm() > kRootNoise * axis.cwiseProduct(lengths).norm())) break;
    fit.responses.col(k) = cross(y, score) / fit.squares[k];
    y.noalias() -= score * fit.responses.col(k).transpose();
    fit.loadings.col(k) = fit.projection.col(k) = axis;
    if (principal) continue;
    fit.loadings.col(k) = cross(x, score) / fit.squares[k];
    x.noalias() -= score * fit.loadings.col(k).transpose();
    fit.projection.col(k) -=
        product(fit.projection.leftCols(k), cross(fit.loadings.leftCols(k), axis));
  }
  return {fit.projection.leftCols(k), fit.loadings.leftCols(k), fit.responses.leftCols(k),
          fit.squares.head(k)};
}

}  // namespace loadstone
