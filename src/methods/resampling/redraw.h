// Correlations of data like the user's: the same estimator, margins, gaps and weights.
#pragma once

#include "methods/correlations/correlation.h"

namespace loadstone {

// Each gives a column of p x p values for each of `count` draws, the first being number `first`.
// Draws come from a private fixed seed. One that can't be estimated is NaN.

// Draws of the estimate's sampling error. Each is the sum of the rows' influences with random
// signs, found by moving each weight a little up or down. Unlike a bootstrap's, these leave a row's
// square the same in every draw, as it is in the statistic that they are compared with.
// `fitted` counts the coefficients, a mean among them, by which each column was fitted to the rows.
Matrix correlation_errors(const Table& table, Estimator estimator, double fitted, Index first,
                          Index count);

// Estimates for independent columns: each column's values change places, and its gaps stay.
Matrix shuffled_correlations(const Table& table, Estimator estimator, Index first, Index count);

}  // namespace loadstone
