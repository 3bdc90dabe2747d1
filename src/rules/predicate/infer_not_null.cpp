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

// Adds the tests throughout `rel`. Its rows are of no use unless they pass all of `conditions`.
Rel infer(Builder& build, Rel rel, Vec<ScalarRef> conditions) {
  check_interrupts();
  if (const auto* scan = rel->try_as<Scan>()) {
    Vec<ScalarRef> tests;
    for (const auto& [column, number] : scan->attributes) {
      const auto rejects = [&, column = column](ScalarRef condition) { return rejects_nulls(condition, {column}); };
      if (contains(scan->table->indexed_if_not_null, number) && !rejects(scan->filter) &&
          std::ranges::any_of(conditions, rejects))
        tests.push_back(build.is_not_null(build.column(column)));
    }
    return tests.empty() || rel->has(Features::is_volatile) ? rel : with_filter(build, *scan, build.all_of(tests));
  }

  const auto* join = rel->try_as<Join>();
  if (join == nullptr || join->kind == JoinKind::full || rel->op->features.has(Features::is_volatile))
    return map_inputs(build, rel, [&](Rel input) { return infer(build, input, {}); });
  const bool is_inner = join->kind == JoinKind::inner;
  if (is_inner || join->kind == JoinKind::semi) conditions.push_back(join->on);
  return build.with_inputs(rel, {infer(build, rel->left(), conditions),
                                 infer(build, rel->right(), is_inner ? conditions : Vec<ScalarRef>{join->on})});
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
