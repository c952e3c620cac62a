// Canonical correlations between a table's first columns and the rest.
#pragma once

#include "linalg/moments.h"

namespace loadstone {

struct CanonicalBlock {
  Matrix weights;       // Variables x rank, in the data's units; each variate has sum of squares 1.
  Matrix structure;     // Correlations of the variables with the variates.
  Matrix null_vectors;  // The block's dependencies among standardised columns; see Whitening.
};

struct Cca {
  Vector correlations;
  CanonicalBlock x;
  CanonicalBlock y;
};

// A dependent column gets weights of 0. The result is empty if a block does not vary.
// `table`, which may be null, is read again only if the data is ill-conditioned.
Cca cca(const Moments& moments, double rows, Index x_columns, const Table* table);

}  // namespace loadstone
