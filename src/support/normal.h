// The standard normal distribution.
#pragma once

#include <cmath>

namespace loadstone {

constexpr double kPi = 3.141592653589793;

inline double normal_density(double z) { return std::exp(-z * z / 2) / std::sqrt(2 * kPi); }

inline double normal_below(double z) { return std::erfc(-z / std::sqrt(2.0)) / 2; }

// From the nearer tail, so that it keeps its digits.
inline double normal_between(double low, double high) {
  return low > 0 ? normal_below(-low) - normal_below(-high)
                 : normal_below(high) - normal_below(low);
}

}  // namespace loadstone
