#include <algorithm>
#include <cmath>
#include <numeric>

#include "methods/correlations/correlation.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

// Running totals of weight by level, with sums over the lower levels in O(log levels).
class Fenwick {
 public:
  explicit Fenwick(int levels) : sums_(levels + 1) {}

  void add(int level, double weight) {
    for (std::size_t i = level + 1; i < sums_.size(); i += i & -i) sums_[i] += weight;
  }
  double below(int level) const {
    double total = 0;
    for (std::size_t i = level; i > 0; i -= i & -i) total += sums_[i];
    return total;
  }

 private:
  std::vector<double> sums_;
};

}  // namespace

std::vector<int> sorted_rows(const Codes& column) {
  std::vector<int> starts(column.levels + 2);
  for (const int code : column.codes) ++starts[code + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const int present = starts[column.levels];
  std::vector<int> rows(column.codes.size());
  for (int i = 0; i < static_cast<int>(rows.size()); ++i) {
    checkpoint_at(i);
    rows[starts[column.codes[i]]++] = i;
  }
  rows.resize(present);
  return rows;
}

// Rows are taken a level of x at a time. Each is concordant with the earlier ones that are lower in
// y, and discordant with those that are higher.
double kendall(const Codes& x, const std::vector<int>& x_order, const Codes& y,
               const double* weights) {
  Fenwick earlier(y.levels);
  Vector by_level = Vector::Zero(y.levels);
  double total = 0;
  double score = 0;
  double x_untied = 0;
  double y_untied = 0;
  for (std::size_t first = 0, end = 0; first < x_order.size(); first = end) {
    const int x_level = x.codes[x_order[first]];
    for (; end < x_order.size() && x.codes[x_order[end]] == x_level; ++end) {
      checkpoint_at(end);
      const int level = y.codes[x_order[end]];
      if (level == y.levels) continue;
      const double weight = weight_of(weights, x_order[end]);
      score += weight * (2 * earlier.below(level) + by_level[level] - total);
      x_untied += weight * total;
    }
    for (std::size_t i = first; i < end; ++i) {
      checkpoint_at(i);
      const int level = y.codes[x_order[i]];
      if (level == y.levels) continue;
      const double weight = weight_of(weights, x_order[i]);
      earlier.add(level, weight);
      by_level[level] += weight;
      total += weight;
    }
  }
  double lower = 0;
  for (const double weight : by_level) {
    y_untied += weight * lower;
    lower += weight;
  }
  if (x_untied == 0 || y_untied == 0) return std::nan("");
  return std::clamp(score / std::sqrt(x_untied) / std::sqrt(y_untied), -1.0, 1.0);
}

}  // namespace loadstone
