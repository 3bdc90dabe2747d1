// Offers the batch operators. They evaluate an expression for many rows before the next expression, so none may run
// above a volatile call.
#include <algorithm>

#include "ir/predicate.h"
#include "physical/grouping_sets.h"
#include "physical/operators/batch_aggregate.h"
#include "physical/operators/batch_compute.h"
#include "physical/operators/batch_hash_join.h"
#include "physical/operators/batch_scan.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

struct BatchRule : Rule {
  virtual bool can_run(Rel rel, RuleContext& context) const = 0;

  bool check(Rel rel, RuleContext& context) const final {
    return context.settings.batch && !rel->has(Features::is_volatile) && can_run(rel, context);
  }
  // A few rows do not repay setting up the vectors.
  bool is_promising(Rel rel, RuleContext& context) const final {
    double rows = rel->is<Scan>() ? context.estimator.table_rows(rel) : 0;
    for (const Rel input : rel->inputs) rows += context.estimator.rows(input);
    return rows >= context.promise().rows_for_batches;
  }
};

// A batch has no system columns and no whole rows.
struct ImplementBatchScan final : BatchRule {
  Pattern pattern() const override { return match<Scan>(); }
  bool can_run(Rel rel, RuleContext&) const override {
    const Scan& scan = rel->as<Scan>();
    return std::ranges::all_of(scan.attributes, [&](const Attribute& attribute) {
      return attribute.number > 0 || !(scan.output | rel->op->reads).contains(attribute.column);
    });
  }
  void transform(Rel rel, RuleContext&, Results& out) const override {
    out.implement(make<BatchScan>(rel->as<Scan>()));
  }
};

// Two filters are left to the row operator: one that reads no column, which it tests before the input runs, and one
// over a window, which it may turn into a run condition.
struct ImplementBatchCompute final : BatchRule {
  Pattern pattern() const override { return match<Filter, Project>(); }
  bool can_run(Rel rel, RuleContext&) const override {
    if (rel->is<Project>()) return !rel->input()->is<Values>();  // PL/pgSQL needs a Result node for an expression.
    const auto reads_input = [&](ScalarRef test) { return test->columns.intersects(rel->input()->columns); };
    return !rel->input()->is<Window>() && std::ranges::all_of(conjuncts(rel->as<Filter>().predicate), reads_input);
  }
  void transform(Rel rel, RuleContext&, Results& out) const override {
    out.implement(rel->is<Filter>() ? make<BatchCompute>(rel->as<Filter>()) : make<BatchCompute>(rel->as<Project>()));
  }
};

struct ImplementBatchHashJoin final : BatchRule {
  Pattern pattern() const override { return match<Join>(any_input(), any_input()); }
  bool can_run(Rel rel, RuleContext&) const override {
    return std::ranges::any_of(conjuncts(rel->as<Join>().on), [&](ScalarRef conjunct) {
      return hash_key(conjunct, rel->left()->columns, rel->right()->columns).has_value();
    });
  }
  void transform(Rel rel, RuleContext&, Results& out) const override {
    out.implement(make<BatchHashJoin>(&JoinArguments::of(rel)));
  }
};

// The calls must be of the built-in aggregates that compute a number or an extreme, without DISTINCT or ORDER BY. Those
// are the ones that can be split anywhere.
struct ImplementBatchAggregate final : BatchRule {
  Pattern pattern() const override { return match<Aggregate>(any_input()); }
  bool can_run(Rel rel, RuleContext& context) const override {
    const auto& aggregate = rel->as<Aggregate>();
    const auto is_known = [](const Item& call) {
      return call.value->function->aggregate.split == AggregateProperties::Split::anywhere;
    };
    return aggregate.grouping_sets.empty() && std::ranges::all_of(aggregate.calls, is_known) &&
           (aggregate.keys.empty() ? aggregate.carried.empty()
                                   : can_hash(context.build, ColumnSet(aggregate.keys), aggregate.calls));
  }
  void transform(Rel rel, RuleContext&, Results& out) const override {
    out.implement(make<BatchAggregate>(rel->as<Aggregate>()));
  }
};

const Register<ImplementBatchScan> implement_batch_scan_rule({"ImplementBatchScan", "implement",
                                                              RuleKind::implementation,
                                                              "Reads and filters a whole table in batches.",
                                                              Need::optional, 11});
const Register<ImplementBatchCompute> implement_batch_compute_rule({"ImplementBatchCompute", "implement",
                                                                    RuleKind::implementation,
                                                                    "Filters or projects rows in batches.",
                                                                    Need::optional, 11});
const Register<ImplementBatchHashJoin> implement_batch_hash_join_rule({"ImplementBatchHashJoin", "implement",
                                                                       RuleKind::implementation,
                                                                       "Runs a hash join in batches.", Need::optional,
                                                                       11});
const Register<ImplementBatchAggregate> implement_batch_aggregate_rule({"ImplementBatchAggregate", "implement",
                                                                        RuleKind::implementation,
                                                                        "Groups and aggregates rows in batches.",
                                                                        Need::optional, 11});

}  // namespace
}  // namespace optimizer
