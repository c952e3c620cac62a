#include "linalg/moments.h"

#include <array>
#include <cmath>

#include "linalg/passes.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

constexpr Index kSample = 32;

// A shift and a multiplier for one column, from a sample spread over its first `rows` rows.
std::pair<double, double> guess_column(const Table& table, Index col, double center, Index rows) {
  const Index count = std::min(rows, kSample);
  Eigen::Array<double, Eigen::Dynamic, 1, 0, kSample> sample(count);
  for (Index i = 0; i < count; ++i) sample[i] = table.at((2 * i + 1) * rows / (2 * count), col);
  // Measured from one of its values, a constant column's mean is exact.
  if (std::isnan(center)) center = sample[0] + (sample - sample[0]).mean();
  return {center, normaliser((sample - center).abs().maxCoeff())};
}

// Calls body(first, values) on runs of (x - shift) * multiplier down one column.
template <class Body>
void for_runs(const Table& table, Index col, double shift, double multiplier, const Body& body) {
  constexpr Index kRun = 256;
  alignas(64) std::array<double, kRun> run;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (Index first = 0; first < table.rows; first += kRun) {
    const Index count = std::min(kRun, table.rows - first);
    table.read(col, first, count, run.data(), shift, multiplier);
    body(first, Vector::Map(run.data(), count));
  }
}

PowerSums column_sums(const Table& table, Index col, double shift, double multiplier) {
  PowerSums total{0, 0};
  for_runs(table, col, shift, multiplier, [&](Index first, const auto& run) {
    const PowerSums part = kernels().power_sums(
        run.data(), table.weights == nullptr ? nullptr : table.weights + first, run.size());
    total = {total.values + part.values, total.squares + part.squares};
  });
  return total;
}

// The centre and sd of one column, by separate sweeps for its size, mean and squares.
std::pair<double, double> measure_column(const Table& table, Index col, double center, double n) {
  const bool use_mean = std::isnan(center);
  if (use_mean) center = table.at(0, col);
  double size = 0;
  for_runs(table, col, center, 1,
           [&](Index, const auto& run) { size = std::max(size, run.cwiseAbs().maxCoeff()); });
  const double multiplier = normaliser(size);
  if (use_mean) center += column_sums(table, col, center, multiplier).values / n / multiplier;
  return {center,
          std::sqrt(column_sums(table, col, center, multiplier).squares / (n - 1)) / multiplier};
}

// Whether squares about a guessed centre, of which `squares` is left after correcting it, kept
// their digits and stayed in range.
bool kept_digits(double squares, double about_guess) {
  return squares > 1e-200 && squares < 1e200 && 4 * squares > about_guess;
}

// A column's centre and sd in one sweep, if its first few values suggest its centre and size.
std::pair<double, double> sweep_column(const Table& table, Index col, double center, double n) {
  const auto [shift, multiplier] = guess_column(table, col, center, std::min(table.rows, kSample));
  const PowerSums sums = column_sums(table, col, shift, multiplier);
  const double drift = std::isnan(center) ? sums.values / n : 0;
  const double squares = sums.squares - drift * sums.values;
  if (!kept_digits(squares, sums.squares)) return measure_column(table, col, center, n);
  return {shift + drift / multiplier, std::sqrt(squares / (n - 1)) / multiplier};
}

// Let Z be shifted by a guess, with column sums s, and d be the shift still due. The centred
// cross-products are Z'Z - dh' - hd', for h = s - nd / 2.
// Returns whether that difference kept its digits and stayed in range.
bool try_moments(const Table& table, const Vector& center, const Scaling& scaling,
                 Moments& result) {
  const Index p = table.cols();
  const double n = table.count();
  const RowSource z = rows_of(table, scaling);
  const RowSource with_ones{z.rows, p + 1, [&](Index first, Output block) {
                              z.fill(first, block);
                              std::fill_n(block.column(p), block.rows, 1.0);
                            }};
  const Matrix raw = gram(weighted(with_ones, table.weights));
  const Vector drift = center.array().isNaN().select(raw.col(p).head(p) / n, 0);
  result.center = scaling.center + drift.cwiseQuotient(scaling.multiplier);
  result.correlation = fresh_matrix(p, p);
  result.correlation = raw.topLeftCorner(p, p);
  const Vector half = raw.col(p).head(p) - n / 2 * drift;
  for (Index j = 0; j < p; ++j) result.correlation.col(j) -= drift[j] * half + half[j] * drift;

  bool sound = true;
  for (Index j = 0; j < p && sound; ++j) {
    const double squares = result.correlation(j, j);
    sound = squares == 0 ? measure_column(table, j, center[j], n).second == 0
                         : kept_digits(squares, raw(j, j));
  }
  result.sd = to_cosines(result.correlation).cwiseQuotient(scaling.multiplier) / std::sqrt(n - 1);
  return sound;
}

}  // namespace

Scaling guess_scaling(const Table& table, const Vector& center) {
  Scaling guess{center, Vector(table.cols())};
  for (Index j = 0; j < table.cols(); ++j)
    std::tie(guess.center[j], guess.multiplier[j]) = guess_column(table, j, center[j], table.rows);
  return guess;
}

Vector harmless_shift(const Table& table, Vector shift) {
  const Index p = table.cols();
  parallel_for(p, team_size(p, 40.0 * static_cast<double>(table.rows * p)), [&](Index j, int) {
    if (shift[j] == 0) return;
    const double small = 1e-6 * std::abs(shift[j]);
    for_runs(table, j, 0, 1, [&](Index, const auto& run) {
      const auto sizes = run.array().abs();
      if (sizes.minCoeff() < small && (sizes > 0 && sizes < small).any()) shift[j] = 0;
    });
  });
  return shift;
}

double normaliser(double size) {
  if (size == 0 || !std::isfinite(size)) return 1;
  return std::ldexp(1.0, -std::clamp(std::ilogb(size), -1000, 1000));
}

Vector to_cosines(Matrix& gram) {
  Vector lengths = gram.diagonal().cwiseMax(0).cwiseSqrt();
  const Vector inverse = (lengths.array() > 0).select(lengths.cwiseInverse(), 0);
  for (Index j = 0; j < gram.cols(); ++j) {
    gram.col(j) = gram.col(j).cwiseProduct(inverse * inverse[j]).cwiseMin(1).cwiseMax(-1);
    if (lengths[j] > 0) gram(j, j) = 1;
  }
  return lengths;
}

Moments column_moments(const Table& table, const Vector& center) {
  const Index p = table.cols();
  Moments result{Vector(p), Vector(p), Matrix()};
  const double n = table.count();
  parallel_for(p, team_size(p, 100.0 * static_cast<double>(table.rows * p)), [&](Index j, int) {
    std::tie(result.center[j], result.sd[j]) = sweep_column(table, j, center[j], n);
  });
  return result;
}

Moments moments(const Table& table, const Vector& center) {
  Moments result;
  if (try_moments(table, center, guess_scaling(table, center), result)) return result;
  Moments exact = column_moments(table, center);
  if (!exact.sd.allFinite()) return exact;
  try_moments(table, center, {exact.center, exact.sd.unaryExpr(&normaliser)}, result);
  return result;
}

}  // namespace loadstone
