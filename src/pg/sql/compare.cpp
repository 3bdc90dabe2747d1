// The SQL functions that compare the two planners on one query: `optimizer.compare`, and the measurement behind the
// workload check. They are declared in sql/extension/.
#include "pg/compare/comparison.h"
#include "pg/sql/function.h"

extern "C" {
#include "utils/array.h"
}

namespace pg {
namespace {

Cell same_result(const Comparison& comparison) {
  const std::optional<bool> same = comparison.same_result();
  return same ? Cell(BoolGetDatum(*same)) : std::nullopt;
}

// Returns why the workload check must not run the query, or null if it may. A volatile function could do anything that
// a read-only transaction allows, such as terminate a session.
const char* what_forbids_a_run(const Comparison& comparison) {
  if (comparison.has_placeholders) return "compared as generic plans";
  if (comparison.has_effects) return "not run, as it writes or locks rows";
  return comparison.is_volatile ? "not run, as it calls a volatile function" : nullptr;
}

// Estimates, without running the query, how many times faster the optimizer's plan is. The two planners' costs cannot
// be compared, because they come from different models and estimates. So both costs come from our model: that of our
// plan, and that of the plan we would make without the rules that the stock planner lacks.
double expected_speedup(Comparison& comparison, const char* rules_beyond_stock) {
  auto& [stock, ours] = comparison.sides;
  const auto outline = [&](Comparison::Side& side) { return comparison.explain(side, ExplainAs::text_without_costs); };
  if (ours.has_stock_plan() || ours.cost <= 0 || strcmp(outline(stock), outline(ours)) == 0) return 1;
  return std::max(1.0, comparison.cost_without(rules_beyond_stock).value_or(0) / ours.cost);
}

List* texts_in(FunctionCallInfo fcinfo, int index) {
  List* texts = NIL;
  if (PG_ARGISNULL(index)) return texts;
  ArrayIterator elements = array_create_iterator(PG_GETARG_ARRAYTYPE_P(index), 0, nullptr);
  Datum item = 0;
  for (bool is_null = false; array_iterate(elements, &item, &is_null);) {
    if (!is_null) texts = lappend(texts, TextDatumGetCString(item));
  }
  return texts;
}

}  // namespace

SQL_FUNCTION(optimizer_compare) {
  InitMaterializedSRF(fcinfo, 0);
  Comparison comparison(query_argument(fcinfo));
  if (run_argument(fcinfo)) comparison.run();
  for (Comparison::Side& side : comparison.sides) {
    add_row(fcinfo, {to_datum(side.name), rounded(side.planning_ms, 3), rounded(side.cost, 2),
                     to_datum(comparison.explain(side, ExplainAs::text)), rounded(side.execution_ms, 3),
                     side.rows ? Cell(Int64GetDatum(static_cast<int64>(side.rows->rows))) : std::nullopt,
                     same_result(comparison), to_datum(side.planned_by())});
  }
  PG_RETURN_VOID();
}

// Measures one statement for the workload check, and returns the measurements as one row.
SQL_FUNCTION(optimizer_measure_statement) {
  InitMaterializedSRF(fcinfo, 0);
  const Sandbox sandbox{PG_ARGISNULL(3) ? InvalidOid : PG_GETARG_OID(3), PG_ARGISNULL(2) ? 0 : PG_GETARG_INT32(2),
                        text_argument(fcinfo, 4, "the search path"), texts_in(fcinfo, 6)};
  Comparison comparison(query_argument(fcinfo), sandbox);
  auto& [stock, ours] = comparison.sides;
  const char* note = run_argument(fcinfo) || comparison.has_placeholders ? what_forbids_a_run(comparison) : nullptr;
  const bool runs = run_argument(fcinfo) && note == nullptr && !ours.has_stock_plan();
  if (runs) comparison.run();
  const double speedup = runs ? 1 : expected_speedup(comparison, text_argument(fcinfo, 5, "the list of rules"));
  add_row(fcinfo, {to_datum(ours.planned_by()), BoolGetDatum(runs), rounded(ours.cost, 2), Float8GetDatum(speedup),
                   rounded(stock.planning_ms, 3), rounded(ours.planning_ms, 3), rounded(stock.execution_ms, 3),
                   rounded(ours.execution_ms, 3), same_result(comparison),
                   note != nullptr ? Cell(to_datum(note)) : std::nullopt});
  PG_RETURN_VOID();
}

}  // namespace pg
