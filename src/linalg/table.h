// The user's numbers, read where the host keeps them.
#pragma once

#include <vector>

#include "linalg/matrix.h"

namespace loadstone {

inline double weight_of(const double* weights, Index row) {
  return weights == nullptr ? 1 : weights[row];
}

struct Table {
  struct Column {  // Exactly one is set.
    const double* real;
    const int* whole;
  };

  std::vector<Column> columns;
  Index rows = 0;
  const int* chosen_rows = nullptr;  // Counted from 1; null when every row is used.
  const double* weights = nullptr;   // Positive, one for each row used; null when all are 1.

  Index cols() const { return static_cast<Index>(columns.size()); }

  // The number of rows, each counted by its weight.
  double count() const {
    return weights == nullptr ? static_cast<double>(rows) : Vector::Map(weights, rows).sum();
  }
  Vector weight_roots() const { return Vector::Map(weights, rows).cwiseSqrt(); }

  // NaN where the value is missing.
  double at(Index row, Index col) const;

  // out = (x - shift) * multiplier, for `count` rows of one column. It fetches ahead down the
  // column or, if `across`, in the same rows of a later one.
  void read(Index col, Index first, Index count, double* out, double shift = 0,
            double multiplier = 1, bool across = false) const;
};

// A table over a matrix, which must outlive it.
Table table_of(const Matrix& matrix, const double* weights = nullptr);

// Positions of the rows that have a missing value.
std::vector<Index> incomplete_rows(const Table& table);

}  // namespace loadstone
