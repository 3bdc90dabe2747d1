#include "physical/expected_orders.h"

#include "base/interrupt.h"
#include "ir/rewrite.h"
#include "physical/order.h"

namespace optimizer {

void announce_orders(Rel rel, Span<SortKey> order, AccessPaths& paths) {
  check_interrupts();
  for (const ScalarRef scalar : rel->op->scalars)
    visit_subqueries(scalar, [&](ScalarRef found) { announce_orders(found->subquery, {}, paths); });
  if (!columns_of(order).is_subset_of(rel->columns)) order = {};

  if (const auto* scan = rel->try_as<Scan>()) {
    order = simplify_order(rel, order);
    const auto leading = order.empty() ? scan->attributes.end()
                                       : std::ranges::find(scan->attributes, order[0].column, &Attribute::column);
    if (leading != scan->attributes.end() && scan->may_sort_by(leading->number)) paths.expect_order(*scan, order);
  }
  if (const auto* output = rel->try_as<Output>()) order = output->order;
  if (const auto* limit = rel->try_as<Limit>()) order = limit->order;
  if (const auto* sort = rel->try_as<Sort>()) order = sort->order;
  if (const auto* first = rel->try_as<DistinctOn>()) order = first->order;
  for (const Rel input : rel->inputs) announce_orders(input, order, paths);
}

}  // namespace optimizer
