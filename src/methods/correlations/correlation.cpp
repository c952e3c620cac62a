#include "methods/correlations/correlation.h"

#include <cmath>

#include "support/parallel.h"

namespace loadstone {
namespace {

// Each column's mean and sd over the values that it has.
Moments available_moments(const Table& table) {
  const Index p = table.cols();
  Moments result{Vector(p), Vector(p), Matrix()};
  parallel_for(
      p, team_size(p, 200.0 * static_cast<double>(table.rows * p), 2 * table.rows),
      [&](Index j, int) {
        Matrix values(table.rows, 1);
        Vector weights(table.weights == nullptr ? 0 : table.rows);
        table.read(j, 0, table.rows, values.data());
        Index count = 0;
        for (Index i = 0; i < table.rows; ++i) {
          if (table.weights != nullptr) weights[count] = table.weights[i];
          values(count) = values(i);
          count += static_cast<Index>(!std::isnan(values(i)));
        }
        Table present = table_of(values, table.weights == nullptr ? nullptr : weights.data());
        present.rows = count;
        const Moments found = count > 1 ? column_moments(present, Vector::Constant(1, std::nan("")))
                                        : Moments{Vector::Zero(1), Vector::Zero(1), Matrix()};
        result.center[j] = found.center[0];
        result.sd[j] = found.sd[0];
      });
  return result;
}

// The cross-products of [Z, Z^2, M], with M marking the values present and 0 for those of Z that
// are not, hold every sum that a pair needs.
Estimate pairwise_pearson(const Table& table, Moments moments) {
  const Index p = table.cols();
  const Scaling scaling{moments.center, moments.sd.cwiseInverse()};
  const RowSource z = rows_of(table, scaling);
  const RowSource parts{z.rows, 3 * p, [&](Index first, Output block) {
                          z.fill(first, block);
                          for (Index j = 0; j < p; ++j) {
                            double* value = block.column(j);
                            for (Index i = 0; i < block.rows; ++i) {
                              const bool present = !std::isnan(value[i]);
                              value[i] = present ? value[i] : 0;
                              block.column(p + j)[i] = value[i] * value[i];
                              block.column(2 * p + j)[i] = static_cast<double>(present);
                            }
                          }
                        }};
  const Matrix sums = gram(weighted(parts, table.weights));
  const Eigen::ArrayXXd n = sums.bottomRightCorner(p, p);
  const Eigen::ArrayXXd x = sums.topRightCorner(p, p);
  const Eigen::ArrayXXd raw = sums.block(p, 2 * p, p, p);
  Eigen::ArrayXXd squares = raw - x * x / n;
  squares = (squares > 1e-13 * raw).select(squares, std::nan(""));
  const Eigen::ArrayXXd r = (sums.topLeftCorner(p, p).array() - x * x.transpose() / n) /
                            (squares * squares.transpose()).sqrt();
  moments.correlation = r.isNaN().select(r, r.min(1).max(-1));
  moments.correlation.diagonal().setOnes();
  return {moments,
          p == 1 ? n(0) : (n.sum() - n.matrix().trace()) / static_cast<double>(p * (p - 1))};
}

// The mean rank of each level less the mean of all, among the rows where `other` is present too.
Vector centred_ranks(const Codes& column, const Codes& other, const double* weights) {
  Vector counts = Vector::Zero(column.levels + 1);
  for (std::size_t i = 0; i < column.codes.size(); ++i) {
    checkpoint_at(i);
    if (other.codes[i] < other.levels) counts[column.codes[i]] += weight_of(weights, i);
  }
  counts[column.levels] = 0;
  double below = -counts.sum() / 2;
  for (Index level = 0; level < column.levels; ++level) {
    const double count = counts[level];
    counts[level] = below + count / 2;
    below += count;
  }
  return counts;
}

double pairwise_spearman(const Codes& x, const Codes& y, const double* weights) {
  const Vector x_ranks = centred_ranks(x, y, weights);
  const Vector y_ranks = centred_ranks(y, x, weights);
  double xx = 0;
  double yy = 0;
  double xy = 0;
  for (std::size_t i = 0; i < x.codes.size(); ++i) {
    checkpoint_at(i);
    if (x.codes[i] == x.levels || y.codes[i] == y.levels) continue;
    const double weight = weight_of(weights, i);
    xx += weight * x_ranks[x.codes[i]] * x_ranks[x.codes[i]];
    yy += weight * y_ranks[y.codes[i]] * y_ranks[y.codes[i]];
    xy += weight * x_ranks[x.codes[i]] * y_ranks[y.codes[i]];
  }
  return xy / std::sqrt(xx * yy);
}

template <class Pair>
Matrix by_pairs(const Table& table, Index levels, const Pair& correlate) {
  const Index p = table.cols();
  Matrix r = Matrix::Identity(p, p);
  const double flops = static_cast<double>(p * p) * (50.0 * static_cast<double>(table.rows) + 5e5);
  parallel_for(p, team_size(p, flops, 2 * levels), [&](Index i, int) {
    for (Index j = i + 1; j < p; ++j) {
      checkpoint();
      r(i, j) = r(j, i) = correlate(i, j);
    }
  });
  return r;
}

// `pearson` has the columns' own means and standard deviations, and perhaps their correlations.
Matrix latent_correlation(const Table& table, const std::vector<Codes>& codes, Moments pearson) {
  const auto measured = [&](Index j) { return codes[j].levels > kMostLevels; };
  std::vector<Vector> cuts(table.cols());
  for (Index j = 0; j < table.cols(); ++j) {
    if (!measured(j)) cuts[j] = normal_cuts(codes[j], table.weights);
    if (measured(j) && pearson.correlation.size() == 0)
      pearson = pairwise_pearson(table, pearson).moments;
  }
  const double shrink = std::sqrt(1 - 1 / table.count());  // To the divisor n.
  return by_pairs(table, 0, [&](Index i, Index j) {
    if (!measured(i) && !measured(j))
      return polychoric(codes[i], cuts[i], codes[j], cuts[j], table.weights);
    if (measured(i) && measured(j)) return pearson.correlation(i, j);
    if (measured(j)) std::swap(i, j);
    Vector z(table.rows);
    table.read(i, 0, table.rows, z.data(), pearson.center[i], 1 / (shrink * pearson.sd[i]));
    return polyserial(z, codes[j], cuts[j], table.weights);
  });
}

Matrix ordinal_correlation(const Table& table, Estimator estimator, bool complete,
                           const Moments& pearson) {
  const Index p = table.cols();
  const bool ranked = estimator == Estimator::kSpearman && complete;
  std::vector<Codes> codes(p);
  std::vector<std::vector<int>> orders(p);
  Matrix ranks(ranked ? table.rows : 0, p);
  parallel_for(p, team_size(p, 2e3 * static_cast<double>(table.rows * p), 4 * table.rows),
               [&](Index j, int) {
                 codes[j] = encode_column(table, j);
                 if (estimator == Estimator::kKendall) orders[j] = sorted_rows(codes[j]);
                 if (!ranked) return;
                 const Vector by_level = centred_ranks(codes[j], codes[j], table.weights);
                 for (Index i = 0; i < table.rows; ++i) {
                   checkpoint_at(i);
                   ranks(i, j) = by_level[codes[j].codes[i]];
                 }
                 codes[j] = {};
               });
  if (ranked) return moments(table_of(ranks, table.weights), Vector::Zero(p)).correlation;
  if (estimator == Estimator::kPolychoric) return latent_correlation(table, codes, pearson);
  int levels = 0;
  for (const Codes& column : codes) levels = std::max(levels, column.levels);
  return by_pairs(table, levels, [&](Index i, Index j) {
    if (estimator == Estimator::kKendall)
      return kendall(codes[i], orders[i], codes[j], table.weights);
    return pairwise_spearman(codes[i], codes[j], table.weights);
  });
}

}  // namespace

// Rating scales have so few values that a list of them beats sorting the column.
Codes encode_column(const Table& table, Index column) {
  constexpr std::size_t kFew = 32;
  Vector values(table.rows);
  table.read(column, 0, table.rows, values.data());
  std::vector<double> few;
  const auto position = [&](double value) {
    return static_cast<int>(
        std::count_if(few.begin(), few.end(), [&](double level) { return !(level >= value); }));
  };
  for (Index i = 0; i < table.rows && few.size() <= kFew; ++i) {
    const auto at = few.begin() + position(values[i]);
    if (!std::isnan(values[i]) && (at == few.end() || *at != values[i])) few.insert(at, values[i]);
  }
  Codes result{std::vector<int>(table.rows), static_cast<int>(few.size())};
  if (few.size() <= kFew) {
    std::transform(values.begin(), values.end(), result.codes.begin(), position);
    return result;
  }
  std::vector<std::pair<double, int>> sorted;
  sorted.reserve(table.rows);
  for (int i = 0; i < table.rows; ++i) {
    if (!std::isnan(values[i])) sorted.emplace_back(values[i], i);
  }
  Interruptible less([](const auto& a, const auto& b) { return a.first < b.first; });
  std::sort(sorted.begin(), sorted.end(), std::ref(less));
  result.levels = 0;
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    checkpoint_at(i);
    result.levels += static_cast<int>(i == 0 || sorted[i].first != sorted[i - 1].first);
    result.codes[sorted[i].second] = result.levels - 1;
  }
  for (Index i = 0; i < table.rows; ++i) {
    if (std::isnan(values[i])) result.codes[i] = result.levels;
  }
  return result;
}

Estimate estimate_moments(const Table& table, Estimator estimator, double tolerance) {
  if (estimator == Estimator::kPearson) {
    return {moments(table, Vector::Constant(table.cols(), std::nan(""))), table.count()};
  }
  Estimate result{available_moments(table), table.count()};
  if (!result.moments.sd.allFinite() || result.moments.sd.minCoeff() == 0) return result;
  if (estimator == Estimator::kEm) return em_moments(table, result.moments, tolerance);
  const bool complete = incomplete_rows(table).empty();
  if (!complete || estimator == Estimator::kPairwise)
    result = pairwise_pearson(table, result.moments);
  if (estimator != Estimator::kPairwise)
    result.moments.correlation = ordinal_correlation(table, estimator, complete, result.moments);
  return result;
}

}  // namespace loadstone
