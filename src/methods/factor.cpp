#include "methods/factor.h"

#include <atomic>
#include <cmath>
#include <vector>

#include "linalg/dense.h"
#include "linalg/svd.h"
#include "methods/factor_objective.h"
#include "methods/pca.h"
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
    return best_start(LeastSquares(form, settings.factors), unexplained, settings);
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

Matrix correlation_relations(const Matrix& correlation) {
  return ordered_qr(square_root(correlation), Vector::Constant(correlation.rows(), kRootNoise))
      .relations;
}

}  // namespace loadstone
