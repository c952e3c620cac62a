#include "methods/correlations/latent.h"

#include <algorithm>

#include "support/normal.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

constexpr int kMostLatentSweeps = 2000;
constexpr double kGapTolerance = 1e-11;
constexpr double kRatingTolerance = 1e-5;

double mean_between(double mean, double sd, double low, double high) {
  if (std::isinf(low) && std::isinf(high)) return mean;
  const double from = (low - mean) / sd;
  const double to = (high - mean) / sd;
  const double chance = normal_between(from, to);
  if (chance < 1e-290) return std::clamp(mean, low, high);
  return mean + sd * (normal_density(from) - normal_density(to)) / chance;
}

}  // namespace

void expected_values(const MatrixView& low, const MatrixView& high, const Matrix& precision,
                     MatrixSlot means) {
  constexpr Index kRows = 64;
  const Index p = precision.rows();
  const Vector sd = precision.diagonal().cwiseInverse().cwiseSqrt();
  const Index tasks = pieces(low.rows(), kRows);
  const double flops = static_cast<double>(low.size()) * static_cast<double>(20 * p + 2e4);
  parallel_for(tasks, team_size(tasks, flops), [&](Index task, int) {
    for (Index i = task * kRows; i < std::min(low.rows(), (task + 1) * kRows); ++i) {
      const Vector from = low.row(i);
      const Vector to = high.row(i);
      const bool rated =
          (from.array() < to.array() && (from.array().isFinite() || to.array().isFinite())).any();
      Vector z = from.cwiseMax(to.cwiseMin(0));
      double change = 1;
      for (int sweep = 0;
           sweep < kMostLatentSweeps && change > (rated ? kRatingTolerance : kGapTolerance);
           ++sweep) {
        change = 0;
        for (Index j = 0; j < p; ++j) {
          if (from[j] == to[j]) continue;
          const double given_others = z[j] - precision.col(j).dot(z) / precision(j, j);
          const double next = mean_between(given_others, sd[j], from[j], to[j]);
          change = std::max(change, std::abs(next - z[j]));
          z[j] = next;
        }
      }
      means.row(i) = z;
    }
  });
}

}  // namespace loadstone
