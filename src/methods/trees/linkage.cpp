#include "methods/trees/linkage.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/parallel.h"

namespace loadstone {

DisjointSets::DisjointSets(Index size) : parent_(size) {
  std::iota(parent_.begin(), parent_.end(), 0);
}

int DisjointSets::find(int row) {
  while (parent_[row] != row) row = parent_[row] = parent_[parent_[row]];
  return row;
}

int DisjointSets::unite(int a, int b) {
  a = find(a);
  b = find(b);
  return parent_[std::max(a, b)] = std::min(a, b);
}

Merges by_height(Merges merges) {
  std::vector<double> reached(merges.size() + 1, -std::numeric_limits<double>::infinity());
  for (Merge& merge : merges) {
    merge.height = std::max({merge.height, reached[merge.a], reached[merge.b]});
    reached[merge.a] = reached[merge.b] = merge.height;
  }
  Interruptible lower([](const Merge& x, const Merge& y) { return x.height < y.height; });
  std::stable_sort(merges.begin(), merges.end(), std::ref(lower));
  return merges;
}

Merges with_roots(Merges merges) {
  for (Merge& merge : merges) merge.height = std::sqrt(std::max(merge.height, 0.0));
  return merges;
}

Dendrogram dendrogram(const Merges& merges) {
  const int steps = static_cast<int>(merges.size());
  Dendrogram tree{std::vector<int>(2 * merges.size()), {}, {}};
  DisjointSets sets(steps + 1);
  std::vector<int> name(steps + 1);  // -(row + 1) for a single row, else the step that made it.
  for (int row = 0; row <= steps; ++row) name[row] = -row - 1;
  for (int step = 0; step < steps; ++step) {
    checkpoint_at(step);
    int left = name[sets.find(merges[step].a)];
    int right = name[sets.find(merges[step].b)];
    if (left < 0 && right < 0 ? left < right : left > right) std::swap(left, right);
    tree.merge[step] = left;
    tree.merge[steps + step] = right;
    tree.height.push_back(merges[step].height);
    name[sets.unite(merges[step].a, merges[step].b)] = step + 1;
  }
  for (std::vector<int> pending{steps}; !pending.empty();) {
    checkpoint_at(tree.order.size());
    const int node = pending.back();
    pending.pop_back();
    if (node < 0) {
      tree.order.push_back(-node);
    } else {
      pending.push_back(tree.merge[steps + node - 1]);
      pending.push_back(tree.merge[node - 1]);
    }
  }
  return tree;
}

}  // namespace loadstone
