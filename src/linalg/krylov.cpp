#include "linalg/krylov.h"

#include <cmath>
#include <stdexcept>

#include "linalg/dense.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

constexpr double kTolerance = 1e-7;  // An eigenvalue's error is near the square of this.
constexpr int kMostRestarts = 2000;

// Orthonormal columns, orthogonal to `basis`, that span `block`. Where it is dependent, as when an
// invariant subspace has been found, the noise supplies new directions.
Matrix new_directions(const MatrixView& basis, Matrix block, Random& random) {
  for (auto column : block.colwise()) column.normalize();
  for (int round = 0, clean = 0; clean < 2; ++round) {
    if (round == 12) throw std::runtime_error("The Krylov basis could not be extended.");
    block -= product(basis, cross(basis, block));
    const Vector lengths = block.colwise().norm();
    if (lengths.minCoeff() > 1e-10 && orthonormalise(block)) {
      clean = (cross(block, block) - Matrix::Identity(block.cols(), block.cols())).norm() < 1e-3
                  ? clean + 1
                  : 0;
    } else {
      block += 1e-6 / std::sqrt(block.rows()) * random_matrix(block.rows(), block.cols(), random);
      clean = 0;
    }
  }
  return block;
}

// Random vectors that lean towards the leading ones of `rough`. That may be blind to some
// directions, so a tenth of each vector stays random, and half of each spare one.
Matrix leaning_start(const Operator& rough, Matrix start, Index wanted, Random& random) {
  Matrix leaning = start;
  for (int step = 0; step < 2; ++step)
    leaning = new_directions(start.leftCols(0), rough(leaning), random);
  start = random_matrix(start.rows(), start.cols(), random).colwise().normalized();
  start.leftCols(wanted) *= 0.1;
  return leaning + start;
}

// The largest of the wanted pairs' residuals, as a share of its value. Rounding leaves one near eps
// times the largest value.
LeadingPairs judged(const Spectrum& found, const Matrix& residuals, Index wanted) {
  const Vector scales = found.values.head(wanted).cwiseMax(1e-6 * found.values[0]);
  const double residual =
      residuals.leftCols(wanted).colwise().norm().cwiseQuotient(scales.transpose()).maxCoeff();
  return {{found.values.head(wanted), found.vectors.leftCols(wanted)},
          residual,
          residual <= kTolerance};
}

LeadingPairs by_whole_matrix(const Operator& a, Index size, Index wanted, Index width) {
  Matrix whole(size, pieces(size, width) * width);
  for (Index first = 0; first < size; first += width) {
    whole.middleCols(first, width) =
        a(Matrix::Identity(size, whole.cols()).middleCols(first, width));
  }
  const Spectrum all = symmetric_eigen(whole.leftCols(size));
  Spectrum found{Vector::Zero(width), Matrix::Zero(size, width)};
  found.values.head(wanted) = all.values.head(wanted);
  found.vectors.leftCols(wanted) = all.vectors.leftCols(wanted);
  return judged(found, a(found.vectors) - found.vectors * found.values.asDiagonal(), wanted);
}

}  // namespace

// The residuals of the Ritz pairs span the next block of the Krylov space. When the basis is full
// it is cut back to the best Ritz vectors (Wu and Simon 2000).
LeadingPairs leading_pairs(const Operator& a, Index size, Index wanted, const Operator& rough) {
  const Index width = pieces(wanted + 2, 8) * 8;
  const Index room = width * (width <= 32 ? 12 : 6);  // A third of it is whole blocks too.
  if (size <= room + width) return by_whole_matrix(a, size, wanted, width);

  Random random(1);
  Matrix basis = fresh_matrix(size, room);
  Matrix image = fresh_matrix(size, room);
  Matrix projected(room, room);
  Matrix next = random_matrix(size, width, random);
  if (rough) next = leaning_start(rough, next, wanted, random);
  Index used = 0;
  for (int step = 1;; ++step) {
    checkpoint();
    basis.middleCols(used, width) = next = new_directions(basis.leftCols(used), next, random);
    image.middleCols(used, width) = a(next);
    const Matrix added = cross(basis.leftCols(used + width), image.middleCols(used, width));
    projected.block(0, used, used + width, width) = added;
    projected.block(used, 0, width, used) = added.topRows(used).transpose();
    used += width;

    const Spectrum ritz = symmetric_eigen(projected.topLeftCorner(used, used));
    const Spectrum found{ritz.values.head(width),
                         product(basis.leftCols(used), ritz.vectors.leftCols(width))};
    next = product(image.leftCols(used), ritz.vectors.leftCols(width)) -
           found.vectors * found.values.asDiagonal();
    LeadingPairs result = judged(found, next, wanted);
    if (result.converged || step == kMostRestarts) return result;
    report_progress(std::clamp(std::log(result.residual) / std::log(kTolerance), 0.0, 1.0));

    if (used == room) {
      const auto best = ritz.vectors.leftCols(room / 3);
      basis.leftCols(best.cols()) = product(basis, best);
      image.leftCols(best.cols()) = product(image, best);
      used = best.cols();
      projected.topLeftCorner(used, used) = ritz.values.head(used).asDiagonal();
    }
  }
}

}  // namespace loadstone
