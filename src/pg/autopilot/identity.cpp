#include "pg/autopilot/identity.h"

#include "pg/compat/query_id.h"
#include "pg/control/query_shape.h"
#include "pg/control/settings.h"
#include "pg/support/plain_column.h"
#include "pg/support/tree_walk.h"
#include "pg/variants/skewed_values.h"
#include "pg/variants/switches.h"

extern "C" {
#include "access/table.h"
#include "common/hashfn.h"
#include "utils/rel.h"
}

namespace pg::autopilot {
namespace {

void mix(uint64& hash, uint64 value) { hash = hash_combine64(hash, value); }

// The value of a constant or a parameter in powers of ten, as in `OFFSET 5000`.
uint64 magnitude_of(Node* bound, ParamListInfo params) {
  if (bound == nullptr) return 0;
  bound = strip_implicit_coercions(bound);
  const auto value = value_of(bound, params);
  if (!value || value->isnull || (value->ptype != INT4OID && value->ptype != INT8OID)) return 0;
  const int64 rows = value->ptype == INT4OID ? DatumGetInt32(value->value) : DatumGetInt64(value->value);
  return static_cast<uint64>(std::log10(static_cast<double>(std::max<int64>(1, rows))));
}

struct IdentityFinder {
  Identity& identity;
  ParamListInfo params;
  bool& has_parameter;

  bool operator()(Node* node) const {
    if (node == nullptr || is_plain_column(node)) return false;
    if (IsA(node, Param)) has_parameter |= as<Param>(node)->paramkind == PARAM_EXTERN;
    if (IsA(node, RangeTblEntry)) return add_table(as<RangeTblEntry>(node)), false;
    if (!IsA(node, Query)) return walk_children(node, *this);
    auto* query = as<Query>(node);
    mix(identity.key.value_class, magnitude_of(query->limitCount, params));
    mix(identity.key.value_class, magnitude_of(query->limitOffset, params));
    return walk_query(query, *this, QTW_EXAMINE_RTES_BEFORE | QTW_IGNORE_JOINALIASES);
  }

  void add_table(const RangeTblEntry* entry) const {
    if (entry->rtekind != RTE_RELATION) return;
    identity.reads_foreign_table |= entry->relkind == RELKIND_FOREIGN_TABLE;
    Relation table = table_open(entry->relid, NoLock);
    const List* indexes = RelationGetIndexList(table);
    for (int i = 0; i < list_length(indexes); ++i) mix(identity.schema, list_nth_oid(indexes, i));
    mix(identity.schema, RelationGetNumberOfAttributes(table));
    table_close(table, NoLock);
  }
};

}  // namespace

uint64 query_id_of(Query* query) {
  if (query->queryId != 0) return query->queryId;
  with_query_ids([&] { compat::jumble_query(query); });
  return std::exchange(query->queryId, 0);
}

Identity identify(const Request& request) {
  Identity identity{{MyDatabaseId, GetUserId(), query_id_of(request.query), planner_settings_digest()}};
  uint64& value_class = identity.key.value_class;
  bool has_parameter = false;
  IdentityFinder{identity, request.bound_params, has_parameter}(as_node(request.query));
  identity.is_generic = request.variant_class != 0 || (has_parameter && request.bound_params == nullptr);
  mix(value_class, request.variant_class + (identity.is_generic ? 1 : 0));
  mix(value_class, request.query->commandType);
  mix(value_class, size_classes_digest(request.query, request.bound_params));
  if (has_parameter && !identity.is_generic) {
    const auto results = evaluate_switches(find_switches(request.query), request.bound_params);
    for (const Const* result : each<Const>(results.value_or(NIL))) mix(value_class, result->constvalue);
  }
  return identity;
}

}  // namespace pg::autopilot
