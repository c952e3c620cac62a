// Principal components of Z = (X - 1 center') / scale.
#pragma once

#include "linalg/eigen.h"
#include "linalg/moments.h"
#include "linalg/passes.h"

namespace loadstone {

// Tall data is decomposed through Z'Z and wide data, for which `moments` has no correlations,
// through ZZ'. The table must outlive the object.
class Pca {
 public:
  Pca(const Table& table, const Moments& moments, const Vector& scale, Index wanted);

  // All min(n, p) standard deviations.
  Vector sdev() const;

  // Writes the leading rotation.cols() components, at most `wanted`, signed, and their scores
  // unless scores.data is null. `row_squares`, unless null, gets the sum of squares of each row of
  // Z.
  void components(MatrixSlot rotation, Output scores, double* row_squares) const;

 private:
  void wide_components(MatrixSlot rotation, Output scores, double* row_squares) const;

  const Table& table_;
  bool wide_;
  double unit_;      // The largest sd in Z. Work is done on Z / unit_, which cannot overflow.
  Scaling scaling_;  // Gives Z / unit_.
  Spectrum singular_;
  Vector row_squares_;  // Of wide data, times the weights.
};

// The components of variables with these correlations and standard deviations, from no rows.
struct MomentComponents {
  Vector sdev;
  Matrix rotation;        // The leading `wanted` columns, signed.
  Vector unit_variances;  // Eigenvalues in units of the largest variance; negative if indefinite.

  Matrix loadings() const { return rotation * sdev.head(rotation.cols()).asDiagonal(); }
};
MomentComponents moment_components(const Matrix& correlation, const Vector& sd, Index wanted);

}  // namespace loadstone
