// The functions of the uniquenesses that factor analysis minimises, with the loadings solved out.
// Each takes its loadings from the leading eigenpairs (t, v) of a matrix whose other eigenvalues
// the model sets to 1. Below, n runs over the first k pairs that have t > 1.
#pragma once

#include "linalg/eigen.h"
#include "linalg/newton.h"

namespace loadstone {

// R itself or, when variables outnumber rows, a p x n matrix F with R = FF'.
struct CorrelationForm {
  const Matrix& matrix;
  bool factored;
};

class FactorObjective : public Objective {
 public:
  FactorObjective(CorrelationForm correlation, Index factors);

  // Perturbing the eigenpairs gives H u = d o u - sum_n v_n o sum_m c_mn v_m v_m' (u o v_n). The
  // c_mn of a pair with t_m = 1 is folded into d, so pairs that were not computed count as that.
  Vector hessian_times(const Vector& direction) const override;

  // About how many numbers a search holds at once.
  Index working_size() const { return 4 * correlation_.matrix.size(); }

 protected:
  // The eigenpairs of diag(scale) R diag(scale) + diag(shift); `shift` may be empty.
  void decompose(const Vector& scale, const Vector& shift);

  // V (T - I)^1/2.
  Matrix excess_loadings() const;

  CorrelationForm correlation_;
  Index factors_;
  Index used_ = 0;
  Spectrum spectrum_;
  Matrix couplings_;  // c.
  Vector diagonal_;   // d.

 private:
  void resume_at_gap();

  bool leading_only_;
  int resumptions_left_ = 3;
};

// Maximum likelihood in x = log(psi), through Psi^-1/2 R Psi^-1/2 (Joreskog 1967):
//   F = sum(x + 1 / psi - 1) - log|R| - sum_n (t_n - log t_n - 1),
//   dF/dx = 1 - 1 / psi + sum_n (t_n - 1) v_n^2.
class Likelihood : public FactorObjective {
 public:
  Likelihood(CorrelationForm correlation, Index factors, double log_determinant)
      : FactorObjective(correlation, factors), log_determinant_(log_determinant) {}

  void move_to(const Vector& x) override;
  Matrix loadings() const {
    return precision_.cwiseSqrt().cwiseInverse().asDiagonal() * excess_loadings();
  }
  static double encode(double uniqueness) { return std::log(uniqueness); }
  static double decode(double x) { return std::exp(x); }

 private:
  double log_determinant_;
  Vector precision_;  // 1 / psi.
};

// Least squares in x = psi, through R - Psi + I:
//   F = (|R - Psi|^2 - sum_n (t_n - 1)^2) / 2,   dF/dx = psi - 1 + sum_n (t_n - 1) v_n^2.
class LeastSquares : public FactorObjective {
 public:
  LeastSquares(CorrelationForm correlation, Index factors);

  void move_to(const Vector& x) override;
  Matrix loadings() const { return excess_loadings(); }
  static double encode(double uniqueness) { return uniqueness; }
  static double decode(double x) { return x; }

 private:
  double off_diagonal_squares_;
};

}  // namespace loadstone
