#include "methods/correlations/missing.h"

#include <cmath>
#include <map>

#include "linalg/dense.h"
#include "methods/components/pca.h"
#include "methods/correlations/correlation.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

constexpr int kMostEmSteps = 5000;

// Rows that lack the same columns share one conditional distribution.
struct Pattern {
  std::vector<Index> columns;
  std::vector<Index> rows;
};

std::vector<Pattern> patterns_of(const MatrixView& values) {
  std::map<std::vector<Index>, std::vector<Index>> rows_by_gaps;
  for (Index i = 0; i < values.rows(); ++i) {
    checkpoint_at(i);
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
  for (int steps = 0; steps < kMostEmSteps && once.size() > 0; steps += 3) {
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

// Inverts a small positive definite matrix by sweeping, and returns its log-determinant.
double sweep(MatrixSlot a) {
  double log_determinant = 0;
  for (Index k = 0; k < a.rows(); ++k) {
    const double pivot = a(k, k);
    log_determinant += std::log(pivot);
    for (Index j = 0; j < a.cols(); ++j) {
      if (j == k) continue;
      const double share = a(k, j) / pivot;
      for (Index i = 0; i < a.rows(); ++i) a(i, j) -= share * a(i, k);
      a(k, j) = share;
    }
    a.col(k) /= -pivot;
    a(k, k) = 1 / pivot;
  }
  return log_determinant;
}

// One EM step on standardised rows, for `state` = the mean and then the covariance. With precision
// P, the missing part m of a row has covariance P_mm^-1 and mean mu_m - P_mm^-1 P_mo (x_o - mu_o).
// Its observed part has log|S_oo| = log|S| + log|P_mm|, and the filled row's distance from mu.
class EmStep {
 public:
  EmStep(const Table& table, const Moments& unit) : p_(table.cols()) {
    const Scaling scaling{unit.center, unit.sd.cwiseInverse()};
    Matrix values(table.rows, p_ + 1);
    rows_of(table, scaling).fill(0, output(values.leftCols(p_)));
    patterns_ = patterns_of(values.leftCols(p_));
    values.col(p_).setOnes();
    if (table.weights != nullptr) values.array().colwise() *= table.weight_roots().array();
    Index gappy = 0;
    for (const Pattern& pattern : patterns_)
      gappy += pattern.columns.empty() ? 0 : static_cast<Index>(pattern.rows.size());
    rows_.resize(p_ + 1, gappy);
    gappy = 0;
    for (const Pattern& pattern : patterns_) {
      if (pattern.columns.empty()) continue;
      for (const Index row : pattern.rows) {
        rows_.col(gappy++) = values.row(row).array().isNaN().select(0, values.row(row));
        values.row(row).setZero();
      }
    }
    complete_ = gram(rows_of(values));
  }

  // `deviance`, unless null, gets -2 times the log-likelihood of `state`, less a constant.
  Vector operator()(const Vector& state, double* deviance = nullptr) const {
    const Matrix covariance = Matrix::Map(&state[p_], p_, p_);
    const std::optional<Matrix> precision = invert_definite(covariance);
    if (!precision || precision->diagonal().maxCoeff() > 1e10) return {};
    Matrix pull(p_ + 1, p_);  // Row times column j is (P (mu - x))_j.
    pull << -*precision, (*precision * state.head(p_)).transpose();
    Matrix filled = rows_;
    Matrix unseen = Matrix::Zero(p_ + 1, p_ + 1);
    const double gap_logs = fill(*precision, pull, filled, unseen);
    Matrix sums = complete_;
    if (filled.size() > 0) sums += gram(rows_of(Matrix(filled.transpose())));
    const double n = sums(p_, p_);
    if (deviance != nullptr) {
      const double distances = cross(pull, product(sums, pull)).cwiseProduct(covariance).sum();
      *deviance = 2 * n * cholesky(covariance).value_or(covariance).diagonal().array().log().sum() +
                  gap_logs + distances;
    }
    sums = (sums + unseen) / n;
    Vector next(state.size());
    next.head(p_) = sums.col(p_).head(p_);
    for (Index j = 0; j < p_; ++j)
      next.segment(p_ * (j + 1), p_) = sums.col(j).head(p_) - next[j] * sums.col(p_).head(p_);
    return next;
  }

 private:
  // Fills the gaps, adds their covariances to `unseen`, and returns the weighted sum of log|P_mm|.
  double fill(const Matrix& precision, const Matrix& pull, Matrix& filled, Matrix& unseen) const {
    Matrix space(p_, p_);
    Vector pulled(p_);
    double logs = 0;
    Index at = 0;
    for (const Pattern& pattern : patterns_) {
      const std::vector<Index>& gaps = pattern.columns;
      const auto m = static_cast<Index>(gaps.size());
      if (m == 0) continue;
      if (m > kQuickGaps) checkpoint();
      auto block = space.topLeftCorner(m, m);
      for (Index a = 0; a < m; ++a) {
        for (Index b = 0; b < m; ++b) block(b, a) = precision(gaps[b], gaps[a]);
      }
      const double log_determinant = sweep(block);
      double weight = 0;
      for (const Index end = at + static_cast<Index>(pattern.rows.size()); at < end; ++at) {
        checkpoint_at(at);
        auto row = filled.col(at);
        for (Index a = 0; a < m; ++a) pulled[a] = pull.col(gaps[a]).dot(row);
        for (Index a = 0; a < m; ++a) row[gaps[a]] = block.col(a).dot(pulled.head(m));
        weight += row[p_] * row[p_];
      }
      logs += weight * log_determinant;
      for (Index a = 0; a < m; ++a) {
        for (Index b = 0; b < m; ++b) unseen(gaps[b], gaps[a]) += weight * block(b, a);
      }
    }
    return logs;
  }

  static constexpr Index kQuickGaps = 10;
  Index p_;
  std::vector<Pattern> patterns_;
  // Incomplete rows as columns, by pattern, with 0 in the gaps and a last 1, all times the root of
  // the weight.
  Matrix rows_;
  Matrix complete_;  // The other rows' cross-products.
};

Vector state_of(const Matrix& covariance) {
  Vector state = Vector::Zero(covariance.size() + covariance.rows());
  state.tail(covariance.size()) = Vector::Map(covariance.data(), covariance.size());
  return state;
}

Matrix implied_correlation(const FactorFit& fit) {
  Matrix implied = product(fit.loadings, fit.loadings.transpose());
  implied.diagonal() += fit.uniquenesses;
  return implied;
}

}  // namespace

Estimate em_moments(const Table& table, const Moments& start, double tolerance) {
  const Index p = table.cols();
  Vector state = state_of(Matrix::Identity(p, p));
  const bool converged = settle(state, tolerance, EmStep(table, start));

  const double n = table.count();
  Moments result = start;
  result.correlation = Matrix::Map(&state[p], p, p);
  if (!state.allFinite()) return {result, n, false};
  result.center += state.head(p).cwiseProduct(start.sd);
  result.sd = to_cosines(result.correlation).cwiseProduct(start.sd) * std::sqrt(n / (n - 1));
  return {result, n, converged};
}

// Each step fits the factors to the moments that the gaps are expected to have under the last.
FactorFit full_information_factors(const Table& table, Moments saturated, FactorFit fit,
                                   FactorSettings settings) {
  const Index p = table.cols();
  const double n = table.count();
  saturated.sd *= std::sqrt((n - 1) / n);
  const EmStep expect(table, saturated);
  settings.own_starts = 0;
  const Vector by_start = fit.objective_by_start;
  Vector state = state_of(implied_correlation(fit));
  const bool settled = settle(state, 1e-7, [&](const Vector& now) {
    Vector next = expect(now);
    if (next.size() == 0) return next;
    Matrix correlation = Matrix::Map(&next[p], p, p);
    const Vector sd = to_cosines(correlation);
    settings.starts = fit.uniquenesses;
    const std::optional<FactorFit> found = extract_factors(correlation, settings);
    if (!found) return Vector();
    fit = *found;
    Matrix::Map(&next[p], p, p) = sd.asDiagonal() * implied_correlation(fit) * sd.asDiagonal();
    return next;
  });
  double model = std::nan("");
  double best = std::nan("");
  if (state.allFinite()) expect(state, &model);
  expect(state_of(saturated.correlation), &best);
  fit.objective = (model - best) / n;
  fit.converged = fit.converged && settled;
  fit.objective_by_start = by_start;
  return fit;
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
      filled(i, j) = start.center[j] + start.sd[j] * state[g];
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
    const Vector divisor = scale ? found.sd : Vector::Ones(p);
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
      next[g] = start.sd[j] > 0
                    ? (found.center[j] - start.center[j] + divisor[j] * fitted) / start.sd[j]
                    : 0;
    }
    return next;
  });
  put(state);
  values = filled;
  return converged;
}

}  // namespace loadstone
