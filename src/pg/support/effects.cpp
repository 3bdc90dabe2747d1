#include "pg/support/effects.h"

#include "pg/support/only_source.h"
#include "pg/support/tree_walk.h"

extern "C" {
#include "access/htup_details.h"
#include "access/transam.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_proc.h"
#include "nodes/execnodes.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/syscache.h"
#include "utils/typcache.h"
}

namespace pg {
namespace {

struct RowLockFinder {
  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (!IsA(node, Query)) return walk_children(node, *this);
    return as<Query>(node)->rowMarks != NIL || walk_query(as<Query>(node), *this);
  }
};

Node* defaults_of(Oid function) {
  HeapTuple tuple =
      function >= FirstNormalObjectId ? SearchSysCacheCopy1(PROCOID, ObjectIdGetDatum(function)) : nullptr;
  bool has_none = true;
  const Datum defaults = tuple != nullptr ? SysCacheGetAttr(PROCOID, tuple, Anum_pg_proc_proargdefaults, &has_none) : 0;
  return has_none ? nullptr : static_cast<Node*>(stringToNode(TextDatumGetCString(defaults)));
}

Node* checks_of(Oid domain) {
  auto* constraints = new_array<DomainConstraintRef>(1);  // It is in use until its memory context is reset.
  InitDomainConstraintRef(domain, constraints, CurrentMemoryContext, false);
  List* checks = NIL;
  for (const DomainConstraintState* constraint : each<DomainConstraintState>(constraints->constraints))
    checks = lappend(checks, constraint->check_expr);
  return as_node(checks);
}

struct CallFinder {
  bool (*is_wanted)(Oid);
  List* callers = NIL;  // The functions in whose defaults the node lies. A default may call its own function.

  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (IsA(node, Query)) return walk_query(as<Query>(node), *this);
    if (IsA(node, NextValueExpr)) return is_wanted(F_NEXTVAL);
    const auto check = [](Oid function, void* finder) noexcept { return as<CallFinder>(finder)->is_wanted(function); };
    return check_functions_in_node(node, check, const_cast<CallFinder*>(this)) ||
           (IsA(node, FuncExpr) && finds_in_defaults(as<FuncExpr>(node)->funcid)) ||
           (IsA(node, Aggref) && finds_in_support(as<Aggref>(node)->aggfnoid)) ||
           (IsA(node, WindowFunc) && finds_in_support(as<WindowFunc>(node)->winfnoid)) ||
           (IsA(node, CoerceToDomain) && (*this)(checks_of(exprType(node)))) || walk_children(node, *this);
  }

  bool finds_in_defaults(Oid function) const {
    Node* defaults = list_member_oid(callers, function) ? nullptr : defaults_of(function);
    return defaults != nullptr && CallFinder{is_wanted, lappend_oid(list_copy(callers), function)}(defaults);
  }

  bool finds_in_support(Oid aggregate) const {
    HeapTuple tuple =
        aggregate >= FirstNormalObjectId ? SearchSysCacheCopy1(AGGFNOID, ObjectIdGetDatum(aggregate)) : nullptr;
    if (tuple == nullptr) return false;
    const auto* form = as<FormData_pg_aggregate>(GETSTRUCT(tuple));
    const Oid functions[] = {form->aggtransfn, form->aggfinalfn, form->aggmtransfn, form->aggminvtransfn,
                             form->aggmfinalfn};
    return std::ranges::any_of(functions, [&](Oid id) { return OidIsValid(id) && is_wanted(id); });
  }
};

}  // namespace

bool calls_any(const Query* query, bool (*is_wanted)(Oid)) { return CallFinder{is_wanted}(as_node(query)); }

bool makes_volatile_call(Query* query) {
  return calls_any(query, [](Oid function) { return func_volatile(function) == PROVOLATILE_VOLATILE; });
}

bool locks_rows(const Query* query) { return RowLockFinder{}(as_node(query)); }

bool is_read_or_plain_insert(const Query* query) {
  if (query->hasModifyingCTE || locks_rows(query)) return false;
  if (query->commandType != CMD_INSERT) return query->commandType == CMD_SELECT;
  const RangeTblEntry* source = only_source(query);
  return query->onConflict == nullptr && query->returningList == NIL && source != nullptr &&
         source->rtekind == RTE_SUBQUERY;
}

}  // namespace pg
