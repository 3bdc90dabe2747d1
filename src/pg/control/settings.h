// The `optimizer.*` settings.
#pragma once

#include "base/settings.h"
#include "pipeline/pipeline.h"

namespace pg {

enum OnFallback { on_fallback_silent, on_fallback_log, on_fallback_notice, on_fallback_error };

struct HookSettings {
  bool enabled;
  bool bypass;
  int on_fallback;
};

void define_settings();

HookSettings hook_settings();
optimizer::Steering current_steering(const optimizer::RuleMask& also_disabled = {});
std::size_t memory_limit_bytes();
bool trusts_foreign_keys();

// The settings for one run: ours, and those of the server's that the search obeys.
optimizer::Settings current_settings(bool may_be_parallel);

}  // namespace pg
