#include "methods/kmeans.h"

#include <cmath>
#include <limits>

#include "support/parallel.h"

namespace loadstone {
namespace {

constexpr Index kBlockRows = 256;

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

// Rows that screening found might gain by moving.
struct Candidates {
  std::vector<Index> rows;
  std::vector<double> values;  // Row after row.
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

  // Late passes move only rows near a boundary. Those are copied out and settled among themselves,
  // so the work follows the number of moves and not the number of passes. Returns the passes made.
  int run(const WeightedRows& data, std::vector<int>& labels, Index few_enough = 0,
          bool all_rows = true) {
    std::vector<float> margins(data.rows.rows);
    Matrix earlier = centers_.values();
    for (int passes = 1;; ++passes) {
      const Index moves = pass(data, labels, margins);
      if (all_rows) report_progress(1 - std::log1p(moves) / std::log1p(data.rows.rows));
      if (moves <= few_enough) return passes;
      const Index near = std::max(16 * moves, data.rows.rows / 8);
      if (3 * near < data.rows.rows && data.rows.rows > 4000) {
        settle_near_rows(data, labels, margins, near, moves / 4);
        if (all_rows && 5000 * moves > data.rows.rows) leap(data, labels, earlier);
      }
    }
  }

 private:
  // Where groups overlap, centres drift one way for hundreds of passes. This goes as far again as
  // they came since the last leap, and keeps that only if it lowers the sum of squares.
  void leap(const WeightedRows& data, std::vector<int>& labels, Matrix& earlier) {
    const Matrix now = centers_.values();
    const Index p = now.cols();
    const Index k = now.rows();
    const Matrix target = 2 * now - earlier;
    earlier = now;
    // [x, 1] times this is the squared distance less |x|^2. Rounding in it only changes the trial.
    Matrix scores(p + 1, k);
    scores << -2 * target.transpose(), target.rowwise().squaredNorm().transpose();
    std::vector<int> ahead(labels.size());
    const auto relabel = [&](Index first, Output block, Matrix& change) {
      std::fill_n(block.column(p), block.rows, 1.0);
      kernels().multiply(block.columns(0, p + 1), input(scores), block.columns(p + 1, k), false);
      kernels().least_columns(block.columns(p + 1, k), &ahead[first]);
      for (Index i = first; i < first + block.rows; ++i) {
        if (ahead[i] == labels[i]) continue;
        const auto row = view(block.columns(0, p + 1)).row(i - first).transpose();
        change.col(ahead[i]) += data.weight(i) * row;
        change.col(labels[i]) -= data.weight(i) * row;
      }
    };
    const Matrix change =
        Pass(data.rows, kBlockRows, 2 * k, k + 1).sum(p + 1, k, relabel).transpose();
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

  void settle_near_rows(const WeightedRows& data, std::vector<int>& labels,
                        const std::vector<float>& margins, Index wanted, Index few_enough) {
    constexpr Index kSample = 2048;
    constexpr Index kMostCells = 4000000;
    const Index n = data.rows.rows;
    std::vector<float> sample(kSample);
    for (Index i = 0; i < kSample; ++i) sample[i] = margins[i * n / kSample];
    const auto limit = sample.begin() + std::min(wanted, kMostCells / data.rows.cols) * kSample / n;
    std::nth_element(sample.begin(), limit, sample.end());

    std::vector<Index> rows;
    std::vector<int> near_labels;
    std::vector<double> weights;
    for (Index i = 0; i < n; ++i) {
      if (margins[i] >= *limit) continue;
      rows.push_back(i);
      near_labels.push_back(labels[i]);
      if (data.weights != nullptr) weights.push_back(data.weights[i]);
    }
    if (rows.empty() || 2 * static_cast<Index>(rows.size()) > n) return;
    const Matrix near = gather_rows(data.rows, rows);
    run({rows_of(near), weights.empty() ? nullptr : weights.data()}, near_labels, few_enough,
        false);
    for (std::size_t i = 0; i < rows.size(); ++i) labels[rows[i]] = near_labels[i];
  }

  Index pass(const WeightedRows& data, std::vector<int>& labels, std::vector<float>& margins) {
    const Index p = data.rows.cols;
    const Index k = sizes_.size();
    const double heaviest =
        data.weights == nullptr ? 1 : Vector::Map(data.weights, data.rows.rows).maxCoeff();
    // [x, |x|^2, 1] times this gives f d for every cluster, f being the least factor of its cost.
    const Vector joining = sizes_.array() / (sizes_.array() + heaviest);
    const Vector lengths = centers_.values().rowwise().squaredNorm();
    Matrix costs(p + 2, k);
    costs << -2 * centers_.values().transpose(), Vector::Ones(k).transpose(), lengths.transpose();
    costs *= joining.asDiagonal();
    const Vector leaving =
        ((sizes_.array() + heaviest) / (sizes_.array() - heaviest).max(0)).min(1e30);

    const Pass pass(data.rows, kBlockRows, 2 * k, k + 5);
    std::vector<Candidates> found(pass.team());
    Index moves = 0;
    const auto screen = [&](Index first, Output block, int worker) {
      double* squares = block.column(p);
      double* label = block.column(p + 2);
      double* own = block.column(p + 3);
      double* other = block.column(p + 4);
      kernels().row_squares(block, squares);
      std::fill_n(block.column(p + 1), block.rows, 1.0);
      std::copy_n(labels.begin() + first, block.rows, label);
      kernels().multiply(block.columns(0, p + 2), input(costs), block.columns(p + 5, k), false);
      kernels().split_scores(block.columns(p + 5, k), label, own, other);
      const auto column = [&](double* values) { return Eigen::ArrayXd::Map(values, block.rows); };
      double* factor = label;
      for (Index i = 0; i < block.rows; ++i) factor[i] = leaving[labels[first + i]];
      const auto rounding = 1e-13 * column(squares);
      auto margin = column(other);
      margin -= rounding + (column(own) + rounding) * column(factor);
      Eigen::ArrayXf::Map(&margins[first], block.rows) = margin.min(1e30).max(-1e30).cast<float>();
      for (Index i = 0; i < block.rows; ++i) {
        if (margin[i] >= 0) continue;
        found[worker].rows.push_back(first + i);
        for (Index j = 0; j < p; ++j) found[worker].values.push_back(block.column(j)[i]);
      }
    };
    pass.run(screen, [&](int worker) {
      const double* values = found[worker].values.data();
      for (const Index row : found[worker].rows) {
        moves += static_cast<Index>(transfer(values, data.weight(row), labels[row]));
        values += p;
      }
      found[worker].rows.clear();
      found[worker].values.clear();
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
  return Pass(residuals, kBlockRows, 20, 1)
      .sum(centers.rows(), 1, [&](Index first, Output block, Matrix& sums) {
        double* squares = block.column(block.cols);
        kernels().row_squares(block, squares);
        for (Index i = 0; i < block.rows; ++i)
          sums(labels[first + i]) += data.weight(first + i) * squares[i];
      });
}

}  // namespace

std::vector<int> nearest_centers(const RowSource& rows, const Matrix& centers) {
  const Matrix queries = centers.transpose();
  const Index k = centers.rows();
  std::vector<int> labels(rows.rows);
  Pass(rows, kBlockRows / 2, 3 * k, k).run([&](Index first, Output block, int) {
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
  const auto means = [&] {
    return group_means(data.rows, result.labels.data(), centers.rows(), data.weights);
  };
  result.passes = centers.rows() > 1 ? Descent(means()).run(data, result.labels) : 1;
  GroupMeans last = means();
  result.centers = std::move(last.means);
  result.sizes = std::move(last.sizes);
  result.within = within_squares(data, result.labels, result.centers);
  return result;
}

}  // namespace loadstone
