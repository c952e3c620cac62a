// Loadings refitted on rows drawn with replacement.
#pragma once

#include <cstdint>
#include <functional>

#include "methods/correlation.h"
#include "methods/factor.h"
#include "methods/rotation.h"

namespace loadstone {

// From one draw's moments to its loadings, aligned with the fit's; empty if it cannot be fitted.
using Refit = std::function<Matrix(const Moments& moments, double rows)>;

// A row for each draw and a column for each loading; NaN for a draw that failed.
Matrix bootstrap(const Table& table, Estimator estimator, const Refit& refit, Index loadings,
                 Index draws, std::uint64_t seed);

// These refer to their arguments. `scale` is empty for unit variances.
Refit refit_components(const Matrix& rotation, const Vector& scale);
Refit refit_factors(const Matrix& unrotated, const Matrix& transform, const Vector& scale,
                    const FactorSettings& factors, const RotationSettings& rotation);
Refit refit_canonical(const Matrix& structure, Index x_columns);

}  // namespace loadstone
