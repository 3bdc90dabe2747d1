//   Join[t = z](L, R)  =>  Join[timestamptz(t) = z](L, R)    where t is a date or a timestamp, and z a timestamptz
// The cast gives null where it would overflow, and no z equals such a t. Why: the server cannot hash `t = z`, and a
// merge join would lose rows, as the order of t is not that of its instants when the clocks change. This is an
// exploration, as only the original condition can use an index on t.
#include <algorithm>

#include "ir/predicate.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

bool converts_one_operand(ScalarRef conjunct) {
  return conjunct->is(ScalarKind::comparison) && conjunct->function->comparison == Comparison::equal &&
         conjunct->function->converts[0] != conjunct->function->converts[1] &&
         !conjunct->has(Features::is_volatile | Features::has_subplan);
}

struct HashTimeZoneEquality final : Rule {
  Pattern pattern() const override { return match<Join>(any_input(), any_input()); }

  bool check(Rel rel, RuleContext&) const override {
    return std::ranges::any_of(conjuncts(rel->as<Join>().on), converts_one_operand);
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    Rel inputs[] = {rel->left(), rel->right()};
    Vec<ScalarRef> on = to_vec(conjuncts(rel->as<Join>().on));
    for (ScalarRef& conjunct : on) {
      if (!converts_one_operand(conjunct)) continue;
      const std::size_t local = conjunct->function->converts[0] ? 0 : 1;
      // The cast reads its argument several times, so a computed one becomes a column first.
      ScalarRef value = conjunct->args[local];
      const std::size_t side = value->columns.intersects(rel->left()->columns) ? 0 : 1;
      Vec<Item> computed;
      if (!value->is(ScalarKind::column) && value->columns.is_subset_of(inputs[side]->columns))
        value = build.column(computed.emplace_back(build.new_item(value, "key")).column);
      const ScalarRef instant = build.builtin(Builtin::instant, {value});
      if (instant == nullptr) continue;
      const Rel input = build.project(std::move(computed), inputs[side]);
      const ScalarRef same = build.catalog().compare(build, Comparison::equal, instant, conjunct->args[1 - local]);
      if (same == nullptr || !hash_key(same, input->columns, inputs[1 - side]->columns)) continue;
      conjunct = same;
      inputs[side] = input;
    }
    if (Span<ScalarRef>(on) != conjuncts(rel->as<Join>().on))
      out.add(build.join(rel->as<Join>().kind, build.all_of(on), inputs[0], inputs[1]));
  }
};

const Register<HashTimeZoneEquality> hash_time_zone_equality_rule(
    {"HashTimeZoneEquality", "predicate", RuleKind::exploration,
     "Lets a join of a date or a timestamp with a timestamptz be hashed.", Need::essential});

}  // namespace
}  // namespace optimizer
