// Ward's linkage in linear memory.
#include <cmath>

#include "methods/trees/linkage_points.h"

namespace loadstone {
namespace {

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
    const double soon = wasteful_ ? median_cost() : kFar;
    for (int slot = 0; slot < tree.size(); ++slot) {
      if (!nearest_.is_fresh(alive_[slot]) && nearest_[alive_[slot]].cost <= soon)
        searches.push_back({slot});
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
    wasteful_ = wasteful_ || searches.size() > 5 * (merges_.size() - before);
    if (32 * (merges_.size() - before) >= alive_.size()) return;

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

  // In many dimensions outlying clusters share a few neighbours, and lose them in every round. A
  // lost neighbour's cost is a lower bound, so the dearer half can wait.
  double median_cost() const {
    std::vector<double> costs;
    costs.reserve(alive_.size());
    for (const int a : alive_) costs.push_back(nearest_[a].cost);
    const auto middle = costs.begin() + static_cast<Index>(costs.size() / 2);
    std::nth_element(costs.begin(), middle, costs.end());
    return *middle;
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
  bool wasteful_ = false;  // Whether a round has made many searches for each merge.
};

}  // namespace

Merges link_ward(const RowSource& rows, const Vector& sizes) { return Ward(rows, sizes).link(); }

}  // namespace loadstone
