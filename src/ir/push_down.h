// When a predicate above an operator may be tested below it instead. Joins have a rule of their own.
#pragma once

#include "ir/builder.h"

namespace optimizer {

bool can_filter_below(const Builder& build, Rel rel, ScalarRef predicate);

// Such a predicate, over the columns of one input.
ScalarRef restate_for_input(Builder& build, Rel rel, std::size_t input, ScalarRef predicate);

// Whether the item's value may be written in place of its column, and so be computed more than once.
bool can_inline(const Item& item);

// Whether the predicate gives one answer for all values of these columns that are equal.
bool respects_equality(const Builder& build, ScalarRef predicate, const ColumnSet& columns);

Rel with_filter(Builder& build, const Scan& scan, ScalarRef predicate);
Rel with_filter_replaced(Builder& build, Scan scan, ScalarRef predicate);

}  // namespace optimizer
