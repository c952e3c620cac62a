// The two passes over data that every method is built on. A matrix Z is never held whole: blocks
// of its rows are made in cache, used and dropped.
#pragma once

#include <functional>

#include "linalg/matrix.h"
#include "linalg/table.h"

namespace loadstone {

struct RowSource {
  Index rows;
  Index cols;
  std::function<void(Index first_row, Output block)> fill;  // Called from any thread.
};

// Z = (X - 1 center') diag(multiplier).
struct Scaling {
  Vector center;
  Vector multiplier;
};

// These refer to their arguments, which must outlive them.
RowSource rows_of(const Table& table, const Scaling& scaling);
RowSource columns_of(const Table& table, const Scaling& scaling);  // Z'.
RowSource rows_of(const Matrix& matrix);

// Z'Z, or (ZW)'(ZW). Costs n p^2 flops, and a block and a p x p matrix per thread.
Matrix gram(const RowSource& z);
Matrix gram(const RowSource& z, const Matrix& weights);

// scores = ZW and, unless null, row_squares = the sum of squares of each row of Z.
void project(const RowSource& z, const MatrixView& weights, Output scores,
             double* row_squares = nullptr);

}  // namespace loadstone
