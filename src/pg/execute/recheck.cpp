#include "pg/execute/recheck.h"

#include "pg/execute/recheck_ctes.h"

namespace pg {
namespace {

struct RecheckState {
  CustomScanState base;
  // Set only in the copy that rechecks.
  ExprState* conditions;
  List* records;
  ProjectionInfo* outputs;
  TupleTableSlot* latest;
};

// The members of a LatestRow, as they are stored in the plan.
enum StoredRow : std::uint8_t { stored_table, stored_table_position, stored_relations, stored_attributes };

// The other members of a RecheckParts, in `custom_private` and `custom_exprs`.
enum StoredPart : std::uint8_t { stored_rows, stored_record_widths, stored_outer_ctes };
enum StoredExpressions : std::uint8_t { stored_conditions, stored_records, stored_outputs };

List* part_of(const RecheckState* state, StoredPart part) {
  return nth<List>(as<CustomScan>(state->base.ss.ps.plan)->custom_private, part);
}

// A subplan's own Recheck may run as usual during the recheck of another.
bool is_rechecking(const PlanState* node) {
  return node->state->es_epq_active != nullptr && node->state->es_epq_active->plan == node->plan;
}

// The latest version of a marked row, which the node above has locked. It is in the same table as the original.
TupleTableSlot* locked_version(EState* estate, const List* row) {
  EPQState* recheck = estate->es_epq_active;
  const int position = intVal(list_nth(row, stored_table_position));
  const List* relations = nth<List>(row, stored_relations);
  bool is_null = false;
  const Oid table = position == 0 ? InvalidOid : DatumGetObjectId(slot_getattr(recheck->origslot, position, &is_null));
  for (int i = 0; i < list_length(relations); ++i) {
    const int index = list_nth_int(relations, i);
    TupleTableSlot* version = recheck->relsubs_slot[index - 1];
    const Oid own = exec_rt_fetch(index, estate)->relid;
    if (TupIsNull(version) || (position != 0 && own != table)) continue;
    version->tts_tableOid = own;  // A copy that was made for a trigger lacks it.
    return version;
  }
  elog(ERROR, "optimizer: a rechecked row has no locked version");
}

// Returns how many inner Vars it has filled in.
int load_latest_versions(RecheckState* state) {
  TupleTableSlot* latest = ExecStoreAllNullTuple(state->latest);
  int next = 0;
  for (const List* row : each<List>(part_of(state, stored_rows))) {
    TupleTableSlot* version = locked_version(state->base.ss.ps.state, row);
    const Oid table = linitial_oid(nth<List>(row, stored_table));
    const List* attributes = nth<List>(row, stored_attributes);
    for (int i = 0; i < list_length(attributes); ++i, ++next) {
      auto number = static_cast<AttrNumber>(list_nth_int(attributes, i));
      // A child table may have its columns in another order.
      if (number > 0 && version->tts_tableOid != table)
        number = get_attnum(version->tts_tableOid, get_attname(table, number, false));
      bool* is_null = &latest->tts_isnull[next];
      latest->tts_values[next] =
          number > 0 ? slot_getattr(version, number, is_null) : slot_getsysattr(version, number, is_null);
    }
  }
  return next;
}

void load_records(RecheckState* state, int next) {
  for (int i = 0; i < list_length(state->records); ++i) {
    bool is_null = false;
    const Datum record = ExecEvalExpr(nth<ExprState>(state->records, i), state->base.ss.ps.ps_ExprContext, &is_null);
    for (int field = 1; field <= list_nth_int(part_of(state, stored_record_widths), i); ++field, ++next) {
      if (is_null) continue;
      state->latest->tts_values[next] = GetAttributeByNum(
          DatumGetHeapTupleHeader(record), static_cast<AttrNumber>(field), &state->latest->tts_isnull[next]);
    }
  }
}

TupleTableSlot* recheck_row(RecheckState* state) {
  PlanState* node = &state->base.ss.ps;
  ExprContext* context = node->ps_ExprContext;
  ResetExprContext(context);
  context->ecxt_outertuple = node->state->es_epq_active->origslot;
  context->ecxt_innertuple = state->latest;
  MemoryContext caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
  const int loaded = load_latest_versions(state);
  const bool passes = ExecQual(state->conditions, context);
  if (passes) load_records(state, loaded);
  MemoryContextSwitchTo(caller);
  return passes ? ExecProject(state->outputs) : nullptr;
}

void begin_recheck(CustomScanState* node, EState* estate, int flags) {
  PlanState* own = &node->ss.ps;
  const auto* plan = as<CustomScan>(own->plan);
  // The node returns its input's slot, or a virtual one of its own.
  own->resultopsset = true;
  own->resultopsfixed = false;
  if (!is_rechecking(own)) {
    outerPlanState(own) = ExecInitNode(outerPlan(plan), estate, flags);
    return;
  }
  auto* state = as<RecheckState>(node);
  connect_ctes(estate, part_of(state, stored_outer_ctes));
  state->latest = ExecInitExtraTupleSlot(estate, ExecTypeFromTL(innerPlan(plan)->targetlist), &TTSOpsVirtual);
  state->conditions = ExecInitQual(nth<List>(plan->custom_exprs, stored_conditions), own);
  state->records = ExecInitExprList(nth<List>(plan->custom_exprs, stored_records), own);
  state->outputs = ExecBuildProjectionInfo(nth<List>(plan->custom_exprs, stored_outputs), own->ps_ExprContext,
                                           own->ps_ResultTupleSlot, own, nullptr);
}

TupleTableSlot* next_or_rechecked_row(CustomScanState* node) {
  PlanState* input = outerPlanState(node);
  return input != nullptr ? ExecProcNode(input) : recheck_row(as<RecheckState>(node));
}

void end_recheck(CustomScanState* node) { ExecEndNode(outerPlanState(node)); }

void rescan_recheck(CustomScanState* node) {
  PlanState* input = outerPlanState(node);
  if (input != nullptr && input->chgParam == nullptr) ExecReScan(input);
}

const CustomExecMethods recheck_execution{.CustomName = "Recheck",
                                          .BeginCustomScan = begin_recheck,
                                          .ExecCustomScan = next_or_rechecked_row,
                                          .EndCustomScan = end_recheck,
                                          .ReScanCustomScan = rescan_recheck};

}  // namespace

const CustomScanMethods recheck_methods{"Recheck",
                                        [](CustomScan*) { return new_custom_state<RecheckState>(recheck_execution); }};

void set_recheck(CustomScan* node, const RecheckParts& parts) {
  node->methods = &recheck_methods;
  node->custom_exprs = list_make3(parts.conditions, parts.records, parts.outputs);
  List* rows = NIL;
  for (const LatestRow& row : parts.rows)
    rows = lappend(
        rows, list_make4(list_make1_oid(row.table), makeInteger(row.table_position), row.relations, row.attributes));
  node->custom_private = list_make3(rows, parts.record_widths, parts.outer_ctes);
}

}  // namespace pg
