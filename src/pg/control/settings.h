// Defines the `optimizer.*` settings, and reads their current values.
#pragma once

#include "base/settings.h"
#include "pipeline/pipeline.h"

namespace pg {

enum OnFallback { on_fallback_silent, on_fallback_log, on_fallback_notice, on_fallback_error, on_fallback_strict };

// The settings that the planner hook reads before it starts a run.
struct HookSettings {
  bool enabled;
  bool bypass;
  bool adaptive;
  bool autopilot;
  bool observes;
  bool keeps_values;
  int on_fallback;  // An OnFallback.
};

// The settings for materialized views that no plan depends on.
struct ViewSettings {
  bool allows_stale;
  int fold_interval_ms;
  int max_backlog;
  bool ignores_cost;  // Some rule is forced, so its plan runs whatever it costs.
};

// Registers all `optimizer.*` settings with the server, and reserves the prefix.
void define_settings();

HookSettings hook_settings();
ViewSettings view_settings();
// The settings that decide which rules fire, with the rules of `also_disabled` switched off too.
optimizer::Steering current_steering(const optimizer::RuleMask& also_disabled = {});
// A hash of the settings, ours and the server's, under which the same statement is likely to get another plan.
std::uint64_t planner_settings_digest();

std::size_t memory_limit_bytes();
bool trusts_foreign_keys();
bool uses_batches();

// The settings for one run: ours, and the server's that the search obeys. `max_workers` is zero for a statement that
// may not run in parallel.
optimizer::Settings current_settings(bool may_be_parallel);

}  // namespace pg
