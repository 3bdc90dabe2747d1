//   Aggregate[min(x), max(y) by k](T)  =>  IndexApply(Distinct[k](T), Aggregate[min(x'), max(y')](T'[k' = k]))
// Each group has a row, so its look-up aggregates the same rows. No look-up finds a null k, so that group is added by a
// UNION ALL. T is read several times, and must not be volatile. Why: SkipThroughIndex then finds the groups, and
// MinMaxByIndex each call's value. TopPerGroup does this for one call whose nulls the index has last.
#include <algorithm>

#include "ir/properties.h"
#include "ir/push_down.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"
#include "rules/aggregate/index_groups.h"
#include "rules/setop/arms.h"

namespace optimizer {
namespace {

// Whether an index has the column that the call reads after the keys, and so in order within each group.
bool is_indexed_extreme(const Scan& group, const ColumnSet& keys, ScalarRef call) {
  const auto value = std::ranges::find(group.attributes, call->columns.first(), &Attribute::column);
  if (value == group.attributes.end() || !group.may_sort_by(value->number)) return false;
  return std::ranges::any_of(group.table->sorted, [&](const Vec<int>& index) {
    const auto comes_before = [&](const Attribute& attribute) {
      return !keys.contains(attribute.column) || index_of(index, attribute.number) < index_of(index, value->number);
    };
    return contains(index, value->number) && std::ranges::all_of(group.attributes, comes_before);
  });
}

struct GroupExtremesByIndex final : Rule {
  Pattern pattern() const override { return match<Aggregate>(match<Scan>()); }

  bool check(Rel rel, RuleContext&) const override {
    const auto& aggregate = rel->as<Aggregate>();
    return aggregate.is_plain() && !aggregate.keys.empty() && !aggregate.calls.empty() && aggregate.carried.empty() &&
           rel->input()->as<Scan>().computed.empty() &&
           std::ranges::all_of(aggregate.calls, is_extreme_of_column, &Item::value);
  }

  bool is_promising(Rel rel, RuleContext&) const override {
    const Vec<Item>& calls = rel->as<Aggregate>().calls;
    return calls.size() > 1 || (calls[0].value->function->aggregate.name == AggregateProperties::Name::max &&
                                !rel->op->reads.is_subset_of(rel->input()->properties().not_null));
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const auto& aggregate = rel->as<Aggregate>();
    const Scan& scan = rel->input()->as<Scan>();
    const Vec<ColumnId> keys = indexed_group_keys(context, rel->input(), ColumnSet(aggregate.keys));
    if (keys.empty()) return;

    const Copy copy = copy_tree(build, rel->input());
    ColumnSet copied_keys;
    Vec<ScalarRef> in_group;
    for (const ColumnId key : keys) {
      copied_keys.add(copy.of(key));
      in_group.push_back(build.equate(key, copy.of(key)));
    }
    if (contains(in_group, nullptr)) return;
    const Rel group = with_filter(build, copy.rel->as<Scan>(), build.all_of(in_group));
    Vec<Item> calls = aggregate.calls;
    for (Item& call : calls) {
      call.value = substitute(build, call.value, copy.renamed);
      if (!is_indexed_extreme(group->as<Scan>(), copied_keys, call.value)) return;
    }

    const bool has_nulls = !rel->input()->properties().not_null.contains(keys[0]);
    const Scan only_keys{scan.table, scan.attributes, ColumnSet(keys), scan.filter};
    const Rel groups =
        build.distinct(keys, with_filter(build, only_keys, has_nulls ? has_values(build, keys) : build.boolean(true)));
    Rel rows = build.node(IndexApply{JoinKind::inner, build.boolean(true)},
                          {groups, build.node(Aggregate{.calls = std::move(calls)}, {group})});
    if (has_nulls) {
      const Rel null_group = build.with_inputs(rel, {with_filter(build, scan, build.is_null(build.column(keys[0])))});
      rows = unite(build, rel->columns, {rows, null_group});
    }
    static const RuleMask by_group = rules_named({"GroupExtremesByIndex", "TopPerGroup"});
    out.add(rows, {.everywhere = by_group});
  }
};

const Register<GroupExtremesByIndex> group_extremes_by_index_rule(
    {"GroupExtremesByIndex", "aggregate", RuleKind::exploration,
     "Lists a table's few groups, and reads each one's MIN and MAX from an index."});

}  // namespace
}  // namespace optimizer
