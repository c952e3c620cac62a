#include "methods/correlations/robust.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "linalg/eigen.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

constexpr Index kStartRows = 1500;
constexpr Index kLines = 250;
constexpr Index kLineRows = 500;          // Enough to place a line's median and MAD.
constexpr double kLeastGain = 2e-3;       // In the log determinant, for one more step.
constexpr double kLeastVariance = 1e-14;  // Of a direction, beside a typical column's 1.
constexpr double kFarthestValue = 1e100;  // Standardised values stop here, so that squares fit.

// All the rows, or `most` of them that a fixed seed spreads over the table.
std::vector<Index> sample_of(Index rows, Index most) {
  std::vector<Index> chosen(std::min(rows, most));
  Random random(4);
  const auto count = static_cast<Index>(chosen.size());
  for (Index i = 0; i < count; ++i) {
    const Index first = i * rows / count;
    chosen[i] = first + random.below((i + 1) * rows / count - first);
  }
  return chosen;
}

// Reorders `values`.
double middle(Vector& values) {
  const Index half = values.size() / 2;
  std::nth_element(values.begin(), values.begin() + half, values.end());
  return values.size() % 2 == 1 ? values[half]
                                : values[half] / 2 + values.head(half).maxCoeff() / 2;
}

// Medians and MADs. Where most of a column is tied, its mean deviation stands in.
Scaling robust_scaling(const Matrix& x) {
  Scaling scaling{Vector(x.cols()), Vector(x.cols())};
  for (Index j = 0; j < x.cols(); ++j) {
    Vector values = x.col(j);
    scaling.center[j] = middle(values);
    values = (values.array() - scaling.center[j]).abs();
    const double mad = 1.4826 * middle(values);
    const double size = mad > 0 ? mad : values.mean();
    scaling.multiplier[j] = size > 0 ? 1 / size : 0;
  }
  return scaling;
}

Matrix standardised(const Matrix& x, const Scaling& scaling) {
  return ((x.rowwise() - scaling.center.transpose()) * scaling.multiplier.asDiagonal())
      .cwiseMin(kFarthestValue)
      .cwiseMax(-kFarthestValue);
}

// A value that was rounded to a step is off by a uniform error. The step is the gap beside the
// median, if that is tied.
Vector rounding_errors(const Matrix& x) {
  Vector errors = Vector::Zero(x.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    Vector values = x.col(j);
    middle(values);
    const Eigen::ArrayXd gaps = (values.array() - values[x.rows() / 2]).abs();
    const Index ties = (gaps == 0).count();
    if (ties >= std::max<Index>(4, x.rows() / 20) && ties < x.rows()) {
      errors[j] = (gaps > 0).select(gaps, INFINITY).minCoeff() / std::sqrt(12);
    }
  }
  return errors;
}

// The positions, from 1, of the `size` least; the first win a tie.
std::vector<int> least_rows(const Vector& values, Index size) {
  Vector sorted = values;
  std::nth_element(sorted.begin(), sorted.begin() + size - 1, sorted.end());
  const double limit = sorted[size - 1];
  Index ties = size - (values.array() < limit).count();
  std::vector<int> rows(size + 1);
  Index count = 0;
  for (Index i = 0; i < values.size(); ++i) {
    rows[count] = static_cast<int>(i + 1);
    count += static_cast<Index>(values[i] == limit ? ties-- > 0 : values[i] < limit);
  }
  rows.pop_back();
  return rows;
}

// The mean and covariance of some rows, in the units of a robust scaling.
struct Ellipsoid {
  Scaling scaling;
  InverseShape precision;
  double log_determinant = std::numeric_limits<double>::infinity();
  std::vector<int> rows;
};

class Concentrator {
 public:
  Concentrator(const Table& table, const Vector& multiplier, const Vector& rounding)
      : table_(table),
        multiplier_(multiplier),
        ridge_(rounding.cwiseProduct(multiplier).cwiseAbs2()) {}

  Vector distances(const Ellipsoid& from) const {
    return squared_distances(rows_of(table_, from.scaling), from.precision);
  }

