// Categorical columns, read as the host's codes. No matrix of indicators is ever made.
#pragma once

#include <vector>

#include "linalg/moments.h"

namespace loadstone {

// The levels of all the columns are numbered together. After its own, each column has one more for
// a missing value.
struct Categories {
  struct Column {
    const int* codes;  // From 1 to `levels`; anything else is missing.
    int levels;
  };
  std::vector<Column> columns;

  Index cols() const { return static_cast<Index>(columns.size()); }
  Index levels() const;
};

// The moments of the table's columns and then of an indicator for each level, on the table's rows.
// For q categorical columns it costs O(n (p + q)^2), whatever the number of levels.
Moments mixed_moments(const Table& table, const Categories& categories);

// Adds to each row of `scores`, and of `row_squares`, the rows of `by_level` for its levels. The
// last column of `by_level` is for `row_squares`.
void add_by_level(const Table& table, const Categories& categories, const MatrixView& by_level,
                  Output scores, double* row_squares);

}  // namespace loadstone
