// Predicate push-down through operators other than joins, which have rules of their own.
#pragma once

#include "ir/builder.h"

namespace optimizer {

// Whether a predicate on the rows of `rel` may be tested on the inputs of its root operator instead.
bool can_filter_below(const Builder& build, Rel rel, ScalarRef predicate);

// Rewrites a predicate that `can_filter_below` accepts in terms of the columns of input number `input`.
ScalarRef restate_for_input(Builder& build, Rel rel, std::size_t input, ScalarRef predicate);

// Whether the item's value may be written in place of its column, and so be computed more than once.
bool can_inline(const Item& item);

// Whether the predicate gives the same answer for equal values of `columns`. `scale(price) = 2` does not: it tells 1.00
// from 1.0, which a grouping puts together.
bool respects_equality(const Builder& build, ScalarRef predicate, const ColumnSet& columns);

// The scan with `predicate` added to its filter.
Rel with_filter(Builder& build, const Scan& scan, ScalarRef predicate);
Rel with_filter_replaced(Builder& build, Scan scan, ScalarRef predicate);
// The query block with `predicate` added to its filter.
Rel with_filter(Builder& build, Generate block, ScalarRef predicate);

}  // namespace optimizer
