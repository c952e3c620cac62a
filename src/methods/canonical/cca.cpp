#include "methods/canonical/cca.h"

#include <cmath>

#include "linalg/dense.h"
#include "linalg/svd.h"

namespace loadstone {
namespace {

CanonicalBlock describe_block(const MatrixView& root, const OrderedQr& qr, const Matrix& directions,
                              const Vector& multiplier) {
  const Matrix kept_weights = product(qr.inverse, directions);
  Matrix weights = Matrix::Zero(root.cols(), directions.cols());
  for (Index i = 0; i < kept_weights.rows(); ++i) {
    weights.row(qr.kept[i]) = kept_weights.row(i) * multiplier[qr.kept[i]];
  }
  return {weights, cross(root, product(qr.q, directions)), qr.relations};
}

void flip(CanonicalBlock& block, Index j, double sign) {
  block.weights.col(j) *= sign;
  block.structure.col(j) *= sign;
}

// A pair turns as one, by its x variate's strongest correlation; an unpaired variate, by its own.
void fix_signs(Cca& fit) {
  const Index pairs = fit.correlations.size();
  for (Index j = 0; j < fit.x.weights.cols(); ++j) {
    const double sign = sign_of_largest(fit.x.structure.col(j));
    flip(fit.x, j, sign);
    if (j < pairs) flip(fit.y, j, sign);
  }
  for (Index j = pairs; j < fit.y.weights.cols(); ++j) {
    flip(fit.y, j, sign_of_largest(fit.y.structure.col(j)));
  }
}

}  // namespace

// Bjorck and Golub (1973): with orthonormal bases Qx and Qy of the blocks, the correlations are
// the singular values of Qx'Qy. Angles are all that matter, so a square root of Z'Z replaces Z.
Cca cca(const Moments& moments, double rows, Index x_columns, const Table* table) {
  const auto varies = moments.spread.array() > 0;
  const Vector inverse_spread = varies.select(moments.spread.cwiseInverse(), 0);
  const Scaling scaling{moments.center, inverse_spread / std::sqrt(rows - 1)};
  const Matrix root =
      table == nullptr
          ? square_root(moments.correlation)
          : data_root(weighted(rows_of(*table, scaling), table->weights), moments.correlation);
  const Vector noise =
      rounding_noise(moments.center, inverse_spread).array() + (table == nullptr ? kRootNoise : 0);

  const Index y_columns = root.cols() - x_columns;
  const OrderedQr x = ordered_qr(root.leftCols(x_columns), noise.head(x_columns));
  const OrderedQr y = ordered_qr(root.rightCols(y_columns), noise.tail(y_columns));
  if (x.kept.empty() || y.kept.empty()) return {};
  const FullSvd svd = full_svd(cross(x.q, y.q));

  Cca fit{
      svd.values.cwiseMin(1),
      describe_block(root.leftCols(x_columns), x, svd.left, scaling.multiplier.head(x_columns)),
      describe_block(root.rightCols(y_columns), y, svd.right, scaling.multiplier.tail(y_columns))};
  fix_signs(fit);
  return fit;
}

}  // namespace loadstone
