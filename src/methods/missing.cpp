#include "methods/missing.h"

#include <cmath>
#include <map>

#include "linalg/dense.h"
#include "methods/correlation.h"
#include "methods/pca.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

constexpr int kMostSteps = 5000;

// Rows that lack the same columns share one conditional distribution.
struct Pattern {
  std::vector<Index> columns;
  std::vector<Index> rows;
};

std::vector<Pattern> patterns_of(const Matrix& values) {
  std::map<std::vector<Index>, std::vector<Index>> rows_by_gaps;
  for (Index i = 0; i < values.rows(); ++i) {
    std::vector<Index> gaps;
    for (Index j = 0; j < values.cols(); ++j) {
      if (std::isnan(values(i, j))) gaps.push_back(j);
    }
    rows_by_gaps[gaps].push_back(i);
  }
  std::vector<Pattern> patterns;
  patterns.reserve(rows_by_gaps.size());
  for (auto& [columns, rows] : rows_by_gaps) patterns.push_back({columns, std::move(rows)});
  return patterns;
}

// Repeats x = step(x) until it stops moving, or `step` gives an empty result. Every two steps are
// extrapolated along their curve, as in SQUAREM (Varadhan and Roland 2008), where that then moves
// less.
template <class Step>
bool settle(Vector& x, double tolerance, const Step& step) {
  Vector once = step(x);
  for (int steps = 0; steps < kMostSteps && once.size() > 0; steps += 3) {
    checkpoint();
    const Vector first = once - x;
    x = once;
    if (first.size() == 0 || first.cwiseAbs().maxCoeff() <= tolerance) return true;
    once = step(x);
    if (once.size() == 0) break;
    const Vector bend = once - x - first;
    const double stride = std::clamp(first.norm() / std::max(bend.norm(), 1e-300), 1.0, 1e3);
    const Vector ahead = step(x - first + 2 * stride * first + stride * stride * bend);
    const Vector after = ahead.size() > 0 ? step(ahead) : Vector();
    if (after.size() > 0 && (after - ahead).norm() < (once - x).norm()) {
      x = ahead;
      once = after;
    }
  }
  if (once.size() == 0) x.setConstant(std::nan(""));
  return false;
}

// One EM step on standardised rows, for `state` = the mean and then the covariance. With precision
// P, the missing part m of a row has covariance P_mm^-1 and mean mu_m - P_mm^-1 P_mo (x_o - mu_o).
class EmStep {
 public:
  EmStep(const Matrix& values, const double* weights)
      : p_(values.cols()), sums_(Matrix::Zero(p_ + 1, p_ + 1)) {
    for (Pattern& pattern : patterns_of(values)) {
      Matrix rows(p_ + 1, pattern.rows.size());
      for (Index i = 0; i < rows.cols(); ++i) {
        rows.col(i) << values.row(pattern.rows[i]).transpose(), 1;
        if (weights != nullptr) rows.col(i) *= std::sqrt(weights[pattern.rows[i]]);
      }
      if (pattern.columns.empty()) {
        sums_ = product(rows, rows.transpose());
      } else {
        groups_.push_back({pattern.columns, gappy_rows_, rows.transpose()});
        gappy_rows_ += rows.cols();
      }
    }
  }

  Vector operator()(const Vector& state) const {
    const Vector mean = state.head(p_);
    const std::optional<Matrix> precision = invert_definite(Matrix::Map(&state[p_], p_, p_));
    if (!precision || precision->diagonal().maxCoeff() > 1e10) return {};
    Matrix filled(gappy_rows_, p_ + 1);
    Matrix sums = sums_;
    for (const Group& group : groups_) {
      checkpoint();
      const auto m = static_cast<Index>(group.columns.size());
      auto rows = filled.middleRows(group.first, group.rows.rows());
      rows = group.rows;
      Matrix pull(p_ + 1, m);
      Matrix block(m, m);
      for (Index a = 0; a < m; ++a) {
        rows.col(group.columns[a]).setZero();
        pull.col(a) << -precision->col(group.columns[a]),
            precision->col(group.columns[a]).dot(mean);
        for (Index b = 0; b < m; ++b)
          block(b, a) = (*precision)(group.columns[b], group.columns[a]);
      }
      const Matrix spread = invert_definite(block).value_or(block);
      const Matrix guesses = product(product(rows, pull), spread);
      const double weight = rows.col(p_).squaredNorm();
      for (Index a = 0; a < m; ++a) {
        rows.col(group.columns[a]) = guesses.col(a);
        for (Index b = 0; b < m; ++b)
          sums(group.columns[b], group.columns[a]) += weight * spread(b, a);
      }
    }
    if (gappy_rows_ > 0) sums += gram(rows_of(filled));
    sums /= double{sums(p_, p_)};
    Vector next(state.size());
    next.head(p_) = sums.col(p_).head(p_);
    for (Index j = 0; j < p_; ++j)
      next.segment(p_ * (j + 1), p_) = sums.col(j).head(p_) - next[j] * sums.col(p_).head(p_);
    return next;
  }

