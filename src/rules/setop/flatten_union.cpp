//   UnionAll(UnionAll(A, B), no rows, C)  =>  UnionAll(A, B, C)
// A single remaining arm needs no union at all.
#include <algorithm>

#include "rule_api/registry.h"
#include "rules/setop/arms.h"

namespace optimizer {
namespace {

struct FlattenUnion final : Rule {
  Pattern pattern() const override { return match<SetOp>(any_inputs()); }
  bool check(Rel rel, RuleContext&) const override {
    return is_union_all(rel) &&
           std::ranges::any_of(rel->inputs, [](Rel arm) { return arm->is_empty() || is_union_all(arm); });
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const auto& set = rel->as<SetOp>();
    SetOp flat{SetKind::union_all, set.columns};
    Vec<Rel> arms;
    for (std::size_t i = 0; i < rel->inputs.size(); ++i) {
      const Rel arm = rel->inputs[i];
      if (arm->is_empty()) continue;
      if (!is_union_all(arm)) {
        arms.push_back(arm);
        flat.input_columns.push_back(set.input_columns[i]);
        continue;
      }
      append(arms, arm->inputs);
      for (const Vec<ColumnId>& inner : arm->as<SetOp>().input_columns) {
        Vec<ColumnId>& columns = flat.input_columns.emplace_back();
        for (const ColumnId column : set.input_columns[i])
          columns.push_back(inner[index_of(arm->as<SetOp>().columns, column)]);
      }
    }
    if (arms.size() > 1) return out.add(build.node(std::move(flat), arms));
    if (arms.empty()) return out.add(build.no_rows(rel->columns));
    Vec<Item> renamed;
    for (std::size_t i = 0; i < set.columns.size(); ++i)
      renamed.push_back({set.columns[i], build.column(flat.input_columns[0][i])});
    out.add(build.project(std::move(renamed), arms[0]));
  }
};

const Register<FlattenUnion> flatten_union_rule(
    {"FlattenUnion", "setop", RuleKind::rewrite,
     "Makes one UNION ALL of nested ones, without the arms that are empty."});

}  // namespace
}  // namespace optimizer
