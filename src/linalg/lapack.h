// The routines taken from the LAPACK that R is linked to. Threads take turns in them, and they
// can't be interrupted, so they are for short jobs.
#pragma once

#include "linalg/matrix.h"

namespace loadstone {

// The eigenvectors of the `count` largest eigenvalues, by inverse iteration. They must stand
// apart from each other and from the next.
Matrix leading_tridiagonal_vectors(Vector diagonal, Vector below, Index count);

// Every eigenpair of a small problem. The values replace `diagonal`.
void tridiagonal_qr(Eigen::Ref<Vector> diagonal, Vector below, MatrixSlot vectors);

// Eigenvalue i of diag(poles) + rho zz', for increasing poles, |z| = 1 and rho > 0: the pole
// nearest to it, and the way from there.
std::pair<double, double> secular_root(const Vector& poles, const Vector& z, double rho, Index i);

// a = left diag(values) right', with `left` and `right` square.
struct FullSvd {
  Matrix left;
  Vector values;
  Matrix right;
};
FullSvd small_svd(Matrix a);

}  // namespace loadstone
