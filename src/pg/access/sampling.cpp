// The members of TableAccess (table_access.h) that read rows of a table at planning time: a sample of its pages, or a
// few keys looked up in a unique index.
#include "pg/access/table_access.h"
#include "pg/access/visible_rows.h"
#include "pg/compat/storage.h"

extern "C" {
#include "access/genam.h"
#include "access/heapam.h"
#include "access/table.h"
#include "access/tupconvert.h"
#include "catalog/pg_am.h"
#include "common/hashfn.h"
#include "optimizer/pathnode.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
}

namespace pg {
namespace {

bool is_stored(const RangeTblEntry* entry) {
  return !entry->inh && (entry->relkind == RELKIND_RELATION || entry->relkind == RELKIND_MATVIEW);
}

// The fraction of a scan's table that its policies are estimated to show.
double visible_fraction(PlannerInfo* root) {
  List* policies = NIL;
  for (RestrictInfo* info : each<RestrictInfo>(find_base_rel(root, 1)->baserestrictinfo)) {
    if (is_from_policy(root, info)) policies = lappend(policies, info);
  }
  return clauselist_selectivity(root, policies, 0, JOIN_INNER, nullptr);
}

// Picks number `index` of `count` numbers below `range`, by stratified sampling: one pseudo-random number from each of
// `count` equal intervals. A fixed stride could coincide with a periodic pattern in the data.
std::uint32_t pick_from_stratum(std::uint32_t index, std::uint32_t count, std::uint32_t range, std::uint32_t seed) {
  const auto start = [&](std::uint64_t i) { return static_cast<std::uint32_t>(i * range / count); };
  return start(index) + murmurhash32(index + count * seed) % (start(index + 1) - start(index));
}

// Picks up to `wanted` line pointers of a heap page, and appends copies of the visible rows among them.
void read_page(Relation relation, BlockNumber block, std::uint32_t wanted, Vec<HeapTuple>& rows) {
  const Buffer buffer = ReadBuffer(relation, block);
  LockBuffer(buffer, BUFFER_LOCK_SHARE);
  Page page = BufferGetPage(buffer);
  const std::uint32_t items = PageGetMaxOffsetNumber(page);
  wanted = std::min(wanted, items);
  for (std::uint32_t i = 0; i < wanted; ++i) {
    const auto offset = static_cast<OffsetNumber>(FirstOffsetNumber + pick_from_stratum(i, wanted, items, block));
    ItemId item = PageGetItemId(page, offset);
    if (!ItemIdIsNormal(item)) continue;
    HeapTupleData row{
        ItemIdGetLength(item), {}, RelationGetRelid(relation), as<HeapTupleHeaderData>(PageGetItem(page, item))};
    ItemPointerSet(&row.t_self, block, offset);
    if (HeapTupleSatisfiesVisibility(&row, GetActiveSnapshot(), buffer)) rows.push_back(heap_copytuple(&row));
  }
  UnlockReleaseBuffer(buffer);
}

// Draws rows from the pages of all `leaves`, as if they were one file, and gives them the columns of `table`. The
// leaves are the table itself or its children. Returns nothing unless all are heaps.
Span<HeapTuple> draw_sample(Relation table, Span<StatisticsSource> leaves, const ir::CostParameters::Sampling& size) {
  if (!std::ranges::all_of(leaves, [](const StatisticsSource& leaf) { return is_stored(leaf.entry()); })) return {};
  Vec<BlockNumber> lengths;
  std::uint64_t blocks = 0;
  for (const StatisticsSource& leaf : leaves) {
    Relation relation = table_open(leaf.entry()->relid, NoLock);
    const bool is_heap = relation->rd_rel->relam == HEAP_TABLE_AM_OID;
    blocks += lengths.emplace_back(is_heap ? RelationGetNumberOfBlocks(relation) : 0);
    table_close(relation, NoLock);
    if (!is_heap || blocks > MaxBlockNumber) return {};
  }
  const auto pages = static_cast<BlockNumber>(std::min(std::max(size.pages, 1.0), double(blocks)));
  if (pages == 0) return {};
  const auto rows_per_page = static_cast<std::uint32_t>(std::clamp<double>(size.rows / pages, 1, MaxHeapTuplesPerPage));
  Vec<HeapTuple> rows;
  BlockNumber page = 0;
  BlockNumber start = 0;
  for (std::size_t i = 0; i < leaves.size(); start += lengths[i++]) {
    Relation relation = table_open(leaves[i].entry()->relid, NoLock);
    const std::size_t first = rows.size();
    for (; page < pages; ++page) {
      CHECK_FOR_INTERRUPTS();
      const BlockNumber block = pick_from_stratum(page, pages, blocks, 0) - start;
      if (block >= lengths[i]) break;
      read_page(relation, block, rows_per_page, rows);
    }
    TupleConversionMap* map = relation == table || rows.size() == first
                                  ? nullptr
                                  : convert_tuples_by_name(RelationGetDescr(relation), RelationGetDescr(table));
    for (std::size_t row = first; row < rows.size(); ++row) {
      const BlockNumber block = start + ItemPointerGetBlockNumber(&rows[row]->t_self);
      if (map != nullptr) rows[row] = execute_attr_map_tuple(rows[row], map);
      ItemPointerSet(&rows[row]->t_self, block, FirstOffsetNumber);
    }
    table_close(relation, NoLock);
  }
  return ir::keep(rows);
}

// Whether the user may see the row. One that is too large to test counts as hidden.
bool is_visible(const RowTest& policies, TupleTableSlot* row, const ir::CostParameters::Sampling& sampling) {
  return !policies.reads_large_value(row, sampling.largest_value_bytes) && policies.passes(row);
}

const IndexOptInfo* find_unique_index(const RelOptInfo* rel, int attribute, const ir::Type& type) {
  for (const IndexOptInfo* index : each<IndexOptInfo>(rel->indexlist)) {
    if (index->relam == BTREE_AM_OID && index->unique && !index->hypothetical && index->indpred == NIL &&
        index->nkeycolumns == 1 && index->indexkeys[0] == attribute && index->opfamily[0] == type.family &&
        index->indexcollations[0] == type.collation) {
      return index;
    }
  }
  return nullptr;
}

}  // namespace

ir::Sample TableAccess::sample(const ir::Scan& scan) {
  PlannedScan& found = planned(scan, {});
  if (found.sample) return *found.sample;
  found.sample.emplace();
  const ServerTable& table = server_table(scan.table);
  const ir::CostParameters::Sampling& sampling = costs_.sampling;
  PlannerInfo* root = found.stock->root();
  if (!is_safe_to_test(scan.filter, scan.attributes, costs_) ||
      (table.entry->inh && estimate(scan).is_expensive_to_plan(costs_)))
    return {};
  const double visible = visible_fraction(root);
  const auto policies =
      visible > 0 && visible >= sampling.least_visible_fraction ? visibility_test(root, table, costs_) : std::nullopt;
  if (!policies) return {};

  Relation relation = table_open(table.id, NoLock);
  if (!table.entry->inh && !samples_.contains(table.id))
    samples_[table.id] = draw_sample(relation, {StatisticsSource{root, find_base_rel(root, 1)}}, sampling);
  const Span<HeapTuple> drawn =
      table.entry->inh ? draw_sample(relation, remaining_children(root), sampling) : samples_[table.id];
  const RowTest test(statement_, scan.filter, scan.attributes);
  TupleTableSlot* row = MakeSingleTupleTableSlot(RelationGetDescr(relation), &TTSOpsHeapTuple);
  Vec<ir::SampledRow> rows;
  Vec<HeapTuple> tuples;
  rows.reserve(drawn.size());
  tuples.reserve(drawn.size());
  double untested = 0;
  for (HeapTuple tuple : drawn) {
    if (!is_visible(*policies, ExecStoreHeapTuple(tuple, row, false), sampling)) continue;
    if (test.reads_large_value(row, sampling.largest_value_bytes)) {
      untested += 1;
    } else {
      rows.push_back({ItemPointerGetBlockNumber(&tuple->t_self), test.passes(row)});
      tuples.push_back(tuple);
    }
  }
  ExecDropSingleTupleTableSlot(row);
  table_close(relation, NoLock);
  if (untested > sampling.largest_untested_fraction * (untested + double(rows.size()))) return {};
  found.sampled_tuples = ir::keep(tuples);
  return *(found.sample = ir::Sample{ir::keep(rows), visible});
}

Span<double> TableAccess::sampled_positions(const ir::Scan& scan, const ir::Attribute& attribute) {
  const Positions position(statement_.build.type(attribute.column));
  const Span<HeapTuple> tuples = planned(scan, {}).sampled_tuples;
  Relation relation = table_open(scan.table->id, NoLock);
  const bool varies = TupleDescAttr(RelationGetDescr(relation), attribute.number - 1)->attlen == -1;
  Vec<double> positions;
  for (HeapTuple tuple : tuples) {
    bool is_null = false;
    const Datum value = heap_getattr(tuple, attribute.number, RelationGetDescr(relation), &is_null);
    const bool is_unknown =
        is_null || !position.exist() || (varies && is_large_value(value, costs_.sampling.largest_value_bytes));
    positions.push_back(is_unknown ? NAN : position(value));
  }
  table_close(relation, NoLock);
  return ir::keep(positions);
}

Span<ir::LookupResult> TableAccess::look_up_keys(const ir::Scan& scan, const ir::Attribute& key, const ir::Type& type,
                                                 Span<ir::Value> values) {
  const ServerTable& table = server_table(scan.table);
  PlannerInfo* root = statistics_root(table);
  const IndexOptInfo* info = find_unique_index(find_base_rel(root, 1), key.number, type);
  const Oid operand = server_type(&type).operand;
  if (info == nullptr || IsPolymorphicType(operand) || operand == RECORDOID || !is_stored(table.entry) ||
      !is_safe_to_test(scan.filter, scan.attributes, costs_))
    return {};
  const Oid equality = get_opfamily_member(type.family, info->opcintype[0], operand, BTEqualStrategyNumber);
  const auto policies = OidIsValid(equality) ? visibility_test(root, table, costs_) : std::nullopt;
  if (!policies) return {};

  const RowTest test(statement_, scan.filter, scan.attributes);
  ScanKeyData wanted;
  ScanKeyEntryInitialize(&wanted, 0, 1, BTEqualStrategyNumber, operand, type.collation, get_opcode(equality), 0);
  Relation relation = table_open(scan.table->id, NoLock);
  Relation index = index_open(info->indexoid, NoLock);
  TupleTableSlot* fetched = table_slot_create(relation, nullptr);
  TupleTableSlot* row = MakeSingleTupleTableSlot(RelationGetDescr(relation), &TTSOpsHeapTuple);
  IndexScanDesc lookup = compat::begin_index_scan(relation, index, GetActiveSnapshot(), 1);
  Vec<ir::LookupResult> results;
  for (const ir::Value& value : values) {
    // A statement often filters one table in several ways, and looks the same values up for each.
    const auto [known, is_new] = looked_up_.try_emplace({info->indexoid, operand, value.datum});
    if (is_new) {
      wanted.sk_argument = value.datum;
      index_rescan(lookup, &wanted, 1, nullptr, 0);
      if (index_getnext_slot(lookup, ForwardScanDirection, fetched)) known->second = ExecCopySlotHeapTuple(fetched);
    }
    const bool is_found = known->second != nullptr &&
                          is_visible(*policies, ExecStoreHeapTuple(known->second, row, false), costs_.sampling);
    if (is_found && test.reads_large_value(row, costs_.sampling.largest_value_bytes)) {
      results.clear();
      break;
    }
    const bool passes = is_found && test.passes(row);
    results.push_back(passes ? ir::LookupResult::passes : ir::LookupResult::absent_or_rejected);
  }
  index_endscan(lookup);
  ExecDropSingleTupleTableSlot(fetched);
  ExecDropSingleTupleTableSlot(row);
  index_close(index, NoLock);
  table_close(relation, NoLock);
  return ir::keep(results);
}

}  // namespace pg
