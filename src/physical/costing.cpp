#include "physical/costing.h"

#include "base/interrupt.h"
#include "ir/rewrite.h"
#include "physical/operator.h"
#include "physical/order.h"

namespace optimizer {

bool Costing::is_met_by(Span<SortKey> order) const { return order_satisfies(output.rel, order, required.order); }

std::optional<Required> Costing::passed_to(std::size_t index) const {
  if (required.order.empty()) return required;
  const auto order = order_for_input(output.rel, required.order, input(index).rel);
  if (!order) return std::nullopt;
  return required.ordered_by(*order);
}

Price Costing::evaluate(ScalarRef scalar, double calls) {
  Price price = streaming(calls * scalar->cost);
  visit_subqueries(scalar, [&](ScalarRef subquery) {
    const SubqueryPlan* planned =
        required.outline == nullptr
            ? &model.subqueries.plan(subquery, calls * required.loops)
            : model.subqueries.outlined_plan(subquery, calls * required.loops, *required.outline);
    misses_outline_ |= planned == nullptr;
    if (planned != nullptr) price += subqueries_.emplace_back(planned)->price(calls, required.loops);
  });
  return price;
}

Price Costing::evaluate(Span<ScalarRef> scalars, double calls) {
  Price price;
  for (const ScalarRef scalar : scalars) price += evaluate(scalar, calls);
  return price;
}

Price Costing::evaluate(Span<Item> items, double calls) {
  Price price;
  for (const Item& item : items) price += evaluate(item.value, calls);
  return price;
}

Step Costing::make_step(const PhysicalOperator* op, Price price, Vec<InputUse> uses, bool is_enabled) {
  if (uses.size() != inputs.size()) throw InternalError{"a physical operator has no requirement for one of its inputs"};
  return {.op = op,
          .price = price,
          .inputs = std::move(uses),
          .subqueries = std::exchange(subqueries_, {}),
          .disabled = !is_enabled,
          .parallel_safe = op->is_parallel_safe(),
          .defies_hint = op->access_path() != nullptr && op->access_path()->defies_hint,
          .misses_outline = std::exchange(misses_outline_, false)};
}

}  // namespace optimizer
