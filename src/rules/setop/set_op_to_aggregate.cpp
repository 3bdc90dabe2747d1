//   A INTERSECT B  =>  Filter[a > 0 AND b > 0](Aggregate[a := rows from A, b := rows from B, by all](A UNION ALL B))
// Grouping treats nulls as equal, as set operations do. EXCEPT keeps `a > 0 AND b = 0`, and with ALL a row is repeated
// least(a, b) or a - b times. Unlike the executor's SetOp node, an aggregate can spill and can run in parallel.
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct SetOpToAggregate final : Rule {
  Pattern pattern() const override { return match<SetOp>(any_input(), any_input()); }
  bool check(Rel rel, RuleContext&) const override { return rel->as<SetOp>().kind != SetKind::union_all; }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    SetOp both = rel->as<SetOp>();
    const SetKind kind = std::exchange(both.kind, SetKind::union_all);
    Aggregate counts{both.columns};
    const Type* boolean = build.boolean(true)->type;
    Vec<Item> marks[2];
    for (const std::size_t side : {0, 1}) {
      both.columns.push_back(build.new_column({boolean, side == 0 ? "in_left" : "in_right"}));
      counts.calls.push_back(build.new_item(build.builtin(Builtin::count, {build.column(both.columns.back())}),
                                            side == 0 ? "left_rows" : "right_rows"));
      for (const std::size_t arm : {0, 1}) {
        marks[arm].push_back(build.new_item(arm == side ? build.boolean(true) : build.null(boolean), "mark"));
        both.input_columns[arm].push_back(marks[arm].back().column);
      }
    }
    const ColumnId left = counts.calls[0].column;
    const ColumnId right = counts.calls[1].column;
    const Rel marked =
        build.node(std::move(both), {build.project(marks[0], rel->left()), build.project(marks[1], rel->right())});
    const Rel counted = build.node(std::move(counts), {marked});

    if (kind == SetKind::intersect || kind == SetKind::except) {
      const Comparison test = kind == SetKind::intersect ? Comparison::greater : Comparison::equal;
      return out.add(build.filter(
          {build.compare(Comparison::greater, left, build.bigint(0)), build.compare(test, right, build.bigint(0))},
          counted));
    }
    const ScalarRef times = build.builtin(kind == SetKind::intersect_all ? Builtin::least : Builtin::subtract,
                                          {build.column(left), build.column(right)});
    out.add(build.node(ProjectSet{{build.new_item(build.builtin(Builtin::series, {build.bigint(1), times}), "copy")}},
                       {counted}));
  }
};

const Register<SetOpToAggregate> set_op_to_aggregate_rule(
    {"SetOpToAggregate", "setop", RuleKind::exploration,
     "Runs INTERSECT and EXCEPT by counting each row on both sides.", Need::required});

}  // namespace
}  // namespace optimizer
