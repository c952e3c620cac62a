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
Vector covarying_axis(const MatrixView& covariances) {
  return (covariances * symmetric_eigen(cross(covariances, covariances), 1).vectors.col(0))
      .stableNormalized();
}

}  // namespace

// X is never deflated. Each score, and what is left of Y, is cleared of the earlier scores instead,
// which is as accurate (Bjorck and Indahl 2017) and reads X twice a component.
Regression regress_on_components(const Matrix& x, Matrix y, Index most, RegressionAxes kind) {
  const bool principal = kind == RegressionAxes::kPrincipal;
  most = std::min({most, x.rows(), x.cols()});
  const Vector lengths = x.colwise().norm();
  Regression fit{principal ? principal_axes(x, most) : Matrix(x.cols(), most),
                 Matrix(x.cols(), most), Matrix(y.cols(), most), Vector(most)};
  Matrix scores(x.rows(), most);
  Matrix covariances = cross(x, y);
  Index k = 0;
  // Returns the weights of what it took.
  const auto clear = [&](MatrixSlot columns, Index count) {
    const auto earlier = scores.leftCols(count);
    Matrix along = fit.squares.head(count).cwiseInverse().asDiagonal() * cross(earlier, columns);
    columns -= product(earlier, along);
    return along;
  };
  for (; k < most; ++k) {
    checkpoint();
    Vector axis = principal ? Vector(fit.projection.col(k)) : covarying_axis(covariances);
    axis *= sign_of_largest(axis);
    auto score = scores.col(k);
    score = product(x, axis);
    fit.loadings.col(k) = fit.projection.col(k) = axis;
    for (int round = 0; round < 2 && !principal; ++round)
      fit.projection.col(k) -= product(fit.projection.leftCols(k), clear(score, k));
    fit.squares[k] = score.squaredNorm();
    // What is left of an exact dependency is rounding error.
    if (!(score.norm() > kRootNoise * axis.cwiseProduct(lengths).norm())) break;
    fit.responses.col(k) = cross(y, score) / fit.squares[k];
    y.noalias() -= score * fit.responses.col(k).transpose();
    if (principal) continue;
    clear(y, k + 1);
    Matrix both(x.rows(), y.cols() + 1);
    both << y, score / fit.squares[k];
    both = cross(x, both);
    covariances = both.leftCols(y.cols());
    fit.loadings.col(k) = both.col(y.cols());
  }
  return {fit.projection.leftCols(k), fit.loadings.leftCols(k), fit.responses.leftCols(k),
          fit.squares.head(k)};
}

}  // namespace loadstone
