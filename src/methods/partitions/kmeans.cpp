#include "methods/partitions/kmeans.h"

#include <array>
#include <cmath>
#include <tuple>

#include "methods/partitions/kmeans_screen.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

// Centres as the distance kernel likes them: a whole number of its tiles high, padded far away.
class Centers {
 public:
  explicit Centers(const Matrix& centers)
      : k_(centers.rows()),
        padded_(Matrix::Constant(k_ <= 8 ? 8 : pieces(k_, 32) * 32, centers.cols(), 1e150)) {
    padded_.topRows(k_) = centers;
  }

  auto values() { return padded_.topRows(k_); }
  Index room() const { return padded_.rows(); }
  double measure(const double* row, double* distances) const {
    return kernels().distances(input(padded_), row, Metric::kSquared, distances);
  }

 private:
  Index k_;
  Matrix padded_;
};

// Taking a row of weight w from cluster a saves w d_a W_a / (W_a - w), and giving it to b costs
// w d_b W_b / (W_b + w), for squared distances d and cluster weights W. Threads screen blocks of
// rows against the centres as the pass found them. Then, in row order, each candidate is measured
// exactly against the current centres and moved if that gains. So every move lowers the sum of
// squares, no cluster empties, and the result does not depend on the threads.
class Descent {
 public:
  explicit Descent(const GroupMeans& start)
      : centers_(start.means), sizes_(start.sizes), distances_(centers_.room()) {}

  Matrix centers() { return centers_.values(); }

  // Late passes move only rows near a boundary. Those are copied out and settled among themselves,
  // so the work follows the number of moves and not the number of passes. Returns the passes made.
  int run(const WeightedRows& data, std::vector<int>& labels, Index few_enough = 0,
          bool all_rows = true) {
    Border border(data.rows);
    Matrix earlier = centers_.values();
    for (int passes = 1;; ++passes) {
      const Index moves = pass(data, labels, border);
      if (all_rows) report_progress(1 - std::log1p(moves) / std::log1p(data.rows.rows));
      if (moves <= few_enough) return passes;
      if (!border.rows().empty()) {
        settle(border, data.weights, labels, moves / 4);
        if (all_rows && 5000 * moves > data.rows.rows) leap(data, labels, earlier);
      }
      border.expect(moves);
    }
  }

 private:
  // Where groups overlap, centres drift one way for hundreds of passes. This goes as far again as
  // they came since the last leap, and keeps that only if it lowers the sum of squares.
  void leap(const WeightedRows& data, std::vector<int>& labels, Matrix& earlier) {
    const Matrix now = centers_.values();
    const Index p = now.cols();
    const Index k = now.rows();
    const Screen screen(2 * now - earlier, Vector::Ones(k));
    earlier = now;
    std::vector<int> ahead = labels;
    const auto relabel = [&](Index first, Output block, Matrix& change) {
      const Screen::Costs costs = screen.measure(block, &labels[first]);
      for (Index i = 0; i < block.rows; ++i) {
        if (costs.other[i] >= costs.own[i]) continue;
        int& to = ahead[first + i];
        view(costs.rivals).row(i).minCoeff(&to);
        for (const auto& [cluster, weight] : {std::pair{to, data.weight(first + i)},
                                              {labels[first + i], -data.weight(first + i)}}) {
          change.col(cluster).head(p) += weight * view(block).row(i).transpose();
          change(p, cluster) += weight;
        }
      }
    };
    const Matrix change = screen.pass(data.rows).sum(p + 1, k, relabel).transpose();
    const Vector sizes = sizes_ + change.col(p);
    // A cluster that lost most of its rows would have a mean of few digits, or none.
    if ((4 * sizes - sizes_).minCoeff() <= 0) return;
    const Matrix means =
        sizes.cwiseInverse().asDiagonal() * (sizes_.asDiagonal() * now + change.leftCols(p));
    const double between = now.rowwise().squaredNorm().dot(sizes_);
    if (means.rowwise().squaredNorm().dot(sizes) > (1 + 1e-10) * between) {
      labels.swap(ahead);
      centers_.values() = means;
      sizes_ = sizes;
    }
  }

