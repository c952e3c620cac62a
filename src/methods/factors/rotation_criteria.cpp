#include "methods/factors/rotation_criteria.h"

namespace loadstone {
namespace {

// With S the squared loadings, r its row sums and c its column sums, the derivative is
// L o (own S + across r + down c + all sum(S)). The criterion is quartic, so is L . derivative / 4.
struct Quartic {
  double own;
  double across;
  double down;
  double all;
};

double quartic(Quartic weights, const Matrix& loadings, Matrix& gradient) {
  Vector rows = Vector::Zero(loadings.rows());
  if (weights.across != 0) kernels().row_squares(input(loadings), rows.data());
  rows.array() = weights.across * rows.array() + weights.all * rows.sum();
  double total = 0;
  for (Index j = 0; j < loadings.cols(); ++j) {
    total += kernels().quartic_column(&loadings(0, j), rows.data(), loadings.rows(), weights.own,
                                      weights.down, &gradient(0, j));
  }
  return total / 4;
}

// The sum over variables of the geometric mean of their squared loadings plus delta (Yates 1987).
double geomin(double delta, const Matrix& loadings, Matrix& gradient) {
  const auto k = static_cast<double>(loadings.cols());
  gradient = loadings.array().square() + delta;
  Eigen::ArrayXd logs = Eigen::ArrayXd::Zero(loadings.rows());
  // Eight factors of a product cannot underflow, and share one logarithm.
  for (Index j = 0; j < loadings.cols(); j += 8) {
    logs += gradient.middleCols(j, std::min<Index>(8, loadings.cols() - j))
                .rowwise()
                .prod()
                .array()
                .log();
  }
  const Eigen::ArrayXd means = (logs / k).exp();
  gradient = (loadings.array() / gradient.array()).colwise() * (2 / k * means).eval();
  return means.sum();
}

}  // namespace

double criterion(const RotationSettings& settings, const Matrix& loadings, Matrix& gradient) {
  const double share = settings.parameter / static_cast<double>(loadings.rows());
  switch (settings.criterion) {
    case Criterion::kOblimin:
      return quartic({-1, 1, share, -share}, loadings, gradient);
    case Criterion::kGeomin:
      return geomin(settings.parameter, loadings, gradient);
    case Criterion::kTarget:
      gradient = settings.target.array().isNaN().select(0, loadings - settings.target);
      return gradient.squaredNorm() / 2;
    default:
      return quartic({-1, 0, share, 0}, loadings, gradient);
  }
}

}  // namespace loadstone
