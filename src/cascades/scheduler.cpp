#include "cascades/scheduler.h"

#include "base/interrupt.h"

namespace optimizer::cascades {

void Scheduler::run(Task* task, Search& search) {
  constexpr std::size_t tasks_per_clock_reading = 16;
  const std::size_t floor = stack_.size();
  push(task);
  while (stack_.size() > floor) {
    check_interrupts();
    if (tasks_run_++ % tasks_per_clock_reading == 0) check_limits();
    Task* next = stack_.back();
    stack_.pop_back();
    next->run(search);
  }
}

void Scheduler::check_limits() {
  pressure_ = std::max(pressure_, 2 * double(Arena::current->bytes_held()) / double(memory_limit_bytes_));
  if (timeout_ms_ <= 0) return;
  const double elapsed = clock_.elapsed_ms();
  if (elapsed >= 2 * timeout_ms_) throw Unsupported{Reason::timeout};
  pressure_ = std::max(pressure_, elapsed / timeout_ms_);
}

}  // namespace optimizer::cascades
