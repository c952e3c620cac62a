// A k-d tree for nearest neighbours in which every node has 32 children, so that one kernel call
// measures a whole leaf of points or a whole node of boxes. Memory is linear in the points.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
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

  // Indexes the listed columns of `points`, which must outlive the tree.
  PointTree(const Matrix& points, std::vector<int> members, Metric metric);

  // The members in the tree's order, in which neighbours in space are mostly near each other.
  const std::vector<int>& members() const { return members_; }

  Index slot(int member) const { return slots_[member]; }

  // After a member's column has changed, or it has ceased to exist.
  void move(int member);
  void remove(int member);

  // A value for every node: [0] holds leaf(member) by slot, and each level above combines 32.
  template <class Value, class Leaf, class Combine>
  std::vector<std::vector<Value>> summarise(const Leaf& leaf, const Combine& combine) const {
    std::vector<std::vector<Value>> values(levels_.size() + 1);
    for (const int member : members_) values[0].push_back(leaf(member));
    for (std::size_t level = 1; level < values.size(); ++level) {
      const std::vector<Value>& below = values[level - 1];
      for (std::size_t i = 0; i < below.size(); ++i) {
        if (i % kFan == 0) values[level].push_back(below[i]);
        values[level].back() = combine(values[level].back(), below[i]);
      }
    }
    return values;
  }

  // Finds the cheapest neighbour of up to 32 members; the lowest-numbered wins a tie. Searching
  // for near members together lets them share what is fetched from memory.
  //   cost(from, level, node, distance) is the cost of the member in slot `node` when level is 0,
  //   and otherwise a lower bound for the members of that node. It rises with the distance.
  template <class Cost>
  void search(Neighbour* searches, Index count, const Cost& cost) const {
    std::array<Neighbour*, kFan> open{};
    for (Index i = 0; i < count; ++i) {
      open[i] = searches + i;
      scan_leaf(slots_[searches[i].from] / kFan, searches[i], cost);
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

  Input block(Index level, Index node) const {
    return {levels_[level].low.data() + node * kFan * points_.rows(), kFan, points_.rows(), kFan};
  }
  Index offset(Index entry) const { return entry / kFan * kFan * points_.rows() + entry % kFan; }
  void split(Index first, Index count, std::vector<std::pair<double, int>>& keys);

  template <class Cost>
  void scan_leaf(Index leaf, Neighbour& best, const Cost& cost) const {
    std::array<double, kFan> distance;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    const double least =
        kernels().distances(block(0, leaf), &points_(0, best.from), metric_, distance.data());
    if (cost(best.from, 1, leaf, least) > best.cost) return;
    const Index count = std::min(kFan, levels_[0].size - leaf * kFan);
    for (Index i = 0; i < count; ++i) {
      const double value = cost(best.from, 0, leaf * kFan + i, distance[i]);
      if (value > best.cost || value == kFar) continue;
      const int member = members_[leaf * kFan + i];
      if (member != best.from && (value < best.cost || best.to < 0 || member < best.to)) {
        best.to = member;
        best.cost = value;
      }
    }
  }

  // Visits the children of block `node` of `level`, most promising first.
  template <class Cost>
  void descend(Index level, Index node, Neighbour* const* open, Index count,
               const Cost& cost) const {
    const Input low = block(level, node);
    const double* high = levels_[level].high.data() + offset(node * kFan);
    const Index children = std::min(kFan, levels_[level].size - node * kFan);
    std::array<std::array<double, kFan>, kFan>
        bounds;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    std::array<std::pair<double, Index>, kFan> order;
    for (Index c = 0; c < children; ++c) order[c] = {kFar, c};
    for (Index q = 0; q < count; ++q) {
      kernels().box_distances(low, high, &points_(0, open[q]->from), metric_, bounds[q].data());
      for (Index c = 0; c < children; ++c) {
        const double bound = bounds[q][c] =
            cost(open[q]->from, level, node * kFan + c, bounds[q][c]);
        order[c].first = std::min(order[c].first, bound <= open[q]->cost ? bound : kFar);
      }
    }
    const auto end = std::remove_if(order.begin(), order.begin() + children,
                                    [](const auto& child) { return child.first == kFar; });
    std::sort(order.begin(), end);

    std::array<Neighbour*, kFan> still{};
    for (auto child = order.begin(); child != end; ++child) {
      Index left = 0;
      for (Index q = 0; q < count; ++q) {
        still[left] = open[q];
        const double bound = bounds[q][child->second];
        left += static_cast<Index>(bound <= open[q]->cost) & static_cast<Index>(bound < kFar);
      }
      const Index below = node * kFan + child->second;
      if (level > 1 && left > 0) descend(level - 1, below, still.data(), left, cost);
      for (Index q = 0; level == 1 && q < left; ++q) {
        if (slots_[still[q]->from] / kFan != below) scan_leaf(below, *still[q], cost);
      }
    }
  }

  const Matrix& points_;
  std::vector<int> members_;
  std::vector<int> slots_;  // By member.
  Metric metric_;
  std::vector<Level> levels_;
};

}  // namespace loadstone
