// Linear and quadratic discriminant analysis. Groups count from 0 and none is empty.
#pragma once

#include "linalg/moments.h"
#include "linalg/passes.h"

namespace loadstone {

struct GroupMoments {
  Vector sizes;
  Matrix means;    // A row for each group.
  Moments within;  // Pooled; `sd` is the root of the sum of squares, and `center` is not used.
  Matrix parts;    // Each group's part of the pooled correlations, side by side, if `separate`.
};

// Two passes. The sums of squares are not finite if a value is not.
GroupMoments group_moments(const Table& table, const int* groups, Index count, bool separate);

struct Discriminants {
  Matrix whitening;  // Variables x rank: gives a pooled covariance of I. Dependent columns have 0.
  Matrix scaling;    // Variables x min(rank, groups - 1).
  Vector strength;   // Ratios of between- to within-group standard deviation.
  Matrix null_vectors;  // See Whitening.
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

// A normal distribution for each group.
struct QuadraticRule {
  Matrix means;      // A row for each.
  Matrix whitening;  // Side by side, the upper triangles U with UU' the inverse of its covariance.
  Vector log_determinants;
  Vector prior;
};

// For leaving each row out of its own group's distribution, whose covariance has the divisor
// `freedom`.
struct Membership {
  const int* groups;
  Vector sizes;
  Vector freedom;
  Vector own_weights;
};

// As classify(), from the rows themselves. `left_out` may be null. O(n p^2) for each group.
void classify_quadratic(const Table& table, const QuadraticRule& rule, const Membership* left_out,
                        Output posterior, int* best);

}  // namespace loadstone
