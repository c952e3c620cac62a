#include "methods/bootstrap.h"

#include <cmath>

#include "methods/cca.h"
#include "methods/pca.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

// A draw may flip its columns or swap close ones. The most congruent pairs are matched first.
Matrix aligned(const Matrix& found, const Matrix& reference) {
  const auto unit = [](Matrix columns) {
    for (auto column : columns.colwise()) column.normalize();
    return columns;
  };
  const Matrix congruence = cross(unit(found), unit(reference));
  Matrix open = congruence.cwiseAbs();
  Matrix result(reference.rows(), reference.cols());
  for (Index step = 0; step < reference.cols(); ++step) {
    Index from = 0;
    Index to = 0;
    open.maxCoeff(&from, &to);
    result.col(to) = std::copysign(1.0, congruence(from, to)) * found.col(from);
    open.row(from).setConstant(-1);
    open.col(to).setConstant(-1);
  }
  return result;
}

// An empty `scale` stands for each draw's own standard deviations.
MomentComponents components_of(const Moments& moments, const Vector& scale, Index wanted) {
  const Vector sd = moments.spread.cwiseQuotient(scale.size() == 0 ? moments.spread : scale);
  return moment_components(moments.correlation, sd, wanted);
}

}  // namespace

Matrix bootstrap(const Table& table, Estimator estimator, const Refit& refit, Index loadings,
                 Index draws, std::uint64_t seed) {
  Matrix result = Matrix::Constant(draws, loadings, std::nan(""));
  const double flops = static_cast<double>(draws * table.cols()) *
                       static_cast<double>((table.rows + 1000) * (table.cols() + 100));
  // Other estimators than Pearson's copy the data.
  const Index copies = estimator == Estimator::kPearson ? 0 : 2 * table.cols();
  const Index room = table.rows * (2 + copies) + table.cols() * (8 * table.cols() + 512);
  parallel_for(draws, team_size(draws, flops, room), [&](Index draw, int) {
    Random random(seed, draw);
    Vector times = Vector::Zero(table.rows);
    for (Index i = 0; i < table.rows; ++i) ++times[random.below(table.rows)];
    std::vector<int> rows(table.rows + 1);
    Table drawn = table;
    drawn.rows = 0;
    for (int i = 0; i < table.rows; ++i) {
      rows[drawn.rows] = table.chosen_rows == nullptr ? i + 1 : table.chosen_rows[i];
      const double count = times[drawn.rows] = times[i];
      drawn.rows += static_cast<Index>(count > 0);
    }
    drawn.chosen_rows = rows.data();
    drawn.weights = times.data();

    const Estimate estimate = estimate_moments(drawn, estimator);
    const Moments& found = estimate.moments;
    report_progress(static_cast<double>(draw) / static_cast<double>(draws));
    if (!(found.spread.array() > 0).all() || found.correlation.size() == 0 ||
        !found.correlation.allFinite())
      return;
    const Matrix refitted = refit(found, estimate.rows);
    if (refitted.size() == loadings) result.row(draw) = Vector::Map(refitted.data(), loadings);
  });
  return result;
}

Refit refit_components(const Matrix& rotation, const Vector& scale) {
  return [&](const Moments& moments, double) {
    return aligned(components_of(moments, scale, moments.spread.size()).rotation, rotation);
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
    return turn.converged && turn.transform.size() > 0
               ? aligned(product(loadings, turn.transform), reference)
               : Matrix();
  };
}

Refit refit_canonical(const Matrix& structure, Index x_columns) {
  return [&structure, x_columns](const Moments& moments, double rows) {
    const Cca fit = cca(moments, rows, x_columns, nullptr);
    const Index pairs = fit.correlations.size();
    if (pairs < structure.cols()) return Matrix();
    Matrix both(structure.rows(), pairs);
    both << fit.x.structure.leftCols(pairs), fit.y.structure.leftCols(pairs);
    return aligned(both, structure);
  };
}

}  // namespace loadstone
