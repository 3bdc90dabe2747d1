#include "pipeline/hinted_search.h"

#include <algorithm>

#include "base/interrupt.h"
#include "physical/labels.h"

namespace optimizer {
namespace {

using hints::Hint;

void visit_plan(const PhysicalPlan& plan, FunctionRef<void(const PhysicalPlan&)> visit) {
  check_interrupts();
  visit(plan);
  for (const PhysicalPlan* input : plan.inputs) visit_plan(*input, visit);
  Vec<const SubqueryPlan*> seen;
  for (const SubqueryPlan* subquery : plan.step.subqueries) {
    if (!contains(seen, subquery)) visit_plan(*seen.emplace_back(subquery)->plan, visit);
  }
}

// The rule with this name, or the rules of this class that the hint can force or disable.
RuleMask rules_of(const Hint& hint) {
  RuleMask rules;
  for (const RuleEntry* rule : Registry::global().rules()) {
    const bool is_costed = rule->kind == RuleKind::exploration || rule->kind == RuleKind::implementation;
    if (hint.words[0].is_keyword(rule->name) || hint.words[0].is_keyword(rule->rule_class))
      rules.set(rule->index, hint.is_negated ? rule->need != Need::required : is_costed);
  }
  return Registry::global().with_successors(rules);
}

// Under an outline, the optional explorations that it lists are forced, and the others do not fire.
void fit_to_outline(cascades::Options& options, const hints::PlanOutline& outline) {
  options.forced.reset();
  options.tries_unpromising.set();
  options.chaos_seed = 0;
  options.prune = false;  // There is little to prune, and the penalties would make the bounds inexact.
  for (const RuleEntry* rule : Registry::global().rules()) {
    if (rule->kind != RuleKind::exploration && rule->kind != RuleKind::implementation) continue;
    const auto is_named = [&](std::string_view name) { return equal_ignoring_case(name, rule->name); };
    const bool is_listed = std::ranges::any_of(outline.rules, is_named);
    options.forced.set(rule->index, is_listed);
    options.disabled.set(rule->index,
                         !is_listed && rule->kind == RuleKind::exploration && rule->need == Need::optional);
  }
}

// Names the lowest node of the outline that the search looked for in vain.
void explain_outline(const hints::Guide& guide, Hint& hint, bool has_plan) {
  const hints::Outline* missing = nullptr;
  guide.visit_outline([&](const hints::Outline& node) {
    // Once there is a plan, only an adaptive operator can be missing.
    if (missing == nullptr && has_plan && node.adaptive != nullptr && !node.adaptive->was_found)
      missing = node.adaptive;
    if (missing == nullptr && !has_plan && node.was_sought && !node.was_found) missing = &node;
  });
  if (missing == nullptr && has_plan) return;
  String text((missing != nullptr ? missing : guide.outline().root)->label.word);
  if (missing != nullptr && !missing->leaves.empty()) {
    text += missing->table ? "(" : " over (";
    for (const hints::Term& word : missing->table ? missing->words : Span<hints::Term>())
      text.append(word.word).append(" ");
    for (const hints::Outline* leaf : missing->table ? Span<const hints::Outline*>() : missing->leaves)
      text.append(leaf->words[0].word).append(" ");
    text.back() = ')';
  }
  hint.object({"no plan of the statement has its ", text});
}

// Collects what a plan does about each hint.
class Review {
 public:
  Review(hints::Guide& guide, AccessPaths& paths) : guide_(guide), paths_(paths), findings_(guide.hints().size()) {}

  void look_at(const PhysicalPlan& plan) {
    if (plan.is_enforcer()) return;
    if (plan.rel->is<Scan>()) look_at_scan(plan);
    if (!as_any_join(plan.rel) || !guide_.binds_joins()) return;
    guide_.judge(as_candidate(plan.op(), guide_.coverage(plan.rel->left()), guide_.coverage(plan.rel->right())),
                 [&](std::size_t hint, std::size_t join, bool complies) { note(hint, join, complies); });
  }

  // Why the plan does not follow a binding hint. Null if it does.
  const char* objection(std::size_t index) const {
    const Hint& hint = *guide_.hints()[index];
    const Finding& finding = findings_[index];
    if (finding.followed.size() == std::max<std::size_t>(1, hint.joins.size())) return nullptr;
    const bool forbids = hint.is_negated || hint.kind == Hint::Kind::disable_index;
    if (forbids) return finding.is_defied ? "no other method is possible" : nullptr;
    if (hint.kind == Hint::Kind::leading) return "the tables cannot be joined in this order, or with these sides";
    if (hint.kind == Hint::Kind::join) return "no plan joins just these tables by this method";
    if (!finding.is_defied) return "the plan does not scan it as a table";
    if (hint.kind == Hint::Kind::parallel) return "no plan reads the table in parallel";
    return hint.words.empty() ? "the table cannot be read by this method"
                              : "the table has no such index that this method can use";
  }

