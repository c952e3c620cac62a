#include "methods/kmeans.h"
#include "methods/linkage.h"
#include "methods/silhouette.h"
#include "r_glue.h"
#include "support/parallel.h"

using namespace loadstone;

namespace {

Rcpp::List tree_to_r(const Merges& merges, double unit) {
  Dendrogram tree = dendrogram(merges);
  for (double& height : tree.height) height *= unit;
  Rcpp::IntegerVector merge = Rcpp::wrap(tree.merge);
  merge.attr("dim") = Rcpp::IntegerVector{static_cast<int>(merges.size()), 2};
  return named_list({{"merge", Rcpp::RObject(merge)},
                     {"height", Rcpp::wrap(tree.height)},
                     {"order", Rcpp::wrap(tree.order)}});
}

// One unit for all columns, so that distances keep their proportions and their squares fit.
Scaling common_scaling(const Table& table, const Vector& center, double size) {
  return {harmless_shift(table, center), Vector::Constant(center.size(), normaliser(size))};
}

Metric metric_from(bool manhattan) { return manhattan ? Metric::kManhattan : Metric::kEuclidean; }

}  // namespace

// NULL if a distance is not finite.
// [[Rcpp::export(rng = false)]]
SEXP cpp_link_distances(SEXP distances, SEXP sizes, int linkage) {
  const auto values = vector_from(distances);
  constexpr Index kRun = 1 << 14;
  double largest = 0;
  for (Index first = 0; first < values.size(); first += kRun) {
    checkpoint();
    const auto run = values.segment(first, std::min(kRun, values.size() - first));
    if ((run * 0).sum() != 0) return R_NilValue;
    largest = std::max(largest, run.cwiseAbs().maxCoeff());
  }
  return tree_to_r(
      link_distances(values.data(), largest, vector_from(sizes), static_cast<Linkage>(linkage - 1)),
      1);
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_link_rows(SEXP table, SEXP shift, double size, SEXP sizes, int number, bool manhattan,
                   bool all_pairs) {
  const Table data = table_from(table);
  const Scaling scaling = common_scaling(data, vector_from(shift), size);
  const RowSource rows = rows_of(data, scaling);
  const auto linkage = static_cast<Linkage>(number - 1);
  const Merges merges =
      all_pairs ? link_all_pairs(rows, vector_from(sizes), metric_from(manhattan), linkage)
      : linkage == Linkage::kSingle ? link_single(rows, metric_from(manhattan))
                                    : link_ward(rows, vector_from(sizes));
  return tree_to_r(merges, 1 / scaling.multiplier[0]);
}

// From the rows of `start`, or if that is NULL from `starts` random starts.
// [[Rcpp::export(rng = false)]]
SEXP cpp_kmeans(SEXP table, SEXP center, double size, SEXP start, int k, int starts, int seed) {
  const Table data = table_from(table);
  const Scaling scaling = common_scaling(data, vector_from(center), size);
  const double unit = 1 / scaling.multiplier[0];
  const WeightedRows rows{rows_of(data, scaling), data.weights};
  const Partition found =
      Rf_isNull(start)
          ? kmeans(rows, k, starts, seed)
          : kmeans_from(rows, (matrix_from(start).rowwise() - scaling.center.transpose()) / unit);
  return named_list(
      {{"cluster", labels_to_r(found.labels)},
       {"centers", to_r(Matrix((found.centers * unit).rowwise() + scaling.center.transpose()))},
       {"withinss", to_r(Vector(found.within * unit * unit))},
       {"size", to_r(found.sizes)},
       {"passes", Rf_ScalarInteger(found.passes)}});
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_nearest_centers(SEXP table, SEXP centers) {
  const Table data = table_from(table);
  const Matrix given = matrix_from(centers);
  const double size = (given.rowwise() - given.row(0)).cwiseAbs().maxCoeff();
  const Scaling scaling = common_scaling(table_of(given), given.row(0), size);
  return labels_to_r(
      nearest_centers(rows_of(data, scaling),
                      (given.rowwise() - scaling.center.transpose()) * scaling.multiplier[0]));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_silhouettes(SEXP points, SEXP labels, bool manhattan) {
  const auto given = matrix_from(points);
  const std::vector<int> partitions = labels_from(labels);
  return to_r(
      mean_silhouettes(given * normaliser(given.cwiseAbs().maxCoeff()),
                       Eigen::MatrixXi::Map(partitions.data(), Rf_nrows(labels), Rf_ncols(labels)),
                       metric_from(manhattan)));
}

// In squares of `unit`.
// [[Rcpp::export(rng = false)]]
double cpp_between_squares(SEXP table, SEXP clusters, int k, SEXP center, double unit) {
  const Table data = table_from(table);
  const Scaling scaling{vector_from(center), Vector::Constant(data.cols(), 1 / unit)};
  const GroupMeans found =
      group_means(rows_of(data, scaling), labels_from(clusters).data(), k, data.weights);
  return found.means.rowwise().squaredNorm().dot(found.sizes);
}
