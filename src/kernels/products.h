// Matrix products on register tiles. Their operands are mostly blocks that were just centred into
// cache, so they are used where they lie; a general library would copy them once more.
#pragma once

#include "kernels/simd.h"

namespace loadstone {
namespace {

// A tile's sums, one operand and a value of the other must fit in the registers. SSE2 has no fused
// multiply-add, so needs one more.
constexpr Index kCrossTileRows = kRegisters == 32 ? 4 : 3;
constexpr Index kCrossTileCols = kRegisters == 32 ? 6 : kLanes == 4 ? 4 : 3;
constexpr Index kProductTileCols = kRegisters / 4;
constexpr Index kProductTileRegisters = kRegisters == 32 || kLanes == 4 ? 3 : 2;

// The part of the left operand that is reused from the second-level cache.
constexpr Index kCrossDepth = 512;
constexpr Index kCrossWidth = 72;
constexpr Index kProductHeight = 96;
constexpr Index kProductDepth = 512;

LOADSTONE_INLINE void look_ahead(Lookahead* ahead) {
  ++ahead->steps;
  const double* const* column = ahead->column;
  Index row = ahead->row;
  for (Index line = ahead->lines_per_step; line > 0 && column != ahead->end; --line) {
    __builtin_prefetch(*column + row, 0, 2);
    row += 8;
    if (row > ahead->last_row) {
      row = ahead->first_row;
      ++column;
    }
  }
  ahead->column = column;
  ahead->row = row;
}

// Calls body(0) to body(turns - 1), and looks ahead now and then if there is anywhere to look.
template <class Body>
LOADSTONE_INLINE void in_steps(Lookahead* ahead, Index turns, Body body) {
  const Index step = ahead == nullptr ? turns : 32;
  for (Index turn = 0; turn < turns;) {
    if (ahead != nullptr) look_ahead(ahead);
    for (const Index end = std::min(turn + step, turns); turn < end; ++turn) body(turn);
  }
}

// Tile (i, j) of c += a'b over `depth` rows from `first`. A tile that overhangs c repeats the last
// column and drops those sums.
LOADSTONE_INLINE void cross_tile(Input a, Input b, Output c, Index i, Index j, Index first,
                                 Index depth) {
  const double* left[kCrossTileRows];
  const double* right[kCrossTileCols];
  LOADSTONE_UNROLL
  for (Index r = 0; r < kCrossTileRows; ++r)
    left[r] = a.column(std::min(i + r, a.cols - 1)) + first;
  LOADSTONE_UNROLL
  for (Index s = 0; s < kCrossTileCols; ++s)
    right[s] = b.column(std::min(j + s, b.cols - 1)) + first;

  Lanes sums[kCrossTileCols][kCrossTileRows] = {};
  in_steps(
      a.ahead, depth / kLanes, [&](Index turn) __attribute__((always_inline)) {
        const Index k = turn * kLanes;
        Lanes x[kCrossTileRows];
        LOADSTONE_UNROLL
        for (Index r = 0; r < kCrossTileRows; ++r) x[r] = load(left[r] + k);
        LOADSTONE_UNROLL
        for (Index s = 0; s < kCrossTileCols; ++s) {
          const Lanes y = load(right[s] + k);
          LOADSTONE_UNROLL
          for (Index r = 0; r < kCrossTileRows; ++r) sums[s][r] += x[r] * y;
          keep_order();
        }
      });
  LOADSTONE_UNROLL
  for (Index s = 0; s < kCrossTileCols; ++s) {
    LOADSTONE_UNROLL
    for (Index r = 0; r < kCrossTileRows; ++r) {
      if (i + r >= c.rows || j + s >= c.cols) continue;
      double sum = total(sums[s][r]);
      for (Index rest = depth / kLanes * kLanes; rest < depth; ++rest)
        sum += left[r][rest] * right[s][rest];
      c.column(j + s)[i + r] += sum;
    }
  }
}

inline void add_cross(Input a, Input b, Output c, bool lower) {
  for (Index first = 0; first < a.rows; first += kCrossDepth) {
    const Index depth = std::min(kCrossDepth, a.rows - first);
    for (Index start = 0; start < a.cols; start += kCrossWidth) {
      const Index end = std::min(start + kCrossWidth, a.cols);
      for (Index j = 0; j < (lower ? end : b.cols); j += kCrossTileCols) {
        for (Index i = lower ? std::max(start, j) : start; i < end; i += kCrossTileRows) {
          cross_tile(a, b, {c.data, end, c.cols, c.stride}, i, j, first, depth);
        }
      }
    }
  }
}

// `Height` values of type Value, from row i, in the first `Width` columns of c (+)= ab.
template <class Value, Index Height, Index Width>
LOADSTONE_INLINE void product_tile(Input a, Input b, Output c, Index i, bool add) {
  constexpr Index kStep = kLanesOf<Value>;
  Value sums[Width][Height] = {};
  const double* left = a.data + i;
  in_steps(
      a.ahead, a.cols, [&](Index k) __attribute__((always_inline)) {
        Value x[Height];
        LOADSTONE_UNROLL
        for (Index r = 0; r < Height; ++r) x[r] = load<Value>(left + k * a.stride + r * kStep);
        LOADSTONE_UNROLL
        for (Index s = 0; s < Width; ++s) {
          const double y = b.data[s * b.stride + k];
          LOADSTONE_UNROLL
          for (Index r = 0; r < Height; ++r) sums[s][r] += x[r] * y;
          keep_order();
        }
      });
  LOADSTONE_UNROLL
  for (Index s = 0; s < Width; ++s) {
    LOADSTONE_UNROLL
    for (Index r = 0; r < Height; ++r) {
      double* to = c.column(s) + i + r * kStep;
      store(to, add ? load<Value>(to) + sums[s][r] : sums[s][r]);
    }
  }
}

// All of c (+)= ab, in strips of `Width` columns and then in narrower ones.
template <Index Width>
void product_strips(Input a, Input b, Output c, bool add) {
  constexpr Index kHeight = kProductTileRegisters * kLanes;
  for (; c.cols >= Width; c.cols -= Width, c.data += Width * c.stride, b.data += Width * b.stride) {
    Index i = 0;
    // Four registers go as two and two, since one alone has too few sums to hide their latency.
    for (; i + kHeight <= a.rows && (a.rows - i) / kLanes != kProductTileRegisters + 1;
         i += kHeight) {
      product_tile<Lanes, kProductTileRegisters, Width>(a, b, c, i, add);
    }
    for (; i + 2 * kLanes <= a.rows; i += 2 * kLanes)
      product_tile<Lanes, 2, Width>(a, b, c, i, add);
    for (; i + kLanes <= a.rows; i += kLanes) product_tile<Lanes, 1, Width>(a, b, c, i, add);
    for (; i < a.rows; ++i) product_tile<double, 1, Width>(a, b, c, i, add);
  }
  if constexpr (Width > 1) product_strips<Width / 2>(a, b, c, add);
}

inline void multiply(Input a, Input b, Output c, bool add) {
  for (Index i = 0; i < a.rows; i += kProductHeight) {
    const Index height = std::min(kProductHeight, a.rows - i);
    Index k = 0;
    do {
      const Index depth = std::min(kProductDepth, a.cols - k);
      product_strips<kProductTileCols>({a.column(k) + i, height, depth, a.stride, a.ahead},
                                       {b.data + k, depth, b.cols, b.stride},
                                       {c.data + i, height, c.cols, c.stride}, add || k > 0);
      k += depth;
    } while (k < a.cols);
  }
}

}  // namespace
}  // namespace loadstone
