#include "methods/trees/triangle.h"

#include <cmath>
#include <numeric>

#include "support/parallel.h"

namespace loadstone {
namespace {

constexpr Index kAhead = 24;  // Reads down a column miss the cache, so are asked for early.

}  // namespace

// The distance from cluster k to the union of a and b.
struct LanceWilliams {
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
        return ((size_a + size_k) * to_a + (size_b + size_k) * to_b - size_k * between) /
               (size + size_k);
    }
  }
};

// A pair's union takes the later of its two positions. Then the pass reads only its own row and
// rows that are dropped, so threads can rewrite rows in place.
struct Triangle::Round {
  struct Pair {
    int early;
    int late;
    int to;  // The new position.
    LanceWilliams update;
  };
  std::vector<int> kept;     // Old positions, by new.
  std::vector<int> pair_of;  // By new position, or -1.
  std::vector<Pair> pairs;   // In order of position.
};

Triangle::Triangle(const Vector& sizes, Linkage linkage)
    : cells_(sizes.size() * (sizes.size() - 1) / 2 + 1),
      linkage_(linkage),
      total_(sizes.size()),
      names_(total_),
      sizes_(sizes.begin(), sizes.end()) {
  for (Index i = 0; i < total_; ++i) rows_.push_back(cells_.data() + i * (2 * total_ - i - 3) / 2);
  std::iota(names_.begin(), names_.end(), 0);
}

Merges Triangle::link() {
  Round round{names_, std::vector<int>(total_, -1), {}};
  do {
    run_round(round);
    round = mutual_pairs();
  } while (!may_come_nearer() && count() > 100 &&
           50 * static_cast<Index>(round.pairs.size()) > count());

  alive_.resize(count());
  std::iota(alive_.begin(), alive_.end(), 0);
  NeighbourChain chain(count());
  while (alive_.size() > 1) {
    if (may_come_nearer()) {
      join_closest();
    } else {
      chain.join_next(
          alive_[0], [&](int a) { return neighbour(a); }, [&](int a, int) { join(a); });
    }
  }
  return may_come_nearer() ? merges_ : by_height(merges_);
}

Triangle::Round Triangle::mutual_pairs() {
  Round round;
  for (int i = 0; i < count(); ++i) {
    const int other = nearest_[i].to;
    const bool mutual = nearest_[other].to == i;
    if (mutual && i < other) continue;
    round.pair_of.push_back(mutual ? static_cast<int>(round.pairs.size()) : -1);
    if (mutual) {
      const LanceWilliams update{linkage_, sizes_[other], sizes_[i], nearest_[i].cost};
      round.pairs.push_back({other, i, static_cast<int>(round.kept.size()), update});
    }
    round.kept.push_back(i);
  }
  return round;
}

// Leaves the distances from new position `row` at the start of its old storage.
void Triangle::rewrite_row(const Round& round, Index row, double* spare) const {
  const int i = round.kept[row];
  const Round::Pair* own = round.pair_of[row] < 0 ? nullptr : &round.pairs[round.pair_of[row]];
  const auto distance_to = [&](Index j, double from_i) {
    return own == nullptr ? from_i : own->update(between(own->early, j), from_i, sizes_[j]);
  };
  const double size = sizes_[i] + (own == nullptr ? 0 : sizes_[own->early]);
  const auto later =
      std::upper_bound(round.pairs.begin(), round.pairs.end(), i,
                       [](int at, const Round::Pair& pair) { return at < pair.late; });
  // Row i's entries are about to be read out of order, and those in other rows miss the cache.
  for (Index j = i + 1; j < count(); j += 8) __builtin_prefetch(rows_[i] + j, 1, 2);
  for (auto pair = later; pair != round.pairs.end(); ++pair) {
    if (round.pairs.end() - pair > kAhead && pair[kAhead].early < i) {
      __builtin_prefetch(rows_[pair[kAhead].early] + i);
    }
    spare[pair->to] = pair->update(distance_to(pair->early, between(i, pair->early)),
                                   distance_to(pair->late, rows_[i][pair->late]), size);
  }
  double* out = rows_[i] + i - row;
  const double* old = rows_[i];
  const int* kept = round.kept.data();
  const auto n = static_cast<Index>(round.kept.size());
  if (own == nullptr) {
    for (Index j = row + 1; j < n; ++j) out[j] = old[kept[j]];
  } else {
    const LanceWilliams update = own->update;
    const double* partner = rows_[own->early];
    for (Index j = row + 1; j < n; ++j)
      out[j] = update(partner[kept[j]], old[kept[j]], sizes_[kept[j]]);
  }
  for (auto pair = later; pair != round.pairs.end(); ++pair) out[pair->to] = spare[pair->to];
}

