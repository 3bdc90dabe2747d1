//   Aggregate[sum(x)](Sort(R))  =>  Aggregate[sum(x)](R),    and likewise below another order or an existence test
// SQL promises nothing about a subquery's order, but people count on it. So the Sort stays wherever its order could
// show: in the result, in `array_agg` or a sum of floats, in a window, a DISTINCT ON or an unordered LIMIT, and in the
// calls of a volatile or set-returning function. One pass from the root.
#include "base/interrupt.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

// Whether an operator that sorts by `order` may still show the order of `input`. It does if `order` is empty. If
// `order` begins with the same key as a Sort below, the query is likely to rely on that Sort's further keys.
bool keeps_order_of(Rel input, Span<SortKey> order) {
  while (input->is<Project>()) input = input->input();
  return order.empty() || (input->is<Sort>() && input->as<Sort>().order[0] == order[0]);
}

// Whether the order of input number `input` could affect the result. `is_own_order_seen` says the same of rel's output.
bool sees_input_order(Rel rel, std::size_t input, bool is_own_order_seen) {
  if (rel->op->features.has(Features::is_volatile)) return true;
  if (const auto join = as_any_join(rel)) return is_own_order_seen && (input == 0 || returns_right(join->kind));
  switch (rel->op->kind()) {
    case kind_of<Output>(): return !rel->columns.empty() && keeps_order_of(rel->input(), rel->as<Output>().order);
    case kind_of<Aggregate>(): return rel->op->features.has(Features::unrepeatable);
    case kind_of<Limit>(): return keeps_order_of(rel->input(), rel->as<Limit>().order);
    case kind_of<With>(): return input == 0 || is_own_order_seen;
    case kind_of<ProjectSet>():
    case kind_of<Window>():
    case kind_of<DistinctOn>():
    case kind_of<RecursiveUnion>(): return true;
    default: return is_own_order_seen;
  }
}

Rel without_sorts(Builder& build, Rel rel, bool is_order_seen) {
  check_interrupts();
  if (rel->is<Sort>() && !is_order_seen) return without_sorts(build, rel->input(), is_order_seen);
  Vec<Rel> inputs = to_vec(rel->inputs);
  for (std::size_t i = 0; i < inputs.size(); ++i)
    inputs[i] = without_sorts(build, inputs[i], sees_input_order(rel, i, is_order_seen));
  return build.with_inputs(rel, inputs);
}

struct RemoveNeedlessSort final : Rule {
  Pattern pattern() const override { return match<Output>(any_input()); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    out.add(without_sorts(build, rel, /*is_order_seen=*/true));
  }
};

const Register<RemoveNeedlessSort> remove_needless_sort_rule(
    {"RemoveNeedlessSort", "limit", RuleKind::rewrite,
     "Drops a subquery's ORDER BY when nothing above it can see the order."});

}  // namespace
}  // namespace optimizer
