#include "methods/correlations/describe.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "support/parallel.h"

namespace loadstone {
namespace {

// The count of comparisons slows a selection, so only a long one is made interruptible.
void select(double* first, double* nth, double* end) {
  constexpr Index kLong = 10'000'000;
  Interruptible less{std::less<>()};
  if (end - first > kLong) return std::nth_element(first, nth, end, std::ref(less));
  checkpoint();
  std::nth_element(first, nth, end);
}

// Puts the value of each listed rank in its sorted place, with smaller values before it.
void select_ranks(double* values, Index first, Index end, const Index* ranks, Index count) {
  if (count == 0) return;
  const Index middle = count / 2;
  select(values + first, values + ranks[middle], values + end);
  select_ranks(values, first, ranks[middle], ranks, middle);
  select_ranks(values, ranks[middle] + 1, end, ranks + middle + 1, count - middle - 1);
}

// Reorders `values`. Ranks in `also` are selected too.
Vector quantiles(Eigen::Ref<Vector> values, const Vector& probabilities, std::vector<Index> also) {
  const Vector positions = probabilities * static_cast<double>(values.size() - 1);
  for (const double position : positions) {
    also.push_back(static_cast<Index>(std::floor(position)));
    also.push_back(static_cast<Index>(std::ceil(position)));
  }
  std::sort(also.begin(), also.end());
  also.erase(std::unique(also.begin(), also.end()), also.end());
  select_ranks(values.data(), 0, values.size(), also.data(), static_cast<Index>(also.size()));
  return positions.unaryExpr([&](double position) {
    const double below = values[static_cast<Index>(std::floor(position))];
    const double above = values[static_cast<Index>(std::ceil(position))];
    return below + (position - std::floor(position)) * (above - below);
  });
}

void describe_column(Eigen::Ref<Vector> values, double trim, const Vector& probabilities,
                     Vector& out) {
  const Index n = values.size();
  const auto count = static_cast<double>(n);
  const Index cut = std::min(static_cast<Index>(std::floor(count * trim)), (n - 1) / 2);
  Vector wanted(probabilities.size() + 1);
  wanted << probabilities, 0.5;
  const Vector found = quantiles(values, wanted, {cut, n - 1 - cut});
  const double median = out[kMedian] = found[probabilities.size()];
  out.tail(probabilities.size()) = found.head(probabilities.size());
  out[kMin] = values.head(cut + 1).minCoeff();
  out[kMax] = values.tail(cut + 1).maxCoeff();

  // Powers are taken about the median and in units of the range, to keep their digits.
  const double unit = out[kMax] > out[kMin] ? out[kMax] - out[kMin] : 1;
  values.array() -= median;
  out[kTrimmed] = median + values.segment(cut, n - 2 * cut).mean();
  const double mean = values.mean();
  out[kMean] = median + mean;
  const auto deviations = (values.array() - mean) * (1 / unit);
  const double variance = deviations.square().sum() / (count - 1);
  out[kSd] = unit * std::sqrt(variance);
  out[kSkew] = deviations.cube().mean() / std::pow(variance, 1.5);
  out[kKurtosis] = deviations.square().square().mean() / (variance * variance) - 3;

  values = values.cwiseAbs();
  out[kMad] = 1.4826 * quantiles(values, Vector::Constant(1, 0.5), {})[0];
}

}  // namespace

Matrix describe(const Table& table, double trim, const Vector& probabilities) {
  Matrix result(table.cols(), kQuantiles + probabilities.size());
  const int team =
      team_size(table.cols(), 2e3 * static_cast<double>(table.rows * table.cols()), table.rows);
  std::vector<Vector> copies(team, Vector(table.rows));
  parallel_for(table.cols(), team, [&](Index j, int worker) {
    double* values = copies[worker].data();
    table.read(j, 0, table.rows, values);
    const Index n =
        std::remove_if(values, values + table.rows, [](double x) { return std::isnan(x); }) -
        values;
    Vector row = Vector::Constant(result.cols(), std::nan(""));
    row[kCount] = static_cast<double>(n);
    if (n > 0) describe_column(copies[worker].head(n), trim, probabilities, row);
    result.row(j) = row;
  });
  return result;
}

Matrix rough_extremes(const Table& table, const Vector& sd) {
  constexpr Index kCells = 50000;
  constexpr Index kLeastRows = 8;
  const Index step = pieces(table.rows, std::max(kCells / table.cols(), kLeastRows));
  Matrix result(table.cols(), 2);
  for (Index j = 0; j < table.cols(); ++j) {
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    const auto scan = [&](Index by) {
      for (Index i = 0; i < table.rows; i += by) {
        const double value = table.at(i, j);
        least = value < least ? value : least;
        most = value > most ? value : most;
      }
    };
    scan(step);
    // A standard deviation is at most half the range. The floor of 1 spares rare 0/1 columns, which
    // a sample may see as constant.
    if (step > 1 && sd[j] > 1 && sd[j] > most - least) {
      checkpoint();
      scan(1);
    }
    result.row(j) << least, most;
  }
  return result;
}

GroupSums group_sums(const Table& table, const Scaling& scaling, const int* groups, Index count,
                     const double* own) {
  constexpr Index kRun = 1024;
  const Index p = table.cols();
  const Matrix zeros = Matrix::Zero(count, p);
  GroupSums sums{zeros, zeros, zeros, zeros};
  parallel_for(p, team_size(p, 100.0 * static_cast<double>(table.rows * p)), [&](Index j, int) {
    Eigen::Matrix4Xd column = Eigen::Matrix4Xd::Zero(4, count);
    Vector run(kRun);
    for (Index first = 0; first < table.rows; first += kRun) {
      const Index rows = std::min(kRun, table.rows - first);
      table.read(j, first, rows, run.data(), scaling.center[j], scaling.multiplier[j]);
      for (Index i = 0; i < rows; ++i) {
        if (std::isnan(run[i])) continue;
        const Eigen::Vector4d terms(1, weight_of(own, first + i), run[i], run[i] * run[i]);
        column.col(groups[first + i]) += weight_of(table.weights, first + i) * terms;
      }
    }
    sums.sizes.col(j) = column.row(0);
    sums.square_sizes.col(j) = column.row(1);
    sums.values.col(j) = column.row(2);
    sums.squares.col(j) = column.row(3);
  });
  return sums;
}

}  // namespace loadstone
