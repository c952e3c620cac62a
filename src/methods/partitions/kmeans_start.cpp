// Where k-means starts from, and the choice among starts.
#include <cmath>
#include <numeric>
#include <tuple>

#include "methods/partitions/kmeans.h"
#include "methods/partitions/kmeans_border.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

constexpr Index kTrialsOnSample = 2;
constexpr int kSwapsOnSample = 4;

// Among more centres than this the luck of a start evens out, and moving one gains little. They get
// one trial, on fewer rows each.
constexpr Index kMostSwapped = 40;

// The first position whose running total passes `share` of the whole.
Index position_at(const Vector& running, double share) {
  const double* end = running.data() + running.size();
  const double* found = std::upper_bound(running.data(), end, share * running[running.size() - 1]);
  return std::min(found, end - 1) - running.data();
}

// The squared distances from every point to each column of `queries`. Given the points' `squares`
// they come from a product, but for those that lose their digits by it.
void measure_points(const Matrix& points, const Vector* squares, const Matrix& queries,
                    Matrix& out) {
  constexpr Index kBlock = 96;  // It stays in cache for all the queries.
  constexpr double kTrustedPart = 1e-9;
  const Index n = points.rows();
  const Index blocks = pieces(n, kBlock);
  const Vector lengths = queries.colwise().squaredNorm();
  const int team = team_size(blocks, 6.0 * static_cast<double>(queries.cols() * points.size()));
  parallel_for(blocks, team, [&](Index block, int) {
    const Index first = block * kBlock;
    const Input some = input(points.middleRows(first, std::min(kBlock, n - first)));
    auto part = out.block(first, 0, some.rows, queries.cols());
    if (squares != nullptr) kernels().multiply(some, input(queries), output(part), false);
    for (Index q = 0; q < queries.cols(); ++q) {
      if (squares != nullptr) {
        const auto sums = squares->segment(first, some.rows).array() + lengths[q];
        part.col(q) = sums - 2 * part.col(q).array();
        if ((part.col(q).array() - kTrustedPart * sums).minCoeff() > 0) continue;
      }
      kernels().distances(some, &queries(0, q), Metric::kSquared, &part(0, q));
    }
  });
}

// Arthur and Vassilvitskii (2007), greedily: each centre is the best of a few rows drawn in
// proportion to their squared distance from the centres so far, which start as `given`. Once there
// are many, one more changes those chances little, so the draws for several are measured together.
Matrix greedy_centers(const Matrix& points, const Vector& weights, Index k, Random& random,
                      const Matrix& given = Matrix()) {
  constexpr Index kMostTogether = 6;
  const Index n = points.rows();
  const Index most_draws = 2 + static_cast<Index>(std::log(k));
  const bool wide = k > kMostSwapped && points.cols() >= 16;
  const Vector squares = wide ? Vector(points.rowwise().squaredNorm()) : Vector();
  Matrix centers(k, points.cols());
  Vector nearest = Vector::Constant(n, std::numeric_limits<double>::infinity());
  Vector running(n);
  Matrix trials(n, most_draws * (wide ? kMostTogether : 1));
  for (Index j = 0; j < k;) {
    checkpoint();
    running = j == 0 ? weights : nearest.cwiseProduct(weights);
    std::partial_sum(running.begin(), running.end(), running.begin());
    const Index together = wide ? std::min({1 + j / kMostSwapped, kMostTogether, k - j}) : 1;
    const Index draws = j == 0 || j < given.rows() ? 1 : most_draws;
    Matrix rows(points.cols(), draws * together);
    for (auto row : rows.colwise())
      row = j < given.rows() ? given.row(j) : points.row(position_at(running, random.uniform()));
    measure_points(points, wide ? &squares : nullptr, rows, trials);
    for (Index first = 0; first < rows.cols(); first += draws) {
      Index best = 0;
      Vector::NullaryExpr(draws, [&](Index draw) {
        return trials.col(first + draw).cwiseMin(nearest).dot(weights);
      }).minCoeff(&best);
      centers.row(j++) = rows.col(first + best);
      nearest = nearest.cwiseMin(trials.col(first + best));
    }
  }
  return centers;
}

// The centres with the two that are cheapest to merge made one.
Matrix one_fewer(const Partition& found) {
  const Index k = found.sizes.size();
  std::tuple<double, Index, Index> cheapest{std::numeric_limits<double>::infinity(), 0, k - 1};
  for (Index a = 0; a < k; ++a) {
    for (Index b = a + 1; b < k; ++b) {
      const double apart = (found.centers.row(a) - found.centers.row(b)).squaredNorm();
      cheapest = std::min(cheapest, {apart / (1 / found.sizes[a] + 1 / found.sizes[b]), a, b});
    }
  }
  const auto [cost, a, b] = cheapest;
  Matrix centers = found.centers;
  centers.row(a) = (centers.row(a) + centers.row(b)) / 2;
  centers.row(b) = centers.row(k - 1);
  return centers.topRows(k - 1);
}

// A local optimum often has two centres in one group and none in another. Moving one mends that.
Partition with_swaps(const Matrix& points, const Vector& weights, Index k, Random random) {
  const JobPart unreported(0, 0);
  const WeightedRows data{rows_of(points), weights.data()};
  Partition best = kmeans_from(data, greedy_centers(points, weights, k, random));
  for (int swap = 0; swap < kSwapsOnSample && k > 1 && k <= kMostSwapped; ++swap) {
    Partition next = kmeans_from(data, greedy_centers(points, weights, k, random, one_fewer(best)));
    if (next.within.sum() < best.within.sum()) best = std::move(next);
  }
  return best;
}

