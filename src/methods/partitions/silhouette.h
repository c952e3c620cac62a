// Silhouette widths (Rousseeuw 1987).
#pragma once

#include <functional>

#include "linalg/matrix.h"

namespace loadstone {

// A row of widths for each column of `labels`, a partition of the rows numbered from 0. A row
// alone in its cluster has width 0. O(n^2), with each distance measured once for all partitions.
// `from` gives a column of distances to every row for each of a run of rows, on any thread.
using Distances = std::function<Matrix(Index first, Index count)>;
Matrix silhouettes(const Distances& from, const Eigen::Ref<const Eigen::MatrixXi>& labels);

// `points` must outlive the result.
Distances distances_among(const Matrix& points, Metric metric);

}  // namespace loadstone
