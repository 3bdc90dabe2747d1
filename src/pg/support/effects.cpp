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

bool has_volatile_default(Oid function) {
  HeapTuple tuple =
      function >= FirstNormalObjectId ? SearchSysCacheCopy1(PROCOID, ObjectIdGetDatum(function)) : nullptr;
  bool has_none = true;
  const Datum defaults = tuple != nullptr ? SysCacheGetAttr(PROCOID, tuple, Anum_pg_proc_proargdefaults, &has_none) : 0;
  return !has_none && contain_volatile_functions(static_cast<Node*>(stringToNode(TextDatumGetCString(defaults))));
}

bool has_volatile_support(Oid aggregate) {
  HeapTuple tuple =
      aggregate >= FirstNormalObjectId ? SearchSysCacheCopy1(AGGFNOID, ObjectIdGetDatum(aggregate)) : nullptr;
  if (tuple == nullptr) return false;
  const auto* form = as<FormData_pg_aggregate>(GETSTRUCT(tuple));
  const Oid functions[] = {form->aggtransfn, form->aggfinalfn, form->aggmtransfn, form->aggminvtransfn,
                           form->aggmfinalfn};
  return std::ranges::any_of(functions,
                             [](Oid id) { return OidIsValid(id) && func_volatile(id) == PROVOLATILE_VOLATILE; });
}

bool has_volatile_check(Oid domain) {
  auto* constraints = new_array<DomainConstraintRef>(1);  // It is in use until its memory context is reset.
  InitDomainConstraintRef(domain, constraints, CurrentMemoryContext, false);
  for (const DomainConstraintState* constraint : each<DomainConstraintState>(constraints->constraints)) {
    if (contain_volatile_functions(as_node(constraint->check_expr))) return true;
  }
  return false;
}

struct HiddenVolatileCallFinder {
  bool operator()(Node* node) const {
    if (node == nullptr) return false;
    if (IsA(node, Query)) return walk_query(as<Query>(node), *this);
    return (IsA(node, FuncExpr) && has_volatile_default(as<FuncExpr>(node)->funcid)) ||
           (IsA(node, Aggref) && has_volatile_support(as<Aggref>(node)->aggfnoid)) ||
           (IsA(node, WindowFunc) && has_volatile_support(as<WindowFunc>(node)->winfnoid)) ||
           (IsA(node, CoerceToDomain) && has_volatile_check(exprType(node))) || walk_children(node, *this);
  }
};

}  // namespace

bool makes_volatile_call(Query* query) {
  return contain_volatile_functions(as_node(query)) || HiddenVolatileCallFinder{}(as_node(query));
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
