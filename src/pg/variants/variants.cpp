#include "pg/variants/variants.h"

#include "pg/support/attachment.h"
#include "pg/support/error_kinds.h"
#include "pg/support/plan_reset.h"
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

// The parts of the attachment, and of each of its classes. A class's plan is null if planning it has failed.
enum Part {
  query_part,
  options_part,
  switches_part,
  skewed_part,
  classes_part,
  own_cost_part,
  custom_cost_part,
  classless_choice_part,
  function_changes_part
};
enum ClassPart { key_part, plan_part, choice_part };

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
PlannedStmt* try_to_plan(Request request, FunctionRef<PlannedStmt*(const Request&)> plan) {
  PlannedStmt* variant = nullptr;
  request.query = deep_copy(request.query);
  ErrorData* error = run_or_roll_back([&] { variant = plan(request); });
  return succeeded_or_rethrow(error) ? variant : nullptr;
}

template <class T>
Node* packed(const T& value) {
  return pack_node(Span<T>(&value, 1));
}

template <class T>
T& kept_in(const List* parts, int part) {
  return const_cast<T&>(packed_in<T>(nth<Node>(parts, part)).front());
}

// The key of the class that has these results of the switches, and these parameters.
List* key_of(const List* parts, const List* results, ParamListInfo params) {
  List* key = NIL;
  for (const Const* result : each<Const>(results))
    key = lappend_int(key, result->constisnull ? -1 : int{DatumGetBool(result->constvalue)});
  for (const List* skewed : each<List>(nth<List>(parts, skewed_part)))
    key = lappend_int(key, size_class(skewed, params));
  return key;
}

// A variant may have the result of a call that its generic plan makes each time. Nothing records which further
// functions that call has reached, so a change to any ends the variants. Dropping the generic plan frees them.
void forget_outdated_variants(const PlannedStmt* generic, const List* parts) {
  auto& changes = kept_in<uint32>(parts, function_changes_part);
  if (std::exchange(changes, function_changes()) == function_changes() || !calls_users_functions(generic)) return;
  lfirst(list_nth_cell(parts, classes_part)) = NIL;
  drop_cached(generic);
}

// Finds the class of these parameters, or makes it. NIL if they have none, or there is no room for it. A class whose
// plan cannot be kept with the generic one lasts for this execution only.
const List* class_of(PlannedStmt* generic, ParamListInfo params, FunctionRef<PlannedStmt*(const Request&)> plan) {
  List* parts = attached(generic, Attachment::variants);
  const auto results = evaluate_switches(nth<List>(parts, switches_part), params);
  if (!results) return NIL;
  List* key = key_of(parts, *results, params);
  // A call that a variant has folded was checked against the rights of the role that planned it.
  if (calls_users_functions(generic)) key = lappend_int(key, static_cast<int>(GetUserId()));
  for (const List* known : each<List>(nth<List>(parts, classes_part))) {
    if (equal(list_nth(known, key_part), key)) return known;
  }
  if (list_length(nth<List>(parts, classes_part)) >= most_variants || IsInParallelMode()) return NIL;

  Query* query = with_switches_set(nth<Query>(parts, query_part), nth<List>(parts, switches_part), *results);
  uint64 variant_class = 0;
  for (int i = 0; i < list_length(key); ++i) variant_class = hash_combine64(variant_class, list_nth_int(key, i));
  const Request request{query, intVal(list_nth(parts, options_part)),
                        values_for_estimates(query, nth<List>(parts, skewed_part), params), variant_class | 1};
  PlannedStmt* variant = try_to_plan(request, plan);
  if (variant != nullptr && !may_be_kept_with(generic, variant)) return list_make3(key, variant, nullptr);
  MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(parts));
  List* made = list_make3(list_copy(key), deep_copy(variant), packed(CustomChoice()));
  lfirst(list_nth_cell(parts, classes_part)) = lappend(nth<List>(parts, classes_part), made);
  MemoryContextSwitchTo(caller);
  return made;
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

// The plan cache reads the cost of a generic plan once, when it is made. Shown only that of its relations, which each
// execution has to lock, it leaves the rest of the choice to us. The first execution puts the true cost back.
void attach_classes(PlannedStmt* generic, List* classes, bool has_autopilot) {
  auto* query = nth<Query>(classes, query_part);
  Cost& cost = generic->planTree->total_cost;
  // Custom and generic plans evaluate a function of the parameters at other times, which matters if it can fail.
  const bool is_fallible = fallibly_used_parameters(query) != nullptr;
  attach(generic, Attachment::variants,
         list_concat(classes, list_make4(packed(cost), packed(RunningMean()), packed(CustomChoice()),
                                         packed(function_changes()))));
  const int options = intVal(list_nth(classes, options_part));
  if (has_autopilot && !is_fallible && may_choose_custom_plans(options) &&
      is_harmless_if_generic(query, generic, options))
    cost = std::min(cost, cost_of_relations(generic));
}

bool has_classes(const PlannedStmt* statement) { return attached(statement, Attachment::variants) != NIL; }

Variant variant_for(PlannedStmt* generic, ParamListInfo params, bool has_autopilot,
                    FunctionRef<PlannedStmt*(const Request&)> plan) {
  const List* parts = attached(generic, Attachment::variants);
  if (parts == NIL) return {generic};
  generic->planTree->total_cost = unpack_one<Cost>(nth<Node>(parts, own_cost_part));
  if (params == nullptr) return {generic};
  forget_outdated_variants(generic, parts);
  const List* found = class_of(generic, params, plan);
  const bool has_plan = found != NIL && list_nth(found, plan_part) != nullptr;
  Variant variant{has_plan ? nth<PlannedStmt>(found, plan_part) : generic};
  const int options = intVal(list_nth(parts, options_part));
  if (!has_autopilot || !may_choose_custom_plans(options)) return variant;
  const bool has_choice = found != NIL && list_nth(found, choice_part) != nullptr;
  variant.choice =
      &(has_choice ? kept_in<CustomChoice>(found, choice_part) : kept_in<CustomChoice>(parts, classless_choice_part));
  if (!variant.choice->wants_custom_plan()) return variant;

  auto* query = nth<Query>(parts, query_part);
  // In parallel mode no subtransaction can catch an error.
  if (IsInParallelMode() && fallibly_used_parameters(query) != nullptr) return variant;
  PlannedStmt* custom =
      IsInParallelMode() ? plan({deep_copy(query), options, params}) : try_to_plan({query, options, params}, plan);
  if (custom == nullptr) return variant;
  variant.choice->compare(custom, variant.plan, query->limitCount != nullptr);
  // This is the server's own test, which goes by all classes together.
  auto& custom_cost = kept_in<RunningMean>(parts, custom_cost_part);
  custom_cost.add(custom->planTree->total_cost + cost_of_relations(custom));
  if (generic->planTree->total_cost < custom_cost.value) variant.choice->admit_variant();
  return {custom, variant.choice, /*is_custom=*/true};
}

}  // namespace pg
