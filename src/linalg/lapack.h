// The routines taken from the LAPACK that R is linked to.
#pragma once

#include "linalg/matrix.h"

namespace loadstone {

// Eigenvalues in increasing order. O(p^2).
Vector tridiagonal_values(Vector diagonal, Vector below);

// Writes vectors.cols() eigenvectors from position `first`, and returns their values.
Vector tridiagonal_vectors(Vector diagonal, Vector below, Index first, MatrixSlot vectors);

// a = left diag(values) right', with `left` and `right` square.
struct FullSvd {
  Matrix left;
  Vector values;
  Matrix right;
};
FullSvd full_svd(Matrix a);

}  // namespace loadstone
