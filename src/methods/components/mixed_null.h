// Parallel analysis for tables with categories.
#pragma once

#include <vector>

#include "linalg/matrix.h"

namespace loadstone {

// The first eigenvalue of the mixed analysis of `numbers` normal columns and of categorical ones
// with these shares of their levels, all independent, for each draw. There is a row for each of
// `weights`, which add up to their number. Departures from 1 are multiplied by `shrink`, which is
// the root of those rows over the data's.
Vector mixed_null_eigenvalues(Index numbers, const std::vector<Vector>& shares,
                              const Vector& weights, double shrink, Index first, Index draws);

}  // namespace loadstone
