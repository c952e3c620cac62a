#include "methods/components/truncated.h"

#include <cmath>

#include "linalg/dense.h"
#include "linalg/krylov.h"
#include "linalg/svd.h"

namespace loadstone {
namespace {

// Z'(Z basis) in one pass: each block of rows is used twice while it is in cache. The second
// product is formed transposed, since a block is too short to repay summing across registers.
Operator gram_operator(const RowSource& z) {
  return [z](const Matrix& basis) -> Matrix {
    const Index width = basis.cols();
    const auto add = [&](Index, Output block, Matrix& sum) {
      const Output image = block.columns(z.cols, width);
      kernels().multiply(block, input(basis), image, false);
      kernels().multiply(input(Matrix(view(image).transpose())), block, output(sum), true);
    };
    return Pass(z, product_rows(z.cols), 4 * width, width).sum(width, z.cols, add).transpose();
  };
}

// Evenly spaced blocks of rows.
RowSource sampled(const RowSource& z) {
  constexpr Index kStep = 24;
  const Index block = product_rows(z.cols);
  return {z.rows / (kStep * block) * block + block, z.cols, [z, block](Index first, Output rows) {
            z.fill(std::min(first * kStep, z.rows - block), rows);
          }};
}

// Work is done on Z / unit, which cannot overflow.
struct Units {
  double unit;
  Scaling working;
  Scaling final;

  Units(const Moments& moments, const Vector& scale)
      : unit(moments.sd.cwiseQuotient(scale).maxCoeff()),
        working{moments.center, (scale * unit).cwiseInverse()},
        final{moments.center, scale.cwiseInverse()} {}
};

Truncation finish(const LeadingPairs& found, double unit, double rows, MatrixSlot rotation) {
  for (auto column : rotation.colwise()) column *= sign_of_largest(column);
  return {found.spectrum.values.cwiseMax(0).cwiseSqrt() * (unit / std::sqrt(rows - 1)),
          found.residual, found.converged};
}

}  // namespace

// The iteration runs on the shorter side.
Truncation truncated_pca(const Table& table, const Moments& moments, const Vector& scale,
                         Components out) {
  const Units units(moments, scale);
  const bool wide = table.cols() > table.rows;
  const RowSource z = wide ? columns_of(table, units.working)
                           : weighted(rows_of(table, units.working), table.weights);
  const LeadingPairs found = leading_pairs(gram_operator(z), z.cols, out.rotation.cols(),
                                           z.rows < 4000 ? Operator() : gram_operator(sampled(z)));
  if (wide) {
    left_singular(z, {found.spectrum.values.cwiseMax(0).cwiseSqrt(), found.spectrum.vectors},
                  out.rotation, 1e-7);
  } else {
    out.rotation = found.spectrum.vectors;
  }
  Truncation result = finish(found, units.unit, table.count(), out.rotation);
  if (out.scores.data != nullptr)
    project(rows_of(table, units.final), out.rotation, out.scores, out.row_squares);
  return result;
}

Truncation truncated_pca(const SparseTable& table, const Moments& moments, const Vector& scale,
                         Components out) {
  const Units units(moments, scale);
  const SparseRows z(table, units.working);
  const LeadingPairs found = leading_pairs([&](const Matrix& basis) { return z.gram_times(basis); },
                                           table.cols, out.rotation.cols());
  out.rotation = found.spectrum.vectors;
  Truncation result = finish(found, units.unit, static_cast<double>(table.rows), out.rotation);
  if (out.scores.data != nullptr)
    SparseRows(table, units.final).project(out.rotation, out.scores, out.row_squares);
  return result;
}

}  // namespace loadstone
