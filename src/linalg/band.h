// Reduction of a large symmetric matrix to tridiagonal form by way of a band (Bischof, Lang and Sun
// 2000). The direct way reads the whole matrix for each column, so it waits on memory; this reads
// it for each panel, but makes each eigenvector twice as dear.
#pragma once

#include "linalg/reflectors.h"

namespace loadstone {

// a = Q P T P' Q'. `reduced` holds T and Q.
struct TwoStages {
  Tridiagonal reduced;
  Vector chasers;  // The reflectors of P, one sweep after another; empty unless asked for.

  void apply_chasers(Matrix& z) const;  // z = Pz.
};

// 4/3 p^3 flops, nearly all in products.
TwoStages reduce_by_band(Matrix a, bool for_vectors);

}  // namespace loadstone
