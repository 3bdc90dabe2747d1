// The keys of the hash tables.
//
// Each value of a key is reduced to one word, its *fingerprint*, which is the same for equal values. An exact
// fingerprint, such as an integer itself or a short string's bytes, identifies the value. An inexact one is only a
// hash, so a match must be confirmed by comparing the values. A stored row begins with the fingerprints of its keys.
#pragma once

#include <string_view>

#include "batch/row_store.h"

namespace optimizer::batch {

// A fingerprint's tag is this, `null_tag`, or `plain_tag` if it is exact.
constexpr Tag inexact_tag = 2;

class KeyEquality {
 public:
  virtual bool equal(Word given, Word stored) = 0;

 protected:
  ~KeyEquality() = default;
};

// One key of a batch.
struct KeyColumn {
  Vector fingerprints;
  // Needed only if a fingerprint may be inexact: the values, the column of a stored row that holds one, and their test.
  Vector values{};
  int value_column = 0;
  KeyEquality* equality = nullptr;
};
using Keys = std::span<const KeyColumn>;

// Sets the fingerprint of a string that is equal only to the same bytes.
inline void set_fingerprint(std::string_view bytes, Vector fingerprints, int row) {
  if (bytes.size() >= sizeof(Word))
    return fingerprints.set(row, static_cast<Word>(std::hash<std::string_view>()(bytes)), inexact_tag);
  auto packed = static_cast<Word>(bytes.size());
  for (const char byte : bytes) packed = packed << 8 | static_cast<unsigned char>(byte);
  fingerprints.set(row, packed);
}

using HashCode = std::uint32_t;

// Adds a fingerprint to a hash, by a multiplication whose two halves are folded together.
inline HashCode add_to_hash(HashCode hash, Word fingerprint, Tag tag = plain_tag) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  const std::uint64_t word = (tag == null_tag ? golden_ratio : fingerprint) + (std::uint64_t{hash} << 32 | hash);
  const auto product = static_cast<unsigned __int128>(word ^ golden_ratio >> 1) * golden_ratio;
  return static_cast<HashCode>(
      (static_cast<std::uint64_t>(product >> 64) ^ static_cast<std::uint64_t>(product)) * golden_ratio >> 32);
}

inline void hash_keys(Keys keys, Selection rows, HashCode* hashes) {
  for (std::size_t k = 0; k < keys.size(); ++k) {
    const Vector key = keys[k].fingerprints;
    for (const RowIndex row : rows) hashes[row] = add_to_hash(k == 0 ? 0 : hashes[row], key.values[row], key.tags[row]);
  }
}

// Whether a row of a batch has the keys of a stored row. A null is the same as a null.
inline bool has_same_keys(Keys keys, int row, Entry entry, const Tag* stored_tags) {
  for (std::size_t k = 0; k < keys.size(); ++k) {
    const KeyColumn& key = keys[k];
    const Tag tag = key.fingerprints.tags[row];
    if (tag != stored_tags[k] || (key.fingerprints.values[row] != entry[k] && tag != null_tag)) return false;
    if (tag == inexact_tag && !key.equality->equal(key.values.values[row], entry[key.value_column])) return false;
  }
  return true;
}

}  // namespace optimizer::batch
