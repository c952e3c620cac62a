#include "linalg/categories.h"

#include <cmath>

#include "support/parallel.h"

namespace loadstone {
namespace {

constexpr Index kCellsPerChunk = Index{1} << 18U;  // Every thread reads a chunk, from cache.
constexpr double kFlopsPerCount = 30;

// The level of each cell of `count` rows, row after row.
void read_levels(const Table& table, const Categories& categories, Index first, Index count,
                 int* out) {
  const Index q = categories.cols();
  int before = 0;
  for (const Categories::Column& column : categories.columns) {
    const auto levels = static_cast<unsigned>(column.levels);
    for (Index i = 0; i < count; ++i) {
      const Index row = table.chosen_rows == nullptr ? first + i : table.chosen_rows[first + i] - 1;
      const unsigned level = static_cast<unsigned>(column.codes[row]) - 1;
      out[i * q] = before + static_cast<int>(std::min(level, levels));
    }
    before += column.levels + 1;
    ++out;
  }
}

// Adds to the column of each level its rows' numbers `z`, and their weights beside its own and
// earlier variables' levels. A variable's columns have one writer, so any team gives the same bits.
void add_level_sums(const Table& table, const Categories& categories, const RowSource& z,
                    MatrixSlot sums) {
  const Index p = table.cols();
  const Index q = categories.cols();
  const Index height = std::min(table.rows, pieces(kCellsPerChunk, 2 * p + q));
  std::vector<int> levels(height * q);
  Matrix block(height, p);
  Matrix numbers(p, height);
  for (Index first = 0; first < table.rows; first += height) {
    const Index rows = std::min(height, table.rows - first);
    read_levels(table, categories, first, rows, levels.data());
    if (p > 0) z.fill(first, output(block.topRows(rows)));
    numbers = block.transpose();
    const double flops = kFlopsPerCount * static_cast<double>(rows * q * (p + q));
    parallel_for(q, team_size(q, flops), [&](Index task, int) {
      const Index variable = q - 1 - task;  // The longest first.
      for (Index i = 0; i < rows; ++i) {
        const int* row = &levels[i * q];
        const double weight = weight_of(table.weights, first + i);
        double* sum = &sums(0, row[variable]);
        if (p > 0) Vector::Map(sum, p) += weight * numbers.col(i);
        for (Index other = 0; other <= variable; ++other) sum[p + row[other]] += weight;
      }
    });
  }
}

}  // namespace

Index Categories::levels() const {
  Index total = 0;
  for (const Column& column : columns) total += column.levels + 1;
  return total;
}

Moments mixed_moments(const Table& table, const Categories& categories) {
  const Index p = table.cols();
  const Index levels = categories.levels();
  const double n = table.count();
  Moments numbers = p == 0 ? Moments() : moments(table, Vector::Constant(p, NAN));
  if (!numbers.sd.allFinite()) return numbers;
  const Scaling scaling{numbers.center,
                        (numbers.sd.array() > 0).select(numbers.sd.cwiseInverse(), 0)};

  Moments all{Vector(p + levels), Vector(p + levels), fresh_matrix(p + levels, p + levels)};
  Matrix& cross = all.correlation;
  cross.setZero();
  add_level_sums(table, categories, rows_of(table, scaling), cross.rightCols(levels));
  const Vector sizes = cross.diagonal().tail(levels);
  // A variable's sizes add up to n only to rounding error, and a lone level must have no variance.
  Vector shares(levels);
  Index first = 0;
  for (const Categories::Column& column : categories.columns) {
    const auto own = sizes.segment(first, column.levels + 1);
    shares.segment(first, own.size()) = own / own.sum();
    first += own.size();
  }
  // The numbers' sums, which are 0 but for the rounding of their means.
  const Vector drift = cross.block(0, p, p, categories.columns[0].levels + 1).rowwise().sum();
  for (Index j = 0; j < levels; ++j) {
    cross.col(p + j).head(p) -= shares[j] * drift;
    cross.col(p + j).segment(p, j + 1) -= shares[j] * sizes.head(j + 1);
  }
  cross.topLeftCorner(p, p) = (n - 1) * numbers.correlation;
  cross.triangularView<Eigen::StrictlyLower>() = cross.transpose();
  all.sd = to_cosines(cross) / std::sqrt(n - 1);
  all.sd.head(p) = numbers.sd;
  all.center.head(p) = numbers.center;
  all.center.tail(levels) = shares;
  return all;
}

void add_by_level(const Table& table, const Categories& categories, const MatrixView& by_level,
                  Output scores, double* row_squares) {
  constexpr Index kRows = 1024;
  const Index q = categories.cols();
  const Index height = pieces(by_level.cols(), 8) * 8;
  Matrix values = Matrix::Zero(height, by_level.rows());
  values.topRows(by_level.cols()) = by_level.transpose();
  // Each row is a column of a sparse matrix, with a 1 for each of its levels.
  const Index block_rows = std::min(kRows, pieces(kCellsPerChunk, q + height));
  const Vector ones = Vector::Ones(block_rows * q);
  std::vector<int> starts(block_rows + 1);
  for (Index i = 0; i <= block_rows; ++i) starts[i] = static_cast<int>(i * q);
  const Index tasks = pieces(table.rows, block_rows);
  const double flops = 10.0 * static_cast<double>(table.rows * (q + 4) * height);
  parallel_for(tasks, team_size(tasks, flops, kCellsPerChunk), [&](Index task, int) {
    const Index first = task * block_rows;
    const Index rows = std::min(block_rows, table.rows - first);
    const Buffer<int> levels(rows * q);
    read_levels(table, categories, first, rows, levels.data());
    Matrix sums(height, rows);
    kernels().sparse_gather({starts.data(), &starts[1], levels.data(), ones.data(), rows, 0},
                            input(values), output(sums));
    view(scores).middleRows(first, rows) += sums.topRows(scores.cols).transpose();
    Vector::Map(row_squares + first, rows) += sums.row(scores.cols);
  });
}

}  // namespace loadstone
