// Sort orders, compared with the help of what is known about the rows.
#pragma once

#include "ir/node.h"

namespace optimizer {

// Without the keys that earlier ones determine, and with one fixed choice among equal columns.
Span<SortKey> simplify_order(Rel rel, Span<SortKey> order);

// Whether rows of `rel` in the order `given` are also in the order `wanted`.
bool order_satisfies(Rel rel, Span<SortKey> given, Span<SortKey> wanted);

// An order of `rel` restated over the columns of an input whose order it keeps.
std::optional<Span<SortKey>> order_for_input(Rel rel, Span<SortKey> order, Rel input);

// The order in which a window needs its input: by partition, and then by its own keys.
Span<SortKey> order_of(const Window& window);

Vec<SortKey> ascending(Span<ColumnId> columns);

}  // namespace optimizer
