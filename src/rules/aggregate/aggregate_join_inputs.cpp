//   Aggregate[sum(x)](Join[a = b](A, B))
//     =>  Aggregate[sum(s * n)](Join[a = b](Aggregate[s := sum(x) by a](A), Aggregate[n := count(*) by b](B)))
// After Yan and Larson's "double eager" aggregation, 1995. A joined pair of groups stands for all the pairs of their
// rows, which avoids the fan-out of a parent joined to several child tables. Each call must read one input, and be
// infallible, as it sees rows that the join would drop. On the nullable side of a left join it must ignore null rows,
// and an unmatched row counts once. A DISTINCT call is finished within its input if each final group meets only one of
// that input's groups; otherwise its arguments become keys.
#include "algebra/roll_up.h"
#include "hints/guide.h"
#include "ir/predicate.h"
#include "ir/properties.h"
#include "ir/push_down.h"
#include "rule_api/registry.h"
#include "rules/aggregate/moves.h"
#include "rules/promise.h"
#include "stats/estimator.h"

namespace optimizer {
namespace {

class Rewriter {
 public:
  Rewriter(RuleContext& context, const Block& parts, const Properties& joined)
      : context_(context), build_(context.build), parts_(parts), joined_(joined), lower_(parts.members.size()) {}

  // The rewritten tree. Null if no input can be grouped, or if only one can and AggregateBelowJoin applies, which is
  // cheaper in that case.
  Rel rewrite() {
    for (std::size_t i = 0; i < lower_.size(); ++i) lower_[i] = grouping_of(i);
    const auto grouped = std::ranges::count_if(lower_, [](const auto& lower) { return lower.has_value(); });
    if (grouped < (can_split(parts_.aggregate) ? 2 : 1)) return nullptr;

    RollUp upper(build_, parts_.aggregate);
    for (const Item& call : parts_.aggregate.calls) add_call(upper, call);
    FlatJoin join = as_flat_join(build_, parts_.members, parts_.where);
    for (std::size_t i = 0; i < lower_.size(); ++i) {
      if (lower_[i]) join.inputs[i] = build_.node(*lower_[i], {join.inputs[i]});
    }
    return upper.over(build_.project(parts_.computed_keys(), unflatten(build_, join)));
  }

 private:
  // The lower Aggregate for input `index`, still without calls. Empty if grouping that input is unsound or unpromising.
  std::optional<Aggregate> grouping_of(std::size_t index) const {
    const Rel input = parts_.members[index].rel;
    const JoinKind kind = parts_.members[index].kind;
    const auto is_own = [&](ScalarRef predicate) { return predicate->columns.is_subset_of(input->columns); };
    if (!returns_right(kind) || !input->outer.empty() || std::ranges::any_of(parts_.where, is_own)) return std::nullopt;
    auto keys = keys_for_early_grouping(build_, parts_, input->columns);
    if (!keys || input->properties().is_key(*keys)) return std::nullopt;

    ColumnSet arguments;
    for (const auto& [column, call] : parts_.aggregate.calls) {
      if (!call->columns.intersects(input->columns)) continue;
      if (!call->columns.is_subset_of(input->columns)) return std::nullopt;
      if (kind == JoinKind::left && !ignores_null_rows(call, input->columns)) return std::nullopt;
      if (!can_roll_up(call)) arguments |= call->columns;
    }
    if (!meets_one_group(index, *keys)) {
      for (const ColumnId column : arguments) {
        if (!build_.type(column).equal_is_identical) return std::nullopt;
      }
      *keys |= arguments;
    }
    if (hints::Guide* guide = hints::guide_with_outline(context_.settings)) {
      Vec<Rel> inputs;
      for (const auto& member : parts_.members) inputs.push_back(member.rel);
      if (!contains(guide->outlined_aggregates(inputs), InputSet::only(index))) return std::nullopt;
    }
    const double rows_per_group = context_.estimator.rows(input) / context_.estimator.groups(input, *keys);
    if (!context_.is_wanted(rows_per_group >= context_.promise().rows_per_input_group)) return std::nullopt;
    return Aggregate{keys->list()};
  }

