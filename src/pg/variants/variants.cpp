#include "pg/variants/variants.h"

#include "pg/support/attachment.h"
#include "pg/support/error_kinds.h"
#include "pg/support/rights.h"
#include "pg/support/tree_walk.h"
#include "pg/variants/skewed_values.h"
#include "pg/variants/switches.h"

extern "C" {
#include "access/xact.h"
#include "common/hashfn.h"
#include "utils/memutils.h"
}

namespace pg {
namespace {

constexpr int most_variants = 32;  // Bounds the memory of one prepared statement.

// The parts of the attachment. Each variant is a list of its class and its plan, if it has one.
enum Part { query_part, options_part, switches_part, skewed_part, variants_part };

struct ParameterFinder {
  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (IsA(node, Query)) return walk_query(as<Query>(node), *this, QTW_IGNORE_JOINALIASES);
    return IsA(node, Param) ? as<Param>(node)->paramkind == PARAM_EXTERN : walk_children(node, *this);
  }
};

// The values of the skewed parameters, and of no others: the first execution's say nothing about those of the next.
ParamListInfo values_for_estimates(Query* query, const List* skewed_values, ParamListInfo params) {
  ParamListInfo values = makeParamList(params->numParams);
  std::fill_n(values->params, values->numParams, ParamExternData{});
  for (const List* skewed : each<List>(skewed_values)) copy_for_estimates(skewed, params, values);
  const Bitmapset* withheld = fallibly_used_parameters(query);
  for (int i = 0; i < values->numParams; ++i) {
    if (bms_is_member(i + 1, withheld)) values->params[i] = {};
  }
  return values;
}

// Null if planning fails, as it can once a switch has made `1 / 0` of a CASE, or left a full join without an equality.
// The locks that planning takes are not kept.
PlannedStmt* try_to_plan(Request request, FunctionRef<PlannedStmt*(const Request&)> plan) {
  MemoryContext caller = CurrentMemoryContext;
  PlannedStmt* variant = nullptr;
  request.query = deep_copy(request.query);
  ErrorData* error = run_and_roll_back([&] {
    MemoryContextSwitchTo(caller);
    variant = plan(request);
  });
  if (error != nullptr && !is_caused_by_values(error->sqlerrcode)) ReThrowError(error);
  return variant;
}

}  // namespace

bool asks_for_generic_plan(const Request& request) {
  return request.bound_params == nullptr && ParameterFinder{}(as_node(request.query));
}

List* find_classes(const Request& request) {
  List* switches = find_switches(request.query);
  List* skewed = find_skewed_values(request.query);
  if (switches == NIL && skewed == NIL) return NIL;
  return deep_copy(list_make5(request.query, makeInteger(request.cursor_options), switches, skewed, NIL));
}

void attach_classes(PlannedStmt* generic, List* classes) { attach(generic, Attachment::variants, classes); }

bool has_classes(const PlannedStmt* statement) { return attached(statement, Attachment::variants) != NIL; }

PlannedStmt* variant_for(PlannedStmt* generic, ParamListInfo params, FunctionRef<PlannedStmt*(const Request&)> plan) {
  List* parts = attached(generic, Attachment::variants);
  if (parts == NIL || params == nullptr) return generic;
  const auto results = evaluate_switches(nth<List>(parts, switches_part), params);
  if (!results) return generic;
  List* key = NIL;
  for (const Const* result : each<Const>(*results))
    key = lappend_int(key, result->constisnull ? -1 : int{DatumGetBool(result->constvalue)});
  for (const List* skewed : each<List>(nth<List>(parts, skewed_part)))
    key = lappend_int(key, size_class(skewed, params));
  for (const List* variant : each<List>(nth<List>(parts, variants_part))) {
    if (equal(linitial(variant), key)) return lsecond(variant) != nullptr ? nth<PlannedStmt>(variant, 1) : generic;
  }
  if (list_length(nth<List>(parts, variants_part)) >= most_variants || IsInParallelMode()) return generic;

  Query* query = with_switches_set(nth<Query>(parts, query_part), nth<List>(parts, switches_part), *results);
  uint64 variant_class = 0;
  for (int i = 0; i < list_length(key); ++i) variant_class = hash_combine64(variant_class, list_nth_int(key, i));
  const Request request{query, intVal(list_nth(parts, options_part)),
                        values_for_estimates(query, nth<List>(parts, skewed_part), params), variant_class | 1};
  PlannedStmt* variant = try_to_plan(request, plan);
  if (variant != nullptr && !may_be_kept_with(generic, variant)) return plan(request);
  MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(parts));
  lfirst(list_nth_cell(parts, variants_part)) =
      lappend(nth<List>(parts, variants_part), list_make2(list_copy(key), deep_copy(variant)));
  MemoryContextSwitchTo(caller);
  return variant != nullptr ? variant : generic;
}

}  // namespace pg
