#include "linalg/point_tree.h"

#include "support/parallel.h"

namespace loadstone {

PointTree::PointTree(const Matrix& points, std::vector<int> members, Metric metric)
    : points_(points), members_(std::move(members)), slots_(points.cols()), metric_(metric) {
  const auto count = static_cast<Index>(members_.size());
  std::vector<std::pair<double, int>> keys(count);
  split(0, count, keys);

  // An unused point lies infinitely far off, and an unused box is inside out.
  for (Index size = count;; size = pieces(size, kFan)) {
    const Index cells = pieces(size, kFan) * kFan * points.rows();
    const Index high_cells = levels_.empty() ? 0 : cells;
    levels_.push_back({size, Buffer<double>(cells), Buffer<double>(high_cells)});
    std::fill_n(levels_.back().low.data(), cells, kFar);
    std::fill_n(levels_.back().high.data(), high_cells, -kFar);
    if (size <= kFan) break;
  }
  for (Index slot = 0; slot < count; ++slot) {
    slots_[members_[slot]] = static_cast<int>(slot);
    move(members_[slot]);
  }
}

// Halves the range on its most varied dimension, at a boundary between the nodes that it spans.
void PointTree::split(Index first, Index count, std::vector<std::pair<double, int>>& keys) {
  if (count <= kFan) return;
  checkpoint();
  Index unit = kFan;
  while (unit * kFan < count) unit *= kFan;
  const Index half = pieces(count, unit) / 2 * unit;

  const Index sampled = std::min<Index>(count, 64);
  Matrix sample(points_.rows(), sampled);
  for (Index i = 0; i < sampled; ++i)
    sample.col(i) = points_.col(members_[first + i * count / sampled]);
  const Vector middle = sample.rowwise().mean();
  Index dimension = 0;
  (sample.colwise() - middle).cwiseAbs().rowwise().sum().eval().maxCoeff(&dimension);

  for (Index i = first; i < first + count; ++i)
    keys[i] = {points_(dimension, members_[i]), members_[i]};
  std::nth_element(keys.begin() + first, keys.begin() + first + half, keys.begin() + first + count);
  for (Index i = first; i < first + count; ++i) members_[i] = keys[i].second;
  const std::array<Index, 3> ends{first, first + half, first + count};
  parallel_for(2, team_size(2, 5e3 * static_cast<double>(count)),
               [&](Index side, int) { split(ends[side], ends[side + 1] - ends[side], keys); });
}

void PointTree::move(int member) {
  Index entry = slots_[member];
  const double* point = &points_(0, member);
  double* slot = levels_[0].low.data() + offset(entry);
  for (Index j = 0; j < points_.rows(); ++j) slot[j * kFan] = point[j];
  for (std::size_t level = 1; level < levels_.size(); ++level) {
    entry /= kFan;
    double* low = levels_[level].low.data() + offset(entry);
    double* high = levels_[level].high.data() + offset(entry);
    for (Index j = 0; j < points_.rows(); ++j) {
      low[j * kFan] = std::min(low[j * kFan], point[j]);
      high[j * kFan] = std::max(high[j * kFan], point[j]);
    }
  }
}

void PointTree::remove(int member) { levels_[0].low.data()[offset(slots_[member])] = kFar; }

}  // namespace loadstone
