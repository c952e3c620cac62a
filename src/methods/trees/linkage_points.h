// What the linkages that work from the points share.
#pragma once

#include "methods/trees/linkage.h"
#include "support/parallel.h"

namespace loadstone {

// A point to a column.
Matrix as_points(const RowSource& rows);

// Joins identical points at height 0, since a crowd of them would defeat the tree. Returns the
// rest.
std::vector<int> join_duplicates(const Matrix& points, Merges& merges);

// Runs the searches in batches on all threads. `prepare` and `finish` see each batch; the job's
// progress moves from `from` to `to`.
template <class Cost, class Prepare, class Finish>
void search_all(const PointTree& tree, std::vector<Neighbour>& searches, const Cost& cost,
                const Prepare& prepare, const Finish& finish, double from, double to) {
  const auto count = static_cast<Index>(searches.size());
  const Index batches = pieces(count, PointTree::kFan);
  const double flops = 3e4 * static_cast<double>(count);
  parallel_for(batches, team_size(batches, flops), [&](Index batch, int) {
    Neighbour* first = searches.data() + batch * PointTree::kFan;
    const Index size = std::min(PointTree::kFan, count - batch * PointTree::kFan);
    std::for_each(first, first + size, prepare);
    tree.search(first, size, cost);
    std::for_each(first, first + size, finish);
    report_progress(from + (to - from) * static_cast<double>(batch) / static_cast<double>(batches));
  });
}

}  // namespace loadstone
