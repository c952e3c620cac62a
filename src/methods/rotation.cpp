#include "methods/rotation.h"

#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "linalg/dense.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

constexpr int kMostSweeps = 10000;
constexpr double kTolerance = 1e-11;

// The criteria take fourth powers, which must not overflow.
Matrix in_own_unit(const Matrix& loadings) {
  const double size = loadings.cwiseAbs().maxCoeff();
  return size > 0 ? Matrix(loadings / size) : loadings;
}

struct Run {
  Rotation rotation;
  double criterion;
};

// Turning two columns by an angle a changes the criterion by a sinusoid in 4a, so each pair goes
// straight to its best angle. A stationary point that is not a pair's maximum is left at once.
Run climb(const Matrix& loadings, Matrix transform) {
  Matrix turned = product(loadings, transform);
  const Index p = turned.rows();
  const Index k = turned.cols();
  const auto n = static_cast<double>(p);
  const double flat =
      kTolerance * turned.rowwise().squaredNorm().squaredNorm() / static_cast<double>(k);
  bool converged = false;
  for (int sweep = 0; sweep < kMostSweeps && !converged; ++sweep) {
    checkpoint();
    converged = true;
    for (Index i = 0; i < k; ++i) {
      for (Index j = i + 1; j < k; ++j) {
        std::array<double, 4> sums{};
        kernels().orthomax_sums(&turned(0, i), &turned(0, j), p, sums.data());
        const double slope = sums[3] - 2 * sums[0] * sums[1] / n;
        const double bend = sums[2] - (sums[0] * sums[0] - sums[1] * sums[1]) / n;
        if (std::abs(slope) <= flat && bend >= -flat) continue;
        converged = false;
        const double angle = std::atan2(slope, bend) / 4;
        const double c = std::cos(angle);
        const double s = std::sin(angle);
        kernels().turn_pair(&turned(0, i), &turned(0, j), p, c, s);
        kernels().turn_pair(&transform(0, i), &transform(0, j), k, c, s);
      }
    }
  }
  const Matrix squares = turned.cwiseAbs2();
  return {{transform, converged},
          squares.squaredNorm() - squares.colwise().sum().squaredNorm() / n};
}

Matrix starting_turn(Index k, Index number) {
  if (number == 0) return Matrix::Identity(k, k);
  Random random(number);
  Matrix turn = random_matrix(k, k, random);
  orthonormalise(turn);
  orthonormalise(turn);
  return turn;
}

}  // namespace

Rotation varimax(const Matrix& loadings, bool normalise, Index starts) {
  Matrix weighted = in_own_unit(loadings);
  if (normalise) {
    // A row of rounding errors has no direction, so it is not blown up to length 1.
    const Vector lengths = weighted.rowwise().norm();
    const Vector weights = (lengths.array() > 1e-14).select(lengths.cwiseInverse(), 0);
    weighted = weights.asDiagonal() * weighted;
  }
  const Index k = loadings.cols();
  if (k <= 2) starts = 1;  // One plane has one maximum.
  std::vector<Run> runs(starts);
  const double flops = 300.0 * static_cast<double>(starts * k * k * (loadings.rows() + 100));
  parallel_for(starts, team_size(starts, flops),
               [&](Index i, int) { runs[i] = climb(weighted, starting_turn(k, i)); });
  const Run* best = runs.data();
  for (const Run& run : runs) {
    if (run.criterion > best->criterion + 1e-10 * std::abs(best->criterion)) best = &run;
  }
  return best->rotation;
}

// U is the least-squares map from the varimax loadings to their signed powers.
Rotation promax(const Matrix& loadings, const Rotation& varimax, double power) {
  const Matrix turned = in_own_unit(product(loadings, varimax.transform));
  const Matrix target = turned.array() * turned.array().abs().pow(power - 1);
  const std::optional<Matrix> inverse = invert_definite(cross(turned, turned));
  if (!inverse) return {Matrix(), false};
  const Matrix map = product(*inverse, cross(turned, target));
  const std::optional<Matrix> covariance = invert_definite(cross(map, map));
  if (!covariance) return {Matrix(), false};
  return {product(varimax.transform, map * covariance->diagonal().cwiseSqrt().asDiagonal()),
          varimax.converged};
}

// Factor j explains entry j of the diagonal of Phi L'L; these add up to the total communality.
RotatedLoadings arrange(const Matrix& loadings, const Matrix& transform, bool by_squares) {
  const std::optional<Matrix> phi = invert_definite(cross(transform, transform));
  if (!phi) return {};
  const Matrix turned = in_own_unit(product(loadings, transform));
  Vector explained = turned.colwise().squaredNorm();
  if (!by_squares) explained = phi->cwiseProduct(cross(turned, turned)).rowwise().sum();
  std::vector<Index> order(transform.cols());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return explained[a] > explained[b]; });

  Matrix shuffle = Matrix::Zero(transform.cols(), transform.cols());
  for (Index j = 0; j < shuffle.cols(); ++j) {
    shuffle(order[j], j) = turned.col(order[j]).sum() < 0 ? -1 : 1;
  }
  const Matrix arranged = product(transform, shuffle);
  return {product(loadings, arranged), arranged, cross(shuffle, product(*phi, shuffle))};
}

}  // namespace loadstone
