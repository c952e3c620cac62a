#include "methods/canonical/cca_resample.h"

#include <cmath>
#include <numeric>
#include <vector>

#include "linalg/dense.h"
#include "linalg/eigen.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

// log of Wilks' lambda = log|I - C'C| for the cross-products C of the variates from each pair on.
Vector log_wilks(const Matrix& cross_products) {
  Vector logs(std::min(cross_products.rows(), cross_products.cols()));
  for (Index k = 0; k < logs.size(); ++k) {
    const auto rest =
        cross_products.bottomRightCorner(cross_products.rows() - k, cross_products.cols() - k);
    const std::optional<Matrix> root =
        cholesky(Matrix::Identity(rest.cols(), rest.cols()) - cross(rest, rest));
    logs[k] = root ? 2 * root->diagonal().array().log().sum() : -HUGE_VAL;
  }
  return logs;
}

}  // namespace

Vector permutation_p_values(const Matrix& x_variates, const Matrix& y_variates, Index permutations,
                            std::uint64_t seed) {
  const bool x_narrower = x_variates.cols() < y_variates.cols();
  const Matrix& fixed = x_narrower ? y_variates : x_variates;
  const Matrix& moved = x_narrower ? x_variates : y_variates;
  const Index n = fixed.rows();
  const Vector observed = log_wilks(cross(fixed, moved));
  const double flops = static_cast<double>(permutations * moved.size()) *
                       static_cast<double>(2 * fixed.cols() + 100);
  const int team = team_size(permutations, flops, n + moved.size());
  std::vector<Vector> counts(team, Vector::Zero(observed.size()));
  parallel_for(permutations, team, [&](Index draw, int worker) {
    Random random(seed, draw);
    std::vector<int> order(n);
    std::iota(order.begin(), order.end(), 0);
    for (Index i = n - 1; i > 0; --i) std::swap(order[i], order[random.below(i + 1)]);
    Matrix shuffled(n, moved.cols());
    for (Index j = 0; j < moved.cols(); ++j) {
      for (Index i = 0; i < n; ++i) shuffled(i, j) = moved(order[i], j);
    }
    counts[worker].array() +=
        (log_wilks(cross(fixed, shuffled)).array() <= observed.array() + 1e-12).cast<double>();
    report_progress(static_cast<double>(draw) / static_cast<double>(permutations));
  });
  Vector p_values = Vector::Ones(observed.size());
  for (const Vector& count : counts) p_values += count;
  for (Index k = 1; k < p_values.size(); ++k) p_values[k] = std::max(p_values[k], p_values[k - 1]);
  return p_values / static_cast<double>(permutations + 1);
}

RidgeProblem::RidgeProblem(const Matrix& x, const Matrix& y) {
  const auto freedom = static_cast<double>(x.rows() - 1);
  x_variances_ = x.colwise().squaredNorm() / freedom;
  y_variances_ = y.colwise().squaredNorm() / freedom;
  covariance_ = cross(x, y) / freedom;
}

RidgePairs RidgeProblem::solve(double x_ridge, double y_ridge) const {
  const Vector x_scale = (x_variances_.array() + x_ridge).rsqrt();
  const Vector y_scale = (y_variances_.array() + y_ridge).rsqrt();
  const Matrix kernel = x_scale.asDiagonal() * covariance_ * y_scale.asDiagonal();
  const Spectrum right = symmetric_eigen(cross(kernel, kernel));
  const Index pairs =
      std::clamp<Index>((right.values.array() > 1e-10 * right.values[0]).count(), 1, kernel.rows());
  const auto directions = right.vectors.leftCols(pairs);
  return {x_scale.asDiagonal() * product(kernel, directions), y_scale.asDiagonal() * directions,
          right.values.head(pairs).cwiseMax(0).cwiseSqrt()};
}

Matrix RidgeProblem::held_out(const Matrix& x, const Matrix& y, const Vector& grid) const {
  Matrix correlations(grid.size(), grid.size());
  const double flops = 20.0 * static_cast<double>(correlations.size() * covariance_.size()) *
                       static_cast<double>(y.cols() + 50);
  parallel_for(
      correlations.size(),
      team_size(correlations.size(), flops, 3 * covariance_.size() + 4 * y.cols() * y.cols()),
      [&](Index cell, int) {
        const RidgePairs pairs = solve(grid[cell % grid.size()], grid[cell / grid.size()]);
        Vector a = product(x, pairs.x.leftCols(1));
        Vector b = product(y, pairs.y.leftCols(1));
        a.array() -= a.mean();
        b.array() -= b.mean();
        correlations(cell) = a.normalized().dot(b.normalized());
      });
  return correlations;
}

}  // namespace loadstone
