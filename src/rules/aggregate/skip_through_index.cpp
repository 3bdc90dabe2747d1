//   Distinct[k](Scan)  =>  the least k, and then recursively the least k that is greater than the last
// A loose index scan. Each round is one descent of an index that starts with k. No null is greater than anything, so a
// null k is looked up separately. The scan runs once for each value, so it must not be volatile.
//
// A test of k that the index cannot search by, such as `k % 10 = 0`, would read every row of the groups that it
// rejects, so it moves above the recursion. A MIN or MAX of k under such a test reads the values that pass.
#include "ir/properties.h"
#include "ir/push_down.h"
#include "ir/rewrite.h"
#include "physical/order.h"
#include "rule_api/registry.h"
#include "rules/aggregate/index_groups.h"
#include "rules/setop/arms.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

Rel first_row(Builder& build, Rel scan, ScalarRef predicate, Span<ColumnId> order) {
  return build.node(Limit{ascending(order), build.bigint(1), nullptr},
                    {with_filter(build, scan->as<Scan>(), predicate)});
}

// The recursive step: looks up the least keys that are greater than the previous round's. Null if the keys cannot be
// compared.
Rel next_value(Builder& build, const RecursiveUnion& recursion, Rel scan, Span<ColumnId> keys) {
  CteScan last{.cte = recursion.cte, .depends_on = {build.column(recursion.round)}, .recursive = true};
  Vec<ScalarRef> own;
  Vec<ScalarRef> previous;
  for (const ColumnId key : keys) {
    last.attributes.push_back(
        {build.new_column({&build.type(key), build.info(key).name, "last"}), static_cast<int>(own.size())});
    own.push_back(build.column(key));
    previous.push_back(build.column(last.attributes.back().column));
  }
  const ScalarRef is_later = keys.size() == 1 ? build.compare(Comparison::greater, keys[0], previous[0])
                                              : build.catalog().compare_rows(build, Comparison::greater, own, previous);
  if (is_later == nullptr) return nullptr;
  return build.node(IndexApply{JoinKind::inner, build.boolean(true)},
                    {build.node(std::move(last)), first_row(build, scan, is_later, keys)});
}

// The distinct values of the scan's columns. Null if no index has them in order, or they are too many.
Rel skip_through(RuleContext& context, Rel scan, const ColumnSet& columns) {
  Builder& build = context.build;
  const Vec<ColumnId> keys = indexed_group_keys(context, scan, columns);
  if (keys.empty()) return nullptr;
  const Cte* cte = make<Cte>(
      Cte{.name = "skip", .rounds = context.estimator.rows(build.distinct(columns.list(), scan)), .fans_out = false});
  const ColumnId round = build.new_column({build.boolean(true)->type, "round"});
  RecursiveUnion recursion{.cte = cte, .distinct = false, .round = round, .columns = keys};

  const auto copy_scan = [&] {
    const Copy copy = copy_tree(build, scan);
    Vec<ColumnId>& copied = recursion.input_columns.emplace_back();
    for (const ColumnId key : keys) copied.push_back(copy.of(key));
    return std::pair(copy.rel, copied);
  };
  const auto [first_scan, first_keys] = copy_scan();
  const auto [next_scan, next_keys] = copy_scan();
  const Rel next = next_value(build, recursion, next_scan, next_keys);
  if (next == nullptr) return nullptr;
  Rel values =
      build.node(std::move(recursion), {first_row(build, first_scan, has_values(build, first_keys), first_keys), next});
  if (!scan->properties().not_null.contains(keys[0]))
    values = unite(build, columns, {values, first_row(build, scan, build.is_null(build.column(keys[0])), {})});
  context.estimator.find_ctes(values);
  return values;
}

struct SkipThroughIndex final : Rule {
  Pattern pattern() const override { return match<Aggregate>(match<Scan>()); }

  bool check(Rel rel, RuleContext&) const override {
    const auto& aggregate = rel->as<Aggregate>();
    return aggregate.is_plain() && aggregate.carried.empty() && rel->input()->as<Scan>().computed.empty() &&
           aggregate.keys.empty() != aggregate.calls.empty() && rel->op->reads.is_subset_of(rel->input()->columns) &&
           std::ranges::all_of(aggregate.calls, is_extreme_of_column, &Item::value);
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Rel scan = rel->input();
    const bool is_distinct = rel->as<Aggregate>().calls.empty();
    const ColumnSet keys = is_distinct ? rel->columns : rel->op->reads;
    const GroupTests tests = split_off_group_tests(build, scan, keys);
    const Rel all_values = tests.scan != scan ? skip_through(context, tests.scan, keys) : nullptr;
    if (all_values != nullptr) {
      const Rel kept = build.filter(tests.predicate, all_values);
      out.add(is_distinct ? kept : build.with_inputs(rel, {kept}));
    } else if (const Rel values = is_distinct ? skip_through(context, scan, keys) : nullptr) {
      out.add(values);
    }
  }
};

const Register<SkipThroughIndex> skip_through_index_rule(
    {"SkipThroughIndex", "aggregate", RuleKind::exploration,
     "Finds a few distinct values by jumping from each to the next in an index."});

}  // namespace
}  // namespace optimizer
