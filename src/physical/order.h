// Compares and restates sort orders, using the keys, functional dependencies and equal columns of a relation.
#pragma once

#include "ir/node.h"

namespace optimizer {

// The canonical form of an order. It drops the keys that earlier ones determine, and replaces each column by the first
// of its equivalence class.
Span<SortKey> simplify_order(Rel rel, Span<SortKey> order);

// Whether rows of `rel` in the order `given` are also in the order `wanted`.
bool order_satisfies(Rel rel, Span<SortKey> given, Span<SortKey> wanted);

// An order of `rel` restated over the columns of an input whose order it keeps. Nothing if, for some key, the input has
// neither that column nor an equal one.
std::optional<Span<SortKey>> order_for_input(Rel rel, Span<SortKey> order, Rel input);

// The order in which a window needs its input: by partition, and then by its own keys.
Span<SortKey> order_of(const Window& window);

// The order of a CTE's rows, as far as these attributes show it.
Span<SortKey> stored_order(const Cte& cte, Span<Attribute> attributes);

Vec<SortKey> ascending(Span<ColumnId> columns);

}  // namespace optimizer
