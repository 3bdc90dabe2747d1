//   With[c](P, ... Filter[p](c) ... Filter[q](c) ...)  =>  With[c](Filter[p OR q](P), the same)
// Every reader must have a filter. Only the infallible conjuncts on the CTE's own columns are used. Not for
// MATERIALIZED, recursive or volatile CTEs, which are computed as they are written.
#include "base/interrupt.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"
#include "rules/cte/sharing.h"

namespace optimizer {
namespace {

// Collects each reader's filter, restated over the columns of the CTE's definition. A reader without one adds TRUE.
struct Filters {
  Builder& build;
  const With& with;
  Vec<ScalarRef> found;

  void visit(Rel rel) {
    if (!rel->has(Features::reads_cte)) return;
    check_interrupts();
    for (const ScalarRef scalar : rel->op->scalars)
      visit_subqueries(scalar, [&](ScalarRef inner) { visit(inner->subquery); });
    const Rel reader = rel->is<Filter>() ? rel->input() : rel;
    if (reader->is<CteScan>() && reader->as<CteScan>().cte == with.cte)
      return found.push_back(reader == rel ? build.boolean(true) : restate(rel->as<Filter>().predicate, reader));
    for (const Rel input : rel->inputs) visit(input);
  }

  ScalarRef restate(ScalarRef predicate, Rel reader) const {
    // Conjuncts with a subquery are left out, as the subquery might read this same CTE.
    const Split parts = split_conjuncts(implied_filter(build, predicate, reader->columns),
                                        [](ScalarRef c) { return c->has(Features::has_subquery); });
    Vec<Item> stored;
    for (const auto& [column, number] : reader->as<CteScan>().attributes)
      stored.push_back({column, build.column(std::ranges::find(with.attributes, number, &Attribute::number)->column)});
    return substitute(build, build.all_of(parts.rest), stored);
  }
};

struct FilterSharedCte final : Rule {
  Pattern pattern() const override { return match<With>(any_input(), any_input()); }

  bool check(Rel rel, RuleContext&) const override {
    return rel->as<With>().cte->may_inline && !rel->left()->has(Features::is_volatile);
  }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    const With& with = rel->as<With>();
    Filters filters{build, with};
    filters.visit(rel->right());
    const ScalarRef wanted = build.any_of(filters.found);
    if (wanted->is_literal()) return;
    const Rel producer =
        build.narrow(columns_of(with.attributes), build.filter(wanted, with_guarded_outputs(build, rel->left())));
    // Inlining the result would give what inlining the match gives, with a needless filter.
    static const RuleMask cte_rules = rules_named({"FilterSharedCte", "InlineCte"});
    out.add(build.with_inputs(rel, {context.normalizer.normalize(producer), rel->right()}), {.at_root = cte_rules});
  }
};

const Register<FilterSharedCte> filter_shared_cte_rule(
    {"FilterSharedCte", "cte", RuleKind::exploration,
     "Stores only the rows of a CTE that at least one of its readers wants."});

}  // namespace
}  // namespace optimizer
