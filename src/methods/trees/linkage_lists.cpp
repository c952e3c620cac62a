// Complete and average linkage in linear memory. Each cluster keeps a short list of its nearest
// others, and a bound on the rest. Once few clusters are left, their triangle takes over.
#include <numeric>

#include "methods/trees/linkage_points.h"
#include "methods/trees/triangle.h"

namespace loadstone {
namespace {

constexpr std::size_t kNeighbours = 24;
constexpr Index kBlockPoints = 192;
constexpr Index kBatchPoints = 128;
constexpr double kRoundingShare = 1e-9;

// The distance to the cluster that holds row `to`. It is exact if neither has changed since the
// time `at`, and else a lower bound, since a union is no nearer than the nearer of its parts.
struct Listed {
  double cost;
  int to;
  int at;
};

struct Cluster {
  std::vector<int> members;  // None once it is merged away.
  std::vector<Listed> near;
  double rest = 0;  // No cluster that is not listed is nearer.
  double size = 0;
  int changed_at = 0;
};

class ListedLinkage {
 public:
  ListedLinkage(const RowSource& rows, Vector weights, Metric metric, Linkage linkage)
      : points_(as_points(rows)),
        weights_(std::move(weights)),
        metric_(metric),
        linkage_(linkage),
        clusters_(rows.rows),
        sets_(rows.rows),
        alive_(join_duplicates(points_, merges_)) {
    for (const Merge& merge : merges_) weights_[merge.a] += weights_[merge.b];
    // In this order near points are scanned early, and most later blocks can be passed over.
    const PointTree tree(points_, alive_, metric);
    for (int slot = 0; slot < tree.size(); ++slot) alive_[slot] = tree.member(slot);
    for (const int a : alive_) clusters_[a] = {{a}, {}, 0, weights_[a], 0};
  }

  Merges link(Index most_held) {
    const auto total = static_cast<double>(alive_.size());
    while (static_cast<Index>(alive_.size()) > most_held) {
      renew_lists();
      join_pairs();
      alive_.erase(std::remove_if(alive_.begin(), alive_.end(),
                                  [&](int a) { return clusters_[a].members.empty(); }),
                   alive_.end());
      report_progress(0.9 * (1 - static_cast<double>(alive_.size()) / total));
    }
    const JobPart last(0.9, 1);
    if (alive_.size() > 1) link_by_triangle();
    return by_height(merges_);
  }

 private:
  // The points of the living clusters in their order, cut into blocks of whole clusters.
  struct Layout {
    Matrix points;
    Vector weights;
    std::vector<Index> starts;  // Of each cluster, and the end.
    std::vector<Index> blocks;  // The first cluster of each, and the end.
    Matrix low;                 // The corners of each block's box, as rows.
    Matrix high;
  };

  bool is_average() const { return linkage_ == Linkage::kAverage; }

  Layout laid_out() const {
    Layout layout{Matrix(), Vector(), {0}, {0}, Matrix(), Matrix()};
    std::vector<int> order;
    for (const int a : alive_) {
      order.insert(order.end(), clusters_[a].members.begin(), clusters_[a].members.end());
      layout.starts.push_back(static_cast<Index>(order.size()));
      if (layout.starts.back() - layout.starts[layout.blocks.back()] >= kBlockPoints ||
          a == alive_.back())
        layout.blocks.push_back(static_cast<Index>(layout.starts.size()) - 1);
    }
    layout.points = points_(Eigen::all, order).eval().transpose();
    layout.weights = weights_(order);
    layout.low = layout.high = Matrix(layout.blocks.size() - 1, points_.rows());
    for (Index b = 0; b < layout.low.rows(); ++b) {
      const Index first = layout.starts[layout.blocks[b]];
      const auto block =
          layout.points.middleRows(first, layout.starts[layout.blocks[b + 1]] - first);
      layout.low.row(b) = block.colwise().minCoeff();
      layout.high.row(b) = block.colwise().maxCoeff();
    }
    return layout;
  }

  // For each block, a distance from `a` that none of its clusters is within.
  Vector bounds(const Cluster& a, const Layout& layout) const {
    Vector all = Vector::Zero(layout.low.rows());
    Vector one(all.size());
    for (const int member : a.members) {
      kernels().box_distances(input(layout.low), layout.high.data(), &points_(0, member), metric_,
                              one.data());
      if (is_average()) {
        all += weights_[member] / a.size * one;
      } else {
        all = all.cwiseMax(one);
      }
    }
    return (1 - kRoundingShare) * all;
  }

