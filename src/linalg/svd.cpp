#include "linalg/svd.h"

#include <cmath>
#include <stdexcept>

#include "linalg/dense.h"
#include "linalg/moments.h"

namespace loadstone {
namespace {

// Eigenvalues of Z'Z carry an error near eps times the largest. As shares of the largest:
constexpr double kTrusted = 1e-6;  // if all are above this, each singular value has 8 digits;
constexpr double kRedone = 1e-3;   // if not, those below this are found again;
constexpr double kNoise = 1e-28;   // below this the data itself says nothing.

bool trusted(const Vector& values, double noise) {
  return values[0] <= noise || values[values.size() - 1] >= kTrusted * values[0];
}

Index count_redone(const Vector& values) { return (values.array() < kRedone * values[0]).count(); }

// The data turned onto the trailing eigenvectors is small, so its own cross-products resolve them.
// If they need the same again, a square root of those stands in for the data; `held` is that root.
void refine(const RowSource& z, const Matrix* held, Spectrum& spectrum, double noise) {
  const Index count = count_redone(spectrum.values);
  const Matrix trailing = spectrum.vectors.rightCols(count);
  Matrix root = held == nullptr ? Matrix() : product(*held, trailing);
  const Matrix small = held == nullptr ? gram(z, trailing) : gram(rows_of(root));
  Spectrum inner = symmetric_eigen(small);
  if (!trusted(inner.values, noise)) {
    if (held == nullptr) root = square_root(small);
    refine(z, &root, inner, noise);
  }
  const double ceiling = spectrum.values[spectrum.values.size() - count - 1];
  spectrum.values.tail(count) = inner.values.cwiseMin(ceiling);
  spectrum.vectors.rightCols(count) = product(trailing, inner.vectors);
}

}  // namespace

Spectrum right_singular(const RowSource& z, const Matrix& cross, Index wanted) {
  const Choose choose = [&](const Vector& values) {
    return Ends{wanted, trusted(values, 0) ? 0 : count_redone(values)};
  };
  Spectrum spectrum = symmetric_eigen(cross, 4 * wanted < cross.rows() ? choose : Choose());
  const double noise = kNoise * spectrum.values[0];
  if (!trusted(spectrum.values, noise)) refine(z, nullptr, spectrum, noise);
  spectrum.values = spectrum.values.cwiseMax(0).cwiseSqrt();
  return spectrum;
}

// u = Zv / sigma loses orthogonality as sigma falls, so the weak columns are made orthogonal again.
// Where sigma is 0 any direction will do.
void left_singular(const RowSource& z, const Spectrum& right, MatrixSlot left, double noise) {
  const auto values = right.values.head(left.cols()).array();
  const Index defined = (values > noise * right.values[0]).count();
  const Index strong = (values > 1e-2 * right.values[0]).count();
  project(z, right.vectors.leftCols(defined) * values.head(defined).inverse().matrix().asDiagonal(),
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

Matrix square_root(Matrix cross) {
  const Vector lengths = to_cosines(cross);
  const Spectrum spectrum = symmetric_eigen(cross);
  const Vector roots = spectrum.values.cwiseMax(0).cwiseSqrt();
  return roots.asDiagonal() * spectrum.vectors.transpose() * lengths.asDiagonal();
}

}  // namespace loadstone
