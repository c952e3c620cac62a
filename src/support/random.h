// SplitMix64 (Steele, Lea and Flood 2014): a stream per task, the same on every platform.
#pragma once

#include <cstdint>

namespace loadstone {

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) { state_ = next(); }

  // In (0, 1).
  double uniform() { return (static_cast<double>(next() >> 12U) + 0.5) * 0x1p-52; }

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
