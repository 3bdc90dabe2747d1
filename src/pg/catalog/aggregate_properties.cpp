#include "pg/catalog/aggregate_properties.h"

extern "C" {
#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_proc.h"
#include "parser/parse_agg.h"
#include "utils/fmgroids.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

using Properties = ir::AggregateProperties;
using Name = Properties::Name;

// The classes of aggregate, from the one we know least about to the one we know most about.
enum class Family : std::uint8_t {
  unknown,
  collecting,  // The result may depend on the order of the input, as for array_agg.
  arithmetic,  // Ignores null inputs. The input order affects only rounding and overflow.
  exact,       // Gives the same result for any input order, and cannot fail.
};

Family family_of(const Aggref* call, const ServerType* input) {
  if (call->aggfnoid >= FirstGenbkiObjectId || call->aggkind != AGGKIND_NORMAL) return Family::unknown;
  const auto is_one_of = [name = std::string_view(get_func_name(call->aggfnoid))](Span<std::string_view> names) {
    return ir::contains(names, name);
  };
  const bool has_exact_result = ir::contains(Span<Oid>{INT2OID, INT4OID, INT8OID, NUMERICOID}, call->aggtype);
  if (is_one_of({"count", "regr_count", "bool_and", "bool_or", "every"})) return Family::exact;
  if (is_one_of({"min", "max"})) return input->is_safe_to_sort() ? Family::exact : Family::collecting;
  if (is_one_of({"sum", "avg", "variance", "var_pop", "var_samp", "stddev", "stddev_pop", "stddev_samp", "bit_and",
                 "bit_or", "bit_xor"}))
    return has_exact_result ? Family::exact : Family::arithmetic;
  if (is_one_of({"corr", "covar_pop", "covar_samp", "regr_avgx", "regr_avgy", "regr_intercept", "regr_r2", "regr_slope",
                 "regr_sxx", "regr_sxy", "regr_syy"}))
    return Family::arithmetic;
  if (is_one_of({"any_value", "array_agg", "string_agg", "xmlagg", "json_agg", "jsonb_agg", "json_object_agg",
                 "jsonb_object_agg", "range_agg", "range_intersect_agg"}))
    return Family::collecting;
  return Family::unknown;
}

// Classifies an aggregate as MIN or MAX by its sort operator in pg_aggregate, or returns `other`. The result must be
// one of the inputs, with the same type and collation, which rules out `max(record)`.
Name extreme_by(Oid sort_operator, const Aggref* call, const ServerType* input) {
  if (!OidIsValid(sort_operator) || input == nullptr || !input->is_safe_to_sort() || input->id != call->aggtype ||
      call->inputcollid != call->aggcollid)
    return Name::other;
  return sort_operator == input->less ? Name::min : sort_operator == input->greater ? Name::max : Name::other;
}

Name name_of(Oid aggregate) {
  if (aggregate == F_COUNT_) return Name::count_rows;
  if (aggregate == F_COUNT_ANY) return Name::count;
  if (ir::contains(Span<Oid>{F_SUM_INT2, F_SUM_INT4, F_SUM_INT8, F_SUM_NUMERIC}, aggregate)) return Name::sum;
  if (ir::contains(Span<Oid>{F_AVG_INT2, F_AVG_INT4, F_AVG_INT8, F_AVG_NUMERIC}, aggregate)) return Name::avg;
  return Name::other;
}

// Decides where the aggregate may be split into a partial and a final phase.
Properties::Split split_of(const Aggref* call, const FormData_pg_aggregate& form, Family family) {
  // An `internal` state must be serialized between the phases. array_agg has the functions for that since PostgreSQL
  // 16, but they fail for an element type without a binary form.
  const bool can_pass_state =
      call->aggtranstype != INTERNALOID ||
      (OidIsValid(form.aggserialfn) && OidIsValid(form.aggdeserialfn) && !type_is_array(call->aggtype));
  if (!OidIsValid(form.aggcombinefn) || !can_pass_state || call->aggdistinct != NIL || call->aggorder != NIL ||
      func_parallel(call->aggfnoid) != PROPARALLEL_SAFE)
    return Properties::Split::never;
  return family >= Family::arithmetic ? Properties::Split::anywhere : Properties::Split::per_worker;
}

// The keys of a plain aggregate's ORDER BY, by argument number. Empty if it has DISTINCT, or another order than its
// arguments' own, or if the arguments are not given.
Span<SortKey> order_of(const Aggref* call, Span<ScalarRef> args) {
  if (call->aggkind != AGGKIND_NORMAL || call->aggdistinct != NIL || args.empty()) return {};
  Vec<SortKey> keys;
  for (SortGroupClause* clause : each<SortGroupClause>(call->aggorder)) {
    const TargetEntry* argument = get_sortgroupclause_tle(clause, call->args);
    const ServerType* type = &server_type(args[argument->resno - 1]->type);
    if (clause->sortop != type->less && clause->sortop != type->greater) return {};
    keys.push_back({ColumnId(argument->resno - 1), clause->sortop == type->greater, clause->nulls_first});
  }
  return ir::keep(keys);
}

// Estimates the memory that one group's transition state needs outside its Datum.
int state_bytes(Oid state, const FormData_pg_aggregate& form) {
  constexpr int opaque_state_guess = 1024;
  if (state != INTERNALOID && get_typbyval(state)) return 0;
  if (form.aggtransspace > 0) return form.aggtransspace;
  return state == INTERNALOID ? opaque_state_guess : get_typavgwidth(state, -1);
}

}  // namespace

