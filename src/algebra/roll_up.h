// Computes an aggregate in two steps: first over parts of each group, and then over the parts' results.
//
// There are two ways. RollUp uses ordinary aggregates for both steps: a count is a sum of counts, and so on. Such
// results can be stored in a view, multiplied, and rewritten by further rules. split_phases() passes the aggregate's
// internal transition states instead, which works for any aggregate that has a combine function.
#pragma once

#include "algebra/aggregate_call.h"
#include "algebra/block.h"
#include "base/function_ref.h"

namespace optimizer {

// Builds the upper Aggregate, and the projection that turns its results into those of the original calls. The caller
// supplies the lower step, which may be an Aggregate of its own making or the rows of a view.
class RollUp {
 public:
  // A measure's result for one part of a group, as an expression over the lower step's rows.
  struct Partial {
    ScalarRef value;
    ScalarRef filter = nullptr;  // If set, only the parts that pass this test count.
    ScalarRef weight = nullptr;  // If set, the part counts this many times.
  };
  using PartialSource = FunctionRef<std::optional<Partial>(const Measure&)>;

  // The upper Aggregate groups as `original` does, and starts without calls.
  RollUp(Builder& build, const Aggregate& original);

  // Computes `call` from the partial results that `source` offers. An average asks for a sum and a count, and any other
  // call for its own measure. Returns false if the call does not decompose or a partial result is missing.
  bool try_add(const Item& call, PartialSource source);

  // The same for a lower step that can compute any call, which `part` is given and returns the result of. Each part
  // counts `weight` times, if that is set. Requires can_roll_up().
  void add(const Item& call, FunctionRef<ScalarRef(ScalarRef)> part, ScalarRef weight = nullptr);

  // Adds a call that the upper Aggregate computes directly from the lower step's rows.
  void keep(const Item& call) { upper_.calls.push_back(call); }

  // Adds a call whose final `result` the lower step has already computed, and which is the same throughout a group.
  void carry(const Item& call, ScalarRef result);

  // The finished tree, on top of the lower step.
  Rel over(Rel parts) const;

 private:
  ScalarRef filter_parts(ScalarRef call, const Partial& partial) const;
  ScalarRef total(const std::optional<Partial>& partial);
  void finish(const Item& call, ScalarRef result);

  Builder& build_;
  Aggregate upper_;
  Vec<Item> results_;
};

struct Phases {
  Aggregate partial;  // Returns transition states.
  Aggregate final;    // Combines them.
};

// Whether the aggregate is not yet split, and every call allows at least the given kind of split.
bool can_split(const Aggregate& aggregate, AggregateProperties::Split where = AggregateProperties::Split::anywhere);
Phases split_phases(Builder& build, const Aggregate& aggregate, AggregatePhase partial_phase);

// The keys of a lower step that groups some members of a block before they are joined with the rest. `own` are those
// members' columns, and the keys are the ones that the block still reads outside its aggregate calls, once the
// predicates within `own` have been tested. Empty if there are no such columns, if one cannot be sorted, or if a reader
// can tell apart values that grouping merges, as `scale(x)` does 1.0 and 1.00.
std::optional<ColumnSet> keys_for_early_grouping(const Builder& build, const Block& block, const ColumnSet& own);

}  // namespace optimizer
