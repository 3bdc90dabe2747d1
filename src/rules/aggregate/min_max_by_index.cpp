//   Aggregate[min(x)](R)  =>  (SELECT x FROM R WHERE x IS NOT NULL ORDER BY x LIMIT 1),    for each call
// Both forms give null for an empty R. Every call must be a MIN or MAX of one column, or of an expression of one, as
// any other call would read all of R anyway. Where R is a table, a user's aggregate counts as MIN or MAX if its SORTOP
// says so, as it does for the stock planner.
#include "algebra/prover.h"
#include "ir/guards.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

// The `ORDER BY ... LIMIT 1` subquery that replaces one call. Null if the call does not qualify.
ScalarRef first_value(RuleContext& context, ScalarRef call, Rel input) {
  Builder& build = context.build;
  const AggregateProperties& properties = call->function->aggregate;
  const bool is_built_in = properties.name == properties.by_sort_operator;
  if (properties.by_sort_operator == AggregateProperties::Name::other || properties.filtered || properties.ordered ||
      (!is_built_in && !input->is<Scan>()))
    return nullptr;
  const ScalarRef argument = call->args[0];
  const ColumnSet read = argument->columns & input->columns;
  if (read.size() != 1 || argument->has(Features::is_volatile | Features::has_subquery)) return nullptr;
  const ColumnStats stats = context.estimator.column(input, read.first());
  const ScalarRef bare = argument->is(ScalarKind::relabel) ? argument->args[0] : argument;
  const bool is_column = bare->is(ScalarKind::column) && bare->type->family == argument->type->family &&
                         bare->type->collation == argument->type->collation;
  if (input->is<Scan>() && !(is_column ? input->as<Scan>().may_sort_by(stats.attribute)
                                       : contains(input->as<Scan>().table->sorted_expressions, stats.attribute)))
    return nullptr;

  // The IS NOT NULL test becomes a filter that may run before the query's own filters, so the argument must be
  // infallible. An index key is safe too, as it has been computed for every row of the table.
  const bool is_indexed =
      input->is<Scan>() && build.catalog().prover().is_index_key(build, input->as<Scan>(), argument);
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
  Pattern pattern() const override { return match<Aggregate>(match<Scan, SetOp>()); }
  bool check(Rel rel, RuleContext&) const override {
    const auto& aggregate = rel->as<Aggregate>();
    return aggregate.is_plain() && aggregate.keys.empty() && !aggregate.calls.empty() &&
           !rel->has(Features::is_volatile);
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
                                                     "Reads MIN and MAX from the ends of an index."});

}  // namespace
}  // namespace optimizer
