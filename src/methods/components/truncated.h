// The leading principal components alone, without a copy of the data or a p x p matrix.
#pragma once

#include "linalg/sparse.h"

namespace loadstone {

struct Components {
  MatrixSlot rotation;  // Its width is the number wanted.
  Output scores;        // Not computed if its data is null.
  double* row_squares;
};

struct Truncation {
  Vector sdev;
  double residual;
  bool converged;
};

// Of Z = (X - 1 center') / scale.
Truncation truncated_pca(const Table& table, const Moments& moments, const Vector& scale,
                         Components out);
Truncation truncated_pca(const SparseTable& table, const Moments& moments, const Vector& scale,
                         Components out);

}  // namespace loadstone
