#include "methods/partitions/kmeans.h"
#include "methods/partitions/silhouette.h"
#include "methods/trees/linkage.h"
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

// Divides by `scale`, and then by one unit for all columns, so that distances keep their
// proportions and their squares fit. `size` is the largest standard deviation after `scale`.
struct CommonScaling : Scaling {
  CommonScaling(const Table& table, const Vector& shift, const Vector& scale, double size)
      : Scaling{harmless_shift(table, shift), normaliser(size) * scale.cwiseInverse()},
        unit(1 / normaliser(size)) {}

  Matrix apply(const Matrix& rows) const {
    return (rows.rowwise() - center.transpose()) * multiplier.asDiagonal();
  }
  Matrix undo(const Matrix& rows) const {
    return (rows * multiplier.cwiseInverse().asDiagonal()).rowwise() + center.transpose();
  }

  double unit;
};

Metric metric_from(SEXP name) {
  return choice_from<Metric>(
      name, {{"euclidean", Metric::kEuclidean},
             {"manhattan", Metric::kManhattan},
             {"correlation", Metric::kSquared}});  // Of rows that R has standardised.
}

Linkage linkage_from(SEXP name) {
  return choice_from<Linkage>(name, {{"ward.D", Linkage::kWardD},
                                     {"ward.D2", Linkage::kWardD2},
                                     {"single", Linkage::kSingle},
                                     {"complete", Linkage::kComplete},
                                     {"average", Linkage::kAverage},
                                     {"mcquitty", Linkage::kMcQuitty},
                                     {"median", Linkage::kMedian},
                                     {"centroid", Linkage::kCentroid}});
}

Rcpp::RObject silhouettes_of(const Distances& from, SEXP labels) {
  const std::vector<int> partitions = labels_from(labels);
  return to_r(silhouettes(
      from, Eigen::MatrixXi::Map(partitions.data(), Rf_nrows(labels), Rf_ncols(labels))));
}

}  // namespace

// NULL if a distance is not finite.
// [[Rcpp::export(rng = false)]]
SEXP cpp_link_distances(SEXP distances, SEXP sizes, SEXP linkage) {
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
      link_distances(values.data(), largest, vector_from(sizes), linkage_from(linkage)), 1);
}

// The distances of at most `most_held` clusters are held.
// [[Rcpp::export(rng = false)]]
SEXP cpp_link_rows(SEXP table, SEXP shift, SEXP scale, double size, SEXP sizes, SEXP method,
                   SEXP metric, int most_held) {
  const Table data = table_from(table);
  const CommonScaling scaling(data, vector_from(shift), vector_from(scale), size);
  const RowSource rows = rows_of(data, scaling);
  const Linkage linkage = linkage_from(method);
  const Merges merges = [&] {
    const Metric kind = metric_from(metric);
    if (most_held >= rows.rows) return link_all_pairs(rows, vector_from(sizes), kind, linkage);
    if (linkage == Linkage::kSingle) return link_single(rows, kind);
    if (linkage == Linkage::kWardD2) return link_ward(rows, vector_from(sizes));
    return link_by_lists(rows, vector_from(sizes), kind, linkage, most_held);
  }();
  return tree_to_r(merges, scaling.unit);
}

// From the rows of `start`, or if that is NULL from `starts` random starts.
// [[Rcpp::export(rng = false)]]
SEXP cpp_kmeans(SEXP table, SEXP center, SEXP scale, double size, SEXP start, int k, int starts,
                int seed) {
  const Table data = table_from(table);
  const CommonScaling scaling(data, vector_from(center), vector_from(scale), size);
  const WeightedRows rows{rows_of(data, scaling), data.weights};
  const Partition found = Rf_isNull(start) ? kmeans(rows, k, starts, seed)
                                           : kmeans_from(rows, scaling.apply(matrix_from(start)));
  return named_list({{"cluster", labels_to_r(found.labels)},
                     {"centers", to_r(scaling.undo(found.centers))},
                     {"withinss", to_r(Vector(found.within * scaling.unit * scaling.unit))},
                     {"size", to_r(found.sizes)},
                     {"passes", Rf_ScalarInteger(found.passes)}});
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_nearest_centers(SEXP table, SEXP centers, SEXP r_scale) {
  const Table data = table_from(table);
  const Matrix given = matrix_from(centers);
  const Vector scale = vector_from(r_scale);
  const double size =
      ((given.rowwise() - given.row(0)) * scale.cwiseInverse().asDiagonal()).cwiseAbs().maxCoeff();
  const CommonScaling scaling(table_of(given), given.row(0), scale, size);
  return labels_to_r(nearest_centers(rows_of(data, scaling), scaling.apply(given)));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_silhouettes(SEXP r_points, SEXP labels, SEXP metric) {
  const auto given = matrix_from(r_points);
  const Matrix points = given * normaliser(given.cwiseAbs().maxCoeff());
  return silhouettes_of(distances_among(points, metric_from(metric)), labels);
}

// From a square matrix of distances.
// [[Rcpp::export(rng = false)]]
SEXP cpp_distance_silhouettes(SEXP r_distances, SEXP labels) {
  const auto distances = matrix_from(r_distances);
  return silhouettes_of(
      [&](Index first, Index count) { return Matrix(distances.middleCols(first, count)); }, labels);
}

// Of the columns after dividing by `scale`.
// [[Rcpp::export(rng = false)]]
double cpp_between_squares(SEXP table, SEXP clusters, int k, SEXP center, SEXP scale) {
  const Table data = table_from(table);
  const Scaling scaling{vector_from(center), vector_from(scale).cwiseInverse()};
  const GroupMeans found =
      group_means(rows_of(data, scaling), labels_from(clusters).data(), k, data.weights);
  return found.means.rowwise().squaredNorm().dot(found.sizes);
}
