// Finds the function that turns a physical operator into executor nodes, by the operator's type.
#pragma once

#include "pg/emit/emitter.h"
#include "physical/operator.h"

namespace pg {

using EmitFunction = Emitted (*)(Emitter& emitter, const PhysicalPlan& plan, const ColumnSet& needed);

void add_emitter(const std::type_info& type, EmitFunction function);
EmitFunction emitter_for(const ir::PhysicalOperator& op);

// Raises an error if a physical operator is linked in without an emitter. The library then does not load.
void require_all_emitters();

// Registers `function` for the operator `Op`: `const Emits<ir::FullSort, emit_sort> sort_emitter;`. The function is
// called as `function(emitter, op, plan, needed)`, and returns nodes that have at least the needed columns.
template <class Op, auto function>
struct Emits {
  Emits() {
    add_emitter(typeid(Op), [](Emitter& emitter, const PhysicalPlan& plan, const ColumnSet& needed) {
      return function(emitter, static_cast<const Op&>(plan.op()), plan, needed);
    });
  }
};

}  // namespace pg
