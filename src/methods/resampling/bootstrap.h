// Loadings refitted on rows with random weights: the Bayesian bootstrap (Rubin 1981). No draw lacks
// a row, so none is singular for want of them.
#pragma once

#include <cstdint>
#include <functional>

#include "methods/correlations/correlation.h"
#include "methods/factors/factor.h"
#include "methods/factors/rotation.h"

namespace loadstone {

// From one draw's moments to its loadings, aligned with the fit's, and then any factor or canonical
// correlations; empty if it cannot be fitted.
using Refit = std::function<Matrix(const Moments& moments, double rows)>;

// A row for each draw and a column for each of those values; NaN for a draw that failed. `counts`
// holds each row's number of observations.
Matrix bootstrap(const Table& table, Estimator estimator, const Vector& counts, const Refit& refit,
                 Index loadings, Index draws, std::uint64_t seed);

// These refer to their arguments. `scale` is empty for unit variances.
Refit refit_components(const Matrix& rotation, const Vector& scale);
Refit refit_factors(const Matrix& unrotated, const Matrix& transform, const Vector& scale,
                    const FactorSettings& factors, const RotationSettings& rotation);
Refit refit_canonical(const Matrix& structure, Index x_columns);

}  // namespace loadstone
