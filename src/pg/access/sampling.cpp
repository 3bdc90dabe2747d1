// The members of TableAccess (table_access.h) that read rows of a table at planning time: a sample of its pages, or a
// few keys looked up in a unique index.
#include "pg/access/row_test.h"
#include "pg/access/table_access.h"
#include "pg/compat/storage.h"

extern "C" {
#include "access/genam.h"
#include "access/heapam.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_am.h"
#include "common/hashfn.h"
#include "optimizer/pathnode.h"
#include "storage/bufmgr.h"
#include "utils/acl.h"
#include "utils/rel.h"
#include "utils/rls.h"
#include "utils/snapmgr.h"
}

namespace pg {
namespace {

// The size of a sample. Rows on one page tend to be similar, so a sample takes a few rows from each of many pages.
constexpr BlockNumber most_pages = 128;
constexpr BlockNumber wanted_rows = 512;

// Whether the planner may read the scan's table. Estimates show in EXPLAIN, so they may be based only on rows that this
// user could select directly. Under SERIALIZABLE nothing is read, because a read can cause a serialization conflict.
bool may_read(const ir::Scan& scan) {
  const RangeTblEntry* entry = server_table(scan.table).entry;
  const bool is_stored = entry->relkind == RELKIND_RELATION || entry->relkind == RELKIND_MATVIEW;
  return is_stored && !entry->inh && entry->securityQuals == NIL && is_safe_to_test(scan.filter, scan.attributes) &&
         ActiveSnapshotSet() && !IsolationIsSerializable() &&
         pg_class_aclcheck(entry->relid, GetUserId(), ACL_SELECT) == ACLCHECK_OK &&
         check_enable_rls(entry->relid, InvalidOid, /*noError=*/true) != RLS_ENABLED;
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

Span<HeapTuple> draw_sample(Relation relation) {
  if (relation->rd_rel->relam != HEAP_TABLE_AM_OID) return {};
  const BlockNumber blocks = RelationGetNumberOfBlocks(relation);
  const BlockNumber pages = std::min(blocks, most_pages);
  Vec<HeapTuple> rows;
  rows.reserve(wanted_rows);
  for (BlockNumber i = 0; i < pages; ++i) {
    CHECK_FOR_INTERRUPTS();
    read_page(relation, pick_from_stratum(i, pages, blocks, 0), wanted_rows / pages, rows);
  }
  return ir::keep(rows);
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

Span<ir::SampledRow> TableAccess::sample(const ir::Scan& scan) {
  std::optional<Span<ir::SampledRow>>& known = planned(scan, {}).sample;
  if (known || !may_read(scan)) return known.value_or(Span<ir::SampledRow>());
  const RowTest test(statement_, scan.filter, scan.attributes);
  Relation relation = table_open(scan.table->id, NoLock);
  if (!samples_.contains(scan.table->id)) samples_[scan.table->id] = draw_sample(relation);
  const Span<HeapTuple> tuples = samples_[scan.table->id];
  TupleTableSlot* row = MakeSingleTupleTableSlot(RelationGetDescr(relation), &TTSOpsHeapTuple);
  Vec<ir::SampledRow> rows;
  rows.reserve(tuples.size());
  for (HeapTuple tuple : tuples)
    rows.push_back({ItemPointerGetBlockNumber(&tuple->t_self), test.passes(ExecStoreHeapTuple(tuple, row, false))});
  ExecDropSingleTupleTableSlot(row);
  table_close(relation, NoLock);
  return *(known = ir::keep(rows));
}

Span<double> TableAccess::sampled_positions(const ir::Scan& scan, const ir::Attribute& attribute) {
  const Positions position(statement_.build.type(attribute.column));
  Relation relation = table_open(scan.table->id, NoLock);
  Vec<double> positions;
  for (HeapTuple tuple : samples_.at(scan.table->id)) {
    bool is_null = false;
    const Datum value = heap_getattr(tuple, attribute.number, RelationGetDescr(relation), &is_null);
    positions.push_back(is_null ? NAN : position(value));
  }
  table_close(relation, NoLock);
  return ir::keep(positions);
}

Span<ir::LookupResult> TableAccess::look_up_keys(const ir::Scan& scan, const ir::Attribute& key, const ir::Type& type,
                                                 Span<ir::Value> values) {
  const IndexOptInfo* info = find_unique_index(find_base_rel(statistics_root(*scan.table), 1), key.number, type);
  const Oid operand = server_type(&type).operand;
  if (info == nullptr || IsPolymorphicType(operand) || operand == RECORDOID || !may_read(scan)) return {};
  const Oid equality = get_opfamily_member(type.family, info->opcintype[0], operand, BTEqualStrategyNumber);
  if (!OidIsValid(equality)) return {};

  const RowTest test(statement_, scan.filter, scan.attributes);
  ScanKeyData wanted;
  ScanKeyEntryInitialize(&wanted, 0, 1, BTEqualStrategyNumber, operand, type.collation, get_opcode(equality), 0);
  Relation relation = table_open(scan.table->id, NoLock);
  Relation index = index_open(info->indexoid, NoLock);
  TupleTableSlot* row = table_slot_create(relation, nullptr);
  IndexScanDesc lookup = compat::begin_index_scan(relation, index, GetActiveSnapshot(), 1);
  Vec<ir::LookupResult> results;
  for (const ir::Value& value : values) {
    wanted.sk_argument = value.datum;
    index_rescan(lookup, &wanted, 1, nullptr, 0);
    const bool passes = index_getnext_slot(lookup, ForwardScanDirection, row) && test.passes(row);
    results.push_back(passes ? ir::LookupResult::passes : ir::LookupResult::absent_or_rejected);
  }
  index_endscan(lookup);
  ExecDropSingleTupleTableSlot(row);
  index_close(index, NoLock);
  table_close(relation, NoLock);
  return ir::keep(results);
}

}  // namespace pg
