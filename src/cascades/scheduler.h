// Runs the search's tasks from one LIFO stack, within limits on time and memory.
#pragma once

#include <chrono>

#include "base/arena.h"

namespace optimizer::cascades {

class Search;

// A unit of the search's work. A task that needs another's result pushes itself and then the other, and so runs again
// when the other is done.
class Task {
 public:
  virtual void run(Search& search) = 0;

 protected:
  ~Task() = default;
};

// Milliseconds since planning began. Tests supply their own.
class Clock {
 public:
  virtual double elapsed_ms() {
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// The limits take effect in three stages:
//   At the timeout or half the memory limit, the search is "short of time" and adds no more alternatives.
//   At 1.5 times the timeout or 3/4 of the memory limit, it is "out of time" and takes any complete plan.
//   At twice the timeout it gives up. The host's interrupt check does the same at the full memory limit.
class Scheduler {
 public:
  Scheduler(Clock& clock, double timeout_ms, std::size_t memory_limit_bytes = SIZE_MAX)
      : clock_(clock), timeout_ms_(timeout_ms), memory_limit_bytes_(memory_limit_bytes) {}

  void push(Task* task) { stack_.push_back(task); }

  // Runs the task and all that it pushes. A task may call this too. Throws Unsupported on giving up.
  void run(Task* task, Search& search);

  bool is_short_of_time() const { return pressure_ >= 1; }
  bool is_out_of_time() const { return pressure_ >= 1.5; }
  std::size_t tasks_run() const { return tasks_run_; }

 private:
  void check_limits();

  Clock& clock_;
  double timeout_ms_;
  std::size_t memory_limit_bytes_;
  Vec<Task*> stack_;
  std::size_t tasks_run_ = 0;
  double pressure_ = 0;  // The larger of time over the timeout and memory over half its limit. It never falls.
};

}  // namespace optimizer::cascades
