// Linkage on the stored triangle of distances, by the updates of Lance and Williams (1967).
#pragma once

#include "methods/trees/linkage.h"

namespace loadstone {

class Triangle {
 public:
  Triangle(const Vector& sizes, Linkage linkage);

  // Entry j of the result is the distance from i to j, for j > i. Fill these, then link.
  double* after(Index i) const { return rows_[i]; }
  Merges link();

 private:
  struct Round;

  Index count() const { return static_cast<Index>(rows_.size()); }
  double between(Index i, Index j) const { return i < j ? rows_[i][j] : rows_[j][i]; }
  bool may_come_nearer() const { return linkage_ >= Linkage::kMedian; }
  void offer(Neighbour& best, int to, double cost) const {
    if (cost <= best.cost && (cost < best.cost || best.to < 0 || names_[to] < names_[best.to])) {
      best = {best.from, to, cost};
    }
  }

  // Many merges at a time, in one streaming pass that closes up the gaps.
  Round mutual_pairs();
  void rewrite_row(const Round& round, Index row, double* spare) const;
  void run_round(const Round& round);

  // One merge at a time.
  Index position(int a) const;
  int neighbour(int a);
  void join(int cluster);
  void join_closest();

  Buffer<double> cells_;
  Linkage linkage_;
  Merges merges_;
  Index total_;

  // By position, which rounds change.
  std::vector<double*> rows_;
  std::vector<int> names_;  // The cluster's first row.
  std::vector<double> sizes_;
  NeighbourCache nearest_;
  std::vector<int> alive_;
};

}  // namespace loadstone