void find_aggregate_properties(ServerCatalog& catalog, Span<ScalarRef> args, ServerFunction& function) {
  auto* call = as<Aggref>(function.shell);
  HeapTuple tuple = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(call->aggfnoid));
  if (!HeapTupleIsValid(tuple)) elog(ERROR, "cache lookup failed for aggregate %u", call->aggfnoid);
  const FormData_pg_aggregate form = *as<FormData_pg_aggregate>(GETSTRUCT(tuple));
  ReleaseSysCache(tuple);

  Oid inputs[FUNC_MAX_ARGS];
  const int input_count = get_aggregate_argtypes(call, inputs);
  call->aggtranstype = resolve_aggregate_transtype(call->aggfnoid, form.aggtranstype, inputs, input_count);
  const ServerType* input = input_count == 1 ? catalog.type(inputs[0], -1, call->inputcollid) : nullptr;
  const Family family = family_of(call, input);

  Properties& properties = function.aggregate;
  properties.distinct = call->aggdistinct != NIL;
  properties.ordered = call->aggorder != NIL;
  properties.order = order_of(call, args);
  properties.filtered = call->aggfilter != nullptr;
  properties.by_sort_operator = extreme_by(form.aggsortop, call, input);
  properties.name = family == Family::exact && properties.by_sort_operator != Name::other ? properties.by_sort_operator
                                                                                          : name_of(call->aggfnoid);
  if (family != Family::unknown) {
    const bool counts =
        properties.name == Name::count_rows || properties.name == Name::count || call->aggfnoid == F_REGR_COUNT;
    properties.on_no_rows = counts ? Properties::OnNoRows::zero : Properties::OnNoRows::null;
  }
  properties.split = split_of(call, form, family);
  if (properties.split != Properties::Split::never)
    properties.state = catalog.type(call->aggtranstype == INTERNALOID ? BYTEAOID : call->aggtranstype);
  properties.state_bytes = state_bytes(call->aggtranstype, form);

  function.cost = cpu_operator_cost * (properties.state_bytes > 0 ? 6 : 2);
  if (family == Family::exact) {
    function.features.bits &= ~Features::fallible;
  } else {
    function.features.add(Features::unrepeatable);
  }
}

}  // namespace pg
