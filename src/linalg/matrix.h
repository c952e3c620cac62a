// Eigen's dense types, and their products on our kernels.
#pragma once

#include <Eigen/Core>

#include "kernels/kernels.h"
#include "support/random.h"

namespace loadstone {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using MatrixView = Eigen::Ref<const Matrix>;
using MatrixSlot = Eigen::Ref<Matrix>;

inline Input input(const MatrixView& m) { return {m.data(), m.rows(), m.cols(), m.outerStride()}; }
inline Output output(MatrixSlot m) { return {m.data(), m.rows(), m.cols(), m.outerStride()}; }

inline Eigen::Map<Matrix, 0, Eigen::OuterStride<>> view(Output panel) {
  return {panel.data, panel.rows, panel.cols, Eigen::OuterStride<>(panel.stride)};
}

// ab and a'b; threaded when large. At 2,000 x 2,000 on two AVX2 cores, 5 times as fast as Eigen's,
// which R's default flags hold to SSE2.
Matrix product(const MatrixView& a, const MatrixView& b);
Matrix cross(const MatrixView& a, const MatrixView& b);

// ab for an upper triangular a, in half the time.
Matrix upper_product(const MatrixView& a, const MatrixView& b);

// Uninitialised, and all 0. Large ones lie on huge pages.
Matrix fresh_matrix(Index rows, Index cols);
Matrix zero_matrix(Index rows, Index cols);

// Entries uniform on (-1/2, 1/2).
Matrix random_matrix(Index rows, Index cols, Random& random);

}  // namespace loadstone
