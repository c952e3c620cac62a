#include "methods/plots/labels.h"
#include "r_glue.h"

using namespace loadstone;

// A row of `labels` holds x and y of a point, of its arrow's tail and of half its text. A row of
// the result holds those of the text's middle and of its nearest spot.
// [[Rcpp::export(rng = false)]]
SEXP cpp_place_labels(SEXP r_labels, double width, double height) {
  const auto given = matrix_from(r_labels);
  std::vector<Label> labels;
  for (const auto& row : given.rowwise())
    labels.push_back({{row[0], row[1]}, {row[2], row[3]}, {row[4], row[5]}});
  Matrix result(given.rows(), 4);
  Index i = 0;
  for (const Placement& place : place_labels(labels, {width, height}))
    result.row(i++) << place.middle.x, place.middle.y, place.nearest.x, place.nearest.y;
  return to_r(result);
}
