#include "methods/resampling/bootstrap.h"

#include <cmath>

#include "linalg/dense.h"
#include "methods/canonical/cca.h"
#include "methods/components/pca.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

// A draw may flip its columns or swap close ones. The most congruent pairs are matched first.
// Returns the signed permutation that puts them back.
Matrix alignment(const Matrix& found, const Matrix& reference) {
  const auto unit = [](Matrix columns) {
    for (auto column : columns.colwise()) column.normalize();
    return columns;
  };
  const Matrix congruence = cross(unit(found), unit(reference));
  Matrix open = congruence.cwiseAbs();
  Matrix result = Matrix::Zero(found.cols(), reference.cols());
  for (Index step = 0; step < reference.cols(); ++step) {
    Index from = 0;
    Index to = 0;
    open.maxCoeff(&from, &to);
    result(from, to) = std::copysign(1.0, congruence(from, to));
    open.row(from).setConstant(-1);
    open.col(to).setConstant(-1);
  }
  return result;
}

// The loadings by columns, and then some further values.
Matrix strung(const Matrix& loadings, const Vector& further) {
  Matrix all(loadings.size() + further.size(), 1);
  all << Vector::Map(loadings.data(), loadings.size()), further;
  return all;
}

// The correlations of the factors that this transform gives, by columns of the lower triangle.
Vector factor_correlations(const Matrix& transform) {
  const Index k = transform.cols();
  const Matrix phi =
      invert_definite(cross(transform, transform)).value_or(Matrix::Constant(k, k, std::nan("")));
  Vector lower(k * (k - 1) / 2);
  for (Index j = 0, at = 0; j < k; at += k - ++j)
    lower.segment(at, k - j - 1) = phi.col(j).tail(k - j - 1);
  return lower;
}

// An empty `scale` stands for each draw's own standard deviations.
MomentComponents components_of(const Moments& moments, const Vector& scale, Index wanted) {
  const Vector sd = moments.sd.cwiseQuotient(scale.size() == 0 ? moments.sd : scale);
  return moment_components(moments.correlation, sd, wanted);
}

}  // namespace

Matrix bootstrap(const Table& table, Estimator estimator, const Vector& counts, const Refit& refit,
                 Index loadings, Index draws, std::uint64_t seed) {
  Matrix result = Matrix::Constant(draws, loadings, std::nan(""));
  const double flops = static_cast<double>(draws * table.cols()) *
                       static_cast<double>((table.rows + 1000) * (table.cols() + 100));
  // Other estimators than Pearson's copy the data.
  const Index copies = estimator == Estimator::kPearson ? 0 : 2 * table.cols();
  const Index room = table.rows * (2 + copies) + table.cols() * (8 * table.cols() + 512);
  parallel_for(draws, team_size(draws, flops, room), [&](Index draw, int) {
    Random random(seed, draw);
    Vector weights(table.rows);
    for (Index i = 0; i < table.rows; ++i) {
      const double times = counts[i] == 1 ? -std::log(random.uniform())
                                          : random.chi_square(2 * counts[i]) / (2 * counts[i]);
      weights[i] = times * weight_of(table.weights, i);
    }
    weights *= table.count() / weights.sum();
    Table drawn = table;
    drawn.weights = weights.data();

    const Estimate estimate = estimate_moments(drawn, estimator, 1e-6);
    const Moments& found = estimate.moments;
    report_progress(static_cast<double>(draw) / static_cast<double>(draws));
    if (!(found.sd.array() > 0).all() || found.correlation.size() == 0 ||
        !found.correlation.allFinite())
      return;
    const Matrix refitted = refit(found, estimate.rows);
    if (refitted.size() == loadings) result.row(draw) = Vector::Map(refitted.data(), loadings);
  });
  return result;
}

Refit refit_components(const Matrix& rotation, const Vector& scale) {
  return [&](const Moments& moments, double) {
    const Matrix found = components_of(moments, scale, moments.sd.size()).rotation;
    return product(found, alignment(found, rotation));
  };
}

// Each draw starts from the fit's solution, so that it stays with the same local optimum.
Refit refit_factors(const Matrix& unrotated, const Matrix& transform, const Vector& scale,
                    const FactorSettings& factors, const RotationSettings& rotation) {
  return [&, reference = product(unrotated, transform)](const Moments& moments, double) {
    Matrix loadings;
    if (factors.method == Extraction::kComponents) {
      loadings = components_of(moments, scale, factors.factors).loadings();
    } else {
      const std::optional<FactorFit> fit = extract_factors(moments.correlation, factors);
      if (!fit || !fit->converged) return Matrix();
      loadings = fit->loadings;
    }
    if (rotation.criterion != Criterion::kNone)
      loadings = product(loadings, procrustes(loadings, unrotated));
    const Rotation turn = rotate(loadings, rotation, transform);
    if (!turn.converged || turn.transform.size() == 0) return Matrix();
    const Matrix placed =
        product(turn.transform, alignment(product(loadings, turn.transform), reference));
    return strung(product(loadings, placed), factor_correlations(placed));
  };
}

Refit refit_canonical(const Matrix& structure, Index x_columns) {
  return [&structure, x_columns](const Moments& moments, double rows) {
    const Cca fit = cca(moments, rows, x_columns, nullptr);
    const Index pairs = fit.correlations.size();
    if (pairs < structure.cols()) return Matrix();
    Matrix both(structure.rows(), pairs);
    both << fit.x.structure.leftCols(pairs), fit.y.structure.leftCols(pairs);
    return strung(product(both, alignment(both, structure)),
                  fit.correlations.head(structure.cols()));
  };
}

}  // namespace loadstone
