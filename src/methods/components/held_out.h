// How far rows would lie from components that were fitted without them.
#pragma once

#include "linalg/matrix.h"

namespace loadstone {

// The rows of `squares` hold squared coordinates on all the components, whose sums of squares are
// `values`, in decreasing order; row i added `pull[i]` times its own to those. For each row, gives
// the sum of its squared coordinates on the first k components of the others, each over that
// component's sum of squares, and then what those leave of its squared length.
Matrix held_out_distances(const MatrixView& squares, const Vector& values, const Vector& pull,
                          Index k);

}  // namespace loadstone
