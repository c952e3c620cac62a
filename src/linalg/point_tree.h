// A k-d tree for nearest neighbours in which every node has 32 children, so that one kernel call
// measures a whole leaf of points or a whole node of boxes. Memory is linear in the points.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <tuple>
#include <vector>

#include "linalg/matrix.h"
#include "support/memory.h"

namespace loadstone {

constexpr double kFar = std::numeric_limits<double>::infinity();

// A search for one point's neighbour. `cost` starts as the most that is of interest.
struct Neighbour {
  int from = -1;
  int to = -1;
  double cost = kFar;
};

class PointTree {
 public:
  static constexpr Index kFan = 32;

  // Copies the listed columns of `points` into slots, in an order in which neighbours in space are
  // mostly near each other. Everything else counts in slots, so that it reads memory in that order.
  PointTree(const Matrix& points, std::vector<int> members, Metric metric);

  int size() const { return static_cast<int>(members_.size()); }
  int member(Index slot) const { return members_[slot]; }

  void move(Index slot, const double* point);
  void remove(Index slot);

  // A value for every node: [0] holds leaf(slot), and each level above combines 32.
  template <class Value, class Leaf, class Combine>
  std::vector<std::vector<Value>> summarise(const Leaf& leaf, const Combine& combine) const {
    std::vector<std::vector<Value>> values(levels_.size() + 1);
    values[0].resize(size());
    for (int slot = 0; slot < size(); ++slot) values[0][slot] = leaf(slot);
    for (std::size_t level = 1; level < values.size(); ++level) {
      const std::vector<Value>& below = values[level - 1];
      for (std::size_t i = 0; i < below.size(); ++i) {
        if (i % kFan == 0) values[level].push_back(below[i]);
        values[level].back() = combine(values[level].back(), below[i]);
      }
    }
    return values;
  }

  // Finds the cheapest neighbour of up to 32 slots; the lowest-numbered member wins a tie.
  // Searching for near points together lets them share what is fetched from memory.
  //   cost(from, level, node, distance) is the cost of slot `node` when level is 0, and otherwise a
  //   lower bound for the slots of that node. It rises with the distance.
  template <class Cost>
  void search(Neighbour* searches, Index count, const Cost& cost) const {
    Matrix points(dimensions_, count);
    std::array<Query, kFan> open{};
    for (Index i = 0; i < count; ++i) {
      const double* held = levels_[0].low.data() + offset(searches[i].from);
      for (Index j = 0; j < dimensions_; ++j) points(j, i) = held[j * kFan];
      open[i] = {searches + i, &points(0, i)};
      scan_leaf(searches[i].from / kFan, open[i], cost);
    }
    if (levels_.size() > 1)
      descend(static_cast<Index>(levels_.size()) - 1, 0, open.data(), count, cost);
  }

 private:
  // Level 0 holds points and those above hold boxes, 32 to a block with a column per dimension.
  struct Level {
    Index size;
    Buffer<double> low;
    Buffer<double> high;
  };

  struct Query {
    Neighbour* best;
    const double* point;
  };

  Input block(Index level, Index node) const {
    return {levels_[level].low.data() + node * kFan * dimensions_, kFan, dimensions_, kFan};
  }
  Index offset(Index entry) const { return entry / kFan * kFan * dimensions_ + entry % kFan; }
  using Key = std::tuple<double, double, int>;  // A pattern of flags, a coordinate and the member.
  void split(const Matrix& points, Index first, Index count, std::vector<Key>& keys);

  template <class Cost>
  void scan_leaf(Index leaf, Query query, const Cost& cost) const {
    Neighbour& best = *query.best;
    std::array<double, kFan> costs;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    const double nearest = kernels().distances(block(0, leaf), query.point, metric_, costs.data());
    if (cost(best.from, 1, leaf, nearest) > best.cost) return;
    const int first = static_cast<int>(leaf * kFan);
    const int count = std::min<int>(kFan, size() - first);
    if (best.from / kFan == leaf) costs[best.from - first] = kFar;
    double least = kFar;
    for (int i = 0; i < count; ++i)
      least = std::min(least, costs[i] = cost(best.from, 0, first + i, costs[i]));
    if (least > best.cost || least == kFar) return;
    for (int i = 0; i < count; ++i) {
      if (costs[i] == least &&
          (least < best.cost || best.to < 0 || member(first + i) < member(best.to))) {
        best = {best.from, first + i, least};
      }
    }
  }

  // Visits the children of block `node` of `level`, most promising first.
  template <class Cost>
  void descend(Index level, Index node, const Query* open, Index count, const Cost& cost) const {
    const Input low = block(level, node);
    const double* high = levels_[level].high.data() + offset(node * kFan);
    const Index children = std::min(kFan, levels_[level].size - node * kFan);
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init)
    std::array<std::array<double, kFan>, kFan> bounds;
    std::array<std::pair<double, Index>, kFan> order;
    for (Index c = 0; c < children; ++c) order[c] = {kFar, c};
    for (Index q = 0; q < count; ++q) {
      const Neighbour best = *open[q].best;
      kernels().box_distances(low, high, open[q].point, metric_, bounds[q].data());
      for (Index c = 0; c < children; ++c) {
        const double bound = bounds[q][c] = cost(best.from, level, node * kFan + c, bounds[q][c]);
        order[c].first = std::min(order[c].first, bound <= best.cost ? bound : kFar);
      }
    }
    const auto end = std::remove_if(order.begin(), order.begin() + children,
                                    [](const auto& child) { return child.first == kFar; });
    std::sort(order.begin(), end);
    std::array<Query, kFan> still{};
    for (auto child = order.begin(); child != end; ++child) {
      Index left = 0;
      for (Index q = 0; q < count; ++q) {
        still[left] = open[q];
        const double bound = bounds[q][child->second];
        left += static_cast<Index>(bound <= open[q].best->cost) & static_cast<Index>(bound < kFar);
      }
      const Index below = node * kFan + child->second;
      if (level > 1 && left > 0) descend(level - 1, below, still.data(), left, cost);
      for (Index q = 0; level == 1 && q < left; ++q) {
        if (still[q].best->from / kFan != below) scan_leaf(below, still[q], cost);
      }
    }
  }

  Index dimensions_;
  std::vector<int> members_;  // By slot.
  Metric metric_;
  std::vector<Level> levels_;
};

}  // namespace loadstone
