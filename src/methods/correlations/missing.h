// Filling in missing values from a model.
#pragma once

#include "linalg/moments.h"
#include "methods/factors/factor.h"

namespace loadstone {

// Regularised iterative PCA (Josse and Husson 2012): replaces each NaN, again and again, by its
// value under `components` components whose variances are shrunk by the noise variance. Returns
// whether that settled. Every column must have two different values.
bool impute_by_components(MatrixSlot values, const double* weights, Index components, bool scale);

// The factors that make the observed values most likely, from `fit` to the `saturated` EM moments.
// The objective is the likelihood ratio against those, over the number of rows.
FactorFit full_information_factors(const Table& table, Moments saturated, FactorFit fit,
                                   FactorSettings settings);

}  // namespace loadstone