void Triangle::run_round(const Round& round) {
  constexpr Index kRows = 32;
  const auto n = static_cast<Index>(round.kept.size());
  std::vector<double*> rows(n);
  std::vector<int> names(n);
  std::vector<double> sizes(n);
  for (Index j = 0; j < n; ++j) {
    const int old = round.kept[j];
    rows[j] = rows_[old] + old - j;
    names[j] = names_[old];
    sizes[j] = sizes_[old];
  }
  for (const Round::Pair& pair : round.pairs) {
    merges_.push_back({names_[pair.early], names_[pair.late], pair.update.between});
    names[pair.to] = std::min(names_[pair.early], names_[pair.late]);
    sizes[pair.to] += sizes_[pair.early];
  }
  names_ = names;

  const int team = team_size(pieces(n, kRows), 50.0 * static_cast<double>(n * n));
  std::vector<std::vector<Neighbour>> found(team, std::vector<Neighbour>(n));
  Matrix spare(n, team);
  parallel_for(pieces(n, kRows), team, [&](Index task, int worker) {
    Neighbour* best = found[worker].data();
    for (Index i = task * kRows; i < std::min(n, (task + 1) * kRows); ++i) {
      if (!round.pairs.empty()) rewrite_row(round, i, &spare(0, worker));
      Neighbour own = best[i];
      const double* row = rows[i];
      for (int j = static_cast<int>(i) + 1; j < n; ++j) {
        offer(own, j, row[j]);
        offer(best[j], static_cast<int>(i), row[j]);
      }
      best[i] = own;
    }
  });
  nearest_ = NeighbourCache(n);
  for (int i = 0; i < n; ++i) {
    Neighbour best{i};
    for (const std::vector<Neighbour>& part : found) {
      if (part[i].to >= 0) offer(best, part[i].to, part[i].cost);
    }
    nearest_.record(best);
  }
  rows_ = rows;
  sizes_ = sizes;
  report_progress(1 - std::pow(static_cast<double>(n) / static_cast<double>(total_), 2));
}

Index Triangle::position(int a) const {
  return std::lower_bound(alive_.begin(), alive_.end(), a) - alive_.begin();
}

int Triangle::neighbour(int a) {
  if (nearest_.is_fresh(a)) return nearest_[a].to;
  checkpoint();
  const Index at = position(a);
  Neighbour best{a};
  for (Index i = 0; i < static_cast<Index>(alive_.size()); ++i) {
    if (i + kAhead < at) __builtin_prefetch(rows_[alive_[i + kAhead]] + a);
    if (i != at) offer(best, alive_[i], between(a, alive_[i]));
  }
  nearest_.record(best);
  return best.to;
}

// Joins a cluster with its neighbour, and finds the union's own neighbour on the way.
void Triangle::join(int cluster) {
  checkpoint();
  const int a = std::min(cluster, nearest_[cluster].to);
  const int b = std::max(cluster, nearest_[cluster].to);
  const LanceWilliams update{linkage_, sizes_[a], sizes_[b], rows_[a][b]};
  merges_.push_back({names_[a], names_[b], update.between});
  names_[a] = std::min(names_[a], names_[b]);
  nearest_.merged(a, b);
  alive_.erase(alive_.begin() + position(b));
  const auto left = static_cast<Index>(alive_.size());

  Neighbour best{a};
  for (Index i = 0; i < left; ++i) {
    const int ahead = alive_[std::min(i + kAhead, left - 1)];
    if (ahead < a) __builtin_prefetch(rows_[ahead] + a, 1);
    if (ahead < b) __builtin_prefetch(rows_[ahead] + b);
    const int k = alive_[i];
    if (k == a) continue;
    double& to_a = k < a ? rows_[k][a] : rows_[a][k];
    to_a = update(to_a, between(k, b), sizes_[k]);
    offer(best, k, to_a);
    if (may_come_nearer() && to_a < nearest_[k].cost) nearest_.record({k, a, to_a});
  }
  sizes_[a] += sizes_[b];
  nearest_.record(best);
  report_progress(1 - std::pow(static_cast<double>(left) / static_cast<double>(total_), 2));
}

// A stale distance is a lower bound, so only the least need be brought up to date.
void Triangle::join_closest() {
  while (true) {
    const int a = *std::min_element(alive_.begin(), alive_.end(), [&](int x, int y) {
      return nearest_[x].cost < nearest_[y].cost;
    });
    if (nearest_.is_fresh(a)) return join(a);
    neighbour(a);
  }
}

}  // namespace loadstone
