// What canonical correlation needs resampling for: a permutation test, and a ridge penalty.
#pragma once

#include <cstdint>

#include "linalg/matrix.h"

namespace loadstone {

// Winkler et al. (2020). The test of pair k permutes only variates k and later, all of them, paired
// or not, and no p-value may be below an earlier one. The variates have sums of squares of 1.
Vector permutation_p_values(const Matrix& x_variates, const Matrix& y_variates, Index permutations,
                            std::uint64_t seed);

struct RidgePairs {
  Matrix x;  // Weights on the scores, a column for each pair.
  Matrix y;
  Vector criterion;
};

// Maximises a'Sxy b subject to a'(Sxx + ridge I)a = 1 and the same for b (Vinod 1976). The blocks
// come as principal component scores, so Sxx is diagonal and at most n x n however wide they were.
class RidgeProblem {
 public:
  RidgeProblem(const Matrix& x, const Matrix& y);

  RidgePairs solve(double x_ridge, double y_ridge) const;

  // The correlation of the first pair on new rows, for each x penalty (down) and y penalty
  // (across).
  Matrix held_out(const Matrix& x, const Matrix& y, const Vector& grid) const;

 private:
  Vector x_variances_;
  Vector y_variances_;
  Matrix covariance_;
};

}  // namespace loadstone
