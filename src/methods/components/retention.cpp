#include "methods/components/retention.h"

#include <cmath>

#include "linalg/dense.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

// Bartlett's decomposition: the centred cross-products of normal data are distributed as TT', for
// T lower triangular with roots of chi-squares on its diagonal and normals below. Rows of length 1
// turn those cross-products into correlations.
Matrix null_correlation_root(Index n, Index p, Random& random) {
  Matrix root = Matrix::Zero(p, std::min(p, n - 1));
  for (Index j = 0; j < root.cols(); ++j) {
    root(j, j) = std::sqrt(random.chi_square(static_cast<double>(n - 1 - j)));
    for (Index i = j + 1; i < p; ++i) root(i, j) = random.normal();
  }
  root.rowwise().normalize();
  return root;
}

}  // namespace

Matrix null_eigenvalues(Index n, Index p, Index first, Index draws, bool reduced) {
  const Index rank = std::min(p, n - 1);
  Matrix values = Matrix::Zero(rank, draws);
  const double flops =
      static_cast<double>(draws * p * rank) * (2e3 + 10.0 * static_cast<double>(rank));
  parallel_for(draws, team_size(draws, flops, 4 * p * rank), [&](Index draw, int) {
    report_progress(static_cast<double>(draw) / static_cast<double>(draws));
    Random random(1, first + draw);
    Matrix root = null_correlation_root(n, p, random);
    if (reduced) root.transposeInPlace();
    const Matrix squares = cross(root, root);
    const Vector found = reduced ? reduced_eigenvalues(squares) : symmetric_eigenvalues(squares);
    values.col(draw).head(found.size()) = found;
  });
  return values;
}

Vector reduced_eigenvalues(const Matrix& correlation) {
  const std::optional<Matrix> inverse = invert_definite(correlation);
  if (!inverse) return {};
  Matrix reduced = correlation;
  reduced.diagonal() -= inverse->diagonal().cwiseInverse();
  return symmetric_eigenvalues(reduced);
}

Vector average_partials(const Matrix& correlation, const Spectrum& spectrum) {
  const Index p = correlation.rows();
  Matrix rest = correlation;
  Vector averages(p - 1);
  Index m = 0;
  for (; m < p - 1 && rest.diagonal().minCoeff() > 1e-10; ++m) {
    checkpoint();
    const Vector precision = rest.diagonal().cwiseInverse();
    const auto v = spectrum.vectors.col(m);
    double sum = 0;
    for (Index j = 0; j < p; ++j) {
      sum += precision[j] * rest.col(j).head(j).cwiseAbs2().dot(precision.head(j));
      rest.col(j).head(j + 1) -= spectrum.values[m] * v[j] * v.head(j + 1);
    }
    averages[m] = 2 * sum / static_cast<double>(p * (p - 1));
  }
  return averages.head(m);
}

}  // namespace loadstone
