// Distances from one query to many points. They are sums of differences, never |x|^2 - 2xq + |q|^2,
// so near points keep their digits.
#pragma once

#include "kernels/simd.h"

namespace loadstone {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// `Height` values from row i. A point is a box with no `high` corner.
template <class Value, Index Height, bool Boxes, bool Manhattan>
LOADSTONE_INLINE double distance_tile(Input low, const double* high, const double* query, Index i,
                                      bool take_root, double* out) {
  constexpr Index kStep = kLanesOf<Value>;
  const auto add_column = [&](Index j, Value * sums) __attribute__((always_inline)) {
    LOADSTONE_UNROLL
    for (Index r = 0; r < Height; ++r) {
      const Index at = j * low.stride + i + r * kStep;
      Value gap = load<Value>(low.data + at) - query[j];
      if constexpr (Boxes) {
        gap = greater(greater(gap, query[j] - load<Value>(high + at)), Value{});
      } else if constexpr (Manhattan) {
        gap = greater(gap, -gap);
      }
      sums[r] += Manhattan ? gap : gap * gap;
    }
  };
  // Odd columns have their own sums, so that additions need not wait for each other.
  Value sums[Height] = {};
  Value odd[Height] = {};
  for (Index j = 0; j + 1 < low.cols; j += 2) {
    add_column(j, sums);
    add_column(j + 1, odd);
  }
  if (low.cols % 2 == 1) add_column(low.cols - 1, sums);
  Value smallest = Value{} + kInfinity;
  LOADSTONE_UNROLL
  for (Index r = 0; r < Height; ++r) {
    sums[r] += odd[r];
    if (take_root) sums[r] = root(sums[r]);
    store(out + i + r * kStep, sums[r]);
    smallest = lesser(smallest, sums[r]);
  }
  return least(smallest);
}

template <bool Boxes, bool Manhattan>
double distance_tiles(Input low, const double* high, const double* query, bool take_root,
                      double* out) {
  double smallest = kInfinity;
  Index i = 0;
  for (; i + 4 * kLanes <= low.rows; i += 4 * kLanes) {
    smallest = lesser(
        smallest, distance_tile<Lanes, 4, Boxes, Manhattan>(low, high, query, i, take_root, out));
  }
  for (; i + kLanes <= low.rows; i += kLanes) {
    smallest = lesser(
        smallest, distance_tile<Lanes, 1, Boxes, Manhattan>(low, high, query, i, take_root, out));
  }
  for (; i < low.rows; ++i) {
    smallest = lesser(
        smallest, distance_tile<double, 1, Boxes, Manhattan>(low, high, query, i, take_root, out));
  }
  return smallest;
}

inline double distances(Input points, const double* query, Metric metric, double* out) {
  if (metric == Metric::kManhattan)
    return distance_tiles<false, true>(points, nullptr, query, false, out);
  return distance_tiles<false, false>(points, nullptr, query, metric == Metric::kEuclidean, out);
}

inline double box_distances(Input low, const double* high, const double* query, Metric metric,
                            double* out) {
  if (metric == Metric::kManhattan) return distance_tiles<true, true>(low, high, query, false, out);
  return distance_tiles<true, false>(low, high, query, metric == Metric::kEuclidean, out);
}

inline void least_columns(Input scores, int* out) {
  sweep(scores.rows, [=](Index i, auto zero) {
    auto best = zero + kInfinity;
    auto which = zero - 1;
    for (Index j = 0; j < scores.cols; ++j) {
      const auto score = load<decltype(zero)>(scores.column(j) + i);
      which = score < best ? zero + static_cast<double>(j) : which;
      best = lesser(score, best);
    }
    double found[kLanesOf<decltype(zero)>];
    store(found, which);
    for (const double& column : found) out[i + (&column - found)] = static_cast<int>(column);
  });
}

template <class Number>
void listed_distances(Input points, const int* listed, const Number* query, double* out) {
  const double* point[kListed];
  LOADSTONE_UNROLL
  for (Index s = 0; s < kListed; ++s) point[s] = points.column(listed[s]);
  Sum<1> sums[kListed] = {};
  sweep(
      points.rows, [&](Index j, auto zero) __attribute__((always_inline)) {
        const auto value = widen(query + j, zero);
        LOADSTONE_UNROLL
        for (Index s = 0; s < kListed; ++s) {
          const auto gap = value - load<decltype(zero)>(point[s] + j);
          sums[s].add(gap * gap);
        }
      });
  LOADSTONE_UNROLL
  for (Index s = 0; s < kListed; ++s) out[s] = sums[s].value();
}

// Each entry sinks through the sorted few, which takes no branch.
inline void least_few(Input scores, std::uint64_t mask, Output out) {
  sweep(scores.rows, [=](Index i, auto zero) {
    using Value = decltype(zero);
    using Word = std::conditional_t<kLanesOf<Value> == 1, std::uint64_t, LaneBits>;
    Value few[kListed - 1];
    LOADSTONE_UNROLL
    for (Value& value : few) value = zero + 0x1p1000;
    Word column{};
    for (Index j = 0; j < scores.cols; ++j, column += 1) {
      const Word bits = (load<Word>(scores.column(j) + i) & ~mask) | column;
      // Adding 0 keeps GCC from folding the bit operations into a slow compare and blend.
      Value entry = load<Value>(&bits) + zero;
      LOADSTONE_UNROLL
      for (Value& value : few) {
        const Value larger = greater(entry, value);
        value = lesser(entry, value);
        entry = larger;
      }
    }
    LOADSTONE_UNROLL
    for (Index s = 0; s < kListed - 1; ++s) store(out.column(s) + i, few[s]);
  });
}

}  // namespace
}  // namespace loadstone
