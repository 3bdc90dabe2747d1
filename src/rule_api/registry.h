// The rules that are linked in.
#pragma once

#include <memory>
#include <string_view>

#include "rule_api/rule.h"

namespace optimizer {

struct RuleEntry : RuleInfo {
  std::unique_ptr<const Rule> rule;
  Pattern pattern;
  std::size_t index = 0;  // In the registry.
};

class Registry {
 public:
  static Registry& global();

  void add(const RuleInfo& info, std::unique_ptr<const Rule> rule);

  // Sorted by name, so that link order never changes a plan.
  const std::vector<const RuleEntry*>& rules() const { return sorted_; }

  // The rules that are disabled if these are: the same, and the successors of the retired ones.
  RuleMask with_successors(RuleMask rules) const;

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

// The linked-in rules with these names. Call it only once all are registered, as from a static variable in `transform`.
RuleMask rules_named(std::initializer_list<std::string_view> names);

bool equal_ignoring_case(std::string_view a, std::string_view b);
const char* name_of(RuleKind kind);

// The one of `names` that the fewest edits turn the word into, whatever its letter case.
std::string_view nearest_name(std::string_view word, const std::vector<std::string_view>& names);

// What planning time is spent on.
enum class Activity : std::uint8_t { translation, rewriting, exploration, costing, emission };

// Is told of each firing in either planner.
class Tracer {
 public:
  virtual void rewrote(const RuleEntry& rule, Rel tree_before, Rel tree_after) = 0;
  virtual void explored(const RuleEntry& rule, Rel match, Rel result) = 0;
  virtual void implemented(const RuleEntry& rule, const Implementation& implementation) = 0;

  // An explored result has entered the memo as `tree`, and its group had nothing like it.
  virtual void added(Rel /*result*/, Rel /*tree*/) {}

  // These nest. The rule is null for a planner's own work.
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
