// Kernels that stream down whole columns.
#pragma once

#include "kernels/simd.h"

namespace loadstone {
namespace {

inline void standardise_real(const double* x, Index n, double shift, double multiplier, double* out,
                             const double* next) {
  sweep(n, [=](Index i, auto zero) {
    __builtin_prefetch(next + i, 0, 2);
    store(out + i, (load<decltype(zero)>(x + i) - shift) * multiplier);
  });
  __builtin_prefetch(next + n, 0, 2);  // An unaligned run ends on one more line.
}

inline void standardise_whole(const int* x, Index n, double shift, double multiplier, double* out) {
  constexpr double kMissing = std::numeric_limits<int>::min();
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  Index i = 0;
  for (; i + kLanes <= n; i += kLanes) {
    const Lanes value = load_whole(x + i);
    store(out + i, value == kMissing ? Lanes{} + kNan : (value - shift) * multiplier);
  }
  for (; i < n; ++i) out[i] = x[i] == kMissing ? kNan : (x[i] - shift) * multiplier;
}

inline PowerSums power_sums(const double* x, const double* weights, Index n) {
  Sum<2> first{};
  Sum<2> second{};
  sweep(n, [&](Index i, auto zero) {
    const auto value = load<decltype(zero)>(x + i);
    const auto weighted = weights == nullptr ? value : value * load<decltype(zero)>(weights + i);
    first.add(weighted);
    second.add(weighted * value);
  });
  return {first.value(), second.value()};
}

inline void row_squares(Input a, double* out) {
  // A few columns at a time are read in order, and leave each sum a short chain of additions.
  constexpr Index kColumns = 32;
  for (Index first = 0; first < a.cols; first += kColumns) {
    sweep(a.rows, [=](Index i, auto sum) {
      if (first > 0) sum = load<decltype(sum)>(out + i);
      for (Index j = first; j < std::min(first + kColumns, a.cols); ++j) {
        const auto value = load<decltype(sum)>(a.column(j) + i);
        sum += value * value;
      }
      store(out + i, sum);
    });
  }
}

// `Width` columns from j share each load of v, w, u and y.
template <Index Width>
LOADSTONE_INLINE void update_columns(Output a, const double* v, const double* w, const double* u,
                                     double* y, Index j) {
  double vj[Width];
  double wj[Width];
  double uj[Width];
  Sum<1> dots[Width] = {};
  LOADSTONE_UNROLL
  for (Index s = 0; s < Width; ++s) {
    vj[s] = v[j + s];
    wj[s] = w[j + s];
    uj[s] = u[j + s];
    for (Index i = j + s; i < j + Width; ++i) {
      const double entry = a.column(j + s)[i] -= v[i] * wj[s] + w[i] * vj[s];
      y[i] += entry * uj[s];
      if (i > j + s) dots[s].add(entry * u[i]);
    }
  }
  sweep(a.rows - j - Width, [&](Index offset, auto zero) {
    using Value = decltype(zero);
    const Index i = j + Width + offset;
    const auto vi = load<Value>(v + i);
    const auto wi = load<Value>(w + i);
    const auto ui = load<Value>(u + i);
    auto sum = load<Value>(y + i);
    LOADSTONE_UNROLL
    for (Index s = 0; s < Width; ++s) {
      const Value entry = load<Value>(a.column(j + s) + i) - vi * wj[s] - wi * vj[s];
      store(a.column(j + s) + i, entry);
      sum += entry * uj[s];
      dots[s].add(entry * ui);
    }
    store(y + i, sum);
  });
  LOADSTONE_UNROLL
  for (Index s = 0; s < Width; ++s) y[j + s] += dots[s].value();
}

inline void update_and_apply(Output a, const double* v, const double* w, const double* u,
                             double* y) {
  constexpr Index kWidth = kRegisters / 8;
  std::memset(y, 0, a.rows * sizeof(double));
  Index j = 0;
  for (; j + kWidth <= a.cols; j += kWidth) update_columns<kWidth>(a, v, w, u, y, j);
  for (; j < a.cols; ++j) update_columns<1>(a, v, w, u, y, j);
}

inline double quartic_column(const double* x, const double* offsets, Index n, double own,
                             double down, double* out) {
  Sum<4> squares{};
  sweep(n, [&](Index i, auto zero) {
    const auto value = load<decltype(zero)>(x + i);
    squares.add(value * value);
  });
  const double shared = down * squares.value();
  Sum<4> dot{};
  sweep(n, [&](Index i, auto zero) {
    const auto value = load<decltype(zero)>(x + i);
    const auto result = value * (own * value * value + load<decltype(zero)>(offsets + i) + shared);
    store(out + i, result);
    dot.add(value * result);
  });
  return dot.value();
}

}  // namespace
}  // namespace loadstone
