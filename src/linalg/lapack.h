// The routines taken from the LAPACK that R is linked to.
#pragma once

#include "linalg/matrix.h"

namespace loadstone {

// Increasing eigenvalues and, unless null, eigenvectors. Overwrites its two inputs. O(p^2).
void tridiagonal_eigen(Vector& diagonal, Vector& below, Vector& values, Matrix* vectors);

// a = left diag(values) right', with `left` and `right` square.
struct FullSvd {
  Matrix left;
  Vector values;
  Matrix right;
};
FullSvd full_svd(Matrix a);

}  // namespace loadstone
