#include "methods/factors/rotation.h"

#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "linalg/dense.h"
#include "linalg/svd.h"
#include "methods/factors/rotation_criteria.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

constexpr int kMostRotationSteps = 20000;
constexpr int kPlainSteps = 100;
constexpr double kTolerance = 1e-10;

// The criteria take fourth powers, which must not overflow.
double own_unit(const Matrix& loadings) {
  const double size = loadings.cwiseAbs().maxCoeff();
  return size > 0 ? size : 1;
}

// A point of the search. `frame` is orthogonal, or has columns of length 1; the transform is the
// inverse of its transpose.
struct Point {
  Matrix frame;
  Matrix transform;
  Matrix slope;  // The gradient by `frame`, projected on the constraint.
  double value = std::numeric_limits<double>::infinity();
  bool converged = false;
};

// Gradient projection (Jennrich 2001, 2002), with the step lengths of Barzilai and Borwein (1988)
// and a line search that may rise above the last value but not above the last ten.
class Search {
 public:
  Search(const Matrix& loadings, const RotationSettings& settings)
      : loadings_(loadings), settings_(settings), rotated_(loadings), gradient_(loadings) {}

  Point descend(const Matrix& start) {
    Point point = evaluate(start);
    if (std::isinf(point.value)) return point;
    const double size = settings_.criterion == Criterion::kGeomin
                            ? point.value
                            : loadings_.rowwise().squaredNorm().squaredNorm();
    std::array<double, 10> recent{};
    recent.fill(point.value);
    double length = 0.1 / point.slope.norm();
    for (int step = 0; step < kMostRotationSteps; ++step) {
      checkpoint();
      point.converged = point.slope.norm() <= kTolerance * size;
      if (point.converged) break;
      if (step % kPlainSteps == kPlainSteps - 1) weigh_planes(point);
      const Matrix direction = by_plane(point.frame, point.slope, 1);
      const double squares = direction.cwiseProduct(point.slope).sum();
      const double ceiling = *std::max_element(recent.begin(), recent.end()) + 1e-14 * size;
      length = std::min(length, 1 / direction.norm());
      Point next;
      for (int halving = 0; !(next.value <= ceiling - 1e-4 * length * squares); ++halving) {
        if (halving == 40) return point;
        if (halving > 0) length /= 2;
        next = evaluate(point.frame - length * direction);
      }
      const Matrix moved = next.frame - point.frame;
      const Matrix turned = next.slope - point.slope;
      const double bend = moved.cwiseProduct(turned).sum();
      if (bend <= 0) {
        length *= 4;
      } else if (step % 2 == 0) {
        length = moved.cwiseProduct(by_plane(next.frame, moved, -1)).sum() / bend;
      } else {
        length = bend / turned.cwiseProduct(by_plane(next.frame, turned, 1)).sum();
      }
      recent[step % recent.size()] = next.value;
      point = std::move(next);
    }
    return point;
  }

 private:
  // Orthomax bends in the plane of two factors about as their sums of fourth powers, so beside
  // strong factors weak ones barely turn. A search that drags on divides its steps by that.
  void weigh_planes(const Point& point) {
    if (settings_.oblique || settings_.criterion > Criterion::kPromax) return;
    constexpr double kLeastShare = 1e-8;
    Vector powers = product(loadings_, point.transform).array().square().square().colwise().sum();
    powers = (powers / powers.maxCoeff()).cwiseMax(kLeastShare);
    bends_ = (powers.replicate(1, powers.size()).rowwise() + powers.transpose()) / 2;
  }

  // A change of the frame, with each plane's part divided by its bend to the power 1 or -1.
  Matrix by_plane(const Matrix& frame, const Matrix& change, int power) const {
    if (bends_.size() == 0) return change;
    Matrix turn = cross(frame, change);
    turn = (turn - turn.transpose()).eval() / 2;
    return product(frame,
                   power > 0 ? Matrix(turn.cwiseQuotient(bends_)) : turn.cwiseProduct(bends_));
  }

  Point evaluate(Matrix frame) {
    Point point;
    if (settings_.oblique) {
      frame.colwise().normalize();
      const std::optional<Matrix> inverse = invert_definite(cross(frame, frame));
      if (!inverse || inverse->diagonal().maxCoeff() > 1e10) return point;
      point.transform = product(frame, *inverse);
    } else {
      if (!orthonormalise(frame)) return point;
      point.transform = frame;
    }
    kernels().multiply(input(loadings_), input(point.transform), output(rotated_), false);
    point.value = criterion(settings_, rotated_, gradient_);
    const Matrix pull = cross(gradient_, rotated_);
    if (settings_.oblique) {
      point.slope = -product(point.transform, pull);
      point.slope += frame * pull.diagonal().asDiagonal();
    } else {
      point.slope = product(frame, (pull.transpose() - pull) / 2);
    }
    point.frame = std::move(frame);
    return point;
  }

