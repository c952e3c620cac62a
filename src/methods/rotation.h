// Rotation of loadings. Each function gives the matrix T of the rotated loadings LT.
#pragma once

#include "linalg/matrix.h"

namespace loadstone {

struct Rotation {
  Matrix transform;
  bool converged;
};

// The best of `starts` runs: the first from the loadings as given, the rest from random turns of
// them. `normalise` gives every variable the same weight (Kaiser 1958). O(p k^2) a sweep.
Rotation varimax(const Matrix& loadings, bool normalise, Index starts);

// Continues from varimax to promax (Hendrickson and White 1964), scaled so that (T'T)^-1 has a unit
// diagonal. The transform is empty if the loadings are dependent.
Rotation promax(const Matrix& loadings, const Rotation& varimax, double power);

// Loadings LT in the conventional order and signs: decreasing explained variance, or sums of
// squares, and column sums of at least 0.
struct RotatedLoadings {
  Matrix loadings;
  Matrix transform;
  Matrix phi;  // (T'T)^-1; empty if T is singular.
};
RotatedLoadings arrange(const Matrix& loadings, const Matrix& transform, bool by_squares);

}  // namespace loadstone
