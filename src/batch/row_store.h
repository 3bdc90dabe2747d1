// Rows of a fixed size, which are added one by one and never move. The hash tables keep their entries here.
#pragma once

#include <memory_resource>
#include <vector>

#include "batch/vector.h"

namespace optimizer::batch {

// A stored row: a word for each column, then any words of state, then a tag for each column, and then a mark.
using Entry = Word*;

class RowStore {
 public:
  // Takes memory in chunks of about `chunk_bytes`, and never returns any.
  RowStore(std::pmr::memory_resource& memory, int columns, int state_words, std::size_t chunk_bytes);

  std::uint32_t size() const { return size_; }
  Entry operator[](std::uint32_t index) const {
    return chunks_[index >> chunk_shift_] + (index & ((1U << chunk_shift_) - 1)) * stride_;
  }
  Tag* tags(Entry entry) const { return reinterpret_cast<Tag*>(entry + tags_at_); }
  Tag& mark(Entry entry) const { return tags(entry)[columns_]; }

  // Adds a row that is all zeros.
  Entry add() {
    if (size_ == chunks_.size() << chunk_shift_) chunks_.push_back(allocate(std::size_t{1} << chunk_shift_));
    return (*this)[size_++];
  }
  // Makes a row whose columns are all null. It is not one of the store's rows.
  Entry make_null_row();

  // Copy a column out of, and into, the stored row `entries[row]` of each selected row.
  void gather(int column, const Entry* entries, Selection rows, Vector out) const;
  void scatter(int column, Vector in, Selection rows, const Entry* entries) const;

 private:
  Word* allocate(std::size_t rows);

  std::pmr::vector<Word*> chunks_;
  int columns_;
  int tags_at_;
  std::size_t stride_;  // In words.
  int chunk_shift_;
  std::uint32_t size_ = 0;
};

}  // namespace optimizer::batch
