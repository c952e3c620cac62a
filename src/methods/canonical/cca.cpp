#include "methods/canonical/cca.h"

#include <cmath>

#include "linalg/dense.h"
#include "linalg/svd.h"

namespace loadstone {
namespace {

// Where each block's Cholesky factor U is enough, Qx'Qy = Ux^-1' Cxy Uy^-1.
std::optional<Cca> well_conditioned(const Matrix& correlation, const Vector& noise,
                                    const Vector& multiplier, Index p) {
  const Index q = correlation.cols() - p;
  const auto x = quick_whitening(correlation.topLeftCorner(p, p), noise.head(p));
  const auto y =
      x ? quick_whitening(correlation.bottomRightCorner(q, q), noise.tail(q)) : std::nullopt;
  if (!x || !y) return std::nullopt;
  const FullSvd svd = full_svd(
      cross(cross(correlation.bottomLeftCorner(q, p), y->inverse), x->inverse).transpose());
  const auto describe = [&](const Whitening& block, const Matrix& directions, Index first) {
    const Index count = directions.rows();
    const Matrix weights = upper_product(block.inverse, directions);
    return CanonicalBlock{block.weights(multiplier.segment(first, count), weights),
                          cross(correlation.block(first, first, count, count), weights),
                          block.null_vectors};
  };
  return Cca{svd.values.cwiseMin(1), describe(*x, svd.left, 0), describe(*y, svd.right, p)};
}

// Angles are all that matter, so a square root of Z'Z replaces Z.
Cca from_root(const Matrix& root, const Vector& noise, const Vector& multiplier, Index p) {
  const Index q = root.cols() - p;
  const OrderedQr x = ordered_qr(root.leftCols(p), noise.head(p));
  const OrderedQr y = ordered_qr(root.rightCols(q), noise.tail(q));
  if (x.kept.empty() || y.kept.empty()) return {};
  const FullSvd svd = full_svd(cross(x.q, y.q));
  const auto describe = [&](const OrderedQr& block, const Matrix& directions, Index first) {
    const Index count = block.null_vectors.rows();
    return CanonicalBlock{
        block.weights(multiplier.segment(first, count), upper_product(block.inverse, directions)),
        cross(root.middleCols(first, count), product(block.q, directions)), block.null_vectors};
  };
  return {svd.values.cwiseMin(1), describe(x, svd.left, 0), describe(y, svd.right, p)};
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
// the singular values of Qx'Qy.
Cca cca(const Moments& moments, double rows, Index x_columns, const Table* table) {
  const auto varies = moments.sd.array() > 0;
  const Vector inverse_sd = varies.select(moments.sd.cwiseInverse(), 0);
  const Scaling scaling{moments.center, inverse_sd / std::sqrt(rows - 1)};
  const Vector noise =
      rounding_noise(moments.center, inverse_sd).array() + (table == nullptr ? kRootNoise : 0);
  std::optional<Cca> fit =
      well_conditioned(moments.correlation, noise, scaling.multiplier, x_columns);
  if (!fit) {
    const Matrix root =
        table == nullptr
            ? square_root(moments.correlation)
            : data_root(weighted(rows_of(*table, scaling), table->weights), moments.correlation);
    fit = from_root(root, noise, scaling.multiplier, x_columns);
  }
  fix_signs(*fit);
  return std::move(*fit);
}

}  // namespace loadstone