  // Each step takes the rows nearest to the last ones, which never raises the determinant.
  Ellipsoid from(const Vector& start, Index size) const {
    constexpr int kSteps = 50;
    Ellipsoid best = fit(least_rows(start, size));
    for (int step = 0; step < kSteps; ++step) {
      Ellipsoid next = fit(least_rows(distances(best), size));
      const double gain = best.log_determinant - next.log_determinant;
      best = std::move(next);
      if (!(gain > kLeastGain)) break;
    }
    return best;
  }

  Ellipsoid fit(std::vector<int> rows) const {
    std::vector<int> in_table = rows;
    if (table_.chosen_rows != nullptr) {
      for (int& row : in_table) row = table_.chosen_rows[row - 1];
    }
    const Table some{table_.columns, static_cast<Index>(rows.size()), in_table.data()};
    const Moments found = moments(some, Vector::Constant(some.cols(), NAN));
    const Vector sd = found.sd.cwiseProduct(multiplier_).cwiseMin(kFarthestValue);
    Matrix covariance = sd.asDiagonal() * found.correlation * sd.asDiagonal();
    covariance.diagonal() += ridge_;
    const Spectrum spectrum = symmetric_eigen(covariance);
    const Vector values = spectrum.values.cwiseMax(kLeastVariance);
    return {{found.center, multiplier_},
            {spectrum.vectors, values.cwiseInverse(), 0},
            values.array().log().sum(),
            std::move(rows)};
  }

 private:
  const Table& table_;
  Vector multiplier_;
  Vector ridge_;
};

Matrix column_ranks(const Matrix& z) {
  Matrix ranks(z.rows(), z.cols());
  std::vector<int> order(z.rows());
  for (Index j = 0; j < z.cols(); ++j) {
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](int a, int b) { return z(a, j) < z(b, j); });
    for (Index first = 0, end = 0; first < z.rows(); first = end) {
      while (end < z.rows() && z(order[end], j) == z(order[first], j)) ++end;
      for (Index i = first; i < end; ++i) ranks(order[i], j) = (first + end - z.rows()) / 2.0;
    }
  }
  return ranks;
}

constexpr Index kStarts = 6;

// Squared distances by one of the starts. The first four are the paper's: each takes the axes of a
// bounded version of the rows, with a median and MAD along each.
Vector start_distances(const Matrix& z, Index start) {
  Vector squares = z.rowwise().squaredNorm();
  if (start == 4) return squares;
  if (start == 5) return outlyingness(rows_of(z));
  Matrix bounded;
  if (start == 0) {
    bounded = z.array().tanh();
  } else if (start == 1) {
    bounded = column_ranks(z);
  } else if (start == 2) {
    bounded = squares.cwiseMax(1e-300).cwiseSqrt().cwiseInverse().asDiagonal() * z;
  } else {
    bounded = Matrix::Zero(z.rows(), z.cols());
    for (const int row : least_rows(squares, (z.rows() + 1) / 2))
      bounded.row(row - 1) = z.row(row - 1);
  }
  if (start < 2) bounded.rowwise() -= bounded.colwise().mean();
  Matrix scatter = cross(bounded, bounded);
  if (start < 2) to_cosines(scatter);
  const Matrix turned = product(z, symmetric_eigen(scatter).vectors);
  return standardised(turned, robust_scaling(turned)).rowwise().squaredNorm();
}

Matrix sampled_values(const Table& table, Index most) {
  const std::vector<Index> rows = sample_of(table.rows, most);
  return Matrix::NullaryExpr(static_cast<Index>(rows.size()), table.cols(),
                             [&](Index i, Index j) { return table.at(rows[i], j); });
}

}  // namespace

Concentration minimum_determinant(const Table& table, Index size) {
  const Index p = table.cols();
  const Matrix sample = sampled_values(table, std::max(kStartRows, 20 * p));
  const Index n = sample.rows();
  const Scaling scaling = robust_scaling(sample);
  const Matrix z = standardised(sample, scaling);
  const Vector rounding = rounding_errors(sample);
  const Table sampled = table_of(sample);
  const Concentrator on_sample(sampled, scaling.multiplier, rounding);
  std::vector<Ellipsoid> found(kStarts);
  const double flops = 3e3 * static_cast<double>(n * p * (p + 20));
  parallel_for(kStarts, team_size(kStarts, flops, 4 * n * p), [&](Index task, int) {
    const Vector start = start_distances(z, kStarts - 1 - task);
    found[task] = on_sample.from(start, pieces(size * n, table.rows));
  });
  const Ellipsoid& best = *std::min_element(
      found.begin(), found.end(),
      [](const auto& a, const auto& b) { return a.log_determinant < b.log_determinant; });
  if (n == table.rows) return {best.rows, rounding};
  const Concentrator on_all(table, scaling.multiplier, rounding);
  return {on_all.from(on_all.distances(best), size).rows, rounding};
}

