#include "pg/catalog/function_properties.h"

#include "pg/catalog/aggregate_properties.h"
#include "pg/support/in_list.h"
#include "pg/support/tree_walk.h"

extern "C" {
#include "access/htup_details.h"
#include "access/stratnum.h"
#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_proc.h"
#include "parser/parse_agg.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/numeric.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

// The executor hashes a constant IN list of at least this many elements, and searches a shorter one linearly.
constexpr int hashed_list_length = 9;

bool is_built_in(Oid object) { return object < FirstGenbkiObjectId; }

bool is_like(Oid function) {
  return ir::contains(Span<Oid>{F_TEXTLIKE, F_TEXTNLIKE, F_BPCHARLIKE, F_BPCHARNLIKE, F_TEXTICLIKE, F_TEXTICNLIKE},
                      function);
}

// Whether the function is one that never raises an error although it is not marked leakproof. `numeric` has room for
// 131,072 digits, so its arithmetic counts as unable to overflow.
bool cannot_fail(Oid function) {
  return ir::contains(Span<Oid>{F_NUMERIC_ADD, F_NUMERIC_SUB, F_NUMERIC_MUL, F_NUMERIC_UMINUS, F_NUMERIC_ABS,
                                F_ABS_NUMERIC, F_NUMERIC_INT2, F_NUMERIC_INT4, F_NUMERIC_INT8, F_TEXTCAT, F_LOWER_TEXT,
                                F_UPPER_TEXT, F_LENGTH_TEXT, F_TEXT_BPCHAR, F_ROUND_NUMERIC, F_INT8SMALLER},
                      function);
}

// Returns the cost of one call, in units of `cpu_operator_cost`. pg_proc gives nearly every built-in function a cost of
// 1, but LIKE and functions on numeric or text take several times as long as an integer comparison.
double relative_cost(Oid function, const FormData_pg_proc* proc) {
  if (!is_built_in(function)) return proc->procost;
  if (is_like(function)) return 6;
  if (function == F_ARRAYCONTAINS) return 8;  // Twice as long as `= ANY`.
  if (proc->prorettype == NUMERICOID) return 5;
  if (proc->pronargs > 0 && proc->proargtypes.values[proc->pronargs - 1] == NUMERICOID) return 3;
  return proc->procost * (proc->prorettype == TEXTOID ? 6.0 : 1.0);
}

bool add_function_properties(Oid id, void* context) noexcept {
  auto& function = *static_cast<ServerFunction*>(context);
  HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(id));
  if (!HeapTupleIsValid(tuple)) elog(ERROR, "cache lookup failed for function %u", id);
  const auto* proc = as<FormData_pg_proc>(GETSTRUCT(tuple));
  if (proc->provolatile != PROVOLATILE_IMMUTABLE) function.features.add(Features::is_mutable);
  if (proc->provolatile == PROVOLATILE_VOLATILE) function.features.add(Features::is_volatile);
  if (proc->proparallel != PROPARALLEL_SAFE) function.features.add(Features::leader_only);
  if (!proc->proleakproof) function.features.add(Features::leaky);
  if (!proc->proleakproof && !cannot_fail(id)) function.features.add(Features::fallible);
  if (proc->proretset) function.features.add(Features::returns_set);
  function.strict = proc->proisstrict && !proc->proretset;
  function.cost += relative_cost(id, proc) * cpu_operator_cost;
  ReleaseSysCache(tuple);
  return false;
}

void drop_trait(ServerFunction& function, unsigned trait) { function.features.bits &= ~trait; }

// Whether the type is compared directly, unlike a record, an array or a range. Comparing a container raises an error if
// its elements have no such operator.
bool is_scalar(const ServerType& type) { return !IsPolymorphicType(type.operand) && type.operand != RECORDOID; }

// Whether the type is an array of a built-in base type. An array type has a B-tree family only if its elements do, so
// comparing two such arrays by that family cannot fail.
bool holds_built_in_scalars(const ServerType& type) {
  const Oid element = type.operand == ANYARRAYOID ? get_element_type(type.id) : InvalidOid;
  return element != InvalidOid && is_built_in(element) && get_typtype(element) == TYPTYPE_BASE;
}

