// Kernels that stream down whole columns.
#pragma once

#include "kernels/simd.h"

namespace loadstone {
namespace {

inline void standardise_real(const double* x, Index n, double shift, double multiplier,
                             double* out) {
  sweep(n, [=](Index i, auto zero) {
    __builtin_prefetch(x + n + i, 0, 2);  // The next block, while this one is worked on.
    store(out + i, (load<decltype(zero)>(x + i) - shift) * multiplier);
  });
}

inline void standardise_whole(const int* x, Index n, double shift, double multiplier, double* out) {
  using Ints = int __attribute__((vector_size(kLanes * sizeof(int))));
  constexpr double kMissing = std::numeric_limits<int>::min();
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  Index i = 0;
  for (; i + kLanes <= n; i += kLanes) {
    const Lanes value = __builtin_convertvector(load<Ints>(x + i), Lanes);
    store(out + i, value == kMissing ? Lanes{} + kNan : (value - shift) * multiplier);
  }
  for (; i < n; ++i) out[i] = x[i] == kMissing ? kNan : (x[i] - shift) * multiplier;
}

inline void row_squares(Input a, double* out) {
  sweep(a.rows, [=](Index i, auto sum) {
    for (Index j = 0; j < a.cols; ++j) {
      const auto value = load<decltype(sum)>(a.column(j) + i);
      sum += value * value;
    }
    store(out + i, sum);
  });
}

inline void update_and_apply(Output a, const double* v, const double* w, const double* u,
                             double* y) {
  std::memset(y, 0, a.rows * sizeof(double));
  for (Index j = 0; j < a.cols; ++j) {
    double* column = a.column(j);
    const double vj = v[j];
    const double wj = w[j];
    const double uj = u[j];
    column[j] -= 2 * vj * wj;
    Sum dot{};
    sweep(a.rows - j - 1, [&](Index offset, auto zero) {
      using Value = decltype(zero);
      const Index i = j + 1 + offset;
      const Value entry =
          load<Value>(column + i) - load<Value>(v + i) * wj - load<Value>(w + i) * vj;
      store(column + i, entry);
      store(y + i, load<Value>(y + i) + entry * uj);
      dot.add(entry * load<Value>(u + i));
    });
    y[j] += column[j] * uj + dot.value();
  }
}

inline double quartic_column(const double* x, const double* offsets, Index n, double own,
                             double down, double* out) {
  Sum squares{};
  sweep(n, [&](Index i, auto zero) {
    const auto value = load<decltype(zero)>(x + i);
    squares.add(value * value);
  });
  const double shared = down * squares.value();
  Sum dot{};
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
