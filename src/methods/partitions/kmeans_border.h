// The rows near a boundary between clusters. Late in k-means only they move, so they are copied
// out and settled among themselves, and the work follows the moves and not the passes.
#pragma once

#include <algorithm>
#include <vector>

#include "methods/partitions/kmeans.h"
#include "methods/partitions/kmeans_clusters.h"
#include "support/parallel.h"

namespace loadstone {

struct Candidate {
  Index row;
  Shortlist list;
  double due;  // How far its first two centres may travel, together, before it could move.
};

// Rows copied out of blocks.
template <class Number>
struct Picked {
  std::vector<Candidate> rows;
  std::vector<Number> values;  // Row after row.

  void add(const Candidate& candidate, Output block, Index i) {
    rows.push_back(candidate);
    values.resize(values.size() + block.cols);
    Number* to = &*(values.end() - block.cols);
    for (Index j = 0; j < block.cols; ++j) to[j] = static_cast<Number>(block.column(j)[i]);
  }
  void clear() {
    rows.clear();
    values.clear();
  }
};

// Filled as a pass goes by; how near a row must be is set from the pass before. Each row left out
// slows the descent, so they are held in single precision, and a pass has the last word.
class Border {
 public:
  static constexpr Index kMostBytes = 48'000'000;

  // The dearer a pass, the more rows are worth holding: an eighth for 20 centres, nearly all for
  // 150.
  static Index rows_wanted(Index rows, Index k) {
    return rows * std::clamp<Index>(k, 20, 150) / 160;
  }
  static Index row_bytes(Index cols) { return 4 * cols + 48; }

  Border(const RowSource& source, Index k)
      : total_(source.rows),
        cols_(source.cols),
        wanted_(rows_wanted(total_, k)),
        room_(std::min(total_, kMostBytes / row_bytes(cols_))),
        step_(pieces(total_, kSampled)),
        sample_(pieces(total_, step_)),
        values_(room_ * cols_) {
    rows_.reserve(room_);
  }

  double limit() const { return limit_; }
  double share() const { return static_cast<double>(size()) / static_cast<double>(total_); }

  void note_margins(Index first, const double* margins, Index count) {
    for (Index s = pieces(first, step_); s * step_ < first + count; ++s)
      sample_[s] = margins[s * step_ - first];
  }

  // Once it is full, further rows are not kept.
  void keep(const Picked<float>& picked) {
    const Index count = std::min(static_cast<Index>(picked.rows.size()), room_ - size());
    std::copy_n(picked.values.data(), count * cols_, values_.data() + size() * cols_);
    rows_.insert(rows_.end(), picked.rows.begin(), picked.rows.begin() + count);
  }

  // Empties it for a pass that follows one of so many moves.
  void expect(Index moves) {
    rows_.clear();
    const Index count = std::min(std::max(2 * moves, wanted_), room_ * 15 / 16);
    const auto quantile = sample_.begin() + count / step_;
    std::nth_element(sample_.begin(), quantile, sample_.end());
    limit_ = *quantile;
  }

  // Sweeps until one makes few enough moves. A sweep looks only at the rows whose centres have
  // travelled further than their margin (after Hamerly 2010), counted from the `screened` ones.
  void settle(Clusters& clusters, Matrix screened, const WeightedRows& data,
              std::vector<int>& labels, Index few_enough) {
    for (Candidate& row : rows_) put_first(labels[row.row], row.list);
    Vector travelled = Vector::Zero(screened.cols());
    std::vector<int> soon;
    std::vector<int> now;
    for (int sweep = 0;; ++sweep) {
      checkpoint();
      const Vector step = (clusters.centers() - screened).colwise().norm();
      travelled += step;
      screened = clusters.centers();
      if (sweep % kSweepsAhead == 0) {
        const Vector later = travelled.array() + (kSweepsAhead - 1) * (step.array() + step.mean());
        list_due(
            later, size(), [](int at) { return at; }, soon);
      }
      list_due(
          travelled, static_cast<Index>(soon.size()), [&](int at) { return soon[at]; }, now);
      if (visit(now, travelled, clusters, data) <= few_enough) break;
    }
    for (const Candidate& row : rows_) labels[row.row] = row.list[0];
  }

 private:
  static constexpr Index kSampled = 2048;
  static constexpr int kSweepsAhead = 8;  // For so long, only rows that may fall due are watched.

  Index size() const { return static_cast<Index>(rows_.size()); }
  const float* values(Index at) const { return values_.data() + at * cols_; }

  static void put_first(int label, Shortlist& list) {
    *std::find(list.begin(), list.end() - 1, label) = list[0];
    list[0] = label;
  }

  // Listed without a branch, which could not be predicted.
  template <class Among>
  void list_due(const Vector& travelled, Index count, Among among, std::vector<int>& due) const {
    due.resize(count);
    Index found = 0;
    for (int turn = 0; turn < count; ++turn) {
      due[found] = among(turn);
      const Candidate& row = rows_[due[found]];
      found += static_cast<Index>(travelled[row.list[0]] + travelled[row.list[1]] > row.due);
    }
    due.resize(found);
  }

  // Returns the moves made.
  Index visit(const std::vector<int>& due, const Vector& travelled, Clusters& clusters,
              const WeightedRows& data) {
    constexpr std::size_t kFetchedAhead = 4;
    constexpr Index kLine = 16;
    Index moves = 0;
    for (std::size_t turn = 0; turn < due.size(); ++turn) {
      const int next = due[std::min(turn + kFetchedAhead, due.size() - 1)];
      __builtin_prefetch(&rows_[next]);
      for (Index j = 0; j < cols_; j += kLine) __builtin_prefetch(values(next) + j);
      __builtin_prefetch(values(next + 1) - 1);
      Candidate& row = rows_[due[turn]];
      const double margin = clusters.transfer(values(due[turn]), data.weight(row.row), row.list);
      moves += static_cast<Index>(margin < 0);
      row.due = travelled[row.list[0]] + travelled[row.list[1]] + std::abs(margin);
    }
    return moves;
  }

  Index total_;
  Index cols_;
  Index wanted_;
  Index room_;
  Index step_;
  std::vector<double> sample_;
  double limit_ = -HUGE_VAL;
  std::vector<Candidate> rows_;
  Buffer<float> values_;
};

}  // namespace loadstone
