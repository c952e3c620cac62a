// The rules for the number of components that need more than the eigenvalues.
#pragma once

#include <cstdint>

#include "linalg/eigen.h"

namespace loadstone {

// Eigenvalues of the correlation matrix of n independent normal rows of p variables: a column for
// each draw. With `reduced`, squared multiple correlations replace the diagonal, which needs n > p.
// The cost does not depend on n.
Matrix null_eigenvalues(Index n, Index p, Index first, Index draws, bool reduced);

// The eigenvalues with squared multiple correlations on the diagonal; empty if there are none.
Vector reduced_eigenvalues(const Matrix& correlation);

// The mean squared partial correlation after 0, 1, ... components are removed (Velicer 1976). Ends
// early when some variable has no variance left.
Vector average_partials(const Matrix& correlation, const Spectrum& spectrum);

}  // namespace loadstone
