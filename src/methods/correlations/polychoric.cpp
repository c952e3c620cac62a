#include <cmath>

#include "linalg/eigen.h"
#include "methods/correlations/correlation.h"
#include "support/normal.h"

namespace loadstone {
namespace {

constexpr double kMostCorrelation = 0.9999;

// From 0, Newton's steps approach the quantile from one side.
double normal_quantile(double share) {
  double z = 0;
  for (int step = 0; step < 100; ++step) {
    const double change = (normal_below(z) - share) * std::sqrt(2 * kPi) * std::exp(z * z / 2);
    z -= change;
    if (std::abs(change) < 1e-13) break;
  }
  return z;
}

// Eight-point Gauss-Legendre quadrature on [0, 1], from its Jacobi matrix (Golub and Welsch 1969).
const Matrix& quadrature() {
  static const Matrix kRule = [] {
    constexpr int kPoints = 8;
    Matrix jacobi = Matrix::Zero(kPoints, kPoints);
    for (int i = 1; i < kPoints; ++i)
      jacobi(i, i - 1) = jacobi(i - 1, i) = i / std::sqrt(4.0 * i * i - 1);
    const Spectrum spectrum = symmetric_eigen(jacobi);
    Matrix rule(kPoints, 2);
    rule << (spectrum.values.array() + 1) / 2, spectrum.vectors.row(0).cwiseAbs2().transpose();
    return rule;
  }();
  return kRule;
}

// With rho = sin(angle), the derivative by the angle of P(X < h, Y < k) is
// exp(-(h^2 + k^2 - 2 h k rho) / (2 (1 - rho^2))) / (2 pi) (Plackett 1954). So the probabilities at
// the grid of cuts can be carried along by integration as the search moves.
class CutGrid {
 public:
  CutGrid(const Vector& x_cuts, const Vector& y_cuts)
      : products_(x_cuts * y_cuts.transpose()),
        squares_(x_cuts.cwiseAbs2().replicate(1, y_cuts.size()).rowwise() +
                 y_cuts.cwiseAbs2().transpose()) {
    const auto margin = [](const Vector& cuts) {
      Vector below(cuts.size() + 2);
      below << 0, cuts.unaryExpr(&normal_below), 1;
      return below;
    };
    below_ = margin(x_cuts) * margin(y_cuts).transpose();
  }

  // The integrand sharpens towards an angle of pi / 2, so panels shrink with the distance from it.
  void move_to(double goal) {
    while (angle_ != goal) {
      const double reach = 0.35 * (kPi / 2 - std::abs(angle_));
      const double next = std::clamp(goal, angle_ - reach, angle_ + reach);
      for (const auto& node : quadrature().rowwise()) {
        inner(below_) += (next - angle_) * node[1] * density(angle_ + node[0] * (next - angle_));
      }
      angle_ = next;
    }
  }

  Eigen::ArrayXXd cell_probabilities() const { return differences(below_); }

  Eigen::ArrayXXd cell_slopes() const {
    Eigen::ArrayXXd slopes = Eigen::ArrayXXd::Zero(below_.rows(), below_.cols());
    inner(slopes) = density(angle_);
    return differences(slopes);
  }

 private:
  Eigen::ArrayXXd density(double angle) const {
    const double rho = std::sin(angle);
    return ((rho * products_ - squares_ / 2) * (1 / (1 - rho * rho))).max(-600).exp() * (0.5 / kPi);
  }
  static Eigen::Block<Eigen::ArrayXXd> inner(Eigen::ArrayXXd& grid) {
    return grid.block(1, 1, grid.rows() - 2, grid.cols() - 2);
  }
  static Eigen::ArrayXXd differences(const Eigen::ArrayXXd& grid) {
    const Index r = grid.rows() - 1;
    const Index c = grid.cols() - 1;
    return grid.bottomRightCorner(r, c) - grid.topRightCorner(r, c) - grid.bottomLeftCorner(r, c) +
           grid.topLeftCorner(r, c);
  }

