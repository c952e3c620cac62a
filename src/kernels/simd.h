// One register of doubles, in the vector extension that GCC and clang share.
#pragma once

#include "kernels/prelude.h"

// -O2 does not unroll, and a tile stays in registers only if its loops are unrolled.
#define LOADSTONE_UNROLL _Pragma("GCC unroll 16")
#define LOADSTONE_INLINE inline __attribute__((always_inline))

namespace loadstone {
namespace {

constexpr Index kLanes = LOADSTONE_LANES;
#if LOADSTONE_LANES == 8 || defined(__aarch64__)
constexpr Index kRegisters = 32;
#else
constexpr Index kRegisters = 16;
#endif
using Lanes = double __attribute__((vector_size(kLanes * sizeof(double))));
using LaneBits = std::uint64_t __attribute__((vector_size(sizeof(Lanes))));
using Pair = double __attribute__((vector_size(2 * sizeof(double))));

template <class Value>
constexpr Index kLanesOf = std::is_same_v<Value, double> ? 1 : kLanes;

template <class Value = Lanes>
LOADSTONE_INLINE Value load(const void* from) {
  Value value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class Value>
LOADSTONE_INLINE void store(void* to, Value value) {
  std::memcpy(to, &value, sizeof value);
}

// GCC for Arm moves all of a tile's loads to the top, and then lacks the registers to hold them. It
// moves nothing across this.
LOADSTONE_INLINE void keep_order() {
#if defined(__aarch64__) && !defined(__clang__)
  __asm__ volatile("");
#endif
}

LOADSTONE_INLINE double total(double value) { return value; }

LOADSTONE_INLINE double total(Lanes value) {
  Pair pairs[kLanes / 2];
  store(pairs, value);
  LOADSTONE_UNROLL
  for (Index i = 1; i < kLanes / 2; ++i) pairs[0] += pairs[i];
  return pairs[0][0] + pairs[0][1];
}

template <class Value>
LOADSTONE_INLINE Value lesser(Value a, Value b) {
  return a < b ? a : b;
}

template <class Value>
LOADSTONE_INLINE Value greater(Value a, Value b) {
  return a > b ? a : b;
}

LOADSTONE_INLINE double least(double value) { return value; }

LOADSTONE_INLINE double least(Lanes value) {
  Pair pairs[kLanes / 2];
  store(pairs, value);
  LOADSTONE_UNROLL
  for (Index i = 1; i < kLanes / 2; ++i) pairs[0] = lesser(pairs[0], pairs[i]);
  return lesser<double>(pairs[0][0], pairs[0][1]);
}

LOADSTONE_INLINE double root(double value) { return __builtin_sqrt(value); }

// The vector extension has no square root.
LOADSTONE_INLINE Lanes root(Lanes value) {
#if LOADSTONE_LANES == 8
  return _mm512_maskz_sqrt_pd(0xff, value);
#elif LOADSTONE_LANES == 4
  return _mm256_sqrt_pd(value);
#elif defined(__x86_64__)
  return _mm_sqrt_pd(value);
#else
  return Lanes{root(value[0]), root(value[1])};
#endif
}

// A register of doubles from ints. GCC before 9 has no __builtin_convertvector().
LOADSTONE_INLINE Lanes load_whole(const int* from) {
#if LOADSTONE_LANES == 8
  return _mm512_maskz_cvtepi32_pd(0xff, load<__m256i>(from));
#elif LOADSTONE_LANES == 4
  return _mm256_cvtepi32_pd(load<__m128i>(from));
#else
  return Lanes{static_cast<double>(from[0]), static_cast<double>(from[1])};
#endif
}

// As many doubles as the second argument holds.
template <class Number>
LOADSTONE_INLINE double widen(const Number* from, double) {
  return *from;
}

LOADSTONE_INLINE Lanes widen(const double* from, Lanes) { return load(from); }

LOADSTONE_INLINE Lanes widen(const float* from, Lanes) {
#if LOADSTONE_LANES == 8
  return _mm512_maskz_cvtps_pd(0xff, load<__m256>(from));
#elif LOADSTONE_LANES == 4
  return _mm256_cvtps_pd(load<__m128>(from));
#else
  return Lanes{from[0], from[1]};
#endif
}

// Calls step(i, zero) over [0, n), where `zero` is a Lanes for each whole register and a double for
// each element left, so that one body serves both.
template <class Step>
LOADSTONE_INLINE void sweep(Index n, Step step) {
  Index i = 0;
  for (; i + kLanes <= n; i += kLanes) step(i, Lanes{});
  for (; i < n; ++i) step(i, 0.0);
}

// A running sum that takes either kind of step. Its chains take turns, so that an addition need not
// wait for the one before.
template <Index Chains>
struct Sum {
  Lanes chains[Chains];
  double rest;

  LOADSTONE_INLINE void add(Lanes value) {
    value += chains[0];
    LOADSTONE_UNROLL
    for (Index i = 1; i < Chains; ++i) chains[i - 1] = chains[i];
    chains[Chains - 1] = value;
  }
  LOADSTONE_INLINE void add(double value) { rest += value; }
  LOADSTONE_INLINE double value() const {
    Lanes all = chains[0];
    LOADSTONE_UNROLL
    for (Index i = 1; i < Chains; ++i) all += chains[i];
    return total(all) + rest;
  }
};

}  // namespace
}  // namespace loadstone