  // Sets `out` to the mean or the greatest distance from a's members to each of `others`. Gives
  // false instead, and perhaps early, if those must all be over `limit`.
  bool reach(const Cluster& a, Input others, double limit, Vector& out, Vector& spare) const {
    for (Vector* room : {&out, &spare}) room->resize(std::max(room->size(), others.rows));
    auto all = out.head(others.rows);
    double least = 0;
    for (const int member : a.members) {
      const bool first = member == a.members[0];
      const double nearest = kernels().distances(others, &points_(0, member), metric_,
                                                 first ? out.data() : spare.data());
      const double share = weights_[member] / a.size;
      least = is_average() ? least + share * nearest : std::max(least, nearest);
      if (least > limit) return false;
      if (first) {
        if (is_average() && share < 1) all *= share;
      } else if (is_average()) {
        all += share * spare.head(others.rows);
      } else {
        all = all.cwiseMax(spare.head(others.rows));
      }
      if (others.rows > 8 * kBlockPoints) checkpoint();
    }
    return true;
  }

  double summed_up(const double* reached, const double* weights, Index count, double size) const {
    if (count == 1) return reached[0];
    const auto values = Vector::Map(reached, count);
    return is_average() ? values.dot(Vector::Map(weights, count)) / size : values.maxCoeff();
  }

  // Calls found(i, j, distance) for each position i in `queries`, and at least each j that is
  // within limit(i) of it. With `later`, earlier blocks are left out.
  template <class Limit, class Found>
  void scan(const std::vector<Index>& queries, bool later, const Limit& limit, const Found& found) {
    const Layout layout = laid_out();
    std::vector<std::size_t> batches{0};
    Index held = 0;
    for (std::size_t q = 0; q < queries.size(); ++q) {
      held += layout.starts[queries[q] + 1] - layout.starts[queries[q]];
      if (held >= kBatchPoints || q + 1 == queries.size()) batches.push_back(q + 1);
      if (held >= kBatchPoints) held = 0;
    }
    const auto tasks = static_cast<Index>(batches.size()) - 1;
    const auto blocks = static_cast<Index>(layout.blocks.size()) - 1;
    const double flops = 300.0 * static_cast<double>(tasks * layout.points.size());
    parallel_for(tasks, team_size(tasks, flops), [&](Index task, int) {
      Vector reached;
      Vector spare;
      const Index home =
          std::upper_bound(layout.blocks.begin(), layout.blocks.end(), queries[batches[task]]) -
          layout.blocks.begin() - 1;
      Matrix least(batches[task + 1] - batches[task], blocks);
      for (Index q = 0; q < least.rows(); ++q)
        least.row(q) = bounds(clusters_[alive_[queries[batches[task] + q]]], layout);
      for (Index step = home; step < (later ? blocks : home + blocks); ++step) {
        checkpoint();
        const Index from = layout.blocks[step % blocks];
        const Index to = layout.blocks[step % blocks + 1];
        const Index first = layout.starts[from];
        const Input block = input(layout.points.middleRows(first, layout.starts[to] - first));
        for (std::size_t q = batches[task]; q < batches[task + 1]; ++q) {
          const Index i = queries[q];
          if (least(static_cast<Index>(q - batches[task]), step % blocks) > limit(i)) continue;
          if (!reach(clusters_[alive_[i]], block, limit(i), reached, spare)) continue;
          for (Index j = from; j < to; ++j) {
            const Index start = layout.starts[j];
            found(i, j,
                  summed_up(&reached[start - first], &layout.weights[start],
                            layout.starts[j + 1] - start, sizes_[j]));
          }
        }
      }
    });
  }

  static bool is_nearer(const Listed& x, const Listed& y) {
    return x.cost != y.cost ? x.cost < y.cost : x.to < y.to;
  }

  // Outlying clusters lose their neighbours again and again, so those whose turn is far off wait.
  void renew_lists() {
    std::vector<double> costs;
    for (const int a : alive_) {
      costs.push_back(neighbour(a) < 0 ? clusters_[a].rest : clusters_[a].near[0].cost);
    }
    const auto middle = costs.begin() + static_cast<Index>(costs.size() / 2);
    std::nth_element(costs.begin(), middle, costs.end());
    std::vector<Index> queries;
    for (Index i = 0; i < static_cast<Index>(alive_.size()); ++i) {
      Cluster& a = clusters_[alive_[i]];
      if (neighbour(alive_[i]) >= 0 || a.rest > *middle) continue;
      queries.push_back(i);
      a.near.clear();
      a.rest = kFar;
    }
    if (queries.empty()) return;
    note_sizes();
    scan(
        queries, false, [&](Index i) { return clusters_[alive_[i]].rest; },
        [&](Index i, Index j, double cost) {
          Cluster& a = clusters_[alive_[i]];
          if (cost > a.rest || i == j) return;
          const Listed entry{cost, alive_[j], now_};
          a.near.insert(std::upper_bound(a.near.begin(), a.near.end(), entry, is_nearer), entry);
          if (a.near.size() > kNeighbours) a.near.pop_back();
          if (a.near.size() == kNeighbours) a.rest = a.near.back().cost;
        });
    renewed_at_ = now_;
  }

