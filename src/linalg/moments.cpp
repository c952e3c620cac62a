#include "linalg/moments.h"

#include <array>
#include <cmath>

#include "linalg/passes.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

// Calls body(values, weights) on runs of (x - shift) * multiplier down one column.
template <class Body>
void for_runs(const Table& table, Index col, double shift, double multiplier, const Body& body) {
  constexpr Index kRun = 1024;
  std::array<double, kRun> run;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (Index first = 0; first < table.rows; first += kRun) {
    const Index count = std::min(kRun, table.rows - first);
    table.read(col, first, count, run.data(), shift, multiplier);
    const Eigen::Map<const Vector> values(run.data(), count);
    if (table.weights == nullptr) {
      body(values, Vector::Ones(count));
    } else {
      body(values, Vector::Map(table.weights + first, count));
    }
  }
}

// The centre and spread of one column, by separate sweeps for its size, mean and squares.
std::pair<double, double> measure_column(const Table& table, Index col, double center) {
  const bool use_mean = std::isnan(center);
  if (use_mean) center = table.at(0, col);
  double size = 0;
  for_runs(table, col, center, 1,
           [&](const auto& run, const auto&) { size = std::max(size, run.cwiseAbs().maxCoeff()); });
  const double multiplier = normaliser(size);
  const double n = table.count();
  if (use_mean) {
    double sum = 0;
    for_runs(table, col, center, multiplier,
             [&](const auto& run, const auto& weights) { sum += run.dot(weights); });
    center += sum / n / multiplier;
  }
  double squares = 0;
  for_runs(table, col, center, multiplier,
           [&](const auto& run, const auto& weights) { squares += run.cwiseAbs2().dot(weights); });
  return {center, std::sqrt(squares / (n - 1)) / multiplier};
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
    sound = squares == 0 ? measure_column(table, j, center[j]).second == 0
                         : squares > 1e-200 && squares < 1e200 && 4 * squares > raw(j, j);
  }
  result.spread =
      to_cosines(result.correlation).cwiseQuotient(scaling.multiplier) / std::sqrt(n - 1);
  return sound;
}

}  // namespace

Scaling guess_scaling(const Table& table, const Vector& center) {
  const Index count = std::min<Index>(table.rows, 32);
  Scaling guess{center, Vector(table.cols())};
  Vector sample(count);
  for (Index j = 0; j < table.cols(); ++j) {
    for (Index i = 0; i < count; ++i)
      sample[i] = table.at((2 * i + 1) * table.rows / (2 * count), j);
    // Measured from one of its values, a constant column's mean is exact.
    if (std::isnan(center[j])) guess.center[j] = sample[0] + (sample.array() - sample[0]).mean();
    guess.multiplier[j] = normaliser((sample.array() - guess.center[j]).abs().maxCoeff());
  }
  return guess;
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
  parallel_for(p, team_size(p, 100.0 * static_cast<double>(table.rows * p)), [&](Index j, int) {
    std::tie(result.center[j], result.spread[j]) = measure_column(table, j, center[j]);
  });
  return result;
}

Moments moments(const Table& table, const Vector& center) {
  Moments result;
  if (try_moments(table, center, guess_scaling(table, center), result)) return result;
  Moments exact = column_moments(table, center);
  if (!exact.spread.allFinite()) return exact;
  try_moments(table, center, {exact.center, exact.spread.unaryExpr(&normaliser)}, result);
  return result;
}

}  // namespace loadstone
