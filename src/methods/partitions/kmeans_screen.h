// How a pass of k-means finds the few rows, and the few clusters for each, that deserve an exact
// look.
#pragma once

#include <cstring>
#include <limits>
#include <utility>

#include "linalg/passes.h"
#include "methods/partitions/kmeans_clusters.h"

namespace loadstone {

constexpr Index kScreenRows = 96;  // With its costs, a block fits the first-level cache.

// Compares each row's own cluster with the others by one product: [x, |x|^2, 1] times `costs_`
// gives f |x - centre|^2 for every centre and its factor f. That loses digits, so it only picks
// rows out.
class Screen {
 public:
  struct Costs {
    Eigen::Map<Eigen::ArrayXd> squares;
    Eigen::Map<Eigen::ArrayXd> own;
    Eigen::Map<Eigen::ArrayXd> other;  // No more than the least of the rivals.
    Output rivals;                     // The least few, each with its cluster in the last bits.
  };

  Screen(const Matrix& centers, const Vector& factors)
      : costs_(centers.cols() + 2, centers.rows()) {
    costs_ << -2 * centers.transpose(), Vector::Ones(centers.rows()).transpose(),
        centers.rowwise().squaredNorm().transpose();
    costs_ *= factors.asDiagonal();
    while (static_cast<Index>(mask_) < centers.rows() - 1) mask_ = 2 * mask_ + 1;
  }

  Pass pass(const RowSource& rows) const {
    return {rows, kScreenRows, 2 * costs_.cols(), costs_.cols() + kListed + 3};
  }

  // The results lie in the block's spare columns. Without `labels`, every cluster is a rival.
  Costs measure(Output block, const int* labels) const {
    const Index p = block.cols;
    const auto column = [&](Index j) { return Eigen::ArrayXd::Map(block.column(j), block.rows); };
    Costs found{column(p), column(p + 2), column(p + 3), block.columns(p + 4, kListed - 1)};
    kernels().row_squares(block, found.squares.data());
    column(p + 1).setOnes();
    const Output all = block.columns(p + kListed + 3, costs_.cols());
    kernels().multiply(block.columns(0, p + 2), input(costs_), all, false);
    for (Index i = 0; labels != nullptr && i < block.rows; ++i)
      found.own[i] = std::exchange(all.column(labels[i])[i], std::numeric_limits<double>::max());
    kernels().least_few(all, mask_, found.rivals);
    found.other = column(p + 4) - 0x1p-52 * static_cast<double>(mask_) * column(p + 4).abs();
    return found;
  }

  Shortlist shortlist(const Costs& costs, Index i, int own) const {
    Shortlist list{own};
    for (Index s = 1; s < kListed; ++s) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, costs.rivals.column(s - 1) + i, sizeof bits);
      list[s] = static_cast<int>(bits & mask_);
    }
    return list;
  }

  // Gives each row its nearest centre, unless the runner-up is within rounding of it for some row.
  bool label_clearly(Output block, int* labels) const {
    constexpr double kClear = 1e-6;  // Above the last 31 bits, which may hold a cluster.
    const Costs costs = measure(block, nullptr);
    const auto few = view(costs.rivals).array();
    for (Index i = 0; i < block.rows; ++i) labels[i] = shortlist(costs, i, 0)[1];
    return (few.col(1) - few.col(0) > kClear * (costs.squares + few.col(1).abs())).all();
  }

 private:
  Matrix costs_;
  std::uint64_t mask_ = 1;
};

}  // namespace loadstone
