// Runs a built-in aggregate through its own transition, combine and final functions, as the executor's Agg node does.
#pragma once

#include "pg/batch/server_evaluation.h"

namespace pg::batch {

class ServerAggregate {
 public:
  // One group's transition state. It starts as all zeros.
  struct State {
    Datum value;
    bool has_value;
    bool is_started;
    bool awaits_first;  // A strict transition function without an initial value starts from its first input.
  };

  // The states live in `memory`.
  ServerAggregate(const Aggref* call, MemoryContext memory);

  // These allocate in the current memory context whatever is not part of the state.
  void advance(State& state, Span<NullableDatum> arguments) const;
  // Adds a partial state, in the form in which an Agg node returns it.
  void combine(State& state, NullableDatum partial) const;
  // The aggregate's result, or its partial state if the call is a partial one.
  NullableDatum finish(State& state) const;

 private:
  void start(State& state) const;
  void apply(FunctionCallInfo function, State& state, Span<NullableDatum> arguments) const;
  Datum kept(Datum value) const;

  MemoryContext memory_;
  ValueType state_type_;
  NullableDatum initial_{0, true};
  FunctionCallInfo transition_;
  FunctionCallInfo combination_;
  FunctionCallInfo deserialization_;
  FunctionCallInfo ending_;  // The final or the serialization function.
};

}  // namespace pg::batch
