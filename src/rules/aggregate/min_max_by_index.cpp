//   Aggregate[min(x)](R)  =>  (SELECT x FROM R WHERE x IS NOT NULL ORDER BY x LIMIT 1),    for each call
// Both forms give null for an empty R. Every call must be a MIN or MAX that an index may deliver, as any other call
// would read all of R anyway. R is a table or a UNION ALL, under any filters, projections, and semi or anti joins.
// Where it is a table, a user's aggregate counts as MIN or MAX if its SORTOP says so, as it does for the stock planner.
#include "algebra/prover.h"
#include "ir/guards.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"
#include "rules/aggregate/index_groups.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

// The table or set operation of which `rel` returns some rows. Null if its rows come from anything else.
Rel source_of(Rel rel) {
  while (!rel->is<Scan>() && !rel->is<SetOp>()) {
    const auto join = as_any_join(rel);
    const auto* multi = rel->try_as<MultiJoin>();
    const bool only_filters =
        multi != nullptr ? rel->columns == rel->input()->columns : join && !returns_right(join->kind);
    if (!only_filters && !rel->is<Filter>() && !rel->is<Project>() && !rel->is<Narrow>()) return nullptr;
    rel = rel->input();
  }
  // Arms of one row each are the aggregates of AggregateBelowUnion. In a subquery they could be merged and split again
  // without end.
  const auto is_one_row = [](Rel arm) { return arm->properties().max_rows <= 1; };
  return rel->is<SetOp>() && std::ranges::all_of(rel->inputs, is_one_row) ? nullptr : rel;
}

// The `ORDER BY ... LIMIT 1` subquery that replaces one call. Null if the call does not qualify.
ScalarRef first_value(RuleContext& context, ScalarRef call, Rel input) {
  Builder& build = context.build;
  const AggregateProperties& properties = call->function->aggregate;
  const Rel source = source_of(input);
  const auto* scan = source->try_as<Scan>();
  const bool is_built_in = properties.name == properties.by_sort_operator;
  if (properties.by_sort_operator == AggregateProperties::Name::other || properties.filtered || properties.ordered ||
      (!is_built_in && scan == nullptr))
    return nullptr;
  const ScalarRef argument = call->args[0];
  const ColumnSet read = argument->columns & input->columns;
  if (read.empty() || argument->has(Features::is_volatile | Features::has_subquery)) return nullptr;
  const ColumnStats stats = context.estimator.column(input, read.first());
  const ScalarRef bare = argument->is(ScalarKind::relabel) ? argument->args[0] : argument;
  const bool is_column = bare->is(ScalarKind::column) && bare->type->family == argument->type->family &&
                         bare->type->collation == argument->type->collation;
  if (scan != nullptr &&
      !(is_column ? scan->may_sort_by(stats.attribute) : contains(scan->table->sorted_expressions, stats.attribute)))
    return nullptr;

  // The IS NOT NULL test becomes a filter that may run before the query's own filters, so the argument must be
  // infallible. An index key is safe too, as it has been computed for every row of the table.
  const bool is_indexed = scan != nullptr && build.catalog().prover().is_index_key(build, *scan, argument);
  if (!is_indexed && (argument->has(Features::fallible) || needs_guard(build, input, read))) return nullptr;

  const Copy copy = copy_tree(build, input);
  const Item value =
      build.new_item(substitute(build, argument, copy.renamed), build.catalog().describe(call->function));
  const ScalarRef key = is_column ? substitute(build, bare, copy.renamed) : value.value;
  const bool descending = properties.by_sort_operator == AggregateProperties::Name::max;
  const SortKey order{is_column ? key->column : value.column, descending, descending};
  const Rel present = build.project({value}, build.filter(build.is_not_null(key), copy.rel));
  const Rel first =
      build.node(Output{{value.column}}, {build.node(Limit{{order}, build.bigint(1), nullptr}, {present})});
  return build.subquery(SubqueryKind::value, call->type, context.normalizer.normalize(first));
}

struct MinMaxByIndex final : Rule {
  Pattern pattern() const override { return match<Aggregate>(any_input()); }
  bool check(Rel rel, RuleContext&) const override {
    const auto& aggregate = rel->as<Aggregate>();
    return aggregate.is_plain() && aggregate.keys.empty() && !aggregate.calls.empty() &&
           !rel->has(Features::is_volatile) && source_of(rel->input()) != nullptr;
  }
  // A test of the column itself rejects whole runs of the index, which the cost of a first row does not show. Where
  // SkipThroughIndex visits every value in less time than one run takes, that is left to answer.
  bool is_promising(Rel rel, RuleContext& context) const override {
    const ColumnSet& read = rel->op->reads;
    if (!rel->input()->is<Scan>() || !read.is_subset_of(rel->input()->columns) ||
        !std::ranges::all_of(rel->as<Aggregate>().calls, is_extreme_of_column, &Item::value))
      return true;
    const Rel all = split_off_group_tests(context.build, rel->input(), read).scan;
    if (all == rel->input() || indexed_group_keys(context, all, read).empty()) return true;
    const double groups = context.estimator.groups(all, read);
    return groups * context.promise().rows_per_skip > context.estimator.rows(all) / groups;
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    Vec<Item> items;
    for (const Item& call : rel->as<Aggregate>().calls) {
      items.push_back({call.column, first_value(context, call.value, rel->input())});
      if (items.back().value == nullptr) return;
    }
    out.add(build.project(std::move(items), build.one_row()));
  }
};

const Register<MinMaxByIndex> min_max_by_index_rule({"MinMaxByIndex", "aggregate", RuleKind::exploration,
                                                     "Reads MIN and MAX from the ends of an index.", Need::essential});

}  // namespace
}  // namespace optimizer