 private:
  struct Finding {
    InputSet followed;  // The positions of the hint's joins, or zero for a scan.
    bool is_defied = false;
  };

  void note(std::size_t hint, std::size_t part, bool complies) {
    if (complies) findings_[hint].followed |= InputSet::only(part);
    findings_[hint].is_defied |= !complies;
  }

  void look_at_scan(const PhysicalPlan& plan) {
    const hints::Source source = hints::Source::of(*plan.rel->as<Scan>().table);
    for (std::size_t i = 0; i < findings_.size(); ++i) {
      const Hint& hint = *guide_.hints()[i];
      if (hint.tables.size() != 1 || !hint.is_binding() || !source.answers_to(hint.tables[0])) continue;
      if (hint.kind == Hint::Kind::parallel) {
        note(i, 0, !hint.is_hard || plan.required.is_partial() == (hint.number > 0));
        continue;
      }
      hints::ScanChoice choice{.methods = hint.methods};
      if (hint.kind == Hint::Kind::scan) choice.indexes = hint.words;
      if (hint.kind == Hint::Kind::disable_index) choice.disabled_indexes = to_vec(hint.words);
      note(i, 0, choice.allows(readings_of(plan, paths_)));
    }
  }

  hints::Guide& guide_;
  AccessPaths& paths_;
  Vec<Finding> findings_;
};

}  // namespace

void fit_to_hints(Settings& settings, hints::Guide& guide) {
  settings.guide = &guide;
  if (!guide.binds()) return;
  settings.limits_effort = false;
  // A second plan would join or scan in another way. An outline has its own.
  if (guide.outline().root == nullptr) settings.adaptive = false;
  for (const Hint* hint : guide.hints()) {
    if (hint->kind == Hint::Kind::parallel && settings.max_workers > 0)
      settings.max_workers = std::max(settings.max_workers, static_cast<int>(hint->number));
  }
}

void fit_to_hints(cascades::Options& options, const hints::Guide& guide) {
  if (guide.outline().root != nullptr) return fit_to_outline(options, guide.outline());
  static const RuleMask for_joins =
      rules_named({"JoinToIndexLoop", "ComputeJoinKeys", "SemiToDistinctJoin", "ImplementBatchHashJoin"});
  static const RuleMask for_scans = rules_named({"ImplementBatchScan"});
  if (guide.binds_joins()) options.tries_unpromising |= for_joins;
  for (const Hint* hint : guide.hints()) {
    if (hint->kind == Hint::Kind::scan && hint->methods == hints::scan::batch) options.tries_unpromising |= for_scans;
    if (hint->kind != Hint::Kind::rule) continue;
    const RuleMask rules = rules_of(*hint);
    options.disabled = hint->is_negated ? options.disabled | rules : options.disabled & ~rules;
    options.forced = hint->is_negated ? options.forced & ~rules : options.forced | rules;
    options.tries_unpromising |= options.forced;
  }
}

bool review_hints(cascades::Search& search, const PhysicalPlan* plan) {
  const Settings& settings = search.context.settings;
  hints::Guide& guide = *settings.guide;
  Review review(guide, search.cost_model.paths);
  if (plan != nullptr) visit_plan(*plan, [&](const PhysicalPlan& node) { review.look_at(node); });
  bool holds = true;
  for (std::size_t i = 0; i < guide.hints().size(); ++i) {
    Hint& hint = *guide.hints()[i];
    if (hint.kind == Hint::Kind::plan) {
      if (plan == nullptr || settings.adaptive) explain_outline(guide, hint, plan != nullptr);
    } else if (plan == nullptr) {
      continue;
    } else if (hint.kind == Hint::Kind::rule) {
      if (!hint.is_negated && (rules_behind(*plan) & rules_of(hint)).none())
        hint.objection = "the rule does not apply to the statement";
    } else if (hint.kind == Hint::Kind::rows) {
      if (!hint.is_used) hint.objection = "no plan joins just these tables";
    } else {
      hint.objection = review.objection(i);
    }
    hint.is_used = hint.objection == nullptr;
    holds &= hint.is_used || !hint.is_binding();
  }
  return holds;
}

RuleMask rules_behind(const PhysicalPlan& plan) {
  RuleMask rules;
  visit_plan(plan, [&](const PhysicalPlan& node) {
    if (node.is_enforcer()) return;
    const auto& made = static_cast<const cascades::PhysicalExpression&>(*node.implementation);
    rules |= made.logical->derived_by | made.logical->group()->merged_by;
    rules.set(made.rule->index);
  });
  return rules;
}

}  // namespace optimizer