// Records which operands a stable comparison may convert, as `date < timestamptz` converts the date by the time zone. A
// user's operator may convert either operand. No built-in one converts a timestamptz.
void note_conversions(Oid id, ServerFunction& function) {
  if (!function.features.has(Features::is_mutable)) return;
  Oid types[2] = {};
  op_input_types(id, &types[0], &types[1]);
  for (const int operand : {0, 1}) function.converts[operand] = !is_built_in(id) || types[operand] != TIMESTAMPTZOID;
  function.is_inequality = false;
}

void add_operator_properties(Oid id, Oid collation, const ServerType& operand, ServerFunction& function) {
  const Oid negator = get_negator(id);
  const int strategy = operand.family == InvalidOid ? 0 : get_op_opfamily_strategy(id, operand.family);
  if (strategy != 0 && function.strict) {
    function.comparison = static_cast<ir::Comparison>(strategy);
    function.family = operand.family;
    function.collation = collation;
  }
  function.is_inequality = operand.family != InvalidOid && OidIsValid(negator) &&
                           get_op_opfamily_strategy(negator, operand.family) == BTEqualStrategyNumber;
  if (is_built_in(id) && (strategy != 0 || function.is_inequality)) {
    function.never_null = true;
    if (is_scalar(operand) || holds_built_in_scalars(operand)) drop_trait(function, Features::fallible);
  }
  if (strategy != 0 || function.is_inequality) note_conversions(id, function);
  function.hashable = function.strict && op_hashjoinable(id, operand.id) && OidIsValid(get_commutator(id)) &&
                      (id != operand.equal || operand.hashable);
}

// Notes the order under which an immutable equality of two values of one type can be merged, if it is not their own.
void add_merge_order(const OpExpr* test, ServerFunction& function) {
  Oid types[2] = {};
  op_input_types(test->opno, &types[0], &types[1]);
  if (function.family != InvalidOid || function.hashable || !function.strict ||
      function.features.has(Features::is_mutable) || types[0] != types[1] || !op_mergejoinable(test->opno, types[0]))
    return;
  const List* families = get_mergejoin_opfamilies(test->opno);
  if (families == NIL) return;
  function.merge_family = linitial_oid(families);
  function.merge_operator = get_opfamily_member(function.merge_family, types[0], types[0], BTLessStrategyNumber);
  function.collation = test->inputcollid;
}

void add_constant_properties(const Const* constant, ServerFunction& function) {
  function.kind = ScalarKind::constant;
  if (constant->consttype == INT8OID) function.integer = DatumGetInt64(constant->constvalue);
  if (constant->consttype == INT4OID) function.integer = DatumGetInt32(constant->constvalue);
  if (constant->consttype == INT2OID) function.integer = DatumGetInt16(constant->constvalue);
}

ir::Rank rank_of(Oid function) {
  switch (function) {
    case F_ROW_NUMBER: return ir::Rank::row_number;
    case F_RANK_: return ir::Rank::rank;
    case F_DENSE_RANK_: return ir::Rank::dense_rank;
    default: return ir::Rank::none;
  }
}

const Const* last_constant(const List* args) {
  const auto* last = static_cast<const Node*>(llast(args));
  return IsA(last, Const) && !as<Const>(last)->constisnull ? as<Const>(last) : nullptr;
}

// Whether a constant last argument shows that the call cannot fail, as a positive divisor does.
bool is_safe_with(Oid function, const List* args) {
  const Const* operand = args == NIL ? nullptr : last_constant(args);
  if (operand == nullptr) return false;
  switch (function) {
    case F_ROUND_NUMERIC_INT4:
      return std::abs(std::int64_t{DatumGetInt32(operand->constvalue)}) < NUMERIC_MAX_PRECISION;
    case F_SUBSTR_TEXT_INT4_INT4:
    case F_SUBSTRING_TEXT_INT4_INT4: return DatumGetInt32(operand->constvalue) >= 0;
    case F_INT4DIV:
    case F_INT4MOD:
    case F_INT84DIV: return DatumGetInt32(operand->constvalue) > 0;
    case F_INT8DIV:
    case F_INT8MOD: return DatumGetInt64(operand->constvalue) > 0;
    case F_NUMERIC_DIV:
      return !DatumGetBool(DirectFunctionCall2(numeric_eq, operand->constvalue, NumericGetDatum(int64_to_numeric(0))));
    default: break;
  }
  // A LIKE pattern raises an error only if it ends in the escape character.
  return is_like(function) && !std::string_view(TextDatumGetCString(operand->constvalue)).ends_with('\\');
}