  void settle(const Border& border, const double* weights, std::vector<int>& labels,
              Index few_enough) {
    const std::vector<Index>& rows = border.rows();
    std::vector<int> near_labels(rows.size());
    std::vector<double> near_weights(weights == nullptr ? 0 : rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      near_labels[i] = labels[rows[i]];
      if (weights != nullptr) near_weights[i] = weights[rows[i]];
    }
    run({border.source(), weights == nullptr ? nullptr : near_weights.data()}, near_labels,
        few_enough, false);
    for (std::size_t i = 0; i < rows.size(); ++i) labels[rows[i]] = near_labels[i];
  }

  Index pass(const WeightedRows& data, std::vector<int>& labels, Border& border) {
    const Index p = data.rows.cols;
    const double heaviest =
        data.weights == nullptr ? 1 : Vector::Map(data.weights, data.rows.rows).maxCoeff();
    // The screen gives the least that joining a cluster can cost. Times `leaving`, that of the
    // row's own cluster becomes the most that leaving it can save.
    const Screen screen(centers_.values(), sizes_.array() / (sizes_.array() + heaviest));
    const Vector leaving =
        ((sizes_.array() + heaviest) / (sizes_.array() - heaviest).max(0)).min(1e30);

    const Pass pass = screen.pass(data.rows);
    std::vector<Picked> movers(pass.team());
    std::vector<Picked> near(pass.team());
    const auto pick = [&](Index first, Output block, int worker) {
      Screen::Costs costs = screen.measure(block, &labels[first]);
      auto& margins = costs.other;
      const auto rounding = 1e-13 * costs.squares;
      costs.own += rounding;
      for (Index i = 0; i < block.rows; ++i) costs.own[i] *= leaving[labels[first + i]];
      margins -= rounding + costs.own;
      border.note_margins(first, margins.data(), block.rows);
      // Listed without a branch, which could not be predicted.
      std::array<Index, kScreenRows> listed;  // NOLINT(cppcoreguidelines-pro-type-member-init)
      const double limit = std::max(border.limit(), 0.0);
      Index count = 0;
      for (Index i = 0; i < block.rows; ++i) {
        listed[count] = i;
        count += static_cast<Index>(!(margins[i] >= limit));
      }
      for (Index at = 0; at < count; ++at) {
        if (!(margins[listed[at]] >= 0)) movers[worker].add(first, block, listed[at]);
        if (margins[listed[at]] < border.limit()) near[worker].add(first, block, listed[at]);
      }
    };
    Index moves = 0;
    pass.run(pick, [&](int worker) {
      const double* values = movers[worker].values.data();
      for (const Index row : movers[worker].rows) {
        moves += static_cast<Index>(transfer(values, data.weight(row), labels[row]));
        values += p;
      }
      border.keep(near[worker]);
      movers[worker].clear();
      near[worker].clear();
    });
    return moves;
  }

  bool transfer(const double* values, double weight, int& label) {
    const int from = label;
    if (sizes_[from] - weight <= 1e-9 * weight) return false;
    centers_.measure(values, distances_.data());
    // A move must gain more than rounding could, or rows might trade places for ever.
    const auto row = Vector::Map(values, centers_.values().cols()).transpose();
    const double saved = distances_[from] * sizes_[from] / (sizes_[from] - weight);
    double best = saved * (1 - 1e-12) - 1e-14 * std::sqrt(saved * row.squaredNorm());
    for (int to = 0; to < sizes_.size(); ++to) {
      if (distances_[to] * sizes_[to] < best * (sizes_[to] + weight) && to != from) {
        best = distances_[to] * sizes_[to] / (sizes_[to] + weight);
        label = to;
      }
    }
    if (label == from) return false;
    sizes_[from] -= weight;
    sizes_[label] += weight;
    centers_.values().row(from) -= weight / sizes_[from] * (row - centers_.values().row(from));
    centers_.values().row(label) += weight / sizes_[label] * (row - centers_.values().row(label));
    return true;
  }

  Centers centers_;
  Vector sizes_;
  Vector distances_;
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

// Where rounding in a mean could rival its cluster's spread, the mean of the residuals corrects it.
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
  Pass(rows, 128, 3 * k, k).run([&](Index first, Output block, int) {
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
  // A running mean loses its digits when a huge row leaves it. Then the descent is taken up again.
  for (int round = 0; round < 4; ++round) {
    Descent descent(exact);
    result.passes += centers.rows() > 1 ? descent.run(data, result.labels) : 1;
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
