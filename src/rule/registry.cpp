#include "rule/registry.h"

#include <algorithm>

namespace optimizer {

Registry& Registry::global() {
  static Registry registry;
  return registry;
}

void Registry::add(const RuleInfo& info, std::unique_ptr<const Rule> rule) {
  Pattern pattern = rule->pattern();
  entries_.push_back(std::make_unique<RuleEntry>(RuleEntry{info, std::move(rule), std::move(pattern)}));
  std::ranges::sort(entries_, {}, [](const auto& entry) { return std::string_view(entry->name); });
  sorted_.clear();
  for (const auto& entry : entries_) {
    entry->index = sorted_.size();
    sorted_.push_back(entry.get());
  }
}

const RuleEntry* Registry::find(std::string_view name) const {
  const auto found =
      std::ranges::find_if(sorted_, [&](const RuleEntry* e) { return equal_ignoring_case(e->name, name); });
  return found == sorted_.end() ? nullptr : *found;
}

std::vector<const RuleEntry*> Registry::find_class(std::string_view rule_class) const {
  std::vector<const RuleEntry*> found;
  for (const RuleEntry* entry : sorted_) {
    if (equal_ignoring_case(entry->rule_class, rule_class)) found.push_back(entry);
  }
  return found;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::ranges::equal(a, b, {}, lower, lower);
}

const char* name_of(RuleKind kind) {
  constexpr const char* names[] = {"rewrite", "converter", "common subexpression", "exploration", "implementation"};
  return names[static_cast<int>(kind)];
}

}  // namespace optimizer
