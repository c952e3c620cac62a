// Values of normal variables that were seen only in part.
#pragma once

#include "linalg/matrix.h"

namespace loadstone {

// Each cell of a row lies between `low` and `high`: equal for a measurement, two cuts for a rating,
// and infinite for a gap. Writes to `means` what each is expected to be, given the others' expected
// values, for variables with mean 0 and this precision. That is exact for gaps among measurements,
// and the mean-field approximation among ratings. O(p^2) a row and sweep.
void expected_values(const MatrixView& low, const MatrixView& high, const Matrix& precision,
                     MatrixSlot means);

}  // namespace loadstone
