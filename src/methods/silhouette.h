// The mean silhouette width (Rousseeuw 1987).
#pragma once

#include "linalg/matrix.h"

namespace loadstone {

// One value for each column of `labels`, a partition of the rows of `points` numbered from 0. A row
// alone in its cluster has width 0. O(n^2), with each distance measured once for all partitions.
Vector mean_silhouettes(const Matrix& points, const Eigen::Ref<const Eigen::MatrixXi>& labels,
                        Metric metric);

}  // namespace loadstone
