// Lists of rules to disable or to force, as users write them: names of rules and classes, separated by commas.
#pragma once

#include "rule_api/registry.h"

namespace pg {

enum class RuleUse : std::uint8_t { disable, force };

struct RuleList {
  optimizer::RuleMask rules;      // Of the names that are right.
  const char* mistake = nullptr;  // The first, as a sentence.
  const char* hint = nullptr;
};

// Naming a class disables those of its rules that can be.
RuleList parse_rule_list(const char* text, RuleUse use = RuleUse::disable);

const char* rule_names(const optimizer::RuleMask& rules);

}  // namespace pg
