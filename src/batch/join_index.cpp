#include "batch/join_index.h"

#include <bit>
#include <numeric>
#include <utility>

namespace optimizer::batch {
namespace {

constexpr std::uint32_t rows_between_polls = 1 << 16;

}  // namespace

void JoinIndex::choose_addressing(const Options& options) {
  const std::uint64_t rows = rows_.size();
  Word largest = INT64_MIN;
  smallest_ = INT64_MAX;
  for (std::uint32_t i = 0; options.has_word_key && i < rows; ++i) {
    if (rows_.tags(rows_[i])[0] == null_tag) continue;
    smallest_ = std::min(smallest_, rows_[i][0]);
    largest = std::max(largest, rows_[i][0]);
  }
  const std::uint64_t span = static_cast<std::uint64_t>(largest) - static_cast<std::uint64_t>(smallest_);
  const std::uint64_t most_codes = std::min<std::uint64_t>(std::max(32 * rows, 64 * options.free_words), UINT32_MAX);
  if (smallest_ <= largest && span < most_codes) {
    range_ = span + 1;
    bitmap_.resize(range_ / 64 + 1);  // The bit after the last stands for any key outside the range.
    return;
  }
  // One or two buckets for each row, and 16 bits of the bitmap for each bucket.
  bucket_shift_ = 32 - static_cast<int>(std::bit_width(rows | 8));
  bitmap_shift_ = std::max(0, bucket_shift_ - 4);
  bitmap_.resize((UINT32_MAX >> bitmap_shift_) / 64 + 1);
}

inline std::uint32_t JoinIndex::bucket_of(HashCode code) const {
  if (!is_direct()) return code >> bucket_shift_;
  return ranks_[code / 64] + std::popcount(bitmap_[code / 64] & ((std::uint64_t{1} << code % 64) - 1));
}

FOR_EACH_PROCESSOR void JoinIndex::sort_into_buckets(int keys, FunctionRef<void()> poll) {
  std::pmr::vector<Slot> unsorted(slots_.get_allocator());
  unsorted.reserve(rows_.size());
  for (std::uint32_t i = 0; i < rows_.size(); ++i) {
    if (i % rows_between_polls == 0) poll();
    const Entry entry = rows_[i];
    HashCode code = 0;
    bool has_null = false;
    for (int k = 0; k < keys; ++k) {
      has_null |= rows_.tags(entry)[k] == null_tag;
      code = is_direct() ? static_cast<HashCode>(entry[k] - smallest_) : add_to_hash(code, entry[k]);
    }
    if (has_null) continue;
    is_unique_ &= !may_have(code);
    bitmap_[(code >> bitmap_shift_) / 64] |= std::uint64_t{1} << (code >> bitmap_shift_) % 64;
    unsorted.push_back({code, i});
  }

  std::uint32_t buckets = is_direct() ? 0 : (UINT32_MAX >> bucket_shift_) + 1;
  ranks_.resize(is_direct() ? bitmap_.size() : 0);
  for (std::size_t i = 0; i < ranks_.size(); ++i)
    ranks_[i] = std::exchange(buckets, buckets + std::popcount(bitmap_[i]));

  // A counting sort. Each bucket is filled from its end, which leaves `starts_` at its start.
  const auto for_each_slot = [&](auto use) {
    for (std::size_t i = 0; i < unsorted.size(); ++i) {
      if (i % rows_between_polls == 0) poll();
      use(unsorted[i], starts_[bucket_of(unsorted[i].code)]);
    }
  };
  starts_.resize(buckets + 1);
  for_each_slot([](Slot, std::uint32_t& size) { ++size; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  slots_.resize(unsorted.size());
  for_each_slot([&](Slot slot, std::uint32_t& end) { slots_[--end] = slot; });
}

JoinIndex::JoinIndex(std::pmr::memory_resource& memory, const RowStore& rows, const Options& options,
                     FunctionRef<void()> poll)
    : rows_(rows), bitmap_(&memory), ranks_(&memory), starts_(&memory), slots_(&memory) {
  choose_addressing(options);
  sort_into_buckets(options.keys, poll);
  // Different hashes may share a bit of the bitmap.
  if (!is_unique_ && !is_direct()) is_unique_ = !has_repeated_code();
}

bool JoinIndex::has_repeated_code() const {
  for (std::size_t i = 1; i < slots_.size(); ++i) {
    const HashCode code = slots_[i].code;
    for (std::size_t earlier = i; earlier-- > 0 && (slots_[earlier].code ^ code) >> bucket_shift_ == 0;) {
      if (slots_[earlier].code == code) return true;
    }
  }
  return false;
}

Selection JoinIndex::candidates(Keys keys, Selection rows, HashCode* codes, RowList& out) const {
  if (is_direct()) {
    rows = out.keep_if(rows, [key = keys[0].fingerprints, smallest = smallest_, range = range_, bitmap = bitmap_.data(),
                              codes](int row) {
      const auto distance = static_cast<std::uint64_t>(key.values[row] - smallest);
      const std::uint64_t code = std::min(distance | -std::uint64_t{key.tags[row]}, range);
      codes[row] = static_cast<HashCode>(code);
      return (bitmap[code / 64] >> code % 64 & 1) != 0;
    });
  } else {
    hash_keys(keys, rows, codes);
    rows = out.keep_if(rows, [&](int row) { return may_have(codes[row]); });
  }
  return rows;
}

FOR_EACH_PROCESSOR Selection JoinIndex::start(Keys keys, Selection rows, ProbeCursors& cursors, RowList& out) const {
  const HashCode* const codes = cursors.codes;
  rows = candidates(keys, rows, cursors.codes, out);
  const std::uint32_t* const starts = starts_.data();
  const Slot* const slots = slots_.data();
  for (const RowIndex row : rows) {
    const std::uint32_t* bucket = starts + bucket_of(codes[row]);
    cursors.next[row] = bucket[0];
    cursors.end[row] = bucket[1];
    __builtin_prefetch(slots + bucket[0]);
  }
  return rows;
}

inline Entry JoinIndex::next_match(Keys keys, int row, ProbeCursors& cursors) const {
  const HashCode code = cursors.codes[row];
  const std::uint32_t end = cursors.end[row];
  for (std::uint32_t position = cursors.next[row]; position < end;) {
    const Slot slot = slots_[position++];
    if (slot.code != code) continue;
    const Entry entry = rows_[slot.row];
    if (!is_direct() && !has_same_keys(keys, row, entry, rows_.tags(entry))) continue;
    cursors.next[row] = position;
    return entry;
  }
  return nullptr;
}

Selection JoinIndex::next_matches(Keys keys, Selection rows, ProbeCursors& cursors, Entry* entries,
                                  RowList& out) const {
  return out.keep_if(rows, [&](int row) { return (entries[row] = next_match(keys, row, cursors)) != nullptr; });
}

int JoinIndex::next_pairs(Keys keys, Selection& rows, ProbeCursors& cursors, int limit, RowIndex* sources,
                          Entry* entries) const {
  int count = 0;
  std::size_t finished = 0;
  while (count < limit && finished < rows.size()) {
    sources[count] = rows[finished];
    entries[count] = next_match(keys, rows[finished], cursors);
    if (entries[count] != nullptr) {
      ++count;
    } else {
      ++finished;
    }
  }
  rows = rows.subspan(finished);
  return count;
}

void JoinIndex::mark_matches(Keys keys, Selection rows, ProbeCursors& cursors) const {
  for (const RowIndex row : rows) {
    for (Entry entry = nullptr; (entry = next_match(keys, row, cursors)) != nullptr && rows_.mark(entry) == 0;)
      rows_.mark(entry) = 1;
  }
}

}  // namespace optimizer::batch
