#include "linalg/svd.h"

#include <cmath>
#include <stdexcept>

#include "linalg/dense.h"
#include "linalg/moments.h"

namespace loadstone {
namespace {

// Eigenvalues of Z'Z carry an error near eps times the largest. As shares of the largest:
constexpr double kTrusted = 1e-6;  // above this, a singular value has 8 digits;
constexpr double kCoupled = 1e-3;  // above this, a vector leaks too little to matter to the rest;
constexpr double kNoise = 1e-28;   // below this the data itself says nothing.

Index count_below(const Vector& values, double share) {
  return (values.array() < share * values[0]).count();
}

// The cross-products of the data turned onto some vectors.
using TurnedGram = std::function<Matrix(const Matrix& vectors)>;

// The data turned onto the untrusted vectors T is small, so its own cross-products resolve them.
// What the coupled vectors C leak into T is first removed by the small rotation
//   C + T X', T - C X,  for X = diag(C's values)^-1 (ZC)'(ZT).
// The new cross-products are so nearly diagonal that they can stand in for the data from there on.
void refine(Spectrum& spectrum, const TurnedGram& turned_gram, double noise) {
  const Index untrusted = count_below(spectrum.values, kTrusted);
  if (untrusted == 0 || spectrum.values[0] <= noise) return;
  const Index coupled = count_below(spectrum.values, kCoupled) - untrusted;
  auto vectors = spectrum.vectors.rightCols(coupled + untrusted);
  auto values = spectrum.values.tail(coupled + untrusted + 1);

  const Matrix products = turned_gram(vectors);
  const auto between = products.topRightCorner(coupled, untrusted);
  const Matrix leak = values.segment(1, coupled).cwiseInverse().asDiagonal() * between;
  Matrix small = products.bottomRightCorner(untrusted, untrusted) - cross(between, leak);
  small.triangularView<Eigen::StrictlyUpper>() = small.transpose();
  const Matrix trailing = vectors.rightCols(untrusted) - product(vectors.leftCols(coupled), leak);
  vectors.leftCols(coupled) += product(vectors.rightCols(untrusted), Matrix(leak.transpose()));

  Spectrum inner = symmetric_eigen(small);
  refine(
      inner, [&](const Matrix& v) { return cross(v, product(small, v)); }, noise);
  values.tail(untrusted) = inner.values.cwiseMin(values[coupled]);
  vectors.rightCols(untrusted) = product(trailing, inner.vectors);
}

// Of a positive definite operator. Four steps of the power method, from a block of random vectors,
// come within a factor of 3.
double eigenvalue_bound(const Operator& a, Index size) {
  Random random(1);
  Matrix block = random_matrix(size, 8, random);
  for (int step = 0; step < 4; ++step) block = a(block.normalized());
  return 3 * block.norm();
}

}  // namespace

Spectrum right_singular(const RowSource& z, const Matrix& cross, Index wanted) {
  Spectrum spectrum =
      symmetric_eigen(cross, std::min(wanted, cross.rows()), [](const Vector& values) {
        return count_below(values, kTrusted) == 0 ? 0 : count_below(values, kCoupled);
      });
  refine(
      spectrum, [&](const Matrix& v) { return gram(z, v); }, kNoise * spectrum.values[0]);
  spectrum.values = spectrum.values.cwiseMax(0).cwiseSqrt();
  return spectrum;
}

// u = Zv / sigma loses orthogonality as sigma falls, so the weak columns are made orthogonal again.
// Where sigma is 0 any direction will do.
void left_singular(const RowSource& z, const Spectrum& right, MatrixSlot left, double noise) {
  const auto values = right.values.head(left.cols()).array();
  const Index defined = (values > noise * right.values[0]).count();
  const Index strong = (values > 1e-2 * right.values[0]).count();
  if (defined > 0)
    project(z,
            right.vectors.leftCols(defined) * values.head(defined).inverse().matrix().asDiagonal(),
            output(left.leftCols(defined)));
  if (strong == left.cols()) return;

  Random random(1);
  left.rightCols(left.cols() - defined) = random_matrix(left.rows(), left.cols() - defined, random);
  Matrix weak = left.rightCols(left.cols() - strong);
  for (int round = 0; round < 2; ++round) {
    weak -= product(left.leftCols(strong), cross(left.leftCols(strong), weak));
    if (!orthonormalise(weak)) throw std::runtime_error("The components lost orthogonality.");
  }
  left.rightCols(weak.cols()) = weak;
}

FullSvd full_svd(const Matrix& a, bool square) {
  constexpr Index kMostSmall = 256;
  if (std::max(a.rows(), a.cols()) <= kMostSmall) return small_svd(a);
  if (a.rows() < a.cols()) {
    FullSvd turned = full_svd(a.transpose(), square);
    turned.left.swap(turned.right);
    return turned;
  }
  Spectrum right = right_singular(rows_of(a), cross(a, a));
  Matrix left(a.rows(), square ? a.rows() : a.cols());
  right.values.conservativeResizeLike(Vector::Zero(left.cols()));
  left_singular(rows_of(a), right, left);
  return {std::move(left), right.values.head(a.cols()), std::move(right.vectors)};
}

// With U'U = Z'Z, the inverse of Z'Z is U^-1 U^-1', and the part of column j that the earlier ones
// leave is more than their noise if |U^-1[, j]| . noise < 1.
std::optional<Whitening> quick_whitening(const Matrix& cosines, const Vector& noise) {
  const Index p = cosines.rows();
  const std::optional<Matrix> upper = cholesky(cosines);
  if (!upper) return std::nullopt;
  Whitening found{invert_upper(*upper), std::vector<Index>(p), Matrix(p, 0)};
  const Matrix& inverse = found.inverse;
  const auto condition = [&] {
    return eigenvalue_bound([&](const Matrix& v) { return cross(cosines, v); }, p) *
           eigenvalue_bound(
               [&](const Matrix& v) { return upper_product(inverse, cross(inverse, v)); }, p);
  };
  if (!(kTrusted * cosines.trace() * inverse.squaredNorm() < 1 || kTrusted * condition() < 1))
    return std::nullopt;
  for (Index j = 0; j < p; ++j) {
    if (!(inverse.col(j).head(j + 1).cwiseAbs().dot(noise.head(j + 1)) < 1)) return std::nullopt;
    found.kept[j] = j;
  }
  return found;
}

Matrix data_root(const RowSource& z, const Matrix& cross) {
  const Spectrum singular = right_singular(z, cross);
  return singular.values.asDiagonal() * singular.vectors.transpose();
}

Matrix square_root(Matrix cross) {
  const Vector lengths = to_cosines(cross);
  const Spectrum spectrum = symmetric_eigen(cross);
  const Vector roots = spectrum.values.cwiseMax(0).cwiseSqrt();
  return roots.asDiagonal() * spectrum.vectors.transpose() * lengths.asDiagonal();
}

}  // namespace loadstone
