#include "pg/views/index_code.h"

#include "pg/support/rights.h"

extern "C" {
#include "access/htup_details.h"
#include "access/relation.h"
#include "access/xact.h"
#include "catalog/pg_class.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_statistic_ext.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/rel.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

// Returns the `objects` whose row in the catalog cache has a non-null value in any of `columns`.
List* with_expressions(const List* objects, SysCacheIdentifier cache, Span<int> columns) {
  List* found = NIL;
  for (int i = 0; i < list_length(objects); ++i) {
    HeapTuple tuple = SearchSysCache1(cache, ObjectIdGetDatum(list_nth_oid(objects, i)));
    if (tuple == nullptr) continue;
    if (std::ranges::any_of(columns, [&](int column) { return !heap_attisnull(tuple, column, nullptr); }))
      found = lappend_oid(found, list_nth_oid(objects, i));
    ReleaseSysCache(tuple);
  }
  return found;
}

// Whether any of the objects depends on a function, an operator or a type that is not built in.
bool name_users_code(Oid catalog, const List* objects) {
  const auto is_code = [](const Row& link) {
    return ir::contains(Span<Oid>{ProcedureRelationId, OperatorRelationId, TypeRelationId},
                        link.form<FormData_pg_depend>().refclassid);
  };
  for (int i = 0; i < list_length(objects); ++i) {
    if (any_row({DependRelationId, DependDependerIndexId}, {catalog, list_nth_oid(objects, i)}, nullptr, is_code))
      return true;
  }
  return false;
}

// Whether the view's owner would gain nothing from having its code run by the reader. Either it has the reader's rights
// already, or it has those of the tables' owners and could put the same code in an index on the tables.
bool is_trusted(const ViewState& view) {
  const Oid owner = owner_of(view.id);
  return has_privs_of_role(owner, GetUserId()) || std::ranges::all_of(view.signature.tables(), [&](const auto& table) {
           return has_privs_of_role(owner, owner_of(table.id));
         });
}

void fold_expressions(const List* indexes, const List* statistics) {
  for (int i = 0; i < list_length(indexes); ++i) {
    glance_at(list_nth_oid(indexes, i), [](Relation index) {
      RelationGetIndexExpressions(index);
      RelationGetIndexPredicate(index);
    });
  }
  for (int i = 0; i < list_length(statistics); ++i) {
    each_row({StatisticExtRelationId, StatisticExtOidIndexId}, {list_nth_oid(statistics, i)}, nullptr,
             [](const Row& row) {
               if (const Datum stored = row[Anum_pg_statistic_ext_stxexprs])
                 eval_const_expressions(nullptr, static_cast<Node*>(stringToNode(TextDatumGetCString(stored))));
             });
  }
}

}  // namespace

const char* why_indexes_are_unsafe(const ViewState& view) {
  Relation relation = relation_open(view.id, NoLock);
  const List* indexes =
      with_expressions(RelationGetIndexList(relation), INDEXRELID, {Anum_pg_index_indexprs, Anum_pg_index_indpred});
  const List* statistics =
      with_expressions(RelationGetStatExtList(relation), STATEXTOID, {Anum_pg_statistic_ext_stxexprs});
  relation_close(relation, NoLock);
  if (indexes == NIL && statistics == NIL) return nullptr;
  const bool may_run_code = is_trusted(view);
  if (!may_run_code &&
      (name_users_code(RelationRelationId, indexes) || name_users_code(StatisticExtRelationId, statistics)))
    return "its indexes or statistics call users' functions, and its owner does not own its tables";
  if (IsInParallelMode()) return "its indexes or statistics have expressions, and a parallel query is running";
  // Fold the expressions on trial, with users' functions blocked unless the owner is trusted. Even a built-in SQL
  // function can reach a user's code: inlining `quote_literal` looks up a cast.
  const auto fold = [&] { fold_expressions(indexes, statistics); };
  const char* error = why_fails([&] { may_run_code ? fold() : without_users_functions(fold); });
  return error != nullptr ? psprintf("its indexes or statistics cannot be read: %s", error) : nullptr;
}

}  // namespace pg
