#include "linalg/matrix.h"

#include "support/memory.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

// Calls body(first, count) on slices of [0, total), each index costing `flops`.
template <class Body>
void for_slices(Index total, double flops, const Body& body) {
  constexpr Index kSlice = 192;
  if (total <= kSlice) return body(0, total);
  const Index slices = pieces(total, kSlice);
  parallel_for(slices, team_size(slices, flops * static_cast<double>(total)),
               [&](Index i, int) { body(i * kSlice, std::min(kSlice, total - i * kSlice)); });
}

}  // namespace

Matrix product(const MatrixView& a, const MatrixView& b) {
  Matrix c = fresh_matrix(a.rows(), b.cols());
  for_slices(a.rows(), 2.0 * static_cast<double>(b.size()), [&](Index first, Index count) {
    kernels().multiply(input(a.middleRows(first, count)), input(b),
                       output(c.middleRows(first, count)), false);
  });
  return c;
}

Matrix cross(const MatrixView& a, const MatrixView& b) {
  Matrix c = zero_matrix(a.cols(), b.cols());
  for_slices(a.cols(), 2.0 * static_cast<double>(b.size()), [&](Index first, Index count) {
    kernels().add_cross(input(a.middleCols(first, count)), input(b),
                        output(c.middleRows(first, count)), false);
  });
  return c;
}

Matrix upper_product(const MatrixView& a, const MatrixView& b) {
  Matrix c = fresh_matrix(a.rows(), b.cols());
  for_slices(a.rows(), static_cast<double>(b.size()), [&](Index first, Index count) {
    const Index rest = a.cols() - first;
    kernels().multiply(input(a.block(first, first, count, rest)), input(b.bottomRows(rest)),
                       output(c.middleRows(first, count)), false);
  });
  return c;
}

Matrix zero_matrix(Index rows, Index cols) {
  Matrix m = fresh_matrix(rows, cols);
  m.setZero();
  return m;
}

Matrix fresh_matrix(Index rows, Index cols) {
  Matrix m(rows, cols);
  advise_huge_pages(m.data(), m.size() * sizeof(double));
  return m;
}

Matrix random_matrix(Index rows, Index cols, Random& random) {
  Matrix m(rows, cols);
  std::generate_n(m.data(), m.size(), [&] { return random.uniform() - 0.5; });
  return m;
}

}  // namespace loadstone
