//   Distinct[L's columns](LeftJoin(L, R))  =>  Distinct[the same](L)
// A left join whose right columns nothing reads can only repeat left rows. So it can go wherever repeats have no
// effect: below DISTINCT, a grouping whose calls are MIN, MAX or DISTINCT, and on the right of a semi or anti join.
// Filters, projections and other joins in between turn repeated rows into repeated rows, and so change nothing.
#include <algorithm>

#include "algebra/aggregate_call.h"
#include "base/interrupt.h"
#include "ir/fields.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

Rel without_unread_left_joins(Builder& build, Rel rel, ColumnSet read) {
  const auto join = as_any_join(rel);
  if (!rel->has(Features::has_outer_join) || (!join && !rel->is<Project>() && !rel->is<Filter>())) return rel;
  check_interrupts();
  // A CTE may call volatile functions, which run only as it is read.
  if (join && join->kind == JoinKind::left && !read.intersects(rel->right()->columns) &&
      !rel->right()->has(Features::reads_cte))
    return without_unread_left_joins(build, rel->left(), read);
  read |= rel->op->reads;
  Vec<Rel> inputs = to_vec(rel->inputs);
  for (std::size_t i = inputs.size(); i-- > 0;) {
    inputs[i] = without_unread_left_joins(build, inputs[i], read);
    read |= inputs[i]->outer;
  }
  return build.with_inputs(rel, inputs);
}

struct RemoveRepeatingLeftJoin final : Rule {
  Pattern pattern() const override { return match<Aggregate, Join, Apply>(); }

  bool check(Rel rel, RuleContext&) const override {
    if (!rel->has(Features::has_outer_join) || rel->has(Features::is_volatile)) return false;
    const auto* aggregate = rel->try_as<Aggregate>();
    if (aggregate == nullptr) return !returns_right(as_any_join(rel)->kind);
    return aggregate->phase == AggregatePhase::whole &&
           std::ranges::all_of(aggregate->calls, ignores_duplicates, &Item::value);
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Vec<Rel> inputs = to_vec(rel->inputs);
    inputs.back() =
        without_unread_left_joins(context.build, inputs.back(), rel->op->reads | column_fields(rel->op->data));
    out.add(context.build.with_inputs(rel, inputs));
  }
};

const Register<RemoveRepeatingLeftJoin> remove_repeating_left_join_rule(
    {"RemoveRepeatingLeftJoin", "join", RuleKind::rewrite,
     "Removes an unread left join, unique or not, whose repeated rows a DISTINCT or an EXISTS would ignore."});

}  // namespace
}  // namespace optimizer
