// Where a run's time goes. Each moment is charged to the innermost activity.
#pragma once

#include "cascades/scheduler.h"
#include "rule_api/registry.h"

namespace optimizer {

class Profile {
 public:
  struct Entry {
    Activity activity;
    const RuleEntry* rule;  // Null for a planner's own work.
    double ms = 0;
    std::size_t calls = 0;
  };

  void enter(Activity activity, const RuleEntry* rule);
  void leave();

  Span<Entry> entries() const { return entries_; }

 private:
  // Adds the time since the last call to the innermost open activity.
  void charge();

  cascades::Clock clock_;
  double charged_until_ms_ = 0;
  Vec<Entry> entries_;
  Vec<std::size_t> open_;  // The stack of activities that have been entered, as indexes into `entries_`.
};

const char* name_of(Activity activity);

}  // namespace optimizer
