#include "methods/factors/factor_objective.h"

#include "linalg/passes.h"

namespace loadstone {
namespace {

constexpr Index kSpareVectors = 4;
constexpr double kClearGap = 0.4;

// The nonzero eigenpairs of FF' come from those of the small F'F (Dai, Dutta and Maitra 2020).
Spectrum through_gram(const Matrix& factor, Index count) {
  const Spectrum small = symmetric_eigen(gram(rows_of(factor)), std::min(count, factor.cols()));
  count = std::min(count, (small.values.array() > 1e-12 * small.values[0]).count());
  const Vector inverse_roots = small.values.head(count).cwiseSqrt().cwiseInverse();
  return {small.values.head(count),
          product(factor, small.vectors.leftCols(count) * inverse_roots.asDiagonal())};
}

}  // namespace

FactorObjective::FactorObjective(CorrelationForm correlation, Index factors)
    : correlation_(correlation),
      factors_(factors),
      leading_only_(correlation.matrix.cols() >= 4 * (factors + kSpareVectors)) {
  Random random(1);
  if (leading_only_)
    spectrum_.vectors = random_matrix(correlation.matrix.rows(), factors + kSpareVectors, random);
}

void FactorObjective::decompose(const Vector& scale, const Vector& shift) {
  const Matrix& r = correlation_.matrix;
  const auto apply = [&](const Matrix& basis) {
    const Matrix along = cross(r, scale.asDiagonal() * basis);
    Matrix image = scale.asDiagonal() * (correlation_.factored ? product(r, along) : along);
    if (shift.size() > 0) image += shift.asDiagonal() * basis;
    return image;
  };
  leading_only_ = leading_only_ && refine_leading(apply, factors_, spectrum_);
  if (!leading_only_ && correlation_.factored) {
    spectrum_ = through_gram(scale.asDiagonal() * r, 3 * factors_ + 20);
  } else if (!leading_only_) {
    Matrix whole = scale.asDiagonal() * r * scale.asDiagonal();
    if (shift.size() > 0) whole.diagonal() += shift;
    spectrum_ = symmetric_eigen(whole);
  }
  if (!leading_only_) resume_at_gap();
  used_ = std::min(factors_, (spectrum_.values.array() > 1).count());
  couplings_.setConstant(spectrum_.values.size(), used_, -1);
}

// With too few factors, the gap that refinement needs lies further down the spectrum.
void FactorObjective::resume_at_gap() {
  const Vector& t = spectrum_.values;
  const Index most = std::min(t.size(), correlation_.matrix.cols() / 8);
  for (Index count = factors_ + kSpareVectors; count <= most && resumptions_left_ > 0; ++count) {
    if (t[count - 1] > kClearGap * t[factors_ - 1]) continue;
    spectrum_ = {t.head(count), spectrum_.vectors.leftCols(count)};
    leading_only_ = true;
    --resumptions_left_;
    return;
  }
}

Vector FactorObjective::hessian_times(const Vector& direction) const {
  const auto used = spectrum_.vectors.leftCols(used_);
  const Matrix along = cross(spectrum_.vectors, direction.asDiagonal() * used);
  const Matrix change = product(spectrum_.vectors, along.cwiseProduct(couplings_));
  return direction.cwiseProduct(diagonal_) - change.cwiseProduct(used).rowwise().sum();
}

Matrix FactorObjective::excess_loadings() const {
  Matrix loadings = Matrix::Zero(spectrum_.vectors.rows(), factors_);
  for (Index n = 0; n < used_; ++n)
    loadings.col(n) = std::sqrt(spectrum_.values[n] - 1) * spectrum_.vectors.col(n);
  return loadings;
}

void Likelihood::move_to(const Vector& x) {
  precision_ = (-x).array().exp();
  decompose(precision_.cwiseSqrt(), Vector());
  const Vector& t = spectrum_.values;
  value = (x + precision_).sum() - static_cast<double>(x.size()) - log_determinant_;
  value_noise = 2e-14 * precision_.sum();
  gradient = 1 - precision_.array();
  diagonal_ = precision_;
  for (Index n = 0; n < used_; ++n) {
    value -= t[n] - std::log(t[n]) - 1;
    gradient += (t[n] - 1) * spectrum_.vectors.col(n).cwiseAbs2();
    diagonal_ -= (t[n] + 1) * spectrum_.vectors.col(n).cwiseAbs2();
    for (Index m = used_; m < t.size(); ++m)
      couplings_(m, n) = 2 * t[n] * (t[m] - 1) / std::max(t[n] - t[m], 1e-10);
  }
}

LeastSquares::LeastSquares(CorrelationForm correlation, Index factors)
    : FactorObjective(correlation, factors),
      off_diagonal_squares_(correlation.matrix.squaredNorm() -
                            static_cast<double>(correlation.matrix.rows())) {}

void LeastSquares::move_to(const Vector& x) {
  const Vector common = 1 - x.array();
  diagonal_.setOnes(x.size());
  decompose(diagonal_, common);
  const Vector& t = spectrum_.values;
  value = (off_diagonal_squares_ + common.squaredNorm()) / 2;
  value_noise = 2e-14 * value;
  gradient = -common;
  for (Index n = 0; n < used_; ++n) {
    value -= (t[n] - 1) * (t[n] - 1) / 2;
    gradient += (t[n] - 1) * spectrum_.vectors.col(n).cwiseAbs2();
    diagonal_ -= 2 * spectrum_.vectors.col(n).cwiseAbs2();
    for (Index m = used_; m < t.size(); ++m)
      couplings_(m, n) = 2 * (t[m] - 1) / std::max(t[n] - t[m], 1e-10);
  }
}

}  // namespace loadstone
