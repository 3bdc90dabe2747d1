// Version differences in permission checks.
//
// In 15, a RangeTblEntry itself says which privileges it needs. Since 16 it has an index into a separate list of
// RTEPermissionInfo nodes, which belongs to the Query or the PlannedStmt.
#pragma once

#include "pg/compat/version.h"

extern "C" {
#include "catalog/pg_class.h"
#include "catalog/pg_proc.h"
#include "executor/executor.h"
#include "parser/parse_node.h"
#include "parser/parse_relation.h"
#include "utils/acl.h"
}

namespace pg::compat {

// Raises the executor's permission error unless the current user may access every relation of the statement. EXPLAIN
// makes the same check, and so must any function that shows a plan: estimates reveal something about the rows.
inline void check_permissions(const PlannedStmt* statement) {
#if PG_VERSION_NUM >= 160000
  ExecCheckPermissions(statement->rtable, statement->permInfos, true);
#else
  ExecCheckRTPerms(statement->rtable, true);
#endif
}

// Whether the current user has the privileges that one of the query's range-table entries needs.
inline bool has_permissions([[maybe_unused]] const Query* query, RangeTblEntry* entry) {
#if PG_VERSION_NUM >= 160000
  return entry->perminfoindex == 0 || ExecCheckOneRelPerms(getRTEPermissionInfo(query->rteperminfos, entry));
#else
  return entry->rtekind != RTE_RELATION || ExecCheckRTEPerms(entry);
#endif
}

// The permission data of a single range-table entry.
struct EntryPermissions {
  List* infos = NIL;               // The entry's RTEPermissionInfo, if it has one. Always empty in 15.
  Oid check_as_user = InvalidOid;  // The role whose privileges are checked. Invalid for the current user.
};

// Prepares `entry`, a copy of one of the query's entries, to be the only entry of another query. Pass the resulting
// `infos` to set_permission_infos for the new query.
inline EntryPermissions detach_permissions([[maybe_unused]] const Query* query, RangeTblEntry* entry) {
#if PG_VERSION_NUM >= 160000
  if (entry->perminfoindex == 0) return {};
  RTEPermissionInfo* info = getRTEPermissionInfo(query->rteperminfos, entry);
  entry->perminfoindex = 1;
  return {list_make1(info), info->checkAsUser};
#else
  return {NIL, entry->checkAsUser};
#endif
}

// Returns the query's list of RTEPermissionInfo nodes, which is empty in 15.
inline List* permission_infos([[maybe_unused]] const Query* query) {
#if PG_VERSION_NUM >= 160000
  return query->rteperminfos;
#else
  return NIL;
#endif
}

// Sets the query's list of RTEPermissionInfo nodes. Does nothing in 15.
inline void set_permission_infos([[maybe_unused]] Query* query, [[maybe_unused]] List* infos) {
#if PG_VERSION_NUM >= 160000
  query->rteperminfos = infos;
#endif
}

// Makes `item`, which the parser has added to the query's range table, need no privileges.
inline void require_no_permissions([[maybe_unused]] Query* query, [[maybe_unused]] const ParseState* parser,
                                   const ParseNamespaceItem* item) {
#if PG_VERSION_NUM >= 160000
  query->rteperminfos = parser->p_rteperminfos;
  item->p_perminfo->requiredPerms = 0;
#else
  item->p_rte->requiredPerms = 0;
#endif
}

// Makes `entry`, a copy of a partitioned table's entry with the `relid` of a partition, need no privileges. It is still
// read as the same role. Takes the table's permission infos, and returns the partition's.
inline List* inherit_permissions([[maybe_unused]] RangeTblEntry* entry, [[maybe_unused]] const List* infos) {
#if PG_VERSION_NUM >= 160000
  RTEPermissionInfo* info = makeNode(RTEPermissionInfo);
  info->relid = entry->relid;
  info->inh = entry->inh;
  info->checkAsUser = nth<RTEPermissionInfo>(infos, 0)->checkAsUser;
  return list_make1(info);
#else
  entry->requiredPerms = 0;
  entry->selectedCols = nullptr;
  return NIL;
#endif
}

// Keeps the permission info of a planned entry that needs no privileges out of the finished plan, as the executor
// expects each of them to need some.
inline void omit_permission_info([[maybe_unused]] RangeTblEntry* entry) {
#if PG_VERSION_NUM >= 160000
  entry->perminfoindex = 0;
#endif
}

// Whether the current user owns the relation. 16 replaced the per-catalog ownership checks with one function.
inline bool owns_relation(Oid relation) {
#if PG_VERSION_NUM >= 160000
  return object_ownercheck(RelationRelationId, relation, GetUserId());
#else
  return pg_class_ownercheck(relation, GetUserId());
#endif
}

// Whether the current user may execute the function. 16 replaced the per-catalog privilege checks with one function.
inline bool may_execute(Oid function) {
#if PG_VERSION_NUM >= 160000
  return object_aclcheck(ProcedureRelationId, function, GetUserId(), ACL_EXECUTE) == ACLCHECK_OK;
#else
  return pg_proc_aclcheck(function, GetUserId(), ACL_EXECUTE) == ACLCHECK_OK;
#endif
}

// Raises an error unless the current user may SET ROLE to `role`. Since 16, membership alone is not enough.
inline void require_right_to_set_role(Oid role) {
#if PG_VERSION_NUM >= 160000
  check_can_set_role(GetUserId(), role);
#else
  check_is_member_of_role(GetUserId(), role);
#endif
}

}  // namespace pg::compat
