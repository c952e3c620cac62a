#include "linalg/passes.h"

#include <vector>

#include "support/memory.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

constexpr Index kGramRows = 512;
constexpr Index kProjectRows = 384;
constexpr double kFlopsPerRead = 40;  // What fetching a cell from memory is worth.

// Working space for some rows. The stride is an odd number of cache lines, which spreads the
// columns over the cache's sets.
class Block {
 public:
  Block(Index rows, Index cols)
      : stride_((pieces(rows, 8) | 1) * 8), cols_(cols), buffer_(stride_ * cols) {}

  Output writable(Index rows) const { return {buffer_.data(), rows, cols_, stride_}; }
  Input readable(Index rows) const { return {buffer_.data(), rows, cols_, stride_}; }

 private:
  Index stride_;
  Index cols_;
  Buffer<double> buffer_;
};

std::vector<Block> blocks_for(int team, Index rows, Index cols) {
  std::vector<Block> blocks;
  blocks.reserve(team);
  for (int i = 0; i < team; ++i) blocks.emplace_back(rows, cols);
  return blocks;
}

// Rows in one task: whole blocks, enough of them to dwarf the cost of handing the task out.
Index task_rows(const RowSource& z, Index block_rows) {
  const Index most = std::max<Index>(1, (Index{1} << 19U) / (block_rows * z.cols));
  return block_rows * std::clamp<Index>(z.rows / (16 * block_rows), 1, most);
}

template <class Body>
void for_blocks(const RowSource& z, Index task, Index block_rows, const Block& block,
                const Body& body) {
  const Index size = task_rows(z, block_rows);
  const Index end = std::min(z.rows, (task + 1) * size);
  for (Index first = task * size; first < end; first += block_rows) {
    const Index count = std::min(block_rows, end - first);
    z.fill(first, block.writable(count));
    body(first, block.readable(count));
  }
}

double pass_flops(const RowSource& z, Index flops_per_cell) {
  return static_cast<double>(z.rows * z.cols) *
         (kFlopsPerRead + static_cast<double>(flops_per_cell));
}

Matrix weighted_gram(const RowSource& z, const Matrix* weights) {
  const Index k = weights == nullptr ? z.cols : weights->cols();
  const Index tasks = pieces(z.rows, task_rows(z, kGramRows));
  const int team = team_size(tasks, pass_flops(z, k));
  const Index height = std::min(z.rows, kGramRows);
  const std::vector<Block> blocks = blocks_for(team, height, z.cols);
  const std::vector<Block> turned = blocks_for(weights == nullptr ? 0 : team, height, k);
  std::vector<Matrix> parts(team);
  Matrix sum = Matrix::Zero(k, k);
  parallel_reduce(
      tasks, team,
      [&](Index task, int worker) {
        parts[worker].setZero(k, k);
        for_blocks(z, task, kGramRows, blocks[worker], [&](Index, Input block) {
          if (weights != nullptr) {
            kernels().multiply(block, input(*weights), turned[worker].writable(block.rows), false);
            block = turned[worker].readable(block.rows);
          }
          kernels().add_cross(block, block, output(parts[worker]), true);
        });
      },
      [&](Index, int worker) { sum += parts[worker]; });
  sum.triangularView<Eigen::StrictlyUpper>() = sum.transpose();
  return sum;
}

}  // namespace

RowSource rows_of(const Table& table, const Scaling& scaling) {
  return {table.rows, table.cols(), [&](Index first, Output block) {
            for (Index j = 0; j < table.cols(); ++j) {
              table.read(j, first, block.rows, block.column(j), scaling.center[j],
                         scaling.multiplier[j]);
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
              for (Index i = 0; i < table.rows; ++i) {
                for (Index v = 0; v < count; ++v) block.column(i)[start + v] = strip(i, v);
              }
            }
          }};
}

RowSource rows_of(const Matrix& matrix) {
  return {matrix.rows(), matrix.cols(), [&](Index first, Output block) {
            for (Index j = 0; j < block.cols; ++j) {
              std::copy_n(&matrix(first, j), block.rows, block.column(j));
            }
          }};
}

Matrix gram(const RowSource& z) { return weighted_gram(z, nullptr); }

Matrix gram(const RowSource& z, const Matrix& weights) { return weighted_gram(z, &weights); }

void project(const RowSource& z, const MatrixView& weights, Output scores, double* row_squares) {
  const Index tasks = pieces(z.rows, task_rows(z, kProjectRows));
  const int team = team_size(tasks, pass_flops(z, 2 * weights.cols()));
  const std::vector<Block> blocks = blocks_for(team, std::min(z.rows, kProjectRows), z.cols);
  parallel_for(tasks, team, [&](Index task, int worker) {
    for_blocks(z, task, kProjectRows, blocks[worker], [&](Index first, Input block) {
      kernels().multiply(block, input(weights),
                         {scores.data + first, block.rows, scores.cols, scores.stride}, false);
      if (row_squares != nullptr) kernels().row_squares(block, row_squares + first);
    });
  });
}

}  // namespace loadstone
