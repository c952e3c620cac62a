// A band of a sparse matrix times a few dense vectors, which lie side by side in memory.
#pragma once

#include "kernels/simd.h"

namespace loadstone {
namespace {

// `Count` registers of the vectors, from `offset`.
template <bool Gather, Index Count>
void sparse_strip(SparseBand x, Input from, Output to, Index offset) {
  for (Index j = 0; j < x.cols; ++j) {
    const int ahead = x.begins[std::min(j + 4, x.cols - 1)];
    LOADSTONE_UNROLL
    for (int line = 0; line < 6; ++line) __builtin_prefetch(x.values + ahead + 8 * line);
    LOADSTONE_UNROLL
    for (int line = 0; line < 3; ++line) __builtin_prefetch(x.positions + ahead + 16 * line);
    Lanes held[Count] = {};
    LOADSTONE_UNROLL
    for (Index r = 0; r < (Gather ? 0 : Count); ++r)
      held[r] = load(from.column(j) + offset + r * kLanes);
    for (int at = x.begins[j], end = x.ends[j]; at < end; ++at) {
      const Index row = x.positions[at] - x.first_row;
      const double value = x.values[at];
      LOADSTONE_UNROLL
      for (Index r = 0; r < Count; ++r) {
        if constexpr (Gather) {
          held[r] += value * load(from.column(row) + offset + r * kLanes);
        } else {
          double* cell = to.column(row) + offset + r * kLanes;
          store(cell, load(cell) + value * held[r]);
        }
      }
    }
    LOADSTONE_UNROLL
    for (Index r = 0; r < (Gather ? Count : 0); ++r)
      store(to.column(j) + offset + r * kLanes, held[r]);
  }
}

template <bool Gather>
void sparse_product(SparseBand x, Input from, Output to) {
  Index offset = 0;
  for (; offset + 24 <= to.rows; offset += 24)
    sparse_strip<Gather, 24 / kLanes>(x, from, to, offset);
  if (to.rows - offset == 16) sparse_strip<Gather, 16 / kLanes>(x, from, to, offset);
  if (to.rows - offset == 8) sparse_strip<Gather, 8 / kLanes>(x, from, to, offset);
}

}  // namespace
}  // namespace loadstone
