#include "pg/catalog/table.h"

#include "pg/catalog/foreign_keys.h"
#include "pg/compat/permissions.h"
#include "pg/compat/relations.h"
#include "pg/support/borrowed_locks.h"

extern "C" {
#include "access/amapi.h"
#include "access/genam.h"
#include "access/htup_details.h"
#include "access/relation.h"
#include "access/table.h"
#include "access/transam.h"
#include "catalog/pg_inherits.h"
#include "rewrite/rewriteManip.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/partcache.h"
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

// Records in a ServerTable which attributes an index or a partition key can search or sort by. `relation` is the table
// itself or one of its descendants.
class HintFinder {
 public:
  HintFinder(ServerTable& table, Relation relation) : table_(table), relation_(relation) {}

  void add_index(Relation index) const {
    const Form_pg_index form = index->rd_index;
    const IndexAmRoutine* method =
        index->rd_indam != nullptr ? index->rd_indam : GetIndexAmRoutineByAmId(index->rd_rel->relam, false);
    Vec<int> leading;
    bool past_expression = false;
    for (int i = 0; i < form->indnkeyatts; ++i) {
      past_expression |= form->indkey.values[i] == 0;
      if (form->indkey.values[i] == 0) continue;
      const int attribute = own_number(form->indkey.values[i]);
      if (method->amcanorder && !past_expression) {
        leading.push_back(attribute);
      } else {
        table_.searchable.push_back({attribute});
        if (method->amcanorder) table_.sorted.push_back({attribute});
        if (method->amcanorderbyop) table_.sorted_expressions.push_back(attribute);
      }
    }
    table_.searchable.push_back(leading);
    // With skip scan, a condition on the second key column is useful even without one on the first.
    if (compat::supports_skip_scan && leading.size() > 1) table_.searchable.push_back({leading[1]});
    table_.sorted.push_back(leading);
    add_expressions(RelationGetIndexExpressions(index));
  }

  void add_partition_key() const {
    const PartitionKey key = RelationGetPartitionKey(relation_);
    for (int i = 0; i < key->partnatts; ++i) {
      if (key->partattrs[i] == 0) continue;
      table_.partition_key.push_back(own_number(key->partattrs[i]));
      table_.searchable.push_back({table_.partition_key.back()});
    }
    add_expressions(key->partexprs);
  }

 private:
  int own_number(AttrNumber number) const {
    if (RelationGetRelid(relation_) == table_.id) return number;
    return get_attnum(table_.id, NameStr(TupleDescAttr(RelationGetDescr(relation_), number - 1)->attname));
  }

  void add_expressions(List* expressions) const {
    for (const Var* var : each<Var>(pull_var_clause(as_node(expressions), 0))) {
      if (var->varattno <= 0) continue;
      table_.searchable.push_back({own_number(var->varattno)});
      table_.sorted_expressions.push_back(own_number(var->varattno));
    }
  }

  ServerTable& table_;
  Relation relation_;
};

void read_hints(ServerTable& table, Relation relation) {
  const char kind = relation->rd_rel->relkind;
  if (kind == RELKIND_FOREIGN_TABLE || RelationUsesLocalBuffers(relation)) table.features.add(Features::leader_only);
  const HintFinder hints(table, relation);
  if (kind == RELKIND_PARTITIONED_TABLE) hints.add_partition_key();
  const List* indexes = RelationGetIndexList(relation);
  for (int i = 0; i < list_length(indexes); ++i) {
    glance_at(list_nth_oid(indexes, i), [&](Relation index) {
      if (index->rd_index->indisvalid) hints.add_index(index);
    });
  }
  if (!table.entry->inh || !relation->rd_rel->relhassubclass) return;

  // Children often have indexes that their parent lacks. The newest child that can be locked at once represents them
  // all.
  const List* children = find_inheritance_children(RelationGetRelid(relation), NoLock);
  for (int i = list_length(children) - 1; i >= 0; --i) {
    if (glance_at(list_nth_oid(children, i), [&](Relation child) { read_hints(table, child); })) break;
  }
}

void read_indexes(Statement& statement, ServerTable& table, Relation relation, bool keys_bind) {
  const auto read = [&](Relation index) {
    const Form_pg_index form = index->rd_index;
    if (!form->indisvalid) return;
    if (keys_bind && proves_uniqueness(statement, relation, index))
      table.unique_keys.emplace_back(form->indkey.values, form->indkey.values + form->indnkeyatts);
    if (is_partial(index) || statement.translates_folded) return;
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
  if (kind == RELKIND_FOREIGN_TABLE) {
    for (int i = 0; i < RelationGetNumberOfAttributes(relation); ++i) table.searchable.push_back({i + 1});
  } else if (!table.entry->inh || kind == RELKIND_PARTITIONED_TABLE) {
    read_constraints(statement, table, relation, binding);
  }
  if (!statement.translates_folded) read_hints(table, relation);
  table_close(relation, NoLock);
}

}  // namespace

ServerTable* make_table(Statement& statement, Query* query, int index) {
  auto* table = ir::make<ServerTable>();
  RangeTblEntry* entry = table->entry = flat_copy(rt_fetch(index, query->rtable));
  const bool has_children = has_subclass(entry->relid);
  table->is_whole = (entry->inh || !has_children) && entry->securityQuals == NIL && entry->tablesample == nullptr;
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
  table->searchable.push_back({SelfItemPointerAttributeNumber});
  read_relation(statement, *table);

  if (entry->tablesample != nullptr) {
    if (checkExprHasSubLink(as_node(entry->tablesample))) throw Unsupported{Reason::varying_tablesample};
    // A sampled table counts as volatile, because each scan would draw a different sample. The TABLESAMPLE clause is
    // carried in the scan's filter instead of the entry (see Scope::sample).
    table->features.add(Features::is_volatile | Features::leader_only);
    entry->tablesample = nullptr;
  }
  if (contain_volatile_functions(as_node(entry->securityQuals))) table->features.add(Features::is_volatile);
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
