#include "linalg/eigen.h"

#include <Eigen/Eigenvalues>
#include <cmath>
#include <stdexcept>

#include "linalg/dense.h"
#include "linalg/lapack.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

constexpr Index kSmall = 64;  // Up to this size Eigen's own solver is the faster.

// a = Q T Q', with Q the product of the reflectors I - uu', |u|^2 = 2 (or u = 0).
struct Tridiagonal {
  Vector diagonal;
  Vector below;
  Matrix reflectors;  // Column j holds its u under the diagonal, and zeros elsewhere.
};

// Householder reduction (Golub and Van Loan, section 8.3.1). Each step's update a -= vw' + wv' is
// put off and done in the next step's sweep, so the matrix is traversed once a step.
Tridiagonal tridiagonalise(Matrix a) {
  const Index p = a.rows();
  Vector diagonal(p);
  Vector below = Vector::Zero(p);
  Vector v = Vector::Zero(p);
  Vector w = Vector::Zero(p);
  Vector y(p);
  for (Index j = 0; j < p; ++j) {
    checkpoint();
    const Index m = p - j - 1;
    a.col(j).tail(m + 1) -= v.tail(m + 1) * w[j] + w.tail(m + 1) * v[j];
    diagonal[j] = a(j, j);
    a.col(j).head(j + 1).setZero();
    if (m == 0) break;

    auto u = a.col(j).tail(m);
    const double length = u.norm();
    if (length > 1e-140) {
      below[j] = -std::copysign(length, u[0]);
      u[0] -= below[j];
      u /= std::sqrt(length * std::abs(u[0]));
    } else {
      u.setZero();
    }
    kernels().update_and_apply(output(a.bottomRightCorner(m, m)), &v[j + 1], &w[j + 1], u.data(),
                               y.data());
    v.tail(m) = u;
    w.tail(m) = y.head(m) - 0.5 * u.dot(y.head(m)) * u;
  }
  return {diagonal, below, std::move(a)};
}

// z = Qz. A group U of reflectors is I - U T U' with T^-1 = I + the strict upper part of U'U.
void apply_reflectors(const Matrix& reflectors, Matrix& z) {
  constexpr Index kGroup = 48;
  constexpr Index kColumns = 64;
  const Index p = z.rows();
  const Index tasks = pieces(z.cols(), kColumns);
  for (Index first = (p - 1) / kGroup * kGroup; first >= 0; first -= kGroup) {
    const Index m = p - first;
    const auto u = reflectors.block(first, first, m, std::min(kGroup, m));
    Matrix upper = cross(u, u).triangularView<Eigen::StrictlyUpper>();
    upper.diagonal().setOnes();
    const Matrix ut = product(u, -invert_upper(upper));
    const double flops = 4.0 * static_cast<double>(u.size() * z.cols());
    parallel_for(tasks, team_size(tasks, flops), [&](Index task, int) {
      auto part =
          z.block(first, task * kColumns, m, std::min(kColumns, z.cols() - task * kColumns));
      kernels().multiply(input(ut), input(cross(u, part)), output(part), true);
    });
  }
}

Spectrum solve(const Matrix& a, bool with_vectors) {
  if (a.rows() <= kSmall) {
    const Eigen::SelfAdjointEigenSolver<Matrix> solver(
        a, with_vectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
    if (solver.info() != Eigen::Success) throw std::runtime_error("The eigenproblem failed.");
    if (!with_vectors) return {solver.eigenvalues().reverse(), Matrix()};
    return {solver.eigenvalues().reverse(), solver.eigenvectors().rowwise().reverse()};
  }
  // The reduction squares entries, so they are brought near 1. LAPACK's order is increasing, and
  // the change of sign turns it round.
  const double size = a.cwiseAbs().maxCoeff();
  const double unit = size > 0 ? -size : -1;
  Tridiagonal reduced = tridiagonalise(a / unit);
  Spectrum result;
  tridiagonal_eigen(reduced.diagonal, reduced.below, result.values,
                    with_vectors ? &result.vectors : nullptr);
  result.values *= unit;
  if (with_vectors) apply_reflectors(reduced.reflectors, result.vectors);
  return result;
}

}  // namespace

Spectrum symmetric_eigen(const Matrix& a) { return solve(a, true); }

Vector symmetric_eigenvalues(const Matrix& a) { return solve(a, false).values; }

// Subspace iteration with a Rayleigh-Ritz step. The unwanted eigenvalues lie in about
// [0, the last Ritz value], so a shift to the middle of that range damps them most.
bool refine_leading(const Operator& a, Index wanted, Spectrum& guess) {
  constexpr int kMostSteps = 40;
  Matrix basis = guess.vectors;
  for (int step = 0; step < kMostSteps && orthonormalise(basis); ++step) {
    Matrix image = a(basis);
    const Spectrum ritz = symmetric_eigen(cross(basis, image));
    guess = {ritz.values, product(basis, ritz.vectors)};
    image = product(image, ritz.vectors);

    double residual = 0;
    for (Index j = 0; j < wanted; ++j) {
      residual = std::max(residual, (image.col(j) - guess.values[j] * guess.vectors.col(j)).norm());
    }
    if (residual < 1e-11 + 1e-14 * guess.values[0]) return true;
    const double last = guess.values[guess.values.size() - 1];
    if (step >= 3 && last > 0.7 * guess.values[wanted - 1]) return false;
    basis = image - 0.5 * last * guess.vectors;
  }
  return false;
}

}  // namespace loadstone
