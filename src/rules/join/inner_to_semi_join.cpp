//   Distinct[L's columns](InnerJoin[p](L, R))  =>  Distinct[the same](SemiJoin[p](L, R))
// Likewise below MIN, MAX and DISTINCT aggregates, on the right of a semi or anti join, and below an UPDATE or a
// DELETE, which changes a row only once. R is a connected part of the join that nothing above reads, a write's recheck
// included, and that touches one other input only: taking out a part that links two inputs would leave a cross product
// between them.
#include <algorithm>

#include "algebra/aggregate_call.h"
#include "ir/fields.h"
#include "ir/properties.h"
#include "ir/rewrite.h"
#include "join_graph/flatten.h"
#include "rule_api/registry.h"
#include "rules/promise.h"

namespace optimizer {
namespace {

// The connected component of the first candidate, in the graph of the candidates and the predicates in `where`. Sets
// `columns` to the component's columns.
Vec<Rel> connected_part(Span<Rel> candidates, Span<ScalarRef> where, ColumnSet& columns) {
  Vec<Rel> part{candidates[0]};
  columns = candidates[0]->columns;
  for (std::size_t before = 0; before != part.size();) {
    before = part.size();
    for (const Rel input : candidates) {
      const auto links = [&](ScalarRef p) {
        return p->columns.intersects(columns) && p->columns.intersects(input->columns);
      };
      if (contains(part, input) || std::ranges::none_of(where, links)) continue;
      part.push_back(input);
      columns |= input->columns;
    }
  }
  return part;
}

// Makes the inputs in `part` the right side of a semi join within `flat`. Returns false, and changes nothing, if they
// do not touch exactly one other input, or if a key already limits them to one match.
bool make_semi(Builder& build, FlatJoin& flat, Span<Rel> part, const ColumnSet& columns) {
  const Split where =
      split_conjuncts(build.all_of(flat.where), [&](ScalarRef p) { return p->columns.intersects(columns); });
  const ScalarRef on = build.all_of(where.chosen);
  FlatJoin rest{{}, {}, where.rest};
  for (std::size_t i = 0; i < flat.inputs.size(); ++i) {
    if (contains(part, flat.inputs[i])) continue;
    rest.inputs.push_back(flat.inputs[i]);
    rest.members.push_back(flat.members[i]);
  }
  const auto touched =
      std::ranges::count_if(rest.inputs, [&](Rel input) { return on->columns.intersects(input->columns); });
  if (touched != 1 || rest.members[0].kind != JoinKind::inner ||
      (part.size() == 1 && matches_at_most_once(part[0], on)))
    return false;
  rest.inputs.push_back(
      unflatten(build, {to_vec(part), Vec<JoinMember>(part.size(), {JoinKind::inner, build.boolean(true)})}));
  rest.members.push_back({JoinKind::semi, on});
  flat = std::move(rest);
  return true;
}

// The join with a semi join for each connected part that has no column in `read`. Null if no part qualifies.
Rel with_semi_joins(Builder& build, Rel rel, ColumnSet read) {
  if (rel->is<Project>()) {
    const Rel input = with_semi_joins(build, rel->input(), read | rel->op->reads);
    return input == nullptr ? nullptr : build.with_inputs(rel, {input});
  }
  if (!is_flattenable(rel)) return nullptr;
  FlatJoin flat = flatten_joins(build, rel);
  for (std::size_t i = 0; i < flat.inputs.size(); ++i) read |= flat.members[i].on->columns | flat.inputs[i]->outer;
  Vec<Rel> unread;
  for (std::size_t i = 0; i < flat.inputs.size(); ++i) {
    const Rel input = flat.inputs[i];
    if (flat.members[i].kind == JoinKind::inner && !input->columns.empty() && !input->columns.intersects(read) &&
        !input->outer.intersects(rel->columns))
      unread.push_back(input);
  }
  bool changed = false;
  while (!unread.empty()) {
    ColumnSet columns;
    const Vec<Rel> part = connected_part(unread, flat.where, columns);
    changed |= make_semi(build, flat, part, columns);
    std::erase_if(unread, [&](Rel input) { return contains(part, input); });
  }
  return changed ? unflatten(build, flat) : nullptr;
}

struct InnerToSemiJoin final : Rule {
  Pattern pattern() const override { return match<Aggregate, Join, Modify>(); }

  bool check(Rel rel, RuleContext&) const override {
    if (rel->is<Modify>()) return rel->as<Modify>().write->ignores_repeats && !rel->input()->has(Features::is_volatile);
    const auto* aggregate = rel->try_as<Aggregate>();
    const bool ignores_repeats = aggregate == nullptr
                                     ? !returns_right(rel->as<Join>().kind)
                                     : aggregate->phase == AggregatePhase::whole &&
                                           std::ranges::all_of(aggregate->calls, ignores_duplicates, &Item::value);
    return ignores_repeats && !rel->has(Features::is_volatile);
  }

  bool is_promising(Rel rel, RuleContext& context) const override {
    return is_worth_replanning(context, rel->inputs.back());
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Rel input = with_semi_joins(build, rel->inputs.back(), rel->op->reads | column_fields(rel->op->data));
    if (input == nullptr) return;
    Vec<Rel> inputs = to_vec(rel->inputs);
    inputs.back() = context.normalizer.normalize(input);
    out.add(build.with_inputs(rel, inputs));
  }
};

const Register<InnerToSemiJoin> inner_to_semi_join_rule(
    {"InnerToSemiJoin", "join", RuleKind::exploration,
     "Stops at the first match of a join whose repeated rows a DISTINCT, an EXISTS or a write would ignore."});

}  // namespace
}  // namespace optimizer
