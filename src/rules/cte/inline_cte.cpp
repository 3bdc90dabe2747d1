//   With[c](P, body reading c)  =>  body with a copy of P for each reader
// Not for MATERIALIZED, recursive or volatile CTEs, nor for one that may give other rows when run again. Where the body
// has a fallible predicate, each copy stays behind a barrier, as the CTE's filters may guard that predicate. Why: a
// copy can use indexes and parallel workers, which can beat computing all of P once.
#include "base/interrupt.h"
#include "ir/fields.h"
#include "ir/rewrite.h"
#include "rule_api/registry.h"
#include "rules/cte/sharing.h"

namespace optimizer {
namespace {

// Each CTE doubles the alternatives. In a chain of more nested With operators than this, the outermost is inlined only
// together with all those below it.
constexpr int most_nested_ctes = 3;
constexpr int most_readers = 16;  // Each inlined reader is one more copy to plan.

int count_ctes(Rel rel) { return rel->is<With>() ? 1 + count_ctes(rel->right()) : 0; }

bool can_inline_cte(Rel rel) {
  return rel->as<With>().cte->may_inline && !rel->left()->has(Features::is_volatile | Features::unrepeatable);
}

// Whether the tree has a fallible predicate, which pushdown could move below the filters of an inlined CTE. A fallible
// projection counts only if it holds a subquery, or if its column is among `tested`, those that operators above it
// test. Aggregate and window calls are never pushed down.
bool has_fallible_test(Rel rel, ColumnSet tested) {
  if (!rel->has(Features::fallible)) return false;
  check_interrupts();
  if (const auto* project = rel->try_as<Project>()) {
    const auto is_tested = [&](const Item& item) {
      return item.value->has(Features::fallible) &&
             (tested.contains(item.column) || item.value->has(Features::has_subquery));
    };
    if (std::ranges::any_of(project->items, is_tested)) return true;
  } else if (!rel->is<Aggregate>() && !rel->is<Window>() && rel->op->features.has(Features::fallible)) {
    return true;
  }
  if (!rel->is<Output>() && !rel->is<Aggregate>() && !rel->is<Window>()) tested |= rel->op->reads;
  for (const Rel input : rel->inputs) tested |= input->outer;
  if (rel->is<SetOp>() || rel->is<With>()) tested |= column_fields(rel->op->data);
  return std::ranges::any_of(rel->inputs, [&](Rel input) { return has_fallible_test(input, tested); });
}

// Replaces each reader of one CTE by a copy of `producer`, the CTE's definition.
struct Inliner {
  Builder& build;
  const With& with;
  Rel producer;
  bool needs_barrier;
  int& readers;

  Rel operator()(Rel rel) const {
    if (!rel->has(Features::reads_cte)) return rel;
    const auto* scan = rel->try_as<CteScan>();
    if (scan == nullptr) return map_subqueries(build, map_inputs(build, rel, *this), *this);
    if (scan->cte != with.cte || ++readers > most_readers) return rel;

    const Copy copy = copy_tree(build, producer);
    Vec<Item> columns;
    for (const auto& [column, number] : scan->attributes) {
      for (const Attribute& stored : with.attributes) {
        if (stored.number == number) columns.push_back({column, build.column(copy.of(stored.column))});
      }
    }
    return build.project(std::move(columns),
                         needs_barrier ? build.node(Barrier{.for_security = false}, {copy.rel}) : copy.rel);
  }
};

// Inlines the CTE that `rel` defines, and with `with_nested` the CTEs directly below too. Adds the number of readers
// that it meets to `readers`.
Rel inline_cte(Builder& build, Rel rel, bool with_nested, int& readers) {
  if (!rel->is<With>()) return rel;
  check_interrupts();
  const Rel body = with_nested ? inline_cte(build, rel->right(), with_nested, readers) : rel->right();
  if (!can_inline_cte(rel)) return build.with_inputs(rel, {rel->left(), body});
  return Inliner{build, rel->as<With>(), with_guarded_outputs(build, rel->left()), has_fallible_test(body, {}),
                 readers}(body);
}

struct InlineCte final : Rule {
  Pattern pattern() const override { return match<With>(any_input(), any_input()); }

  bool check(Rel rel, RuleContext&) const override { return can_inline_cte(rel); }

  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    int readers = 0;
    const bool with_nested = count_ctes(rel) > most_nested_ctes;
    const Rel inlined = inline_cte(build, rel, with_nested, readers);
    if (readers <= most_readers) out.add_unnormalized(inlined);
  }
};

const Register<InlineCte> inline_cte_rule({"InlineCte", "cte", RuleKind::exploration,
                                           "Gives each reader of a CTE its own copy, specialised by its filters."});

}  // namespace
}  // namespace optimizer
