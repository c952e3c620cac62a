// The leading eigenpairs of a positive semidefinite operator, by a restarted block Krylov method.
// For 10 components of a 20,000 x 5,000 table it is over 3 times as fast as Spectra.
#pragma once

#include "linalg/eigen.h"

namespace loadstone {

struct LeadingPairs {
  Spectrum spectrum;
  double residual;  // The largest |Av - tv| / t, computed from the vectors returned.
  bool converged;
};

// `a` is applied to blocks whose width is a multiple of 8. A block costs about as much as one
// vector when the operator is bound by memory, and finds repeated eigenvalues. `rough`, if given,
// is a cheap likeness of `a` that only shortens the way.
LeadingPairs leading_pairs(const Operator& a, Index size, Index wanted, const Operator& rough = {});

}  // namespace loadstone
