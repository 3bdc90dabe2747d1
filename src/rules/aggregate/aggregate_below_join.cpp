//   Aggregate[f(a) by g](Join[p(k)](A, B))  =>  FinalAggregate[f by g](Join[p(k)](PartialAggregate[f(a) by k](A), B))
// After Yan and Larson, "Eager Aggregation and Lazy Aggregation", 1995. If the join repeats a partial state, the final
// step combines that state once for each repeat, which counts its rows as often as the original does. The calls see
// rows that the join would drop, so they must be infallible. On the nullable side of a left join they must ignore null
// rows, as the final step ignores the null state of an unmatched row: `count(*)` does not qualify. Two choices of A are
// tried: the input that the calls read, if there is only one, and the inputs that they read together with the
// neighbours that filter those inputs.
#include <algorithm>

#include "algebra/roll_up.h"
#include "hints/guide.h"
#include "ir/predicate.h"
#include "rule_api/registry.h"
#include "rules/aggregate/reduce_keys.h"
#include "rules/promise.h"
#include "stats/join_estimate.h"

namespace optimizer {
namespace {

// Extends `set` by each neighbour whose join keeps less than `largest_fraction_kept` of the set's rows.
InputSet with_filtering_neighbours(const JoinGraph& graph, const JoinEstimate& estimate, InputSet set,
                                   double largest_fraction_kept) {
  for (InputSet before; before != set;) {
    before = set;
    for (const std::size_t input : graph.neighbours(set)) {
      const InputSet larger = set | InputSet::only(input);
      if (!graph.vertex(input).is_dependent() && estimate.rows(larger) < largest_fraction_kept * estimate.rows(set))
        set = larger;
    }
  }
  return set;
}

// The block with a partial aggregate over the inputs in `set`. Null if that is unsound or unpromising.
Rel aggregate_first(RuleContext& context, const Block& parts, const JoinGraph& graph, InputSet set) {
  Builder& build = context.build;
  Phases phases = split_phases(build, parts.aggregate, AggregatePhase::partial);
  const JoinGraph::Vertex& first = graph.vertex(set.first());
  ColumnSet own;
  FlatJoin inner;
  for (const std::size_t input : set) {
    const JoinGraph::Vertex& vertex = graph.vertex(input);
    if (vertex.lateral || (vertex.kind != JoinKind::inner && !(vertex.kind == JoinKind::left && set.is_single())))
      return nullptr;
    own |= vertex.rel->columns;
    inner.inputs.push_back(vertex.rel);
    inner.members.push_back({JoinKind::inner, build.boolean(true)});
  }
  const auto ignores_null_rows = [&](const Item& call) {
    return call.value->function->aggregate.name != AggregateProperties::Name::count_rows &&
           is_null_when(call.value->args[0], own);
  };
  if (first.kind == JoinKind::left && !std::ranges::all_of(phases.partial.calls, ignores_null_rows)) return nullptr;

  // Predicates on the chosen inputs alone move below the partial aggregate. On the nullable side of a left join they
  // would have to run above that join, after it has added its nulls, so the rewrite is given up.
  Block rest = parts;
  std::erase_if(rest.where, [&](ScalarRef predicate) {
    const bool within = predicate->columns.is_subset_of(own);
    if (within) inner.where.push_back(predicate);
    return within;
  });
  if (first.kind == JoinKind::left && !inner.where.empty()) return nullptr;
  const auto keys = keys_for_early_grouping(build, rest, own);
  if (!keys) return nullptr;
  const Rel source = set.is_single() ? unflatten(build, inner)
                                     : build.node(MultiJoin{inner.members, build.all_of(inner.where)}, inner.inputs);
  const double rows_per_group = context.estimator.rows(source) / context.estimator.groups(source, *keys);
  if (!context.is_wanted(rows_per_group >= context.promise().rows_per_partial_group)) return nullptr;

  phases.partial.keys = keys->list();
  phases.partial.carried = {};
  // The keys that follow from the others, such as a dimension's names, need not be compared.
  reduce_keys(build, phases.partial, source);
  rest.members[set.first()].rel = build.node(std::move(phases.partial), {source});
  for (std::size_t input = graph.size(); input-- > set.first() + 1;) {
    if (set.contains(input)) rest.members.erase(rest.members.begin() + static_cast<std::ptrdiff_t>(input));
  }
  return build.node(std::move(phases.final),
                    {build.project(parts.computed_keys(), join_members(build, rest.members, rest.where))});
}

struct AggregateBelowJoin final : Rule {
  Pattern pattern() const override { return match<Aggregate>(any_input()); }
  bool check(Rel rel, RuleContext&) const override { return can_split(rel->as<Aggregate>()); }
  bool is_promising(Rel rel, RuleContext& context) const override { return is_worth_replanning(context, rel->input()); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Block parts = gather_block(build, rel, Reach::top_join);
    if (parts.members.size() < 2) return;
    const JoinGraph graph(build, as_flat_join(build, parts.members, parts.where));
    InputSet read;
    for (const Item& call : parts.aggregate.calls) {
      if (call.value->has(Features::fallible | Features::has_subplan)) return;
      if (!is_grouping_call(call.value)) read |= graph.inputs_of(call.value->columns);
    }
    const auto add = [&](InputSet set) {
      if (set == graph.all()) return;
      if (const Rel result = aggregate_first(context, parts, graph, set)) out.add_unnormalized(result);
    };
    if (hints::Guide* guide = hints::guide_with_outline(context.settings)) {
      for (const InputSet set : guide->outlined_aggregates(graph.inputs())) {
        if (read.is_subset_of(set)) add(set);
      }
      return;
    }
    // Calls that read no column, such as `count(*)`, go to the largest input.
    if (read.empty()) {
      const auto rows = [&](Rel input) { return context.estimator.rows(input); };
      read = InputSet::only(index_of(graph.inputs(), std::ranges::max(graph.inputs(), {}, rows)));
    }
    if (read.is_single()) add(read);
    if (graph.is_dependent(read)) return;
    const InputSet filtered = with_filtering_neighbours(graph, JoinEstimate(graph, context.estimator), read,
                                                        context.promise().filtering_join_fraction);
    if (!filtered.is_single()) add(filtered);
  }
};

const Register<AggregateBelowJoin> aggregate_below_join_rule(
    {"AggregateBelowJoin", "aggregate", RuleKind::exploration,
     "Aggregates part of a join first, so that fewer and narrower rows are joined."});

}  // namespace
}  // namespace optimizer
