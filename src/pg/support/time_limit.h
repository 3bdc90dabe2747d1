// Cancels a part of a statement that has run out of time, so that the statement can go on in another way.
#pragma once

#include <csignal>
#include <ctime>

#include "pg/server.h"

namespace pg {

double milliseconds_of(clockid_t clock);

// Each is used for one run. Runs may nest.
class TimeLimit {
 public:
  TimeLimit(clockid_t clock, double ms) : clock_(clock), ms_(ms) {}

  // Runs `work`, and raises a cancel if it overruns. Call it in a subtransaction, and let no C++ exception out of it.
  void run(FunctionRef<void()> work);
  // Ends the run as if its time were up.
  [[noreturn]] void give_up();

  bool has_expired() const { return has_expired_ != 0; }
  // Whether the error is a cancel of the whole statement, by its user or by a timeout.
  bool is_others_cancel(const ErrorData* error) const;

 private:
  static void on_timer();
  static void set_innermost(TimeLimit* limit);

  clockid_t clock_;
  double ms_;
  double end_ms_ = 0;
  TimeLimit* outer_ = nullptr;
  volatile sig_atomic_t has_expired_ = 0;
  // Another cancel came just before ours, and must not be taken for it.
  volatile sig_atomic_t was_cancel_pending_ = 0;
};

}  // namespace pg
