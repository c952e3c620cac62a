#include "linalg/point_tree.h"

#include "support/parallel.h"

namespace loadstone {
namespace {

// The dimensions in which the sample has just two values, farther apart than `least`, each with
// their midpoint. Halving on one such flag would scatter the points that share the others' values,
// so points are first sorted by their whole pattern of flags.
std::vector<std::pair<Index, double>> wide_flags(const Matrix& sample, double least) {
  constexpr std::size_t kMostFlags = 52;  // The bits of a double.
  std::vector<std::pair<Index, double>> flags;
  for (Index j = 0; j < sample.rows() && flags.size() < kMostFlags; ++j) {
    const auto values = sample.row(j).array();
    const double first = values[0];
    const auto other =
        std::find_if(values.begin(), values.end(), [&](double x) { return x != first; });
    if (other != values.end() && std::abs(*other - first) > least &&
        std::all_of(other, values.end(), [&](double x) { return x == first || x == *other; })) {
      flags.emplace_back(j, (first + *other) / 2);
    }
  }
  return flags;
}

}  // namespace

PointTree::PointTree(const Matrix& points, std::vector<int> members, Metric metric)
    : dimensions_(points.rows()), members_(std::move(members)), metric_(metric) {
  const auto count = static_cast<Index>(members_.size());
  std::vector<Key> keys(count);
  split(points, 0, count, keys);

  // An unused point lies infinitely far off, and an unused box is inside out.
  for (Index size = count;; size = pieces(size, kFan)) {
    const Index cells = pieces(size, kFan) * kFan * points.rows();
    const Index high_cells = levels_.empty() ? 0 : cells;
    levels_.push_back({size, Buffer<double>(cells), Buffer<double>(high_cells)});
    std::fill_n(levels_.back().low.data(), cells, kFar);
    std::fill_n(levels_.back().high.data(), high_cells, -kFar);
    if (size <= kFan) break;
  }
  constexpr Index kAhead = 16;
  for (Index slot = 0; slot < count; ++slot) {
    __builtin_prefetch(&points(0, members_[std::min(slot + kAhead, count - 1)]));
    move(slot, &points(0, members_[slot]));
  }
}

// Halves the range on its most varied dimension, at a boundary between the nodes that it spans.
void PointTree::split(const Matrix& points, Index first, Index count, std::vector<Key>& keys) {
  if (count <= kFan) return;
  checkpoint();
  Index unit = kFan;
  while (unit * kFan < count) unit *= kFan;
  const Index half = pieces(count, unit) / 2 * unit;

  const Index sampled = std::min<Index>(count, 64);
  Matrix sample(dimensions_, sampled);
  for (Index i = 0; i < sampled; ++i)
    sample.col(i) = points.col(members_[first + i * count / sampled]);
  const Vector middle = sample.rowwise().mean();
  Index dimension = 0;
  const double widest =
      (sample.colwise() - middle).cwiseAbs().rowwise().sum().eval().maxCoeff(&dimension);
  const auto flags = wide_flags(sample, widest / static_cast<double>(sampled));

  for (Index i = first; i < first + count; ++i) {
    double pattern = 0;
    for (const auto& [j, level] : flags)
      pattern = 2 * pattern + (points(j, members_[i]) > level ? 1 : 0);
    keys[i] = {pattern, points(dimension, members_[i]), members_[i]};
  }
  std::nth_element(keys.begin() + first, keys.begin() + first + half, keys.begin() + first + count);
  for (Index i = first; i < first + count; ++i) members_[i] = std::get<int>(keys[i]);
  const std::array<Index, 3> ends{first, first + half, first + count};
  parallel_for(2, team_size(2, 5e3 * static_cast<double>(count)), [&](Index side, int) {
    split(points, ends[side], ends[side + 1] - ends[side], keys);
  });
}

void PointTree::move(Index slot, const double* point) {
  double* held = levels_[0].low.data() + offset(slot);
  for (Index j = 0; j < dimensions_; ++j) held[j * kFan] = point[j];
  Index entry = slot;
  for (std::size_t level = 1; level < levels_.size(); ++level) {
    entry /= kFan;
    double* low = levels_[level].low.data() + offset(entry);
    double* high = levels_[level].high.data() + offset(entry);
    for (Index j = 0; j < dimensions_; ++j) {
      low[j * kFan] = std::min(low[j * kFan], point[j]);
      high[j * kFan] = std::max(high[j * kFan], point[j]);
    }
  }
}

void PointTree::remove(Index slot) { levels_[0].low.data()[offset(slot)] = kFar; }

}  // namespace loadstone
