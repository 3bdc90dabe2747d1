#include "ir/column.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>

namespace optimizer {

ColumnSet::ColumnSet(Span<ColumnId> columns) {
  std::size_t words = low_words;
  for (const ColumnId column : columns) words = std::max<std::size_t>(words, number(column) / 64 + 1);
  Word* high = ArenaAllocator<Word>().allocate(words - low_words);
  std::fill_n(high, words - low_words, 0);
  for (const ColumnId column : columns) {
    const std::size_t index = number(column) / 64;
    (index < low_words ? low_[index] : high[index - low_words]) |= Word{1} << (number(column) % 64);
  }
  high_ = Span<Word>(high, words - low_words);
}

std::size_t ColumnSet::size() const {
  std::size_t count = 0;
  for (std::size_t i = 0; i < word_count(); ++i) count += std::popcount(word(i));
  return count;
}

Vec<ColumnId> ColumnSet::list() const {
  Vec<ColumnId> columns;
  columns.reserve(size());
  for (const ColumnId column : *this) columns.push_back(column);
  return columns;
}

Span<ColumnSet::Word> ColumnSet::combine_high(const ColumnSet& other, WordOperation f) const {
  std::size_t words = low_words;
  bool is_mine = true;
  bool is_theirs = true;
  for (std::size_t i = low_words; i < std::max(word_count(), other.word_count()); ++i) {
    const Word result = f(word(i), other.word(i));
    if (result != 0) words = i + 1;
    is_mine &= result == word(i);
    is_theirs &= result == other.word(i);
  }
  if (is_mine) return high_;
  if (is_theirs) return other.high_;
  Word* high = ArenaAllocator<Word>().allocate(words - low_words);
  for (std::size_t i = low_words; i < words; ++i) high[i - low_words] = f(word(i), other.word(i));
  return {high, words - low_words};
}

std::size_t hash_value(const ColumnSet& set) {
  std::size_t hash = boost::hash_range(set.low_.begin(), set.low_.end());
  boost::hash_range(hash, set.high_.begin(), set.high_.end());
  return hash;
}

ColumnSet columns_of(Span<SortKey> order) {
  ColumnSet columns;
  for (const SortKey& key : order) columns.add(key.column);
  return columns;
}

}  // namespace optimizer
