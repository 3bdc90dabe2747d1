//   Top[n by P.k, order T.x](Join[p](P, T))  =>  Top[the same](IndexApply(P, Limit[n, T.x](Filter[p](T))))
// `Top` is any of the forms in top_rows.h. All the rows of one parent must fall into one group, and the order must read
// T alone. Every predicate on T goes below the Limit; so T may be left-joined only if nothing tests it afterwards.
//
//   Limit[n, T.x](Join[p](P, T))  =>  Limit[n, T.x](IndexApply(P, Limit[n, T.x](Filter[p](T))))
// The first n rows of all parents together are among the first n of each. The distinct keys of an IN or an EXISTS can
// be the parents.
#include <algorithm>

#include "ir/properties.h"
#include "ir/rewrite.h"
#include "join_graph/flatten.h"
#include "join_order/lookup.h"
#include "rule_api/registry.h"
#include "rules/limit/row_bound.h"
#include "rules/limit/top_rows.h"

namespace optimizer {
namespace {

// Whether each grouping key that comes from `table` equals a column of the other inputs, so that all the rows of one
// parent fall into one group.
bool are_groups_of_parents(const TopRows& top, Rel table) {
  return std::ranges::all_of((top.keys & table->columns).list(), [&](ColumnId key) {
    return top.source->properties().equivalents(key).intersects(top.source->columns - table->columns);
  });
}

// The join, with only the first rows for each parent of the table that the order reads. Null if that is not valid, or
// `suits` rejects that table's scan and its look-up.
Rel first_rows_per_parent(RuleContext& context, const TopRows& top, FunctionRef<bool(Rel table, Rel lookup)> suits) {
  Builder& build = context.build;
  if (top.limit.order.empty() || !is_flattenable(top.source)) return nullptr;
  FlatJoin parents = flatten_joins(build, top.source);
  const ColumnSet order = columns_of(top.limit.order);
  const auto found =
      std::ranges::find_if(parents.inputs, [&](Rel input) { return order.is_subset_of(input->columns); });
  if (found == parents.inputs.end() || !(*found)->is<Scan>() || (*found)->outer.intersects(top.source->columns))
    return nullptr;
  const Rel table = *found;
  const auto member = parents.members.begin() + (found - parents.inputs.begin());
  const JoinMember join = *member;
  parents.members.erase(member);
  parents.inputs.erase(found);

  if (parents.members[0].kind != JoinKind::inner || !are_groups_of_parents(top, table)) return nullptr;
  for (std::size_t i = 0; i < parents.inputs.size(); ++i) {
    if ((parents.members[i].on->columns | parents.inputs[i]->outer).intersects(table->columns)) return nullptr;
  }
  const Split where =
      split_conjuncts(build.all_of(parents.where), [&](ScalarRef c) { return c->columns.intersects(table->columns); });
  if (join.kind == JoinKind::left && !where.chosen.empty()) return nullptr;
  const Lookup lookup = make_lookup(build, table, build.all_of({join.on, build.all_of(where.chosen)}));
  if (lookup.rel == nullptr || !lookup.residual->is(ScalarKind::true_value) || !suits(table, lookup.rel))
    return nullptr;

  parents.where = where.rest;
  const Rel outer = context.normalizer.normalize(unflatten(build, parents));
  return build.node(IndexApply{join.kind, lookup.residual}, {outer, build.node(top.limit, {lookup.rel})});
}

struct TopPerParent final : Rule {
  Pattern pattern() const override { return top_rows_of(any_input()); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    const auto top = as_top_rows(context.build, rel);
    if (const Rel rows = top ? first_rows_per_parent(context, *top, [](Rel, Rel) { return true; }) : nullptr)
      out.add(top->over(context.build, rel, rows));
  }
};

// The join with each semi join that reads the table with the column `ordered` made an inner join with distinct keys,
// which can then be that table's parents.
Rel with_keys_as_parents(Builder& build, Rel source, ColumnId ordered) {
  if (!is_flattenable(source)) return source;
  FlatJoin flat = flatten_joins(build, source);
  const auto table = std::ranges::find_if(flat.inputs, [&](Rel input) { return input->columns.contains(ordered); });
  bool has_changed = false;
  for (std::size_t i = 0; i < flat.inputs.size() && table != flat.inputs.end(); ++i) {
    if (flat.members[i].kind != JoinKind::semi || !flat.members[i].on->columns.intersects((*table)->columns) ||
        flat.inputs[i]->outer.intersects(source->columns))
      continue;
    const DistinctJoinKeys keys = distinct_join_keys(build, flat.inputs[i], flat.members[i].on);
    if (keys.rel == nullptr) continue;
    flat.inputs[i] = keys.rel;
    flat.members[i] = {JoinKind::inner, build.boolean(true)};
    append(flat.where, conjuncts(keys.on));
    has_changed = true;
  }
  return has_changed ? unflatten(build, flat) : source;
}

struct MergeHeadsOfParents final : Rule {
  Pattern pattern() const override { return match<Limit>(any_input()); }
  bool check(Rel rel, RuleContext&) const override {
    return rows_needed(rel->as<Limit>()) && !rel->as<Limit>().order.empty() && !rel->as<Limit>().with_ties &&
           !rel->has(Features::is_volatile);
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    const Limit& limit = rel->as<Limit>();
    const TopRows top{with_keys_as_parents(context.build, rel->input(), limit.order[0].column),
                      {},
                      {limit.order, context.build.bigint(*rows_needed(limit)), nullptr}};
    const auto has_order = [&](Rel table) {
      const auto* scan = table->try_as<Scan>();
      if (scan == nullptr) return false;
      const auto key = std::ranges::find(scan->attributes, limit.order[0].column, &Attribute::column);
      return key != scan->attributes.end() && scan->may_sort_by(key->number);
    };
    // It pays where an index has the order within each parent, and none has it across them.
    const auto suits = [&](Rel table, Rel lookup) { return context.is_wanted(has_order(lookup) && !has_order(table)); };
    if (const Rel rows = first_rows_per_parent(context, top, suits)) out.add(context.build.with_inputs(rel, {rows}));
  }
};

const Register<MergeHeadsOfParents> merge_heads_of_parents_rule(
    {"MergeHeadsOfParents", "limit", RuleKind::exploration,
     "Finds a join's first rows among the first few of each parent, which an index has in order."});

const Register<TopPerParent> top_per_parent_rule({"TopPerParent", "limit", RuleKind::exploration,
                                                  "Looks up the first few child rows of each parent row in an index."});

}  // namespace
}  // namespace optimizer
