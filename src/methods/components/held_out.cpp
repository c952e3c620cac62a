#include "methods/components/held_out.h"

#include <algorithm>
#include <cmath>

#include "support/parallel.h"

namespace loadstone {

// Without a row z the sums of squares are diag(values) - pull zz'. Its eigenvalue j is the root of
//   1 = pull * sum(z^2 / (values - root))
// just under values[j], and z's squared coordinate there is 1 / (pull^2 sum(z^2 / (values -
// root)^2)).
Matrix held_out_distances(const MatrixView& squares, const Vector& values, const Vector& pull,
                          Index k) {
  constexpr int kHalvings = 30;
  const Index n = squares.rows();
  Matrix result = Matrix::Zero(n, 2);
  const double flops = 50.0 * kHalvings * static_cast<double>(squares.size() * k);
  parallel_for(n, team_size(n, flops), [&](Index i, int) {
    const Eigen::ArrayXd z2 = squares.row(i);
    double inside = 0;
    for (Index j = 0; j < k; ++j) {
      const double room = values[j] - (j + 1 < values.size() ? values[j + 1] : 0);
      const Eigen::ArrayXd apart = values.array() - values[j];
      // The root may lie any number of digits under its pole, so the search is on a log scale.
      double near = 1e-14 * values[j];
      double far = std::max(room, near);
      for (int step = 0; step < kHalvings; ++step) {
        const double drop = std::sqrt(near) * std::sqrt(far);
        (pull[i] * (z2 / (apart + drop)).sum() > 1 ? near : far) = drop;
      }
      const double square = std::min(1 / (pull[i] * pull[i] * (z2 / (apart + near).square()).sum()),
                                     z2.sum() - inside);
      const bool moved = pull[i] * (z2 / (apart + near)).sum() > 1;
      inside += moved ? square : z2[j];
      result(i, 0) += (moved ? square : z2[j]) / std::max(values[j] - near, 1e-12 * values[j]);
    }
    result(i, 1) = std::max(z2.sum() - inside, 0.0);
  });
  return result;
}

}  // namespace loadstone