struct LeakyCallFinder {
  bool operator()(Node* node) const {
    const auto leaks = [](Oid function, void*) noexcept { return !get_func_leakproof(function); };
    return node != nullptr && (check_functions_in_node(node, leaks, nullptr) || walk_children(node, *this));
  }
};

// Whether `CASE x WHEN ...` passes x to an operator that is not leakproof. This needs its own test, because the WHEN
// comparisons refer to x through a CaseTestExpr and so appear to read no column.
bool shows_operand(const CaseExpr* choice) {
  if (choice->arg == nullptr) return false;
  for (const CaseWhen* branch : each<CaseWhen>(choice->args)) {
    if (LeakyCallFinder{}(as_node(branch->expr))) return true;
  }
  return false;
}

// Estimates the rows of a set-returning call. Columns are replaced by Params first, because the function's planner
// support function would otherwise look up their statistics in a query that `root` does not have.
double estimate_set_rows(PlannerInfo* root, Node* shell, Span<ScalarRef> args) {
  const auto unknown = [](ScalarRef value) {
    Param* param = makeNode(Param);
    param->paramkind = PARAM_EXEC;
    param->paramtype = value->type->id;
    return as_node(param);
  };
  Vec<Node*> nodes;
  for (const ScalarRef arg : args) nodes.push_back(ServerCatalog::to_node(arg, unknown));
  return expression_returns_set_rows(root, fill_slots(shell, nodes));
}

}  // namespace

int variant_of(Node* node) {
  if (is_funcclause(node) && as<FuncExpr>(node)->funcretset) {
    std::size_t constants = 0;  // A hash of the constant arguments, which decide the row estimate.
    for (const Node* arg : each<Node>(as<FuncExpr>(node)->args)) {
      const auto* constant = IsA(arg, Const) && !as<Const>(arg)->constisnull ? as<Const>(arg) : nullptr;
      if (constant != nullptr)
        boost::hash_combine(constants,
                            datum_image_hash(constant->constvalue, constant->constbyval, constant->constlen));
    }
    return static_cast<int>(constants);
  }
  if (IsA(node, CaseExpr)) return shows_operand(as<CaseExpr>(node)) ? 1 : 0;
  if (IsA(node, FuncExpr)) return is_safe_with(as<FuncExpr>(node)->funcid, as<FuncExpr>(node)->args) ? 1 : 0;
  if (IsA(node, OpExpr)) {
    set_opfuncid(as<OpExpr>(node));
    return is_safe_with(as<OpExpr>(node)->opfuncid, as<OpExpr>(node)->args) ? 1 : 0;
  }
  const int length = listed_constants(node);
  return length < hashed_list_length ? length : static_cast<int>(std::bit_ceil(static_cast<unsigned>(length)));
}