  const Matrix& loadings_;
  const RotationSettings& settings_;
  Matrix rotated_;
  Matrix gradient_;
  Matrix bends_;
};

// The first start is nudged, since symmetric loadings can sit exactly on a stationary point.
Matrix starting_frame(const Matrix& first, Index number, bool oblique) {
  Random random(number);
  Matrix frame = random_matrix(first.rows(), first.cols(), random);
  if (number == 0)
    frame = product(first, invert_definite(cross(first, first)).value_or(first)) + 1e-3 * frame;
  if (number > 0 || !oblique) orthonormalise(frame);
  return frame;
}

// Hendrickson and White (1964): the least-squares map from varimax loadings to their signed powers.
Matrix promax(const Matrix& loadings, const Matrix& varimax, double power) {
  Matrix turned = product(loadings, varimax);
  turned /= own_unit(turned);
  const Matrix target = turned.array() * turned.array().abs().pow(power - 1);
  const std::optional<Matrix> inverse = invert_definite(cross(turned, turned));
  if (!inverse || inverse->diagonal().maxCoeff() > 1e14) return {};
  const Matrix map = product(*inverse, cross(turned, target));
  const std::optional<Matrix> covariance = invert_definite(cross(map, map));
  if (!covariance) return {};
  return product(varimax, map * covariance->diagonal().cwiseSqrt().asDiagonal());
}

}  // namespace

Rotation rotate(const Matrix& loadings, const RotationSettings& settings, const Matrix& first) {
  const Index k = loadings.cols();
  if (settings.criterion == Criterion::kNone || k == 1) return {Matrix::Identity(k, k), true};
  const double unit = own_unit(loadings);
  Matrix weighted = loadings / unit;
  RotationSettings scaled = settings;
  if (settings.normalise) {
    // A row of rounding errors has no direction, so it is not blown up to length 1.
    const Vector lengths = weighted.rowwise().norm();
    const Vector weights = (lengths.array() > 1e-14).select(lengths.cwiseInverse(), 0);
    weighted = weights.asDiagonal() * weighted;
  } else {
    scaled.target /= unit;
    if (settings.criterion == Criterion::kGeomin)
      scaled.parameter = std::clamp(settings.parameter / unit / unit, 1e-30, 1e30);
  }
  if (settings.criterion == Criterion::kPromax) scaled.parameter = 1;
  // Orthomax has one maximum in a plane.
  const Index starts = k == 2 && settings.criterion <= Criterion::kPromax ? 1 : settings.starts;

  std::vector<Point> ends(starts);
  const double flops = 500.0 * static_cast<double>(starts * k * k * (loadings.rows() + 200));
  parallel_for(starts, team_size(starts, flops, 8 * loadings.size()), [&](Index i, int) {
    ends[i] = Search(weighted, scaled).descend(starting_frame(first, i, settings.oblique));
  });
  const Point* best = ends.data();
  for (const Point& end : ends) {
    const bool lower = end.value < best->value - 1e-9 * std::abs(end.value) - 1e-14;
    if (end.converged == best->converged ? lower : end.converged) best = &end;
  }
  if (settings.criterion != Criterion::kPromax) return {best->transform, best->converged};
  return {promax(loadings, best->transform, settings.parameter), best->converged};
}

Matrix procrustes(const Matrix& loadings, const Matrix& goal) {
  const FullSvd svd = full_svd(cross(loadings, goal));
  return product(svd.left, svd.right.transpose());
}

// Factor j explains entry j of the diagonal of Phi L'L; these add up to the total communality.
RotatedLoadings arrange(const Matrix& loadings, const Matrix& transform, FactorOrder rule) {
  const std::optional<Matrix> phi = invert_definite(cross(transform, transform));
  if (!phi) return {};
  Matrix turned = product(loadings, transform);
  if (rule == FactorOrder::kAsGiven) return {turned, transform, *phi};
  turned /= own_unit(turned);
  Vector explained = turned.colwise().squaredNorm();
  if (rule == FactorOrder::kByVariance)
    explained = phi->cwiseProduct(cross(turned, turned)).rowwise().sum();
  std::vector<Index> order(transform.cols());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return explained[a] > explained[b]; });

  Matrix shuffle = Matrix::Zero(transform.cols(), transform.cols());
  for (Index j = 0; j < shuffle.cols(); ++j) {
    shuffle(order[j], j) = turned.col(order[j]).sum() < 0 ? -1 : 1;
  }
  const Matrix arranged = product(transform, shuffle);
  return {product(loadings, arranged), arranged, cross(shuffle, product(*phi, shuffle))};
}

}  // namespace loadstone
