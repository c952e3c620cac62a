// Regression on a few components of the predictors.
#pragma once

#include "linalg/matrix.h"

namespace loadstone {

enum class RegressionAxes { kPrincipal, kPartialLeastSquares };

// The scores are T = X projection, and X and Y are fitted by T loadings' and T responses'.
struct Regression {
  Matrix projection;
  Matrix loadings;
  Matrix responses;
  Vector squares;  // Of each score.
};

// At most `most` components, and fewer if the predictors run out. `x` and `y` are the centred rows,
// or any others with the same cross-products. Partial least squares is by NIPALS (Wold 1975).
Regression regress_on_components(Matrix x, Matrix y, Index most, RegressionAxes kind);

}  // namespace loadstone
