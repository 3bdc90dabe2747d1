#include "rule_api/registry.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace optimizer {
namespace {

int lower(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

// Levenshtein's distance, one row of its table at a time.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (lower(letter) == lower(b[i - 1]) ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

Registry& Registry::global() {
  static Registry registry;
  return registry;
}

void Registry::add(const RuleInfo& info, std::unique_ptr<const Rule> rule) {
  if (entries_.size() == RuleMask().size()) throw std::length_error("RuleMask has no room for another rule");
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
    if (entry->kind != RuleKind::retired && equal_ignoring_case(entry->rule_class, rule_class)) found.push_back(entry);
  }
  return found;
}

RuleMask Registry::with_successors(RuleMask rules) const {
  if (rules.none()) return rules;
  for (const RuleEntry* entry : sorted_) {
    if (entry->successor != nullptr && rules.test(entry->index)) rules.set(find(entry->successor)->index);
  }
  return rules;
}

RuleMask rules_named(std::initializer_list<std::string_view> names) {
  RuleMask rules;
  for (const std::string_view name : names) {
    const RuleEntry* entry = Registry::global().find(name);
    if (entry == nullptr) throw std::invalid_argument("no rule is named " + std::string(name));
    rules.set(entry->index);
  }
  return rules;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) { return std::ranges::equal(a, b, {}, lower, lower); }

std::string_view nearest_name(std::string_view word, const std::vector<std::string_view>& names) {
  return names.empty() ? "" : std::ranges::min(names, {}, [&](auto name) { return edit_distance(word, name); });
}

const char* name_of(RuleKind kind) {
  constexpr const char* names[] = {"rewrite",     "converter",      "common subexpression",
                                   "exploration", "implementation", "retired"};
  return names[static_cast<int>(kind)];
}

}  // namespace optimizer