void find_properties(ServerCatalog& catalog, PlannerInfo* root, Node* node, Span<ScalarRef> args,
                     ServerFunction& function) {
  check_functions_in_node(node, add_function_properties, &function);
  const bool calls_strictly = std::exchange(function.strict, false);
  function.eager_args = args.size();
  switch (nodeTag(node)) {
    case T_Const: add_constant_properties(as<Const>(node), function); break;
    case T_OpExpr: {
      const auto* call = as<OpExpr>(node);
      function.strict = calls_strictly;
      if (variant_of(node) != 0) drop_trait(function, Features::fallible);
      if (args.size() != 2 || call->opresulttype != BOOLOID || call->opretset) break;
      function.kind = ScalarKind::comparison;
      add_operator_properties(call->opno, call->inputcollid, server_type(args[0]->type), function);
      add_merge_order(call, function);
      break;
    }
    case T_ScalarArrayOpExpr: {
      const auto* list = as<ScalarArrayOpExpr>(node);
      function.strict = calls_strictly;
      add_operator_properties(list->opno, list->inputcollid, server_type(args[0]->type), function);
      function.in_list = list->useOr && function.comparison == ir::Comparison::equal;
      function.strict = function.never_null = function.hashable = function.is_inequality = false;
      if (!function.in_list) function.family = InvalidOid;
      const int length = function.list_length = variant_of(node);
      function.cost *= length == 0 || length >= hashed_list_length ? 4 : (length + 1) / 2.0;
      break;
    }
    case T_FuncExpr:
      function.strict = calls_strictly;
      if (!as<FuncExpr>(node)->funcretset && variant_of(node) != 0) drop_trait(function, Features::fallible);
      break;
    case T_CoerceViaIO: function.strict = true; break;
    case T_RelabelType:
      function.kind = ScalarKind::relabel;
      function.strict = function.never_null = true;
      break;
    case T_Aggref:
      function.kind = ScalarKind::aggregate;
      find_aggregate_properties(catalog, args, function);
      break;
    case T_GroupingFunc:
      function.kind = ScalarKind::aggregate;
      function.aggregate.name = ir::AggregateProperties::Name::grouping;
      break;
    case T_WindowFunc:
      function.kind = ScalarKind::window;
      function.rank = rank_of(as<WindowFunc>(node)->winfnoid);
      function.rises = function.rank != ir::Rank::none ||
                       ir::contains(Span<Oid>{F_PERCENT_RANK_, F_CUME_DIST_, F_NTILE}, as<WindowFunc>(node)->winfnoid);
      function.counts = ir::contains(Span<Oid>{F_COUNT_, F_COUNT_ANY}, as<WindowFunc>(node)->winfnoid);
      if (function.rank != ir::Rank::none) drop_trait(function, Features::fallible);
      // Window functions such as `first_value`, and aggregates with FILTER, evaluate their argument for only some rows.
      if (!as<WindowFunc>(node)->winagg || as<WindowFunc>(node)->aggfilter != nullptr) function.eager_args = 0;
      break;
    case T_CaseExpr:
      if (variant_of(node) != 0) function.features.add(Features::leaky);
      function.eager_args = 1;
      break;
    case T_CoalesceExpr: function.never_null = true; [[fallthrough]];
    case T_RowCompareExpr: function.eager_args = 1; break;
    case T_FieldSelect: function.strict = true; break;
    case T_MinMaxExpr: function.features.add(Features::leaky); break;
    case T_DistinctExpr: {
      const auto* test = as<DistinctExpr>(node);
      const ServerType& operand = server_type(args[0]->type);
      function.is_distinct_test = operand.family != InvalidOid && test->inputcollid == operand.collation &&
                                  get_op_opfamily_strategy(test->opno, operand.family) == BTEqualStrategyNumber;
      if (function.is_distinct_test && is_built_in(test->opno) && is_scalar(operand))
        drop_trait(function, Features::fallible);
      break;
    }
    case T_BooleanTest:
      function.fails_on_null =
          ir::contains(Span<BoolTestType>{IS_TRUE, IS_FALSE, IS_NOT_UNKNOWN}, as<BooleanTest>(node)->booltesttype);
      break;
    case T_NullIfExpr:
    case T_NullTest:
    case T_RowExpr: break;
    case T_ArrayExpr: function.features.add(as<ArrayExpr>(node)->multidims ? Features::fallible : 0); break;
    // A CaseTestExpr has a value only under its parent, so it is marked mutable to keep it from being folded.
    case T_CaseTestExpr:
    case T_SQLValueFunction:
    case T_Param: function.features.add(Features::is_mutable); break;
    case T_NextValueExpr: function.features.add(Features::is_volatile); [[fallthrough]];
    case T_CoerceToDomain: function.features.add(Features::leader_only); [[fallthrough]];
    default:
      function.features.add(Features::is_mutable | Features::fallible | Features::leaky);
      function.eager_args = 0;
      function.cost += cpu_operator_cost;
  }
  if (function.features.has(Features::returns_set)) function.rows = estimate_set_rows(root, function.shell, args);
}

}  // namespace pg
