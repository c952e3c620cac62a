#include "support/parallel.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "support/host.h"

namespace loadstone {
namespace {

constexpr double kFlopsPerThread = 1e7;    // Less than this does not repay starting a thread.
constexpr Index kTeamNumbers = 6'000'000;  // 48 MB.
constexpr std::chrono::milliseconds kPollInterval{50};

struct Cancelled : std::exception {};

struct Team {
  std::atomic<Index> next_task{0};
  std::atomic<bool> failed{false};
  std::exception_ptr error;
  std::mutex mutex;
  std::condition_variable helper_done;
  std::size_t finished = 0;

  template <class Work>
  void guard(const Work& work) noexcept {
    try {
      work();
    } catch (...) {
      if (!failed.exchange(true)) error = std::current_exception();
    }
  }
};

std::atomic<double> share_done{0};
thread_local Team* current_team = nullptr;
thread_local bool is_helper = false;
thread_local double part_start = 0;
thread_local double part_width = 1;

void drain(Team& team, Index tasks, int worker, const Task& body) {
  current_team = &team;
  team.guard([&] {
    for (Index task = team.next_task++; task < tasks; task = team.next_task++) {
      checkpoint();
      body(task, worker);
    }
  });
  current_team = nullptr;
}

// The caller keeps answering interrupts while its helpers finish.
void await_helpers(Team& team, std::size_t helpers) {
  std::unique_lock<std::mutex> lock(team.mutex);
  while (
      !team.helper_done.wait_for(lock, kPollInterval, [&] { return team.finished == helpers; })) {
    if (!team.failed) team.guard(checkpoint);
  }
}

}  // namespace

void checkpoint() {
  if (current_team != nullptr && current_team->failed) throw Cancelled();
  if (is_helper) return;
  static std::chrono::steady_clock::time_point last_poll;
  const auto now = std::chrono::steady_clock::now();
  if (now - last_poll < kPollInterval) return;
  last_poll = now;
  host().poll(share_done);
}

void report_progress(double share) {
  if (part_width > 0) share_done.store(part_start + share * part_width, std::memory_order_relaxed);
}

JobPart::JobPart(double from, double to) : outer_start_(part_start), outer_width_(part_width) {
  part_start += from * part_width;
  part_width *= to - from;
}

JobPart::~JobPart() {
  part_start = outer_start_;
  part_width = outer_width_;
}

int affordable_threads(Index numbers_each) {
  return static_cast<int>(std::max<Index>(kTeamNumbers / std::max<Index>(numbers_each, 1), 2));
}

int team_size(Index tasks, double flops, Index numbers_each) {
  tasks = std::min<Index>(tasks, affordable_threads(numbers_each));
  const double useful = std::min(static_cast<double>(tasks), flops / kFlopsPerThread);
  if (current_team != nullptr || useful < 2) return 1;
  return host().threads(static_cast<int>(useful));
}

void parallel_for(Index tasks, int team_count, const Task& body) {
  if (team_count <= 1) {
    for (Index task = 0; task < tasks; ++task) {
      checkpoint();
      body(task, 0);
    }
    return;
  }
  Team team;
  const auto help = [&](int worker) {
    is_helper = true;
    drain(team, tasks, worker, body);
    const std::lock_guard<std::mutex> lock(team.mutex);
    ++team.finished;
    team.helper_done.notify_one();
  };
  std::vector<std::thread> helpers;
  team.guard([&] {
    for (int worker = 1; worker < team_count; ++worker) {
      try {
        helpers.emplace_back(help, worker);
      } catch (const std::system_error&) {
        break;  // The system has no more threads to give, and those that started can do it all.
      }
    }
  });
  drain(team, tasks, 0, body);
  await_helpers(team, helpers.size());
  for (std::thread& helper : helpers) helper.join();
  if (team.error) std::rethrow_exception(team.error);
}

void parallel_reduce(Index tasks, int team, const Task& body, const Task& merge) {
  std::atomic<Index> turn{0};
  parallel_for(tasks, team, [&](Index task, int worker) {
    body(task, worker);
    wait_until([&] { return turn == task; });
    merge(task, worker);
    ++turn;
  });
}

}  // namespace loadstone
