// Triangular factors and what follows from them. At p = 2,000 on two AVX2 cores, cholesky() is
// twice as fast as Eigen's LLT, and invert_upper() 8 times as fast as its solve.
#pragma once

#include <optional>
#include <vector>

#include "linalg/matrix.h"

namespace loadstone {

// The upper triangle U with U'U = a, if `a` is positive definite.
std::optional<Matrix> cholesky(const Matrix& a);

Matrix invert_upper(const Matrix& upper);

// a^-1, if `a` is positive definite.
std::optional<Matrix> invert_definite(const Matrix& a);

// Makes the columns orthonormal, in order, with an error of eps * cond^2 (after scaling each to
// length 1). Returns false if they are dependent.
bool orthonormalise(Matrix& columns);

// a[, kept] times `inverse` is orthonormal, where a column is kept unless the kept ones before it
// already span it.
struct Whitening {
  Matrix inverse;  // Upper triangular.
  std::vector<Index> kept;
  Matrix null_vectors;  // Each column b is one dependency a b = 0, with 1 for the dropped column.

  // From a row for each kept column to one for every column, times its multiplier.
  Matrix weights(const Vector& multiplier, const Matrix& of_kept) const;
};

struct OrderedQr : Whitening {
  Matrix q;  // That orthonormal matrix.
};

// The columns have length 1 or 0, and noise[j] is the error that column j may carry.
OrderedQr ordered_qr(const MatrixView& a, const Vector& noise);

// That error for standardised data: a column far from 0 keeps fewer digits of its variation.
inline Vector rounding_noise(const Vector& center, const Vector& inverse_sd) {
  return 1e-11 + 1e-15 * center.cwiseAbs().cwiseProduct(inverse_sd).array();
}

// The sign that makes a column's largest entry positive; the first entry wins a near tie.
double sign_of_largest(const Eigen::Ref<const Vector>& column);

}  // namespace loadstone
