#include "methods/plots/labels.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/parallel.h"

namespace loadstone {
namespace {

constexpr int kDirections = 24;
constexpr int kRings = 16;
constexpr int kSweeps = 6;
constexpr double kGap = 0.9;  // From a point to its text.

// A fault costs as much as moving the text this much further from its point.
constexpr double kOverText = 120;
constexpr double kOverPoint = 20;
constexpr double kOverLine = 6;
constexpr double kLinesCross = 3;

Spot operator-(Spot a, Spot b) { return {a.x - b.x, a.y - b.y}; }
double length(Spot a) { return std::sqrt(a.x * a.x + a.y * a.y); }
double turn(Spot a, Spot b) { return a.x * b.y - a.y * b.x; }

// They are apart only if an axis or the line's normal separates them.
bool line_meets_box(Spot from, Spot to, Spot middle, Spot half) {
  const Spot along = to - from;
  const Spot away = Spot{(from.x + to.x) / 2, (from.y + to.y) / 2} - middle;
  return std::abs(away.x) < half.x + std::abs(along.x) / 2 &&
         std::abs(away.y) < half.y + std::abs(along.y) / 2 &&
         std::abs(turn(away, along)) < half.x * std::abs(along.y) + half.y * std::abs(along.x);
}

bool lines_cross(Spot a, Spot b, Spot c, Spot d) {
  return turn(b - a, c - a) * turn(b - a, d - a) < 0 && turn(d - c, a - c) * turn(d - c, b - c) < 0;
}

// The text `gap` from its point in a direction of length 1, then pushed inside the panel.
Placement beside(const Label& label, Spot direction, double gap, Spot panel) {
  const auto place = [&](double point, double way, double half, double side) {
    const double wanted = point + gap * way + half * std::clamp(2 * way, -1.0, 1.0);
    return std::max(std::min(wanted, side - half), half);
  };
  const Spot middle{place(label.point.x, direction.x, label.half.x, panel.x),
                    place(label.point.y, direction.y, label.half.y, panel.y)};
  return {middle,
          {std::clamp(label.point.x, middle.x - label.half.x, middle.x + label.half.x),
           std::clamp(label.point.y, middle.y - label.half.y, middle.y + label.half.y)}};
}

double hides_mark(const Label& label, const Placement& at, const Label& other) {
  const Spot away = other.point - at.middle;
  const bool covers =
      std::abs(away.x) < label.half.x + kGap / 2 && std::abs(away.y) < label.half.y + kGap / 2;
  return (covers ? kOverPoint : 0) +
         (line_meets_box(other.tail, other.point, at.middle, label.half) ? kOverLine : 0);
}

double clash(const Label& a, const Placement& at_a, const Label& b, const Placement& at_b) {
  const Spot apart = at_a.middle - at_b.middle;
  const double across = a.half.x + b.half.x - std::abs(apart.x);
  const double up = a.half.y + b.half.y - std::abs(apart.y);
  return (across > 0 && up > 0 ? kOverText + across * up : 0) +
         (line_meets_box(a.point, at_a.nearest, at_b.middle, b.half) ? kOverLine : 0) +
         (line_meets_box(b.point, at_b.nearest, at_a.middle, a.half) ? kOverLine : 0) +
         (lines_cross(a.point, at_a.nearest, b.point, at_b.nearest) ? kLinesCross : 0);
}

// The cheapest place for label i while the others that are placed stay where they are. Straight on
// from an arrow, or above a point, is best.
Placement best_place(const std::vector<Label>& labels, const std::vector<Placement>& places,
                     std::size_t i, Spot panel) {
  const Label& label = labels[i];
  const Spot arrow = label.point - label.tail;
  const double step = 2 * std::acos(-1.0) / kDirections;
  const double onward = length(arrow) > 0 ? std::atan2(arrow.y, arrow.x) : kDirections * step / 4;
  const double per_step = length(arrow) > 0 ? 0.4 : 0.03;
  Placement best{};
  double least = std::numeric_limits<double>::infinity();
  for (int ring = 0; ring < kRings; ++ring) {
    const double gap = kGap + ring * (1 + ring / 8.0);
    for (int way = 0; way < kDirections && gap < least; ++way) {
      const int steps = (way + 1) / 2;
      const double angle = onward + (way % 2 == 0 ? steps : -steps) * step;
      const Placement trial = beside(label, {std::cos(angle), std::sin(angle)}, gap, panel);
      double cost = gap + per_step * steps;
      for (std::size_t j = 0; j < labels.size() && cost < least; ++j) {
        cost += hides_mark(label, trial, labels[j]);
        if (j != i && j < places.size()) cost += clash(label, trial, labels[j], places[j]);
      }
      if (cost < least) {
        least = cost;
        best = trial;
      }
    }
  }
  return best;
}

}  // namespace

// Greedy placement, and then each label in turn moves to its best place (Christensen, Marks and
// Shieber 1995).
std::vector<Placement> place_labels(const std::vector<Label>& labels, Spot panel) {
  std::vector<Placement> places;
  bool moved = true;
  for (int sweep = 0; sweep < kSweeps && moved; ++sweep) {
    moved = false;
    for (std::size_t i = 0; i < labels.size(); ++i) {
      checkpoint();
      const Placement found = best_place(labels, places, i, panel);
      moved = moved || i == places.size() || length(found.middle - places[i].middle) > 0;
      (i == places.size() ? places.emplace_back() : places[i]) = found;
    }
  }
  return places;
}

}  // namespace loadstone