  void note_sizes() {
    sizes_.resize(static_cast<Index>(alive_.size()));
    for (Index i = 0; i < sizes_.size(); ++i) sizes_[i] = clusters_[alive_[i]].size;
  }

  double between(const Cluster& a, const Cluster& b) {
    if (a.members.size() > b.members.size()) return between(b, a);
    const Matrix others = points_(Eigen::all, b.members).eval().transpose();
    const Vector weights = weights_(b.members);
    reach(a, input(others), kFar, reached_, spare_);
    return summed_up(reached_.data(), weights.data(), others.rows(), b.size);
  }

  // The nearest cluster, or -1 if the list can't tell.
  int neighbour(int name) {
    Cluster& a = clusters_[name];
    while (!a.near.empty()) {
      const Listed first = a.near[0];
      const int to = sets_.find(first.to);
      if (first.at >= std::max(a.changed_at, clusters_[to].changed_at)) {
        return first.cost < a.rest || first.at == renewed_at_ ? to : -1;
      }
      a.near.erase(std::remove_if(a.near.begin(), a.near.end(),
                                  [&](const Listed& other) { return sets_.find(other.to) == to; }),
                   a.near.end());
      const Listed exact{to == name ? kFar : between(a, clusters_[to]), to, now_};
      if (exact.cost < a.rest)
        a.near.insert(std::upper_bound(a.near.begin(), a.near.end(), exact, is_nearer), exact);
    }
    return -1;
  }

  // As NeighbourChain, but a chain is given up where a list can't tell.
  void join_pairs() {
    enum Mark : char { kFree, kOnChain, kGivenUp };
    std::vector<Mark> marks(clusters_.size(), kFree);
    for (const int start : alive_) {
      if (marks[start] != kFree || clusters_[start].members.empty()) continue;
      std::vector<int> chain{start};
      while (!chain.empty()) {
        checkpoint();
        marks[chain.back()] = kOnChain;
        const int next = neighbour(chain.back());
        if (next < 0 || marks[next] == kGivenUp) break;
        if (marks[next] == kFree) {
          chain.push_back(next);
          continue;
        }
        join(chain.back(), next, clusters_[chain.back()].near[0].cost);
        for (; marks[next] == kOnChain; chain.pop_back()) marks[chain.back()] = kFree;
      }
      for (const int a : chain) marks[a] = kGivenUp;
    }
  }

  void join(int x, int y, double height) {
    Cluster& a = clusters_[std::min(x, y)];
    Cluster& b = clusters_[std::max(x, y)];
    merges_.push_back({std::min(x, y), std::max(x, y), height});
    sets_.unite(x, y);
    a.near.insert(a.near.end(), b.near.begin(), b.near.end());
    for (Listed& entry : a.near) entry.cost = std::min({entry.cost, a.rest, b.rest});
    std::sort(a.near.begin(), a.near.end(), is_nearer);
    a.rest = is_average() ? (a.size * a.rest + b.size * b.rest) / (a.size + b.size)
                          : std::max(a.rest, b.rest);
    a.members.insert(a.members.end(), b.members.begin(), b.members.end());
    a.size += b.size;
    a.changed_at = ++now_;
    b = Cluster();
  }

  void link_by_triangle() {
    std::sort(alive_.begin(), alive_.end());
    note_sizes();
    Triangle triangle(sizes_, linkage_);
    std::vector<Index> all(alive_.size());
    std::iota(all.begin(), all.end(), 0);
    scan(
        all, true, [](Index) { return kFar; },
        [&](Index i, Index j, double cost) {
          if (j > i) triangle.after(i)[j] = cost;
        });
    for (const Merge& merge : triangle.link())
      merges_.push_back({alive_[merge.a], alive_[merge.b], merge.height});
  }

  Matrix points_;
  Vector weights_;
  Metric metric_;
  Linkage linkage_;
  std::vector<Cluster> clusters_;  // By first row.
  DisjointSets sets_;
  Merges merges_;
  std::vector<int> alive_;
  Vector sizes_;  // In the order of `alive_`, during a scan.
  Vector reached_;
  Vector spare_;
  int now_ = 0;  // Times are counts of merges.
  int renewed_at_ = -1;
};

}  // namespace

Merges link_by_lists(const RowSource& rows, const Vector& sizes, Metric metric, Linkage linkage,
                     Index most_held) {
  // The greatest distance is that of the greatest square, which saves a root for each pair.
  if (linkage == Linkage::kComplete && metric == Metric::kEuclidean)
    return with_roots(link_by_lists(rows, sizes, Metric::kSquared, linkage, most_held));
  return ListedLinkage(rows, sizes, metric, linkage).link(most_held);
}

}  // namespace loadstone
