#include "pipeline/profile.h"

#include <algorithm>

namespace optimizer {

void Profile::enter(Activity activity, const RuleEntry* rule) {
  charge();
  auto entry = std::ranges::find_if(entries_, [&](const Entry& e) { return e.rule == rule && e.activity == activity; });
  if (entry == entries_.end()) entry = entries_.insert(entry, {activity, rule});
  ++entry->calls;
  open_.push_back(static_cast<std::size_t>(entry - entries_.begin()));
}

void Profile::leave() {
  charge();
  open_.pop_back();
}

void Profile::charge() {
  const double since = std::exchange(charged_until_ms_, clock_.elapsed_ms());
  if (!open_.empty()) entries_[open_.back()].ms += charged_until_ms_ - since;
}

const char* name_of(Activity activity) {
  constexpr const char* names[] = {"translation", "rewriting", "exploration", "costing", "emission"};
  return names[static_cast<int>(activity)];
}

}  // namespace optimizer
