//   Aggregate[sum(y) FILTER (WHERE x <> 0)](Project[y := 10 / x](R))  =>  Aggregate[sum(10 / x) FILTER (WHERE x <>
//   0)](R)
// The stock planner merges a view into its reader, so a query like this has always worked, and must not fail now. The
// projection stays for other readers, and is not computed if there are none.
#include <algorithm>

#include "base/interrupt.h"
#include "ir/rewrite.h"
#include "rule/registry.h"

namespace optimizer {
namespace {

// The columns that are read only if another part of the expression says so, and those that subqueries read.
struct Reads {
  ColumnSet guarded;
  ColumnSet in_subqueries;

  void add(ScalarRef scalar) {
    if (scalar->columns.empty()) return;
    check_interrupts();
    if (scalar->subquery != nullptr) in_subqueries |= scalar->subquery->outer;
    const Function* function = scalar->function;
    const std::size_t eager = function == nullptr ? 1 : function->aggregate.filtered ? 0 : function->eager_args;
    for (std::size_t i = 0; i < scalar->args.size(); ++i) {
      if (i >= eager) guarded |= scalar->args[i]->columns;
      add(scalar->args[i]);
    }
  }
};

struct KeepGuards final : Rule {
  Pattern pattern() const override { return match<Filter, Project, Aggregate, Window>(match<Project>(any_input())); }
  bool check(Rel rel, RuleContext&) const override { return rel->input()->op->traits.has(Traits::fallible); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    Reads reads;
    for (const ScalarRef scalar : rel->op->scalars) reads.add(scalar);
    Vec<Item> moved = rel->input()->as<Project>().items;
    std::erase_if(moved, [&](const Item& item) {
      return !reads.guarded.contains(item.column) || !item.value->has(Traits::fallible) ||
             item.value->has(Traits::is_volatile) ||
             (item.value->has(Traits::has_subplan) && reads.in_subqueries.contains(item.column));
    });
    if (!moved.empty()) out.add(build.node(substitute(build, rel->op->data, moved), rel->inputs));
  }
};

const Register<KeepGuards> entry({"KeepGuards", "simplify", RuleKind::rewrite,
                                  "Moves a fallible expression under the CASE or FILTER that guards its only use.",
                                  Need::required});

}  // namespace
}  // namespace optimizer
