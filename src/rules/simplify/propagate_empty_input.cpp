//   Filter[false](R)  =>  no rows,    and likewise an operator over an input that has none
// An aggregate without keys, or with an empty grouping set, returns a row even then, and is left alone. The tables that
// vanish are still locked and checked for permissions, from the original query.
#include <algorithm>

#include "ir/rewrite.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

bool is_never_true(ScalarRef predicate) {
  return predicate->is(ScalarKind::false_value) || predicate->is(ScalarKind::null_value);
}

Rel simplify_join(Builder& build, Rel rel, JoinMember join) {
  if (join.kind == JoinKind::full) return nullptr;
  const bool no_match = rel->right()->is_empty() || is_never_true(join.on);
  if (rel->left()->is_empty() || (no_match && (join.kind == JoinKind::inner || join.kind == JoinKind::semi))) {
    return build.no_rows(rel->columns);
  }
  if (!no_match) return nullptr;
  Vec<Item> nulls;
  for (const ColumnId column : rel->columns - rel->left()->columns)
    nulls.push_back({column, build.null(&build.type(column))});
  return build.project(std::move(nulls), rel->left());
}

bool returns_nothing(Rel rel) {
  if (const auto* scan = rel->try_as<Scan>()) return is_never_true(scan->filter);
  if (rel->is<Filter>() && is_never_true(rel->as<Filter>().predicate)) return true;
  if (!rel->input()->is_empty()) return false;
  const auto* aggregate = rel->try_as<Aggregate>();
  return aggregate == nullptr ||
         (!aggregate->keys.empty() && std::ranges::none_of(aggregate->grouping_sets, &ColumnSet::empty));
}

struct PropagateEmptyInput final : Rule {
  Pattern pattern() const override {
    return match<Scan, Filter, Project, ProjectSet, Join, Apply, Aggregate, Window, Sort, DistinctOn, Barrier>();
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const auto join = as_any_join(rel);
    const Rel simpler = join                   ? simplify_join(build, rel, *join)
                        : returns_nothing(rel) ? build.no_rows(rel->columns)
                                               : nullptr;
    if (simpler != nullptr && can_replace_by_nulls(build, rel->columns)) out.add(simpler);
  }
};

const Register<PropagateEmptyInput> propagate_empty_input_rule(
    {"PropagateEmptyInput", "simplify", RuleKind::rewrite,
     "Replaces an operator that can return no rows by an empty relation."});

}  // namespace
}  // namespace optimizer