  // Whether, with input `index` grouped by `keys`, all the joined rows of a final group come from one of its groups.
  bool meets_one_group(std::size_t index, const ColumnSet& keys) const {
    if (parts_.aggregate.keys.empty()) return false;
    const ColumnSet known = joined_.closure(ColumnSet(parts_.aggregate.keys));
    if (parts_.members[index].kind == JoinKind::inner) return keys.is_subset_of(known);
    const ScalarRef on = parts_.members[index].on;
    const ColumnSet& own = parts_.members[index].rel->columns;
    return keys.is_subset_of(equated_columns(on, own)) && (on->columns - own).is_subset_of(known) &&
           respects_equality(build_, on, known);
  }

  void add_call(RollUp& upper, const Item& call) {
    std::size_t source = 0;
    const auto holds_arguments = [&] { return call.value->columns.intersects(parts_.members[source].rel->columns); };
    while (source < lower_.size() && !(lower_[source] && holds_arguments())) ++source;
    const auto part = [&](ScalarRef simpler) {
      return source < lower_.size() ? result_of(build_, *lower_[source], simpler) : over_one_row(build_, simpler);
    };
    if (can_roll_up(call.value)) return upper.add(call, part, is_extreme(call.value) ? nullptr : weight_of(source));
    if (source == lower_.size() || !meets_one_group(source, ColumnSet(lower_[source]->keys))) return upper.keep(call);
    upper.carry(call, part(call.value));
  }

  // How many times each joined row counts for a call over input `source`: the product of the row counts of the other
  // grouped inputs. Null if no other input is grouped.
  ScalarRef weight_of(std::size_t source) {
    ScalarRef product = nullptr;
    for (std::size_t i = 0; i < lower_.size(); ++i) {
      if (i == source || !lower_[i]) continue;
      ScalarRef rows = result_of(build_, *lower_[i], build_.builtin(Builtin::count_rows, {}));
      if (parts_.members[i].kind == JoinKind::left) rows = build_.builtin(Builtin::coalesce, {rows, build_.bigint(1)});
      product = product == nullptr ? rows : build_.builtin(Builtin::multiply, {product, rows});
    }
    return product;
  }

  RuleContext& context_;
  Builder& build_;
  const Block& parts_;
  const Properties& joined_;
  Vec<std::optional<Aggregate>> lower_;  // For each input, its lower Aggregate if it is grouped.
};

bool is_movable(const Item& call) {
  const bool is_known = call.value->function->aggregate.name != AggregateProperties::Name::other;
  return (can_roll_up(call.value) || (is_known && ignores_duplicates(call.value))) &&
         !call.value->has(Features::fallible | Features::has_subplan);
}

struct AggregateJoinInputs final : Rule {
  Pattern pattern() const override { return match<Aggregate>(any_input()); }

  bool check(Rel rel, RuleContext&) const override {
    const auto& aggregate = rel->as<Aggregate>();
    return aggregate.is_plain() && !aggregate.calls.empty();
  }

  bool is_promising(Rel rel, RuleContext& context) const override { return is_worth_replanning(context, rel->input()); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Block parts = gather_block(build, rel, Reach::top_join);
    if (parts.members.size() < 2 || !std::ranges::all_of(parts.aggregate.calls, is_movable)) return;
    if (const Rel result = Rewriter(context, parts, rel->input()->properties()).rewrite())
      out.add_unnormalized(result, {.everywhere = aggregate_moves()});
  }
};

const Register<AggregateJoinInputs> aggregate_join_inputs_rule(
    {"AggregateJoinInputs", "aggregate", RuleKind::exploration,
     "Aggregates several inputs of a join by their join keys, and multiplies the results."});

}  // namespace
}  // namespace optimizer
