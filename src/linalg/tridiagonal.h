// The symmetric tridiagonal eigenproblem, by divide and conquer (Cuppen 1981).
#pragma once

#include "linalg/eigen.h"

namespace loadstone {

// Every eigenpair, for a matrix whose norm is at least about 1. At most 4/3 p^3 flops, nearly all
// in products, and p^2 / 2 numbers beyond the result.
// At p = 2,000 on two AVX2 cores: 9 times as fast as dstedc on R's own BLAS, and 1.3 on OpenBLAS.
Spectrum tridiagonal_eigen(Vector diagonal, const Vector& below);

// The eigenvalues alone, in decreasing order. O(p^2). It is only as fast as dsterf, but threads
// need not take turns in it, and it hears Ctrl-C.
Vector tridiagonal_values(Vector diagonal, const Vector& below);

}  // namespace loadstone
