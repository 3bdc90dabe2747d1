// The hash table of a join: an index over the stored rows of its build side, made once they are all known.
//
// Each row has a 32-bit *code*. If there is one integer key and its values are dense, the code is the key's distance
// from the smallest (direct addressing), and equal codes mean equal keys. Otherwise it is a hash. A bitmap of the
// codes, small enough to stay in the cache, turns away most rows without a match before they touch the table.
//
// The rows are sorted into buckets, so a key's matches lie side by side. A hash's leading bits are its bucket. Under
// direct addressing each key has a bucket of its own, numbered by the bits that are set before its own in the bitmap,
// as in a concise array table (Barber and others, 2014).
#pragma once

#include "base/function_ref.h"
#include "batch/keys.h"

namespace optimizer::batch {

// How far the search for each row of a batch has come.
struct ProbeCursors {
  HashCode codes[most_rows];
  std::uint32_t next[most_rows];
  std::uint32_t end[most_rows];
};

class JoinIndex {
 public:
  // The most memory that the index takes for each row, beside `free_words`.
  static constexpr std::size_t bytes_per_row = 28;
  static constexpr std::size_t bytes_per_free_word = 12;

  struct Options {
    int keys = 1;
    bool has_word_key = false;   // There is one key, and its fingerprints are always exact.
    std::size_t free_words = 0;  // Direct addressing may use a bitmap of this many words, however few rows there are.
  };
  // Leaves out the rows with a null key, which match nothing. `poll` is called now and then, and may abandon the work.
  JoinIndex(std::pmr::memory_resource& memory, const RowStore& rows, const Options& options, FunctionRef<void()> poll);

  bool is_direct() const { return range_ != 0; }
  // True only if no two rows have the same keys.
  bool is_unique() const { return is_unique_; }

  // The rows that pass the bitmap, and so may have a match. Sets their codes.
  Selection candidates(Keys keys, Selection rows, HashCode* codes, RowList& out) const;
  // Starts a search for each row. Returns the rows that may have a match.
  Selection start(Keys keys, Selection rows, ProbeCursors& cursors, RowList& out) const;
  // Sets `entries[row]` to the next match of each row, and returns the rows that have one.
  Selection next_matches(Keys keys, Selection rows, ProbeCursors& cursors, Entry* entries, RowList& out) const;
  // Lists up to `limit` further matches as pairs of `sources[i]` and `entries[i]`, and returns their number. Drops from
  // the front of `rows` those that have no more.
  int next_pairs(Keys keys, Selection& rows, ProbeCursors& cursors, int limit, RowIndex* sources, Entry* entries) const;
  // Marks the stored rows that match any of the rows. It visits the matches of a key only once.
  void mark_matches(Keys keys, Selection rows, ProbeCursors& cursors) const;

 private:
  struct Slot {
    HashCode code;
    std::uint32_t row;
  };

  void choose_addressing(const Options& options);
  void sort_into_buckets(int keys, FunctionRef<void()> poll);
  bool has_repeated_code() const;
  std::uint32_t bucket_of(HashCode code) const;
  bool may_have(std::uint64_t code) const {
    const std::uint64_t bit = code >> bitmap_shift_;
    return (bitmap_[bit / 64] >> bit % 64 & 1) != 0;
  }
  Entry next_match(Keys keys, int row, ProbeCursors& cursors) const;

  const RowStore& rows_;
  Word smallest_ = 0;
  std::uint64_t range_ = 0;  // The number of codes under direct addressing. Zero if the keys are hashed.
  int bucket_shift_ = 0;
  int bitmap_shift_ = 0;
  bool is_unique_ = true;
  std::pmr::vector<std::uint64_t> bitmap_;
  std::pmr::vector<std::uint32_t> ranks_;   // Under direct addressing: the bits that are set before each word.
  std::pmr::vector<std::uint32_t> starts_;  // Where each bucket's slots start.
  std::pmr::vector<Slot> slots_;
};

}  // namespace optimizer::batch