 private:
  struct Group {
    std::vector<Index> columns;
    Index first;
    Matrix rows;  // With a last column of ones, all times the root of the weight.
  };

  Index p_;
  Matrix sums_;  // Of the complete rows.
  std::vector<Group> groups_;
  Index gappy_rows_ = 0;
};

}  // namespace

Estimate em_moments(const Table& table, const Moments& start) {
  const Index p = table.cols();
  const Scaling scaling{start.center, start.spread.cwiseInverse()};
  Matrix values(table.rows, p);
  rows_of(table, scaling).fill(0, output(values));
  Vector state = Vector::Zero(p * (p + 1));
  Matrix::Map(&state[p], p, p).setIdentity();
  const bool converged = settle(state, 1e-11, EmStep(values, table.weights));

  const double n = table.count();
  Moments result = start;
  result.correlation = Matrix::Map(&state[p], p, p);
  if (!state.allFinite()) return {result, n, false};
  result.center += state.head(p).cwiseProduct(start.spread);
  result.spread =
      to_cosines(result.correlation).cwiseProduct(start.spread) * std::sqrt(n / (n - 1));
  return {result, n, converged};
}

bool impute_by_components(MatrixSlot values, const double* weights, Index components, bool scale) {
  const Index n = values.rows();
  const Index p = values.cols();
  Matrix filled = values;
  std::vector<std::pair<Index, Index>> gaps;
  for (Index j = 0; j < p; ++j) {
    const auto missing = values.col(j).array().isNaN();
    const double mean =
        missing.select(0, values.col(j)).sum() / static_cast<double>(n - missing.count());
    filled.col(j) = missing.select(mean, values.col(j));
    for (Index i = 0; i < n; ++i) {
      if (missing[i]) gaps.emplace_back(i, j);
    }
  }
  const Table table = table_of(filled, weights);
  const Vector means = Vector::Constant(p, std::nan(""));
  const Moments start = column_moments(table, means);
  const auto count = static_cast<Index>(gaps.size());
  const auto put = [&](const Vector& state) {
    for (Index g = 0; g < count; ++g) {
      const auto [i, j] = gaps[g];
      filled(i, j) = start.center[j] + start.spread[j] * state[g];
    }
  };

  // The noise variance is the residual sum of squares over its degrees of freedom.
  const double rows = table.count();
  const auto k = static_cast<double>(components);
  const auto columns = static_cast<double>(p);
  const double inflation =
      rows * columns / std::min(columns, rows - 1) / ((rows - 1 - k) * (columns - k));
  Matrix rotation(p, components);
  Matrix scores(n, components);
  Vector state = Vector::Zero(count);
  const bool converged = settle(state, 1e-9, [&](const Vector& guess) {
    put(guess);
    const Moments found = n >= p ? moments(table, means) : column_moments(table, means);
    const Vector divisor = scale ? found.spread : Vector::Ones(p);
    const Pca pca(table, found, divisor, components);
    pca.components(rotation, output(scores), nullptr);
    const Vector variances = (pca.sdev() / pca.sdev()[0]).cwiseAbs2();
    const double noise = std::min(inflation * variances.tail(variances.size() - components).sum(),
                                  variances[components]);
    const Vector kept = 1 - noise / variances.head(components).array().max(1e-300);
    Vector next(count);
    for (Index g = 0; g < count; ++g) {
      const auto [i, j] = gaps[g];
      const double fitted = scores.row(i).cwiseProduct(rotation.row(j)).dot(kept);
      next[g] = start.spread[j] > 0
                    ? (found.center[j] - start.center[j] + divisor[j] * fitted) / start.spread[j]
                    : 0;
    }
    return next;
  });
  put(state);
  values = filled;
  return converged;
}

}  // namespace loadstone
