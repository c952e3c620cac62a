#include "methods/partitions/silhouette.h"

#include <limits>

#include "support/parallel.h"

namespace loadstone {
namespace {

double width(const Vector& totals, const Vector& sizes, Index own) {
  double other = std::numeric_limits<double>::infinity();
  for (Index c = 0; c < sizes.size(); ++c) {
    if (c != own && sizes[c] > 0) other = std::min(other, totals[c] / sizes[c]);
  }
  if (sizes[own] < 2 || std::isinf(other)) return 0;
  const double inside = totals[own] / (sizes[own] - 1);
  return other == inside ? 0 : (other - inside) / std::max(other, inside);
}

}  // namespace

Distances distances_among(const Matrix& points, Metric metric) {
  return [&points, metric](Index i) {
    const Vector row = points.row(i);
    Vector distances(points.rows());
    kernels().distances(input(points), row.data(), metric, distances.data());
    return distances;
  };
}

Matrix silhouettes(const Distances& from, const Eigen::Ref<const Eigen::MatrixXi>& labels) {
  const Index n = labels.rows();
  const auto by_cluster = [&](const Vector& values, Index partition, Index clusters) {
    Vector totals = Vector::Zero(clusters);
    for (Index i = 0; i < n; ++i) totals[labels(i, partition)] += values[i];
    return totals;
  };
  std::vector<Vector> sizes;
  for (Index s = 0; s < labels.cols(); ++s) {
    sizes.push_back(by_cluster(Vector::Ones(n), s, labels.col(s).maxCoeff() + 1));
  }
  Matrix widths(labels.cols(), n);
  const double flops = static_cast<double>(n * n) * static_cast<double>(100 + 50 * labels.cols());
  parallel_for(n, team_size(n, flops), [&](Index i, int) {
    const Vector distances = from(i);
    for (Index s = 0; s < labels.cols(); ++s) {
      widths(s, i) = width(by_cluster(distances, s, sizes[s].size()), sizes[s], labels(i, s));
    }
  });
  return widths;
}

}  // namespace loadstone
