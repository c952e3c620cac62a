#include "linalg/eigen.h"

#include <Eigen/Eigenvalues>
#include <atomic>
#include <cmath>
#include <optional>
#include <stdexcept>

#include "linalg/band.h"
#include "linalg/dense.h"
#include "linalg/lapack.h"
#include "linalg/tridiagonal.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

constexpr Index kSmall = 64;  // Up to this size Eigen's own solver is the faster.

// From this size, when few vectors are wanted, the reduction by way of a band is the faster.
constexpr Index kLeastBanded = 1800;

// Householder reduction (Golub and Van Loan, section 8.3.1). Each step's update a -= vw' + wv' is
// put off and done in the next step's sweep, so the matrix is traversed once a step.
class Reduction {
 public:
  explicit Reduction(Matrix a)
      : p_(a.rows()),
        result_{Vector(p_), Vector::Zero(p_), std::move(a)},
        v_(Vector::Zero(p_)),
        w_(v_),
        parts_(p_, kParts) {}

  // A step is too short to start threads for, so one loop hands out the parts of all the large
  // steps, and whoever ends a step begins the next.
  Tridiagonal run() {
    const Index shared_steps = std::max<Index>(p_ - kLeastShared, 0);
    std::atomic<Index> ready{0};
    std::atomic<Index> done{0};
    begin_step(0);
    const int team = team_size(kParts, 1e7 * static_cast<double>(shared_steps));
    parallel_for(shared_steps * kParts, team, [&](Index task, int) {
      const Index j = task / kParts;
      wait_until([&] { return ready == j; });
      sweep(j, task % kParts, kParts);
      if (++done % kParts != 0) return;
      end_step(j, kParts);
      ++ready;
    });
    for (Index j = shared_steps; j + 1 < p_; ++j) {
      sweep(j, 0, 1);
      end_step(j, 1);
    }
    return std::move(result_);
  }

 private:
  static constexpr Index kParts = 4;
  static constexpr Index kLeastShared = 500;

  auto reflector(Index j) { return result_.reflectors.col(j).tail(p_ - j - 1); }

  void begin_step(Index j) {
    auto column = result_.reflectors.col(j);
    column.tail(p_ - j) -= v_.tail(p_ - j) * w_[j] + w_.tail(p_ - j) * v_[j];
    result_.diagonal[j] = column[j];
    column.head(j + 1).setZero();
    result_.below[j] = make_reflector(reflector(j));
  }

  // Parts are runs of columns with equal shares of the triangle.
  Index part_start(Index j, Index part, Index parts) const {
    const double share = 1 - static_cast<double>(part) / static_cast<double>(parts);
    return p_ - std::lround(static_cast<double>(p_ - j - 1) * std::sqrt(share));
  }

  void sweep(Index j, Index part, Index parts) {
    const Index first = part_start(j, part, parts);
    Matrix& a = result_.reflectors;
    kernels().update_and_apply(
        output(a.block(first, first, p_ - first, part_start(j, part + 1, parts) - first)),
        &v_[first], &w_[first], &a(first, j), &parts_(first, part));
  }

  void end_step(Index j, Index parts) {
    const Index m = p_ - j - 1;
    for (Index part = 1; part < parts; ++part) {
      const Index height = p_ - part_start(j, part, parts);
      parts_.col(0).tail(height) += parts_.col(part).tail(height);
    }
    const auto y = parts_.col(0).tail(m);
    v_.tail(m) = reflector(j);
    w_.tail(m) = y - 0.5 * y.dot(v_.tail(m)) * v_.tail(m);
    begin_step(j + 1);
  }

  Index p_;
  Tridiagonal result_;
  Vector v_;
  Vector w_;
  Matrix parts_;
};

// Eigen's test for a negligible entry can be too strict for large equal eigenvalues.
std::optional<Spectrum> solve_small(const Matrix& a, bool with_vectors) {
  if (a.rows() > kSmall) return std::nullopt;
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(
      a, with_vectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
  if (solver.info() != Eigen::Success) return std::nullopt;
  if (!with_vectors) return Spectrum{solver.eigenvalues().reverse(), Matrix()};
  return Spectrum{solver.eigenvalues().reverse(), solver.eigenvectors().rowwise().reverse()};
}

// Whether the first `count` values are far enough from their neighbours for inverse iteration.
bool stand_apart(const Vector& values, Index count) {
  const double least_gap = 1e-9 * values.cwiseAbs().maxCoeff();
  return ((values.head(count) - values.segment(1, count)).array() > least_gap).all();
}

}  // namespace

Spectrum symmetric_eigen(const Matrix& a, Index leading, const Trailing& trailing) {
  if (auto small = solve_small(a, true)) return std::move(*small);
  const Index p = a.rows();
  // The reduction squares entries, so they are brought near 1.
  const double size = a.cwiseAbs().maxCoeff();
  if (!std::isfinite(size)) throw std::runtime_error("The eigenproblem is not finite.");
  const double unit = size > 0 ? size : 1;
  Matrix scaled = fresh_matrix(p, p);
  scaled = a / unit;
  const bool few = 16 * leading <= p;
  const TwoStages stages = few && p >= kLeastBanded
                               ? reduce_by_band(std::move(scaled), leading > 0 || trailing)
                               : TwoStages{Reduction(std::move(scaled)).run(), Vector()};
  const Tridiagonal& reduced = stages.reduced;

  Spectrum result;
  const auto from_end = [&] { return trailing ? trailing(unit * result.values) : 0; };
  if (few) result.values = tridiagonal_values(reduced.diagonal, reduced.below);
  if (few && from_end() == 0 && stand_apart(result.values, leading)) {
    result.vectors = leading_tridiagonal_vectors(reduced.diagonal, reduced.below, leading);
  } else {
    result = tridiagonal_eigen(reduced.diagonal, reduced.below);
    const Index kept = std::min(p, leading + from_end());
    for (Index j = leading; j < kept && kept < p; ++j)
      result.vectors.col(j) = result.vectors.col(p - kept + j);
    result.vectors.conservativeResize(p, kept);
  }
  result.values *= unit;
  if (stages.chasers.size() > 0) stages.apply_chasers(result.vectors);
  if (result.vectors.cols() > 0) apply_reflectors(reduced.reflectors, result.vectors);
  return result;
}

Vector symmetric_eigenvalues(const Matrix& a) {
  if (auto small = solve_small(a, false)) return std::move(small->values);
  return symmetric_eigen(a, 0).values;
}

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
