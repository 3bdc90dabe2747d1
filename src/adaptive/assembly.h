// Builds priced physical plans outside the search.
#pragma once

#include "base/function_ref.h"
#include "cascades/search.h"

namespace optimizer::adaptive {

// Whether the plan's top operator does the work of several logical ones, so that its inputs are not those of its `rel`.
bool is_fused(cascades::Memo& memo, const PhysicalPlan& plan);

// Whether the plan's top operator has parallel workers run this input.
bool gathers(const PhysicalPlan& plan, std::size_t input);

// Whether any operator of the plan passes the test.
bool has_operator(const PhysicalPlan& plan, FunctionRef<bool(const PhysicalPlan&)> test);

// A copy of the plan over other inputs, with its cost added up again. The plan itself if they are the same.
const PhysicalPlan* with_inputs(const PhysicalPlan& plan, Span<const PhysicalPlan*> inputs);

// A plan that runs `op` over the inputs, and returns the same rows as `replaced`.
const PhysicalPlan* in_place_of(const PhysicalPlan& replaced, const PhysicalOperator* op,
                                Span<const PhysicalPlan*> inputs, CostModel& model);

}  // namespace optimizer::adaptive
