#include "pg/execute/range_index.h"

extern "C" {
#include "utils/memutils.h"
}

namespace pg {

void RangeIndex::init(RangeOrder* starts, RangeOrder* reaches) {
  starts_ = starts;
  reaches_ = reaches;
  memory_ = AllocSetContextCreate(CurrentMemoryContext, "Range Join", ALLOCSET_DEFAULT_SIZES);
  most_bytes_ = get_hash_memory_limit();
}

void RangeIndex::clear() {
  MemoryContextReset(memory_);
  entries_ = nullptr;
  bytes_ = count_ = capacity_ = 0;
}

void RangeIndex::add(const RangeKey& key, TupleTableSlot* row) {
  MemoryContext caller = MemoryContextSwitchTo(memory_);
  if (count_ == capacity_) {
    capacity_ = std::max(2 * capacity_, 64);
    const Size bytes = capacity_ * sizeof(Entry);
    entries_ = static_cast<Entry*>(count_ == 0 ? palloc(bytes) : repalloc_huge(entries_, bytes));
  }
  Entry& entry = entries_[count_++] = {key, ExecCopySlotMinimalTuple(row)};
  entry.key.low = starts_->copy(RangeOrder::lesser, key.low);
  entry.key.high = reaches_->copy(RangeOrder::greater, key.high);
  // The tree has up to four nodes for each entry.
  bytes_ += sizeof(Entry) + 4 * sizeof(int) + MAXALIGN(entry.row->t_len) +
            starts_->size_of(RangeOrder::lesser, key.low) + reaches_->size_of(RangeOrder::greater, key.high);
  MemoryContextSwitchTo(caller);
}

bool RangeIndex::is_full() const {
  constexpr int most_entries = INT_MAX / 4;  // So that an int can number the tree's nodes.
  return bytes_ >= most_bytes_ || count_ >= most_entries;
}

int RangeIndex::higher(int a, int b) const {
  if (a == none || b == none) return std::max(a, b);
  return reaches_->compare_greater(entries_[a].key.high, entries_[b].key.high) > 0 ? a : b;
}

void RangeIndex::finish() {
  if (count_ == 0) return;
  const auto compare = [](const void* first, const void* second, void* starts) {
    const RangeKey& a = static_cast<const Entry*>(first)->key;
    const RangeKey& b = static_cast<const Entry*>(second)->key;
    if (a.hash != b.hash) return a.hash < b.hash ? -1 : 1;
    return static_cast<RangeOrder*>(starts)->compare_lesser(a.low, b.low);
  };
  MemoryContext caller = MemoryContextSwitchTo(memory_);
  qsort_interruptible(entries_, count_, sizeof(Entry), compare, starts_);
  for (int i = 0; i < count_; ++i) {
    CHECK_FOR_INTERRUPTS();
    const bool is_first = i == 0 || entries_[i - 1].key.hash != entries_[i].key.hash;
    entries_[i].furthest = is_first ? i : higher(entries_[i - 1].furthest, i);
  }
  MemoryContextSwitchTo(caller);
  leaves_ = static_cast<int>(std::bit_ceil(static_cast<unsigned>(count_)));
  tree_ = static_cast<int*>(MemoryContextAllocHuge(memory_, 2 * sizeof(int) * leaves_));
  forget_matches();
}

void RangeIndex::forget_matches() {
  if (count_ == 0) return;
  for (Entry& entry : entries()) entry.has_match = false;
  for (int i = 0; i < leaves_; ++i) tree_[leaves_ + i] = i < count_ ? i : none;
  for (int node = leaves_ - 1; node >= 1; --node) {
    CHECK_FOR_INTERRUPTS();
    tree_[node] = higher(tree_[2 * node], tree_[2 * node + 1]);
  }
}

void RangeIndex::retire(int position) {
  tree_[leaves_ + position] = none;
  for (int node = (leaves_ + position) / 2; node >= 1 && tree_[node] == position; node /= 2)
    tree_[node] = higher(tree_[2 * node], tree_[2 * node + 1]);
}

int RangeIndex::last_candidate(const RangeKey& probe) const {
  if (probe.hash == RangeKey::unmatchable) return none;
  const std::span<Entry> all = entries();
  const auto end = std::ranges::partition_point(all, [&](const Entry& entry) {
    return entry.key.hash == probe.hash ? starts_->holds(entry.key.low, probe.high) : entry.key.hash < probe.hash;
  });
  return static_cast<int>(end - all.begin()) - 1;
}

int RangeIndex::previous_match(const RangeKey& probe, int position) const {
  if (position == none || entries_[position].key.hash != probe.hash || !reaches(entries_[position].furthest, probe))
    return none;
  // Go left through ever larger subtrees until one has a match, and then down to the last match in it.
  int node = leaves_ + position;
  while (!reaches(tree_[node], probe)) {
    node >>= std::countr_zero(static_cast<unsigned>(node));
    if (--node == 0) return none;
  }
  while (node < leaves_) node = reaches(tree_[2 * node + 1], probe) ? 2 * node + 1 : 2 * node;
  const int found = tree_[node];
  return found != none && entries_[found].key.hash == probe.hash ? found : none;
}

}  // namespace pg
