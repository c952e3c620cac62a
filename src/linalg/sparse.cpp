#include "linalg/sparse.h"

#include <cmath>

#include "support/parallel.h"

namespace loadstone {

Moments sparse_moments(const SparseTable& x, const Vector& center) {
  Moments result{center, Vector(x.cols), Matrix()};
  const auto n = static_cast<double>(x.rows);
  parallel_for(x.cols, team_size(x.cols, 100.0 * x.starts[x.cols]), [&](Index j, int) {
    const auto values = Vector::Map(x.values + x.starts[j], x.starts[j + 1] - x.starts[j]).array();
    const double zeros = n - static_cast<double>(values.size());
    const double first = zeros > 0 ? 0 : values[0];
    if (std::isnan(center[j])) result.center[j] = first + (values - first).sum() / n;
    const double middle = result.center[j];
    const double unit =
        normaliser(std::max(std::abs(middle), values.size() > 0 ? values.abs().maxCoeff() : 0));
    const double squares =
        ((values - middle) * unit).square().sum() + zeros * std::pow(middle * unit, 2);
    result.sd[j] = std::sqrt(squares / (n - 1)) / unit;
  });
  return result;
}

// Bands are taller where that is needed to keep a few dozen entries in each piece of a column.
SparseRows::SparseRows(const SparseTable& x, const Scaling& scaling)
    : x_(x),
      scaling_(scaling),
      band_rows_(std::max<Index>(4096, pieces(x.rows, 1 + x.starts[x.cols] / (32 * x.cols)))),
      bands_(pieces(x.rows, band_rows_)),
      cuts_((bands_ + 1) * x.cols) {
  parallel_for(x.cols, team_size(x.cols, 1e3 * static_cast<double>(cuts_.size())),
               [&](Index j, int) {
                 const int* at = x.positions + x.starts[j];
                 for (Index band = 0; band <= bands_; ++band) {
                   at = std::lower_bound(at, x.positions + x.starts[j + 1], band * band_rows_);
                   cuts_[band * x.cols + j] = static_cast<int>(at - x.positions);
                 }
               });
}

SparseBand SparseRows::band_of(Index band) const {
  return {&cuts_[band * x_.cols], &cuts_[(band + 1) * x_.cols], x_.positions, x_.values, x_.cols,
          band * band_rows_};
}

SparseRows::Prepared SparseRows::prepare(const MatrixView& weights) const {
  Matrix scaled = Matrix::Zero(pieces(weights.cols(), 8) * 8, x_.cols);
  scaled.topRows(weights.cols()) = weights.transpose() * scaling_.multiplier.asDiagonal();
  Vector shift = product(scaled, scaling_.center);
  return {std::move(scaled), std::move(shift)};
}

Output SparseRows::band_times(Index band, const Prepared& prepared, double* space) const {
  const Output rows{space, prepared.shift.size(), height(band), prepared.shift.size()};
  view(rows).colwise() = -prepared.shift;
  kernels().sparse_scatter(band_of(band), input(prepared.weights), rows);
  return rows;
}

// Z'Y = diag(multiplier) (X'Y - center 1'Y).
Matrix SparseRows::gram_times(const Matrix& basis) const {
  const Prepared prepared = prepare(basis);
  const Index width = basis.cols();
  const int team = team_size(bands_, 10.0 * static_cast<double>(width) * x_.starts[x_.cols],
                             width * (band_rows_ + x_.cols));
  const Buffer<double> space(team * band_rows_ * width);
  std::vector<Matrix> parts(team, Matrix(width, x_.cols + 1));
  Matrix sum = Matrix::Zero(width, x_.cols + 1);
  parallel_reduce(
      bands_, team,
      [&](Index band, int worker) {
        const Output rows = band_times(band, prepared, space.data() + worker * band_rows_ * width);
        kernels().sparse_gather(band_of(band), rows, output(parts[worker]));
        parts[worker].col(x_.cols) = view(rows).rowwise().sum();
      },
      [&](Index, int worker) { sum += parts[worker]; });
  for (Index j = 0; j < x_.cols; ++j) {
    sum.col(j) = (sum.col(j) - scaling_.center[j] * sum.col(x_.cols)) * scaling_.multiplier[j];
  }
  return sum.leftCols(x_.cols).transpose();
}

void SparseRows::project(const MatrixView& weights, Output scores, double* row_squares) const {
  const Prepared prepared = prepare(weights);
  const Vector of_zero = scaling_.center.cwiseProduct(scaling_.multiplier);
  parallel_for(
      bands_, team_size(bands_, 200.0 * x_.starts[x_.cols], band_rows_ * prepared.shift.size()),
      [&](Index band, int) {
        const Buffer<double> space(height(band) * prepared.shift.size());
        view(scores).middleRows(band * band_rows_, height(band)) =
            view(band_times(band, prepared, space.data())).topRows(scores.cols).transpose();
        if (row_squares == nullptr) return;
        std::fill_n(row_squares + band * band_rows_, height(band), of_zero.squaredNorm());
        const SparseBand entries = band_of(band);
        for (Index j = 0; j < x_.cols; ++j) {
          for (int at = entries.begins[j]; at < entries.ends[j]; ++at) {
            const double value = x_.values[at] * scaling_.multiplier[j];
            row_squares[x_.positions[at]] += value * (value - 2 * of_zero[j]);
          }
        }
      });
}

}  // namespace loadstone
