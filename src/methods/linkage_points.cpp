// Ward and single linkage straight from the points, by searches in a k-d tree.
#include <atomic>
#include <cmath>
#include <numeric>
#include <string_view>

#include "linalg/point_tree.h"
#include "methods/linkage.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

// A point to a column.
Matrix as_points(const RowSource& rows) {
  Matrix points(rows.cols, rows.rows);
  Pass(rows, 256, 0).run([&](Index first, Output block, int) {
    points.middleCols(first, block.rows) = view(block).transpose().array() + 0.0;  // No -0.
  });
  return points;
}

// Joins identical points at height 0, since a crowd of them would defeat the tree. Returns the
// rest.
std::vector<int> join_duplicates(const Matrix& points, Merges& merges) {
  const auto bytes = [&](Index row) {
    return std::string_view(static_cast<const char*>(static_cast<const void*>(&points(0, row))),
                            points.rows() * sizeof(double));
  };
  std::vector<int> distinct;
  std::vector<int> seen(2 * points.cols(), -1);  // A hash table that probes linearly.
  for (int row = 0; row < points.cols(); ++row) {
    std::size_t at = std::hash<std::string_view>()(bytes(row)) % seen.size();
    while (seen[at] >= 0 && bytes(seen[at]) != bytes(row)) at = (at + 1) % seen.size();
    if (seen[at] >= 0) {
      merges.push_back({seen[at], row, 0});
    } else {
      distinct.push_back(seen[at] = row);
    }
  }
  std::stable_sort(merges.begin(), merges.end(),
                   [](const Merge& x, const Merge& y) { return x.a < y.a; });
  return distinct;
}

// Runs the searches in batches on all threads. `prepare` and `finish` see each batch; the job's
// progress moves from `from` to `to`.
template <class Cost, class Prepare, class Finish>
void search_all(const PointTree& tree, std::vector<Neighbour>& searches, const Cost& cost,
                const Prepare& prepare, const Finish& finish, double from, double to) {
  const auto count = static_cast<Index>(searches.size());
  const Index batches = pieces(count, PointTree::kFan);
  const double flops = 3e4 * static_cast<double>(count);
  parallel_for(batches, team_size(batches, flops), [&](Index batch, int) {
    Neighbour* first = searches.data() + batch * PointTree::kFan;
    const Index size = std::min(PointTree::kFan, count - batch * PointTree::kFan);
    std::for_each(first, first + size, prepare);
    tree.search(first, size, cost);
    std::for_each(first, first + size, finish);
    report_progress(from + (to - from) * static_cast<double>(batch) / static_cast<double>(batches));
  });
}

// Joining clusters a and b adds |mean_a - mean_b|^2 / (1 / size_a + 1 / size_b) to the sum of
// squares. Each round joins all the pairs that are each other's nearest, which any order of
// merging would join too.
class Ward {
 public:
  Ward(const RowSource& rows, Vector sizes)
      : means_(as_points(rows)), sizes_(std::move(sizes)), slots_(rows.rows), nearest_(rows.rows) {
    alive_ = join_duplicates(means_, merges_);
    for (const Merge& merge : merges_) sizes_[merge.a] += sizes_[merge.b];
  }

  Merges link() {
    while (alive_.size() > 1) {
      run_round();
      alive_.erase(
          std::remove_if(alive_.begin(), alive_.end(), [&](int a) { return sizes_[a] == 0; }),
          alive_.end());
    }
    return by_height(merges_);
  }

 private:
  void run_round() {
    PointTree tree(means_, alive_, Metric::kSquared);
    for (int slot = 0; slot < tree.size(); ++slot) slots_[alive_[slot] = tree.member(slot)] = slot;
    auto lightest = tree.summarise<double>([&](int slot) { return 1 / sizes_[alive_[slot]]; },
                                           [](double x, double y) { return std::max(x, y); });
    const auto cost = [&](int from, Index level, Index node, double distance) {
      return distance / (lightest[0][from] + lightest[level][node]);
    };
    const auto record = [&](const Neighbour& found) {
      nearest_.record({tree.member(found.from), tree.member(found.to), found.cost});
    };

    std::vector<Neighbour> searches;
    for (int slot = 0; slot < tree.size(); ++slot) {
      if (!nearest_.is_fresh(alive_[slot])) searches.push_back({slot});
    }
    const double left = static_cast<double>(alive_.size()) / static_cast<double>(sizes_.size());
    search_all(
        tree, searches, cost, [](Neighbour&) {}, record, 1 - left * left, 1 - 0.6 * left * left);

    const auto join = [&](int x, int y) {
      const int a = std::min(x, y);
      const int b = std::max(x, y);
      merge(a, b, nearest_[x].cost);
      lightest[0][slots_[a]] = 1 / sizes_[a];
      tree.move(slots_[a], &means_(0, a));
      tree.remove(slots_[b]);
    };
    const std::size_t before = merges_.size();
    for (const int a : alive_) {
      const int b = nearest_[a].to;
      if (a < b && nearest_.is_fresh(a) && nearest_.is_fresh(b) && nearest_[b].to == a) join(a, b);
    }
    if (16 * (merges_.size() - before) >= alive_.size()) return;

    // Evenly or ever more widely spaced points have few such pairs, and need the chain.
    NeighbourChain chain(sizes_.size());
    const auto neighbour = [&](int a) {
      if (!nearest_.is_fresh(a)) {
        checkpoint();
        Neighbour found{slots_[a]};
        tree.search(&found, 1, cost);
        record(found);
      }
      return nearest_[a].to;
    };
    for (const int start : alive_) {
      if (3 * (merges_.size() - before) >= alive_.size()) break;
      if (sizes_[start] > 0) chain.join_next(start, neighbour, join);
    }
  }

  void merge(int a, int b, double added_squares) {
    merges_.push_back({a, b, std::sqrt(2 * added_squares)});
    nearest_.merged(a, b);
    sizes_[a] += sizes_[b];
    means_.col(a) += sizes_[b] / sizes_[a] * (means_.col(b) - means_.col(a));
    sizes_[b] = 0;
  }

  Matrix means_;
  Vector sizes_;  // 0 once merged away.
  std::vector<int> alive_;
  std::vector<int> slots_;  // In this round's tree.
  NeighbourCache nearest_;
  Merges merges_;
};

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
    std::sort(found.begin(), found.end(),
              [&](const Neighbour& x, const Neighbour& y) { return is_shorter(x, y); });
    return found;
  }

 private:
  bool is_shorter(const Neighbour& x, const Neighbour& y) const {
    const auto ends = [&](const Neighbour& edge) -> std::pair<int, int> {
      return std::minmax({tree_.member(edge.from), tree_.member(edge.to)});
    };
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
        [&](Neighbour& search) { search.cost = enough[component_[search.from]]; },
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

Merges link_ward(const RowSource& rows, const Vector& sizes) { return Ward(rows, sizes).link(); }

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
