#include "pg/batch/spill.h"

extern "C" {
#include "utils/datum.h"
}

namespace pg::batch {
namespace {

// A file holds for each row the size of what follows; a tag for each column; a word for each column, which is the size
// of a value that is passed by reference; and those values. Each part is aligned.
std::size_t fixed_bytes(std::size_t columns) { return MAXALIGN(columns) + columns * sizeof(Word); }

bool is_pointer(const Vectors& vectors, std::size_t column, int row) {
  return !vectors.types[column].by_value && vectors.columns[column].tags[row] == plain_tag;
}

void read_exactly(BufFile* file, void* into, std::size_t bytes) {
  if (BufFileRead(file, into, bytes) != bytes)
    ereport(ERROR, (errcode_for_file_access(), errmsg("could not read from a batch operator's temporary file")));
}

void discard(Spill::Partition* partition) {
  for (SpillFile& file : partition->files) file.close();
  pfree(partition);
}

}  // namespace

Vectors Vectors::with_storage(int rows, MemoryContext memory) const {
  const Vectors stored{types, in_context(memory, [&] { return new_span<Vector>(types.size()); })};
  for (Vector& column : stored.columns) column = new_vector(rows, memory);
  return stored;
}

void SpillFile::write(const Vectors& from, int row) {
  if (file_ == nullptr) file_ = BufFileCreateTemp(/*interXact=*/false);
  const std::size_t columns = from.types.size();
  const auto size_of = [&](std::size_t column) {
    return datumGetSize(static_cast<Datum>(from.columns[column].values[row]), false, from.types[column].length);
  };
  std::size_t bytes = fixed_bytes(columns);
  for (std::size_t i = 0; i < columns; ++i) bytes += is_pointer(from, i, row) ? MAXALIGN(size_of(i)) : 0;

  char* const record = static_cast<char*>(palloc_extended(sizeof bytes + bytes, MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO));
  memcpy(record, &bytes, sizeof bytes);
  char* const tags = record + sizeof bytes;
  auto* const words = reinterpret_cast<Word*>(tags + MAXALIGN(columns));
  char* value = tags + fixed_bytes(columns);
  for (std::size_t i = 0; i < columns; ++i) {
    tags[i] = static_cast<char>(from.columns[i].tags[row]);
    words[i] = from.columns[i].values[row];
    if (!is_pointer(from, i, row)) continue;
    words[i] = static_cast<Word>(size_of(i));
    memcpy(value, reinterpret_cast<const void*>(from.columns[i].values[row]), words[i]);
    value += MAXALIGN(words[i]);
  }
  BufFileWrite(file_, record, sizeof bytes + bytes);
  pfree(record);
  ++rows_;
}

Selection SpillFile::read(const Vectors& into, int limit, Workspace& workspace) {
  if (rows_read_ == 0 && rows_ > 0 && BufFileSeek(file_, 0, 0, SEEK_SET) != 0)
    ereport(ERROR, (errcode_for_file_access(), errmsg("could not rewind a batch operator's temporary file")));
  const std::size_t columns = into.types.size();
  int row = 0;
  for (; row < limit && rows_read_ < rows_ && (row == 0 || !workspace.is_full()); ++row, ++rows_read_) {
    std::size_t bytes = 0;
    read_exactly(file_, &bytes, sizeof bytes);
    char* const tags = static_cast<char*>(MemoryContextAllocHuge(workspace.memory, bytes));
    read_exactly(file_, tags, bytes);
    const auto* const words = reinterpret_cast<const Word*>(tags + MAXALIGN(columns));
    const char* value = tags + fixed_bytes(columns);
    for (std::size_t i = 0; i < columns; ++i) {
      into.columns[i].set(row, words[i], static_cast<Tag>(tags[i]));
      if (is_pointer(into, i, row))
        into.columns[i].values[row] = reinterpret_cast<Word>(std::exchange(value, value + MAXALIGN(words[i])));
    }
  }
  return first_rows(row);
}

void SpillFile::close() {
  if (file_ != nullptr) BufFileClose(std::exchange(file_, nullptr));
}

// Each open file has a buffer of one page. Together they take about an eighth of the operator's memory.
Spill::Spill(std::size_t memory_limit)
    : memory_(CurrentMemoryContext), fan_out_(std::clamp<std::size_t>(memory_limit / (16 * BLCKSZ), 4, 32)) {}

void Spill::write(int file, const Vectors& from, const HashCode* hashes, Selection rows) {
  if (rows.empty()) return;
  MemoryContext caller = MemoryContextSwitchTo(memory_);
  const int depth = current_ == nullptr ? 1 : current_->depth + 1;
  if (parts_.empty()) {
    parts_ = new_span<Partition*>(fan_out_);
    for (Partition*& part : parts_) part = create<Partition>(Partition{.depth = depth});
  }
  for (const RowIndex row : rows)
    parts_[add_to_hash(hashes[row], depth) * fan_out_ >> 32]->files[file].write(from, row);
  MemoryContextSwitchTo(caller);
}

void Spill::queue_parts() {
  if (parts_.empty()) return;
  const bool has_divided = std::ranges::count_if(parts_, [](Partition* part) { return part->files[0].rows() > 0; }) > 1;
  for (Partition* part : parts_) {
    part->may_split = has_divided;
    if (part->files[0].rows() + part->files[1].rows() == 0) {
      discard(part);
      continue;
    }
    waiting_ = in_context(memory_, [&] { return lappend(waiting_, part); });
    ++partitions_made_;
  }
  pfree(std::exchange(parts_, {}).data());
}

Spill::Partition* Spill::advance() {
  queue_parts();
  if (current_ != nullptr) discard(std::exchange(current_, nullptr));
  if (waiting_ == NIL) return nullptr;
  current_ = static_cast<Partition*>(llast(waiting_));
  waiting_ = list_delete_last(waiting_);
  return current_;
}

void Spill::clear() {
  while (advance() != nullptr) continue;
}

}  // namespace pg::batch
