// The symmetric tridiagonal eigenproblem, by divide and conquer (Cuppen 1981).
#pragma once

#include "linalg/eigen.h"

namespace loadstone {

// Every eigenpair, for a matrix whose norm is at least about 1. At most 4/3 p^3 flops, nearly all
// in products, and p^2 / 2 numbers beyond the result.
Spectrum tridiagonal_eigen(Vector diagonal, const Vector& below);

// The eigenvalues alone, in decreasing order. O(p^2). LAPACK's would make threads wait their turn,
// and hold off Ctrl-C for seconds on a large matrix.
Vector tridiagonal_values(Vector diagonal, const Vector& below);

}  // namespace loadstone
