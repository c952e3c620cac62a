// Linkage on the stored triangle of distances, by the updates of Lance and Williams (1967).
#include <cmath>
#include <numeric>

#include "linalg/moments.h"
#include "linalg/point_tree.h"
#include "methods/linkage.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

// The distance from cluster k to the union of a and b.
struct Update {
  Linkage linkage;
  double size_a;
  double size_b;
  double between;

  double operator()(double to_a, double to_b, double size_k) const {
    const double size = size_a + size_b;
    switch (linkage) {
      case Linkage::kSingle:
        return std::min(to_a, to_b);
      case Linkage::kComplete:
        return std::max(to_a, to_b);
      case Linkage::kAverage:
        return (size_a * to_a + size_b * to_b) / size;
      case Linkage::kMcQuitty:
        return (to_a + to_b) / 2;
      case Linkage::kMedian:
        return (to_a + to_b - between / 2) / 2;
      case Linkage::kCentroid:
        return (size_a * to_a + size_b * to_b - size_a * size_b * between / size) / size;
      default:
        return ((size_a + size_k) * to_a + (size_b + size_k) * to_b - size_k * between) / (size + size_k);
    }
  }
};

class Triangle {
 public:
  Triangle(const Vector& sizes, Linkage linkage)
      : n_(sizes.size()), cells_(n_ * (n_ - 1) / 2), sizes_(sizes), linkage_(linkage),
        alive_(n_), nearest_(n_), changed_at_(n_, 0), found_at_(n_, -1) {
    std::iota(alive_.begin(), alive_.end(), 0);
  }

  // Entry j of the result is the distance from i to j, for j > i.
  double* after(Index i) const { return cells_.data() + (i * (2 * n_ - i - 3) / 2 - 1); }

  Merges link() {
    if (linkage_ == Linkage::kMedian || linkage_ == Linkage::kCentroid) {
      while (alive_.size() > 1) join_closest();
      return merges_;
    }
    NeighbourChain chain(n_);
    while (alive_.size() > 1) {
      chain.join_next(alive_[0], [&](int a) { return neighbour(a); }, [&](int a, int) { join(a); });
    }
    return by_height(merges_);
  }

 private:
  static constexpr Index kAhead = 24;  // Reads down a column miss the cache, so are asked for early.

  Index position(int a) const { return std::lower_bound(alive_.begin(), alive_.end(), a) - alive_.begin(); }

  bool is_fresh(int a) const { return found_at_[a] >= 0 && changed_at_[nearest_[a].to] <= found_at_[a]; }

  static void offer(Neighbour& best, int to, double cost) {
    if (cost < best.cost) best = {best.from, to, cost};
  }

  int neighbour(int a) {
    if (is_fresh(a)) return nearest_[a].to;
    const Index at = position(a);
    const auto count = static_cast<Index>(alive_.size());
    Neighbour best{a, alive_[at == 0 ? 1 : 0], kFar};
    for (Index i = 0; i < at; ++i) {
      if (i + kAhead < at) __builtin_prefetch(after(alive_[i + kAhead]) + a);
      offer(best, alive_[i], after(alive_[i])[a]);
    }
    for (Index i = at + 1; i < count; ++i) offer(best, alive_[i], after(a)[alive_[i]]);
    nearest_[a] = best;
    found_at_[a] = static_cast<int>(merges_.size());
    return best.to;
  }

  // Joins a cluster with its neighbour, and finds the union's own neighbour on the way.
  void join(int cluster) {
    checkpoint();
    const int a = std::min(cluster, nearest_[cluster].to);
    const int b = std::max(cluster, nearest_[cluster].to);
    const Update update{linkage_, sizes_[a], sizes_[b], after(a)[b]};
    merges_.push_back({a, b, update.between});
    const int now = changed_at_[a] = changed_at_[b] = static_cast<int>(merges_.size());
    alive_.erase(alive_.begin() + position(b));
    const auto count = static_cast<Index>(alive_.size());
    const bool may_come_nearer = linkage_ == Linkage::kMedian || linkage_ == Linkage::kCentroid;

    Neighbour best{a, alive_[alive_[0] == a ? count - 1 : 0], kFar};
    for (Index i = 0; i < count; ++i) {
      const int ahead = alive_[std::min(i + kAhead, count - 1)];
      if (ahead < a) __builtin_prefetch(after(ahead) + a, 1);
      if (ahead < b) __builtin_prefetch(after(ahead) + b);
      const int k = alive_[i];
      if (k == a) continue;
      double& to_a = k < a ? after(k)[a] : after(a)[k];
      to_a = update(to_a, k < b ? after(k)[b] : after(b)[k], sizes_[k]);
      offer(best, k, to_a);
      if (may_come_nearer && found_at_[k] >= 0 && to_a < nearest_[k].cost) {
        nearest_[k] = {k, a, to_a};
        found_at_[k] = now;
      }
    }
    sizes_[a] += sizes_[b];
    nearest_[a] = best;
    found_at_[a] = now;
    report_progress(1 - std::pow(static_cast<double>(count) / static_cast<double>(n_), 2));
  }

