//   Aggregate[sum(y) FILTER (WHERE x <> 0)](Project[y := 10 / x](R))
//     =>  Aggregate[sum(10 / x) FILTER (WHERE x <> 0)](R)
// The stock planner merges a view into its reader, so a query like this has always worked, and must not fail now. The
// projection stays for other readers, and is not computed if there are none.
#include "base/interrupt.h"
#include "ir/fence.h"
#include "ir/fields.h"
#include "ir/guards.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

// Collects the columns that an operator's expressions read conditionally.
struct Reads {
  ColumnSet guarded;        // Read under a guard such as a CASE or a FILTER, or inside a subquery.
  ColumnSet in_subqueries;  // Read inside a subquery.

  void add(ScalarRef scalar) {
    if (scalar->columns.empty()) return;
    check_interrupts();
    if (scalar->subquery != nullptr) {
      in_subqueries |= scalar->subquery->outer;
      guarded |= scalar->subquery->outer;
    }
    for (std::size_t i = 0; i < scalar->args.size(); ++i) {
      if (i >= eager_args(scalar)) guarded |= scalar->args[i]->columns;
      add(scalar->args[i]);
    }
  }

  bool should_inline(const Item& item) const {
    const ScalarRef value = item.value;
    return guarded.contains(item.column) && !value->has(Features::is_volatile) &&
           !(value->has(Features::has_subplan) && in_subqueries.contains(item.column)) &&
           (value->has(Features::fallible) || has_fallible_constant(value));
  }
};

// Whether the operator may stand between a block's FROM and its select list, and passes on all its input's columns.
bool passes_columns(Rel rel) {
  return rel->is<Project>() || rel->is<ProjectSet>() || rel->is<Filter>() || rel->is<Window>() ||
         rel->is<DistinctOn>() || rel->is<Sort>() || (rel->is<Limit>() && !is_fence(rel->as<Limit>()));
}

struct KeepGuards final : Rule {
  Pattern pattern() const override { return match<Filter, Project, ProjectSet, Aggregate, Window>(any_input()); }
  bool check(Rel rel, RuleContext&) const override {
    return passes_columns(rel->input()) && rel->input()->has(Features::fallible | Features::is_mutable);
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    Reads reads;
    for (const ScalarRef scalar : rel->op->scalars) reads.add(scalar);
    Vec<Item> moved;
    for (Rel above = rel; !reads.guarded.empty() && passes_columns(above->input()); above = above->input()) {
      // A grouping or sort key is computed for every row anyway, so no guard can protect it.
      reads.guarded = (reads.guarded - column_fields(above->op->data)) & above->input()->columns;
      if (!above->input()->is<Project>()) continue;
      for (const Item& item : above->input()->as<Project>().items) {
        if (reads.should_inline(item)) moved.push_back(item);
      }
    }
    if (!moved.empty()) out.add(build.node(substitute(build, rel->op->data, moved), rel->inputs));
  }
};

const Register<KeepGuards> keep_guards_rule(
    {"KeepGuards", "simplify", RuleKind::rewrite,
     "Moves a fallible expression under the CASE or FILTER that guards its use.", Need::required});

}  // namespace
}  // namespace optimizer
