#include "methods/components/mixed_null.h"

#include <cmath>

#include "linalg/categories.h"
#include "linalg/eigen.h"
#include "support/parallel.h"

namespace loadstone {
namespace {

// Codes in these shares, and at least one of each, in a random order.
std::vector<int> shuffled_codes(const Vector& shares, Index rows, Random& random) {
  std::vector<int> codes;
  double below = 0;
  for (int level = 1; level <= shares.size(); ++level) {
    below += shares[level - 1];
    const Index least = static_cast<Index>(codes.size()) + 1;
    const Index most = std::max(least, rows - (shares.size() - level));
    codes.resize(std::clamp<Index>(std::llround(below * rows), least, most), level);
  }
  for (Index i = rows - 1; i > 0; --i) std::swap(codes[i], codes[random.below(i + 1)]);
  return codes;
}

}  // namespace

Vector mixed_null_eigenvalues(Index numbers, const std::vector<Vector>& shares,
                              const Vector& weights, double shrink, Index first, Index draws) {
  const Index rows = weights.size();
  Index order = numbers;
  for (const Vector& own : shares) order += own.size() + 1;
  const auto columns = numbers + static_cast<Index>(shares.size());
  Vector values(draws);
  const double flops = 1e2 * static_cast<double>(draws * (rows * columns + order * order));
  const int team = team_size(draws, flops, rows * columns + 3 * order * order);
  parallel_for(draws, team, [&](Index draw, int) {
    report_progress(static_cast<double>(draw) / static_cast<double>(draws));
    Random random(3, first + draw);
    const Matrix normal = Matrix::NullaryExpr(rows, numbers, [&] { return random.normal(); });
    std::vector<std::vector<int>> codes;
    codes.reserve(shares.size());
    Categories categories;
    for (const Vector& own : shares) {
      codes.push_back(shuffled_codes(own, rows, random));
      categories.columns.push_back({codes.back().data(), static_cast<int>(own.size())});
    }
    const Moments found = mixed_moments(table_of(normal, weights.data()), categories);
    // An indicator over the root of its share s has the variance 1 - s.
    Vector sd = (1 - found.center.array()).max(0).sqrt();
    sd.head(numbers).setOnes();
    values[draw] = symmetric_eigenvalues(sd.asDiagonal() * found.correlation * sd.asDiagonal())[0];
  });
  return 1 + shrink * (values.array() - 1);
}

}  // namespace loadstone
