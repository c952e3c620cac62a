#include "linalg/dense.h"

#include <Eigen/Cholesky>
#include <cmath>

#include "support/parallel.h"

namespace loadstone {
// A panel of rows at a time, so that threaded products do most of the work and Ctrl-C is heard.
std::optional<Matrix> cholesky(const Matrix& a) {
  constexpr Index kPanel = 64;
  const Index p = a.rows();
  Matrix upper = zero_matrix(p, p);
  for (Index first = 0; first < p; first += kPanel) {
    const Index count = std::min(kPanel, p - first);
    const Index rest = p - first - count;
    auto panel = upper.block(first, first, count, p - first);
    panel = a.block(first, first, p - first, count).transpose();
    if (first > 0) {
      checkpoint();
      panel -= cross(upper.block(0, first, first, p - first), upper.block(0, first, first, count))
                   .transpose();
    }
    const Eigen::LLT<Matrix> factor(panel.leftCols(count).transpose());
    if (factor.info() != Eigen::Success) return std::nullopt;
    panel.leftCols(count) = factor.matrixU();
    if (rest > 0) factor.matrixL().solveInPlace(panel.rightCols(rest));
  }
  return upper;
}

// [A B; 0 C]^-1 = [A^-1, -A^-1 B C^-1; 0, C^-1], where A grows by a panel at a time.
Matrix invert_upper(const Matrix& upper) {
  const Index p = upper.rows();
  const Index panel = p > 1000 ? 96 : 32;
  Matrix inverse = zero_matrix(p, p);
  for (Index first = 0; first < p; first += panel) {
    const Index count = std::min(panel, p - first);
    auto corner = inverse.block(first, first, count, count);
    corner.setIdentity();
    upper.block(first, first, count, count).triangularView<Eigen::Upper>().solveInPlace(corner);
    if (first == 0) continue;
    checkpoint();
    inverse.block(0, first, first, count) = -upper_product(
        inverse.topLeftCorner(first, first), product(upper.block(0, first, first, count), corner));
  }
  return inverse;
}

std::optional<Matrix> invert_definite(const Matrix& a) {
  const std::optional<Matrix> upper = cholesky(a);
  if (!upper) return std::nullopt;
  const Matrix lower_inverse = invert_upper(*upper).transpose();
  return cross(lower_inverse, lower_inverse);
}

bool orthonormalise(Matrix& columns) {
  const std::optional<Matrix> upper = cholesky(cross(columns, columns));
  if (upper) columns = product(columns, invert_upper(*upper));
  return upper.has_value();
}

// Gram-Schmidt, applied twice so that q stays orthonormal. Each panel of columns is first cleared
// of the earlier ones by products, and r^-1 is kept up to give each column's weights on those.
OrderedQr ordered_qr(const MatrixView& a, const Vector& noise) {
  constexpr Index kPanel = 48;
  const Index p = a.cols();
  Matrix q(a.rows(), p);
  Matrix inverse = Matrix::Zero(p, p);
  Matrix null_vectors = Matrix::Zero(p, p);
  std::vector<Index> kept;
  Vector kept_noise(p);
  Index rank = 0;
  // Takes from `rest` its part along some columns of q, and gives that part's coordinates.
  const auto clear = [&](MatrixSlot rest, Index from, Index count) {
    Matrix along = Matrix::Zero(count, rest.cols());
    for (int round = 0; round < 2 && count > 0; ++round) {
      const Matrix part = cross(q.middleCols(from, count), rest);
      rest -= product(q.middleCols(from, count), part);
      along += part;
    }
    return along;
  };
  for (Index first = 0; first < p; first += kPanel) {
    checkpoint();
    const Index before = rank;
    Matrix panel = a.middleCols(first, std::min(kPanel, p - first));
    const Matrix earlier = clear(panel, 0, before);
    const Matrix earlier_weights = product(inverse.topLeftCorner(before, before), earlier);
    for (Index j = first; j < first + panel.cols(); ++j) {
      auto rest = panel.col(j - first);
      const double entering = rest.norm();
      Vector weights =
          inverse.block(0, before, rank, rank - before) * clear(rest, before, rank - before);
      weights.head(before) += earlier_weights.col(j - first);
      // What cancels within a panel leaves its rounding error along the earlier columns.
      if (rest.norm() < 1e-2 * entering) clear(rest, 0, before);

      const double length = rest.norm();
      if (length > noise[j] + weights.cwiseAbs().dot(kept_noise.head(rank))) {
        q.col(rank) = rest / length;
        inverse.col(rank).head(rank) = -weights / length;
        inverse(rank, rank) = 1 / length;
        kept.push_back(j);
        kept_noise[rank++] = noise[j];
      } else {
        auto null_vector = null_vectors.col(j - rank);
        null_vector[j] = 1;
        for (Index i = 0; i < rank; ++i) null_vector[kept[i]] = -weights[i];
      }
    }
  }
  return {{inverse.topLeftCorner(rank, rank), kept, null_vectors.leftCols(p - rank)},
          q.leftCols(rank)};
}

Matrix Whitening::weights(const Vector& multiplier, const Matrix& of_kept) const {
  Matrix all = zero_matrix(multiplier.size(), of_kept.cols());
  for (Index j = 0; j < all.cols(); ++j) {
    for (Index i = 0; i < of_kept.rows(); ++i)
      all(kept[i], j) = of_kept(i, j) * multiplier[kept[i]];
  }
  return all;
}

double sign_of_largest(const Eigen::Ref<const Vector>& column) {
  const double nearly_largest = (1 - 1e-8) * column.cwiseAbs().maxCoeff();
  for (const double value : column) {
    if (std::abs(value) >= nearly_largest) return value < 0 ? -1 : 1;
  }
  return 1;
}

}  // namespace loadstone
