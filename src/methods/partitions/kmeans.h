// k-means by single-row transfers (Hartigan 1975): a result has no row whose move would lower the
// sum of squares.
#pragma once

#include <cstdint>
#include <vector>

#include "linalg/passes.h"

namespace loadstone {

// Rows should be near unit size, and are screened faster if centred. `weights` may be null.
struct WeightedRows {
  RowSource rows;
  const double* weights;

  double weight(Index row) const { return weight_of(weights, row); }
};

struct Partition {
  std::vector<int> labels;  // From 0.
  Matrix centers;           // A row for each cluster.
  Vector sizes;             // Sums of weights. One is 0 only if distinct rows are too few.
  Vector within;            // Sums of squares.
  int passes = 0;
};

// The local optimum reached from these centres. O(npk) a pass.
Partition kmeans_from(const WeightedRows& data, const Matrix& centers);

// The best of `starts` such runs from greedy k-means++ centres; the first wins a tie. Clusters
// are numbered by decreasing size.
Partition kmeans(const WeightedRows& data, Index k, Index starts, std::uint64_t seed);

// The first of the nearest centres to each row, or -1 if its distances are not finite.
std::vector<int> nearest_centers(const RowSource& rows, const Matrix& centers);

}  // namespace loadstone
