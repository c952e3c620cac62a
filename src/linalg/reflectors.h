// Householder reflectors, each I - uu' with |u|^2 = 2 or u = 0.
#pragma once

#include "linalg/matrix.h"

namespace loadstone {

// a = Q T Q', with Q the product of the reflectors.
struct Tridiagonal {
  Vector diagonal;
  Vector below;
  Matrix reflectors;  // Column j holds its u under the diagonal, and zeros elsewhere.
};

// Turns x, whose entries are not far above 1, into the u that takes it to a multiple of the first
// axis. Returns that multiple.
double make_reflector(Eigen::Ref<Vector> x);

// The F for which the product of the reflectors in U is I + FU'.
Matrix group_factor(const MatrixView& u);

// z = Qz.
void apply_reflectors(const Matrix& reflectors, Matrix& z);

}  // namespace loadstone
