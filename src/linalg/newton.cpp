#include "linalg/newton.h"

#include <cmath>

#include "support/parallel.h"

namespace loadstone {
namespace {

// 1 where a coordinate may follow `direction`, and 0 where the box blocks it.
Vector unblocked(const Vector& x, const Vector& direction, Box box) {
  Vector free(x.size());
  for (Index i = 0; i < x.size(); ++i) {
    const bool blocked =
        direction[i] < 0 ? x[i] <= box.lower : direction[i] > 0 && x[i] >= box.upper;
    free[i] = blocked ? 0 : 1;
  }
  return free;
}

// The t > 0 with |step + t direction| = radius.
double distance_to_edge(const Vector& step, const Vector& direction, double radius) {
  const double a = direction.squaredNorm();
  const double b = step.dot(direction);
  return (std::sqrt(b * b + a * (radius * radius - step.squaredNorm())) - b) / a;
}

// Conjugate gradients on Hs = -g over the free coordinates. Negative curvature, or a step that
// would leave the region, ends the walk at the region's edge (Steihaug 1983).
Vector newton_step(const Objective& objective, const Vector& free, double radius) {
  Vector residual = -objective.gradient.cwiseProduct(free);
  Vector direction = residual;
  Vector step = Vector::Zero(free.size());
  double squares = residual.squaredNorm();
  const double enough = squares * std::clamp(squares, 1e-10, 1e-3);
  for (Index i = 0; i < 2 * free.size() && squares > enough; ++i) {
    const Vector image = objective.hessian_times(direction).cwiseProduct(free);
    const double curvature = direction.dot(image);
    const double edge = distance_to_edge(step, direction, radius);
    if (squares >= edge * curvature) return step + edge * direction;
    step += squares / curvature * direction;
    residual -= squares / curvature * image;
    const double previous = squares;
    squares = residual.squaredNorm();
    direction = residual + squares / previous * direction;
  }
  return step;
}

// A coordinate on a bound that the step would push outside is held, and the step is found again.
Vector feasible_target(const Objective& objective, const Vector& x, Vector free, Box box,
                       double radius) {
  while (true) {
    const Vector step = newton_step(objective, free, radius);
    const Vector allowed = unblocked(x, step, box);
    if (allowed.minCoeff() == 1) return (x + step).cwiseMax(box.lower).cwiseMin(box.upper);
    free.array() *= allowed.array();
  }
}

}  // namespace

Minimum minimise(Objective& objective, const Vector& start, Box box, double tolerance,
                 int most_steps) {
  Minimum result{start.cwiseMax(box.lower).cwiseMin(box.upper), 1, false};
  Vector& x = result.x;
  objective.move_to(x);
  const double widest = 2 * std::sqrt(x.size());
  double radius = widest / 4;
  for (int iteration = 0;; ++iteration) {
    checkpoint();
    const Vector free = unblocked(x, -objective.gradient, box);
    result.converged = objective.gradient.cwiseProduct(free).cwiseAbs().maxCoeff() <= tolerance;
    if (result.converged || iteration == most_steps || radius < 1e-14) return result;

    const Vector target = feasible_target(objective, x, free, box, radius);
    const Vector step = target - x;
    const double promised = -step.dot(objective.gradient + 0.5 * objective.hessian_times(step));
    if (!(promised > 0)) {
      radius = std::min(radius, step.norm()) / 4;
      continue;
    }
    const double before = objective.value;
    objective.move_to(target);
    ++result.evaluations;
    const double gained = before - objective.value + objective.value_noise;
    if (gained < 0.25 * promised) {
      radius = step.norm() / 4;
    } else if (gained > 0.75 * promised) {
      radius = std::clamp(2 * step.norm(), radius, widest);
    }
    if (gained > 1e-4 * promised) {
      x = target;
    } else {
      objective.move_to(x);
    }
  }
}

}  // namespace loadstone
