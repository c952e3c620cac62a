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
  return [&points, metric](Index first, Index count) {
    constexpr Index kBlock = 64;  // It stays in cache for all the queries.
    const Index n = points.rows();
    const Matrix queries = points.middleRows(first, count).transpose();
    Matrix distances(n, count);
    for (Index start = 0; start < n; start += kBlock) {
      const Input block = input(points.middleRows(start, std::min(kBlock, n - start)));
      for (Index q = 0; q < count; ++q)
        kernels().distances(block, &queries(0, q), metric, &distances(start, q));
    }
    return distances;
  };
}

Matrix silhouettes(const Distances& from, const Eigen::Ref<const Eigen::MatrixXi>& labels) {
  const Index n = labels.rows();
  const auto by_cluster = [&](const auto& values, Index partition, Index clusters) {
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
  constexpr Index kQueries = 16;
  const Index tasks = pieces(n, kQueries);
  parallel_for(tasks, team_size(tasks, flops, n * kQueries), [&](Index task, int) {
    const Index first = task * kQueries;
    const Matrix distances = from(first, std::min(kQueries, n - first));
    for (Index q = 0; q < distances.cols(); ++q) {
      for (Index s = 0; s < labels.cols(); ++s) {
        const Vector totals = by_cluster(distances.col(q), s, sizes[s].size());
        widths(s, first + q) = width(totals, sizes[s], labels(first + q, s));
      }
    }
  });
  return widths;
}

}  // namespace loadstone
