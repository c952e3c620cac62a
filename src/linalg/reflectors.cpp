#include "linalg/reflectors.h"

#include <cmath>

#include "linalg/dense.h"
#include "support/parallel.h"

namespace loadstone {

double make_reflector(Eigen::Ref<Vector> x) {
  constexpr double kNegligible = 1e-140;  // Its square is still far from underflow.
  const double length = x.norm();
  if (!(length > kNegligible)) {
    x.setZero();
    return 0;
  }
  const double image = -std::copysign(length, x[0]);
  x[0] -= image;
  x /= std::sqrt(length * std::abs(x[0]));
  return image;
}

// The product is I - U T U', with T^-1 = I + the strict upper part of U'U.
Matrix group_factor(const MatrixView& u) {
  Matrix upper = cross(u, u).triangularView<Eigen::StrictlyUpper>();
  upper.diagonal().setOnes();
  return product(u, -invert_upper(upper));
}

void apply_reflectors(const Matrix& reflectors, Matrix& z) {
  constexpr Index kGroup = 48;
  constexpr Index kColumns = 64;
  const Index p = z.rows();
  const Index tasks = pieces(z.cols(), kColumns);
  for (Index first = (p - 1) / kGroup * kGroup; first >= 0; first -= kGroup) {
    const Index m = p - first;
    const auto u = reflectors.block(first, first, m, std::min(kGroup, m));
    const Matrix ut = group_factor(u);
    const double flops = 4.0 * static_cast<double>(u.size() * z.cols());
    parallel_for(tasks, team_size(tasks, flops), [&](Index task, int) {
      auto part =
          z.block(first, task * kColumns, m, std::min(kColumns, z.cols() - task * kColumns));
      kernels().multiply(input(ut), input(cross(u, part)), output(part), true);
    });
  }
}

}  // namespace loadstone
