// Implements the logical operators that have only one physical operator. A scan has many access paths, but the server
// chooses among those for each requirement.
#include "physical/operators/cte_producer.h"
#include "physical/operators/cte_reader.h"
#include "physical/operators/first_of_group.h"
#include "physical/operators/function_scan.h"
#include "physical/operators/pass_through.h"
#include "physical/operators/projection.h"
#include "physical/operators/query_result.h"
#include "physical/operators/recursion.h"
#include "physical/operators/row_filter.h"
#include "physical/operators/row_limit.h"
#include "physical/operators/row_locker.h"
#include "physical/operators/set_projection.h"
#include "physical/operators/sorted_subquery.h"
#include "physical/operators/table_scan.h"
#include "physical/operators/table_writer.h"
#include "physical/operators/union_all.h"
#include "physical/operators/values_scan.h"
#include "physical/operators/window_aggregate.h"
#include "rule_api/registry.h"

namespace optimizer {
namespace {

// Implements `rel` by the one among `Ops` whose member `logical` has the type of rel's operator.
template <class... Ops>
void implement_by_one_of(Rel rel, Results& out) {
  const auto try_operator = [&]<class Op>() {
    using Logical = std::remove_cvref_t<decltype(Op::logical)>;
    if (rel->is<Logical>()) out.implement(make<Op>(rel->as<Logical>()));
  };
  (try_operator.template operator()<Ops>(), ...);
}

struct ImplementDirectly final : Rule {
  Pattern pattern() const override {
    return match<Scan, Generate, Values, CteScan, With, Filter, Project, ProjectSet, Narrow, Window, Sort, Limit,
                 DistinctOn, SetOp, RecursiveUnion, Barrier, Lock, Modify, Output>();
  }
  bool check(Rel rel, RuleContext&) const override {
    if (rel->is<Generate>()) return rel->as<Generate>().generator->block == nullptr;
    return !rel->is<SetOp>() || rel->as<SetOp>().kind == SetKind::union_all;
  }
  void transform(Rel rel, RuleContext&, Results& out) const override {
    if (rel->is<Scan>()) return out.implement(make<TableScan>(rel));
    if (rel->is<Narrow>() || rel->is<Barrier>()) return out.implement(make<PassThrough>());
    implement_by_one_of<FunctionScan, ValuesScan, CteReader, CteProducer, RowFilter, Projection, SetProjection,
                        WindowAggregate, SortedSubquery, RowLimit, FirstOfGroup, UnionAll, Recursion, RowLocker,
                        TableWriter, QueryResult>(rel, out);
  }
};

const Register<ImplementDirectly> implement_directly_rule(
    {"ImplementDirectly", "implement", RuleKind::implementation,
     "Runs an operator that has only one executor node, a table scan included.", Need::required, 10});

}  // namespace
}  // namespace optimizer
