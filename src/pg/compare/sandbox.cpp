#include "pg/compare/sandbox.h"

#include <csignal>

#include "pg/compat/permissions.h"
#include "pg/support/local_setting.h"
#include "pg/support/rights.h"

extern "C" {
#include "access/xact.h"
#include "utils/resowner.h"
#include "utils/timeout.h"
}

namespace pg {
namespace {

volatile sig_atomic_t time_is_up = 0;

TimeoutId timer() {
  static const TimeoutId id = RegisterTimeout(USER_TIMEOUT, [] {
    time_is_up = 1;
    QueryCancelPending = 1;
    InterruptPending = 1;
  });
  return id;
}

// Switches to the role that wrote the query, if the caller may SET ROLE to it. The query's functions are its author's
// code, and must not run with the rights of whoever checks the query.
void become_author(Oid role) {
  compat::require_right_to_set_role(role);
  become(role);
}

}  // namespace

bool Sandbox::run(FunctionRef<void()> work) const {
  const bool is_timed = time_limit_ms > 0;
  ErrorData* error = run_and_roll_back([&] {
    XactReadOnly = true;
    if (OidIsValid(role)) become_author(role);
    if (search_path != nullptr) set_locally("search_path", search_path);
    for (const char* setting : each<char>(settings)) {
      const char* value = strchr(setting, '=');
      if (value != nullptr) set_locally(pnstrdup(setting, value - setting), value + 1);
    }
    if (is_timed) enable_timeout_after(timer(), time_limit_ms);
    work();
    if (is_timed) disable_timeout(timer(), false);
    CHECK_FOR_INTERRUPTS();  // Handle a timeout that fired just before it was disabled.
  });
  if (is_timed) disable_timeout(timer(), false);
  const bool timed_out = is_timed && time_is_up != 0;
  if (timed_out) {
    time_is_up = 0;
    QueryCancelPending = 0;
  }
  if (error != nullptr && !(timed_out && error->sqlerrcode == ERRCODE_QUERY_CANCELED)) ReThrowError(error);
  return error == nullptr;
}

}  // namespace pg
