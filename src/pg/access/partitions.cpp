#include "pg/access/partitions.h"

#include "pg/access/partition_bounds.h"
#include "pg/compat/permissions.h"
#include "pg/support/tree_walk.h"

extern "C" {
#include "access/sysattr.h"
#include "optimizer/pathnode.h"
}

namespace pg {
namespace {

struct ParamFinder {
  bool operator()(Node* node) const { return node != nullptr && (IsA(node, Param) || walk_children(node, *this)); }
};

// Whether a condition or a policy compares the partition key with a value that is known only at run time. The
// executor may then skip partitions, but only under the Append of the table's own scan.
bool may_prune_at_run_time(const RelOptInfo* table) {
  Bitmapset* key = nullptr;
  for (int i = 0; i < table->part_scheme->partnatts; ++i) pull_varattnos(as_node(table->partexprs[i]), 1, &key);
  for (const RestrictInfo* info : each<RestrictInfo>(table->baserestrictinfo)) {
    Node* clause = as_node(info->clause);
    Bitmapset* read = nullptr;
    pull_varattnos(clause, 1, &read);
    if (bms_overlap(read, key) && (ParamFinder{}(clause) || contain_mutable_functions(clause))) return true;
  }
  return false;
}

// Whether each partition can be read in place of the table.
bool has_readable_partitions(const ir::Scan& scan) {
  const ServerTable& table = server_table(scan.table);
  if (table.entry->relkind != RELKIND_PARTITIONED_TABLE || !table.entry->inh) return false;
  // A partition's whole row has a type of its own, and its virtual columns may have other definitions.
  if (std::ranges::count(scan.attributes, 0, &ir::Attribute::number) > 0) return false;
  if (table.has_virtual_columns && table.entry->securityQuals != NIL) return false;
  if (table.features.has(Features::is_volatile)) return false;
  // A user who may not read the table must not reach a partition's statistics, which its own policies may hide.
  const Query* query = table.make_query();
  return table.is_read_for_parent || compat::has_permissions(query, rt_fetch(1, query->rtable));
}

Vec<ColumnId> key_columns(const ir::Builder& build, const ir::Scan& scan, const RelOptInfo* table) {
  const PartitionSchemeData& scheme = *table->part_scheme;
  Vec<ColumnId> key;
  for (int i = 0; i < scheme.partnatts; ++i) {
    const auto* value = nth<Node>(table->partexprs[i], 0);
    if (!IsA(value, Var)) return {};
    const auto attribute = std::ranges::find(scan.attributes, as<Var>(value)->varattno, &ir::Attribute::number);
    if (attribute == scan.attributes.end()) return {};
    const ServerType& type = server_type(&build.type(attribute->column));
    const bool has_own_equality = scheme.strategy == PARTITION_STRATEGY_HASH
                                      ? op_in_opfamily(type.equal, scheme.partopfamily[i])
                                      : scheme.partopfamily[i] == type.family;
    if (!has_own_equality || scheme.partcollation[i] != type.collation) return {};
    key.push_back(attribute->column);
  }
  return key;
}

}  // namespace

RelOptInfo* ServerPartitions::planned_table(const ir::Scan& scan) { return find_base_rel(tables_.root_of(scan), 1); }

const ir::Partitioning* ServerPartitions::find_partitioning(const ir::Scan& scan) {
  if (!has_readable_partitions(scan)) return nullptr;
  RelOptInfo* table = planned_table(scan);
  if (!IS_PARTITIONED_REL(table) || (enable_partition_pruning && may_prune_at_run_time(table))) return nullptr;
  auto* found = ir::make<ir::Partitioning>(key_columns(statement_.build, scan, table));
  for (int i = 0; i < table->nparts; ++i) found->partitions += is_live_partition(table, i) ? 1 : 0;
  found->descendants = list_length(tables_.root_of(scan)->append_rel_list);
  return found;
}

const ir::Partitioning* ServerPartitions::partitioning(Rel scan) {
  if (const auto known = partitionings_.find(scan); known != partitionings_.end()) return known->second;
  const ir::Partitioning* found = scan->outer.empty() ? find_partitioning(scan->as<ir::Scan>()) : nullptr;
  return partitionings_[scan] = found;
}

bool ServerPartitions::have_same_scheme(Rel a, Rel b) {
  const PartitionSchemeData& one = *planned_table(a->as<ir::Scan>())->part_scheme;
  const PartitionSchemeData& other = *planned_table(b->as<ir::Scan>())->part_scheme;
  const auto agree = [&](const Oid* x, const Oid* y) { return std::equal(x, x + one.partnatts, y); };
  return one.strategy == other.strategy && one.partnatts == other.partnatts &&
         agree(one.partopfamily, other.partopfamily) && agree(one.partopcintype, other.partopcintype) &&
         agree(one.partcollation, other.partcollation);
}

Vec<ir::Slice> ServerPartitions::slices(Span<Rel> scans) {
  Vec<const RelOptInfo*> tables;
  for (const Rel scan : scans) tables.push_back(planned_table(scan->as<ir::Scan>()));
  return match_partitions(tables);
}

Rel ServerPartitions::partition_scan(Rel scan, int partition) {
  const auto& whole = scan->as<ir::Scan>();
  const Index index = planned_table(whole)->part_rels[partition]->relid;
  const PlannerInfo* root = tables_.root_of(whole);
  const RangeTblEntry* entry = root->simple_rte_array[index];
  const std::pair key(whole.table, entry->relid);
  if (!partition_tables_.contains(key))
    partition_tables_[key] = make_partition_table(statement_, server_table(whole.table), entry);

  ir::Scan part = whole;
  part.table = partition_tables_[key];
  const List* columns = root->append_rel_array[index]->translated_vars;
  for (ir::Attribute& attribute : part.attributes) {
    if (attribute.number > 0) attribute.number = nth<Var>(columns, attribute.number - 1)->varattno;
  }
  return statement_.build.node(std::move(part));
}

}  // namespace pg
