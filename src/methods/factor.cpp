#include "methods/factor.h"

#include <cmath>
#include <vector>

#include "linalg/dense.h"
#include "linalg/eigen.h"
#include "linalg/newton.h"
#include "linalg/svd.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

constexpr double kSingular = 1e-12;  // A variable with 1 - R^2 below this depends on the others.
constexpr double kGradientTolerance = 1e-9;
constexpr Index kSpareVectors = 4;

// The discrepancy F with the loadings solved out, as a function of x = log(uniquenesses)
// (Joreskog 1967). Let (t, v) be the eigenpairs of S = Psi^-1/2 R Psi^-1/2, and let n run over the
// first k that have t > 1. Then
//   F = sum(x + 1 / psi - 1) - log|R| - sum_n (t_n - log t_n - 1),
//   dF/dx = 1 - 1 / psi + sum_n (t_n - 1) v_n^2.
class Discrepancy : public Objective {
 public:
  Discrepancy(const Matrix& correlation, double log_determinant, Index factors)
      : correlation_(correlation),
        log_determinant_(log_determinant),
        factors_(factors),
        leading_only_(correlation.rows() >= 4 * (factors + kSpareVectors)) {
    Random random(1);
    if (leading_only_) {
      spectrum_.vectors = random_matrix(correlation.rows(), factors + kSpareVectors, random);
    }
  }

  void move_to(const Vector& x) override {
    precision_ = (-x).array().exp();
    const Vector root = precision_.cwiseSqrt();
    const Matrix scaled = root.asDiagonal() * correlation_ * root.asDiagonal();
    leading_only_ = leading_only_ && refine_leading(scaled, factors_, spectrum_);
    if (!leading_only_) spectrum_ = symmetric_eigen(scaled);

    used_ = (spectrum_.values.head(factors_).array() > 1).count();
    value = (x + precision_).sum() - static_cast<double>(x.size()) - log_determinant_;
    value_noise = 2e-14 * precision_.sum();
    gradient = 1 - precision_.array();
    for (Index n = 0; n < used_; ++n) {
      const double t = spectrum_.values[n];
      value -= t - std::log(t) - 1;
      gradient += (t - 1) * spectrum_.vectors.col(n).cwiseAbs2();
    }
    set_couplings();
  }

  // Perturbing the eigenpairs gives H u = u / psi - sum_n v_n o sum_m c_mn v_m v_m' (u o v_n), with
  // c_mn = t_n for a used m and (t_n - 1)(t_n + t_m) / (t_n - t_m) for the rest. Eigenpairs that
  // were not computed count as t_m = 1, where c_mn = t_n + 1: their value under the model.
  Vector hessian_times(const Vector& direction) const override {
    const auto used = spectrum_.vectors.leftCols(used_);
    const Matrix along = cross(spectrum_.vectors, direction.asDiagonal() * used);
    const Matrix change = product(spectrum_.vectors, along.cwiseProduct(couplings_));
    return direction.cwiseProduct(diagonal_) - change.cwiseProduct(used).rowwise().sum();
  }

  // L = Psi^1/2 V (T - I)^1/2.
  Matrix loadings() const {
    const Vector strength = (spectrum_.values.head(factors_).array() - 1).max(0).sqrt();
    return precision_.cwiseSqrt().cwiseInverse().asDiagonal() *
           spectrum_.vectors.leftCols(factors_) * strength.asDiagonal();
  }

 private:
  // couplings_ holds c_mn - (t_n + 1), and diagonal_ takes up the t_n + 1.
  void set_couplings() {
    const Vector& t = spectrum_.values;
    couplings_.setConstant(t.size(), used_, -1);
    diagonal_ = precision_;
    for (Index n = 0; n < used_; ++n) {
      diagonal_ -= (t[n] + 1) * spectrum_.vectors.col(n).cwiseAbs2();
      for (Index m = used_; m < t.size(); ++m) {
        couplings_(m, n) = 2 * t[n] * (t[m] - 1) / std::max(t[n] - t[m], 1e-10);
      }
    }
  }

  const Matrix& correlation_;
  double log_determinant_;
  Index factors_;
  bool leading_only_;
  Index used_ = 0;
  Vector precision_;  // 1 / psi.
  Spectrum spectrum_;
  Matrix couplings_;
  Vector diagonal_;
};

// A uniqueness cannot exceed 1 - R^2 under the model, so starts are shares of that.
Vector own_start(const Vector& unexplained, Index factors, Index number) {
  const Index p = unexplained.size();
  if (number == 0) {
    return unexplained * (1 - static_cast<double>(factors) / static_cast<double>(2 * p));
  }
  Random random(number);
  Vector start(p);
  for (Index i = 0; i < p; ++i) start[i] = unexplained[i] * random.uniform();
  return start;
}

FactorFit fit_from(Discrepancy discrepancy, const Vector& start, const FactorSettings& settings) {
  const Box box{std::log(settings.lower), 0};
  const Minimum minimum =
      minimise(discrepancy, start.array().log(), box, kGradientTolerance, settings.most_steps);
  return {discrepancy.loadings(),
          (minimum.x.array() <= box.lower).select(settings.lower, minimum.x.array().exp()),
          std::max(discrepancy.value, 0.0),
          minimum.evaluations,
          minimum.converged,
          Vector()};
}

}  // namespace

std::optional<Precision> precision_of(const Matrix& correlation) {
  const std::optional<Matrix> upper = cholesky(correlation);
  if (!upper) return std::nullopt;
  Precision result{invert_upper(*upper), Vector(), 2 * upper->diagonal().array().log().sum()};
  result.unexplained = result.root.rowwise().squaredNorm().cwiseInverse();
  if (!(result.unexplained.array() > kSingular).all()) return std::nullopt;
  return result;
}

std::optional<FactorFit> ml_factors(const Matrix& correlation, const FactorSettings& settings) {
  const std::optional<Precision> precision = precision_of(correlation);
  if (!precision) return std::nullopt;
  const Vector& unexplained = precision->unexplained;
  const Discrepancy discrepancy(correlation, precision->log_determinant, settings.factors);

  const Index given = settings.starts.cols();
  const Index starts = given + settings.own_starts;
  const double flops = 2e4 * static_cast<double>(starts * correlation.size());
  const int team = team_size(starts, flops);
  std::vector<FactorFit> fits(starts);
  parallel_for(starts, team, [&](Index i, int) {
    const Vector start =
        i < given ? settings.starts.col(i) : own_start(unexplained, settings.factors, i - given);
    fits[i] = fit_from(discrepancy, start, settings);
  });

  Vector objectives(starts);
  Index best = 0;
  for (Index i = 0; i < starts; ++i) {
    objectives[i] = fits[i].objective;
    const double gain = objectives[best] - objectives[i];
    if (gain > 1e-8 || (gain > -1e-8 && fits[i].converged && !fits[best].converged)) best = i;
  }
  fits[best].objective_by_start = objectives;
  return fits[best];
}

Matrix correlation_relations(const Matrix& correlation) {
  const Vector noise = Vector::Constant(correlation.rows(), kRootNoise);
  return ordered_qr(square_root(correlation), noise).relations;
}

}  // namespace loadstone
