// Single linkage in linear memory.
#include <atomic>
#include <cmath>
#include <numeric>

#include "methods/trees/linkage_points.h"

namespace loadstone {
namespace {

// Boruvka's algorithm: each round adds the shortest edge out of every component.
class SpanningTree {
 public:
  explicit SpanningTree(const PointTree& tree)
      : tree_(tree), components_(tree.size()), component_(tree.size()), nearest_(tree.size()) {
    std::iota(component_.begin(), component_.end(), 0);
    for (int a = 0; a < tree.size(); ++a) nearest_[a] = {a, -1, 0};
  }

  // From the shortest up.
  std::vector<Neighbour> edges() {
    std::vector<Neighbour> found;
    for (double done = 0; components_ > 1; done = (1 + 2 * done) / 3) {
      DisjointSets sets(components_);
      for (const Neighbour& edge : shortest_exits(done)) {
        checkpoint_at(found.size());
        if (sets.find(component_[edge.from]) == sets.find(component_[edge.to])) continue;
        sets.unite(component_[edge.from], component_[edge.to]);
        found.push_back(edge);
      }
      std::vector<int> number(components_);
      components_ = 0;
      for (int c = 0; c < static_cast<int>(number.size()); ++c)
        number[c] = sets.find(c) == c ? components_++ : number[sets.find(c)];
      for (int& c : component_) c = number[c];
    }
    Interruptible shorter([&](const Neighbour& x, const Neighbour& y) { return is_shorter(x, y); });
    std::sort(found.begin(), found.end(), std::ref(shorter));
    return found;
  }

 private:
  std::pair<int, int> ends(const Neighbour& edge) const {
    return std::minmax({tree_.member(edge.from), tree_.member(edge.to)});
  }

  bool is_shorter(const Neighbour& x, const Neighbour& y) const {
    return x.cost != y.cost ? x.cost < y.cost : ends(x) < ends(y);
  }

  std::vector<Neighbour> shortest_exits(double done) {
    // The shortest exit yet seen. A lost race only leaves it too long.
    std::vector<std::atomic<double>> enough(components_);
    for (auto& cost : enough) cost.store(kFar, std::memory_order_relaxed);
    const auto tighten = [&](const Neighbour& edge) {
      std::atomic<double>& cost = enough[component_[edge.from]];
      if (edge.to >= 0 && edge.cost < cost) cost.store(edge.cost, std::memory_order_relaxed);
    };
    for (Neighbour& edge : nearest_) {
      edge.to = edge.to >= 0 && component_[edge.to] != component_[edge.from] ? edge.to : -1;
      tighten(edge);
    }
    searches_.clear();
    for (const Neighbour& edge : nearest_) {
      if (edge.to < 0 && edge.cost <= enough[component_[edge.from]])
        searches_.push_back({edge.from});
    }

    const auto owner = tree_.summarise<int>([&](int a) { return component_[a]; },
                                            [](int x, int y) { return x == y ? x : -1; });
    search_all(
        tree_, searches_,
        [&](int from, Index level, Index node, double distance) {
          // A lookup, since a branch here could not be predicted.
          constexpr std::array<double, 2> kBarred{0, kFar};
          return distance +
                 kBarred[static_cast<std::size_t>(owner[level][node] == component_[from])];
        },
        // Looking further than this round needs spares most points the next round's search.
        [&](Neighbour& search) { search.cost = 3 * enough[component_[search.from]]; },
        [&](const Neighbour& found) {
          if (found.to >= 0 || found.cost > nearest_[found.from].cost) nearest_[found.from] = found;
          tighten(found);
        },
        done, (1 + 2 * done) / 3);

    std::vector<Neighbour> exits(components_);
    for (const Neighbour& edge : nearest_) {
      Neighbour& exit = exits[component_[edge.from]];
      if (edge.cost <= enough[component_[edge.from]] && edge.to >= 0 && is_shorter(edge, exit))
        exit = edge;
    }
    return exits;
  }

  const PointTree& tree_;
  int components_;
  // By slot. `nearest_` is the neighbour outside the component or, if `to` is -1, a lower bound.
  std::vector<int> component_;
  std::vector<Neighbour> nearest_;
  std::vector<Neighbour> searches_;
};

}  // namespace

// The merges of single linkage are the edges of a minimum spanning tree (Gower and Ross 1969).
Merges link_single(const RowSource& rows, Metric metric) {
  const Matrix points = as_points(rows);
  Merges merges;
  const bool squared = metric == Metric::kEuclidean;
  const PointTree tree(points, join_duplicates(points, merges),
                       squared ? Metric::kSquared : metric);
  for (const Neighbour& edge : SpanningTree(tree).edges()) {
    merges.push_back(
        {tree.member(edge.from), tree.member(edge.to), squared ? std::sqrt(edge.cost) : edge.cost});
  }
  return merges;
}

}  // namespace loadstone
