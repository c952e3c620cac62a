// Agglomerative clustering.
//
// Ties: a cluster is numbered by its first row, and of equally near clusters it takes the lowest
// numbered as its neighbour.
#pragma once

#include <vector>

#include "linalg/passes.h"
#include "linalg/point_tree.h"

namespace loadstone {

enum class Linkage { kWardD, kWardD2, kSingle, kComplete, kAverage, kMcQuitty, kMedian, kCentroid };

// The clusters that hold rows a and b join.
struct Merge {
  int a;
  int b;
  double height;
};
using Merges = std::vector<Merge>;

// From the distances, packed by columns of the lower triangle as dist() does. O(n^2) time and
// memory. `sizes` holds the number of observations behind each row.
Merges link_distances(const double* distances, double largest, const Vector& sizes,
                      Linkage linkage);

// The same, measuring the distances itself. Centroid and median linkage are geometric.
Merges link_all_pairs(const RowSource& rows, const Vector& sizes, Metric metric, Linkage linkage);

// In linear memory, and far less than O(n^2) time unless the data fills many dimensions.
Merges link_ward(const RowSource& rows, const Vector& sizes);
Merges link_single(const RowSource& rows, Metric metric);

// Complete or average linkage in O(n^2) time, holding the distances of at most `most_held`
// clusters.
Merges link_by_lists(const RowSource& rows, const Vector& sizes, Metric metric, Linkage linkage,
                     Index most_held);

// hclust()'s `merge` (by columns), `height` and `order`.
struct Dendrogram {
  std::vector<int> merge;
  std::vector<double> height;
  std::vector<int> order;
};
Dendrogram dendrogram(const Merges& merges);

// Sorts merges by height. One that rounding put under a merge that it builds on is raised first.
Merges by_height(Merges merges);

// From squared heights.
Merges with_roots(Merges merges);

// Sets of rows, each named by its lowest.
class DisjointSets {
 public:
  explicit DisjointSets(Index size);
  int find(int row);
  int unite(int a, int b);

 private:
  std::vector<int> parent_;
};

// Each cluster's nearest neighbour, which stays good until either of the two is merged.
class NeighbourCache {
 public:
  explicit NeighbourCache(Index size = 0)
      : nearest_(size), changed_at_(size, 0), found_at_(size, -1) {}

  const Neighbour& operator[](Index a) const { return nearest_[a]; }
  bool is_fresh(int a) const {
    return found_at_[a] >= 0 && changed_at_[nearest_[a].to] <= found_at_[a];
  }

  void record(const Neighbour& found) {
    nearest_[found.from] = found;
    found_at_[found.from] = now_;
  }

  void merged(int a, int b) {
    changed_at_[a] = changed_at_[b] = ++now_;
    found_at_[a] = found_at_[b] = -1;
  }

 private:
  std::vector<Neighbour> nearest_;
  std::vector<int> changed_at_;  // Times are counts of merges.
  std::vector<int> found_at_;
  int now_ = 0;
};

// Follows nearest neighbours from `start` until they turn back, joins that pair, and goes on from
// the rest of the chain. Valid when a merge never brings a cluster nearer to a third than both of
// its parts were (Murtagh 1983). `neighbour(a)` and `join(a, b)` do the work.
class NeighbourChain {
 public:
  explicit NeighbourChain(Index size) : on_chain_(size) {}

  template <class Neighbour, class Join>
  void join_next(int start, const Neighbour& neighbour, const Join& join) {
    int next = chain_.empty() ? start : neighbour(chain_.back());
    while (on_chain_[next] == 0) {
      on_chain_[next] = 1;
      chain_.push_back(next);
      next = neighbour(next);
    }
    join(chain_.back(), next);
    while (on_chain_[next] != 0) {
      on_chain_[chain_.back()] = 0;
      chain_.pop_back();
    }
  }

 private:
  std::vector<int> chain_;
  std::vector<char> on_chain_;
};

}  // namespace loadstone
