// How a pass of k-means finds the few rows that deserve an exact look.
#pragma once

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "linalg/passes.h"
#include "support/parallel.h"

namespace loadstone {

constexpr Index kScreenRows = 96;  // With its costs, a block fits the first-level cache.

// Compares each row's own cluster with the others by one product: [x, |x|^2, 1] times `costs_`
// gives f |x - centre|^2 for every centre and its factor f. That loses digits, so it only picks
// rows out.
class Screen {
 public:
  struct Costs {
    Output rivals;  // A column for each cluster; infinite for the row's own.
    Eigen::Map<Eigen::ArrayXd> squares;
    Eigen::Map<Eigen::ArrayXd> own;
    Eigen::Map<Eigen::ArrayXd> other;  // The least of the rivals.
  };

  Screen(const Matrix& centers, const Vector& factors)
      : costs_(centers.cols() + 2, centers.rows()) {
    costs_ << -2 * centers.transpose(), Vector::Ones(centers.rows()).transpose(),
        centers.rowwise().squaredNorm().transpose();
    costs_ *= factors.asDiagonal();
  }

  Pass pass(const RowSource& rows) const {
    return {rows, kScreenRows, 2 * costs_.cols(), costs_.cols() + 4};
  }

  // The results lie in the block's spare columns.
  Costs measure(Output block, const int* labels) const {
    const Index p = block.cols;
    const auto column = [&](Index j) { return Eigen::ArrayXd::Map(block.column(j), block.rows); };
    Costs found{block.columns(p + 4, costs_.cols()), column(p), column(p + 2), column(p + 3)};
    kernels().row_squares(block, found.squares.data());
    column(p + 1).setOnes();
    kernels().multiply(block.columns(0, p + 2), input(costs_), found.rivals, false);
    for (Index i = 0; i < block.rows; ++i) {
      found.own[i] =
          std::exchange(found.rivals.column(labels[i])[i], std::numeric_limits<double>::infinity());
    }
    kernels().row_minima(found.rivals, found.other.data());
    return found;
  }

 private:
  Matrix costs_;
};

// Rows copied out of blocks.
struct Picked {
  std::vector<Index> rows;
  std::vector<double> values;  // Row after row.

  void add(Index first, Output block, Index i) {
    rows.push_back(first + i);
    for (Index j = 0; j < block.cols; ++j) values.push_back(block.column(j)[i]);
  }
  void clear() {
    rows.clear();
    values.clear();
  }
};

// The rows nearest a boundary, kept as a pass goes by. How near is set from the pass before.
class Border {
 public:
  explicit Border(const RowSource& source)
      : total_(source.rows),
        step_(pieces(total_, 2048)),
        sample_(pieces(total_, step_)),
        values_(0, source.cols) {}

  double limit() const { return limit_; }
  const std::vector<Index>& rows() const { return rows_; }
  RowSource source() const {
    return rows_of(input(values_.topRows(static_cast<Index>(rows_.size()))));
  }

  void note_margins(Index first, const double* margins, Index count) {
    for (Index s = pieces(first, step_); s * step_ < first + count; ++s)
      sample_[s] = margins[s * step_ - first];
  }

  // Once it is full, further rows are not kept; the next pass over all rows still sees them.
  void keep(const Picked& picked) {
    const auto used = static_cast<Index>(rows_.size());
    const Index count = std::min(static_cast<Index>(picked.rows.size()), values_.rows() - used);
    rows_.insert(rows_.end(), picked.rows.begin(), picked.rows.begin() + count);
    values_.middleRows(used, count) =
        Matrix::Map(picked.values.data(), values_.cols(), count).transpose();
  }

  // Empties it for a pass that follows one of so many moves.
  void expect(Index moves) {
    constexpr Index kMostCells = 3200000;
    rows_.clear();
    limit_ = -std::numeric_limits<double>::infinity();
    const Index near = std::max(2 * moves, total_ / 8);
    if (3 * near >= total_ || total_ <= 4000) return;
    const Index wanted = std::min(near, kMostCells / values_.cols());
    const auto quantile = sample_.begin() + wanted / step_;
    std::nth_element(sample_.begin(), quantile, sample_.end());
    limit_ = *quantile;
    if (values_.rows() < wanted + wanted / 4)
      values_ = fresh_matrix(wanted + wanted / 4, values_.cols());
  }

 private:
  Index total_;
  Index step_;
  std::vector<double> sample_;
  double limit_ = -std::numeric_limits<double>::infinity();
  std::vector<Index> rows_;
  Matrix values_;
};

}  // namespace loadstone
