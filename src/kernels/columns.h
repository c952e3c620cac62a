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

inline void orthomax_sums(const double* x, const double* y, Index n, double* out) {
  Sum sums[4] = {};
  sweep(n, [&](Index i, auto zero) {
    const auto a = load<decltype(zero)>(x + i);
    const auto b = load<decltype(zero)>(y + i);
    const auto u = a * a - b * b;
    const auto v = 2 * a * b;
    sums[0].add(u);
    sums[1].add(v);
    sums[2].add(u * u - v * v);
    sums[3].add(2 * u * v);
  });
  LOADSTONE_UNROLL
  for (int i = 0; i < 4; ++i) out[i] = sums[i].value();
}

inline void turn_pair(double* x, double* y, Index n, double c, double s) {
  sweep(n, [=](Index i, auto zero) {
    const auto a = load<decltype(zero)>(x + i);
    const auto b = load<decltype(zero)>(y + i);
    store(x + i, c * a + s * b);
    store(y + i, c * b - s * a);
  });
}

}  // namespace
}  // namespace loadstone
