// The registry of all rules that are linked in, and the interface for tracing their firings.
#pragma once

#include <memory>
#include <string_view>

#include "rule_api/rule.h"

namespace optimizer {

struct RuleEntry : RuleInfo {
  std::unique_ptr<const Rule> rule;
  Pattern pattern;
  std::size_t index = 0;  // Its position in the registry, and its bit in a RuleMask.
};

class Registry {
 public:
  static Registry& global();

  void add(const RuleInfo& info, std::unique_ptr<const Rule> rule);

  // Sorted by name, so that link order never changes a plan.
  const std::vector<const RuleEntry*>& rules() const { return sorted_; }

  // Adds the successor of each retired rule in the set, so that disabling a retired rule disables its replacement.
  RuleMask with_successors(RuleMask rules) const;

  // Find a rule, or the rules of a class, ignoring letter case. An unknown name gives null, or an empty list.
  const RuleEntry* find(std::string_view name) const;
  std::vector<const RuleEntry*> find_class(std::string_view rule_class) const;

 private:
  std::vector<std::unique_ptr<RuleEntry>> entries_;
  std::vector<const RuleEntry*> sorted_;
};

// A static object of this type registers rule R when the library loads.
template <class R>
struct Register {
  explicit Register(const RuleInfo& info) { Registry::global().add(info, std::make_unique<R>()); }
};

// The set of the rules with these names. Call it only after all rules are registered, for example to initialize a
// static variable in `transform`.
RuleMask rules_named(std::initializer_list<std::string_view> names);

bool equal_ignoring_case(std::string_view a, std::string_view b);
const char* name_of(RuleKind kind);

// The name with the smallest edit distance from `word`, ignoring letter case.
std::string_view nearest_name(std::string_view word, const std::vector<std::string_view>& names);

// What planning time is spent on.
enum class Activity : std::uint8_t { translation, rewriting, exploration, costing, emission };

// An observer that both planners notify of each rule firing.
class Tracer {
 public:
  virtual void rewrote(const RuleEntry& rule, Rel tree_before, Rel tree_after) = 0;
  virtual void explored(const RuleEntry& rule, Rel match, Rel result) = 0;
  virtual void implemented(const RuleEntry& rule, const Implementation& implementation) = 0;

  // Reports that an exploration's `result` was new to its group. `tree` is the form in which it entered the memo.
  virtual void added(Rel /*result*/, Rel /*tree*/) {}

  // Report the start and the end of an activity. Activities nest. The rule is null for a planner's own work.
  virtual void enter(Activity, const RuleEntry*) {}
  virtual void leave() {}

 protected:
  ~Tracer() = default;
};

// Tells the tracer, if there is one, what the enclosing block is doing.
class TracedScope {
 public:
  TracedScope(Tracer* tracer, Activity activity, const RuleEntry* rule = nullptr) : tracer_(tracer) {
    if (tracer_ != nullptr) tracer_->enter(activity, rule);
  }
  TracedScope(const TracedScope&) = delete;
  ~TracedScope() {
    if (tracer_ != nullptr) tracer_->leave();
  }

 private:
  Tracer* tracer_;
};

}  // namespace optimizer
