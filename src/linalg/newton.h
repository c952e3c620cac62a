// Minimises a smooth function over a box, by Newton steps inside a trust region.
#pragma once

#include "linalg/matrix.h"

namespace loadstone {

// A function at one point, with its first two derivatives.
class Objective {
 public:
  virtual ~Objective() = default;
  virtual void move_to(const Vector& x) = 0;
  virtual Vector hessian_times(const Vector& direction) const = 0;

  double value = 0;
  double value_noise = 0;  // Changes in `value` below this may be rounding.
  Vector gradient;
};

struct Box {
  double lower;
  double upper;
};

struct Minimum {
  Vector x;
  int evaluations = 0;
  bool converged = false;
};

// Stops when no free gradient entry exceeds `tolerance`. Leaves the objective at the minimum.
Minimum minimise(Objective& objective, const Vector& start, Box box, double tolerance,
                 int most_steps);

}  // namespace loadstone
