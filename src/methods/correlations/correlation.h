// Correlations beyond Pearson's on complete rows. Each takes missing values as NaN.
#pragma once

#include <vector>

#include "linalg/moments.h"

namespace loadstone {

enum class Estimator { kPearson, kPairwise, kSpearman, kKendall, kPolychoric, kEm };

struct Estimate {
  Moments moments;  // Centres and sds are of each column's own values. NaN where undefined.
  double rows;      // The number of rows that the estimate is worth.
  bool converged = true;
};

// Under kPolychoric, a column with more distinct values than this is a measurement.
constexpr int kMostLevels = 20;

// `tolerance` is the change in a correlation at which EM stops.
Estimate estimate_moments(const Table& table, Estimator estimator, double tolerance = 1e-11);

// A column as positions among its sorted distinct values; missing is `levels`.
struct Codes {
  std::vector<int> codes;
  int levels = 0;
};
Codes encode_column(const Table& table, Index column);

// The rows of a column that are not missing, by increasing value.
std::vector<int> sorted_rows(const Codes& column);

// Kendall's tau-b over the rows that have both values. O(n log n).
double kendall(const Codes& x, const std::vector<int>& x_order, const Codes& y,
               const double* weights);

// The correlation of two normal variables that, cut at the quantiles of each column's own margin,
// makes the pairs' counts most likely (Olsson 1979).
double polychoric(const Codes& x, const Vector& x_cuts, const Codes& y, const Vector& y_cuts,
                  const double* weights);
Vector normal_cuts(const Codes& column, const double* weights);

// The same for a standardised measurement and a rating (Olsson, Drasgow and Dorans 1982).
double polyserial(const Vector& z, const Codes& y, const Vector& y_cuts, const double* weights);

// The normal maximum-likelihood estimate by EM (Dempster, Laird and Rubin 1977), with sds
// rescaled to the divisor n - 1. `start` holds the available-case moments. The correlations are
// NaN if the estimate becomes singular.
Estimate em_moments(const Table& table, const Moments& start, double tolerance);

}  // namespace loadstone
