// The criteria that rotation minimises, as functions of the rotated loadings.
#pragma once

#include "methods/factors/rotation.h"

namespace loadstone {

// Returns the value, and writes the derivative by each loading to `gradient`.
double criterion(const RotationSettings& settings, const Matrix& loadings, Matrix& gradient);

}  // namespace loadstone
