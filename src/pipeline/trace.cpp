#include "pipeline/trace.h"

#include "base/interrupt.h"
#include "ir/print.h"
#include "physical/operator.h"

namespace optimizer {
namespace {

using Expressions = HashMap<const cascades::Expression*, bool>;

void add_bound_expressions(cascades::Memo& memo, const Pattern& pattern, Rel match, Expressions& out) {
  for (const Rel bound : Binding(pattern, match).operators) out[memo.expression_of(bound)] = true;
}

using Origins = HashMap<const cascades::Expression*, const RuleEntry*>;

// Records `rule` as the origin of each expression in the tree that has no origin yet.
void record_origin(cascades::Memo& memo, Rel tree, const RuleEntry* rule, Origins& origins) {
  check_interrupts();
  if (!origins.try_emplace(memo.expression_of(tree), rule).second) return;
  visit_children(tree, [&](Rel child) { record_origin(memo, child, rule, origins); });
}

}  // namespace

void Trace::rewrote(const RuleEntry& rule, Rel before, Rel after) {
  if (searching_) unclaimed_.push_back(firings_.size());
  firings_.push_back({&rule, Phase::heuristic, before, after, {}, !searching_});
}

void Trace::explored(const RuleEntry& rule, Rel match, Rel result) {
  claim_rewrites(last_exploration_[result] = firings_.size());
  firings_.push_back({&rule, Phase::explore, match, result, {}, /*in_plan=*/false});
}

void Trace::implemented(const RuleEntry& rule, const Implementation& implementation) {
  firings_.push_back(
      {&rule, Phase::implement, implementation.covered[0], nullptr, implementation.op, /*in_plan=*/false});
}

void Trace::added(Rel result, Rel tree) {
  const auto exploration = last_exploration_.find(result);
  if (exploration == last_exploration_.end()) return;
  firings_[exploration->second].added = tree;
  claim_rewrites(exploration->second);
}

// Attributes the pending heuristic firings to an exploration. They belong to it because the heuristic program runs
// either just before the rule reports its result, or just before an unnormalized result is added to the memo.
void Trace::claim_rewrites(std::size_t exploration) {
  for (const std::size_t rewrite : unclaimed_) firings_[rewrite].served = exploration;
  unclaimed_.clear();
}

void Trace::enter(Activity activity, const RuleEntry* rule) {
  searching_ |= activity == Activity::costing;
  if (activity == Activity::exploration) unclaimed_.clear();  // Any pending firings added nothing to the memo.
  profile_.enter(activity, rule);
}

// Works back from the last firing. If a firing made an expression that the plan needs, the expressions that it matched
// are needed too.
void Trace::mark_firings(cascades::Memo& memo, const cascades::PlanNodes& plan) {
  Expressions needed;
  HashMap<std::pair<const cascades::Expression*, const std::type_info*>, bool> implementations;
  for (const PhysicalPlan* node : plan) {
    if (node->is_enforcer()) continue;
    for (const Rel covered : node->implementation->covered) needed[memo.expression_of(covered)] = true;
    implementations[{memo.expression_of(node->rel), &node->op().type()}] = true;
  }
  for (auto firing = firings_.rbegin(); firing != firings_.rend(); ++firing) {
    if (firing->phase == Phase::implement) {
      firing->in_plan = implementations.contains({memo.expression_of(firing->before), &firing->op->type()});
    } else if (firing->added != nullptr && needed.contains(memo.expression_of(firing->added))) {
      firing->in_plan = true;
      add_bound_expressions(memo, firing->rule->pattern, firing->before, needed);
    }
  }
  for (Firing& firing : firings_) {
    if (firing.served) firing.in_plan = firings_[*firing.served].in_plan;
  }
}

void Trace::find_origins(cascades::Memo& memo, Rel normal_form, Vec<cascades::Alternative>& alternatives) const {
  Origins origins;
  record_origin(memo, normal_form, nullptr, origins);
  for (const Firing& firing : firings_) {
    if (firing.added != nullptr) record_origin(memo, firing.added, firing.rule, origins);
  }
  for (cascades::Alternative& alternative : alternatives) {
    if (alternative.expression != nullptr)
      alternative.origin = origins[memo.expression_of(alternative.expression->rel)];
  }
}

const char* name_of(Trace::Phase phase) {
  constexpr const char* names[] = {"heuristic", "explore", "implement"};
  return names[static_cast<int>(phase)];
}

std::string_view FiringPrinter::before(const Trace::Firing& firing) {
  if (firing.phase != Trace::Phase::implement) return tree(firing.before);
  return text_.assign(to_text(estimator_.builder(), *firing.before->op));
}

std::string_view FiringPrinter::after(const Trace::Firing& firing) {
  return firing.phase == Trace::Phase::implement ? firing.op->name() : tree(firing.after);
}

std::string_view FiringPrinter::tree(Rel rel) {
  const auto annotated = [&](Rel node) -> std::string_view {
    String& line = lines_[node];
    if (!line.empty()) return line;
    return line = to_text(estimator_.builder(), *node->op) + "  (rows=" + to_text(estimator_.rows(node)) +
                  " cost=" + to_text(estimator_.cumulative_rows(node)) + ")";
  };
  estimator_.find_ctes(rel);
  text_.clear();
  append_tree(rel, annotated, text_);
  return text_;
}

}  // namespace optimizer
