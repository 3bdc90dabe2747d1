//   Join[a = b](Scan, R)  =>  Join[a = b](Scan[a IS NOT NULL], R)
// The condition must reject a null `a`, and the join must drop that input's unmatched rows. The test is added only
// where a partial index requires it. One pass from the root, as nothing in the result shows that the rule has already
// fired.
#include "ir/predicate.h"
#include "ir/push_down.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

// The columns that cannot be null in a row that passes the condition.
ColumnSet rejected_by(ScalarRef condition) {
  ColumnSet rejected;
  for (const ColumnId column : condition->columns) {
    if (rejects_nulls(condition, {column})) rejected.add(column);
  }
  return rejected;
}

Rel with_tests(Builder& build, Rel rel, const ColumnSet& rejected) {
  const Scan& scan = rel->as<Scan>();
  Vec<ScalarRef> tests;
  for (const auto& [column, number] : scan.attributes) {
    if (rejected.contains(column) && contains(scan.table->indexed_if_not_null, number) &&
        !rejects_nulls(scan.filter, {column}))
      tests.push_back(build.is_not_null(build.column(column)));
  }
  return tests.empty() || rel->has(Features::is_volatile) ? rel : with_filter(build, scan, build.all_of(tests));
}

// Adds the tests throughout `rel`. A row of it is of no use if one of `rejected` is null.
Rel infer(Builder& build, Rel rel, ColumnSet rejected) {
  check_interrupts();
  if (rel->is<Scan>()) return with_tests(build, rel, rejected);

  const auto* join = rel->try_as<Join>();
  if (join != nullptr && join->kind != JoinKind::full && !rel->op->features.has(Features::is_volatile)) {
    const ColumnSet by_join = rejected_by(join->on);
    const bool is_inner = join->kind == JoinKind::inner;
    if (is_inner || join->kind == JoinKind::semi) rejected |= by_join;
    return build.with_inputs(
        rel, {infer(build, rel->left(), rejected), infer(build, rel->right(), is_inner ? rejected : by_join)});
  }

  if (const auto* set = rel->try_as<SetOp>()) {
    Vec<Rel> inputs;
    for (std::size_t i = 0; i < rel->inputs.size(); ++i) {
      ColumnSet in_arm;
      for (std::size_t j = 0; j < set->columns.size(); ++j) {
        if (rejected.contains(set->columns[j])) in_arm.add(set->input_columns[i][j]);
      }
      inputs.push_back(infer(build, rel->inputs[i], rel->has(Features::is_volatile) ? ColumnSet() : in_arm));
    }
    return build.with_inputs(rel, inputs);
  }
  const bool passes_rows_on = (rel->is<Project>() || rel->is<Filter>()) && !rel->has(Features::is_volatile);
  return map_inputs(build, rel,
                    [&](Rel input) { return infer(build, input, passes_rows_on ? rejected : ColumnSet()); });
}

struct InferNotNull final : Rule {
  Pattern pattern() const override { return match<Output>(any_input()); }

  void transform(Rel rel, RuleContext& context, Results& out) const override { out.add(infer(context.build, rel, {})); }
};

const Register<InferNotNull> infer_not_null_rule(
    {"InferNotNull", "predicate", RuleKind::rewrite,
     "Adds the IS NOT NULL that a join's condition implies, where a partial index needs it."});

}  // namespace
}  // namespace optimizer
