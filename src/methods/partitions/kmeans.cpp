#include "methods/partitions/kmeans.h"

#include <array>
#include <cmath>
#include <tuple>

#include "methods/partitions/kmeans_border.h"
#include "methods/partitions/kmeans_screen.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

// Threads screen blocks of rows against the centres as the pass found them. Then, in row order,
// each candidate is measured exactly against the current centres and moved if that gains. So the
// result does not depend on the threads.
class Descent {
 public:
  Descent(const WeightedRows& data, std::vector<int>& labels, const GroupMeans& start)
      : data_(data), labels_(labels), clusters_(start), border_(data.rows, start.sizes.size()) {}

  Matrix centers() const { return clusters_.centers().transpose(); }

  // Until a pass moves no row. Only with `settling` is the border used. Returns the passes made.
  int run(bool settling) {
    constexpr double kLeapingShare = 0.25;  // A larger border follows the drift by itself.
    constexpr Index kRowsPerMove = 5000;    // With fewer moves, a leap does not repay its pass.
    Matrix earlier = centers();
    for (int passes = 1;; ++passes) {
      const Matrix screened = clusters_.centers();
      const Index moves = pass();
      report_progress(1 - std::log1p(moves) / std::log1p(data_.rows.rows));
      if (moves == 0) return passes;
      if (border_.share() > 0) {
        const bool leaping = border_.share() < kLeapingShare;
        border_.settle(clusters_, screened, data_, labels_, leaping ? moves / 20 : 0);
        if (leaping && kRowsPerMove * moves > data_.rows.rows) leap(earlier);
      }
      if (settling) border_.expect(moves);
    }
  }

 private:
  // Where groups overlap, centres drift one way for hundreds of passes. This goes as far again as
  // they came since the last leap, and keeps that only if it lowers the sum of squares.
  void leap(Matrix& earlier) {
    const Matrix now = centers();
    const Vector& sizes_now = clusters_.sizes();
    const Index p = now.cols();
    const Index k = now.rows();
    const Screen screen(2 * now - earlier, Vector::Ones(k));
    earlier = now;
    std::vector<int> ahead = labels_;
    const auto relabel = [&](Index first, Output block, Matrix& change) {
      const Screen::Costs costs = screen.measure(block, &labels_[first]);
      for (Index i = 0; i < block.rows; ++i) {
        if (costs.other[i] >= costs.own[i]) continue;
        const Shortlist list = screen.shortlist(costs, i, labels_[first + i]);
        const double w = data_.weight(first + i);
        ahead[first + i] = list[1];
        for (const auto& [cluster, weight] : {std::pair{list[1], w}, {list[0], -w}}) {
          change.col(cluster).head(p) += weight * view(block).row(i).transpose();
          change(p, cluster) += weight;
        }
      }
    };
    const Matrix change = screen.pass(data_.rows).sum(p + 1, k, relabel).transpose();
    const Vector sizes = sizes_now + change.col(p);
    // A cluster that lost most of its rows would have a mean of few digits, or none.
    if ((4 * sizes - sizes_now).minCoeff() <= 0) return;
    const Matrix means =
        sizes.cwiseInverse().asDiagonal() * (sizes_now.asDiagonal() * now + change.leftCols(p));
    const double between = now.rowwise().squaredNorm().dot(sizes_now);
    if (means.rowwise().squaredNorm().dot(sizes) > (1 + 1e-10) * between) {
      labels_.swap(ahead);
      clusters_ = Clusters({means, sizes});
    }
  }

  // Returns the moves made.
  Index pass() {
    const Vector& sizes = clusters_.sizes();
    const double heaviest =
        data_.weights == nullptr ? 1 : Vector::Map(data_.weights, data_.rows.rows).maxCoeff();
    // The screen gives the least that joining a cluster can cost. Times `leaving`, that of the
    // row's own cluster becomes the most that leaving it can save.
    const Screen screen(centers(), sizes.array() / (sizes.array() + heaviest));
    const Vector leaving =
        ((sizes.array() + heaviest) / (sizes.array() - heaviest).max(0)).min(1e30);

    const Pass pass = screen.pass(data_.rows);
    std::vector<Picked<double>> movers(pass.team());
    std::vector<Picked<float>> near(pass.team());
    Index moves = 0;
    Index tried = 0;
    pass.run([&](Index first, Output block,
                 int worker) { pick(screen, leaving, first, block, movers[worker], near[worker]); },
             [&](int worker) {
               const double* values = movers[worker].values.data();
               for (Candidate& mover : movers[worker].rows) {
                 const double weight = data_.weight(mover.row);
                 Shortlist& list = mover.list;
                 // The shortlist will do while it yields moves. So a pass without one tries every
                 // centre.
                 if (4 * moves <= tried)
                   list[1] = clusters_.cheapest_rival(values, weight, list[0]);
                 moves += static_cast<Index>(clusters_.transfer(values, weight, list) < 0);
                 ++tried;
                 labels_[mover.row] = list[0];
                 values += data_.rows.cols;
               }
               border_.keep(near[worker]);
               movers[worker].clear();
               near[worker].clear();
             });
    return moves;
  }

