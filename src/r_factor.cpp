// Factor extraction and rotation, and the bootstrap that repeats them.
#include "methods/correlations/missing.h"
#include "methods/resampling/bootstrap.h"
#include "r_glue.h"

using namespace loadstone;

namespace {

FactorSettings factor_settings(const Rcpp::List& list) {
  return {choice_from<Extraction>(list["method"], {{"ml", Extraction::kLikelihood},
                                                   {"minres", Extraction::kLeastSquares},
                                                   {"pa", Extraction::kPrincipalAxes},
                                                   {"pc", Extraction::kComponents}}),
          Rcpp::as<int>(list["factors"]),
          matrix_from(list["starts"]),
          Rcpp::as<int>(list["nstart"]),
          Rcpp::as<double>(list["lower"]),
          Rcpp::as<int>(list["maxit"])};
}

RotationSettings rotation_settings(const Rcpp::List& list) {
  return {choice_from<Criterion>(list["criterion"], {{"none", Criterion::kNone},
                                                     {"orthomax", Criterion::kOrthomax},
                                                     {"promax", Criterion::kPromax},
                                                     {"oblimin", Criterion::kOblimin},
                                                     {"geomin", Criterion::kGeomin},
                                                     {"target", Criterion::kTarget}}),
          Rcpp::as<double>(list["parameter"]),
          Rcpp::as<bool>(list["oblique"]),
          Rcpp::as<bool>(list["normalize"]),
          Rcpp::as<int>(list["nstart"]),
          matrix_from(list["target"])};
}

Rcpp::List fit_to_r(const FactorFit& fit) {
  return named_list({{"loadings", to_r(fit.loadings)},
                     {"uniquenesses", to_r(fit.uniquenesses)},
                     {"objective", Rf_ScalarReal(fit.objective)},
                     {"evaluations", Rf_ScalarInteger(fit.evaluations)},
                     {"converged", Rf_ScalarLogical(static_cast<int>(fit.converged))},
                     {"by_start", to_r(fit.objective_by_start)}});
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP cpp_factors(SEXP correlation, SEXP settings) {
  const std::optional<FactorFit> fit =
      extract_factors(matrix_from(correlation), factor_settings(settings));
  return fit ? SEXP(fit_to_r(*fit)) : R_NilValue;
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_full_information_factors(SEXP table, SEXP r_moments, SEXP r_settings) {
  const Moments saturated = moments_from(r_moments);
  const FactorSettings settings = factor_settings(r_settings);
  const std::optional<FactorFit> start = extract_factors(saturated.correlation, settings);
  if (!start) return R_NilValue;
  return fit_to_r(full_information_factors(table_from(table), saturated, *start, settings));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_wide_factors(SEXP table, SEXP center, SEXP sd, SEXP settings) {
  const Table data = table_from(table);
  const Scaling scaling{vector_from(center),
                        vector_from(sd).cwiseInverse() / std::sqrt(data.count() - 1)};
  Matrix factor(data.cols(), data.rows);
  columns_of(data, scaling).fill(0, output(factor));
  return fit_to_r(wide_factors(factor, factor_settings(settings)));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_null_vectors(SEXP correlation) {
  return to_r(correlation_null_vectors(matrix_from(correlation)));
}

// NULL unless the matrix is clearly positive definite.
// [[Rcpp::export(rng = false)]]
SEXP cpp_precision(SEXP correlation) {
  const std::optional<Precision> found = precision_of(matrix_from(correlation));
  if (!found) return R_NilValue;
  return named_list({{"inverse", to_r(found->inverse())},
                     {"log_determinant", Rf_ScalarReal(found->log_determinant)}});
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_rotate(SEXP loadings, SEXP settings) {
  const Index k = Rf_ncols(loadings);
  const Rotation found =
      rotate(matrix_from(loadings), rotation_settings(settings), Matrix::Identity(k, k));
  return named_list({{"rotmat", to_r(found.transform)},
                     {"converged", Rf_ScalarLogical(static_cast<int>(found.converged))}});
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_arrange(SEXP loadings, SEXP rotmat, SEXP order) {
  const auto rule = choice_from<FactorOrder>(order, {{"given", FactorOrder::kAsGiven},
                                                     {"squares", FactorOrder::kBySquares},
                                                     {"variance", FactorOrder::kByVariance}});
  const RotatedLoadings result = arrange(matrix_from(loadings), matrix_from(rotmat), rule);
  return named_list({{"loadings", to_r(result.loadings)},
                     {"rotmat", to_r(result.transform)},
                     {"Phi", to_r(result.phi)}});
}

// `model` has `loadings` and `scale`; then `x_columns` for a CCA, or `rotmat`, `factors` and
// `rotation` for factors.
// [[Rcpp::export(rng = false)]]
SEXP cpp_bootstrap(SEXP table, SEXP estimator, SEXP counts, const Rcpp::List& model, int values,
                   int draws, int seed) {
  const Matrix loadings = matrix_from(model["loadings"]);
  const Vector scale = vector_from(model["scale"]);
  const auto run = [&](const Refit& refit) {
    return to_r(bootstrap(table_from(table), estimator_from(estimator), vector_from(counts), refit,
                          values, draws, seed));
  };
  if (model.containsElementNamed("x_columns"))
    return run(refit_canonical(loadings, Rcpp::as<int>(model["x_columns"])));
  if (!model.containsElementNamed("rotmat")) return run(refit_components(loadings, scale));
  return run(refit_factors(loadings, matrix_from(model["rotmat"]), scale,
                           factor_settings(model["factors"]),
                           rotation_settings(model["rotation"])));
}
