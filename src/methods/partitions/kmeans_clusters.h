// The clusters of k-means while rows move between them.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>

#include "linalg/passes.h"

namespace loadstone {

// A row's own cluster, then its nearest rivals. Among few clusters some are repeated.
using Shortlist = std::array<int, kListed>;

// Taking a row of weight w from cluster a saves w d_a W_a / (W_a - w), and giving it to b costs
// w d_b W_b / (W_b + w), for squared distances d and cluster weights W. So every move lowers the
// sum of squares, and no cluster empties.
class Clusters {
 public:
  explicit Clusters(const GroupMeans& start)
      : centers_(start.means.transpose()), sizes_(start.sizes), mover_(centers_.rows()) {}

  const Matrix& centers() const { return centers_; }  // A column for each.
  const Vector& sizes() const { return sizes_; }

  // Of all the other clusters, the one that the row could join most cheaply. O(pk).
  int cheapest_rival(const double* row, double weight, int own) const {
    const auto k = static_cast<int>(sizes_.size());
    std::pair<double, int> best{HUGE_VAL, own};
    for (int first = 0; first < k; first += kListed) {
      Shortlist list{};
      for (int s = 0; s < kListed; ++s) list[s] = std::min(first + s, k - 1);
      const Distances found = distances(row, list);
      for (int s = 0; s < kListed; ++s) {
        if (list[s] != own) best = std::min(best, {joining(found[s], list[s], weight), list[s]});
      }
    }
    return best.second;
  }

  // Moves the row to the best cluster on its list, and puts the runner-up second. Returns how much
  // further the best rival was than its own centre, which is negative only if it moved. O(p).
  template <class Number>
  double transfer(const Number* row, double weight, Shortlist& list) {
    const int from = list[0];
    if (sizes_[from] - weight <= kAlone * weight) return 0;
    const Distances found = distances(row, list);
    double cost = HUGE_VAL;
    int best = 1;
    for (int s = 1; s < kListed; ++s) {
      const double each = list[s] == from ? HUGE_VAL : joining(found[s], list[s], weight);
      best = each < cost ? s : best;
      cost = std::min(cost, each);
    }
    std::swap(list[1], list[best]);
    const double saved = found[0] * sizes_[from] / (sizes_[from] - weight);
    const double margin = std::sqrt(cost) - std::sqrt(saved);
    if (margin >= 0) return margin;

    // A move must gain more than rounding could, or rows might trade places for ever.
    constexpr double kRowError = std::is_same_v<Number, float> ? 1e-6 : 1e-14;
    mover_ =
        Eigen::Matrix<Number, Eigen::Dynamic, 1>::Map(row, mover_.size()).template cast<double>();
    const double length = mover_.norm() + std::numeric_limits<Number>::min();
    if (!(cost < saved * (1 - kLeastGain) - kRowError * std::sqrt(saved) * length)) return 0;
    const int to = list[1];
    sizes_[from] -= weight;
    sizes_[to] += weight;
    centers_.col(from) -= weight / sizes_[from] * (mover_ - centers_.col(from));
    centers_.col(to) += weight / sizes_[to] * (mover_ - centers_.col(to));
    std::swap(list[0], list[1]);
    return margin;
  }

 private:
  static constexpr double kAlone = 1e-9;       // The rest of its cluster, as a share of a row.
  static constexpr double kLeastGain = 1e-12;  // As a share of what leaving saves.
  using Distances = std::array<double, kListed>;

  template <class Number>
  Distances distances(const Number* row, const Shortlist& list) const {
    const Input points{centers_.data(), centers_.rows(), centers_.cols(), centers_.rows()};
    Distances found{};
    if constexpr (std::is_same_v<Number, float>) {
      kernels().listed_distances_single(points, list.data(), row, found.data());
    } else {
      kernels().listed_distances(points, list.data(), row, found.data());
    }
    return found;
  }

  double joining(double distance, int to, double weight) const {
    return distance * sizes_[to] / (sizes_[to] + weight);
  }

  Matrix centers_;
  Vector sizes_;
  Vector mover_;
};

}  // namespace loadstone
