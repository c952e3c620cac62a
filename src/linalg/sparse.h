// A sparse matrix by compressed columns, centred and scaled only inside its products.
#pragma once

#include <vector>

#include "linalg/moments.h"

namespace loadstone {

struct SparseTable {
  Index rows;
  Index cols;
  const int* starts;     // Of each column, and the end.
  const int* positions;  // Rows, increasing within a column.
  const double* values;
};

// As column_moments().
Moments sparse_moments(const SparseTable& x, const Vector& center);

// Z = (X - 1 center') diag(multiplier). Its arguments must outlive it.
class SparseRows {
 public:
  SparseRows(const SparseTable& x, const Scaling& scaling);

  // Z'Z basis, for a width that is a multiple of 8.
  Matrix gram_times(const Matrix& basis) const;

  // As project().
  void project(const MatrixView& weights, Output scores, double* row_squares) const;

 private:
  // A band's rows of ZW, transposed, stay in cache while the entries are scattered and gathered.
  struct Prepared {
    Matrix weights;  // Scaled, transposed and padded.
    Vector shift;
  };
  Prepared prepare(const MatrixView& weights) const;
  Index height(Index band) const { return std::min(band_rows_, x_.rows - band * band_rows_); }
  SparseBand band_of(Index band) const;
  Output band_times(Index band, const Prepared& prepared, double* space) const;

  const SparseTable& x_;
  const Scaling& scaling_;
  Index band_rows_;
  Index bands_;
  std::vector<int> cuts_;  // Where each band starts in each column, band after band.
};

}  // namespace loadstone
