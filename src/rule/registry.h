// The rules that are linked in.
#pragma once

#include <memory>
#include <string_view>

#include "rule/rule.h"

namespace optimizer {

struct RuleEntry : RuleInfo {
  std::unique_ptr<const Rule> rule;
  Pattern pattern;
  std::size_t index = 0;  // In the registry.
};

// Some of a registry's rules, by index.
using RuleMask = std::bitset<128>;

class Registry {
 public:
  static Registry& global();

  void add(const RuleInfo& info, std::unique_ptr<const Rule> rule);

  // Sorted by name, so that link order never changes a plan.
  const std::vector<const RuleEntry*>& rules() const { return sorted_; }

  // Names ignore letter case.
  const RuleEntry* find(std::string_view name) const;
  std::vector<const RuleEntry*> find_class(std::string_view rule_class) const;

 private:
  std::vector<std::unique_ptr<RuleEntry>> entries_;
  std::vector<const RuleEntry*> sorted_;
};

template <class R>
struct Register {
  explicit Register(const RuleInfo& info) { Registry::global().add(info, std::make_unique<R>()); }
};

bool equal_ignoring_case(std::string_view a, std::string_view b);
const char* name_of(RuleKind kind);

// Is told of each firing in either planner.
class Tracer {
 public:
  virtual void rewrote(const RuleEntry& rule, Rel tree_before, Rel tree_after) = 0;
  virtual void explored(const RuleEntry& rule, Rel match, Rel result) = 0;
  virtual void implemented(const RuleEntry& rule, Rel match, Algorithm algorithm) = 0;

 protected:
  ~Tracer() = default;
};

}  // namespace optimizer
