// Fills the triangle of distances, from a dist object or from the rows.
#include <cmath>

#include "linalg/moments.h"
#include "methods/trees/linkage_points.h"
#include "methods/trees/triangle.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

// From here on, a product is faster than a loop over differences.
constexpr Index kLeastProductColumns = 32;

// |a|^2 + |b|^2 - 2a'b has an error near eps (|a|^2 + |b|^2). Above this share of that sum it keeps
// 12 digits, and below it the pair is measured again from its differences.
constexpr double kTrustedShare = 1e-3;

// Medians of a few points. They are values of the data, so whole numbers stay whole and ties exact.
Vector middle_of(const Matrix& points) {
  const Index count = std::min<Index>(points.cols(), 65);
  Matrix some = points(Eigen::all, Eigen::seqN(0, count, points.cols() / count)).eval().transpose();
  for (auto values : some.colwise())
    std::nth_element(values.begin(), values.begin() + count / 2, values.end());
  return some.row(count / 2);
}

void fill_by_products(const RowSource& rows, Metric metric, const Triangle& triangle) {
  constexpr Index kTile = 192;
  const Matrix points = as_points(rows);
  const Matrix centred = points.colwise() - middle_of(points);
  const Vector norms = centred.colwise().squaredNorm();
  const Index n = rows.rows;
  const Index tasks = pieces(n, kTile);
  const double flops = static_cast<double>(n * n) * static_cast<double>(rows.cols);
  parallel_for(tasks, team_size(tasks, flops), [&](Index task, int) {
    const Index first = task * kTile;
    const auto queries = centred.middleCols(first, std::min(kTile, n - first));
    for (Index start = first; start < n; start += kTile) {
      checkpoint();
      const Index end = std::min(start + kTile, n);
      const Matrix products = cross(centred.middleCols(start, end - start), queries);
      for (Index i = first; i < first + queries.cols(); ++i) {
        const Index from = std::max(start, i + 1);
        auto out = Eigen::ArrayXd::Map(triangle.after(i) + from, end - from);
        const auto sums = norms.segment(from, out.size()).array() + norms[i];
        out = sums - 2 * products.col(i - first).tail(out.size()).array();
        for (Index j = 0; j < out.size(); ++j) {
          if (!(out[j] > kTrustedShare * sums[j]))
            out[j] = (points.col(i) - points.col(from + j)).squaredNorm();
        }
        if (metric == Metric::kEuclidean) out = out.sqrt();
      }
    }
  });
}

void fill_by_differences(const RowSource& rows, Metric metric, const Triangle& triangle) {
  constexpr Index kQueries = 64;
  constexpr Index kPoints = 256;
  const Index n = rows.rows;
  Matrix points(n, rows.cols);
  rows.fill(0, output(points));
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
        kernels().distances(input(points.middleRows(from, end - from)), &queries(0, q), metric,
                            triangle.after(first + q) + from);
      }
    }
  });
}

// Calls change(i, row) on the distances from each i to those after it.
template <class Change>
void change_rows(const Triangle& triangle, Index n, const Change& change) {
  parallel_for(n - 1, team_size(n, 50.0 * static_cast<double>(n * n)), [&](Index i, int) {
    change(i, Eigen::ArrayXd::Map(triangle.after(i) + i + 1, n - i - 1));
  });
}

}  // namespace

Merges link_distances(const double* distances, double largest, const Vector& sizes,
                      Linkage linkage) {
  const Index n = sizes.size();
  const bool squared = linkage == Linkage::kWardD2;
  const double scale = normaliser(largest);
  Triangle triangle(sizes, linkage);
  change_rows(triangle, n, [&](Index i, auto row) {
    row = scale * Eigen::ArrayXd::Map(distances + i * (2 * n - i - 1) / 2, row.size());
    if (squared) row = row.square();
  });
  Merges merges = squared ? with_roots(triangle.link()) : triangle.link();
  for (Merge& merge : merges) merge.height /= scale;
  return merges;
}

Merges link_all_pairs(const RowSource& rows, const Vector& sizes, Metric metric, Linkage linkage) {
  const Index n = rows.rows;
  const bool squared = linkage == Linkage::kWardD2 || linkage >= Linkage::kMedian;
  const bool euclidean = metric == Metric::kEuclidean;
  Triangle triangle(sizes, linkage);
  const bool by_products = rows.cols >= kLeastProductColumns && metric != Metric::kManhattan;
  (by_products ? fill_by_products : fill_by_differences)(
      rows, squared && euclidean ? Metric::kSquared : metric, triangle);
  if (squared && !euclidean) change_rows(triangle, n, [](Index, auto row) { row = row.square(); });
  if (linkage == Linkage::kWardD2 && euclidean && (sizes.array() != 1).any()) {
    change_rows(triangle, n, [&](Index i, auto row) {
      row *= 2 / (1 / sizes[i] + sizes.tail(row.size()).array().inverse());
    });
  }
  return squared ? with_roots(triangle.link()) : triangle.link();
}

}  // namespace loadstone
