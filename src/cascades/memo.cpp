#include "cascades/memo.h"

#include "base/interrupt.h"

namespace optimizer::cascades {

Winner* Group::find_winner(const Required& required) const {
  for (Winner* winner : winners) {
    if (winner->required == required) return winner;
  }
  return nullptr;
}

Winner& Group::winner(const Required& required) {
  Winner* found = find_winner(required);
  return found != nullptr ? *found : *winners.emplace_back(make<Winner>(required));
}

Group* Memo::group_of(Rel rel) {
  Group* group = slot(group_of_, rel->id);
  return group == nullptr ? nullptr : group->live();
}

Expression* Memo::expression_of(Rel rel) {
  Vec<Group*> inputs;
  for (const Rel input : rel->inputs) {
    if (inputs.emplace_back(group_of(input)) == nullptr) return nullptr;
  }
  return slot(expression_of_, over_representatives(rel->op, inputs)->id);
}

Rel Memo::over_representatives(const Operator* op, Span<Group*> inputs) {
  Vec<Rel> representatives;
  representatives.reserve(inputs.size());
  for (Group* input : inputs) representatives.push_back(input->live()->representative);
  return build_.node(op, representatives);
}

Group* Memo::copy_in(Rel rel, Group* target, const Suppression& suppression, const RuleMask& derived_by) {
  Group* group = group_of(rel);
  if (group == nullptr) {
    check_interrupts();
    Vec<Group*> inputs;
    inputs.reserve(rel->inputs.size());
    const bool wraps_root = rel->is<Project>() || rel->is<Narrow>() || rel->is<Filter>();
    const Suppression below{wraps_root ? suppression.at_root : RuleMask(), suppression.everywhere};
    for (const Rel input : rel->inputs) inputs.push_back(copy_in(input, nullptr, below, derived_by));
    const Rel key = over_representatives(rel->op, inputs);
    group = group_of(key);
    if (group == nullptr) {
      group =
          target != nullptr ? target->live() : groups_.emplace_back(make<Group>(std::uint32_t(groups_.size()), key));
      auto* expression = make<Expression>(key, group, std::move(inputs), suppression.at_root | suppression.everywhere);
      expression->derived_by = derived_by;
      for (Group* input : expression->inputs) input->live()->parents.push_back(expression);
      group->logical.push_back(expression);
      slot(expression_of_, key->id) = expression;
      slot(group_of_, key->id) = group;
    }
    slot(group_of_, rel->id) = group;
  }
  if (target == nullptr || target->live() == group) return group;
  group->merged_by |= derived_by;
  return merge(target->live(), group);
}

Group* Memo::merge(Group* a, Group* b) {
  if (a == b) return a;
  check_interrupts();
  // The merged group keeps the survivor's estimate. A group that has winners survives, because costs already depend on
  // its estimate. Otherwise the one with fewer rows does, as a rewrite that lowers an estimate has usually exposed a
  // predicate to the statistics.
  const auto rank = [](const Group* group) {
    return std::tuple(group->winners.empty(), group->derived == nullptr ? 1e300 : group->derived->stats.rows,
                      group->id);
  };
  Group* kept = rank(a) < rank(b) ? a : b;
  Group* gone = kept == a ? b : a;
  gone->merged_into = kept;
  kept->has_forced |= gone->has_forced;
  kept->merged_by |= gone->merged_by;
  append(kept->logical, gone->logical);
  append(kept->physical, gone->physical);
  append(kept->parents, gone->parents);
  for (Winner* winner : gone->winners) {
    if (kept->find_winner(winner->required) == nullptr) kept->winners.push_back(winner);
  }
  // The parents now have another input, which may make them duplicates, and their groups equal in turn.
  for (Expression* parent : gone->parents) rekey(parent);
  return kept->live();
}

void Memo::rekey(Expression* expression) {
  if (expression->is_duplicate) return;
  expression->rel = over_representatives(expression->rel->op, expression->inputs);
  const Rel key = expression->rel;
  Expression*& known = slot(expression_of_, key->id);
  if (known == nullptr || known->is_duplicate) known = expression;
  expression->is_duplicate = known != expression;
  if (Group* other = group_of(key)) {
    merge(expression->group(), other);
  } else {
    slot(group_of_, key->id) = expression->group();
  }
}

}  // namespace optimizer::cascades