// Running totals of each row's chance in a sample: half by weight, half by its part of the sum of
// squares, so that a small far group is not missed (Bachem, Lucic and Krause 2018).
Vector running_chances(const WeightedRows& data) {
  const Index n = data.rows.rows;
  Vector chances(n);
  project(data.rows, Matrix(data.rows.cols, 0), {chances.data(), n, 0, n}, chances.data());
  double weight = 0;
  double squares = 0;
  for (Index i = 0; i < n; ++i) {
    weight += data.weight(i);
    squares += data.weight(i) * chances[i];
  }
  const double mean = squares > 0 ? squares / weight : 1;
  double total = 0;
  for (Index i = 0; i < n; ++i) chances[i] = total += data.weight(i) * (chances[i] + mean);
  return chances;
}

// The best of several runs, with a stream of random numbers for each.
template <class Run>
Partition best_of(Index runs, int team, const Run& run) {
  std::vector<Partition> latest(team);
  Partition best;
  parallel_reduce(
      runs, team, [&](Index i, int worker) { latest[worker] = run(i); },
      [&](Index i, int worker) {
        if (i == 0 || latest[worker].within.sum() < (1 - 1e-12) * best.within.sum()) {
          best = std::move(latest[worker]);
        }
      });
  return best;
}

// Threads for runs that each copy n rows of p columns and make k clusters of them.
int team_for_runs(Index runs, Index n, Index p, Index k) {
  const double flops = 100.0 * static_cast<double>(n * (p + 5) * (k + 10));
  return team_size(runs, flops * static_cast<double>(runs), n * (p + 4));
}

// Centres for a large table, settled on a weighted sample of it.
Matrix sampled_centers(const WeightedRows& data, const Vector& chances, Index size, Index k,
                       std::uint64_t seed) {
  Random random(seed);
  std::vector<Index> rows(size);
  Vector weights(size);
  for (Index i = 0; i < size; ++i) {
    rows[i] = position_at(chances,
                          (static_cast<double>(i) + random.uniform()) / static_cast<double>(size));
    const double chance = chances[rows[i]] - (rows[i] > 0 ? chances[rows[i] - 1] : 0);
    weights[i] = data.weight(rows[i]) / chance;
  }
  const Matrix points = gather_rows(data.rows, rows);
  const Index trials = k > kMostSwapped ? 1 : kTrialsOnSample;
  return best_of(
             trials, team_for_runs(trials, size, points.cols(), k),
             [&](Index trial) { return with_swaps(points, weights, k, Random(seed, trial + 1)); })
      .centers;
}

// From the largest cluster to the smallest, and by their centres where sizes tie.
Partition numbered_by_size(Partition found) {
  std::vector<int> order(found.sizes.size());
  std::iota(order.begin(), order.end(), 0);
  const Matrix keys = (found.centers * 0x1p30).array().round();
  std::sort(order.begin(), order.end(), [&](int a, int b) {
    if (found.sizes[a] != found.sizes[b]) return found.sizes[a] > found.sizes[b];
    return std::lexicographical_compare(keys.row(a).begin(), keys.row(a).end(), keys.row(b).begin(),
                                        keys.row(b).end());
  });
  Partition result{std::move(found.labels), found.centers, found.sizes, found.within, found.passes};
  std::vector<int> number(order.size());
  for (int i = 0; i < found.sizes.size(); ++i) {
    number[order[i]] = i;
    result.centers.row(i) = found.centers.row(order[i]);
    result.sizes[i] = found.sizes[order[i]];
    result.within[i] = found.within[order[i]];
  }
  for (int& label : result.labels) label = number[label];
  return result;
}

}  // namespace

Partition kmeans(const WeightedRows& data, Index k, Index starts, std::uint64_t seed) {
  const Index n = data.rows.rows;
  const Index sample_size =
      std::max<Index>({1500, 100 * std::min(k, kMostSwapped), 25 * k, n / 64});
  Matrix points;
  Vector weights;
  Vector chances;
  if (n > 5 * sample_size) {
    chances = running_chances(data);
  } else {
    points.resize(n, data.rows.cols);
    data.rows.fill(0, output(points));
    weights = Vector::NullaryExpr(n, [&](Index i) { return data.weight(i); });
  }
  // A large table's starts take turns, each using every thread and one start's memory.
  const Index held = Border::rows_wanted(n, k) * Border::row_bytes(data.rows.cols);
  const int team =
      n > 100000 || 2 * held > Border::kMostBytes ? 1 : team_for_runs(starts, n, data.rows.cols, k);
  return numbered_by_size(best_of(starts, team, [&](Index start) {
    Random random(seed, start);
    const auto own_seed = static_cast<std::uint64_t>(random.uniform() * 0x1p52);
    const JobPart part(static_cast<double>(start) / static_cast<double>(starts),
                       static_cast<double>(start + 1) / static_cast<double>(starts));
    return kmeans_from(data, chances.size() > 0
                                 ? sampled_centers(data, chances, sample_size, k, own_seed)
                                 : greedy_centers(points, weights, k, random));
  }));
}

}  // namespace loadstone
