// Parallel loops. Threads live for one loop, so nothing is left running across a fork().
#pragma once

#include <functional>
#include <thread>

#include "support/index.h"

namespace loadstone {

using Task = std::function<void(Index task, int worker)>;

// The most threads that may each hold this many numbers: a team shares one allowance, which two
// threads may always pass.
int affordable_threads(Index numbers_each);

// Threads worth starting for `tasks` tasks that cost about `flops` in all, if each needs room for
// `numbers_each` of its own; 1 inside another loop.
int team_size(Index tasks, double flops, Index numbers_each = 0);

// Runs every task once. The first exception stops the team and is rethrown after the join.
void parallel_for(Index tasks, int team, const Task& body);

// As parallel_for(), and each body is followed by `merge`, one at a time and in task order.
// A sum merged this way has the same bits for any team.
void parallel_reduce(Index tasks, int team, const Task& body, const Task& merge);

// Throws if the user has interrupted or another thread has failed. Cheap, and safe on any thread.
void checkpoint();

// For a loop over very many short steps.
inline void checkpoint_at(std::size_t step) {
  constexpr std::size_t kStepsPerCheck = 1U << 18U;
  if (step % kStepsPerCheck == kStepsPerCheck - 1) checkpoint();
}

// A comparison with a checkpoint now and then, for sorts of many values. Pass it by std::ref().
template <class Less>
class Interruptible {
 public:
  explicit Interruptible(Less less) : less_(less) {}

  template <class Value>
  bool operator()(const Value& a, const Value& b) {
    checkpoint_at(count_++);
    return less_(a, b);
  }

 private:
  Less less_;
  std::size_t count_ = 0;
};

// For a task that needs earlier tasks to have ended. Tasks start in order, so this cannot deadlock.
template <class Condition>
void wait_until(const Condition& condition) {
  while (!condition()) {
    checkpoint();
    std::this_thread::yield();
  }
}

// The share of a long job that is done, which the host hears at a later checkpoint.
void report_progress(double share);

// While it lives, this thread's reports are of one part of the job, from one share to another.
class JobPart {
 public:
  JobPart(double from, double to);
  ~JobPart();
  JobPart(const JobPart&) = delete;
  JobPart& operator=(const JobPart&) = delete;

 private:
  double outer_start_;
  double outer_width_;
};

constexpr Index pieces(Index total, Index size) { return (total + size - 1) / size; }

}  // namespace loadstone
