#include "methods/factors/factor.h"

#include <atomic>
#include <cmath>
#include <vector>

#include "linalg/dense.h"
#include "linalg/svd.h"
#include "methods/components/pca.h"
#include "methods/factors/factor_objective.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

constexpr double kSingular = 1e-12;  // A variable with 1 - R^2 below this depends on the others.
constexpr double kGradientTolerance = 1e-9;

// A uniqueness cannot exceed 1 - R^2 under the model, so starts are shares of that. Principal axes
// start from all of it.
Vector own_start(const Vector& unexplained, const FactorSettings& settings, Index number) {
  const Index p = unexplained.size();
  if (number == 0 && settings.method == Extraction::kPrincipalAxes) return unexplained;
  if (number == 0)
    return unexplained * (1 - static_cast<double>(settings.factors) / static_cast<double>(2 * p));
  Random random(number);
  Vector start(p);
  for (Index i = 0; i < p; ++i) start[i] = unexplained[i] * random.uniform();
  return start;
}

template <class Model>
FactorFit fit_from(Model model, const Vector& start, const FactorSettings& settings) {
  const Box box{Model::encode(settings.lower), Model::encode(1)};
  const Minimum minimum = minimise(model, start.unaryExpr(&Model::encode), box, kGradientTolerance,
                                   settings.most_steps);
  return {model.loadings(),
          minimum.x.unaryExpr(
              [&](double x) { return x <= box.lower ? settings.lower : Model::decode(x); }),
          model.value,
          minimum.evaluations,
          minimum.converged,
          Vector()};
}

template <class Model>
FactorFit best_start(const Model& model, const Vector& unexplained,
                     const FactorSettings& settings) {
  const Index given = settings.starts.cols();
  const Index starts = given + settings.own_starts;
  const double flops = 2e4 * static_cast<double>(starts * unexplained.size() * unexplained.size());
  std::vector<FactorFit> fits(starts);
  std::atomic<int> done{0};
  parallel_for(starts, team_size(starts, flops, model.working_size()), [&](Index i, int) {
    fits[i] = fit_from(
        model, i < given ? settings.starts.col(i) : own_start(unexplained, settings, i - given),
        settings);
    if (starts > 1) report_progress(++done / static_cast<double>(starts));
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

// The x of length at most `reach` that makes x'Ax / 2 - b'x least: (A + shift I)^-1 b.
Vector bounded_solution(const Matrix& a, const Vector& b, double reach) {
  const Spectrum spectrum = symmetric_eigen(a);
  const Eigen::ArrayXd along = spectrum.vectors.transpose() * b;
  const Eigen::ArrayXd values = spectrum.values.cwiseMax(1e-12 * spectrum.values[0] + 1e-300);
  double shift = 0;
  // Newton's steps on 1 / |x| rise to the root (More and Sorensen 1983).
  for (int step = 0; step < 100; ++step) {
    const Eigen::ArrayXd x = along / (values + shift);
    const double length = x.matrix().norm();
    if (length <= reach * (1 + 1e-13)) break;
    shift += (length / reach - 1) * length * length / (x.square() / (values + shift)).sum();
  }
  return spectrum.vectors * (along / (values + shift)).matrix();
}

// A bound on a uniqueness does not bound the communality under least squares. So each row of
// loadings in turn is refitted within its bound (Harman and Fukuda 1966).
FactorFit within_bounds(FactorFit fit, const Matrix& correlation, double lower) {
  constexpr int kMostSweeps = 5000;
  Matrix& loadings = fit.loadings;
  if (loadings.rowwise().squaredNorm().maxCoeff() <= 1 - lower + 1e-9) return fit;
  double change = 1;
  for (int sweep = 0; sweep < kMostSweeps && change > 1e-9; ++sweep) {
    checkpoint();
    change = 0;
    Matrix squares = cross(loadings, loadings);
    for (Index i = 0; i < loadings.rows(); ++i) {
      const Vector before = loadings.row(i);
      squares -= before * before.transpose();
      const Vector after = bounded_solution(
          squares, loadings.transpose() * correlation.col(i) - before, std::sqrt(1 - lower));
      squares += after * after.transpose();
      loadings.row(i) = after;
      change = std::max(change, (after - before).cwiseAbs().maxCoeff());
    }
  }
  loadings = product(loadings, symmetric_eigen(cross(loadings, loadings)).vectors);
  Matrix residual = correlation - product(loadings, loadings.transpose());
  fit.uniquenesses =
      (residual.diagonal().array() < lower + 1e-9).select(lower, residual.diagonal());
  residual.diagonal().setZero();
  fit.objective = residual.squaredNorm() / 2;
  fit.converged = fit.converged && change < 1e-6;
  return fit;
}

std::optional<FactorFit> component_factors(const Matrix& correlation, Index factors) {
  const MomentComponents found =
      moment_components(correlation, Vector::Ones(correlation.rows()), factors);
  if (found.unit_variances[factors - 1] <= kSingular * found.unit_variances[0]) return std::nullopt;
  const Matrix loadings = found.loadings();
  return FactorFit{loadings,     (1 - loadings.rowwise().squaredNorm().array()).max(0),
                   std::nan(""), 0,
                   true,         Vector()};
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

// Iterated principal axes settle where the least-squares gradient vanishes, so they are solved so.
std::optional<FactorFit> extract_factors(const Matrix& correlation,
                                         const FactorSettings& settings) {
  if (settings.method == Extraction::kComponents)
    return component_factors(correlation, settings.factors);
  const std::optional<Precision> precision = precision_of(correlation);
  const CorrelationForm form{correlation, false};
  if (settings.method != Extraction::kLikelihood) {
    const Vector unexplained =
        precision ? precision->unexplained : Vector::Constant(correlation.rows(), 0.5);
    return within_bounds(best_start(LeastSquares(form, settings.factors), unexplained, settings),
                         correlation, settings.lower);
  }
  if (!precision) return std::nullopt;
  return best_start(Likelihood(form, settings.factors, precision->log_determinant),
                    precision->unexplained, settings);
}

// There is no R^2 to start from, so what the leading components leave unexplained stands in.
FactorFit wide_factors(const Matrix& factor, const FactorSettings& settings) {
  Likelihood model({factor, true}, settings.factors, 0);
  model.move_to(Vector::Zero(factor.rows()));
  const Vector unexplained =
      (1 - model.loadings().rowwise().squaredNorm().array()).max(settings.lower);
  return best_start(model, unexplained, settings);
}

Matrix correlation_null_vectors(const Matrix& correlation) {
  return ordered_qr(square_root(correlation), Vector::Constant(correlation.rows(), kRootNoise))
      .null_vectors;
}

}  // namespace loadstone
