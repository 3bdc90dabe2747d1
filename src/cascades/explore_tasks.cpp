// The tasks that grow the memo.
#include <algorithm>

#include "cascades/binder.h"
#include "cascades/fitting.h"
#include "cascades/tasks.h"

namespace optimizer::cascades {

void ExploreGroup::run(Search& search) {
  Group* group = group_->live();
  if (!started_ && group->exploring) return;
  started_ = true;
  const auto next =
      std::ranges::find_if(group->logical, [](const Expression* e) { return !e->explored && !e->is_duplicate; });
  group->exploring = next != group->logical.end();
  if (!group->exploring) return;
  search.scheduler.push(this);
  search.push<OptimizeExpression>(*next, /*explore_only=*/true);
}

void OptimizeExpression::run(Search& search) {
  expression_->explored = true;
  expression_->implemented |= !explore_only_;
  if (expression_->is_duplicate) return;
  const RuleIndex::Rules& rules = search.rules.for_operator(Phase::local, expression_->rel);
  const RuleMask skipped = expression_->applied | expression_->suppressed | search.options.disabled;
  // Pushed in reverse, so that the rule with the highest priority runs first.
  for (auto rule = rules.rbegin(); rule != rules.rend(); ++rule) {
    const RuleEntry* entry = *rule;
    if (skipped.test(entry->index) || (explore_only_ && entry->kind == RuleKind::implementation)) continue;
    const Pattern* form = entry->pattern.form_for(expression_->rel);
    if (form == nullptr) continue;
    search.push<ApplyRule>(expression_, entry);
    for (std::size_t i = 0; i < expression_->inputs.size(); ++i) {
      if (!form->input(i).is_leaf()) search.push<ExploreGroup>(expression_->input(i));
    }
  }
}

void ApplyRule::run(Search& search) {
  if (expression_->is_duplicate || expression_->applied.test(entry_->index)) return;
  if (entry_->phase != Phase::per_requirement) expression_->applied.set(entry_->index);
  const bool explores = entry_->kind == RuleKind::exploration;
  if (search.scheduler.is_short_of_time() && explores && entry_->need != Need::required) return;

  RuleContext context = search.context;
  context.tries_unpromising = search.options.tries_unpromising.test(entry_->index);
  if (entry_->phase != Phase::local) context.required = &winner_->required;
  if (entry_->phase == Phase::post_pass) context.best_plan = winner_->plan;
  const bool is_forced = expression_->is_forced || search.options.forced.test(entry_->index);

  Tracer* tracer = search.options.tracer;
  const TracedScope scope(explores ? tracer : nullptr, Activity::exploration, entry_);
  const Rule& rule = *entry_->rule;
  Binder binder(context.build, entry_->pattern, expression_, entry_);
  while (const Rel match = binder.next()) {
    if (!rule.check(match, context) || !(context.tries_unpromising || rule.is_promising(match, context))) continue;
    Results results;
    rule.transform(match, context, results);
    for (Results::Result& result : results.trees) {
      // Several requirements often have the same best tree.
      if (entry_->phase == Phase::per_requirement && search.memo.group_of(result.rel) == expression_->group()) continue;
      if (tracer != nullptr) tracer->explored(*entry_, match, result.rel);
      // Only local rules inherit suppressions. The later phases build whole new trees, to which the old root's do not
      // apply.
      if (entry_->phase == Phase::local) result.suppression.at_root |= binder.suppressed();
      // A multi-join stands for each join of the trees that are made of it.
      if (entry_->phase == Phase::per_requirement) result.suppression.everywhere |= binder.suppressed();
      const RuleMask derived_by = binder.derived_by().set(entry_->index);
      if (result.is_normal) {
        AddResult(result, expression_->group(), is_forced, derived_by).run(search);
      } else {
        search.push<AddResult>(result, expression_->group(), is_forced, derived_by);
      }
    }
    if (!results.operators.empty()) add_implementations(search, match, results.operators);
  }
}

void ApplyRule::add_implementations(Search& search, Rel match, Span<const PhysicalOperator*> operators) const {
  const Binding binding(entry_->pattern, match);
  Vec<Group*> inputs;
  inputs.reserve(binding.leaves.size());
  for (const Rel leaf : binding.leaves) inputs.push_back(search.memo.group_of(leaf));
  const bool is_forced = search.options.forced.test(entry_->index);
  for (const PhysicalOperator* op : operators) {
    const auto* made = make<PhysicalExpression>(Implementation{op, keep(binding.operators)}, expression_, entry_,
                                                keep(inputs), is_forced, index_of(operators, op) + 1);
    if (search.options.tracer != nullptr) search.options.tracer->implemented(*entry_, *made);
    expression_->group()->physical.push_back(made);
    expression_->group()->has_forced |= is_forced;
  }
}

void AddResult::run(Search& search) {
  const Rel normal_form = result_.is_normal ? result_.rel : search.context.normalizer.normalize(result_.rel);
  const Rel fitted = fitted_to(search.context.build, group_->live()->representative, normal_form);
  const std::size_t known = group_->live()->logical.size();
  Group* group = search.memo.copy_in(fitted, group_, result_.suppression, derived_by_);
  if (group->logical.size() > known && search.options.tracer != nullptr)
    search.options.tracer->added(result_.rel, fitted);
  if (Expression* expression = is_forced_ ? search.memo.expression_of(fitted) : nullptr)
    expression->is_forced = group->has_forced = true;
}

void DeriveStats::run(Search& search) {
  Group* group = group_->live();
  if (group->derived == nullptr) group->derived = &search.cost_model.derive(group->representative);
}

}  // namespace optimizer::cascades
