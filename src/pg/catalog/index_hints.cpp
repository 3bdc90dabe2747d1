#include "pg/catalog/index_hints.h"

#include "pg/catalog/descendants.h"
#include "pg/compat/relations.h"

namespace pg {
namespace {

void add_partition_hints(ServerTable& table, const KeyShape& key) {
  for (const int attribute : key.columns) {
    if (attribute == 0) continue;
    table.partition_key.push_back(attribute);
    table.coarsely_searchable.push_back(attribute);
    table.searchable.push_back({attribute});
  }
}

void add_index_hints(ServerTable& table, const KeyShape& key) {
  Vec<int> leading;
  bool past_expression = false;
  for (int i = 0; i < key.column_count; ++i) {
    const int attribute = key.columns[i];
    past_expression |= attribute == 0;
    if (attribute == 0) continue;
    if (key.can_order && !past_expression) {
      leading.push_back(attribute);
    } else {
      table.searchable.push_back({attribute});
      if (key.can_order) table.sorted.push_back({attribute});
      if (!key.can_order) table.coarsely_searchable.push_back(attribute);
      if (key.can_order_by_operator) table.sorted_expressions.push_back(attribute);
    }
  }
  table.searchable.push_back(leading);
  // With skip scan, a condition on the second key column is useful even without one on the first.
  if (compat::supports_skip_scan && leading.size() > 1) table.searchable.push_back({leading[1]});
  table.sorted.push_back(leading);
}

void add_key_hints(ServerTable& table, const KeyShape& key) {
  key.is_partition_key ? add_partition_hints(table, key) : add_index_hints(table, key);
  for (const int attribute : key.in_expressions) {
    if (attribute == 0) break;
    table.searchable.push_back({attribute});
    table.sorted_expressions.push_back(attribute);
  }
}

// A foreign server's indexes are unknown, and it may search or sort by anything.
void add_foreign_hints(ServerTable& table, Relation relation) {
  for (int attribute = 1; attribute <= RelationGetNumberOfAttributes(relation); ++attribute) {
    table.searchable.push_back({attribute});
    table.sorted.push_back({attribute});
    table.sorted_expressions.push_back(attribute);
    table.coarsely_searchable.push_back(attribute);
  }
}

}  // namespace

void read_hints(ServerTable& table, Relation relation) {
  const Descendants descendants = table.entry->inh ? summarize_descendants(table.id) : Descendants();
  Vec<KeyShape> keys;
  const auto add = [&](const std::optional<KeyShape>& key) {
    if (key && !ir::contains(keys, *key)) add_key_hints(table, keys.emplace_back(*key));
  };
  const char kind = relation->rd_rel->relkind;
  if (kind == RELKIND_PARTITIONED_TABLE) add(read_partition_key(table.id, table.id));
  const List* indexes = RelationGetIndexList(relation);
  for (int i = 0; i < list_length(indexes); ++i) add(read_index_key(list_nth_oid(indexes, i), table.id));
  for (const KeyShape& key : descendants.keys) add(key);
  if (kind == RELKIND_FOREIGN_TABLE || !descendants.wrappers.empty()) add_foreign_hints(table, relation);
}

}  // namespace pg
