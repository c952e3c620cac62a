#include "linalg/passes.h"

#include <cmath>
#include <numeric>

#include "support/parallel.h"

namespace loadstone {
namespace {

constexpr Index kGramRows = 512;
constexpr Index kProjectRows = 384;
constexpr Index kWide = 256;  // A wider block, fetched ahead, would leave the cache too soon.
constexpr Index kSlowBlock =
    100'000;                          // Numbers in a block that takes long enough for a checkpoint.
constexpr double kFlopsPerRead = 40;  // What fetching a cell from memory is worth.

// Past this many columns, threads share one sum and one block in place of each holding its own.
constexpr Index kMostPrivateColumns = 512;

// An odd number of cache lines, which spreads the columns over the cache's sets.
Index block_stride(Index rows) { return (pieces(rows, 8) | 1) * 8; }

// A strip at a time, so that the rows being read stay in cache.
void mirror_lower(MatrixSlot a) {
  constexpr Index kStrip = 32;
  for (Index first = 0; first < a.cols(); first += kStrip) {
    const Index count = std::min(kStrip, a.cols() - first);
    const Index rest = a.cols() - first - count;
    auto corner = a.block(first, first, count, count);
    corner.triangularView<Eigen::StrictlyUpper>() = corner.transpose();
    a.block(first, first + count, count, rest) =
        a.block(first + count, first, rest, count).transpose();
  }
}

// The block itself or, in its spare columns, its product with `weights`.
Output turned(Output block, const Matrix* weights) {
  if (weights == nullptr) return block;
  const Output image = block.columns(block.cols, weights->cols());
  kernels().multiply(block, input(*weights), image, false);
  return image;
}

// Threads fill strips of a block, and then each adds to its own tiles of the lower triangle.
Matrix shared_gram(const RowSource& z, const Matrix* weights, Index k) {
  constexpr Index kStrip = 192;
  constexpr Index kTile = 240;
  const Index spare = weights == nullptr ? 0 : k;
  const Index height = std::clamp<Index>(4000 / (z.cols + spare), 1, 4) * kGramRows;
  const Index stride = block_stride(std::min(z.rows, height));
  const Buffer<double> space(stride * (z.cols + spare));
  std::vector<std::pair<Index, Index>> tiles;
  for (Index i = 0; i < k; i += kTile) {
    for (Index j = 0; j <= i; j += kTile) tiles.emplace_back(i, j);
  }
  const auto count = static_cast<Index>(tiles.size());
  Matrix sum = zero_matrix(k, k);
  for (Index first = 0; first < z.rows; first += height) {
    const Index rows = std::min(height, z.rows - first);
    const Index strips = pieces(rows, kStrip);
    const double reading =
        static_cast<double>(rows * z.cols) * (kFlopsPerRead + 2.0 * static_cast<double>(spare));
    parallel_for(strips, team_size(strips, reading), [&](Index strip, int) {
      const Index from = strip * kStrip;
      const Output part{space.data() + from, std::min(kStrip, rows - from), z.cols, stride};
      z.fill(first + from, part);
      turned(part, weights);
    });
    const Output block{space.data() + (spare == 0 ? 0 : z.cols * stride), rows, k, stride};
    parallel_for(count, team_size(count, static_cast<double>(rows * k * k)), [&](Index tile, int) {
      const auto [i, j] = tiles[tile];
      const Output left = block.columns(i, std::min(kTile, k - i));
      const Output right = block.columns(j, std::min(kTile, k - j));
      kernels().add_cross(left, right, output(sum.block(i, j, left.cols, right.cols)), i == j);
    });
  }
  return sum;
}

Matrix weighted_gram(const RowSource& z, const Matrix* weights) {
  const Index k = weights == nullptr ? z.cols : weights->cols();
  const auto add = [&](Index, Output block, Matrix& part) {
    block = turned(block, weights);
    kernels().add_cross(block, block, output(part), true);
  };
  Matrix sum = k > kMostPrivateColumns
                   ? shared_gram(z, weights, k)
                   : Pass(z, kGramRows, k, weights == nullptr ? 0 : k).sum(k, k, add);
  mirror_lower(sum);
  return sum;
}

// Leaves the rows after this block to be fetched by products, if the block before had any.
bool aim_ahead(Output block, const std::vector<const double*>& columns, Index first, Index total) {
  if (block.ahead == nullptr || block.ahead->steps == 0) return false;
  const Index next = first + block.rows;
  const Index rows = std::min(block.rows, total - next);
  const auto count = static_cast<Index>(columns.size());
  *block.ahead = {columns.data(),
                  columns.data() + count,
                  next,
                  next + rows,
                  next,
                  pieces(count * (rows / 8 + 1), block.ahead->steps),
                  0};
  return true;
}

}  // namespace

// A task is enough blocks to dwarf the cost of handing it out.
Pass::Pass(const RowSource& z, Index block_rows, Index flops_per_cell, Index spare_columns)
    : z_(z),
      block_rows_(block_rows),
      task_rows_(block_rows *
                 std::clamp<Index>(z.rows / (16 * block_rows), 1,
                                   std::max<Index>(1024 / block_rows,
                                                   (Index{1} << 19U) / (block_rows * z.cols)))),
      stride_(block_stride(std::min(z.rows, block_rows))),
      block_size_(stride_ * (z.cols + spare_columns)) {
  const double flops =
      static_cast<double>(z.rows * z.cols) * (kFlopsPerRead + static_cast<double>(flops_per_cell));
  team_ = team_size(pieces(z.rows, task_rows_), flops, block_size_);
}

void Pass::run_on(int team, const Body& body, const Merge& merge) const {
  std::vector<Buffer<double>> buffers;
  buffers.reserve(team);
  for (int i = 0; i < team; ++i) buffers.emplace_back(block_size_);
  const Task task = [&](Index number, int worker) {
    Lookahead ahead;
    const Index end = std::min(z_.rows, (number + 1) * task_rows_);
    for (Index first = number * task_rows_; first < end; first += block_rows_) {
      const Output block{buffers[worker].data(), std::min(block_rows_, end - first), z_.cols,
                         stride_, z_.cols > kWide ? nullptr : &ahead};
      z_.fill(first, block);
      body(first, block, worker);
      if (block_size_ > kSlowBlock) checkpoint();
    }
  };
  const Index tasks = pieces(z_.rows, task_rows_);
  if (merge) return parallel_reduce(tasks, team, task, [&](Index, int worker) { merge(worker); });
  // Threads work far apart: two that reach a fresh huge page of the result would both clear it.
  // The last share may run past the rows, where its tasks are empty.
  const Index share = pieces(tasks, team);
  parallel_for(share * team, team,
               [&](Index turn, int worker) { task(turn % team * share + turn / team, worker); });
}

Matrix Pass::sum(Index rows, Index cols, const Add& add) const {
  const int team = std::min(team_, affordable_threads(block_size_ + rows * cols));
  std::vector<Matrix> parts(team + 1);
  for (Matrix& part : parts) part = zero_matrix(rows, cols);
  run_on(
      team, [&](Index first, Output block, int worker) { add(first, block, parts[worker]); },
      [&](int worker) {
        parts.back() += parts[worker];
        parts[worker].setZero();
      });
  return std::move(parts.back());
}

RowSource weighted(const RowSource& z, const double* weights) {
  if (weights == nullptr) return z;
  return {z.rows, z.cols, [z, weights](Index first, Output block) {
            z.fill(first, block);
            const Vector roots = Vector::Map(weights + first, block.rows).cwiseSqrt();
            view(block).array().colwise() *= roots.array();
          }};
}

RowSource rows_of(const Table& table, const Scaling& scaling) {
  std::vector<const double*> starts;
  for (const Table::Column& column : table.columns) {
    if (column.real != nullptr && table.chosen_rows == nullptr) starts.push_back(column.real);
  }
  return {table.rows, table.cols(), [&, starts](Index first, Output block) {
            // The copy fetches the next block itself unless products will.
            const bool across = aim_ahead(block, starts, first, table.rows) || table.cols() > kWide;
            for (Index j = 0; j < table.cols(); ++j) {
              table.read(j, first, block.rows, block.column(j), scaling.center[j],
                         scaling.multiplier[j], across);
            }
          }};
}

RowSource columns_of(const Table& table, const Scaling& scaling) {
  return {table.cols(), table.rows, [&](Index first, Output block) {
            // Eight variables at a time, so that the transposed writes fill cache lines.
            Matrix strip(table.rows, 8);
            for (Index start = 0; start < block.rows; start += strip.cols()) {
              const Index count = std::min(strip.cols(), block.rows - start);
              for (Index v = 0; v < count; ++v) {
                const Index j = first + start + v;
                table.read(j, 0, table.rows, &strip(0, v), scaling.center[j],
                           scaling.multiplier[j]);
              }
              if (table.weights != nullptr)
                strip.leftCols(count).array().colwise() *= table.weight_roots().array();
              for (Index i = 0; i < table.rows; ++i) {
                for (Index v = 0; v < count; ++v) block.column(i)[start + v] = strip(i, v);
              }
            }
          }};
}

RowSource rows_of(Input matrix) {
  std::vector<const double*> starts(matrix.cols);
  for (Index j = 0; j < matrix.cols; ++j) starts[j] = matrix.column(j);
  return {matrix.rows, matrix.cols, [total = matrix.rows, starts](Index first, Output block) {
            const Index lead = aim_ahead(block, starts, first, total) ? 0 : block.rows;
            for (Index j = 0; j < block.cols; ++j) {
              kernels().standardise_real(starts[j] + first, block.rows, 0, 1, block.column(j),
                                         starts[j] + first + lead);
            }
          }};
}

Matrix gram(const RowSource& z) { return weighted_gram(z, nullptr); }

Matrix gram(const RowSource& z, const Matrix& weights) { return weighted_gram(z, &weights); }

// A block is sorted by group into its spare columns, so that each group's rows are one run.
Matrix group_grams(const RowSource& z, const int* groups, Index count) {
  const Index p = z.cols;
  const Index rows = std::clamp<Index>(std::min(128 * count, 200'000 / p), kGramRows, 2048);
  Matrix sums = Pass(z, rows, p, p).sum(p, p * count, [&](Index first, Output block, Matrix& part) {
    const int* own = groups + first;
    std::vector<int> starts(count + 1);
    for (Index i = 0; i < block.rows; ++i) ++starts[own[i] + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<int> next = starts;
    std::vector<int> order(block.rows);
    for (int i = 0; i < block.rows; ++i) order[next[own[i]]++] = i;
    const Output sorted = block.columns(p, p);
    for (Index j = 0; j < p; ++j) {
      for (Index i = 0; i < block.rows; ++i) sorted.column(j)[i] = block.column(j)[order[i]];
    }
    for (Index g = 0; g < count; ++g) {
      const Output run{sorted.data + starts[g], starts[g + 1] - starts[g], p, sorted.stride};
      kernels().add_cross(run, run, output(part.middleCols(g * p, p)), true);
    }
  });
  for (Index g = 0; g < count; ++g) mirror_lower(sums.middleCols(g * p, p));
  return sums;
}

void project(const RowSource& z, const MatrixView& weights, Output scores, double* row_squares) {
  Pass(z, product_rows(z.cols), 2 * weights.cols()).run([&](Index first, Output block, int) {
    kernels().multiply(block, input(weights),
                       {scores.data + first, block.rows, scores.cols, scores.stride}, false);
    if (row_squares != nullptr) kernels().row_squares(block, row_squares + first);
  });
}

Matrix gather_rows(const RowSource& z, const std::vector<Index>& rows) {
  Matrix chosen = fresh_matrix(static_cast<Index>(rows.size()), z.cols);
  Pass(z, kProjectRows, 0).run([&](Index first, Output block, int) {
    const Index begin = std::lower_bound(rows.begin(), rows.end(), first) - rows.begin();
    const Index end = std::lower_bound(rows.begin(), rows.end(), first + block.rows) - rows.begin();
    for (Index j = 0; j < z.cols; ++j) {
      for (Index i = begin; i < end; ++i) chosen(i, j) = block.column(j)[rows[i] - first];
    }
  });
  return chosen;
}

GroupMeans group_means(const RowSource& z, const int* groups, Index count, const double* weights) {
  const Matrix sums = Pass(z, kProjectRows, 20)
                          .sum(z.cols + 1, count, [&](Index first, Output block, Matrix& part) {
                            for (Index i = 0; i < block.rows; ++i) {
                              const double weight = weight_of(weights, first + i);
                              double* sum = &part(0, groups[first + i]);
                              for (Index j = 0; j < z.cols; ++j)
                                sum[j] += weight * block.column(j)[i];
                              sum[z.cols] += weight;
                            }
                          });
  const Vector sizes = sums.row(z.cols);
  const Vector shares = (sizes.array() > 0).select(sizes.cwiseInverse(), 0);
  return {shares.asDiagonal() * sums.topRows(z.cols).transpose(), sizes};
}

RowSource within_groups(const RowSource& z, const int* groups, const Matrix& means) {
  return {z.rows, z.cols, [z, groups, &means](Index first, Output block) {
            z.fill(first, block);
            for (Index j = 0; j < block.cols; ++j) {
              double* column = block.column(j);
              const double* mean = &means(0, j);
              for (Index i = 0; i < block.rows; ++i) column[i] -= mean[groups[first + i]];
            }
          }};
}

}  // namespace loadstone
