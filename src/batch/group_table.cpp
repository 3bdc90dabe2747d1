#include "batch/group_table.h"

#include <bit>

namespace optimizer::batch {

std::size_t GroupTable::slots_for(std::size_t more_groups) const {
  return std::max(slots_.size(), std::bit_ceil(2 * (groups_.size() + more_groups + 1)));
}

std::size_t GroupTable::growth_bytes(std::size_t groups) const {
  return (slots_for(groups) - slots_.size()) * sizeof(Slot);
}

void GroupTable::grow(std::size_t slots) {
  std::pmr::vector<Slot> larger(slots, slots_.get_allocator());
  shift_ = 32 - std::countr_zero(slots);
  for (const Slot slot : slots_) {
    if (slot.group == 0) continue;
    std::size_t position = slot.hash >> shift_;
    while (larger[position].group != 0) position = (position + 1) & (slots - 1);
    larger[position] = slot;
  }
  slots_.swap(larger);
}

Entry GroupTable::add_group(Keys keys, int row) {
  const Entry entry = groups_.add();
  for (std::size_t k = 0; k < keys.size(); ++k) {
    entry[k] = keys[k].fingerprints.values[row];
    groups_.tags(entry)[k] = keys[k].fingerprints.tags[row];
    if (keys[k].equality != nullptr) entry[keys[k].value_column] = keys[k].values.values[row];
  }
  return entry;
}

// With a `key_count` other than zero, the loop over the keys is unrolled.
template <std::size_t key_count>
void GroupTable::find_with(Keys keys, const HashCode* hashes, Selection rows, bool may_add, Entry* entries,
                           RowList& unknown) {
  if (key_count != 0) keys = keys.first(key_count);
  Slot* const slots = slots_.data();
  const std::size_t mask = slots_.size() - 1;
  const int shift = shift_;
  for (const RowIndex row : rows) {
    const HashCode hash = hashes[row];
    for (std::size_t position = hash >> shift;; position = (position + 1) & mask) {
      const Slot slot = slots[position];
      if (slot.group == 0) {
        unknown.add(row);
        entries[row] = may_add ? add_group(keys, row) : nullptr;
        if (may_add) slots[position] = {hash, groups_.size()};
        break;
      }
      if (slot.hash != hash) continue;
      const Entry entry = entries[row] = groups_[slot.group - 1];
      if (has_same_keys(keys, row, entry, groups_.tags(entry))) break;
    }
  }
}

void GroupTable::find(Keys keys, const HashCode* hashes, Selection rows, bool may_add, Entry* entries,
                      RowList& unknown) {
  if (const std::size_t slots = slots_for(may_add ? rows.size() : 0); slots > slots_.size()) grow(slots);
  unknown.clear();
  constexpr std::size_t cached_groups = 8192;
  if (groups_.size() > cached_groups) {
    for (const RowIndex row : rows) __builtin_prefetch(&slots_[hashes[row] >> shift_]);
    for (const RowIndex row : rows) __builtin_prefetch(groups_[std::max(slots_[hashes[row] >> shift_].group, 1U) - 1]);
  }
  if (keys.size() == 1) return find_with<1>(keys, hashes, rows, may_add, entries, unknown);
  if (keys.size() == 2) return find_with<2>(keys, hashes, rows, may_add, entries, unknown);
  find_with<0>(keys, hashes, rows, may_add, entries, unknown);
}

}  // namespace optimizer::batch
