#include "pg/catalog/table.h"

#include "pg/catalog/foreign_keys.h"
#include "pg/catalog/index_hints.h"
#include "pg/catalog/plain_policies.h"
#include "pg/catalog/policy_keys.h"
#include "pg/compat/permissions.h"
#include "pg/compat/relations.h"
#include "pg/support/borrowed_locks.h"

extern "C" {
#include "access/genam.h"
#include "access/htup_details.h"
#include "access/relation.h"
#include "access/table.h"
#include "access/transam.h"
#include "catalog/partition.h"
#include "catalog/pg_inherits.h"
#include "rewrite/rewriteManip.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
}

namespace pg {
namespace {

// Whether this transaction must not use the index yet (`indcheckxmin`). An index built over HOT-updated rows covers
// only their newest versions, and this transaction may still see older ones.
bool is_too_new(Relation index) {
  return index->rd_index->indcheckxmin &&
         !TransactionIdPrecedes(HeapTupleHeaderGetXmin(index->rd_indextuple->t_data), TransactionXmin);
}

// Whether the index has a WHERE clause. Unlike RelationGetIndexPredicate, this runs no function by constant folding.
bool is_partial(Relation index) { return !heap_attisnull(index->rd_indextuple, Anum_pg_index_indpred, nullptr); }

// Whether the index makes its columns a unique key for the planner. It must be enforced immediately, cover every row,
// and compare each column by the default equality and collation of that column.
bool proves_uniqueness(Statement& statement, Relation relation, Relation index) {
  const Form_pg_index form = index->rd_index;
  if (!form->indisunique || !form->indimmediate || is_too_new(index) || is_partial(index)) return false;
  for (int i = 0; i < form->indnkeyatts; ++i) {
    if (form->indkey.values[i] <= 0) return false;
    const auto* column = TupleDescAttr(RelationGetDescr(relation), form->indkey.values[i] - 1);
    const ServerType* type = statement.catalog.type(column->atttypid, column->atttypmod, column->attcollation);
    if (index->rd_opfamily[i] != type->family || index->rd_indcollation[i] != column->attcollation) return false;
  }
  return true;
}

void note_null_tests(ServerTable& table, Relation partial_index) {
  for (const Node* conjunct : each<Node>(RelationGetIndexPredicate(partial_index))) {
    const auto* test = as<NullTest>(conjunct);
    if (IsA(conjunct, NullTest) && test->nulltesttype == IS_NOT_NULL && IsA(test->arg, Var))
      table.indexed_if_not_null.push_back(as<Var>(test->arg)->varattno);
  }
}

void read_indexes(Statement& statement, ServerTable& table, Relation relation, bool keys_bind) {
  const auto read = [&](Relation index) {
    const Form_pg_index form = index->rd_index;
    if (!form->indisvalid) return;
    if (keys_bind && proves_uniqueness(statement, relation, index))
      table.unique_keys.emplace_back(form->indkey.values, form->indkey.values + form->indnkeyatts);
    if (statement.translates_folded) return;
    if (is_partial(index)) return note_null_tests(table, index);
    for (Node* key : each<Node>(RelationGetIndexExpressions(index))) table.index_expressions.push_back(key);
  };
  const List* indexes = RelationGetIndexList(relation);
  for (int i = 0; i < list_length(indexes); ++i) {
    if (!statement.translates_folded) LockRelationOid(list_nth_oid(indexes, i), table.entry->rellockmode);
    glance_at(list_nth_oid(indexes, i), read);
  }
}

void read_constraints(Statement& statement, ServerTable& table, Relation relation, Binding binding) {
  if (binding == Binding::none) return;
  table.has_binding_checks = table.has_checks;
  for (int i = 0; i < RelationGetNumberOfAttributes(relation); ++i) {
    if (compat::is_not_null(relation, i)) table.not_null.push_back(i + 1);
  }
  table.foreign_keys = read_foreign_keys(statement, relation);
  for (ir::ForeignKey& key : table.foreign_keys) key.is_trusted &= binding == Binding::all;
  read_indexes(statement, table, relation, binding == Binding::all);
}

void read_relation(Statement& statement, ServerTable& table) {
  Relation relation = table_open(table.id, NoLock);
  const char kind = relation->rd_rel->relkind;
  table.name = pstrdup(RelationGetRelationName(relation));
  table.stored_rows = relation->rd_rel->reltuples;
  table.has_checks = relation->rd_rel->relchecks > 0;
  table.has_virtual_columns = compat::has_virtual_columns(relation);
  Binding binding = find_binding(relation, table.entry->inh, statement.reliances);
  // The actions of a rewrite rule share one snapshot at any isolation level. An earlier action may have inserted a key
  // that the snapshot also sees in a deleted row, so keys are not trusted.
  if (statement.root->parse->querySource != QSRC_ORIGINAL) binding = std::min(binding, Binding::row_constraints);
  table.has_newer_constraints = binding == Binding::none;
  // Have the plan cache plan again, with the constraints, once the old snapshot is gone.
  statement.glob->transientPlan |= table.has_newer_constraints;
  // Constraints are not read for a foreign table, where nothing enforces them, or for an inheritance parent, whose
  // children need not obey them.
  if (kind != RELKIND_FOREIGN_TABLE && (!table.entry->inh || kind == RELKIND_PARTITIONED_TABLE))
    read_constraints(statement, table, relation, binding);
  table.searchable.push_back({SelfItemPointerAttributeNumber});
  if (!statement.translates_folded) {
    read_hints(table, relation);
    // Foreign and temporary descendants do not count here. They may be pruned, and the server's paths say so if not.
    if (kind == RELKIND_FOREIGN_TABLE || RelationUsesLocalBuffers(relation)) table.features.add(Features::leader_only);
  }
  table_close(relation, NoLock);
}

int visibility_of(Statement& statement, const RangeTblEntry* entry) {
  Vec<const RangeTblEntry*>& known = statement.restricted_tables;
  const auto same = std::ranges::find_if(known, [&](const RangeTblEntry* other) {
    return other->relid == entry->relid && other->inh == entry->inh &&
           equal(other->securityQuals, entry->securityQuals);
  });
  const std::size_t index = same - known.begin();
  if (index == known.size()) known.push_back(entry);
  return static_cast<int>(index) + 1;
}

void note_policy_keys(Statement& statement, ServerTable& table) {
  Node* policies = as_node(table.entry->securityQuals);
  if (statement.translates_folded || !checkExprHasSubLink(policies) || contain_volatile_functions(policies)) return;
  const PolicyKeys keys = find_policy_keys(statement.root, table, /*filter=*/nullptr);
  table.has_policy_keys = keys.conditions != NIL;
  table.has_policy_exemption = keys.exemptions != NIL;
}

}  // namespace

ServerTable* make_table(Statement& statement, Query* query, int index) {
  auto* table = ir::make<ServerTable>();
  RangeTblEntry* entry = table->entry = flat_copy(rt_fetch(index, query->rtable));
  const bool has_children = has_subclass(entry->relid);
  const bool reads_all_rows = (entry->inh || !has_children) && entry->tablesample == nullptr;
  table->is_whole = reads_all_rows && entry->securityQuals == NIL;
  entry->inh = entry->inh && has_children;
  entry->lateral = false;
  if (entry->securityQuals != NIL) {
    entry->securityQuals = deep_copy(entry->securityQuals);
    ChangeVarNodes(as_node(entry->securityQuals), index, 1, 0);
  }
  const compat::EntryPermissions permissions = compat::detach_permissions(query, entry);
  table->permissions = permissions.infos;
  table->read_as = permissions.check_as_user;
  table->id = entry->relid;
  table->alias = entry->eref->aliasname;
  if (!statement.translates_folded) table->mention = ++statement.mentions[table->alias];
  read_relation(statement, *table);

  if (entry->tablesample != nullptr) {
    if (checkExprHasSubLink(as_node(entry->tablesample))) throw Unsupported{Reason::varying_tablesample};
    // A sampled table counts as volatile, because each scan would draw a different sample. The TABLESAMPLE clause is
    // carried in the scan's filter instead of the entry (see Scope::sample).
    table->features.add(Features::is_volatile | Features::leader_only);
    entry->tablesample = nullptr;
  }
  if (contain_volatile_functions(as_node(entry->securityQuals))) table->features.add(Features::is_volatile);
  if (!table->is_whole && !table->features.has(Features::is_volatile))
    table->visibility = visibility_of(statement, entry);
  if (reads_all_rows && !table->is_whole) note_plain_policies(statement, *table);
  note_policy_keys(statement, *table);
  return table;
}

ServerTable* make_partition_table(Statement& statement, const ServerTable& parent, const RangeTblEntry* expanded) {
  auto* table = ir::make<ServerTable>();
  RangeTblEntry* entry = table->entry = flat_copy(parent.entry);
  entry->relid = table->id = expanded->relid;
  entry->relkind = expanded->relkind;
  entry->inh = expanded->relkind == RELKIND_PARTITIONED_TABLE;
  entry->alias = entry->eref = expanded->eref;
  if (entry->securityQuals != NIL) {
    Relation whole = table_open(parent.id, NoLock);
    Relation partition = table_open(table->id, NoLock);
    entry->securityQuals = map_partition_varattnos(entry->securityQuals, 1, partition, whole);
    table_close(partition, NoLock);
    table_close(whole, NoLock);
  }
  table->permissions = compat::inherit_permissions(entry, parent.permissions);
  table->read_as = parent.read_as;
  table->alias = parent.alias;
  table->mention = parent.mention;
  table->is_read_for_parent = true;
  read_relation(statement, *table);
  note_policy_keys(statement, *table);
  return table;
}

Query* ServerTable::make_query() const {
  Query* query = makeNode(Query);
  query->commandType = CMD_SELECT;
  // The stock planner modifies an entry's expressions in place and leaves the rest alone, so only they need a deep
  // copy.
  RangeTblEntry* copy = flat_copy(entry);
  copy->securityQuals = deep_copy(entry->securityQuals);
  query->rtable = list_make1(copy);
  compat::set_permission_infos(query, list_copy(permissions));
  query->hasSubLinks = checkExprHasSubLink(as_node(entry->securityQuals));
  RangeTblRef* reference = makeNode(RangeTblRef);
  reference->rtindex = 1;
  query->jointree = makeFromExpr(list_make1(reference), nullptr);
  return query;
}

Node* ServerTable::virtual_column(int attribute, int index) const {
  if (!has_virtual_columns || attribute <= 0) return nullptr;
  Relation relation = table_open(id, NoLock);
  Node* definition = compat::virtual_column_expression(relation, attribute);
  if (definition != nullptr) ChangeVarNodes(definition, 1, index, 0);
  table_close(relation, NoLock);
  return definition;
}

void check_view_permissions(Query* query) {
  for (RangeTblEntry* entry : each<RangeTblEntry>(query->rtable)) {
    if (entry->relkind != RELKIND_VIEW) continue;
    if (!compat::has_permissions(query, entry))
      aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_VIEW, get_rel_name(entry->relid));
  }
}

}  // namespace pg