  // A stale distance is a lower bound, so only the least need be brought up to date.
  void join_closest() {
    for (Index i = 0; merges_.empty() && i < n_; ++i) {
      checkpoint();
      neighbour(static_cast<int>(i));
    }
    while (true) {
      const int a = *std::min_element(alive_.begin(), alive_.end(),
                                      [&](int x, int y) { return nearest_[x].cost < nearest_[y].cost; });
      if (is_fresh(a)) return join(a);
      checkpoint();
      neighbour(a);
    }
  }

  Index n_;
  Buffer<double> cells_;
  Vector sizes_;
  Linkage linkage_;
  std::vector<int> alive_;
  std::vector<Neighbour> nearest_;
  std::vector<int> changed_at_;  // Times are counts of merges.
  std::vector<int> found_at_;
  Merges merges_;
};

Merges with_roots(Merges merges, double unit = 1) {
  for (Merge& merge : merges) merge.height = unit * std::sqrt(std::max(merge.height, 0.0));
  return merges;
}

}  // namespace

Merges link_distances(const double* distances, const Vector& sizes, Linkage linkage) {
  report_progress(0);
  const Index n = sizes.size();
  const bool squared = linkage == Linkage::kWardD2;
  const double scale = squared ? normaliser(Vector::Map(distances, n - 1).cwiseAbs().maxCoeff()) : 1;
  Triangle triangle(sizes, linkage);
  parallel_for(n - 1, team_size(n, 50.0 * static_cast<double>(n * n)), [&](Index i, int) {
    const auto given = Vector::Map(distances + i * (2 * n - i - 1) / 2, n - i - 1);
    auto row = Vector::Map(triangle.after(i) + i + 1, n - i - 1);
    if (squared) {
      row = (scale * given).cwiseAbs2();
    } else {
      row = given;
    }
  });
  return squared ? with_roots(triangle.link(), 1 / scale) : triangle.link();
}

Merges link_all_pairs(const RowSource& rows, const Vector& sizes, Metric metric, Linkage linkage) {
  constexpr Index kQueries = 64;
  constexpr Index kPoints = 256;
  report_progress(0);
  const Index n = rows.rows;
  const bool squared = linkage == Linkage::kWardD2 || linkage >= Linkage::kMedian;
  if (squared && metric == Metric::kEuclidean) metric = Metric::kSquared;
  Matrix points(n, rows.cols);
  rows.fill(0, output(points));

  Triangle triangle(sizes, linkage);
  const Index tasks = pieces(n, kQueries);
  const double flops = static_cast<double>(n * n) * static_cast<double>(50 + 2 * rows.cols);
  parallel_for(tasks, team_size(tasks, flops), [&](Index task, int) {
    const Index first = task * kQueries;
    const Matrix queries = points.middleRows(first, std::min(kQueries, n - first)).transpose();
    for (Index start = first; start < n; start += kPoints) {
      checkpoint();
      const Index end = std::min(start + kPoints, n);
      for (Index q = 0; q < queries.cols() && first + q + 1 < end; ++q) {
        const Index from = std::max(start, first + q + 1);
        double* out = triangle.after(first + q) + from;
        kernels().distances(input(points.middleRows(from, end - from)), &queries(0, q), metric, out);
        if (squared && metric == Metric::kManhattan) {
          Vector::Map(out, end - from) = Vector::Map(out, end - from).cwiseAbs2();
        }
      }
    }
  });
  return squared ? with_roots(triangle.link()) : triangle.link();
}

}  // namespace loadstone
