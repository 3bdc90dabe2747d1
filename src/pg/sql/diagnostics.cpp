// The SQL functions that show what the two planners do. None of them runs its query.
#include "hep/program_text.h"
#include "ir/print.h"
#include "pg/control/settings.h"
#include "pg/debug/experiments.h"
#include "pg/emit/relation_map.h"
#include "pg/sql/function.h"
#include "pg/sql/inspect.h"
#include "pipeline/program.h"

extern "C" {
#include "utils/array.h"
}

namespace pg {
namespace {

Datum integer_array(Span<std::uint32_t> numbers) {
  Vec<Datum> elements;
  for (const std::uint32_t number : numbers) elements.push_back(UInt32GetDatum(number));
  return PointerGetDatum(
      construct_array(elements.data(), static_cast<int>(elements.size()), INT4OID, sizeof(int32), true, TYPALIGN_INT));
}

}  // namespace

SQL_FUNCTION(optimizer_rules) {
  InitMaterializedSRF(fcinfo, 0);
  const ir::RuleMask disabled = ir::Registry::global().with_successors(current_steering().disabled);
  for (const ir::RuleEntry* rule : ir::Registry::global().rules()) {
    if (rule->kind == ir::RuleKind::retired) continue;
    add_row(fcinfo, {to_datum(rule->name), to_datum(rule->rule_class), to_datum(ir::name_of(rule->kind)),
                     to_datum(rule->description), BoolGetDatum(rule->need != ir::Need::required),
                     BoolGetDatum(!disabled.test(rule->index))});
  }
  PG_RETURN_VOID();
}

SQL_FUNCTION(optimizer_trace) {
  InitMaterializedSRF(fcinfo, 0);
  inspect(query_argument(fcinfo), [&](const Inspection& inspection) {
    ir::FiringPrinter printer(inspection.run.estimator());
    int step = 0;
    for (const ir::Trace::Firing& firing : ir::to_vec(inspection.trace.firings())) {
      const Datum before = to_datum(printer.before(firing));
      const Datum after = to_datum(printer.after(firing));
      add_row(fcinfo, {Int32GetDatum(++step), to_datum(ir::name_of(firing.phase)), to_datum(firing.rule->name), before,
                       after, BoolGetDatum(firing.in_plan)});
      // A large query's trees add up to more than the rows, which may spill, need in memory.
      pfree(DatumGetPointer(before));
      pfree(DatumGetPointer(after));
    }
  });
  PG_RETURN_VOID();
}

SQL_FUNCTION(optimizer_memo) {
  InitMaterializedSRF(fcinfo, 0);
  inspect(query_argument(fcinfo), [&](const Inspection& inspection) {
    for (const ir::cascades::Alternative& row : inspection.alternatives()) {
      const Cell required = row.plan != nullptr
                                ? Cell(to_datum(ir::cascades::to_text(inspection.build(), row.plan->required)))
                                : std::nullopt;
      add_row(fcinfo, {UInt32GetDatum(row.group->id), to_datum(expression_text(inspection.build(), row)),
                       integer_array(input_groups(row)), rounded(rows_of(row), 0), rounded(cost_of(row), 2), required,
                       BoolGetDatum(row.is_best), BoolGetDatum(row.in_plan),
                       row.origin != nullptr ? Cell(to_datum(row.origin->name)) : std::nullopt});
    }
  });
  PG_RETURN_VOID();
}

SQL_FUNCTION(optimizer_logical_plan) {
  Datum text = 0;
  inspect(query_argument(fcinfo),
          [&](const Inspection& seen) { text = to_datum(ir::to_text(seen.build(), seen.normal_form)); });
  return text;
}

SQL_FUNCTION(optimizer_physical_plan) {
  Datum text = 0;
  inspect(query_argument(fcinfo),
          [&](const Inspection& seen) { text = to_datum(ir::to_text(seen.build(), seen.plan)); });
  return text;
}

SQL_FUNCTION(optimizer_relation_keys) {
  InitMaterializedSRF(fcinfo, 0);
  inspect(query_argument(fcinfo), [&](const Inspection& inspection) {
    ir::Estimator& estimator = inspection.run.estimator();
    for (const NodeRelation& node : attached_relations(inspection.statement)) {
      const auto returns_it = [&](const ir::PhysicalPlan* plan) { return estimator.key(plan->group) == node.key; };
      // Of the operators that return the same relation, the lowest is the one that makes it.
      const auto made = std::find_if(inspection.plan_nodes.rbegin(), inspection.plan_nodes.rend(), returns_it);
      const bool is_known = made != inspection.plan_nodes.rend();  // Not if the best plan reads materialized views.
      add_row(fcinfo, {Int32GetDatum(node.node_id), to_datum(key_text(node.key)),
                       is_known ? Cell(to_datum(ir::to_text(inspection.build(), *(*made)->rel->op))) : std::nullopt,
                       is_known ? rounded(estimator.rows((*made)->group), 0) : std::nullopt});
    }
  });
  PG_RETURN_VOID();
}

SQL_FUNCTION(optimizer_built_in_program) {
  Datum text = 0;
  run_in_error_boundary([&] {
    static const std::string program = ir::hep::to_text(ir::built_in_program());
    text = to_datum(program);
  });
  return text;
}

}  // namespace pg
