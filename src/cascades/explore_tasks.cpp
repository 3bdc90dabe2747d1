// The tasks that grow the memo.
#include <algorithm>

#include "cascades/binder.h"
#include "cascades/fitting.h"
#include "cascades/tasks.h"
#include "stats/estimator.h"

namespace optimizer::cascades {
namespace {

void add_to_group(Search& search, Rel result, Rel normal_form, Group* group) {
  const Rel narrowed = fitted_to(search.context.build, group->live()->representative, normal_form);
  const std::size_t known = group->live()->logical.size();
  const bool is_new = search.memo.copy_in(narrowed, group)->logical.size() > known;
  if (is_new && search.options.tracer != nullptr) search.options.tracer->added(result, narrowed);
}

}  // namespace

void ExploreGroup::run(Search& search) {
  Group* group = group_->live();
  if (!started_ && group->exploring) return;
  started_ = true;
  const auto next =
      std::ranges::find_if(group->logical, [](const Expression* e) { return !e->explored && !e->retired; });
  group->exploring = next != group->logical.end();
  if (!group->exploring) return;
  search.scheduler.push(this);
  search.push<OptimizeExpression>(*next, true);
}

void OptimizeExpression::run(Search& search) {
  expression_->explored = true;
  expression_->implemented |= !explore_only_;
  if (expression_->retired) return;
  const auto& rules = search.rules.by_operator[expression_->rel->op->kind()];
  // In reverse, as the stack will turn them round again.
  for (auto rule = rules.rbegin(); rule != rules.rend(); ++rule) {
    const RuleEntry* entry = *rule;
    if (expression_->applied.test(entry->index) || search.options.disabled.test(entry->index)) continue;
    if (explore_only_ && entry->kind == RuleKind::implementation) continue;
    if (!entry->pattern.matches_operator(expression_->rel)) continue;
    search.push<ApplyRule>(expression_, entry);
    for (std::size_t i = 0; i < expression_->inputs.size(); ++i) {
      if (entry->pattern.input(i).kind == Pattern::Kind::op) search.push<ExploreGroup>(expression_->input(i));
    }
  }
}

void ApplyRule::run(Search& search) {
  if (expression_->retired || expression_->applied.test(entry_->index)) return;
  expression_->applied.set(entry_->index);
  if (search.scheduler.is_short_of_time() && entry_->kind == RuleKind::exploration && entry_->need != Need::required)
    return;

  Tracer* tracer = search.options.tracer;
  const bool explores = entry_->kind == RuleKind::exploration;
  const TracedScope scope(explores ? tracer : nullptr, Activity::exploration, entry_);
  Binder binder(search.context.build, entry_->pattern, expression_);
  while (const Rel match = binder.next()) {
    if (!entry_->rule->check(match, search.context)) continue;
    Results results;
    entry_->rule->transform(match, search.context, results);
    for (const auto& [result, is_normal] : results.trees) {
      if (tracer != nullptr) tracer->explored(*entry_, match, result);
      if (is_normal) {
        add_to_group(search, result, result, expression_->group());
      } else {
        search.push<RewriteTree>(result, expression_->group());
      }
    }
    for (const Algorithm algorithm : results.algorithms) {
      if (tracer != nullptr) tracer->implemented(*entry_, match, algorithm);
      expression_->group()->physical.push_back({expression_, algorithm});
    }
  }
}

void RewriteTree::run(Search& search) {
  add_to_group(search, tree_, search.context.normalizer.normalize(tree_), group_);
}

void DeriveStats::run(Search& search) {
  Group* group = group_->live();
  if (group->stats == nullptr) group->stats = &search.context.estimator.stats(group->representative);
}

}  // namespace optimizer::cascades
