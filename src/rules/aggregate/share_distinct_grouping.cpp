//   Aggregate[count(DISTINCT x), count(DISTINCT y) FILTER (WHERE p), sum(z) by k](R)
//     =>  Aggregate[count(DISTINCT x), count(DISTINCT y) FILTER (WHERE f), sum(s) by k]
//           (Aggregate[s := sum(z) by k, x, y, f := p](R))
// The lower grouping keeps each combination of the arguments, which is all that a DISTINCT call can tell. The other
// calls must roll up. An argument that may fail is computed only where its FILTER passes. Why: R is read once, hashed
// and in parallel, and only the combinations are sorted. SplitDistinctAggregate does better for counts and sums of one
// value.
#include <algorithm>

#include "algebra/roll_up.h"
#include "ir/guards.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"
#include "rules/aggregate/moves.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

bool depends_on_order(ScalarRef call) { return call->function->features.has(Features::unrepeatable); }

// Whether the call is DISTINCT, and its arguments can be keys. One such as array_agg shows which of 1.0 and 1.00 it
// kept.
bool reads_only_combinations(ScalarRef call) {
  return call->function->aggregate.distinct && !call->has(Features::is_volatile) &&
         std::ranges::all_of(call->args, [&](ScalarRef arg) {
           return arg->is_literal() || (arg->type->is_safe_to_sort() && !arg->has(Features::unrepeatable) &&
                                        (arg->type->equal_is_identical || !depends_on_order(call)));
         });
}

// The lower grouping, and the expressions that it needs as keys.
class Combinations {
 public:
  Combinations(Builder& build, Rel aggregate)
      : grouping{aggregate->as<Aggregate>().keys, aggregate->as<Aggregate>().carried},
        build_(build),
        input_(aggregate->input()) {}

  // Adds the call's arguments to the keys, and returns the call over those keys.
  ScalarRef restate(ScalarRef call) {
    const ScalarRef filter = call->function->aggregate.filtered ? call->args.back() : nullptr;
    return map_args(build_, call, [&](ScalarRef arg) {
      const bool needs_filter =
          filter != nullptr && arg != filter && (arg->has(Features::fallible) || has_fallible_constant(arg));
      return arg->is_literal() ? arg : key_for(needs_filter ? when(build_, filter, arg) : arg);
    });
  }

  Rel rows() const { return build_.project(computed_, input_); }

  Aggregate grouping;

 private:
  ScalarRef key_for(ScalarRef value) {
    if (!value->is(ScalarKind::column) || !input_->columns.contains(value->column)) {
      auto item = std::ranges::find(computed_, value, &Item::value);
      if (item == computed_.end()) item = computed_.insert(item, build_.new_item(value, "value"));
      value = build_.column(item->column);
    }
    if (!contains(grouping.keys, value->column)) grouping.keys.push_back(value->column);
    grouping.carried = grouping.carried - value->columns;
    return value;
  }

  Builder& build_;
  Rel input_;
  Vec<Item> computed_;
};

struct ShareDistinctGrouping final : Rule {
  Pattern pattern() const override { return match<Aggregate>(any_input()); }

  bool check(Rel rel, RuleContext&) const override {
    const auto& aggregate = rel->as<Aggregate>();
    const auto first = std::ranges::find_if(aggregate.calls, reads_only_combinations, &Item::value);
    const auto cannot_be_split = [&](ScalarRef call) {
      return reads_only_combinations(call) && (call->args != first->value->args || depends_on_order(call));
    };
    const auto qualifies = [](ScalarRef call) { return can_roll_up(call) || reads_only_combinations(call); };
    return aggregate.is_plain() && std::ranges::any_of(aggregate.calls, cannot_be_split, &Item::value) &&
           std::ranges::all_of(aggregate.calls, qualifies, &Item::value);
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    Combinations lower(build, rel);
    RollUp upper(build, rel->as<Aggregate>());
    for (const Item& call : rel->as<Aggregate>().calls) {
      if (reads_only_combinations(call.value)) {
        upper.keep({call.column, lower.restate(call.value)});
      } else {
        upper.add(call, [&](ScalarRef part) { return result_of(build, lower.grouping, part); });
      }
    }
    if (lower.grouping.keys.empty()) return;  // It would make a row of no input.
    const Rel groups = build.node(lower.grouping, {lower.rows()});
    const double rows_per_group = context.estimator.rows(rel->input()) / context.estimator.rows(groups);
    if (!context.is_wanted(rows_per_group >= context.promise().rows_per_partial_group)) return;
    static const RuleMask regroupings =
        aggregate_moves() | rules_named({"ShareDistinctGrouping", "SeparateDistinctAggregates"});
    out.add(upper.over(groups), {.at_root = regroupings});
  }
};

const Register<ShareDistinctGrouping> share_distinct_grouping_rule(
    {"ShareDistinctGrouping", "aggregate", RuleKind::exploration,
     "Groups once by the arguments of several DISTINCT aggregates, where their combinations are few."});

}  // namespace
}  // namespace optimizer
