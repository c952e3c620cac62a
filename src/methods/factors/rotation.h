// Rotation of loadings. Each function gives the matrix T of the rotated loadings LT.
#pragma once

#include "linalg/matrix.h"

namespace loadstone {

enum class Criterion { kNone, kOrthomax, kPromax, kOblimin, kGeomin, kTarget };

struct RotationSettings {
  Criterion criterion;
  double parameter;  // Orthomax's weight, promax's power, oblimin's gamma or geomin's delta.
  bool oblique;      // Of the search: promax searches orthogonally.
  bool normalise;    // Whether every variable gets the same weight (Kaiser 1958).
  Index starts;
  Matrix target;  // NaN where free.
};

struct Rotation {
  Matrix transform;  // Empty if the loadings are dependent. (T'T)^-1 has a unit diagonal.
  bool converged;
};

// The best of several runs: the first from the loadings turned by `first`, the rest from random
// turns. O(p k^2) a step.
Rotation rotate(const Matrix& loadings, const RotationSettings& settings, const Matrix& first);

// The orthogonal Q that brings loadings Q nearest to `goal`.
Matrix procrustes(const Matrix& loadings, const Matrix& goal);

enum class FactorOrder { kAsGiven, kBySquares, kByVariance };

// Loadings LT. Unless left as given, they are in decreasing order and their columns sum to at
// least 0.
struct RotatedLoadings {
  Matrix loadings;
  Matrix transform;
  Matrix phi;  // (T'T)^-1; empty if T is singular.
};
RotatedLoadings arrange(const Matrix& loadings, const Matrix& transform, FactorOrder rule);

}  // namespace loadstone
