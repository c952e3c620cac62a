#include "methods/trees/linkage_points.h"

#include <string_view>

namespace loadstone {

Matrix as_points(const RowSource& rows) {
  Matrix points(rows.cols, rows.rows);
  Pass(rows, 256, 0).run([&](Index first, Output block, int) {
    points.middleCols(first, block.rows) = view(block).transpose().array() + 0.0;  // No -0.
  });
  return points;
}

std::vector<int> join_duplicates(const Matrix& points, Merges& merges) {
  const auto bytes = [&](Index row) {
    return std::string_view(static_cast<const char*>(static_cast<const void*>(&points(0, row))),
                            points.rows() * sizeof(double));
  };
  std::vector<int> distinct;
  std::vector<int> seen(2 * points.cols(), -1);  // A hash table that probes linearly.
  for (int row = 0; row < points.cols(); ++row) {
    checkpoint_at(row);
    std::size_t at = std::hash<std::string_view>()(bytes(row)) % seen.size();
    while (seen[at] >= 0 && bytes(seen[at]) != bytes(row)) at = (at + 1) % seen.size();
    if (seen[at] >= 0) {
      merges.push_back({seen[at], row, 0});
    } else {
      distinct.push_back(seen[at] = row);
    }
  }
  Interruptible earlier([](const Merge& x, const Merge& y) { return x.a < y.a; });
  std::stable_sort(merges.begin(), merges.end(), std::ref(earlier));
  return distinct;
}

}  // namespace loadstone