  // Copies out the rows of a block that may move, and those near a boundary.
  void pick(const Screen& screen, const Vector& leaving, Index first, Output block,
            Picked<double>& movers, Picked<float>& near) {
    Screen::Costs costs = screen.measure(block, &labels_[first]);
    auto& margins = costs.other;
    const auto rounding = 1e-13 * costs.squares;
    costs.own += rounding;
    for (Index i = 0; i < block.rows; ++i) costs.own[i] *= leaving[labels_[first + i]];
    margins -= rounding + costs.own;
    border_.note_margins(first, margins.data(), block.rows);
    // Listed without a branch, which could not be predicted.
    std::array<Index, kScreenRows> listed;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    const double limit = std::max(border_.limit(), 0.0);
    Index count = 0;
    for (Index i = 0; i < block.rows; ++i) {
      listed[count] = i;
      count += static_cast<Index>(!(margins[i] >= limit));
    }
    for (Index at = 0; at < count; ++at) {
      const Index i = listed[at];
      const double own = std::max(costs.own[i], 0.0);
      const double further = margins[i] > 0 ? std::sqrt(own + margins[i]) - std::sqrt(own) : 0;
      const Candidate candidate{first + i, screen.shortlist(costs, i, labels_[first + i]), further};
      if (!(margins[i] >= 0)) movers.add(candidate, block, i);
      if (margins[i] < border_.limit()) near.add(candidate, block, i);
    }
  }

  const WeightedRows& data_;
  std::vector<int>& labels_;
  Clusters clusters_;
  Border border_;
};

Vector within_squares(const WeightedRows& data, const std::vector<int>& labels,
                      const Matrix& centers) {
  const RowSource residuals = within_groups(data.rows, labels.data(), centers);
  return Pass(residuals, 256, 20, 1)
      .sum(centers.rows(), 1, [&](Index first, Output block, Matrix& sums) {
        double* squares = block.column(block.cols);
        kernels().row_squares(block, squares);
        for (Index i = 0; i < block.rows; ++i)
          sums(labels[first + i]) += data.weight(first + i) * squares[i];
      });
}

// Where rounding in a mean could rival its cluster's radius, the mean of the residuals corrects it.
std::pair<GroupMeans, Vector> measure_clusters(const WeightedRows& data,
                                               const std::vector<int>& labels, Index k) {
  GroupMeans found = group_means(data.rows, labels.data(), k, data.weights);
  const Vector within = within_squares(data, labels, found.means);
  const Vector noise = 1e-16 * found.means.rowwise().squaredNorm().cwiseProduct(found.sizes);
  if (!(within.array() > 0 && within.array() < noise.array()).any()) return {found, within};
  found.means += group_means(within_groups(data.rows, labels.data(), found.means), labels.data(), k,
                             data.weights)
                     .means;
  return {found, within_squares(data, labels, found.means)};
}

}  // namespace

std::vector<int> nearest_centers(const RowSource& rows, const Matrix& centers) {
  const Matrix queries = centers.transpose();
  const Index k = centers.rows();
  std::vector<int> labels(rows.rows);
  const Screen screen(centers, Vector::Ones(k));
  const bool screened = k >= 16 && rows.cols >= 32;  // Where a product is faster than differences.
  screen.pass(rows).run([&](Index first, Output block, int) {
    if (screened && screen.label_clearly(block, &labels[first])) return;
    const Output distances = block.columns(block.cols, k);
    for (Index j = 0; j < k; ++j)
      kernels().distances(block, &queries(0, j), Metric::kSquared, distances.column(j));
    kernels().least_columns(distances, &labels[first]);
  });
  return labels;
}

Partition kmeans_from(const WeightedRows& data, const Matrix& centers) {
  Partition result;
  result.labels = nearest_centers(data.rows, centers);
  for (int& label : result.labels) label = std::max(label, 0);
  GroupMeans exact = group_means(data.rows, result.labels.data(), centers.rows(), data.weights);
  // A running mean loses digits to the border's rounding, and when a huge row leaves it. Then the
  // descent is taken up again, in the end without the border.
  for (int round = 0; round < 6; ++round) {
    Descent descent(data, result.labels, exact);
    result.passes += centers.rows() > 1 ? descent.run(round < 2) : 1;
    std::tie(exact, result.within) = measure_clusters(data, result.labels, centers.rows());
    const Vector drift = (descent.centers() - exact.means).rowwise().squaredNorm() -
                         1e-24 * exact.means.rowwise().squaredNorm();
    if ((drift.cwiseProduct(exact.sizes) - 1e-16 * result.within).maxCoeff() <= 0) break;
  }
  result.centers = std::move(exact.means);
  result.sizes = std::move(exact.sizes);
  return result;
}

}  // namespace loadstone
