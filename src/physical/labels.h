// The names by which hints know the physical operators.
#pragma once

#include "hints/guide.h"
#include "physical/operator.h"

namespace optimizer {

// The operator's label in an outline (see hints/outline.h), such as `ParallelHashJoin`. `logical` is what it
// implements, and is null for an enforcer. Empty for an operator that outlines leave out, as it does no work.
String label_of(const PhysicalOperator& op, Rel logical);

// The word for a join's kind in an outline. Empty for an inner join, and for any other operator.
std::string_view kind_word(Rel logical);

// How the plan of a scan reads its table, or each partition.
Vec<hints::Reading> readings_of(const PhysicalPlan& scan, AccessPaths& paths);

// Whether the plan of a scan is expected to run several times. An outline says so itself, by giving the scan a number.
bool is_repeated_scan(const PhysicalPlan& scan);

// The join of two relations by this operator.
hints::JoinCandidate as_candidate(const PhysicalOperator& op, hints::Coverage left, hints::Coverage right);

}  // namespace optimizer
