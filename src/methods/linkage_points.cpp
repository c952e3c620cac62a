// Ward and single linkage straight from the points, by searches in a k-d tree.
#include <atomic>
#include <cmath>
#include <numeric>

#include "linalg/point_tree.h"
#include "methods/linkage.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

// A point to a column.
Matrix as_points(const RowSource& rows) {
  Matrix points(rows.cols, rows.rows);
  Pass(rows, 256, 0).run([&](Index first, Output block, int) {
    points.middleCols(first, block.rows) = view(block).transpose();
  });
  return points;
}

// Joins identical points at height 0, since a crowd of them would defeat the tree. Returns the
// rest.
std::vector<int> join_duplicates(const Matrix& points, Merges& merges) {
  std::vector<int> order(points.cols());
  std::iota(order.begin(), order.end(), 0);
  const auto before = [&](int a, int b) {
    return std::lexicographical_compare(&points(0, a), &points(0, a) + points.rows(), &points(0, b),
                                        &points(0, b) + points.rows());
  };
  std::stable_sort(order.begin(), order.end(), before);
  std::vector<int> distinct;
  for (const int row : order) {
    if (distinct.empty() || before(distinct.back(), row)) {
      distinct.push_back(row);
    } else {
      merges.push_back({distinct.back(), row, 0});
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
      : means_(as_points(rows)), sizes_(std::move(sizes)), nearest_(rows.rows) {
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
    alive_ = tree.members();
    Vector lightness = Vector::Zero(sizes_.size());  // 1 / size.
    for (const int a : alive_) lightness[a] = 1 / sizes_[a];
    auto lightest = tree.summarise<double>([&](int a) { return lightness[a]; },
                                           [](double x, double y) { return std::max(x, y); });
    const auto cost = [&](int from, Index level, Index node, double distance) {
      return distance / (lightness[from] + lightest[level][node]);
    };

    std::vector<Neighbour> searches;
    for (const int a : alive_) {
      if (!nearest_.is_fresh(a)) searches.push_back({a});
    }
    const double left = static_cast<double>(alive_.size()) / static_cast<double>(sizes_.size());
    search_all(
        tree, searches, cost, [](Neighbour&) {},
        [&](const Neighbour& found) { nearest_.record(found); }, 1 - left * left,
        1 - 0.6 * left * left);

    const auto join = [&](int x, int y) {
      const int a = std::min(x, y);
      const int b = std::max(x, y);
      merge(a, b, nearest_[x].cost);
      lightest[0][tree.slot(a)] = lightness[a] = 1 / sizes_[a];
      tree.move(a);
      tree.remove(b);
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
      if (nearest_.is_fresh(a)) return nearest_[a].to;
      checkpoint();
      Neighbour found{a};
      tree.search(&found, 1, cost);
      nearest_.record(found);
      return found.to;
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
  NeighbourCache nearest_;
  Merges merges_;
};

bool is_shorter(const Neighbour& x, const Neighbour& y) {
  const auto key = [](const Neighbour& edge) {
    return std::make_tuple(edge.cost, std::min(edge.from, edge.to), std::max(edge.from, edge.to));
  };
  return key(x) < key(y);
}

// One round of Boruvka's algorithm: the shortest edge out of each component, by component.
// nearest[a] is a's neighbour outside its component or, if `to` is -1, a lower bound on that cost.
std::vector<Neighbour> shortest_exits(const PointTree& tree, const std::vector<int>& component,
                                      std::vector<Neighbour>& nearest, double done) {
  std::vector<std::atomic<double>> enough(component.size());
  for (auto& cost : enough) cost.store(kFar, std::memory_order_relaxed);
  const auto tighten = [&](const Neighbour& edge) {
    std::atomic<double>& cost = enough[component[edge.from]];
    if (edge.to >= 0 && edge.cost < cost) cost = edge.cost;  // A lost race leaves a looser bound.
  };
  for (const int a : tree.members()) {
    if (nearest[a].to >= 0 && component[nearest[a].to] == component[a]) nearest[a].to = -1;
    tighten(nearest[a]);
  }
  std::vector<Neighbour> searches;
  for (const int a : tree.members()) {
    if (nearest[a].to < 0 && nearest[a].cost <= enough[component[a]]) searches.push_back({a});
  }

  const auto owner = tree.summarise<int>([&](int a) { return component[a]; },
                                         [](int x, int y) { return x == y ? x : -1; });
  search_all(
      tree, searches,
      [&](int from, Index level, Index node, double distance) {
        return owner[level][node] == component[from] ? kFar : distance;
      },
      [&](Neighbour& search) { search.cost = enough[component[search.from]]; },
      [&](const Neighbour& found) {
        if (found.to >= 0 || found.cost > nearest[found.from].cost) nearest[found.from] = found;
        tighten(found);
      },
      done, (1 + 2 * done) / 3);

  std::vector<Neighbour> exits(component.size());
  for (const int a : tree.members()) {
    if (nearest[a].to >= 0 && is_shorter(nearest[a], exits[component[a]]))
      exits[component[a]] = nearest[a];
  }
  return exits;
}

}  // namespace

Merges link_ward(const RowSource& rows, const Vector& sizes) { return Ward(rows, sizes).link(); }

// The merges of single linkage are the edges of a minimum spanning tree (Gower and Ross 1969).
Merges link_single(const RowSource& rows, Metric metric) {
  const Matrix points = as_points(rows);
  Merges merges;
  const bool squared = metric == Metric::kEuclidean;
  const PointTree tree(points, join_duplicates(points, merges),
                       squared ? Metric::kSquared : metric);

  DisjointSets sets(rows.rows);
  std::vector<int> component(rows.rows);
  std::vector<Neighbour> nearest(rows.rows);
  std::vector<Neighbour> edges;
  for (const int a : tree.members()) nearest[a] = {a, -1, 0};
  for (double done = 0; edges.size() + 1 < tree.members().size(); done = (1 + 2 * done) / 3) {
    for (const int a : tree.members()) component[a] = sets.find(a);
    for (const Neighbour& edge : shortest_exits(tree, component, nearest, done)) {
      if (edge.to < 0 || sets.find(edge.from) == sets.find(edge.to)) continue;
      sets.unite(edge.from, edge.to);
      edges.push_back(edge);
    }
  }
  std::sort(edges.begin(), edges.end(), is_shorter);
  for (const Neighbour& edge : edges) {
    merges.push_back({edge.from, edge.to, squared ? std::sqrt(edge.cost) : edge.cost});
  }
  return merges;
}

}  // namespace loadstone
