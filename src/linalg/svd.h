// The singular value decomposition of a matrix that is only streamed.
#pragma once

#include <limits>

#include "linalg/dense.h"
#include "linalg/eigen.h"
#include "linalg/lapack.h"
#include "linalg/passes.h"

namespace loadstone {

// Singular values and right singular vectors of Z, given cross = Z'Z. Each value is right to 1e-8
// of itself or 1e-13 of the largest. Z is read, once, only if it is ill-conditioned.
// Of the vectors, only the first `wanted` are sure to be there.
Spectrum right_singular(const RowSource& z, const Matrix& cross,
                        Index wanted = std::numeric_limits<int>::max());

// The first left.cols left singular vectors, orthonormal even where the singular value is 0, or
// under `noise` times the largest.
void left_singular(const RowSource& z, const Spectrum& right, MatrixSlot left,
                   double noise = 1e-13);

// Of a matrix in memory, and as accurate as right_singular(). Unless `square`, the longer side may
// have only as many vectors as there are values.
FullSvd full_svd(const Matrix& a, bool square = true);

// What ordered_qr() would find for Z, from Cholesky's factor of `cosines` = Z'Z, if that is as
// good: the condition number is small, and no column is dependent.
std::optional<Whitening> quick_whitening(const Matrix& cosines, const Vector& noise);

// A square R with R'R = Z'Z, as accurate as right_singular().
Matrix data_root(const RowSource& z, const Matrix& cross);

// The error in a unit-length column of square_root(), when the data is not there to refine it.
constexpr double kRootNoise = 1e-6;

// A square R with R'R = cross, entry (i, j) being accurate relative to columns i and j.
Matrix square_root(Matrix cross);

}  // namespace loadstone
