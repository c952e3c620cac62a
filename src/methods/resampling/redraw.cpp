#include "methods/resampling/redraw.h"

#include <cmath>

#include "support/parallel.h"

namespace loadstone {
namespace {

constexpr std::uint64_t kSeed = 1;

// `estimate(random)` gives one draw's correlations.
template <class Draw>
Matrix draws_of(const Table& table, Index first, Index count, const Draw& estimate) {
  const Index p = table.cols();
  Matrix result = Matrix::Constant(p * p, count, std::nan(""));
  const double flops = static_cast<double>(count * table.rows) * static_cast<double>(p * (p + 200));
  parallel_for(count, team_size(count, flops, p * (3 * table.rows + 10 * p)), [&](Index draw, int) {
    Random random(kSeed, first + draw);
    const Matrix found = estimate(random);
    if (found.size() == p * p) result.col(draw) = Vector::Map(found.data(), p * p);
    report_progress(static_cast<double>(draw) / static_cast<double>(count));
  });
  return result;
}

}  // namespace

Matrix correlation_errors(const Table& table, Estimator estimator, double fitted, Index first,
                          Index count) {
  constexpr double kStep = 0.02;
  constexpr double kRefitTolerance = 1e-7;
  constexpr double kMostLeverage = 0.3;
  const Matrix base = estimate_moments(table, estimator, kRefitTolerance).moments.correlation;
  const double total = table.count();
  return draws_of(table, first, count, [&](Random& random) {
    Vector weights(table.rows);
    for (Index i = 0; i < table.rows; ++i) {
      // A row of leverage H pulls the fit towards itself. Its product of two residuals then has
      // (1 - H)^2 of its variance in a statistic, but (1 - H)^4 here.
      const double weight = weight_of(table.weights, i);
      const double step = kStep / (1 - std::min(fitted * weight / total, kMostLeverage));
      weights[i] = weight * (1 + (random.uniform() < 0.5 ? -step : step));
    }
    Table moved = table;
    moved.weights = weights.data();
    const Matrix found = estimate_moments(moved, estimator, kRefitTolerance).moments.correlation;
    return found.size() == base.size() ? Matrix((found - base) / kStep) : Matrix();
  });
}

Matrix shuffled_correlations(const Table& table, Estimator estimator, Index first, Index count) {
  return draws_of(table, first, count, [&](Random& random) {
    Matrix values(table.rows, table.cols());
    std::vector<Index> present;
    for (Index j = 0; j < table.cols(); ++j) {
      table.read(j, 0, table.rows, &values(0, j));
      present.clear();
      for (Index i = 0; i < table.rows; ++i) {
        if (std::isnan(values(i, j))) continue;
        present.push_back(i);
        std::swap(values(i, j),
                  values(present[random.below(static_cast<Index>(present.size()))], j));
      }
    }
    return estimate_moments(table_of(values, table.weights), estimator, 1e-5).moments.correlation;
  });
}

}  // namespace loadstone
