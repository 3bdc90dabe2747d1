#include "pg/execute/range_spill.h"

extern "C" {
#include "catalog/pg_operator.h"
#include "utils/memutils.h"
}

namespace pg {
namespace {

// The columns of the sort: the hash code together with the kind of the low end, that end's value, and the packed row.
enum SortColumn : std::uint8_t { sort_group, sort_low, sort_row, sort_column_count };

// What precedes a probe row in its file.
struct DeferredHeader {
  uint32 length;
  uint32 has_match;
};

// False at the end of the file.
bool read_from(BufFile* file, void* into, Size bytes) {
  const Size found = BufFileRead(file, into, bytes);
  if (found != 0 && found != bytes)
    ereport(ERROR, (errcode_for_file_access(), errmsg("could not read from a range join's temporary file")));
  return found != 0;
}

}  // namespace

void RangeSpill::init(RangeIndex* index, RangeKeyReader* keys, TupleTableSlot* build_row, RangeOrder* starts,
                      RangeOrder* reaches) {
  index_ = index;
  keys_ = keys;
  build_row_ = build_row;
  starts_ = starts;
  reaches_ = reaches;
  memory_ = AllocSetContextCreate(CurrentMemoryContext, "Range Join Spill", ALLOCSET_SMALL_SIZES);
}

void RangeSpill::clear() {
  if (!is_in_use()) return;
  for (const Part& part : std::span(parts_, part_count_)) {
    if (part.probes != nullptr) BufFileClose(part.probes);
  }
  tuplesort_end(std::exchange(sort_, nullptr));
  MemoryContextReset(memory_);
  part_count_ = current_ = 0;
}

void RangeSpill::begin_sort() {
  MemoryContext caller = MemoryContextSwitchTo(memory_);
  const RangeOrder::SortOrder order = starts_->sort_order();
  TupleDesc columns = CreateTemplateTupleDesc(sort_column_count);
  TupleDescInitEntry(columns, sort_group + 1, nullptr, INT8OID, -1, 0);
  TupleDescInitEntry(columns, sort_low + 1, nullptr, order.type, -1, 0);
  TupleDescInitEntry(columns, sort_row + 1, nullptr, BYTEAOID, -1, 0);
  AttrNumber positions[] = {sort_group + 1, sort_low + 1};
  Oid operators[] = {Int8LessOperator, order.less};
  Oid collations[] = {InvalidOid, order.collation};
  bool nulls_first[] = {false, false};
  sort_ = tuplesort_begin_heap(columns, std::size(positions), positions, operators, collations, nulls_first, work_mem,
                               nullptr, TUPLESORT_RANDOMACCESS);
  sort_input_ = MakeSingleTupleTableSlot(columns, &TTSOpsVirtual);
  sort_output_ = MakeSingleTupleTableSlot(columns, &TTSOpsMinimalTuple);
  MemoryContextSwitchTo(caller);
}

void RangeSpill::take_from_index() {
  if (!is_in_use()) begin_sort();
  for (const RangeIndex::Entry& entry : index_->entries()) {
    CHECK_FOR_INTERRUPTS();
    const Datum packed = pack(Span<char>(reinterpret_cast<const char*>(entry.row), entry.row->t_len));
    ExecClearTuple(sort_input_);
    sort_input_->tts_values[sort_group] = Int64GetDatum(int64{entry.key.hash} << CHAR_BIT | entry.key.low.kind);
    sort_input_->tts_values[sort_low] = entry.key.low.value;
    sort_input_->tts_values[sort_row] = packed;
    sort_input_->tts_isnull[sort_group] = sort_input_->tts_isnull[sort_row] = false;
    sort_input_->tts_isnull[sort_low] = entry.key.low.kind != RangeEnd::finite;
    tuplesort_puttupleslot(sort_, ExecStoreVirtualTuple(sort_input_));
    pfree(DatumGetPointer(packed));
  }
  index_->clear();
}

// Replaces the index's rows by the next ones of the sort.
void RangeSpill::fill_index() {
  index_->clear();
  while (!index_->is_full() && tuplesort_gettupleslot(sort_, /*forward=*/true, /*copy=*/false, sort_output_, nullptr)) {
    CHECK_FOR_INTERRUPTS();
    bool is_null = false;
    const bytea* packed = DatumGetByteaPP(slot_getattr(sort_output_, sort_row + 1, &is_null));
    // The copy is aligned, as a tuple must be.
    const Size bytes = VARSIZE_ANY_EXHDR(packed);
    auto* row = static_cast<MinimalTuple>(MemoryContextAlloc(build_row_->tts_mcxt, bytes));
    memcpy(row, VARDATA_ANY(packed), bytes);
    ExecStoreMinimalTuple(row, build_row_, /*shouldFree=*/true);
    index_->add(keys_->read(build_row_), build_row_);
  }
  index_->finish();
}

void RangeSpill::finish() {
  take_from_index();
  tuplesort_performsort(sort_);
  int capacity = 1;
  parts_ = static_cast<Part*>(MemoryContextAlloc(memory_, sizeof(Part)));
  for (fill_index(); !index_->entries().empty(); fill_index()) {
    if (part_count_ == capacity) parts_ = static_cast<Part*>(repalloc(parts_, (capacity *= 2) * sizeof(Part)));
    const RangeKey& first = index_->entries().front().key;
    MemoryContext caller = MemoryContextSwitchTo(memory_);
    parts_[part_count_] = {first.hash, index_->entries().back().key.hash, starts_->copy(RangeOrder::lesser, first.low),
                           reaches_->copy(RangeOrder::greater, index_->highest())};
    ++part_count_;
    MemoryContextSwitchTo(caller);
  }
  // The same rows fill the index in the same way again.
  tuplesort_rescan(sort_);
  fill_index();
}

bool RangeSpill::load_next_part() {
  if (current_ + 1 >= part_count_) return false;
  if (parts_[current_].probes != nullptr) BufFileClose(std::exchange(parts_[current_].probes, nullptr));
  BufFile* probes = parts_[++current_].probes;
  if (probes != nullptr && BufFileSeek(probes, 0, 0, SEEK_SET) != 0)
    ereport(ERROR, (errcode_for_file_access(), errmsg("could not rewind a range join's temporary file")));
  fill_index();
  return true;
}

bool RangeSpill::defer(const RangeKey& key, TupleTableSlot* row, bool has_match) {
  if (key.hash == RangeKey::unmatchable) return false;
  const std::span<Part> later(parts_ + current_ + 1, parts_ + part_count_);
  auto part = std::ranges::lower_bound(later, key.hash, {}, &Part::last_hash);
  while (part != later.end() && part->first_hash <= key.hash && !reaches_->holds(key.low, part->highest)) ++part;
  if (part == later.end() || part->first_hash > key.hash ||
      (part->first_hash == key.hash && !starts_->holds(part->first_low, key.high)))
    return false;

  MemoryContext caller = MemoryContextSwitchTo(memory_);
  if (part->probes == nullptr) part->probes = BufFileCreateTemp(/*interXact=*/false);
  bool is_copy = false;
  MinimalTuple tuple = ExecFetchSlotMinimalTuple(row, &is_copy);
  DeferredHeader header{tuple->t_len, has_match};
  BufFileWrite(part->probes, &header, sizeof header);
  BufFileWrite(part->probes, tuple, tuple->t_len);
  if (is_copy) pfree(tuple);
  MemoryContextSwitchTo(caller);
  return true;
}

bool RangeSpill::read_deferred(TupleTableSlot* row, bool* has_match) {
  BufFile* file = parts_[current_].probes;
  DeferredHeader header{};
  if (file == nullptr || !read_from(file, &header, sizeof header)) return false;
  auto* tuple = static_cast<MinimalTuple>(MemoryContextAlloc(row->tts_mcxt, header.length));
  if (!read_from(file, tuple, header.length)) elog(ERROR, "a range join's temporary file ends within a row");
  ExecStoreMinimalTuple(tuple, row, /*shouldFree=*/true);
  *has_match = header.has_match != 0;
  return true;
}

}  // namespace pg
