#include "pg/support/time_limit.h"

extern "C" {
#include "utils/timeout.h"
#include "utils/timestamp.h"
}

namespace pg {
namespace {

// The timer repeats, because a processor's clock lags behind it, and because a function may catch the cancel.
constexpr double looks_per_limit = 4;

TimeLimit* volatile innermost = nullptr;

int whole_ms(double ms) { return static_cast<int>(std::clamp<double>(std::ceil(ms), 1, PG_INT32_MAX)); }

}  // namespace

double milliseconds_of(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

void TimeLimit::on_timer() {
  const sig_atomic_t was_pending = QueryCancelPending;
  for (TimeLimit* limit = innermost; limit != nullptr; limit = limit->outer_) {
    if (milliseconds_of(limit->clock_) < limit->end_ms_) continue;
    if (limit->has_expired_ == 0) limit->was_cancel_pending_ = was_pending;
    limit->has_expired_ = 1;
    QueryCancelPending = 1;
    InterruptPending = 1;
  }
}

void TimeLimit::set_innermost(TimeLimit* limit) {
  static const TimeoutId timer = RegisterTimeout(USER_TIMEOUT, on_timer);
  disable_timeout(timer, /*keep_indicator=*/false);
  innermost = limit;
  double left_ms = INFINITY;
  double period_ms = INFINITY;
  for (; limit != nullptr; limit = limit->outer_) {
    left_ms = std::min(left_ms, limit->end_ms_ - milliseconds_of(limit->clock_));
    period_ms = std::min(period_ms, limit->ms_ / looks_per_limit);
  }
  if (std::isinf(left_ms)) return;
  enable_timeout_every(timer, TimestampTzPlusMilliseconds(GetCurrentTimestamp(), whole_ms(left_ms)),
                       whole_ms(period_ms));
}

// The timer stops before the subtransaction is rolled back, or a repeated cancel would hit the statement itself.
void TimeLimit::run(FunctionRef<void()> work) {
  end_ms_ = milliseconds_of(clock_) + ms_;
  outer_ = innermost;
  set_innermost(this);
  PG_TRY();
  {
    work();
    CHECK_FOR_INTERRUPTS();
  }
  PG_FINALLY();
  {
    set_innermost(outer_);
    if (has_expired_ != 0 && was_cancel_pending_ == 0) QueryCancelPending = 0;
  }
  PG_END_TRY();
  if (has_expired()) give_up();  // A function may have caught our cancel, and returned something else for it.
}

void TimeLimit::give_up() {
  has_expired_ = 1;
  ereport(ERROR, (errcode(ERRCODE_QUERY_CANCELED), errmsg("a part of the statement has run out of time")));
}

bool TimeLimit::is_others_cancel(const ErrorData* error) const {
  return error->sqlerrcode == ERRCODE_QUERY_CANCELED &&
         (!has_expired() || was_cancel_pending_ != 0 ||
          (error->message_id != nullptr && strstr(error->message_id, "timeout") != nullptr));
}

}  // namespace pg
