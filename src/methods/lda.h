// Linear discriminant analysis. Groups count from 0 and none is empty.
#pragma once

#include "linalg/moments.h"
#include "linalg/passes.h"

namespace loadstone {

struct GroupMoments {
  Vector sizes;
  Matrix means;    // A row for each group.
  Moments within;  // Pooled; `spread` is the root of the sum of squares, and `center` is not used.
};

// Two passes. The spreads are not finite if a value is not.
GroupMoments group_moments(const Table& table, const int* groups, Index count);

struct Discriminants {
  Matrix whitening;  // Variables x rank: gives a pooled covariance of I. Dependent columns have 0.
  Matrix scaling;    // Variables x min(rank, groups - 1).
  Vector strength;   // Ratios of between- to within-group standard deviation.
  Matrix relations;  // See OrderedQr.
};

// `freedom` divides the within-group sums of squares, and `between` weighs each group's mean.
// `table`, which may be null, is read again only if the data is ill-conditioned.
Discriminants discriminants(const GroupMoments& moments, double freedom, const Vector& between,
                            double tolerance, const Table* table, const int* groups);

// Posterior probabilities from scores, and the first most probable group; NaN and -1 for a row that
// is not finite. `centroids` holds a row of scores for each group.
void classify(const RowSource& scores, const Matrix& centroids, const Vector& prior,
              Output posterior, int* best);

// The same for each row of the table under the rule fitted to all the others, which takes
// `own_weights` out of the moments. O(n p^2).
void leave_one_out(const Table& table, const int* groups, const GroupMoments& moments,
                   const Matrix& whitening, double freedom, const Vector& prior,
                   const Vector& own_weights, Output posterior, int* best);

}  // namespace loadstone
