#include "pg/catalog/foreign_keys.h"

#include "pg/compat/relations.h"
#include "pg/control/settings.h"
#include "pg/support/borrowed_locks.h"

extern "C" {
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/pg_constraint.h"
#include "commands/trigger.h"
#include "utils/rel.h"
#include "utils/syscache.h"
}

namespace pg {
namespace {

bool is_validated_and_immediate(Oid constraint) {
  HeapTuple tuple = SearchSysCache1(CONSTROID, ObjectIdGetDatum(constraint));
  if (tuple == nullptr) return false;
  const auto* form = as<FormData_pg_constraint>(GETSTRUCT(tuple));
  const bool holds = form->convalidated && !form->condeferrable && compat::enforces_equality(form);
  ReleaseSysCache(tuple);
  return holds;
}

// Whether the table's foreign keys may be violated just now: an enclosing statement has the table open, or has trigger
// checks still pending. For example, ALTER TABLE marks a new key as validated before it runs the validating query.
bool may_be_changing(Relation relation) {
  return relation->rd_refcnt > 1 || AfterTriggerPendingOnRel(RelationGetRelid(relation));
}

const ServerType* column_type(Statement& statement, Relation relation, AttrNumber number) {
  const auto* column = TupleDescAttr(RelationGetDescr(relation), number - 1);
  return statement.catalog.type(column->atttypid, column->atttypmod, column->attcollation);
}

bool is_trusted(Statement& statement, Relation relation, const ForeignKeyCacheInfo& key) {
  if (!trusts_foreign_keys() || may_be_changing(relation)) return false;
  bool enforced = false;
  const auto check = [&](Relation parent) {
    enforced = !may_be_changing(parent) && is_validated_and_immediate(key.conoid) &&
               find_binding(parent, parent->rd_rel->relhassubclass, statement.reliances) == Binding::all;
    for (int i = 0; enforced && i < key.nkeys; ++i) {
      const ServerType* own = column_type(statement, relation, key.conkey[i]);
      const ServerType* referenced = column_type(statement, parent, key.confkey[i]);
      enforced = own->family == referenced->family && own->collation == referenced->collation &&
                 get_op_opfamily_strategy(key.conpfeqop[i], own->family) != 0;
    }
  };
  if (key.confrelid == RelationGetRelid(relation)) {
    check(relation);
  } else {
    glance_at(key.confrelid, check);
  }
  return enforced;
}

}  // namespace

Vec<ir::ForeignKey> read_foreign_keys(Statement& statement, Relation relation) {
  Vec<ir::ForeignKey> keys;
  // The list is copied, because any catalog lookup may flush the relcache's own.
  for (const auto* key : each<ForeignKeyCacheInfo>(deep_copy(RelationGetFKeyList(relation)))) {
    // A key that references a partitioned table is listed again for each partition, but holds for none of them alone.
    if (get_rel_relispartition(key->confrelid)) continue;
    keys.push_back({key->confrelid, Vec<int>(key->conkey, key->conkey + key->nkeys),
                    Vec<int>(key->confkey, key->confkey + key->nkeys), is_trusted(statement, relation, *key)});
  }
  return keys;
}

ir::ReferencedTable read_referenced_table(Oid table) {
  ir::ReferencedTable found;
  glance_at(table, [&](Relation relation) {
    Vec<ir::ObjectId> parents;
    for (const auto* key : each<ForeignKeyCacheInfo>(RelationGetFKeyList(relation))) parents.push_back(key->confrelid);
    found = {std::max<double>(0, relation->rd_rel->reltuples), ir::keep(parents)};
  });
  return found;
}

}  // namespace pg
