#include "batch/row_store.h"

#include <bit>

namespace optimizer::batch {

RowStore::RowStore(std::pmr::memory_resource& memory, int columns, int state_words, std::size_t chunk_bytes)
    : chunks_(&memory),
      columns_(columns),
      tags_at_(columns + state_words),
      stride_(tags_at_ + columns / sizeof(Word) + 1),
      chunk_shift_(static_cast<int>(std::bit_width(chunk_bytes / (stride_ * sizeof(Word)) | 1)) - 1) {}

Word* RowStore::allocate(std::size_t rows) {
  Word* words = std::pmr::polymorphic_allocator<Word>(chunks_.get_allocator()).allocate(rows * stride_);
  std::fill_n(words, rows * stride_, 0);
  return words;
}

Entry RowStore::make_null_row() {
  const Entry entry = allocate(1);
  std::fill_n(tags(entry), columns_, null_tag);
  return entry;
}

void RowStore::gather(int column, const Entry* entries, Selection rows, Vector out) const {
  const std::size_t tag_at = tags_at_ * sizeof(Word) + column;
  for (const RowIndex row : rows) out.set(row, entries[row][column], reinterpret_cast<Tag*>(entries[row])[tag_at]);
}

void RowStore::scatter(int column, Vector in, Selection rows, const Entry* entries) const {
  const std::size_t tag_at = tags_at_ * sizeof(Word) + column;
  for (const RowIndex row : rows) {
    entries[row][column] = in.values[row];
    reinterpret_cast<Tag*>(entries[row])[tag_at] = in.tags[row];
  }
}

}  // namespace optimizer::batch
