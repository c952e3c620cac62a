// Means and co-moments, in a form that neither overflows nor underflows for any unit.
#pragma once

#include "linalg/passes.h"

namespace loadstone {

struct Moments {
  Vector center;
  Vector sd;           // sqrt(sum((x - center)^2) / (n - 1)); not finite if a value is not.
  Matrix correlation;  // Cosines of the centred columns; 0 in the row of a constant column.
};

// `center` holds the value to measure each column about, or NaN for its mean.
// One pass as a rule; two when a sample of the rows misjudges a column's mean or size.
Moments moments(const Table& table, const Vector& center);

// The same without `correlation`, in O(np).
Moments column_moments(const Table& table, const Vector& center);

// A shift and a unit for each column, from a few rows spread over the table.
Scaling guess_scaling(const Table& table, const Vector& center);

// A power of two, so that scaling by it is exact, which brings `size` near 1.
double normaliser(double size);

// Splits cross-products into the columns' lengths and their cosines.
Vector to_cosines(Matrix& gram);

// `shift`, but 0 for a column with values so much smaller that it would round their digits away, as
// the mean does when a few rows hold 1e20.
Vector harmless_shift(const Table& table, Vector shift);

}  // namespace loadstone
