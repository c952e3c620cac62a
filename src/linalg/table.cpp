#include "linalg/table.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "kernels/kernels.h"
#include "support/parallel.h"

namespace loadstone {

namespace {

double as_real(int value) {
  return value == std::numeric_limits<int>::min() ? std::numeric_limits<double>::quiet_NaN()
                                                  : value;
}

}  // namespace

double Table::at(Index row, Index col) const {
  const Index i = chosen_rows == nullptr ? row : chosen_rows[row] - 1;
  const Column& column = columns[col];
  return column.real != nullptr ? column.real[i] : as_real(column.whole[i]);
}

void Table::read(Index col, Index first, Index count, double* out, double shift, double multiplier,
                 bool across) const {
  const Column& column = columns[col];
  if (chosen_rows != nullptr) {
    const int* chosen = chosen_rows + first;
    if (column.real != nullptr) {
      for (Index i = 0; i < count; ++i) out[i] = (column.real[chosen[i] - 1] - shift) * multiplier;
    } else {
      for (Index i = 0; i < count; ++i)
        out[i] = (as_real(column.whole[chosen[i] - 1]) - shift) * multiplier;
    }
  } else if (column.real != nullptr) {
    constexpr Index kAhead = 12;
    const double* later = across ? columns[std::min(col + kAhead, cols() - 1)].real : nullptr;
    kernels().standardise_real(column.real + first, count, shift, multiplier, out,
                               later != nullptr ? later + first : column.real + first + count);
  } else {
    kernels().standardise_whole(column.whole + first, count, shift, multiplier, out);
  }
}

Table table_of(const Matrix& matrix, const double* weights) {
  Table table{{}, matrix.rows(), nullptr, weights};
  for (Index j = 0; j < matrix.cols(); ++j)
    table.columns.push_back({matrix.data() + j * matrix.rows(), nullptr});
  return table;
}

std::vector<Index> incomplete_rows(const Table& table) {
  constexpr Index kRows = 1024;
  const Index tasks = pieces(table.rows, kRows);
  std::vector<std::vector<Index>> found(tasks);
  const double flops = 40.0 * static_cast<double>(table.rows * table.cols());
  parallel_for(tasks, team_size(tasks, flops), [&](Index task, int) {
    const Index first = task * kRows;
    const Index count = std::min(kRows, table.rows - first);
    // A sum of squares is NaN only where a value is: infinities cannot cancel in it.
    std::array<double, 2 * kRows> pair{};
    for (Index j = 0; j < table.cols(); ++j) {
      table.read(j, first, count, pair.data() + kRows);
      kernels().row_squares({pair.data(), count, 2, kRows}, pair.data());
    }
    for (Index i = 0; i < count; ++i) {
      if (std::isnan(pair[i])) found[task].push_back(first + i);
    }
  });
  std::vector<Index> rows;
  for (const auto& part : found) rows.insert(rows.end(), part.begin(), part.end());
  return rows;
}

}  // namespace loadstone
