// The symmetric eigenproblem.
#pragma once

#include <functional>

#include "linalg/matrix.h"

namespace loadstone {

struct Spectrum {
  Vector values;   // Decreasing.
  Matrix vectors;  // Orthonormal columns.
};

// Given the eigenvalues, how many of the last vectors are needed.
using Trailing = std::function<Index(const Vector& values)>;

// Every eigenvalue, to an absolute error of about eps * |a|, and every vector or at least the
// leading and then the trailing ones asked for. O(p^3).
Spectrum symmetric_eigen(const Matrix& a, Index leading, const Trailing& trailing = {});
inline Spectrum symmetric_eigen(const Matrix& a) { return symmetric_eigen(a, a.rows()); }
Vector symmetric_eigenvalues(const Matrix& a);

// Improves `guess`, a few more columns than `wanted`, into the leading eigenpairs of a positive
// definite `a`, applying it once a step. Returns false when the gap below them is too narrow for
// that to beat symmetric_eigen().
using Operator = std::function<Matrix(const Matrix& basis)>;
bool refine_leading(const Operator& a, Index wanted, Spectrum& guess);

}  // namespace loadstone
