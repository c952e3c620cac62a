// The rows that lie closest together, and how far each row lies from them.
#pragma once

#include <vector>

#include "linalg/moments.h"

namespace loadstone {

struct Concentration {
  std::vector<int> rows;  // Of the table, counted from 1, in order.
  Vector rounding;        // The standard deviation that rounding gives each column; 0 if untied.
};

// The minimum covariance determinant: `size` rows, by concentration steps from the deterministic
// starts of Hubert, Rousseeuw and Verdonck (2012). The starts compete on a sample, and the best
// goes on to all the rows at O(np^2) a step. Each variance has `rounding` added, so that ties in
// coarse columns can't make the determinant 0. Weights play no part.
Concentration minimum_determinant(const Table& table, Index size);

// The same from one start and without `rounding`, so that the rows close in on any exact relation
// that `size` of them keep.
std::vector<int> tightest_rows(const Table& table, Index size);

// Each row's greatest distance from the median, in MADs, along lines through pairs of rows (Stahel
// 1981; Donoho 1982). O(np) for each line.
Vector outlyingness(const RowSource& z);

// The inverse of a covariance matrix, as rest I + vectors diag(values) vectors'.
struct InverseShape {
  Matrix vectors;
  Vector values;
  double rest;
};

// Squared Mahalanobis distances from 0, for rest = 0. One that overflows is infinite.
Vector squared_distances(const RowSource& z, const InverseShape& precision);

// For each row, the cell that lies most standard errors from its regression on the other cells.
struct Blame {
  std::vector<int> columns;  // -1 for a row that is not finite.
  Vector residuals;
};
Blame blame_cells(const RowSource& z, const InverseShape& precision);

}  // namespace loadstone
