#include "pg/batch/server_aggregate.h"

extern "C" {
#include "access/htup_details.h"
#include "catalog/pg_aggregate.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/syscache.h"
}

namespace pg::batch {

ServerAggregate::ServerAggregate(const Aggref* call, MemoryContext memory)
    : memory_(memory), state_type_(ValueType::of(call->aggtranstype)) {
  HeapTuple tuple = SearchSysCacheCopy1(AGGFNOID, ObjectIdGetDatum(call->aggfnoid));
  if (!HeapTupleIsValid(tuple)) elog(ERROR, "cache lookup failed for aggregate %u", call->aggfnoid);
  const auto* form = as<FormData_pg_aggregate>(GETSTRUCT(tuple));
  const Datum written = SysCacheGetAttr(AGGFNOID, tuple, Anum_pg_aggregate_agginitval, &initial_.isnull);
  if (!initial_.isnull) {
    Oid input = InvalidOid;
    Oid parameter = InvalidOid;
    getTypeInputInfo(call->aggtranstype, &input, &parameter);
    initial_.value = OidInputFunctionCall(input, TextDatumGetCString(written), parameter, -1);
  }

  // The functions find the states' memory through AggCheckCallContext, which reads only this of an AggState.
  AggState* caller = makeNode(AggState);
  caller->curaggcontext = makeNode(ExprContext);
  caller->curaggcontext->ecxt_per_tuple_memory = memory;
  const auto prepare = [&](Oid function, int arguments) -> FunctionCallInfo {
    if (!OidIsValid(function)) return nullptr;
    FunctionCallInfo prepared = prepare_call(function, arguments, call->inputcollid);
    prepared->context = as_node(caller);
    return prepared;
  };
  transition_ = prepare(form->aggtransfn, 1 + list_length(call->aggargtypes));
  combination_ = prepare(form->aggcombinefn, 2);
  deserialization_ = prepare(form->aggdeserialfn, 2);
  ending_ = prepare(DO_AGGSPLIT_SKIPFINAL(call->aggsplit) ? form->aggserialfn : form->aggfinalfn, 1);
}

Datum ServerAggregate::kept(Datum value) const {
  return in_context(memory_, [&] { return datumCopy(value, state_type_.by_value, state_type_.length); });
}

void ServerAggregate::start(State& state) const {
  state = {initial_.isnull ? 0 : kept(initial_.value), !initial_.isnull, true, initial_.isnull};
}

void ServerAggregate::apply(FunctionCallInfo function, State& state, Span<NullableDatum> arguments) const {
  if (!state.is_started) start(state);
  if (function->flinfo->fn_strict) {
    if (std::ranges::any_of(arguments, &NullableDatum::isnull)) return;
    if (state.awaits_first) {
      state = {kept(arguments[0].value), true, true, false};
      return;
    }
    if (!state.has_value) return;
  }
  function->args[0] = {state.value, !state.has_value};
  std::ranges::copy(arguments, function->args + 1);
  NullableDatum next = invoke(function);
  if (!state_type_.by_value && next.value != state.value) {
    next.value = next.isnull ? 0 : kept(next.value);
    if (state.has_value) pfree(DatumGetPointer(state.value));
  }
  state = {next.value, !next.isnull, true, false};
}

void ServerAggregate::advance(State& state, Span<NullableDatum> arguments) const {
  apply(transition_, state, arguments);
}

void ServerAggregate::combine(State& state, NullableDatum partial) const {
  if (deserialization_ != nullptr && !partial.isnull) {
    deserialization_->args[0] = partial;
    partial = invoke(deserialization_);
  }
  apply(combination_, state, {partial});
}

NullableDatum ServerAggregate::finish(State& state) const {
  if (!state.is_started) start(state);
  const NullableDatum value{state.value, !state.has_value};
  if (ending_ == nullptr || (value.isnull && ending_->flinfo->fn_strict)) return value;
  ending_->args[0] = value;
  return invoke(ending_);
}

}  // namespace pg::batch
