#include "algebra/roll_up.h"

#include <algorithm>

#include "algebra/prover.h"
#include "ir/push_down.h"

namespace optimizer {

RollUp::RollUp(Builder& build, const Aggregate& original)
    : build_(build), upper_{original.keys, original.carried, {}, original.grouping_sets} {}

bool RollUp::try_add(const Item& call, PartialSource source) {
  Catalog& catalog = build_.catalog();
  const Measure measure = as_measure(build_, call.value);
  if (measure.name == AggregateName::other) return false;
  if (is_extreme(call.value)) {
    const auto partial = source(measure);
    if (!partial) return false;
    const Function* function = call.value->function;
    if (function->aggregate.filtered) function = catalog.without_filter(function);
    keep({call.column, filter_parts(build_.call(function, {partial->value}), *partial)});
  } else if (measure.name == AggregateName::avg) {
    const ScalarRef sum = total(source({AggregateName::sum, measure.argument, measure.filter}));
    const ScalarRef count = total(source({AggregateName::count, measure.argument, measure.filter}));
    if (sum == nullptr || count == nullptr) return false;
    finish(call, catalog.prover().average(build_, sum, count));
  } else {
    const ScalarRef sum = total(source(measure));
    if (sum == nullptr) return false;
    finish(call, catalog.cast(build_, sum, call.value->type));
  }
  return true;
}

void RollUp::add(const Item& call, FunctionRef<ScalarRef(ScalarRef)> part, ScalarRef weight) {
  const bool is_average = call.value->function->aggregate.name == AggregateName::avg;
  try_add(call, [&](const Measure& measure) {
    if (!is_average) return Partial{.value = part(call.value), .weight = weight};
    const Builtin function = measure.name == AggregateName::sum ? Builtin::sum : Builtin::count;
    const ScalarRef simpler = restricted(build_, build_.builtin(function, {measure.argument}), measure.filter);
    return Partial{.value = part(simpler), .weight = weight};
  });
}

void RollUp::carry(const Item& call, ScalarRef result) {
  upper_.carried |= result->columns;
  finish(call, result);
}

// The upper call, limited to the parts that count.
ScalarRef RollUp::filter_parts(ScalarRef call, const Partial& partial) const {
  return partial.filter != nullptr ? restricted(build_, call, partial.filter) : call;
}

// The upper Aggregate's column for the weighted sum of the partial results. Null if they are missing.
ScalarRef RollUp::total(const std::optional<Partial>& partial) {
  if (!partial) return nullptr;
  ScalarRef value = partial->value;
  if (const ScalarRef weight = partial->weight) {
    value = integer_value(value) == 1
                ? weight
                : build_.builtin(Builtin::multiply, {value, build_.catalog().cast(build_, weight, value->type)});
  }
  return result_of(build_, upper_, filter_parts(build_.builtin(Builtin::sum, {value}), *partial));
}

// A count must be zero where `result` is null: in a sum over no parts, or for a part that an outer join did not find.
void RollUp::finish(const Item& call, ScalarRef result) {
  const bool is_count = call.value->function->aggregate.on_no_rows == AggregateProperties::OnNoRows::zero;
  results_.push_back({call.column, is_count ? build_.builtin(Builtin::coalesce, {result, build_.bigint(0)}) : result});
}

Rel RollUp::over(Rel parts) const { return build_.project(results_, build_.node(upper_, {parts})); }

bool can_split(const Aggregate& aggregate, AggregateProperties::Split where) {
  return aggregate.phase == AggregatePhase::whole && std::ranges::all_of(aggregate.calls, [&](const Item& call) {
           return is_grouping_call(call.value) || call.value->function->aggregate.split >= where;
         });
}

Phases split_phases(Builder& build, const Aggregate& aggregate, AggregatePhase partial_phase) {
  Phases phases{aggregate, aggregate};
  phases.partial.phase = partial_phase;
  phases.partial.calls.clear();
  phases.partial.grouping_sets.clear();
  phases.final.phase = AggregatePhase::final;
  for (std::size_t i = 0; i < aggregate.calls.size(); ++i) {
    const Item& call = aggregate.calls[i];
    const Function* function = call.value->function;
    // GROUPING() has no state. It belongs to the final phase, which forms the grouping sets.
    if (is_grouping_call(call.value)) continue;
    const ColumnId state = build.new_column({function->aggregate.state, build.info(call.column).name});
    phases.partial.calls.push_back({state, call.value});
    phases.final.calls[i].value = build.call(function, {build.column(state)});
  }
  return phases;
}

std::optional<ColumnSet> keys_for_early_grouping(const Builder& build, const Block& block, const ColumnSet& own) {
  ColumnSet keys;
  bool is_safe = true;
  const auto add_reader = [&](ScalarRef reader) {
    keys |= reader->columns;
    is_safe &= respects_equality(build, reader, own);
  };
  for (const Item& key : block.keys) {
    if (key.value->is(ScalarKind::column)) {
      keys.add(key.value->column);
    } else {
      add_reader(key.value);
    }
  }
  for (const ScalarRef predicate : block.where) {
    if (!predicate->columns.is_subset_of(own)) add_reader(predicate);
  }
  for (const BlockMember& member : block.members) {
    add_reader(member.on);
    for (const ColumnId column : member.rel->outer& own) is_safe &= build.type(column).equal_is_identical;
    keys |= member.rel->outer;
  }
  keys = keys & own;
  for (const ColumnId column : keys) is_safe &= build.type(column).is_safe_to_sort();
  return is_safe && !keys.empty() ? std::optional(keys) : std::nullopt;
}

}  // namespace optimizer
