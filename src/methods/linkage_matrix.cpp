// Fills the triangle of distances, from a dist object or from the rows.
#include <cmath>

#include "linalg/moments.h"
#include "methods/triangle.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

Merges with_roots(Merges merges) {
  for (Merge& merge : merges) merge.height = std::sqrt(std::max(merge.height, 0.0));
  return merges;
}

}  // namespace

Merges link_distances(const double* distances, double largest, const Vector& sizes,
                      Linkage linkage) {
  const Index n = sizes.size();
  const bool squared = linkage == Linkage::kWardD2;
  const double scale = normaliser(largest);
  Triangle triangle(sizes, linkage);
  parallel_for(n - 1, team_size(n, 50.0 * static_cast<double>(n * n)), [&](Index i, int) {
    const auto given = Vector::Map(distances + i * (2 * n - i - 1) / 2, n - i - 1);
    auto row = Vector::Map(triangle.after(i) + i + 1, n - i - 1);
    if (squared) {
      row = (scale * given).cwiseAbs2();
    } else {
      row = scale * given;
    }
  });
  Merges merges = squared ? with_roots(triangle.link()) : triangle.link();
  for (Merge& merge : merges) merge.height /= scale;
  return merges;
}

Merges link_all_pairs(const RowSource& rows, const Vector& sizes, Metric metric, Linkage linkage) {
  constexpr Index kQueries = 64;
  constexpr Index kPoints = 256;
  const Index n = rows.rows;
  const bool squared = linkage == Linkage::kWardD2 || linkage >= Linkage::kMedian;
  const bool square_after = squared && metric != Metric::kEuclidean;
  if (squared && metric == Metric::kEuclidean) metric = Metric::kSquared;
  Matrix points(n, rows.cols);
  rows.fill(0, output(points));

  Triangle triangle(sizes, linkage);
  const Index tasks = pieces(n, kQueries);
  const double flops = static_cast<double>(n * n) * static_cast<double>(50 + 2 * rows.cols);
  parallel_for(tasks, team_size(tasks, flops), [&](Index task, int) {
    const Index first = task * kQueries;
    const Matrix queries = points.middleRows(first, std::min(kQueries, n - first)).transpose();
    for (Index start = first; start < n; start += kPoints) {
      checkpoint();
      const Index end = std::min(start + kPoints, n);
      for (Index q = 0; q < queries.cols() && first + q + 1 < end; ++q) {
        const Index from = std::max(start, first + q + 1);
        double* out = triangle.after(first + q) + from;
        kernels().distances(input(points.middleRows(from, end - from)), &queries(0, q), metric,
                            out);
        if (square_after) {
          Vector::Map(out, end - from) = Vector::Map(out, end - from).cwiseAbs2();
        }
      }
    }
  });
  return squared ? with_roots(triangle.link()) : triangle.link();
}

}  // namespace loadstone