std::vector<int> tightest_rows(const Table& table, Index size) {
  const Matrix values = sampled_values(table, table.rows);
  const Scaling scaling = robust_scaling(values);
  const Concentrator steps(table, scaling.multiplier, Vector::Zero(table.cols()));
  return steps.from(standardised(values, scaling).rowwise().squaredNorm(), size).rows;
}

Vector outlyingness(const RowSource& z) {
  const Matrix sample = gather_rows(z, sample_of(z.rows, kLineRows))
                            .cwiseMin(kFarthestValue)
                            .cwiseMax(-kFarthestValue);
  const Index n = sample.rows();
  // Pairs are drawn by the rank of their lengths, so that sorting the table changes none.
  const Vector squares = sample.rowwise().squaredNorm();
  std::vector<int> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return squares[a] < squares[b]; });
  Random random(5);
  Matrix lines(z.cols, kLines);
  for (auto line : lines.colwise()) {
    const int first = random.below(n);
    line = sample.row(order[first]) - sample.row(order[(first + 1 + random.below(n - 1)) % n]);
    line.stableNormalize();
  }
  const Scaling along = robust_scaling(product(sample, lines));
  Vector worst = Vector::Zero(z.rows);
  Pass(z, product_rows(z.cols + kLines), 2 * kLines, kLines)
      .run([&](Index first, Output block, int) {
        const Output images = block.columns(z.cols, kLines);
        kernels().multiply(block, input(lines), images, false);
        auto own = worst.segment(first, block.rows).array();
        for (Index j = 0; j < kLines; ++j) {
          own =
              own.max((view(images).col(j).array() - along.center[j]).abs() * along.multiplier[j]);
        }
      });
  return worst.array().isNaN().select(INFINITY, worst);
}

Vector squared_distances(const RowSource& z, const InverseShape& precision) {
  const Matrix whitening = precision.vectors * precision.values.cwiseSqrt().asDiagonal();
  const Index k = whitening.cols();
  Vector squares(z.rows);
  Pass(z, product_rows(z.cols + k), 2 * k, k).run([&](Index first, Output block, int) {
    const Output white = block.columns(z.cols, k);
    kernels().multiply(block, input(whitening), white, false);
    kernels().row_squares(white, &squares[first]);
  });
  return squares.array().isNaN().select(INFINITY, squares);
}

// With P the precision, a cell's residual is (Pz)_j / P_jj and its variance is 1 / P_jj.
Blame blame_cells(const RowSource& z, const InverseShape& precision) {
  const Index p = z.cols;
  const Index k = precision.values.size();
  const Matrix back = precision.values.asDiagonal() * precision.vectors.transpose();
  const Vector diagonal =
      (precision.vectors.cwiseAbs2() * precision.values).array() + precision.rest;
  Blame blame{std::vector<int>(z.rows, -1), Vector::Constant(z.rows, NAN)};
  Pass(z, product_rows(2 * p + k), 4 * k, p + k).run([&](Index first, Output block, int) {
    const Output scores = block.columns(p, k);
    const Output pulls = block.columns(p + k, p);
    kernels().multiply(block, input(precision.vectors), scores, false);
    kernels().multiply(scores, input(back), pulls, false);
    for (Index i = 0; i < block.rows; ++i) {
      double most = -1;
      for (Index j = 0; j < p; ++j) {
        const double pull = pulls.column(j)[i] + precision.rest * block.column(j)[i];
        const double residual = pull / diagonal[j];
        // Cells of an exact relation tie, and the first takes the blame.
        if (pull * residual > most * (1 + 1e-9)) {
          most = pull * residual;
          blame.columns[first + i] = static_cast<int>(j);
          blame.residuals[first + i] = residual;
        }
      }
    }
  });
  return blame;
}

}  // namespace loadstone
