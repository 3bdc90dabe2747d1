//   With[c](P, body reading c)  =>  body with a copy of P for each reader
// Not for MATERIALIZED, recursive or volatile CTEs, nor for one that may give other rows when run again. Why: a copy
// can use indexes and parallel workers, which can beat computing all of P once.
#include "ir/rewrite.h"
#include "rule/registry.h"

namespace optimizer {
namespace {

// Each CTE doubles the alternatives, and each reader adds a copy to plan.
constexpr int most_nested_ctes = 3;
constexpr int most_readers = 12;

int count_ctes(Rel rel) { return rel->is<With>() ? 1 + count_ctes(rel->right()) : 0; }

struct Inliner {
  Builder& build;
  const With& with;
  Rel producer;
  int& readers;

  Rel operator()(Rel rel) const {
    if (!rel->has(Traits::reads_cte)) return rel;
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
    return build.project(std::move(columns), build.node(Barrier{.for_security = false}, {copy.rel}));
  }
};

struct InlineCte final : Rule {
  Pattern pattern() const override { return match<With>(any_input(), any_input()); }
  bool check(Rel rel, RuleContext&) const override {
    return rel->as<With>().cte->may_inline && !rel->left()->has(Traits::is_volatile | Traits::unrepeatable) &&
           count_ctes(rel) <= most_nested_ctes;
  }
  void transform(Rel rel, RuleContext& context, Results& out) const override {
    Builder& build = context.build;
    int readers = 0;
    const Rel inlined = Inliner{build, rel->as<With>(), rel->left(), readers}(rel->right());
    if (readers <= most_readers) out.add_draft(inlined);
  }
};

const Register<InlineCte> entry({"InlineCte", "cte", RuleKind::exploration,
                                 "Gives each reader of a CTE its own copy, specialised by its filters."});

}  // namespace
}  // namespace optimizer