  Eigen::ArrayXXd products_;
  Eigen::ArrayXXd squares_;
  Eigen::ArrayXXd below_;
  double angle_ = 0;
};

// The slope of a log-likelihood at some angle, and its expected curvature.
struct Score {
  double slope;
  double information;
  bool too_far;  // Something that was seen has a chance that is lost in rounding.
};

// The correlation sin(angle) at which the slope is 0. Fisher scoring, then the secant rule; a
// bracket on the slope's sign keeps both safe.
template <class ScoreAt>
double likeliest_correlation(const ScoreAt& score_at) {
  double high = std::asin(kMostCorrelation);
  double low = -high;
  double angle = 0;
  double last_angle = 0;
  double last_slope = 0;
  for (int step = 0; step < 100; ++step) {
    const Score score = score_at(angle);
    const bool too_far = step > 0 && score.too_far;
    const double slope = too_far ? -angle : score.slope;
    (slope > 0 ? low : high) = angle;
    const double bend = step < 2 ? score.information : (last_slope - slope) / (angle - last_angle);
    double next = angle + slope / bend;
    if (too_far || !(next >= low && next <= high) || step > 20) next = (low + high) / 2;
    last_angle = angle;
    last_slope = slope;
    angle = next;
    if (std::abs(angle - last_angle) < 1e-9) break;
  }
  return std::sin(angle);
}

}  // namespace

Vector normal_cuts(const Codes& column, const double* weights) {
  Vector counts = Vector::Zero(column.levels + 1);
  for (std::size_t i = 0; i < column.codes.size(); ++i)
    counts[column.codes[i]] += weight_of(weights, i);
  const double total = counts.head(column.levels).sum();
  Vector cuts(column.levels - 1);
  for (Index level = 0; level < cuts.size(); ++level)
    cuts[level] = normal_quantile(counts.head(level + 1).sum() / total);
  return cuts;
}

double polychoric(const Codes& x, const Vector& x_cuts, const Codes& y, const Vector& y_cuts,
                  const double* weights) {
  Eigen::ArrayXXd all = Eigen::ArrayXXd::Zero(x.levels + 1, y.levels + 1);
  for (std::size_t i = 0; i < x.codes.size(); ++i)
    all(x.codes[i], y.codes[i]) += weight_of(weights, i);
  Eigen::ArrayXXd counts = all.topLeftCorner(x.levels, y.levels);
  if ((counts.rowwise().sum() > 0).count() < 2 || (counts.colwise().sum() > 0).count() < 2)
    return std::nan("");
  // An empty cell in a 2 x 2 table would put the estimate at 1 or -1.
  if (counts.size() == 4) counts = (counts == 0).select(0.5, counts);

  CutGrid grid(x_cuts, y_cuts);
  return likeliest_correlation([&](double angle) {
    grid.move_to(angle);
    const Eigen::ArrayXXd chances = grid.cell_probabilities();
    const Eigen::ArrayXXd slopes = grid.cell_slopes();
    const Eigen::ArrayXXd ratios = slopes / chances.max(1e-15);
    return Score{(counts * ratios).sum(), counts.sum() * (ratios * slopes).sum(),
                 (counts > 0 && chances < 1e-14).any()};
  });
}

// Given z, a cut c lies at (c - z sin) / cos, whose slope in the angle is (c sin - z) / cos^2.
double polyserial(const Vector& z, const Codes& y, const Vector& y_cuts, const double* weights) {
  constexpr double kFar = 1e3;
  Vector cuts(y_cuts.size() + 2);
  cuts << -kFar, y_cuts, kFar;
  return likeliest_correlation([&](double angle) {
    const double sin = std::sin(angle);
    const double cos = std::cos(angle);
    Score score{0, 0, false};
    for (Index i = 0; i < z.size(); ++i) {
      if (std::isnan(z[i]) || y.codes[i] == y.levels) continue;
      const Eigen::Array2d ends = cuts.segment<2>(y.codes[i]);
      const Eigen::Array2d at = (ends - z[i] * sin) / cos;
      const Eigen::Array2d pull = at.unaryExpr(&normal_density) * (ends * sin - z[i]) / (cos * cos);
      const double chance = normal_between(at[0], at[1]);
      const double slope = (pull[1] - pull[0]) / chance;
      score.too_far = score.too_far || chance < 1e-300;
      score.slope += weight_of(weights, i) * slope;
      score.information += weight_of(weights, i) * slope * slope;
    }
    return score;
  });
}

}  // namespace loadstone
