// Filling in missing values from a model.
#pragma once

#include "linalg/matrix.h"

namespace loadstone {

// Regularised iterative PCA (Josse and Husson 2012): replaces each NaN, again and again, by its
// value under `components` components whose variances are shrunk by the noise variance. Returns
// whether that settled. Every column must have two different values.
bool impute_by_components(MatrixSlot values, const double* weights, Index components, bool scale);

}  // namespace loadstone
