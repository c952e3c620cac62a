// SplitMix64 (Steele, Lea and Flood 2014): a stream per task, the same on every platform.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

namespace loadstone {

class Random {
 public:
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0) : state_(seed + (stream << 32U)) {
    state_ = next();
  }

  // In (0, 1).
  double uniform() { return (static_cast<double>(next() >> 12U) + 0.5) * 0x1p-52; }

  // From 0 to count - 1.
  int below(std::ptrdiff_t count) {
    return static_cast<int>(uniform() * static_cast<double>(count));
  }

  // Box and Muller (1958).
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(6.283185307179586 * uniform());
  }

  // Twice a gamma variable, by the method of Marsaglia and Tsang (2000). `df` is a whole number.
  double chi_square(double df) {
    if (df < 2) return std::pow(normal(), 2);
    const double d = df / 2 - 1.0 / 3;
    while (true) {
      const double x = normal();
      const double v = std::pow(1 + x / std::sqrt(9 * d), 3);
      if (v > 0 && std::log(uniform()) < x * x / 2 + d * (1 - v + std::log(v))) return 2 * d * v;
    }
  }

 private:
  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31U);
  }

  std::uint64_t state_;
};

}  // namespace loadstone
