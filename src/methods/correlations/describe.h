// Summary statistics of each column, leaving out its missing values.
#pragma once

#include "linalg/passes.h"

namespace loadstone {

// The columns of describe()'s result. The quantiles asked for follow them.
enum Statistic {
  kCount,
  kMean,
  kSd,
  kMedian,
  kTrimmed,
  kMad,
  kMin,
  kMax,
  kSkew,
  kKurtosis,
  kQuantiles
};

// A row for each column. Skew and kurtosis are m3 / sd^3 and m4 / sd^4 - 3; quantiles interpolate
// as R's type 7. What too few values leave undefined is NaN. O(n) a column, by selection.
Matrix describe(const Table& table, double trim, const Vector& probabilities);

// Each column's least and greatest value, as a row, from a sample of about 50,000 cells in all. A
// column is read whole if its standard deviation shows that the sample missed some far value.
Matrix rough_extremes(const Table& table, const Vector& sd);

// For each group, from 0, and each column, over the values that are not missing.
// The sums are of the weights w, of w times `own` (the weight of one observation, or null), and of
// wz and wz^2, where z is the scaled column.
struct GroupSums {
  Matrix sizes;
  Matrix square_sizes;
  Matrix values;
  Matrix squares;
};
GroupSums group_sums(const Table& table, const Scaling& scaling, const int* groups, Index count,
                     const double* own);

}  // namespace loadstone
