// The passes over data that every method is built on. A matrix Z is never held whole: blocks
// of its rows are made in cache, used and dropped.
#pragma once

#include <functional>

#include "linalg/matrix.h"
#include "linalg/table.h"
#include "support/memory.h"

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
RowSource columns_of(const Table& table, const Scaling& scaling);  // Z', its rows weighted.
RowSource rows_of(Input matrix);
inline RowSource rows_of(const Matrix& matrix) { return rows_of(input(matrix)); }

// Each row times the root of its weight; `weights` may be null.
RowSource weighted(const RowSource& z, const double* weights);

// Each row less its group's row of `means`. Groups count from 0.
RowSource within_groups(const RowSource& z, const int* groups, const Matrix& means);

// Threads that take blocks of rows in turn. The blocks do not depend on the number of threads.
class Pass {
 public:
  // After its own columns, a block has room for `spare_columns` more.
  Pass(const RowSource& z, Index block_rows, Index flops_per_cell, Index spare_columns = 0);

  int team() const { return team_; }

  // `merge`, if given, follows each run of blocks that a worker took, in the order of the rows.
  using Body = std::function<void(Index first_row, Output block, int worker)>;
  using Merge = std::function<void(int worker)>;
  void run(const Body& body, const Merge& merge = {}) const { run_on(team_, body, merge); }

  // The total of what `add` puts into a matrix of this size from each block.
  using Add = std::function<void(Index first_row, Output block, Matrix& sum)>;
  Matrix sum(Index rows, Index cols, const Add& add) const;

 private:
  void run_on(int team, const Body& body, const Merge& merge) const;

  const RowSource& z_;
  Index block_rows_;
  Index task_rows_;
  Index stride_;
  Index block_size_;
  int team_;
};

// Rows for a block that is multiplied: whole tiles of the kernel, and fewer where rows are long.
inline Index product_rows(Index cols) {
  return cols > 3000 ? 48 : std::clamp<Index>(1000 / cols, 1, 4) * 96;
}

// The listed rows, which must be in order.
Matrix gather_rows(const RowSource& z, const std::vector<Index>& rows);

struct GroupMeans {
  Matrix means;  // A row for each group; 0 for an empty one.
  Vector sizes;  // Sums of weights.
};
GroupMeans group_means(const RowSource& z, const int* groups, Index count, const double* weights);

// Z'Z, or (ZW)'(ZW). Costs n p^2 flops.
Matrix gram(const RowSource& z);
Matrix gram(const RowSource& z, const Matrix& weights);

// Each group's Z'Z, side by side, for about the cost of gram().
Matrix group_grams(const RowSource& z, const int* groups, Index count);

// scores = ZW and, unless null, row_squares = the sum of squares of each row of Z.
void project(const RowSource& z, const MatrixView& weights, Output scores,
             double* row_squares = nullptr);

}  // namespace loadstone
