#include "pg/live/model.h"

#include "algebra/aggregate_call.h"
#include "algebra/prover.h"
#include "ir/rewrite.h"
#include "pg/catalog/calculator.h"
#include "views/matcher.h"

extern "C" {
#include "common/hashfn.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
}

namespace pg::live {
namespace {

using Kind = State::Kind;
using Name = ir::AggregateName;

// Whether values of the type can be stored, and found again in a hash table.
bool can_be_key(const ir::Type& type) {
  return (type.equal_is_identical || type.hashable) && !type.may_fail_to_compare;
}

// Finds the states behind a model's outputs.
class Decomposer {
 public:
  Decomposer(Statement& statement, Model& model)
      : build_(statement.build), calculator_(statement.catalog, statement.build), model_(model) {
    count_of(nullptr, build_.boolean(true));
    for (const ir::Item& key : model.keys) add_scales(key.value, build_.boolean(true));
  }

  // Restates an expression above the grouping over the keys and the states.
  ScalarRef restated(ScalarRef scalar) {
    ir::check_interrupts();
    if (const auto key = std::ranges::find(model_.keys, scalar, &ir::Item::value); key != model_.keys.end())
      return build_.column(key->column);
    if (scalar->is(ScalarKind::aggregate)) return result_of(scalar);
    if (scalar->is(ScalarKind::column)) model_.refusal = "it returns a column that it does not group by";
    return ir::map_args(build_, scalar, [&](ScalarRef arg) { return restated(arg); });
  }

 private:
  ScalarRef result_of(ScalarRef call) {
    const ir::Measure measure = ir::as_measure(build_, call);
    if (!ir::can_roll_up(call)) {
      const bool is_tallied = call->function->aggregate.distinct && call->function->aggregate.name == Name::count &&
                              !call->function->aggregate.ordered && can_be_key(*call->args[0]->type);
      if (ir::is_grouping_call(call) || call->type->id == RECORDOID || call->type->id == RECORDARRAYOID)
        model_.refusal = "it has an aggregate whose result cannot be stored";
      return column(is_tallied ? add(Kind::distinct_count, call, call->args[0], measure.filter)
                               : add(Kind::opaque, call, build_.boolean(true), measure.filter));
    }
    const std::size_t count = count_of(measure.argument, measure.filter);
    if (measure.name == Name::count || measure.name == Name::count_rows) return column(count);
    if (ir::is_extreme(call))
      return column(
          add(measure.name == Name::min ? Kind::min : Kind::max, call, measure.argument, measure.filter, count));

    const ScalarRef sum = aggregate(ir::Builtin::sum, measure.argument, measure.filter);
    const ScalarRef total =
        column(add(Kind::sum, sum, calculator_.cast(measure.argument, sum->type->id), measure.filter, count));
    add_scales(measure.argument, measure.filter);
    if (measure.name == Name::sum) return total;
    return build_.catalog().prover().average(build_, calculator_.cast(total, NUMERICOID),
                                             calculator_.cast(column(count), NUMERICOID));
  }

  // `argument` is null for a count of rows.
  std::size_t count_of(ScalarRef argument, ScalarRef filter) {
    if (argument != nullptr) return add(Kind::count, aggregate(ir::Builtin::count, argument, filter), argument, filter);
    const ScalarRef call = ir::restricted(build_, build_.builtin(ir::Builtin::count_rows, {}), filter);
    return add(Kind::count, call, build_.boolean(true), filter);
  }

  void add_scales(ScalarRef value, ScalarRef filter) {
    if (getBaseType(value->type->id) != NUMERICOID) return;
    const ScalarRef scale = calculator_.call(F_SCALE, {value});
    add(Kind::least_scale, aggregate(ir::Builtin::min, scale, filter), scale, filter);
    add(Kind::greatest_scale, aggregate(ir::Builtin::max, scale, filter), scale, filter);
  }

  ScalarRef aggregate(ir::Builtin function, ScalarRef argument, ScalarRef filter) {
    return ir::restricted(build_, build_.builtin(function, {argument}), filter);
  }

  // Returns the position of the state, which is added unless it is there.
  std::size_t add(Kind kind, ScalarRef call, ScalarRef argument, ScalarRef filter, std::size_t count = 0) {
    Vec<State>& states = model_.states;
    auto state = std::ranges::find_if(states, [&](const State& s) { return s.kind == kind && s.call == call; });
    if (state == states.end()) {
      state = states.insert(
          state, {kind, call, ir::when(build_, filter, argument), build_.new_column({call->type, "state"}), count});
    }
    return state - states.begin();
  }

  ScalarRef column(std::size_t state) { return build_.column(model_.states[state].column); }

  ir::Builder& build_;
  Calculator calculator_;
  Model& model_;
};

}  // namespace

Model::Model(Statement& statement, Rel definition)
    : block(ir::views::definition_block(statement.build, definition)), having(statement.build.boolean(true)) {
  ir::Builder& build = statement.build;
  for (const ir::Item& key : is_grouped() ? block.keys : block.outputs)
    keys.push_back(build.new_item(key.value, "key"));
  if (const char* part = ir::views::unmatchable_part(block)) {
    refusal = part;
  } else if (definition->has(Features::has_subquery)) {
    refusal = "it has a subquery";
  } else if (!is_grouped()) {
    for (const ir::Item& key : keys) outputs.push_back(build.column(key.column));
  } else if (const auto key =
                 std::ranges::find_if_not(keys, [](const ir::Item& k) { return can_be_key(*k.value->type); });
             key != keys.end()) {
    refusal = psprintf("it groups by a value of type %s, which cannot be hashed", format_type_be(key->value->type->id));
  } else {
    Decomposer decomposer(statement, *this);
    for (const ir::Item& output : block.outputs) outputs.push_back(decomposer.restated(output.value));
    having = decomposer.restated(build.all_of(block.having));
  }
}

Vec<ColumnId> Model::columns() const {
  Vec<ColumnId> all;
  for (const ir::Item& key : keys) all.push_back(key.column);
  for (const State& state : states) all.push_back(state.column);
  return all;
}

Vec<LoggedTable> Model::tables() const {
  Vec<LoggedTable> logged;
  for (const ir::BlockMember& member : block.members) {
    logged.push_back({member.scan->table->id});
    for (const ir::Attribute& attribute : member.scan->attributes) logged.back().attributes.push_back(attribute.number);
  }
  return logged;
}

std::uint64_t Model::layout(const ir::Builder& build) const {
  uint64 digest = 0;
  const auto add = [&](uint64 word) { digest = hash_combine64(digest, word); };
  for (const ir::BlockMember& member : block.members) {
    add(member.scan->table->id);
    for (const auto& [column, number] : member.scan->attributes) add(hash_combine64(number, build.type(column).id));
  }
  for (const ColumnId column : columns()) add(build.type(column).id);
  for (const State& state : states) add(static_cast<uint64>(state.kind));
  return digest;
}

}  // namespace pg::live
