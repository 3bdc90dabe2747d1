// Chooses, for one class of values, between its variant and a custom plan, which is made for one execution's values.
//
// The server makes that choice for a statement as a whole, and by costs alone. Under autopilot it is made here instead.
// The variant gets its chance if costs speak for it, and keeps it unless it is measured to be far slower.
#pragma once

#include "pg/server.h"

namespace pg {

// Whether `plan_cache_mode` and the statement's options leave the choice to us.
bool may_choose_custom_plans(int cursor_options);

// Whether the statement loses nothing if the server holds the generic plan, and we make the custom plans.
bool is_harmless_if_generic(const Query* query, const PlannedStmt* generic, int cursor_options);

// The plan cache's price for a plan's relations, which it adds to a custom plan for its planning.
Cost cost_of_relations(const PlannedStmt* plan);

// These two are plain data, which is kept with the generic plan.
struct RunningMean {
  float count = 0;
  float value = 0;

  void add(double sample) { value += (static_cast<float>(sample) - value) / ++count; }
};

class CustomChoice {
 public:
  // Counts an execution, and returns whether it should get a custom plan.
  bool wants_custom_plan();
  // Gives the variant its chance if, on average, it costs little more than the class's custom plans.
  void compare(const PlannedStmt* custom, const PlannedStmt* variant, bool has_limit);
  // Gives it its chance because the server would have gone generic.
  void admit_variant();
  // The time of a custom plan includes its planning.
  void record(bool is_custom, double ms) { (is_custom ? custom_ms_ : variant_ms_).add(ms); }

 private:
  bool is_variant_slow() const;

  uint32 executions_ = 0;
  bool is_variant_admitted_ = false;
  RunningMean excess_cost_;  // Of the variant, over what is tolerated.
  RunningMean custom_ms_;
  RunningMean variant_ms_;
};

}  // namespace pg
