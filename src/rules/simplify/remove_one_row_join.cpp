//   InnerJoin[p](R, one row)  =>  Filter[p](R)
// A VALUES list of one row is translated as a projection over that row, so its values end up as plain constants.
#include "rule_api/registry.h"

namespace optimizer {
namespace {

// Whether the input is the single row without columns that a SELECT without FROM reads.
bool is_unit(Rel input) {
  return input->is<Values>() && input->columns.empty() && input->as<Values>().rows.size() == 1;
}

struct RemoveOneRowJoin final : Rule {
  Pattern pattern() const override { return match<Join>(any_input(), any_input()); }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const Join& join = rel->as<Join>();
    if (is_unit(rel->right()) && (join.kind == JoinKind::inner || join.kind == JoinKind::semi)) {
      out.add(build.filter(join.on, rel->left()));
    } else if (is_unit(rel->left()) && join.kind == JoinKind::inner) {
      out.add(build.filter(join.on, rel->right()));
    }
  }
};

const Register<RemoveOneRowJoin> remove_one_row_join_rule(
    {"RemoveOneRowJoin", "simplify", RuleKind::rewrite,
     "Removes a join with the single empty row of a SELECT without FROM."});

}  // namespace
}  // namespace optimizer
